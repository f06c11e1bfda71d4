"""Variance reduction and optimal design."""

import streamlit as st

from amsel.figures import designs
from amsel.lecture.classic.design import REFERENCES, Designing
from amsel.ui.lecture import lesson_page
from amsel.ui.lecture.lesson_page import HEIGHT
from amsel.ui.shell import controls
from amsel.ui.shell.chart import chart
from amsel.ui.shell.store import Store

STORE = Store("design", Designing, Designing)

with st.sidebar:
    lesson_page.choices(STORE)
    now = STORE.value
    if now.method == "a-optimal":
        controls.choice(
            "Reference matrix A", REFERENCES, now.reference, STORE.setter("reference"), "reference"
        )
    if now.example == "polynomial":
        controls.slider("Degree", (1, 4, 1), now.degree, lesson_page.restarter(STORE, "degree"), "degree")
    lesson_page.rare(STORE)

now = lesson_page.opening(STORE, "Ask where the variance will fall most.")
left, right = st.columns([1.8, 1], gap="small")
with left:
    label = "The fit, the criterion and the design"
    chart(designs.design(now), "world", label, HEIGHT, lesson_page.clicker(STORE, 1))
with right:
    if not now.is_gp:
        chart(designs.ellipse(now), "ellipse", "The Cramér-Rao ellipse over simulated estimates", 300)
    figure = lesson_page.trace([now], "queries", None if now.is_gp else "mse")
    chart(figure, "trace", "The error by query", HEIGHT if now.is_gp else HEIGHT - 309)
lesson_page.closing(STORE, "queries")
