"""The parts that every page of the lecture has, in the same places."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import streamlit as st

from amsel.comparison.background import Running
from amsel.comparison.runner import Outcome, Plan
from amsel.figures import comparisons, placeholders, style
from amsel.figures.style import Figure
from amsel.lecture import lesson
from amsel.lecture.lesson import History, Lesson
from amsel.strategies import Method
from amsel.ui.compare import many_runs
from amsel.ui.lecture import reference
from amsel.ui.shell import controls, files, forms, links, prose, stepping
from amsel.ui.shell.chart import Click, chart
from amsel.ui.shell.keeping import KEPT
from amsel.ui.shell.scripts import live
from amsel.ui.shell.store import Store
from amsel.ui.shell.visit import current

L = TypeVar("L", bound=Lesson)

HEIGHT = 500
POWERS = {"tickformat": "", "exponentformat": "power"}  # 10⁻⁶, since 0.000001 runs into the axis title
AXES = {
    "accuracy": style.axis(
        "test accuracy", tickformat=".0%", nticks=5, autorangeoptions={"clipmin": 0, "clipmax": 1.01}
    ),
    "far": style.axis("right triangle found", range=[-0.03, 1.03], tickformat=".0%", nticks=4),
    "region": style.axis("version space disagrees on", range=[0, 1.03], tickformat=".0%", nticks=5),
    "mse": style.log_axis("MSE"),
    "variance": style.log_axis("mean variance"),
    "size": style.log_axis("sd bound (geom. mean)"),
    "regret": style.log_axis("regret") | POWERS,
    "best": style.axis("best value"),
    "lowest": style.log_axis("best value") | POWERS,
}


def choices(store: Store[L], restarts: bool = False) -> None:
    """The top of the sidebar. With `restarts`, the method cannot change in mid-run."""
    now = store.value
    prose.say(prose.bold(current().page))
    examples = {name: example.title for name, example in now.EXAMPLES.items()}
    controls.choice(
        "Example",
        examples,
        now.example,
        lambda name: store.change(lambda old: old.on_example(name), replaces=True),
        f"{store.name}-example",
    )
    titles = {name: now.METHODS[name].title for name in now.EXAMPLES[now.example].methods}
    choose = restarter(store, "method") if restarts else store.setter("method")
    controls.choice(
        "Strategy",
        titles,
        now.method,
        choose,
        f"{store.name}-method",
        help=prose.escaped(now.METHODS[now.method].idea),
    )


def restarter(store: Store[L], name: str) -> controls.Changed:
    """A handler that sets this field and drops the steps, for a setting that changes the problem."""
    return lambda value: store.change(lambda now: now.restarted(**{name: value}), replaces=True)


def rare(store: Store[L], more: Callable[[L], None] = lambda _: None, seeded: bool = True) -> None:
    """The bottom of the sidebar."""

    def truth(now: L) -> None:
        more(now)
        forms.seed(now.seed, restarter(store, "seed"), f"{store.name}-seed")

    def sharing(_: L) -> None:
        prose.caption(
            links.shortfall(current()) or "The link in the address bar holds this study. Copy it to share it."
        )
        files.study_file(store)

    sections: dict[str, Callable[[L], None]] = {"Truth and seed": truth} if seeded else {}
    sections["Save and share"] = sharing
    if store.personal:
        sections[KEPT] = lambda _: files.kept(store)
    controls.sections(sections, store.value)


def opening(store: Store[L], entry: Callable[[], None] | None = None) -> L:
    """The opening line, the step bar and the last step's story. Returns the state on show.

    With an `entry`, the steps are typed there. It stands above the story, whose length changes.
    """
    chosen = store.value
    about = chosen.EXAMPLES[chosen.example].about
    prose.say(prose.bold(prose.explained(chosen.headline)), prose.explained(f"{about} {chosen.hint}"))
    stepping.step_bar(store, fresh=not entry, by_hand=bool(entry))
    now = stepping.shown(store)
    with st.container():
        if entry:
            current().redraws_all = True
            entry()
    with st.container(key="story"):
        live(now, lambda now: prose.sentence("last-step", now.story, now.finished or ""))
    return now


def plots(now: L, ratio: float, left: Callable[[L], object], right: Callable[[L], object]) -> None:
    """Two columns of charts, which follow the steps. The left is `ratio` times as wide."""
    for column, draw in zip(st.columns([ratio, 1], gap="small"), (left, right), strict=True):
        with column:
            live(now, draw)


def clicker(store: Store[Any], inputs: int) -> Callable[[Click], object]:
    return lambda click: stepping.advance(store, lambda now: now.click((click.x, click.y)[:inputs]))


def trace(
    lessons: Sequence[Lesson],
    steps: str,
    only: str | None = None,
    rivals: Mapping[str, History] | None = None,
) -> Figure:
    """Each metric by the labels spent, for one run or a few. `rivals` are further histories, by method."""
    now = lessons[0]
    names = [name for name in now.metrics if only in (None, name)]
    if not now.spent or np.isnan([now.metrics[name] for name in names]).all():
        return placeholders.figure(
            f"The {AXES[names[0]]['title']['text']} will be traced here, step by step."
        )
    traces = []
    last = 0
    axes = {name: AXES[name] for name in names}
    histories = [*((each.method, each.history()) for each in lessons), *(rivals or {}).items()]
    methods = {name: method for each in lessons for name, method in each.METHODS.items()}
    for method, (spent, rows) in histories:
        title = methods[method].title
        last = max(last, spent[-1])
        pen = style.METHODS[method] if len(histories) > 1 else style.INK
        for index, name in enumerate(names):
            shared = {"legendgroup": title, "showlegend": not index, **style.panel(index)}
            values = [row[name] for row in rows]
            floor = now.FLOORS.get(name)
            if floor in values:
                axes[name] = style.log_axis(f"{AXES[name]['title']['text']}, cut off at {floor:g}") | POWERS
                shared["text"] = [f"{floor:g} or less" if value == floor else "" for value in values]
            traces.append(style.trail(spent, values, title, pen, **shared))
    layout = style.stacked(style.step_axis(steps, last), list(axes.values()), [1] * len(names), 0.06)
    return style.figure(traces, f"{last} {names}", **layout, showlegend=len(histories) > 1)


def means(start: Lesson, finished: Mapping[str, Sequence[Outcome]], steps: str) -> Figure:
    """Each method's mean learning curve, as far as its runs went. One that asked for no label has none."""
    runs = {method: lesson.while_running(trials) for method, trials in finished.items()}
    lengths = {method: len(next(iter(trials[0].values()))) for method, trials in runs.items()}
    drawn = {method: trials for method, trials in runs.items() if lengths[method]}
    if not drawn:
        return placeholders.figure("No run has asked for a label.")
    axes = {name: AXES[name] for name in start.metrics}
    return comparisons.curves(drawn, looks(start.METHODS), axes, steps, max(lengths.values()))


