"""Step through active model selection."""

import streamlit as st

from amsel.figures import beliefs, glossary, text
from amsel.simulation import narration
from amsel.simulation.run import rehearse
from amsel.simulation.scene import VIEWS
from amsel.ui import formula_fields
from amsel.ui.shell import controls, stepping
from amsel.ui.shell.visit import presenting
from amsel.ui.step import lesson_box, step_settings, tour_box, views
from amsel.ui.step.step_store import STORE


def type_a_query() -> None:
    """Presenter view has no sidebar."""
    if presenting() and STORE.value.offers("click"):
        with st.popover("Type a query"):
            step_settings.typed_query(STORE.value, "typed-presenting")


with st.sidebar:
    step_settings.sidebar()

run = stepping.shown(STORE)
hint = run.hint
if run.problem.pool and not run.problem.families:
    hint += " The hypotheses are only these kernels with these fixed values."
if not run.linkable:
    hint += " The link cannot hold your table, so this browser keeps it."
can_get_stuck = (
    run.preset == "misleading-start" and run.view == "plots" and not (run.tour or run.blind or run.lesson)
)
rivals = {}
with st.container():
    if run.tour:
        tour_box.show(run)
    elif run.lesson:
        lesson_box.heading(run.lesson)
    elif can_get_stuck and run.show_equal_weights:
        rivals = {name: rehearse(run.problem, name, 8) for name in ("entropy", "entropy-equal")}
        st.markdown(
            "**Entropy, equal weights** expects answers from both hypotheses alike, so it fears that a new place "
            "would shake the belief, and asks again where it already knows. **Entropy** (exact) expects answers "
            "in proportion to the belief, as the paper's equations say, and does not get stuck."
        )
    elif run.view == "why":
        st.markdown("**Why here?** A score is the change of belief, averaged over all answers. Move x and y.")
    elif run.blind and run.view == "plots":
        st.markdown(
            "**You choose.** The truth and the objectives stay hidden until you reveal them in the race."
        )
    elif run.view == "race":
        st.markdown(
            "**A race** on the same truth and noise. "
            + (
                "Find the true hypothesis in as few clicks on your side, the left, as you can."
                if run.you_choose
                else "Press Step."
            )
        )
    else:
        st.markdown(f"**Which measurement best tells the hypotheses apart?** {hint}")

stepping.toolbar(
    STORE,
    not run.problem.pool and run.offers("draw"),
    by_hand=run.you_choose and (run.blind or run.view == "race"),
    more=type_a_query,
)
with st.container(key="story", horizontal=True):
    verdict = narration.verdict(run) if run.offers("probabilities") else None
    invitation = (
        "Click the plot to choose a query yourself."
        if run.view == "plots" and run.offers("click") and not run.tour
        else ""
    )
    st.markdown(
        f"{text.markdown(narration.last_query(run))} "
        + (f"**{verdict}** " if verdict else "")
        + (run.finished or "" if run.count else invitation),
        width="stretch",
    )
    offered = {
        name: title for name, title in VIEWS.items() if name != "why" or not run.blind or run.view == "why"
    }
    if run.offers("views"):
        controls.tabs("View", offered, run.view, lambda view: STORE.look(view=view), "view")

if run.view == "plots":
    views.plots(run, rivals)
else:
    (views.why_here if run.view == "why" else views.race)(run)

st.caption(glossary.markdown())

if run.problem.has_formulas:
    controls.sections(
        {"The formulas' parameters": lambda r: formula_fields.estimates(r.study, beliefs.pens(r))}, run
    )

if can_get_stuck:
    label = "Show entropy getting stuck, as in the paper"
    controls.toggle(
        label, run.show_equal_weights, lambda on: STORE.set(show_equal_weights=on), "equal-weights"
    )
