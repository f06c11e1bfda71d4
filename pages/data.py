"""Which kernel, which inputs, and what to measure next, on the user's own data."""

import streamlit as st

from amsel.advisor import advice
from amsel.advisor.campaign import Campaign
from amsel.diagnostics import adequacy
from amsel.figures import beliefs, measurements, text
from amsel.ui.data import data_settings, entry
from amsel.ui.data.data_settings import STORE
from amsel.ui.shell import controls, stepping
from amsel.ui.shell.chart import chart

HEIGHT = 420


def toolbar(now: Campaign, ready: bool) -> Campaign:
    if now.replay and ready:
        return stepping.toolbar(STORE)
    with st.container(horizontal=True, vertical_alignment="center", key="toolbar", gap="xsmall"):
        stepping.undo_and_redo(STORE, "entry")
        if last := next((entry for entry in reversed(now.entries) if entry.target == now.target), None):
            said = "skipped" if last.value is None else last.value or "emptied"
            st.caption(text.markdown(f"Last entry: row {last.row + 1}, {said}."))
    STORE.show_error()
    return now


def findings(now: Campaign) -> None:
    study, fit, reason = now.study, adequacy(now.study), advice.stop(now)
    said = [advice.verdict(now), str(fit or ""), f"You can stop. {reason[1]}" if reason else ""]
    bold = [True, bool(fit and not fit.adequate), False]
    st.container(key="story").markdown(
        " ".join("**" * b + text.markdown(s) + "**" * b for s, b in zip(said, bold, strict=True) if s)
    )
    batch = advice.proposals(now.but(batch=1) if now.replay and now.batch > 1 else now)
    with st.container():
        if batch and not now.replay:
            entry.measure(now, batch)
    left, right = st.columns([2.05, 1], gap="small")
    with left:
        inputs = now.data.inputs
        chosen, choose = controls.remembered("along", None)
        along = inputs.index(chosen) if chosen in inputs else 0
        chart(measurements.predictions(now, along, batch), "predictions", "Predictions and scores", HEIGHT)
        if len(inputs) > 1:
            controls.choice(
                "Plot along", {name: name for name in inputs}, inputs[along], choose, "along", width=260
            )
    with right:
        bars = measurements.probabilities(now)
        top = beliefs.bars_height(bars)
        chart(bars, "belief", "The probability of each hypothesis", top, fixed=True)
        at_random = now.at_random() if now.replay else None
        if len(study.y) <= 500 or st.toggle("Compute the trace"):
            chart(
                measurements.trace(now, at_random),
                "trace",
                "Entropy by the number of values",
                250,
            )


def details(now: Campaign) -> None:
    st.caption(text.markdown(advice.reading(now)))
    if aside := advice.set_aside(now):
        with st.expander(f"Set aside ({len(aside):,})"):
            controls.notes(aside, 300)
    if not now.replay:
        controls.sections({"Entered values and corrections": entry.corrections}, now)


with st.sidebar:
    data_settings.sidebar()

campaign, problem = STORE.value, None
try:
    campaign.check()
except ValueError as error:
    problem = str(error)

st.markdown(
    "**What should you measure next?** Upload a table with some targets left empty, or replay a full one. "
    + ("Press Step to try it on this example." if campaign.linkable and campaign.replay else "")
    + ("" if campaign.linkable else "Your data is kept in this browser.")
)
campaign = toolbar(campaign, not problem)
if problem:
    st.error(text.markdown(problem))
else:
    findings(campaign)
    details(campaign)
