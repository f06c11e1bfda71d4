"""Bayesian optimisation."""

import streamlit as st

from amsel.optimize.bayesian import Optimising
from amsel.own import ranges
from amsel.tables import cells
from amsel.ui import belief_figures, lesson_page, optimising_figures, stepping, text, widgets
from amsel.ui.chart import chart
from amsel.ui.lesson_page import HEIGHT
from amsel.ui.state import Store

STORE = Store("bayesian", Optimising, Optimising)


def own_ranges(now: Optimising) -> None:
    def start() -> None:
        lines = st.session_state["bayesian-ranges"]
        STORE.change(lambda old: old.on_ranges(ranges.parse(lines)), loses=True)

    with st.form("bayesian-box", border=False):
        st.text_area("One or two inputs: name, from, to", ranges.written(now.ranges), key="bayesian-ranges")
        st.form_submit_button("Start", on_click=start)


def typed_value(now: Optimising) -> None:
    def record(failed: bool = False) -> None:
        typed = st.session_state["typed"]
        if stepping.advance(STORE, lambda shown: shown.tell(None if failed else cells.typed_number(typed))):
            st.session_state["typed"] = ""

    with (
        st.form("value", border=False),
        st.container(horizontal=True, vertical_alignment="center", gap="xsmall"),
    ):
        st.markdown(f"**Measure at** {text.markdown(now.named(now.coming, 10))}")
        st.text_input("Value", key="typed", placeholder="value", label_visibility="collapsed", width=170)
        st.form_submit_button("Record", on_click=record, type="primary")
        st.form_submit_button("It failed", on_click=record, args=(True,))


with st.sidebar:
    lesson_page.choices(STORE)
    now = STORE.value
    widgets.slider("κ of the confidence bound", (0.0, 10.0, 0.25), now.kappa, STORE.setter("kappa"), "kappa")
    hint = "The least gain that counts as an improvement, in y's units. A larger ξ explores more."
    widgets.number(
        "ξ of EI and PI", (0.0, 1e6, 0.1), now.xi, STORE.setter("xi"), "xi", format="%g", help=hint
    )
    if now.objective:
        noise = lesson_page.restarter(STORE, "noise")
        widgets.number("Noise (sd)", (0.0, 100.0, 0.1), now.noise, noise, "bayesian-noise", format="%g")
    else:
        own_ranges(now)
    lesson_page.rare(STORE, seeded=bool(now.objective))

own = not now.objective
now = lesson_page.opening(STORE, "Where is the minimum?", by_hand=own, fresh=not own)
with st.container():
    if own and not now.finished:
        typed_value(now)
left, right = st.columns([2.05, 1], gap="small")
height = HEIGHT - 45 * own
with left:
    clicked = None if own else lesson_page.clicker(STORE, len(now.box))
    chart(
        optimising_figures.world(now), "world", "The surrogate and the acquisition functions", height, clicked
    )
with right:
    top = belief_figures.bars_height(len(now.study.hypotheses))
    chart(
        belief_figures.families(now.study, "probability of each kernel"),
        "belief",
        "The probability of each kernel family",
        top,
    )
    chart(lesson_page.trace([now], "steps"), "trace", "The regret by step", height - top - 9)
lesson_page.closing(STORE, "steps", 20, repeatable=not own)
