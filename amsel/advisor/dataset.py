"""Which rows and columns of a table are used, and why the others are set aside."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from amsel._util.checks import Array, Indices
from amsel.advisor.target import Target
from amsel.tables import Column, Table, cells
from amsel.tables.copies import repeats

_REMARK = re.compile(r"remark|note|comment", re.IGNORECASE)
_TIME = re.compile(r"(t|time|second|minute|hour|day|week|month|year|age)s?\b", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(.*[ _.-])?(id|Id|ID)|.*[a-z]I[dD]")


@dataclass(frozen=True, eq=False)
class Dataset:
    """`x` and `y` are those of the table's `rows` that are in use."""

    inputs: tuple[str, ...]
    dates: tuple[bool, ...]
    rows: Indices
    x: Array
    y: Array
    columns_aside: dict[str, str]  # name → reason
    rows_aside: dict[int, str]  # row index → reason

    def shown(self, point: Iterable[float]) -> list[str]:
        pairs = zip(point, self.dates, strict=True)
        return [cells.date_texts(np.array([value]))[0] if date else f"{value:.10g}" for value, date in pairs]


def likely_target(table: Table) -> str:
    """The last column of numbers or two classes; one with gaps first, since those are left to measure."""
    possible = [
        column
        for column in table.columns
        if column.kind in ("number", "empty") or (column.kind == "text" and len(_words(column)) <= 2)
    ]
    if not possible:
        raise ValueError("No column holds numbers or two classes. Add one for what you measure.")
    return max(
        reversed(possible),
        key=lambda c: (not _REMARK.match(c.name), 0.2 <= c.missing.mean() < 1, c.kind != "text"),
    ).name


def prepare(table: Table, target: Target, inputs: Sequence[str] | None = None) -> Dataset:
    """`inputs` defaults to every column of numbers or dates that can tell rows apart."""
    others = [column for column in table.columns if column.name != target.name]
    if inputs is None:
        reasons = _unsuitable(others, target)
        used = [column for column in others if column.name not in reasons]
    else:
        used = list(dict.fromkeys(table.column(name) for name in inputs))
        reasons = {column.name: "not chosen" for column in others if column not in used}
        if any(column.name == target.name for column in used):
            raise ValueError(f"'{target.name}' is the target, and cannot be an input too. Leave it out.")
    if not used:
        why = "; ".join(f"'{name}': {reason}" for name, reason in list(reasons.items())[:5])
        raise ValueError(f"No column is left as an input ({why}). Choose at least one.")
    x = np.stack([_values(table, column) for column in used], axis=1)
    gaps = np.isnan(x)
    aside = {
        int(row): f"no value for '{used[gaps[row].argmax()].name}'"
        for row in np.flatnonzero(gaps.any(axis=1))
    }
    aside |= repeats(table, target.name, target.y, np.flatnonzero(~gaps.any(axis=1) & ~np.isnan(target.y)))
    rows = np.setdiff1d(np.arange(len(table)), list(aside))
    if not len(rows):
        raise ValueError("No row has a value for every input. Fill the gaps, or choose fewer inputs.")
    names, dates = tuple(column.name for column in used), tuple(column.kind == "date" for column in used)
    return Dataset(names, dates, rows, x[rows], target.y[rows], reasons, dict(sorted(aside.items())))


def _unsuitable(columns: Sequence[Column], target: Target) -> dict[str, str]:
    reasons, open_rows = {}, np.isnan(target.y)
    for column in columns:
        if column.kind in ("text", "empty"):
            reasons[column.name] = column.kind
        elif _IDENTIFIER.fullmatch(column.name) and not (np.nan_to_num(column.values) % 1).any():
            reasons[column.name] = "an identifier; name it as an input if it is one"
        elif column.missing.mean() > 0.5:
            reasons[column.name] = "mostly empty"
        elif open_rows.mean() > 0.1 and column.missing[open_rows].all():
            reasons[column.name] = "empty in every row still to be measured"
        elif (
            not column.problem
            and len(column.values) > 1
            and np.nanmin(column.values) == np.nanmax(column.values)
        ):
            reasons[column.name] = "constant"
    counters = [column for column in columns if column.name not in reasons and column.counts_rows]
    counters = [column for column in counters if not _TIME.match(column.name)]
    if len(counters) + len(reasons) == len(columns):  # with nothing else, "dose" 1, 2, 3 is meant as an input
        meant = [column for column in counters if not column.is_index][-1:]
        counters = [column for column in counters if column not in meant]
    return reasons | {column.name: "counts the rows; name it as an input if it is one" for column in counters}


def _words(column: Column) -> list[str]:
    return sorted(set(np.strings.lower(column.texts[~column.missing]).tolist()))


def _values(table: Table, column: Column) -> Array:
    """A text column that is asked for by name may have two values, which become 0 and 1."""
    if column.kind == "text" and len(words := _words(column)) == 2:
        return np.where(column.missing, np.nan, np.strings.lower(column.texts) == words[1])
    return table.numbers(column.name)
