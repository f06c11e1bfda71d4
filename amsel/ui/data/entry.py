"""The forms of "Your data" in which measurements are typed."""

import zlib
from collections.abc import Callable
from functools import partial

import streamlit as st

from amsel._util.words import listing
from amsel.advisor import account, advice, edits, guesses, recording
from amsel.advisor.campaign import Campaign
from amsel.advisor.entries import ORIGINS, Dispute, Entry, Proposal
from amsel.tables import matching
from amsel.tables.ranges import Range
from amsel.ui.data.data_settings import STORE, set_replicates
from amsel.ui.data.requests import frame, request
from amsel.ui.shell import controls, forms, prose
from amsel.ui.shell.forms import Field, Request, Row

MOST_OFFERED = 11


def measure(now: Campaign, batch: list[Proposal], optional: bool) -> None:
    """A field for each proposal. Once there is a reason to stop they are `optional`, and no longer asked for."""

    def proposals() -> list[Proposal]:
        if STORE.value is now:
            return batch
        return [] if STORE.value.replay else advice.proposals(STORE.value)

    def record(index: int, typed: str | None) -> None:
        said = "skip" if typed is None else f"value {typed}"
        STORE.change(lambda campaign: campaign.record(proposals(), {index: typed}), label=said)

    def requests() -> list[Request]:
        return [request(STORE.value, proposal, optional) for proposal in proposals()]

    hint = " or ".join(now.measured.classes or ()) or ("one value" if now.replicates else now.target)
    forms.measurements(
        requests, now.measured.name, hint, "Skip", record, corrections=now.count - len(now.latest)
    )
    if now.batch > 1 or now.pending:
        controls.button(
            "Plan the batch again" if now.batch > 1 else "Plan again",
            "plan-again",
            lambda: STORE.set(pending=()),
            disabled=lambda: not STORE.value.pending,
            icon=":material/refresh:",
            type="tertiary",
            help="A batch stays through your edits, since you may be measuring it. This picks a new one.",
        )


def last_entry(now: Campaign) -> str:
    entry = next((entry for entry in reversed(now.entries) if entry.target in now.targets), None)
    if not entry:
        return ""
    cell = now.numbering.cell(entry.target, entry.row)
    before = now.replaced[cell]
    # A later version of the file may have the value too.
    if matching.meaning(before.replace(",", ".")) == matching.meaning(entry.value or ""):
        before = ""
    return (
        f"Last entry: row {now.numbering.label(cell)}, {_entered(entry)}{before and f' (it was {before})'}."
    )


def _entered(entry: Entry) -> str:
    return "skipped" if entry.value is None else entry.value or "emptied"


def corrections(now: Campaign) -> None:
    def correct(*texts: str) -> None:
        index, typed = _cell(STORE.value, *texts[:-1]), texts[-1]
        if not typed:
            raise ValueError("Type the new value. To take the row's value away, press “Empty the row”.")
        _change(study, lambda old: old.enter(index, typed))

    def empty(*texts: str) -> None:
        if texts[-1]:
            raise ValueError("“New value” holds text. Press “Correct” to enter it, or delete it first.")
        _change(study, lambda old: old.enter(_cell(old, *texts[:-1]), ""))

    def add(*texts: str) -> None:
        if not all(texts):
            raise ValueError("Type a value for every input and for the target.")
        _change(study, lambda old: old.enter(None, texts[-1], tuple(map(Range.typed, old.ranges, texts))))

    study = frame(now)
    column = [Field(f"{study} column", "Column")] if now.replicates else []
    fields = [Field(f"{study} row", "Row"), *column, Field(f"{study} correction", "New value")]
    rows = [Row(fields, {"Correct": correct, "Empty the row": empty})]
    if now.ranges:
        fields = [Field(f"{study} own {each.name}", each.name) for each in now.ranges]
        rows.append(Row([*fields, Field(f"{study} own", f"{now.target} there")], {"Add my own point": add}))
    forms.form("fix", rows)
    places = {entry: place for place, entry in enumerate(now.entries)}
    latest_first = sorted(now.latest.items(), key=lambda pair: places[pair[1]], reverse=True)
    prose.table(
        [
            {"Row": now.numbering.label(cell)}
            | ({"Point": ", ".join(now.data.shown(entry.x))} if entry.x else {})
            | {"Before": now.replaced[cell], "Entered": _entered(entry)}
            for cell, entry in latest_first[:100]
        ]
    )


