"""A lesson: the section in which a teacher makes it, and the heading that students see."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from amsel._util import documents
from amsel.figures import export
from amsel.simulation.lesson import CONTROLS, PLOTS, LessonPlan
from amsel.simulation.scene import Scene
from amsel.tables.cells import typed_number
from amsel.ui.shell import controls, files, forms, prose
from amsel.ui.shell.forms import Field, Row
from amsel.ui.shell.visit import current
from amsel.ui.step.step_store import STORE, restart

SECTION = "Make a lesson"
_WORDS = {"title": "Title", "question": "Question", "answer": "Answer to reveal"}


def heading(lesson: LessonPlan) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        untitled = None if lesson.question.strip() else "Which measurement best tells the hypotheses apart?"
        prose.say(prose.bold(lesson.title.strip() or untitled), lesson.question, width="stretch")
        if lesson.answer:
            st.popover("Show the answer").text(lesson.answer)


def editor(run: Scene) -> None:
    lesson = run.lesson or LessonPlan()
    for name, label in _WORDS.items():
        forms.line(label, getattr(lesson, name), partial(_edit, name), f"lesson-{name}")
    if run.problem.is_curve:
        _axes(run)
        _start(run)
    prose.caption("Name the hypotheses, and set the truth, further up.")
    _offer("Students' controls", CONTROLS, lesson)
    _offer("Students' plots", PLOTS, lesson)
    controls.button("Preview as a student", "preview", _preview)
    if run.linkable:
        prose.caption("The students' link. Its truth starts hidden from view, but is not secret.")
        base = (st.context.url or "").removesuffix("/step")
        st.code(f"{base}?run={documents.pack('run', run.for_students())}", None)
    else:
        prose.caption("A link cannot hold your table. Hand out the study file.")
    files.download(
        "Students' page, as one file", lambda: export.html(STORE.value.for_students()), "amsel-lesson.html"
    )


def leave_preview() -> None:
    """Only the teacher who began a preview can end it."""

    def leave() -> None:
        current().memory["previewed"]()
        controls.unfold(SECTION)

    if "previewed" in current().memory:
        controls.button("Back to editing", "leave-preview", leave, type="primary")


def _preview() -> None:
    if not STORE.value.student:
        current().memory["previewed"] = STORE.bookmark()
        STORE.open(Scene.for_students, said="This is what students see.")


def _edit(name: str, value: Any) -> None:
    STORE.change(lambda run: run.but(lesson=replace(run.lesson or LessonPlan(), **{name: value})))


def _offer(label: str, options: Mapping[str, str], lesson: LessonPlan) -> None:
    def changed(picked: tuple[str, ...]) -> None:
        others = [name for name in (STORE.value.lesson or LessonPlan()).offered if name not in options]
        _edit("offered", (*others, *picked))

    controls.several(
        label, options, [name for name in lesson.offered if name in options], changed, label.split()[1]
    )


def _axes(run: Scene) -> None:
    axes = run.problem.axes

    def change(which: str, **changes: Any) -> Scene:
        now = STORE.value.problem.axes
        return STORE.value.on_axes(replace(now, **{which: replace(getattr(now, which), **changes)}))

    def entered(which: str, name: str, unit: str, *ends: str) -> None:
        numbers = dict(zip(("low", "high"), map(typed_number, ends), strict=False))
        restart(lambda _: change(which, name=name, unit=unit, **numbers))

    rows = []
    for which, word, axis in (("x", "Input", axes.x), ("y", "Output", axes.y)):
        shown = {"name": axis.name, "unit": axis.unit}
        if which == "x" or not run.problem.labels:
            shown |= {"from": f"{axis.low:.12g}", "to": f"{axis.high:.12g}"}
        fields = [Field(f"{which} {name}", f"{word} {name}", initial=value) for name, value in shown.items()]
        rows.append(Row(fields, {f"Set the {word.lower()}": partial(entered, which)}))
    forms.form("axes", rows)
    controls.toggle(
        "Input on a log axis", axes.x.log, lambda on: restart(lambda _: change("x", log=on)), "log-axis"
    )


def _start(run: Scene) -> None:
    prose.caption(f"Starting points: {len(run.problem.start)}. Click the plot to add some, then keep them.")
    with st.container(horizontal=True, gap="xsmall"):
        controls.button(
            "Keep as start",
            "keep-start",
            lambda: restart(Scene.started_here),
            disabled=lambda: not STORE.value.count,
        )
        controls.button(
            "Clear start",
            "clear-start",
            lambda: restart(lambda r: r.restarted(start=())),
            disabled=lambda: not STORE.value.problem.start,
        )
