"""One campaign, changed in two tabs."""

from collections import Counter
from dataclasses import replace
from typing import TypeVar

from amsel._util import merging
from amsel.advisor import edits
from amsel.advisor.campaign import Campaign
from amsel.advisor.entries import Dispute, Entry
from amsel.tables.renaming import Renaming

E = TypeVar("E", bound=Entry)
Place = tuple[str, int, tuple[float, ...]]  # an entry's target, row and point


def merged(ours: Campaign, theirs: Campaign, base: Campaign) -> Campaign:
    """With both tabs' changes since `base`. Where both entered a value for one row, ours counts, and theirs is a
    dispute. The target on show stays ours."""
    frame = theirs if _frame(ours) == _frame(base) else ours
    ours, theirs, base = (_on_frame_of(frame, each) for each in (ours, theirs, base))
    theirs, base = (
        each if each.targets == ours.targets else edits.retargeted(each, *ours.targets)
        for each in (theirs, base)
    )
    (our_entries, our_disputes), (their_entries, their_disputes), (old_entries, old_disputes) = map(
        _by_repeat, (ours, theirs, base)
    )
    our_news, their_news = (
        {_place(entry): entry for entry in merging.without(entries, old_entries)}
        for entries in (our_entries, their_entries)
    )
    clashes = [
        Dispute(entry.target, entry.row, entry.value, entry.x, "tab")
        for place, entry in their_news.items()
        if place in our_news and our_news[place].value != entry.value
    ]
    entries = merging.items(our_entries, their_entries, old_entries)
    disputes = tuple(dict.fromkeys([*merging.items(our_disputes, their_disputes, old_disputes), *clashes]))
    disputes = tuple(each for each in disputes if _place(each) in map(_place, entries))
    if frame.ranges:
        entries, disputes = _by_row(entries, entries), _by_row(disputes, entries)
    measured = {entry.x for entry in (*our_news.values(), *their_news.values()) if entry.x}
    pending = theirs.pending if ours.pending == base.pending else ours.pending
    return merging.by_field(
        ours,
        theirs,
        base,
        entries=entries,
        disputes=disputes,
        pending=tuple(each for each in pending if each.x not in measured),
        formulas=merging.items(ours.formulas, theirs.formulas, base.formulas),
        trusted=merging.items(ours.trusted, theirs.trusted, base.trusted),
    )


def _frame(campaign: Campaign) -> object:
    """The table or the ranges, to which the entries' rows and points refer."""
    return (campaign.ranges, campaign.target) if campaign.ranges else campaign.upload


def _on_frame_of(other: Campaign, campaign: Campaign) -> Campaign:
    if _frame(campaign) == _frame(other):
        return campaign
    if other.upload:
        carried = edits.on_upload(campaign, other.upload)
    else:
        renaming = Renaming.between(campaign.ranges, other.ranges)
        carried = edits.on_ranges(campaign, renaming, other.target) if renaming else None
    if not carried:
        raise ValueError("The two have different tables or inputs.")
    return carried.campaign.but(upload=other.upload)


def _place(entry: Entry) -> Place:
    return entry.target, entry.row, entry.x


def _by_repeat(campaign: Campaign) -> tuple[tuple[Entry, ...], tuple[Dispute, ...]]:
    """Its entries and disputes. With no table, each tab numbers new points in its own order. So here `row` counts
    only the earlier rows at the same point, which both tabs do alike."""
    if not campaign.ranges:
        return campaign.entries, campaign.disputes
    seen, repeats = Counter[tuple[float, ...]](), {}
    for row, entry in campaign.latest.items():
        repeats[row] = seen[entry.x]
        seen[entry.x] += 1
    return (
        tuple(replace(each, row=repeats[each.row]) for each in campaign.entries),
        tuple(replace(each, row=repeats[each.row]) for each in campaign.disputes),
    )


def _by_row(listed: tuple[E, ...], entries: tuple[Entry, ...]) -> tuple[E, ...]:
    """From repeats back to rows, which count the points of `entries` in order."""
    rows = {place: row for row, place in enumerate(dict.fromkeys(map(_place, entries)))}
    return tuple(replace(each, row=rows[_place(each)]) for each in listed)
