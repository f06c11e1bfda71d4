"""The guided tour's box, which stands in for the page's opening line."""

import streamlit as st

from amsel.simulation import tour
from amsel.simulation.scene import Scene
from amsel.ui.shell import controls, prose
from amsel.ui.step.step_settings import STORE, go_to_stop


def show(run: Scene) -> None:
    assert run.tour
    number, stop = run.tour, tour.STOPS[run.tour - 1]
    on_track = tour.is_on_track(run)
    outcome = tour.outcome(run) if on_track else None
    words = prose.explained(tour.words(number)) if on_track else None
    with st.container(border=True, key="tour"):
        prose.say(prose.bold(f"{number} of {len(tour.STOPS)}: {stop.title}."), words)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            # In a container of its own, so that the buttons keep their place in the page, and with it the focus.
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="tour-task"):
                if on_track:
                    _task(run, number, outcome)
                else:
                    _strayed()
            kind = "primary" if outcome else "secondary"
            controls.button("Back", "tour-back", lambda: _move(-1), lambda: STORE.value.tour == 1)
            controls.button(
                "Next", "tour-next", lambda: _move(1), lambda: STORE.value.tour == len(tour.STOPS), type=kind
            )
            controls.button(
                "End tour", "tour-end", lambda: STORE.set(tour=None, show_objectives=True), type="tertiary"
            )


def offer() -> None:
    controls.button("Take the guided tour", "start-tour", lambda: go_to_stop(1), icon=":material/tour:")


def _strayed() -> None:
    prose.say("The setup or the queries have changed, so this stop no longer fits.", width="stretch")
    controls.button("Set it up again", "tour-again", lambda: _move(0))


def _task(run: Scene, number: int, outcome: tuple[str, str] | None) -> None:
    stop = tour.STOPS[number - 1]
    guess, predict = controls.remembered(f"guess-{number}", None)
    if outcome:
        verdict = f"{'You were right' if guess == outcome[0] else 'Answer'}: {outcome[0]}."
        prose.say(prose.bold(verdict), prose.explained(outcome[1]), width="stretch")
        st.empty()  # or the choices would stay until the page is drawn, and squeeze the answer and the plots
    else:
        left = stop.taken + stop.steps - run.count
        then = f"Then press Step {left} times." if left > 1 else "Then press Step."
        prose.say(prose.bold("Predict:"), stop.question, then, width="stretch")
        choices = {choice: choice for choice in stop.choices}
        controls.tabs("Your prediction", choices, guess, predict, f"guess-{number}")


def _move(stops: int) -> None:
    if number := STORE.value.tour:
        go_to_stop(number + stops)