def _cell(now: Campaign, row: str, column: str | None = None) -> int:
    if not row.isdecimal():
        raise ValueError("Type the number of the row first.")
    names = {name.casefold(): name for name in now.targets}
    name = now.target if column is None else column if column in now.targets else names.get(column.casefold())
    if name is None:
        raise ValueError(f"Type the name of the replicate's column first: {listing(now.targets, 12)}.")
    return now.numbering.cell(name, int(row) - 1)


def replicates(now: Campaign) -> None:
    """Offers the columns beside the target as its replicates, unless they are as many as a plate's wells."""
    if 0 < len(others := guesses.possible_replicates(now)) <= MOST_OFFERED:
        label, names = f"Use {listing(others, 3)} as replicates of {now.target}", (*now.replicates, *others)
        controls.button(
            label, f"replicates-{zlib.crc32(repr(names).encode())}", partial(set_replicates, names)
        )


def suspects(now: Campaign, again: tuple[int, ...]) -> None:
    """Each suspected slip, and each cell to measure `again`, with a field to correct it and a button to keep it."""

    def correct(cell: int, typed: str) -> None:
        if not typed:
            raise ValueError("Type the right value first.")
        _change(study, lambda old: old.enter(cell, typed).but(revealed=old.revealed, choosers=old.choosers))

    def keep(cell: int, typed: str) -> None:
        if typed:
            raise ValueError("The field holds text. Press “Correct” to enter it, or delete it first.")
        _change(study, lambda old: old.but(trusted=(*old.trusted, cell)))

    study = frame(now)
    decisive = {
        cell: f"Row {now.numbering.label(cell)} holds {now.measured.y[cell]:.10g}, which decides the verdict."
        for cell in again
    }
    found = list((decisive | account.suspects(now)).items())
    rows = [
        Row(
            [Field(f"{frame(now)} slip {cell}", f"Right value of row {now.numbering.label(cell)}")],
            {"Correct": partial(correct, cell), "Keep it": partial(keep, cell)},
            heading=said,
        )
        for cell, said in found[:3]
    ]
    forms.form("slips", rows)
    prose.notes([said for _, said in found[3:]], 3)


def disputes(now: Campaign) -> None:
    """Asks about each row that has two values."""

    def answer(label: str, listed: list[Dispute], settle: Callable[[Campaign, Dispute], Campaign]) -> None:
        """Each button has a key of its own, so that a double click cannot answer for the next row too."""

        def settled(old: Campaign) -> Campaign:
            for dispute in listed:
                old = settle(old, dispute) if dispute in old.disputed else old
            return old

        key = f"dispute-{zlib.crc32(repr((label, listed)).encode())}"
        controls.button(label, key, lambda: STORE.change(settled))

    def count_both(old: Campaign, dispute: Dispute) -> Campaign:
        return recording.settled(old, dispute).enter(None, dispute.value, dispute.x)

    for dispute in now.disputed[:3]:
        cell = now.numbering.cell(dispute.target, dispute.row)
        row, ours, theirs = now.numbering.label(cell), _entered(now.latest[cell]), _entered(dispute)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            said = f"Row {row} is {ours} here, and {theirs} in {ORIGINS[dispute.origin]}. Which is right?"
            prose.say(prose.markup(":orange[**{}**]", said), width="stretch")
            answer(f"Keep {ours}", [dispute], recording.settled)
            answer(f"Use {theirs}", [dispute], Campaign.conceded)
            if now.ranges:
                answer("Both were measured", [dispute], count_both)
    if len(now.disputed) > 3:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            prose.say(f"{len(now.disputed):,} rows have two values.", width="stretch")
            answer("Keep all that are here", now.disputed, recording.settled)
            answer("Use all the others", now.disputed, Campaign.conceded)


def placeholder(word: str) -> None:
    """Asks what a word among the target's numbers means. Each word has buttons of its own, so that a double click
    cannot answer for the next word too."""
    key = f"means-{zlib.crc32(word.encode())}"

    def pending(old: Campaign) -> Campaign:
        return edits.reread(old, missing=(*old.table.missing, word))

    with st.container(horizontal=True):
        controls.button("It means: still to measure", f"{key}-pending", lambda: STORE.change(pending))
        controls.button(
            "It means: failed", f"{key}-failed", lambda: STORE.set(failed=(*STORE.value.failed, word))
        )
        controls.button("It is a class", f"{key}-class", lambda: STORE.set(kind="classes"))


def _change(shown: str, change: Callable[[Campaign], Campaign]) -> None:
    """For a form that was drawn for the table and target `shown`."""

    def changed(now: Campaign) -> Campaign:
        if frame(now) != shown:
            raise ValueError("The table or the target has changed since this was typed.")
        return change(now)

    STORE.change(changed)
