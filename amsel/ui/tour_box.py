"""The guided tour's box, which stands in for the page's opening line."""

import streamlit as st

from amsel import tour
from amsel.run import Run
from amsel.ui import text
from amsel.ui.step_settings import STORE, go_to_stop


def show(run: Run) -> None:
    assert run.tour
    number, stop = run.tour, tour.STOPS[run.tour - 1]
    outcome = tour.outcome(run) if tour.is_on_track(run) else None
    with st.container(border=True, key="tour"):
        st.markdown(f"**{number} of {len(tour.STOPS)}: {stop.title}.** {stop.words}")
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            guess = st.session_state.setdefault("guesses", {}).get(number)
            if not tour.is_on_track(run):
                st.markdown("The setup has changed, so the question no longer fits.", width="stretch")
                st.button("Set it up again", on_click=go_to_stop, args=(number,))
            elif outcome:
                verdict = f"{'You were right' if guess == outcome[0] else 'Answer'}: {outcome[0]}."
                st.markdown(f"**{verdict}** {text.markdown(outcome[1])}", width="stretch")
            else:
                left = stop.taken + stop.steps - run.count
                then = " Then press Step" + f" {left} times" * (left > 1) + "."
                st.markdown(f"**Predict:** {stop.question}{then}", width="stretch")
                picked = st.pills(
                    "Your prediction",
                    stop.choices,
                    default=guess,
                    key=f"guess-{number}",
                    label_visibility="collapsed",
                )
                if picked != guess:
                    st.session_state["guesses"][number] = picked
                    st.rerun()
            st.button("Back", on_click=go_to_stop, args=(number - 1,), disabled=number == 1)
            if number < len(tour.STOPS):
                st.button(
                    "Next",
                    on_click=go_to_stop,
                    args=(number + 1,),
                    type="primary" if outcome else "secondary",
                )
            st.button("End tour", on_click=lambda: STORE.set(tour=None), type="tertiary")
