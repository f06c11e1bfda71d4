"""Step through active model selection."""

import streamlit as st

from amsel.figures import beliefs
from amsel.simulation import narration
from amsel.simulation.presets import PRESETS
from amsel.simulation.run import rehearse
from amsel.simulation.scene import VIEWS, Scene
from amsel.ui import formula_fields
from amsel.ui.shell import controls, frame, prose, scripts, stepping
from amsel.ui.shell.prose import bold, explained
from amsel.ui.shell.visit import current
from amsel.ui.step import lesson_box, step_settings, tour_box, views
from amsel.ui.step.step_store import STORE


def opening(run: Scene, stuck: bool) -> tuple[str, str]:
    """A headline, and what to look at."""
    if stuck:
        return (
            "Entropy, equal weights",
            "expects answers from both hypotheses alike, so it fears that a new place would shake the belief, and "
            "asks again where it already knows. Entropy as the paper's equations have it expects answers in "
            "proportion to the belief, and does not get stuck.",
        )
    if run.view == "why":
        return "Why here?", "A score is the change of belief, averaged over all answers. Move x and y."
    if run.blind and run.shows_plots:
        return "You choose.", "The truth and the objectives stay hidden until you reveal them in the race."
    if run.view == "race":
        task = "Find the true hypothesis in as few clicks on the plot named “You” as you can."
        return "A race", f"on the same truth and noise. {task if run.you_choose else 'Press Step.'}"
    if run.shows_evidence:
        is_about_it = run.preset and PRESETS[run.preset].view == run.view and run.is_unedited
        words = run.hint if is_about_it else "Each earns its fit to the points, and pays for its complexity."
        if len({each.prior for each in run.problem.hypotheses}) > 1:
            words += " Its probability also follows its prior weight, and those differ here."
        return "Why does one win?", words
    notes = [run.hint]
    if run.problem.pool and not run.problem.families:
        notes.append("The hypotheses are only these kernels with these fixed values.")
    if not run.linkable:
        notes.append("The link cannot hold your table, so this browser keeps it.")
    return "Which measurement best tells the hypotheses apart?", " ".join(notes)


def heading(run: Scene, stuck: bool) -> None:
    if run.tour:
        tour_box.show(run)
    elif run.lesson:
        lesson_box.heading(run.lesson)
    else:
        headline, words = opening(run, stuck)
        with st.container(horizontal=True, vertical_alignment="center", key="opening"):
            prose.say(bold(explained(headline)), explained(words), width="stretch")
            tour_box.offer()


def step_bar(run: Scene) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        by_hand = run.you_choose and (run.blind or run.view == "race")
        stepping.step_bar(STORE, not run.problem.pool and run.offers("draw"), by_hand)
        if run.offers("click"):
            with st.popover("Type a query"):
                step_settings.typed_query(run)


def last_step(run: Scene) -> None:
    verdict = narration.verdict(run) if run.offers("probabilities") else None
    invited = run.shows_plots and run.offers("click") and not run.tour
    invitation = "Click the plot to choose one yourself." if invited else None
    ending = run.finished if run.count else invitation
    prose.sentence("last-step", narration.last_query(run), verdict or "", ending or "")


def story(run: Scene) -> None:
    with st.container(key="story", horizontal=True):
        scripts.live(run, last_step)
        if run.offers("views"):
            titles = {name: VIEWS[name] for name in run.views}
            controls.tabs("View", titles, run.view, lambda view: STORE.look(view=view), "view")


def main() -> None:
    run, rivals = stepping.shown(STORE), {}
    if run.can_get_stuck and run.show_equal_weights:
        rivals = {name: rehearse(run.problem, name, 8) for name in ("entropy", "entropy-equal")}
    if run.tour or run.view == "why":  # their controls and tables follow the steps
        current().redraws_all = True
    heading(run, bool(rivals))
    step_bar(run)
    story(run)
    if run.shows_plots:
        views.plots(run, rivals)
    else:
        (views.why_here if run.view == "why" else views.race)(run)
    if run.problem.has_formulas and not run.tour:
        controls.sections(
            {"The formulas' parameters": lambda r: formula_fields.estimates(r.study, beliefs.pens(r))}, run
        )


frame.show(main, step_settings.sidebar, STORE)
