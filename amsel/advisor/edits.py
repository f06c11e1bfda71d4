"""Edits to a campaign's table, inputs or target, through which all that the user typed is carried."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from amsel._util.words import counted, listing
from amsel.advisor import starts
from amsel.advisor.campaign import Campaign
from amsel.advisor.entries import Dispute, Entry, Proposal
from amsel.measurements import target
from amsel.measurements.replicates import Numbering, under_one_name
from amsel.tables import Column, Table, matching, ranges
from amsel.tables.matching import Cell
from amsel.tables.renaming import Renaming, in_words
from amsel.tables.source import Source

E = TypeVar("E", bound=Entry)


@dataclass(frozen=True)
class Carried:
    """The same study after an edit, and what the page says of that. `batch` has each measurement that is still asked
    for, before and after."""

    campaign: Campaign
    said: str
    batch: Mapping[Proposal, Proposal]


def on_target(campaign: Campaign, name: str) -> Campaign:
    """With the replicates that this target had before, or else with the columns that repeat its name."""
    earlier = [
        each
        for each in campaign.earlier_targets
        if each[:1] == (name,) and {*each} <= {*campaign.table.names}
    ]
    return retargeted(campaign, *(earlier[0] if earlier else under_one_name(campaign.table, name)))


def retargeted(campaign: Campaign, name: str, *replicates: str) -> Campaign:
    """A batch stays. Each target remembers what is left of it."""
    parked = dict(campaign.parked) | {campaign.target: campaign.pending}
    pending = parked.pop(name, campaign.pending)
    old, new = campaign.numbering, Numbering((name, *replicates))
    inputs = tuple(each for each in campaign.inputs or () if each not in new.columns) or None
    waiting = tuple((other, batch) for other, batch in parked.items() if batch)
    earlier = [each for each in campaign.earlier_targets if each[:1] not in ((name,), (campaign.target,))]
    earlier += [campaign.targets] if campaign.replicates and name != campaign.target else []
    trusted = campaign.trusted
    if replicates or campaign.replicates:
        trusted = tuple(new.cell(old.column(i), old.row(i)) for i in trusted if old.column(i) in new.columns)
    return campaign.but(
        target=name,
        replicates=replicates,
        earlier_targets=tuple(earlier),
        kind=campaign.kind if name == campaign.target else "auto",
        inputs=inputs,
        pending=pending,
        parked=waiting,
        trusted=trusted,
    )


def reread(campaign: Campaign, **options: Any) -> Campaign:
    """With other options for reading the file. What was typed stays with its line, within one sheet."""
    assert campaign.upload
    upload = campaign.upload.reread(**options)
    if upload.sheet_read != campaign.upload.sheet_read or (
        upload.table.names != campaign.table.names and not (campaign.entries or campaign.formulas)
    ):
        return starts.on_upload(upload)
    by_line = {line: row for row, line in enumerate(upload.lines)}
    rows = {row: by_line[line] for row, line in enumerate(campaign.upload.lines) if line in by_line}
    names = dict(zip(campaign.table.names, upload.table.names, strict=False))
    if any(entry.row not in rows or entry.target not in names for entry in campaign.entries):
        raise ValueError("That would drop a value that you typed. Undo it first, or keep this reading.")
    names.setdefault(campaign.target, upload.table.names[-1])
    return _renamed(_moved(campaign, upload, rows), names)


def on_upload(campaign: Campaign, upload: Source) -> Carried | None:
    """On a later version of its file. None unless that has the same columns, and all the old rows."""
    if not campaign.upload:
        return None
    old, typed = campaign.table, _typed_cells(campaign)
    for reading in _readings(upload, like=campaign.upload):
        if sorted(reading.table.names) != sorted(old.names):
            continue
        if rows := matching.rows(old, reading.table, _telling_columns(campaign, reading.table), typed):
            moved = _with_the_same_inputs(_moved(campaign, reading, rows), campaign)
            disputes, changes = _differences(campaign, moved, rows, typed)
            added = len(reading.table) - len(old)
            said = f"This file holds the study's rows{f' and {added:,} more' if added else ''}. {_going_on(campaign)}"
            if changes:
                said += f" The file has changed {counted(len(changes), 'value')}: {listing(changes, 5)}."
            if others := sorted({each.target for each in disputes} - {*campaign.targets}):
                said += (
                    f" It differs from what you typed for {listing(others, 5)}: choose that target to see."
                )
            batch = dict(zip(campaign.pending, moved.pending, strict=True))
            return Carried(moved.but(disputes=tuple(disputes)), said, batch)
    return None


def on_ranges(campaign: Campaign, renaming: Renaming, name: str) -> Carried | None:
    """With inputs and a target that are renamed, in another order or in other ranges. None if a level that has a
    value is gone."""
    if not all(renaming.keeps(entry.x) for entry in campaign.entries):
        return None
    ranges.check(renaming.new, name)

    def placed(entries: tuple[E, ...]) -> tuple[E, ...]:
        return tuple(replace(each, x=renaming.point(each.x)) for each in entries)

    points = {each: renaming.point(each.x) for each in campaign.still_pending if renaming.keeps(each.x)}
    batch = {each: Proposal(x, None) for each, x in points.items() if ranges.hold(renaming.new, x)}
    names = renaming.names | {campaign.target: name}
    moved = _renamed(campaign, names, ranges=renaming.new, pending=tuple(batch.values()))
    moved = moved.but(entries=placed(moved.entries), disputes=placed(moved.disputes))
    said = in_words(names) + _going_on(campaign)
    if campaign.batch > 1 and (outside := len(campaign.pending) - len(batch)):
        said += (
            f" The new ranges leave out {counted(outside, 'point')} of the batch; Undo brings the batch back."
        )
    return Carried(moved, said if campaign.entries else "", batch)


def _with_the_same_inputs(new: Campaign, old: Campaign) -> Campaign:
    """A column that is being filled in must not become an input once it has enough values. One that was constant
    does, once it varies."""
    with suppress(ValueError):  # the page shows the cause
        gappy = {column.name for column in old.table.columns if column.missing.any()}
        inputs = dict.fromkeys([*old.data.inputs, *(name for name in new.data.inputs if name not in gappy)])
        if set(inputs) != set(new.data.inputs):
            return new.but(inputs=tuple(inputs), revealed=new.revealed, choosers=new.choosers)
    return new


def _going_on(campaign: Campaign) -> str:
    skips = list(campaign.entered.values()).count(None)
    counts = {"typed value": campaign.typed, "skip": skips, "formula": len(campaign.formulas)}
    kept = ", ".join(counted(count, what) for what, count in counts.items() if count)
    return f"The study goes on with your {kept}{kept and ' and '}settings."


def _moved(campaign: Campaign, upload: Source, rows: Mapping[int, int]) -> Campaign:
    """On an `upload` that has the old table's `rows` in other places. It has all those with an entry."""

    def entries(listed: tuple[E, ...]) -> tuple[E, ...]:
        return tuple(replace(each, row=rows[each.row]) for each in listed)

    def batch(listed: tuple[Proposal, ...]) -> tuple[Proposal, ...]:
        return tuple(Proposal(each.x, rows[each.row or 0]) for each in listed if each.row in rows)

    def cells(listed: tuple[int, ...]) -> tuple[int, ...]:
        places = [(numbering.column(cell), numbering.row(cell)) for cell in listed]
        return tuple(numbering.cell(column, rows[row]) for column, row in places if row in rows)

    numbering = campaign.numbering
    revealed = cells(campaign.revealed)
    # The copy lacks the cached work on the old table, which would keep that in memory.
    return copy(campaign).but(
        upload=upload,
        entries=entries(campaign.entries),
        disputes=entries(campaign.disputes),
        pending=batch(campaign.pending),
        parked=tuple((name, batch(listed)) for name, listed in campaign.parked),
        trusted=cells(campaign.trusted),
        revealed=revealed if len(revealed) == len(campaign.revealed) else (),
    )