def closing(
    store: Store[L],
    steps: str,
    budget: int = 30,
    comparison: Callable[[L], None] | None = None,
    repeatable: bool = True,
) -> None:
    """The formula, and every method against random sampling over paired seeds, or a page's own `comparison`."""
    now = store.value

    def draw(job: Running | None, _: object) -> None:
        if job and (finished := job.plan.finished(job.results)):
            start = job.plan.setup[0]
            chart(means(start, finished, steps), "means", "Each strategy's mean learning curve", 330)
            said = (
                f"{start.EXAMPLES[start.example].title}: means over paired seeds, with 95% intervals. A run that "
                f"ends early keeps its last value until the strategy's longest run ends. {start.caveat}"
            )
            prose.caption(prose.explained(said))

    def plan() -> Plan:
        present = store.value
        count = controls.recalled(f"{store.name}-budget-all", budget)
        listed = present.EXAMPLES[present.example].methods
        setup = present.restarted(method=listed[0], seed=0), count
        return Plan(lesson.trial, setup, listed, many_runs.runs(store.name), present.seed)

    def curves(_: L) -> None:
        count, set_count = controls.remembered(key := f"{store.name}-budget-all", budget)
        with st.container(horizontal=True):
            many_runs.runs_field(store.name)
            forms.number(steps.capitalize(), (2, 60, 5), count, set_count, key, width=150)
        many_runs.panel(store.name, plan, plan, draw)

    controls.sections({"Compare over many seeds": comparison or curves} if repeatable else {}, now)
    controls.sections({"Formulas": formulas}, now)


def formulas(now: Lesson) -> None:
    reference.entries(
        {name: now.METHODS[name] for name in now.EXAMPLES[now.example].methods if name != "random"}
    )


def looks(methods: Mapping[str, Method]) -> dict[str, tuple[str, style.Pen]]:
    return {name: (method.title, style.METHODS[name]) for name, method in methods.items()}
