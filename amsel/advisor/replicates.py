"""Measurements that stand side by side: replicates of the target, and others of its kind, such as a plate's wells."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import pandas as pd

from amsel._util.words import listing
from amsel.tables import Column, Table

ALIKE = 0.8  # a correlation from which on two columns look like replicates of each other

_WELL = re.compile(r"[A-P](0?[1-9]|1\d|2[0-4])")
_REPLICATE = re.compile(r"(?<![a-z])rep(l|licate)?[ _.#-]*(\d+|[a-h])\b", re.IGNORECASE)
_VARIABLE = re.compile(
    r"(x|v|var|variable|col|column|feature|factor|input|unnamed:)#?"
)  # says nothing of the kind
_SUMMARY = re.compile(r"(?<![a-z])(mean|average|avg|median|sd|std|stdev|sem?|cv)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Numbering:
    """The cells of a target's `columns` count from 0, row by row. With one column, a cell's number is its row's."""

    columns: tuple[str, ...]

    def cell(self, column: str, row: int) -> int:
        return row * len(self.columns) + self.columns.index(column)

    def cells(self, row: int) -> range:
        return range(row * len(self.columns), (row + 1) * len(self.columns))

    def row(self, cell: int) -> int:
        return int(cell) // len(self.columns)

    def column(self, cell: int) -> str:
        return self.columns[cell % len(self.columns)]

    def label(self, cell: int) -> str:
        """The row as the user counts it, as "3", or among replicates "3 (rep2)"."""
        return f"{self.row(cell) + 1}" + (f" ({self.column(cell)})" if len(self.columns) > 1 else "")


def under_one_name(table: Table, name: str) -> tuple[str, ...]:
    """The column, and those beside it that repeat its name. Further off, the name may belong to another group."""
    start = table.names.index(name := table.column(name).name)
    repeats = len(list(takewhile(lambda given: given == name, table.header[start + 1 :])))
    return tuple(table.names[start : start + 1 + repeats])


def title(table: Table, names: Sequence[str]) -> str:
    """For a target of these columns."""
    given = [table.header[table.names.index(name)] for name in names]
    return listing(list(dict.fromkeys(filter(None, given))), 3) if len(names) > 1 and any(given) else names[0]


def groups(table: Table) -> list[list[Column]]:
    """Columns of one kind: wells, names that differ only in a number, and the nameless columns after a named one,
    which is how a merged header cell is saved."""
    found, stem = defaultdict[str, list[Column]](list), ""
    for column, name in zip(table.columns, table.header, strict=True):
        if name:
            unnumbered = re.sub(r"[ _.-]+\d+$", "", _REPLICATE.sub("rep", name))
            stem = "a well" if _WELL.fullmatch(name) else re.sub(r"\d+", "#", unnumbered).casefold()
        if re.search(r"[^\W\d]", stem) and not _VARIABLE.fullmatch(stem) and column.kind != "date":
            found[stem].append(column)
    return [group for group in found.values() if len(group) > 1]


def siblings(table: Table, targets: Sequence[str]) -> list[str]:
    """The other columns of the target's kind."""
    own = [group for group in groups(table) if any(column.name in targets for column in group)]
    return [column.name for group in own for column in group if column.name not in targets]


def other_measurements(table: Table, targets: Sequence[str]) -> dict[str, str]:
    """The columns that are results as the target is, each with the reason."""
    found = {name: "a replicate of some result" for name in table.names if _REPLICATE.search(name)}
    own = [*targets, *(others := siblings(table, targets))]
    if len(own) > 1:
        beyond = table.names[min(map(table.names.index, own)) :]
        found |= {name: "a summary of the replicates" for name in beyond if _SUMMARY.search(name)}
        for group in groups(table):
            after = table.columns.index(group[0]) > table.names.index(targets[0])
            if after or pd.DataFrame({i: group[i].values for i in (0, 1)}).corr().iloc[0, 1] > ALIKE:
                found |= {column.name: "another measurement" for column in group}
    found |= dict.fromkeys(others, f"another measurement, or a replicate of '{targets[0]}'")
    return {name: f"{found[name]}; name it as an input if it is one" for name in found if name not in targets}
