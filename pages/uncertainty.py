"""Uncertainty sampling."""

from amsel.figures import classifiers
from amsel.lecture.classic.uncertainty import SCENARIOS, Sampling
from amsel.ui.lecture import lesson_page
from amsel.ui.lecture.lesson_page import HEIGHT
from amsel.ui.shell import controls, forms, frame, prose
from amsel.ui.shell.chart import chart
from amsel.ui.shell.store import Store

STORE = Store("uncertainty", Sampling, Sampling)


def start(now: Sampling) -> None:
    if not now.is_curve:
        controls.toggle(
            "Start with one class only", now.one_class, lesson_page.restarter(STORE, "one_class"), "one-class"
        )


def sidebar() -> None:
    lesson_page.choices(STORE)
    now = STORE.value
    if len(now.scenarios) > 1:
        scenarios = {name: SCENARIOS[name] for name in now.scenarios}
        controls.choice(
            "Scenario", scenarios, now.scenario, lesson_page.restarter(STORE, "scenario"), "scenario"
        )
    if now.scenario == "stream":
        hint = "An arrival is queried if its utility is at least this. Random takes every arrival."
        controls.slider(
            "Threshold",
            (0.0, 1.0, 0.05),
            now.threshold,
            STORE.setter("threshold"),
            "stream-threshold",
            help=hint,
            disabled=now.method == "random",
        )
        forms.number("Budget of labels", (1, 300, 5), now.budget, STORE.setter("budget"), "stream-budget")
    lesson_page.rare(STORE, start)


def main_plot(now: Sampling) -> None:
    if now.is_curve:
        chart(
            classifiers.curve(now),
            "world",
            "The prediction and its variance",
            HEIGHT,
            lesson_page.clicker(STORE, 1),
        )
    else:
        three = len(now.data_set.classes) == 3
        label = "The decision regions" + (" and the utility" if now.has_utility else "")
        chart(
            classifiers.sampling(now),
            "world",
            label,
            325 if three else 440,
            lesson_page.clicker(STORE, 2),
        )
        if three:
            chart(classifiers.ternaries(now), "ternaries", "The three measures over all probabilities", 175)
        prose.sentence("measures", classifiers.about_measures(now))


def progress(now: Sampling) -> None:
    chart(
        lesson_page.trace([now], "queries"),
        "trace",
        "How well the learner does, by query",
        HEIGHT if len(now.metrics) > 1 else 325,
    )


def main() -> None:
    now = lesson_page.opening(STORE)
    lesson_page.plots(now, 2.4, main_plot, progress)
    lesson_page.closing(STORE, "queries")


frame.show(main, sidebar, STORE)
