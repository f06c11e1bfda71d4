"""The ways to begin a campaign: from a table, another reading of it, ranges, or the example."""

from dataclasses import replace
from functools import cache
from typing import Any

from amsel.advisor import dataset
from amsel.advisor.campaign import MOST_LABELS, Campaign
from amsel.tables import ranges
from amsel.tables.source import Source


def on_upload(upload: Source) -> Campaign:
    """A first reading of a table. One with nothing left to measure gets its verdict, if it is not too long."""
    name = dataset.likely_target(upload.table)
    return Campaign(upload, target=name, replay=int((~upload.table.column(name).missing).sum()) > MOST_LABELS)


def reread(campaign: Campaign, **options: Any) -> Campaign:
    """With other options for reading the file. What was typed stays with its line, within one sheet."""
    assert campaign.upload
    upload = campaign.upload.reread(**options)
    if upload.sheet_read != campaign.upload.sheet_read or (
        upload.table.names != campaign.table.names and not campaign.entries
    ):
        return on_upload(upload)
    rows = {line: row for row, line in enumerate(upload.table.lines)}
    moved = {row: rows[line] for row, line in enumerate(campaign.table.lines) if line in rows}
    names = dict(zip(campaign.table.names, upload.table.names, strict=False))
    if any(entry.row not in moved or entry.target not in names for entry in campaign.entries):
        raise ValueError("That would drop a value that you typed. Undo it first, or keep this reading.")
    return campaign.but(
        upload=upload,
        target=names.get(campaign.target, upload.table.names[-1]),
        inputs=campaign.inputs and tuple(names[name] for name in campaign.inputs if name in names),
        entries=tuple(replace(e, target=names[e.target], row=moved[e.row]) for e in campaign.entries),
        trusted=tuple(moved[row] for row in campaign.trusted if row in moved),
    )


def on_ranges(lines: str, name: str, earlier: Campaign) -> Campaign:
    """From a line for each input. If only the ranges differ from `earlier`'s, its values are kept."""
    listed = ranges.parse(lines)
    same = [each.name for each in listed] == [
        each.name for each in earlier.ranges
    ] and name.strip() == earlier.target
    if same and all(
        new.levels[: len(old.levels)] == old.levels and bool(new.levels) == bool(old.levels)
        for new, old in zip(listed, earlier.ranges, strict=True)
    ):
        return earlier.but(ranges=listed)
    return Campaign(ranges=listed, target=name.strip())


def example() -> Campaign:
    return Campaign(replay=True, **_first_rows())


@cache
def _first_rows() -> dict[str, Any]:
    campaign = Campaign(replay=True).after(20)
    return {"revealed": campaign.revealed, "choosers": campaign.choosers}
