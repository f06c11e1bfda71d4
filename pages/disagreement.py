"""Query by disagreement and by committee."""

from amsel.figures import classifiers
from amsel.lecture.classic.disagreement import Disagreeing
from amsel.ui.lecture import lesson_page
from amsel.ui.lecture.lesson_page import HEIGHT
from amsel.ui.shell import controls, frame, prose
from amsel.ui.shell.chart import chart
from amsel.ui.shell.store import Store

STORE = Store("disagreement", Disagreeing, Disagreeing)


def noise(now: Disagreeing) -> None:
    hint = "The chance that a label is wrong. One wrong label can rule out the true hypothesis."
    controls.slider(
        "Label noise",
        (0.0, 0.3, 0.05),
        now.noise,
        lesson_page.restarter(STORE, "noise"),
        "label-noise",
        help=hint,
    )


def sidebar() -> None:
    lesson_page.choices(STORE)
    prose.caption(prose.explained(STORE.value.METHODS[STORE.value.method].idea))
    lesson_page.rare(STORE, noise)


def main_plot(now: Disagreeing) -> None:
    clicked = lesson_page.clicker(STORE, now.data_set.x.shape[1])
    chart(
        classifiers.disagreement(now),
        "world",
        "The labels, and what the strategy makes of them",
        HEIGHT - 30,
        clicked,
    )


def progress(now: Disagreeing) -> None:
    runs = [now, now.uncertain()] if now.example == "caveat" else [now]
    chart(lesson_page.trace(runs, "queries"), "trace", "How well the learner does, by query", HEIGHT - 30)


def main() -> None:
    now = lesson_page.opening(STORE)
    lesson_page.plots(now, 2.4, main_plot, progress)
    lesson_page.closing(STORE, "queries")


frame.show(main, sidebar, STORE)
