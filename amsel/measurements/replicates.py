"""Measurements that stand side by side: replicates of the target, and others of its kind, such as a plate's wells."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

import pandas as pd

from amsel._util.words import listing
from amsel.tables import Column, Table

ALIKE = 0.8  # a correlation from which on two columns look like replicates of each other

_WELL = re.compile(r"[A-P](0?[1-9]|1\d|2[0-4])")
_GASES = {"H2", "N2", "O2", "O3"}
_REPLICATE = re.compile(r"(?<![a-z])rep(l|licate)?[ _.#-]*(\d+|[a-h])\b", re.IGNORECASE)
_ANY_VARIABLE = re.compile(r"(x|v|var|variable|col|column|feature|factor|input|unnamed:)#?")
_SPREAD = r"sd|st\.? ?dev|std\.? ?dev|std$|sem|se|cv"
SPREAD = re.compile(rf"(?<![a-z])({_SPREAD})(?![a-z])", re.IGNORECASE)
_SUMMARY = re.compile(rf"(?<![a-z])(mean|average|avg|median|{_SPREAD})(?![a-z])", re.IGNORECASE)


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


def is_result(name: str) -> bool:
    """Whether the name alone shows it, as that of a well or a replicate does."""
    return bool(_REPLICATE.search(name) or _WELL.fullmatch(name)) and name not in _GASES


def groups(table: Table) -> list[list[Column]]:
    """Columns of one kind: wells, names that differ only in a number, and the nameless columns next to a named one,
    which is how a merged header cell is saved."""
    found, stem, starts = defaultdict[str, list[Column]](list), "", _after_empty_columns(table)
    wells = set(filter(_WELL.fullmatch, table.header))
    for index, (column, name) in enumerate(zip(table.columns, table.header, strict=True)):
        if name in wells and not wells <= _GASES:
            stem = "a well"
        elif name or index in starts:
            unnumbered = re.sub(r"(?<=\D)[ _.-]+\d+$", "", _REPLICATE.sub("rep", name))
            stem = re.sub(r"[\d.]+", "#", unnumbered).casefold()
        if stem and not _ANY_VARIABLE.fullmatch(stem) and column.kind != "date":
            found[stem].append(column)
    return [group for group in found.values() if len(group) > 1]


def siblings(table: Table, targets: Sequence[str]) -> list[str]:
    """The other columns of the target's kind."""
    own = [group for group in groups(table) if any(column.name in targets for column in group)]
    return [column.name for group in own for column in group if column.name not in targets]


def other_measurements(table: Table, targets: Sequence[str]) -> dict[str, str]:
    """The columns that are results as the target is, or belong to something else, each with the reason."""
    others, target = siblings(table, targets), table.column(targets[0])
    place = table.columns.index(target)
    found = {name: "a replicate of some result" for name in table.names if _REPLICATE.search(name)}
    for group in groups(table):
        values = pd.DataFrame({column.name: column.values for column in group})
        is_alike = table.columns.index(group[0]) > place or values.iloc[:, :2].corr().iloc[0, 1] > ALIKE
        if _is_mean(target, values) or (
            (others or len(targets) > 1) and is_alike and not _are_settings(table, group)
        ):
            found |= dict.fromkeys(values, "another measurement")
    found |= _summaries(table, [*targets, *others], list(found))
    for start in _after_empty_columns(table):
        if 0 < place < start and (len(table.columns) > start + 1 or table.columns[start].missing.any()):
            found |= dict.fromkeys(table.names[start:], "stands apart, beyond an empty column")
    found |= dict.fromkeys(others, f"another measurement, or a replicate of '{targets[0]}'")
    return {name: f"{found[name]}; name it as an input if it is one" for name in found if name not in targets}


def _after_empty_columns(table: Table) -> list[int]:
    return [i + 1 for i, (left, right) in enumerate(pairwise(table.places)) if right > left + 1]


def _are_settings(table: Table, group: list[Column]) -> bool:
    """Such as the temperatures of two stages: each has a name of its own, and one takes only a few values."""
    has_few = (2 * len(set(column.texts.tolist())) <= (~column.missing).sum() for column in group)
    return all(column.name in table.header for column in group) and any(has_few)


def _is_mean(target: Column, values: pd.DataFrame) -> bool:
    """Whether the target is the mean of these columns, but for rounding."""
    misses = (values.mean(axis=1) - target.values).abs().dropna()
    return len(misses) > 2 and bool(misses.median() < 0.01 * pd.Series(target.values).std())


def _summaries(table: Table, own: Sequence[str], results: Sequence[str]) -> dict[str, str]:
    """Such as "Mean" after the target or "Ct SD", and other results that have an SD as the target has."""
    first, named = min(map(table.names.index, own)), [name.casefold() for name in (*own, *results)]
    found = {}
    for index, (name, given) in enumerate(zip(table.names, table.header, strict=True)):
        subject = re.sub(r"\(.*\)|\[.*\]", "", _SUMMARY.sub("", given)).strip(" _.-%").casefold()
        is_of_result = any(each.startswith(subject) for each in named) or SPREAD.search(given)
        if _SUMMARY.search(given) and (is_of_result if subject else index > first):
            found[name] = "sums up measurements"
    spreads = {i: after for i, after in enumerate(table.header[1:]) if i and SPREAD.search(after)}
    for index, after in spreads.items():
        if first in spreads and (after == spreads[first] or _SUMMARY.search(table.header[index])):
            found |= dict.fromkeys(table.names[index : index + 2], "another measurement, or its spread")
    return found
