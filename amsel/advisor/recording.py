"""Entering values, taking them back, and writing them into the table."""

from dataclasses import replace
from typing import TypeVar

from amsel._util import checks
from amsel.advisor.entries import Entry
from amsel.advisor.setup import CampaignSetup
from amsel.measurements import target
from amsel.tables import source

S = TypeVar("S", bound=CampaignSetup)


def entry_for(setup: CampaignSetup, cell: int | None, typed: str | None, x: tuple[float, ...]) -> Entry:
    """From what the user typed, where None skips the cell. With no table, the cell None is a new one at `x`."""
    if cell is None:
        cell = len(setup.table)
        for each, coordinate in zip(setup.ranges, x, strict=True):
            checks.within(coordinate, f"'{each.name}'", each.low, each.high)
    elif setup.ranges:
        checks.whole(cell + 1, "The row", 1, len(setup.table))
        x = setup.latest[cell].x
    failed = (typed or "").strip().lower() in map(str.lower, setup.failed)
    value = None if typed is None or failed else target.parse(typed, setup.measured, setup.table)
    return Entry(setup.numbering.column(cell), setup.numbering.row(cell), value, x)


def settled(setup: S, entry: Entry) -> S:
    """The entry's cell keeps its value, and is no longer disputed."""
    place = entry.target, entry.row
    return setup.but(disputes=tuple(each for each in setup.disputes if (each.target, each.row) != place))


def with_first_entries(setup: S, count: int) -> S:
    """With the first `count` entries for the present target, and all those for others."""
    dropped = [i for i, entry in enumerate(setup.entries) if entry.target in setup.targets][count:]
    entries = tuple(entry for i, entry in enumerate(setup.entries) if i not in dropped)
    entered = {(entry.target, entry.row) for entry in entries}
    disputes = tuple(each for each in setup.disputes if (each.target, each.row) in entered)
    return setup.but(entries=entries, disputes=disputes, pending=())


def replaced(setup: CampaignSetup) -> dict[int, str]:
    """What each cell held before its last entry: an earlier entry's value, or else the table's."""
    before, held = {}, {}
    for cell, entry in setup.latest.items():
        column = setup.table.column(entry.target)
        held[cell] = "" if column.missing[entry.row] else column.texts[entry.row]
    for entry in setup.entries:
        if (own := setup.cell_of(entry)) is not None:
            before[own], held[own] = held[own], entry.value or ""
    return before


def to_csv(setup: CampaignSetup) -> bytes:
    """The table with every value that was entered."""
    changes: dict[str, dict[int, str]] = {}
    for name in dict.fromkeys(entry.target for entry in setup.entries):
        then = setup if name in setup.targets else replace(setup, target=name, replicates=(), kind="auto")
        skipped = setup.failed[0] if setup.failed else ""
        changes[name] = {
            entry.row: skipped
            if entry.value is None
            else target.as_cell(entry.value, then.measured, setup.table.mark)
            for entry in then.latest.values()
            if entry.target == name
        }
    return setup.upload.to_csv(changes) if setup.upload else source.to_csv(setup.table, changes)
