"""A lesson: the section in which a teacher makes it, and the heading that students see."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from amsel._util import documents
from amsel.figures import export, text
from amsel.simulation.lesson import CONTROLS, PLOTS, Lesson
from amsel.simulation.scene import Scene
from amsel.tables.cells import typed_number
from amsel.ui.shell import controls, forms
from amsel.ui.shell.forms import Field
from amsel.ui.shell.visit import current
from amsel.ui.step.step_store import STORE, restart

_WORDS = {"title": "Title", "question": "Question", "answer": "Answer to reveal"}


def heading(lesson: Lesson) -> None:
    title = f"**{text.markdown(lesson.title)}** " if lesson.title.strip() else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        words = title + text.markdown(lesson.question.strip())
        st.markdown(words or "**Which measurement best tells the hypotheses apart?**", width="stretch")
        if lesson.answer:
            st.popover("Show the answer").text(lesson.answer)


def editor(run: Scene) -> None:
    lesson = run.lesson or Lesson()
    for name, label in _WORDS.items():
        controls.line(label, getattr(lesson, name), partial(_edit, name), f"lesson-{name}")
    if run.problem.is_curve:
        _axes(run)
        _start(run)
    st.caption("Name the hypotheses, and set the truth, in the sections above.")
    _offer("Students' controls", CONTROLS, lesson)
    _offer("Students' plots", PLOTS, lesson)
    controls.button("Preview as a student", "preview", _preview)
    if run.linkable:
        st.caption("The students' link. Its truth starts hidden from view, but is not secret.")
        base = (st.context.url or "").removesuffix("/step")
        st.code(f"{base}?run={documents.pack('run', run.for_students())}", None)
    else:
        st.caption("A link cannot hold your table. Hand out the study file.")
    controls.download(
        "Students' page, as one file", lambda: export.html(run.for_students()), "amsel-lesson.html"
    )


def leave_preview() -> None:
    """Only the teacher who began a preview can end it."""
    if (own := current().memory.get("previewed")) is not None:
        controls.button("Back to editing", "leave-preview", lambda: restart(lambda _: own), type="primary")


def _preview() -> None:
    if not STORE.value.student:
        current().memory["previewed"] = STORE.value
        restart(Scene.for_students)


def _edit(name: str, value: Any) -> None:
    STORE.change(lambda run: run.but(lesson=replace(run.lesson or Lesson(), **{name: value})))


def _offer(label: str, options: Mapping[str, str], lesson: Lesson) -> None:
    def changed(picked: tuple[str, ...]) -> None:
        others = [name for name in (STORE.value.lesson or Lesson()).offered if name not in options]
        _edit("offered", (*others, *picked))

    controls.several(
        label, options, [name for name in lesson.offered if name in options], changed, label.split()[1]
    )


def _axes(run: Scene) -> None:
    axes = run.problem.axes

    def change(which: str, **changes: Any) -> Scene:
        now = STORE.value.problem.axes
        return STORE.value.on_axes(replace(now, **{which: replace(getattr(now, which), **changes)}))

    def entered(which: str, texts: list[str]) -> bool:
        def changed(_: Scene) -> Scene:
            ends = dict(zip(("low", "high"), map(typed_number, texts[2:]), strict=False))
            return change(which, name=texts[0], unit=texts[1], **ends)

        return restart(changed)

    for which, word, axis in (("x", "Input", axes.x), ("y", "Output", axes.y)):
        shown = {"name": axis.name, "unit": axis.unit}
        if which == "x" or not run.problem.labels:
            shown |= {"from": f"{axis.low:.12g}", "to": f"{axis.high:.12g}"}
        fields = [Field(f"{which} {name}", f"{word} {name}", initial=value) for name, value in shown.items()]
        forms.form(f"axis-{which}", fields, f"Set the {word.lower()}", partial(entered, which))
    controls.toggle(
        "Input on a log axis", axes.x.log, lambda on: restart(lambda _: change("x", log=on)), "log-axis"
    )


def _start(run: Scene) -> None:
    st.caption(f"Starting points: {len(run.problem.start)}. Click the plot to add some, then keep them.")
    with st.container(horizontal=True, gap="xsmall"):
        controls.button(
            "Keep as start", "keep-start", lambda: restart(Scene.started_here), disabled=not run.count
        )
        controls.button(
            "Clear start",
            "clear-start",
            lambda: restart(lambda r: r.restarted(start=())),
            disabled=not run.problem.start,
        )
