"""Step through active model selection."""

from contextlib import nullcontext

import streamlit as st

from amsel.figures import beliefs
from amsel.simulation import narration
from amsel.simulation.run import rehearse
from amsel.simulation.scene import VIEWS, Scene
from amsel.ui import formula_fields
from amsel.ui.shell import controls, frame, prose, scripts, stepping
from amsel.ui.shell.prose import bold
from amsel.ui.shell.visit import current, presenting
from amsel.ui.step import lesson_box, step_settings, tour_box, views
from amsel.ui.step.step_store import STORE


def opening(run: Scene, rivals: bool) -> None:
    if run.tour:
        tour_box.show(run)
    elif run.lesson:
        lesson_box.heading(run.lesson)
    elif rivals:
        prose.say(
            bold("Entropy, equal weights"),
            "expects answers from both hypotheses alike, so it fears that a new place would shake the belief, and "
            "asks again where it already knows.",
            bold("Entropy"),
            "(exact) expects answers in proportion to the belief, as the paper's equations say, and does not get "
            "stuck.",
        )
    elif run.view == "why":
        prose.say(
            bold("Why here?"), "A score is the change of belief, averaged over all answers. Move x and y."
        )
    elif run.blind and run.view == "plots":
        prose.say(
            bold("You choose."), "The truth and the objectives stay hidden until you reveal them in the race."
        )
    elif run.view == "race":
        task = "Find the true hypothesis in as few clicks on your side, the left, as you can."
        prose.say(bold("A race"), "on the same truth and noise.", task if run.you_choose else "Press Step.")
    else:
        fixed = run.problem.pool and not run.problem.families
        prose.say(
            bold("Which measurement best tells the hypotheses apart?"),
            run.hint,
            "The hypotheses are only these kernels with these fixed values." if fixed else None,
            None if run.linkable else "The link cannot hold your table, so this browser keeps it.",
        )


def step_bar(run: Scene) -> None:
    """Presenter view has no sidebar, so there a query is typed beside the bar."""
    typing = presenting() and run.offers("click")
    with (
        st.container(horizontal=True, vertical_alignment="center", gap="xsmall") if typing else nullcontext()
    ):
        by_hand = run.you_choose and (run.blind or run.view == "race")
        stepping.step_bar(STORE, not run.problem.pool and run.offers("draw"), by_hand)
        if typing:
            with st.popover("Type a query"):
                step_settings.typed_query(run, "typed-presenting")


def last_step(run: Scene) -> None:
    verdict = narration.verdict(run) if run.offers("probabilities") else None
    invited = run.view == "plots" and run.offers("click") and not run.tour
    invitation = "Click the plot to choose a query yourself." if invited else None
    ending = run.finished if run.count else invitation
    prose.sentence("last-step", narration.last_query(run), verdict or "", ending or "")


def story(run: Scene) -> None:
    with st.container(key="story", horizontal=True):
        scripts.live(run, last_step)
        offered = {
            name: title
            for name, title in VIEWS.items()
            if name != "why" or not run.blind or run.view == "why"
        }
        if run.offers("views"):
            controls.tabs("View", offered, run.view, lambda view: STORE.look(view=view), "view")


def main() -> None:
    run = stepping.shown(STORE)
    can_get_stuck = (
        run.preset == "misleading-start" and run.view == "plots" and not (run.tour or run.blind or run.lesson)
    )
    rivals = {}
    if can_get_stuck and run.show_equal_weights:
        rivals = {name: rehearse(run.problem, name, 8) for name in ("entropy", "entropy-equal")}
    if run.tour or run.view == "why":  # their controls and tables follow the steps
        current().redraws_all = True
    opening(run, bool(rivals))
    step_bar(run)
    story(run)
    if run.view == "plots":
        views.plots(run, rivals)
    else:
        (views.why_here if run.view == "why" else views.race)(run)
    if run.problem.has_formulas:
        controls.sections(
            {"The formulas' parameters": lambda r: formula_fields.estimates(r.study, beliefs.pens(r))}, run
        )
    if can_get_stuck:
        label = "Show entropy getting stuck, as in the paper"
        controls.toggle(label, run.show_equal_weights, STORE.setter("show_equal_weights"), "equal-weights")


frame.show(main, step_settings.sidebar, STORE)
