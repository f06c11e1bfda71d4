"""Variance reduction and optimal design."""

from amsel.figures import designs
from amsel.lecture.classic.design import REFERENCES, Designing
from amsel.ui.lecture import lesson_page
from amsel.ui.lecture.lesson_page import HEIGHT
from amsel.ui.shell import controls, frame
from amsel.ui.shell.chart import chart
from amsel.ui.shell.store import Store

STORE = Store("design", Designing, Designing)


def sidebar() -> None:
    lesson_page.choices(STORE)
    now = STORE.value
    if now.method == "a-optimal":
        controls.choice(
            "Reference matrix A", REFERENCES, now.reference, STORE.setter("reference"), "reference"
        )
    if now.example == "polynomial":
        controls.slider("Degree", (1, 4, 1), now.degree, lesson_page.restarter(STORE, "degree"), "degree")
    lesson_page.rare(STORE)


def main_plot(now: Designing) -> None:
    label = "The fit, the criterion and the design"
    chart(designs.design(now), "world", label, HEIGHT, lesson_page.clicker(STORE, 1))


def progress(now: Designing) -> None:
    if not now.is_gp:
        chart(designs.ellipse(now), "ellipse", "The Cramér-Rao ellipse over simulated estimates", 300)
    figure = lesson_page.trace([now], "queries", None if now.is_gp else "mse")
    chart(figure, "trace", "The error by query", HEIGHT if now.is_gp else HEIGHT - 309)


def main() -> None:
    now = lesson_page.opening(STORE)
    lesson_page.plots(now, 1.8, main_plot, progress)
    lesson_page.closing(STORE, "queries")


frame.show(main, sidebar, STORE)
