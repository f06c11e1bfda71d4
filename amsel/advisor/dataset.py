"""Which rows and columns of a table are used, and why the others are set aside."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from amsel._util.checks import Array, Indices
from amsel.advisor.target import Target
from amsel.tables import Column, Table, cells
from amsel.tables.copies import copies
from amsel.tables.ranges import Range

MOST_LEVELS = 12

_REMARK = re.compile(r"remark|note|comment", re.IGNORECASE)
_TIME = re.compile(r"(t|time|second|minute|hour|day|week|month|year|age)s?\b", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(.*[ _.-])?(id|Id|ID)|.*[a-z]I[dD]")
_REPLICATE = re.compile(
    r"((bio|tech)[a-z]*[ _.-]?)?rep(l|licate)?[ _.-]*(no\.?|nr\.?|number|#)?", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Dataset:
    """`x` and `y` are those of the table's `rows` that are in use. A factor has `levels`, which its x indexes."""

    inputs: tuple[str, ...]
    dates: tuple[bool, ...]
    levels: tuple[tuple[str, ...], ...]
    rows: Indices
    x: Array
    y: Array
    columns_aside: dict[str, str]  # name → reason
    rows_aside: dict[int, str]  # row index → reason

    @property
    def factors(self) -> tuple[int, ...]:
        return tuple(column for column, levels in enumerate(self.levels) if levels)

    def value(self, column: int, x: float, digits: int = 10) -> str:
        if levels := self.levels[column]:
            return levels[int(x)]
        return cells.date_texts(np.array([x]))[0] if self.dates[column] else f"{x:.{digits}g}"

    @property
    def first_number(self) -> int:
        """The first input that is no factor, if there is one."""
        return next((i for i in range(len(self.inputs)) if i not in self.factors), 0)

    def shown(self, point: Iterable[float]) -> list[str]:
        return [self.value(column, x) for column, x in enumerate(point)]


def of_ranges(ranges: Sequence[Range], points: Sequence[tuple[float, ...]], target: Target) -> Dataset:
    names, levels = tuple(each.name for each in ranges), tuple(each.levels for each in ranges)
    x = np.reshape(points, (-1, len(names))).astype(float)
    return Dataset(names, (False,) * len(names), levels, np.arange(len(x)), x, target.y, {}, {})


def likely_target(table: Table) -> str:
    """The last column of numbers or two classes; one with gaps first, since those are left to measure."""
    possible = [
        column
        for column in table.columns
        if column.kind in ("number", "empty")
        or (column.kind == "text" and (len(_levels(column)) <= 2 or not np.isnan(column.values).all()))
    ]
    if not possible:
        raise ValueError("No column holds numbers or two classes. Add one for what you measure.")
    return max(
        reversed(possible),
        key=lambda c: (not _REMARK.match(c.name), 0.2 <= c.missing.mean() < 1, c.kind != "text"),
    ).name


def prepare(table: Table, target: Target, inputs: Sequence[str] | None, typed: Collection[int]) -> Dataset:
    """`inputs` defaults to every column that can tell rows apart. A row whose value was `typed` is no copy."""
    others = [column for column in table.columns if column.name != target.name]
    if inputs is None:
        reasons = _unsuitable(others, table.column(target.name).missing)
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
    levels = tuple(_levels(column) if column.kind == "text" else () for column in used)
    labelled = np.setdiff1d(
        np.flatnonzero(~gaps.any(axis=1) & ~np.isnan(target.y)), [*typed, *target.bounded]
    )
    factors = [i for i, each in enumerate(levels) if each]
    aside |= copies(table, target.name, x, target.y, labelled.astype(np.intp), factors)
    rows = np.setdiff1d(np.arange(len(table)), list(aside))
    if not len(rows):
        raise ValueError("No row has a value for every input. Fill the gaps, or choose fewer inputs.")
    names, dates = tuple(column.name for column in used), tuple(column.kind == "date" for column in used)
    return Dataset(names, dates, levels, rows, x[rows], target.y[rows], reasons, dict(sorted(aside.items())))


def _unsuitable(columns: Sequence[Column], open_rows: np.ndarray) -> dict[str, str]:
    """`open_rows` are those that the file leaves to be measured, so that typing a value changes nothing here."""
    reasons = {}
    for column in columns:
        if column.kind == "empty":
            reasons[column.name] = "empty"
        elif column.kind == "text" and not _is_factor(column):
            reasons[column.name] = "text that names rows or holds notes"
        elif _IDENTIFIER.fullmatch(column.name) and not (np.nan_to_num(column.values) % 1).any():
            reasons[column.name] = "an identifier; name it as an input if it is one"
        elif _names_replicates(column):
            reasons[column.name] = "tells replicates apart; name it as an input to see whether they differ"
        elif (_gaps(column) if column.kind == "text" else column.missing).mean() > 0.5:
            reasons[column.name] = "mostly empty"
        elif open_rows.mean() > (0 if column.kind == "date" else 0.1) and column.missing[open_rows].all():
            reasons[column.name] = "empty in every row still to be measured"
        elif (
            column.kind != "text"
            and not column.problem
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


def _names_replicates(column: Column) -> bool:
    """Such as "rep" with 1, 2, 3 or A, B, C."""
    return bool(_REPLICATE.fullmatch(column.name)) and not (np.nan_to_num(column.values) % 1).any()


def _keys(column: Column) -> list[str]:
    """Each cell, whatever its letter case and spacing."""
    return [" ".join(text.casefold().split()) for text in column.texts.tolist()]


def _gaps(column: Column) -> np.ndarray:
    """Among words, "none" is a level, as in a control without a catalyst."""
    return column.missing & (np.strings.lower(column.texts) != "none")


def _levels(column: Column) -> tuple[str, ...]:
    """As first spelled, in alphabetical order."""
    cells = zip(_keys(column), column.texts.tolist(), _gaps(column), strict=True)
    spelled = {key: text for key, text, gap in reversed(list(cells)) if not gap}
    return tuple(spelled[key] for key in sorted(spelled))


def _is_factor(column: Column) -> bool:
    """A few levels that recur."""
    most = min(MOST_LEVELS, 2 * (~_gaps(column)).sum() / 3)
    return 2 <= len(_levels(column)) <= most and not _REMARK.match(column.name)


def _values(table: Table, column: Column) -> Array:
    if column.kind != "text":
        return table.numbers(column.name)
    codes = {" ".join(level.casefold().split()): code for code, level in enumerate(_levels(column))}
    if len(codes) > 2 * MOST_LEVELS:
        raise ValueError(
            f"Column '{column.name}' has {len(codes):,} different texts. An input may have {2 * MOST_LEVELS}."
        )
    return np.where(_gaps(column), np.nan, [codes.get(key, np.nan) for key in _keys(column)])
