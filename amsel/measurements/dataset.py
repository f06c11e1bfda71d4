"""Which rows and columns of a table are used, and why the others are set aside."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from amsel._util.checks import Array, Indices
from amsel.measurements import levels, replicates
from amsel.measurements.copies import copies
from amsel.measurements.replicates import Numbering
from amsel.measurements.target import Target
from amsel.tables import Column, Table
from amsel.tables.cells import date_texts
from amsel.tables.ranges import Range

MOST_LEVELS = 12
EMPTY_IN_NOTES = 0.1  # text that is empty in more of the rows is notes, and no factor

_REMARK = re.compile(r"(?<![a-z])(remark|note|comment)", re.IGNORECASE)
_NO_RESULT = re.compile(r"x|(.* )?n", re.IGNORECASE)  # an input, or a number of replicates
_TIME = re.compile(r"(t|time|second|minute|hour|day|week|month|year|age)s?\b", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(.*[ _.-])?(id|Id|ID)|.*[a-z]I[dD]")
_REPLICATE = re.compile(
    r"((bio|tech)[a-z]*[ _.-]?)?rep(l|licate)?[ _.-]*(no\.?|nr\.?|number|#)?", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Dataset:
    """The cells of the target that are in use: their numbers in `cells` (see `Numbering`), their inputs `x` and their
    values `y`, which are NaN if not measured. The x of a factor is an index into its `levels`."""

    inputs: tuple[str, ...]
    dates: tuple[bool, ...]
    levels: tuple[tuple[str, ...], ...]
    cells: Indices
    x: Array
    y: Array
    columns_aside: dict[str, str]  # name → reason
    rows_aside: dict[int, str]  # the index of a row of the table → reason
    filled: tuple[str, ...] = ()  # inputs whose empty cells take the value above them

    @property
    def factors(self) -> tuple[int, ...]:
        return tuple(column for column, listed in enumerate(self.levels) if listed)

    def value(self, column: int, x: float, digits: int = 10) -> str:
        if self.levels[column]:
            return self.levels[column][int(x)]
        return date_texts(np.array([x]))[0] if self.dates[column] else f"{x:.{digits}g}"

    @property
    def first_number(self) -> int:
        """The first input that is no factor, if there is one."""
        return next((i for i in range(len(self.inputs)) if i not in self.factors), 0)

    def shown(self, point: Iterable[float]) -> list[str]:
        return [self.value(column, x) for column, x in enumerate(point)]


def of_ranges(ranges: Sequence[Range], points: Sequence[tuple[float, ...]], target: Target) -> Dataset:
    names, listed = tuple(each.name for each in ranges), tuple(each.levels for each in ranges)
    x = np.reshape(points, (-1, len(names))).astype(float)
    return Dataset(names, (False,) * len(names), listed, np.arange(len(x)), x, target.y, {}, {})


def likely_target(table: Table) -> str:
    """The last column of numbers or two classes. A column with gaps is preferred, since those are still to be
    measured. If it is one of several measurements side by side, such as rep1 to rep3, the first of them is taken."""

    measured = [column for column in table.columns if column.kind == "number" and not column.counts_rows]
    outcome_in_words = table.columns[-1] if len(measured) == 1 else None  # as in: dose, survived

    def rank(column: Column) -> tuple[bool, ...]:
        is_words = column.kind == "text"
        gaps = column.missing & ~np.isin(column.texts, list(_levels(table, column)[0]))
        is_open = 0.2 <= gaps.mean() < 1 and not (is_words and _group_sizes(table, column))
        is_unlikely = _REMARK.search(column.name) or replicates.SPREAD.search(column.name)
        is_plausible = not is_words or column is outcome_in_words
        return not is_unlikely, column.named, is_open, is_plausible, not _NO_RESULT.fullmatch(column.name)

    possible = [
        column
        for column in table.columns
        if column.kind in ("number", "empty")
        or (
            column.kind == "text"
            and (len(_levels(table, column)[0]) <= 2 or not np.isnan(column.values).all())
        )
    ]
    if not possible:
        raise ValueError("No column holds numbers or two classes. Add one for what you measure.")
    last = max(reversed(possible), key=rank).name
    alike = [last, *replicates.siblings(table, [last])]
    return last if table.names[0] in alike else min(alike, key=table.names.index)


def likely_inputs(table: Table, targets: Sequence[str]) -> list[Column]:
    """Those that `prepare` uses unless the user chooses."""
    return _inputs(_filled_down(table, targets)[0], targets, None)[0]


def prepare(
    table: Table, numbering: Numbering, target: Target, inputs: Sequence[str] | None, typed: Collection[int]
) -> Dataset:
    """`inputs` defaults to every column that can tell rows apart. A cell whose value was `typed` is no copy."""
    table, filled = _filled_down(table, numbering.columns)
    used, reasons = _inputs(table, numbering.columns, inputs)
    spelled, values = zip(*(_as_input(table, column) for column in used), strict=True)
    x = np.stack(values, axis=1)
    gaps = np.isnan(x)
    aside = {
        int(row): f"no value for '{used[gaps[row].argmax()].name}'"
        for row in np.flatnonzero(gaps.any(axis=1))
    }
    x = np.repeat(x, len(numbering.columns), axis=0)
    in_use = np.flatnonzero(~np.isnan(x).any(axis=1))
    if not len(in_use):
        raise ValueError("No row has a value for every input. Fill the gaps, or choose fewer inputs.")
    labelled = np.setdiff1d(in_use[~np.isnan(target.y[in_use])], [*typed, *target.bounded]).astype(np.intp)
    copied = copies(
        table, numbering.columns, x, target.y, labelled, [i for i, each in enumerate(spelled) if each]
    )
    for copy, original in copied.items():
        which = f"{numbering.column(copy)} is " if len(numbering.columns) > 1 else ""
        said = f"{which}a copy of row {numbering.label(original)}, so it counts once"
        aside[numbering.row(copy)] = "; ".join(filter(None, [aside.get(numbering.row(copy)), said]))
    in_use = np.setdiff1d(in_use, list(copied)).astype(np.intp)
    names, dates = tuple(column.name for column in used), tuple(column.kind == "date" for column in used)
    aside, filled = dict(sorted(aside.items())), tuple(name for name in filled if name in names)
    return Dataset(names, dates, spelled, in_use, x[in_use], target.y[in_use], reasons, aside, filled)


def _filled_down(table: Table, targets: Sequence[str]) -> tuple[Table, tuple[str, ...]]:
    """The table with its merged cells filled in, and the names of their columns.

    A file holds a merged cell's text in its first row only. To count as merged, a column must stand left of the
    target, and be empty in some row that has been measured.
    """
    measured, filled = table.column(targets[0]), {}
    for column in table.columns[: table.columns.index(measured)]:
        empty = column.texts == ""
        if (sizes := _group_sizes(table, column)) and (empty & ~measured.missing).any():
            filled[column] = np.repeat(column.texts[~empty], sizes)
    if not filled:
        return table, ()
    texts = np.stack([filled.get(column, column.texts) for column in table.columns], axis=1)
    return replace(table, cells=texts), tuple(column.name for column in filled)


def _group_sizes(table: Table, column: Column) -> list[int]:
    """The number of rows in each merged cell, or [] if the column does not look merged. It looks merged if all groups
    have one size, or if it is the first column and holds text."""
    starts = np.flatnonzero(column.texts != "")
    sizes = np.diff([*starts, len(table)])
    if len(starts) < 2 or starts[0] or sizes.min() < 2 or _REMARK.search(column.name):
        return []
    return (
        sizes.tolist() if not np.ptp(sizes) or (column is table.columns[0] and column.kind == "text") else []
    )


def _inputs(
    table: Table, targets: Sequence[str], chosen: Sequence[str] | None
) -> tuple[list[Column], dict[str, str]]:
    """The columns in use, and why each of the others is not."""
    measured = [table.column(name) for name in targets]
    others = [column for column in table.columns if column not in measured]
    if chosen is None:
        open_rows = np.all([column.missing for column in measured], axis=0)
        results = replicates.other_measurements(table, [column.name for column in measured])
        reasons = _unsuitable(table, others, results, open_rows)
        if len(reasons) == len(others) and not replicates.is_result(table.names[0]):
            # Numbered columns in front, as T1 and T2, are the inputs after all.
            front = {table.names[0], *replicates.siblings(table, table.names[:1])}
            results = {name: reason for name, reason in results.items() if name not in front}
            reasons = _unsuitable(table, others, results, open_rows)
        reasons = {column.name: reasons[column.name] for column in others if column.name in reasons}
        used = [column for column in others if column.name not in reasons]
        if repeated := [column.name for column in used if table.header.count(column.name) > 1]:
            raise ValueError(f"Several columns are named '{repeated[0]}'. Rename them, or choose the inputs.")
    else:
        used = list(dict.fromkeys(table.column(name) for name in chosen))
        reasons = {column.name: "not chosen" for column in others if column not in used}
        if both := [column.name for column in used if column in measured]:
            raise ValueError(f"'{both[0]}' is the target, and cannot be an input too. Leave it out.")
    if not used:
        why = "; ".join(f"'{name}': {reason}" for name, reason in list(reasons.items())[:5])
        raise ValueError(f"No column is left as an input ({why}). Choose at least one.")
    return used, reasons


def _unsuitable(
    table: Table, columns: Sequence[Column], results: Mapping[str, str], open_rows: np.ndarray
) -> dict[str, str]:
    """`open_rows` are those that the file leaves to be measured, so that typing a value changes nothing here."""
    reasons = {}
    for column in columns:
        found, codes = _levels(table, column)
        is_factor = _is_factor(column, found)
        gaps = np.isnan(codes) if is_factor else column.missing
        if column.name in results:
            reasons[column.name] = results[column.name]
        elif column.kind == "empty" and not is_factor:
            reasons[column.name] = "empty"
        elif column.kind == "text" and not is_factor:
            reasons[column.name] = "text that names rows or holds notes; name it as an input if it is one"
        elif _IDENTIFIER.fullmatch(column.name) and not (np.nan_to_num(column.values) % 1).any():
            reasons[column.name] = "an identifier; name it as an input if it is one"
        elif _names_replicates(column):
            reasons[column.name] = "tells replicates apart; name it as an input to see whether they differ"
        elif gaps.mean() > 0.5:
            reasons[column.name] = "mostly empty"
        elif open_rows.mean() > (0 if column.kind == "date" else 0.1) and gaps[open_rows].all():
            reasons[column.name] = "empty in every row still to be measured"
        elif (
            not is_factor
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


def _levels(table: Table, column: Column) -> tuple[tuple[str, ...], Array]:
    """A column's levels, and each cell's index in them. Numbers and dates have no levels. A column that was read as
    empty may have some, since "Na" and "none" are also words for a missing value."""
    is_words = column.kind in ("text", "empty")
    return levels.read(column.texts.tolist() if is_words else [], table.missing)


def _is_factor(column: Column, found: Collection[str]) -> bool:
    """A few levels that recur. Notes may recur too, but many rows have none."""
    empty = column.texts == ""
    is_notes = _REMARK.search(column.name) or (empty.sum() > 1 and empty.mean() > EMPTY_IN_NOTES)
    return 2 <= len(found) <= min(MOST_LEVELS, 2 * (~empty).sum() / 3) and not is_notes


def _as_input(table: Table, column: Column) -> tuple[tuple[str, ...], Array]:
    """Its levels, if it has any, and its x."""
    found, codes = _levels(table, column)
    if len(found) > 2 * MOST_LEVELS:
        raise ValueError(
            f"Column '{column.name}' has {len(found):,} different texts. An input may have {2 * MOST_LEVELS}."
        )
    return found, codes if found else table.numbers(column.name)
