"""The forms of "Your data" in which measurements are typed."""

import zlib

from amsel.advisor import advice
from amsel.advisor.campaign import Campaign, Proposal
from amsel.tables.cells import typed_number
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
        return _keeping_batch(campaign).enter(None, texts[-1], tuple(map(typed_number, texts[:-1])))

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


def _keeping_batch(campaign: Campaign) -> Campaign:
    """Its rows may be in the middle of being measured."""
    return campaign.but(pending=tuple(advice.proposals(campaign))) if campaign.batch > 1 else campaign


def _identity(now: Campaign) -> str:
    """Of the table and the target. It is the same after a reload."""
    table = zlib.crc32(now.upload.packed.packed) if now.upload else [each.name for each in now.ranges]
    return f"{table} {now.target}"


def _request(now: Campaign, proposal: Proposal) -> Request:
    pairs = zip(now.data.inputs, now.data.shown(proposal.x), strict=True)
    values = [f"{name} = {value}" for name, value in pairs]
    if proposal.row is None:
        repeat = sum(entry.x == proposal.x for entry in now.latest.values())
        return Request(f"{_identity(now)} at {proposal.x} {repeat}", "Measure at", ", ".join(values))
    shown = values if len(values) <= 6 else [*values[:6], "…"]
    heading = f"Measure {advice.row_name(now, proposal.row)}:"
    return Request(f"{_identity(now)} in {proposal.row}", heading, ", ".join(shown))
