"""The forms of "Your data" in which measurements are typed."""

import zlib
from functools import partial

import streamlit as st

from amsel.advisor import account, advice, starts
from amsel.advisor.campaign import Campaign, Proposal
from amsel.figures import text
from amsel.tables.ranges import Range
from amsel.ui.data.data_settings import STORE
from amsel.ui.shell import controls, forms
from amsel.ui.shell.forms import Field, Request


def measure(now: Campaign, batch: list[Proposal]) -> None:
    """A field for each proposal. Record takes those that are filled."""

    def proposals() -> list[Proposal]:
        if STORE.value is now:
            return batch
        return [] if STORE.value.replay else advice.proposals(STORE.value)

    def record(values: dict[int, str | None]) -> bool:
        said = (
            "skip" if list(values.values()) == [None] else "value " + ", ".join(filter(None, values.values()))
        )
        return STORE.change(lambda campaign: campaign.record(proposals(), values), label=said)

    def requests() -> list[Request]:
        return [_request(STORE.value, proposal) for proposal in proposals()]

    hint = " or ".join(now.measured.classes or ()) or now.target
    forms.measurements(STORE, requests, Field("", now.target, hint), "Skip", record)


def corrections(now: Campaign) -> None:
    def correct(campaign: Campaign, row: str, typed: str) -> Campaign:
        if not row.isdecimal():
            raise ValueError("Type the number of the row first.")
        return _keeping_batch(campaign).enter(int(row) - 1, typed)

    def add(campaign: Campaign, *texts: str) -> Campaign:
        if not all(texts):
            raise ValueError("Type a value for every input and for the target.")
        return _keeping_batch(campaign).enter(
            None, texts[-1], tuple(map(Range.typed, campaign.ranges, texts))
        )

    study = _identity(now)
    fields = [Field(f"{study} row", "Row"), Field(f"{study} correction", "New value", "empty: not measured")]
    forms.form("fix", fields, "Correct", lambda texts: STORE.change(lambda old: correct(old, *texts)))
    if now.ranges:
        fields = [Field(f"{study} own {each.name}", each.name) for each in now.ranges]
        fields.append(Field(f"{study} own", f"{now.target} there"))
        forms.form(
            "own-point", fields, "Add my own point", lambda texts: STORE.change(lambda old: add(old, *texts))
        )
    shown = list(now.latest.values())[::-1][:100]
    controls.table(
        [
            {"Row": str(entry.row + 1)}
            | ({"Point": ", ".join(now.data.shown(entry.x))} if entry.x else {})
            | {"Entered": "skipped" if entry.value is None else entry.value or "not measured"}
            for entry in shown
        ]
    )


def suspects(now: Campaign) -> None:
    """Each suspected slip, with a field to correct it and a button to keep it."""

    def correct(row: int, texts: list[str]) -> bool:
        if not texts[0]:
            return STORE.refuse("Type the right value first.")
        return STORE.change(
            lambda old: (
                _keeping_batch(old).enter(row, texts[0]).but(revealed=old.revealed, choosers=old.choosers)
            )
        )

    def keep(row: int) -> None:
        STORE.set(trusted=(*STORE.value.trusted, row))

    found = list(account.suspects(now).items())
    for row, said in found[:3]:
        with st.container(horizontal=True, vertical_alignment="bottom", key=f"suspect-{row}"):
            st.markdown(f":orange[**{text.markdown(said)}**]", width="stretch")
            with st.container(width=290):
                field = Field(f"{_identity(now)} slip {row}", f"Right value of row {row + 1}")
                forms.form(f"slip-{row}", [field], "Correct", partial(correct, row))
            controls.button("Keep it", f"keep-{row}", partial(keep, row))
    controls.notes([said for _, said in found[3:]], 3)


def placeholder(word: str) -> None:
    """Asks what a word among the target's numbers means. Each word has buttons of its own, so that a double click
    cannot answer for the next word too."""
    key = f"means-{zlib.crc32(word.encode())}"

    def pending(old: Campaign) -> Campaign:
        return starts.reread(old, missing=(*old.table.missing, word))

    with st.container(horizontal=True):
        controls.button("It means: still to measure", f"{key}-pending", lambda: STORE.change(pending))
        controls.button(
            "It means: failed", f"{key}-failed", lambda: STORE.set(failed=(*STORE.value.failed, word))
        )
        controls.button("It is a class", f"{key}-class", lambda: STORE.set(kind="classes"))


def _keeping_batch(campaign: Campaign) -> Campaign:
    """Its rows may be in the middle of being measured."""
    return campaign.but(pending=tuple(advice.proposals(campaign))) if campaign.batch > 1 else campaign


def _identity(now: Campaign) -> str:
    """Of the table and the target. It is the same after a reload."""
    table = zlib.crc32(now.upload.packed.packed) if now.upload else [each.name for each in now.ranges]
    return f"{table} {now.target}"


def _request(now: Campaign, proposal: Proposal) -> Request:
    where = account.where(now, proposal, 20)
    if proposal.row is None:
        repeat = sum(entry.x == proposal.x for entry in now.latest.values())
        return Request(f"{_identity(now)} at {proposal.x} {repeat}", "Measure at", where)
    heading = f"Measure {account.row_name(now, proposal.row)}:"
    return Request(f"{_identity(now)} in {proposal.row}", heading, account.where(now, proposal, 6))
