"""Which kernel, which inputs, and what to measure next, on the user's own data."""

from collections.abc import Callable

import streamlit as st

from amsel.advisor import account, advice, conclusion
from amsel.advisor.campaign import Campaign
from amsel.advisor.conclusion import Conclusion
from amsel.figures import beliefs, measurements
from amsel.measurements.target import Placeholder
from amsel.ui.data import data_settings, entry, findings, headline
from amsel.ui.data.data_settings import STORE
from amsel.ui.shell import controls, frame, prose, stepping
from amsel.ui.shell.chart import chart

HEIGHT = 420


def results(now: Campaign, found: Conclusion) -> None:
    """The fields stand above the verdict, whose length an entry changes, so that they stay where they are."""
    study = now.study
    batch = advice.proposals(now.but(batch=1) if now.replay and now.batch > 1 else now)
    with st.container():
        if not now.replay:
            entry.measure(now, batch, optional=found.stop is not None)
    with st.container():
        entry.disputes(now)
    with st.container():
        entry.suspects(now, found.again)
    with st.container(key="story"):
        prose.say(prose.bold(found.headline), *found.details, *account.treatment(now))
        entry.replicates(now)
    left, right = st.columns([2.05, 1], gap="small")
    with left:
        inputs = now.data.inputs
        chosen, choose = controls.remembered("along", None)
        along = inputs.index(chosen) if chosen in inputs else measurements.first_shown(now)
        chart(measurements.predictions(now, along, batch), "predictions", "Predictions and scores", HEIGHT)
        if len(inputs) > 1:
            controls.choice(
                "Plot along", {name: name for name in inputs}, inputs[along], choose, "along", width=260
            )
    with right:
        bars = measurements.probabilities(now)
        top = beliefs.bars_height(bars)
        chart(bars, "belief", "The probability of each hypothesis", top, fixed=True)
        traced, trace = controls.remembered("trace", False)
        if len(study.y) > 500:
            controls.toggle("Compute the trace", traced, trace, "compute-trace")
        if len(study.y) <= 500 or traced:
            chart(measurements.trace(now), "trace", "Entropy by the number of values", 250)


def sections(now: Campaign) -> None:
    prose.caption(account.reading(now))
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
        contents["Set aside"] = lambda _: prose.notes(aside, 300)
    controls.sections(contents, now)


def main() -> None:
    now, problem = STORE.value, None
    try:
        now.validate()
    except ValueError as error:
        problem = error
    top = st.container()  # the headline waits for the conclusion, and Undo must not
    if now.replay and not problem:
        stepping.step_bar(STORE)
        now = stepping.shown(STORE)
    else:
        stepping.undo_bar(STORE, "entry", entry.last_entry(now))
    found = None if problem else now.memo.get("conclusion", now, lambda: conclusion.conclude(now))
    with top:
        headline.show(now, found)
    if found:
        results(now, found)
        sections(now)
    else:
        prose.error(str(problem))
        if isinstance(problem, Placeholder):
            entry.placeholder(problem.word)
        findings.as_read(now)


# Scales and proposed ranges follow the rows that a replay has revealed.
frame.show(main, data_settings.sidebar, STORE, redraws_all=True)
