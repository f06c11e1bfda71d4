"""The guided tour's box, which stands in for the page's opening line."""

import streamlit as st

from amsel.figures import text
from amsel.simulation import tour
from amsel.simulation.scene import Scene
from amsel.ui.shell import controls
from amsel.ui.step.step_settings import STORE, go_to_stop


def show(run: Scene) -> None:
    assert run.tour
    number, stop = run.tour, tour.STOPS[run.tour - 1]
    outcome = tour.outcome(run) if tour.is_on_track(run) else None
    guess, predict = controls.remembered(f"guess-{number}", None)
    with st.container(border=True, key="tour"):
        st.markdown(f"**{number} of {len(tour.STOPS)}: {stop.title}.** {stop.words}")
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            if not tour.is_on_track(run):
                st.markdown(
                    "The setup or the queries have changed, so the question no longer fits.", width="stretch"
                )
                controls.button("Set it up again", "tour-again", lambda: _move(0))
            elif outcome:
                verdict = f"{'You were right' if guess == outcome[0] else 'Answer'}: {outcome[0]}."
                st.markdown(f"**{verdict}** {text.markdown(outcome[1])}", width="stretch")
            else:
                left = stop.taken + stop.steps - run.count
                then = f"Then press Step {left} times." if left > 1 else "Then press Step."
                st.markdown(f"**Predict:** {stop.question} {then}", width="stretch")
                choices = {choice: choice for choice in stop.choices}
                controls.tabs("Your prediction", choices, guess, predict, f"guess-{number}")
            controls.button("Back", "tour-back", lambda: _move(-1), disabled=number == 1)
            last, kind = number == len(tour.STOPS), "primary" if outcome else "secondary"
            controls.button("Next", "tour-next", lambda: _move(1), disabled=last, type=kind)
            controls.button("End tour", "tour-end", lambda: STORE.set(tour=None), type="tertiary")


def _move(stops: int) -> None:
    if number := STORE.value.tour:
        go_to_stop(number + stops)