def _renamed(campaign: Campaign, names: Mapping[str, str], **changes: Any) -> Campaign:
    """`names` has each column's new name by its old one. A column that it lacks is gone."""

    def entries(listed: tuple[E, ...]) -> tuple[E, ...]:
        return tuple(replace(each, target=names[each.target]) for each in listed)

    def columns(listed: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return listed and tuple(names[name] for name in listed if name in names)

    inputs = {old: new for old, new in names.items() if old not in campaign.targets}
    return campaign.but(
        target=names[campaign.target],
        replicates=columns(campaign.replicates),
        inputs=columns(campaign.inputs),
        asked=columns(campaign.asked),
        entries=entries(campaign.entries),
        disputes=entries(campaign.disputes),
        parked=tuple((names[name], batch) for name, batch in campaign.parked if name in names),
        scales=tuple((names[name], scale) for name, scale in campaign.scales if name in names),
        formulas=tuple(each.renamed(inputs) for each in campaign.formulas),
        **changes,
    )


def _readings(upload: Source, like: Source) -> Iterator[Source]:
    """A new file, read as an earlier one was, and then with fewer and fewer of its options."""
    sheet = {"sheet": like.sheet_read} if like.sheet_read in upload.sheets and len(upload.sheets) > 1 else {}
    chosen = {name: getattr(like, name) for name in ("missing", "decimal", "header_row", "taken")}
    options = [(name, value) for name, value in chosen.items() if value not in (None, ())]
    for count in range(len(options), -1, -1):
        with suppress(ValueError):
            yield upload.reread(**sheet, **dict(options[:count]))


def _telling_columns(campaign: Campaign, new: Table) -> list[str]:
    """Those that must agree for a row to be the same: the inputs, and others that are complete, such as a sample's
    name. Notes may have been added since, and the rows numbered anew."""

    def is_renumbered(old: Column) -> bool:
        return old.counts_rows and bool(
            np.isin(old.values, new.columns[new.names.index(old.name)].values).all()
        )

    names = [each.name for each in campaign.table.columns if not (each.missing.any() or is_renumbered(each))]
    with suppress(ValueError):  # the page shows the cause
        names += campaign.data.inputs
    return names


def _typed_cells(campaign: Campaign) -> dict[str, list[Cell]]:
    """The column of each target, with its entries filled in."""
    names = {*campaign.targets, *(entry.target for entry in campaign.entries)}
    columns = {each.name: matching.meanings(each) for each in campaign.table.columns if each.name in names}
    for entry in campaign.entries:
        columns[entry.target][entry.row] = matching.meaning(entry.value or "")
    return columns


def _differences(
    before: Campaign, after: Campaign, rows: Mapping[int, int], typed: Mapping[str, list[Cell]]
) -> tuple[list[Dispute], list[str]]:
    """The disputes that stand now, and in words the changes to values that came from the old file."""
    entered = after.entered
    failed = [matching.meaning(word) for word in after.failed]
    disputes, changes = list(after.disputes), []
    for name, held in typed.items():
        old, new = (each.table.columns[each.table.names.index(name)] for each in (before, after))
        was, now = matching.meanings(old), matching.meanings(new)
        for row, place in sorted(rows.items(), key=lambda pair: pair[1]):
            if now[place] == was[row]:
                continue
            if (name, place) in entered:
                disputes = [d for d in disputes if (d.target, d.row, d.origin) != (name, place, "file")]
                value = None if now[place] in failed else target.as_typed(new, place)
                if now[place] not in ("", held[row]) and matching.meaning(value or "") != held[row]:
                    disputes.append(Dispute(name, place, value))
            elif was[row] != "":
                changes.append(f"row {place + 1} from {old.texts[row]} to {new.texts[place] or 'nothing'}")
    return disputes, changes
