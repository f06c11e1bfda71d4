"""Which kernel, which inputs, and what to measure next, on the user's own data."""

from collections.abc import Callable

import streamlit as st

from amsel.advisor import account, advice, conclusion
from amsel.advisor.campaign import Campaign
from amsel.advisor.target import Placeholder
from amsel.figures import beliefs, glossary, measurements, text
from amsel.ui.data import data_settings, entry, findings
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


def main(now: Campaign) -> None:
    study, found = now.study, conclusion.conclude(now)
    details = text.markdown(" ".join([*found.details, *account.treatment(now)]))
    st.container(key="story").markdown(f"**{text.markdown(found.headline)}** {details}")
    with st.container():
        entry.suspects(now)
    batch = advice.proposals(now.but(batch=1) if now.replay and now.batch > 1 else now)
    with st.container():
        if batch and not now.replay:
            entry.measure(now, batch)
    left, right = st.columns([2.05, 1], gap="small")
    with left:
        inputs = now.data.inputs
        chosen, choose = controls.remembered("along", None)
        along = inputs.index(chosen) if chosen in inputs else now.data.first_number
        chart(measurements.predictions(now, along, batch), "predictions", "Predictions and scores", HEIGHT)
        if len(inputs) > 1:
            controls.choice(
                "Plot along", {name: name for name in inputs}, inputs[along], choose, "along", width=260
            )
    with right:
        bars = measurements.probabilities(now)
        top = beliefs.bars_height(bars)
        chart(bars, "belief", "The probability of each hypothesis", top, fixed=True)
        at_random = now.at_random(len(study.y)) if now.replay else None
        if len(study.y) <= 500 or st.toggle("Compute the trace"):
            chart(
                measurements.trace(now, at_random),
                "trace",
                "Entropy by the number of values",
                250,
            )


def sections(now: Campaign) -> None:
    st.caption(text.markdown(account.reading(now)))
    contents: dict[str, Callable[[Campaign], None]] = {
        "How much each input matters": findings.each_input,
        "Predicted against measured": findings.residuals,
    }
    if now.question == "formula":
        contents = {"The formulas' parameters": findings.parameters} | contents
    if now.replay:
        contents["The gain over random sampling"] = findings.over_random
    else:
        contents["Entered values and corrections"] = entry.corrections
    if now.upload:
        contents["The table as read"] = findings.as_read
    if aside := account.set_aside(now):
        contents["Set aside"] = lambda _: controls.notes(aside, 300)
    controls.sections(contents, now)
    st.caption(glossary.markdown())


with st.sidebar:
    data_settings.sidebar()

campaign, problem = STORE.value, None
try:
    campaign.validate()
except ValueError as error:
    problem = error

st.markdown(
    "**What should you measure next?** Upload a table with some targets left empty, or replay a full one. "
    + ("Press Step to try it on this example." if campaign.linkable and campaign.replay else "")
    + ("" if campaign.linkable else "Your data is kept in this browser.")
)
campaign = toolbar(campaign, not problem)
if problem:
    st.error(text.markdown(str(problem)))
    if isinstance(problem, Placeholder):
        entry.placeholder(problem.word)
    findings.as_read(campaign)
else:
    main(campaign)
    sections(campaign)
