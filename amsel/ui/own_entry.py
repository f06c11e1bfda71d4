"""The forms of "Your data" in which measurements are typed."""

import streamlit as st

from amsel.own import advice
from amsel.own.campaign import Campaign, Proposal
from amsel.ui import text, widgets
from amsel.ui.own_settings import STORE


def measure(now: Campaign, batch: list[Proposal]) -> None:
    """A field for each proposal. Record takes those that are filled."""
    keys = [f"value-{now.target}-{proposal.row}-{proposal.x}" for proposal in batch]

    def record(skip: int | None = None) -> None:
        values: dict[int, str | None] = {
            i: typed for i, key in enumerate(keys) if (typed := st.session_state[key].strip())
        }
        if skip in values:
            STORE.slot.error = "That field holds a value. Record it, or empty the field to skip."
            return
        values |= {} if skip is None else {skip: None}
        if not values:
            STORE.slot.error = "Type a value first, or skip a row that cannot be measured."
        elif STORE.value is now:  # a second click must not enter them twice
            STORE.change(lambda campaign: campaign.record(batch, values))

    name = text.markdown(now.target)
    with st.container(key="entry"), st.form("measure", border=False):
        for i, (proposal, key) in enumerate(zip(batch, keys, strict=True)):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.markdown(_described(now, proposal), width="stretch")
                hint = " or ".join(now.measured.classes or ()) or now.target
                label = name if len(batch) == 1 else f"{name} {i + 1}"
                st.text_input(label, key=key, placeholder=hint, label_visibility="collapsed", width=170)
                st.form_submit_button("Record", key=f"record-{i}", on_click=record, type="primary")
                st.form_submit_button(
                    "Skip", key=f"skip-{i}", on_click=record, args=(i,), help="It cannot be measured."
                )


def undo() -> None:
    """However many entries are undone in a row, Bring back restores them all."""
    now, old = STORE.value, STORE.slot.replaced
    STORE.change(Campaign.undo, loses=not old or old.entries[: len(now.entries)] != now.entries)


def corrections(now: Campaign) -> None:
    def keeping_batch(campaign: Campaign) -> Campaign:
        """Its rows may be in the middle of being measured."""
        return campaign.but(pending=tuple(advice.proposals(campaign))) if campaign.batch > 1 else campaign

    def correct() -> None:
        row, typed = st.session_state["fix-row"], st.session_state["fix-value"]
        if row is None:
            STORE.slot.error = "Type the number of the row first."
        else:
            STORE.change(lambda campaign: keeping_batch(campaign).enter(row - 1, typed))

    def add() -> None:
        x = tuple(st.session_state[f"own-x{i}"] for i in range(len(now.ranges)))
        if None in x or not st.session_state["own-y"].strip():
            STORE.slot.error = "Type a value for every input and for the target."
        else:
            STORE.change(lambda campaign: keeping_batch(campaign).enter(None, st.session_state["own-y"], x))

    name = text.markdown(now.target)
    with st.form("fix", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input("Row", 1, value=None, key="fix-row", width=140)
        st.text_input("New value", key="fix-value", placeholder="empty: not measured", width=200)
        st.form_submit_button("Correct", on_click=correct)
    if now.ranges:
        with st.form("own-point", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            for i, each in enumerate(now.ranges):
                st.number_input(text.markdown(each.name), value=None, format="%g", key=f"own-x{i}", width=140)
            st.text_input(f"{name} there", key="own-y", width=140)
            st.form_submit_button("Add my own point", on_click=add)
    shown = list(now.latest.values())[::-1][:100]
    widgets.table(
        [
            {"Row": str(entry.row + 1)}
            | ({"Point": ", ".join(now.data.shown(entry.x))} if entry.x else {})
            | {"Entered": "skipped" if entry.value is None else entry.value or "not measured"}
            for entry in shown
        ]
    )


def _described(now: Campaign, proposal: Proposal) -> str:
    pairs = zip(now.data.inputs, now.data.shown(proposal.x), strict=True)
    values = [f"{name} = {value}" for name, value in pairs]
    if proposal.row is None:
        return f"**Measure at** {text.markdown(', '.join(values))}"
    return (
        f"**Measure {text.markdown(advice.row_name(now, proposal.row))}:** {text.markdown(', '.join(values[:6]))}"
        + ", …" * (len(values) > 6)
    )
