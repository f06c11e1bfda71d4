"""Where a table's rows are in a later version of its file."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence

from amsel.tables import cells
from amsel.tables.table import Column, Table

Cell = float | str  # what a cell means, however it is written; "" if it is missing


def meanings(column: Column) -> list[Cell]:
    """Saving a file again may turn 1.50 into 1,5, and a download puts ' before text that a spreadsheet would run."""
    listed = zip(column.texts.tolist(), column.values.tolist(), column.missing.tolist(), strict=True)
    return [
        "" if missing else _plain(text) if math.isnan(value) else value for text, value, missing in listed
    ]


def meaning(typed: str) -> Cell:
    """Of a value as an entry holds it."""
    return cells.hours([typed])[0].get(typed) or cells.readings(typed)[0].get(".", _plain(typed))


def _plain(text: str) -> str:
    return " ".join(text.removeprefix("'").casefold().split())


def rows(
    old: Table, new: Table, telling: Sequence[str], measured: Mapping[str, Sequence[Cell]]
) -> dict[int, int] | None:
    """Each old row's index in `new`, or None if one is not there.

    A row is known by the `telling` columns. Among replicates, the others decide. `measured` has the columns that were
    being filled in, with what each old row holds by now.
    """
    before, after = (dict(zip(table.names, table.columns, strict=True)) for table in (old, new))

    def both(names: Iterable[str]) -> Iterator[list[Cell]]:
        return (meanings(before[name]) + meanings(after[name]) for name in names)

    by_telling = _groups([0] * (len(old) + len(new)), both(name for name in telling if name not in measured))
    # Levels such as AA and Aa differ only in case, which elsewhere may just have been corrected.
    worded = (name for name in telling if name not in measured and before[name].kind == "text")
    by_case = _groups(by_telling, ([*before[name].texts, *after[name].texts] for name in worded))
    by_all = _groups(by_case, both(name for name in before if name not in (*telling, *measured)))
    as_filed = list(both(measured))
    as_typed = [[*held, *meanings(after[name])] for name, held in measured.items()]

    # A row that has stayed in its place is itself, even if a new replicate has the value that was typed for it.
    unchanged = _groups(by_all, as_filed)
    if unchanged[: len(old)] == unchanged[len(old) : 2 * len(old)]:
        return {row: row for row in range(len(old))}
    found: dict[int, int] = {}
    for groups in (by_all, by_case, by_telling):
        for columns in (as_typed, as_filed, []):
            found |= _pairs(_groups(groups, columns), len(old), found)
    return found if len(found) == len(old) else None


def _groups(groups: list[int], columns: Iterable[Sequence[Cell]]) -> list[int]:
    """A number for each row, old and then new. Rows share one if they did in `groups`, and agree in the `columns`."""
    for column in columns:
        numbers: dict[tuple[int, Cell], int] = {}
        groups = [numbers.setdefault(pair, len(numbers)) for pair in zip(groups, column, strict=True)]
    return groups


def _pairs(groups: list[int], old_rows: int, found: Mapping[int, int]) -> dict[int, int]:
    """Of the rows not yet `found`, old and new ones of the same group, in order."""
    free, taken = defaultdict[int, deque[int]](deque), set(found.values())
    for row, group in enumerate(groups[old_rows:]):
        if row not in taken:
            free[group].append(row)
    return {
        row: free[group].popleft()
        for row, group in enumerate(groups[:old_rows])
        if row not in found and free[group]
    }
