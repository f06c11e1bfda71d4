"""Step through active model selection."""

import streamlit as st

from amsel import narration
from amsel.run import rehearse
from amsel.ui import belief_figures, curve_figures, map_figures, step_settings, stepping, text, widgets
from amsel.ui.chart import Click, chart
from amsel.ui.step_settings import STORE

HEIGHT = 500


def clicked(click: Click) -> None:
    if STORE.value.problem.inputs == 1:
        stepping.advance(STORE, lambda shown: shown.click((click.x,)))
    else:
        stepping.advance(
            STORE, lambda shown: shown.click((click.x, click.y), map_figures.columns(shown, click.panel))
        )


with st.sidebar:
    step_settings.sidebar()

run = STORE.value
hint = run.hint
if run.problem.pool and not run.problem.families:
    hint += " The hypotheses are only these kernels with these fixed values."
if not run.linkable:
    hint += " The link cannot hold your table, so keep it with *Save and share*."
rivals = {}
if run.show_equal_weights and run.preset == "misleading-start":
    rivals = {name: rehearse(run.problem, name, 8) for name in ("entropy", "entropy-equal")}
    st.markdown(
        "**Entropy, equal weights** expects answers from both hypotheses alike, so it fears that a new place "
        "would shake the belief, and asks again where it already knows. **Entropy** (exact) expects answers "
        "in proportion to the belief, as the paper's equations say, and does not get stuck."
    )
else:
    st.markdown(f"**Which measurement best tells the hypotheses apart?** {hint}")

run = stepping.toolbar(STORE, None if run.problem.pool else "New truth")
with st.container(key="story"):
    verdict = narration.verdict(run)
    st.markdown(
        f"{text.markdown(narration.last_query(run))} "
        + (f"**{verdict}** " if verdict else "")
        + (run.finished or "" if run.count else "Click the plot to choose a query yourself.")
    )

left, right = st.columns([2.05, 1], gap="small")
with left:
    if run.problem.inputs == 1:
        label = "The hypotheses, the observations and the objectives over x"
        chart(curve_figures.curves(run, rivals), "curves", label, HEIGHT, clicked)
    else:
        chart(map_figures.views(run), "maps", "Maps of the predictions and the objectives", HEIGHT, clicked)
with right:
    room = HEIGHT - (top := belief_figures.bars_height(len(run.problem.models))) - 9
    chart(belief_figures.probabilities(run), "belief", "The probability of each hypothesis", top)
    if run.problem.inputs > 1:
        matter = belief_figures.inputs(run.problem.x_names, run.study.input_probabilities)
        chart(matter, "inputs", "The probability that each input matters", 84)
        room -= 93
    chart(belief_figures.traces(run, rivals), "trace", "Entropy and p(true) by query", max(room, 160))

if run.preset == "misleading-start":
    widgets.toggle(
        "Show entropy getting stuck, as in the paper",
        run.show_equal_weights,
        lambda on: step_settings.set_option(show_equal_weights=on),
        "equal-weights",
    )
