"""The top of the sidebar of "Step through", which picks a hypothesis and edits it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from amsel._util import words
from amsel.simulation import edits
from amsel.simulation.problems import Problem
from amsel.simulation.scene import Scene
from amsel.simulation.settings import LETTERS, Settings
from amsel.ui.shell import controls, forms, prose
from amsel.ui.shell.store import checked
from amsel.ui.step import fields
from amsel.ui.step.step_store import STORE

MORE = "More on the hypotheses"
LONGEST_LABEL = 22


def _rethink(change: Callable[[Problem], Problem]) -> None:
    """Change the hypotheses, and keep the observations."""
    STORE.change(lambda run: checked(run.but(problem=change(run.problem))))


def _selected(problem: Problem) -> Settings:
    slot = controls.recalled("editing", None)
    first = min(problem.hypotheses, key=lambda each: each.slot)
    return next((each for each in problem.hypotheses if each.slot == slot), first)


def _edit_selected(change: Callable[[Settings], Settings]) -> None:
    before = _selected(STORE.value.problem)
    after = change(before)
    _rethink(lambda problem: edits.with_hypothesis(problem, after))
    if after.formula and not before.formula:
        controls.unfold(MORE)


def editor(run: Scene) -> None:
    """One set of fields serves all hypotheses, so what is typed just after a switch is for the one switched to."""
    problem = run.problem
    if problem.unknown:
        return _grid(problem)
    selected = _selected(problem)
    # Buttons, since an edit can change a name, and a row of options would then lose the press that follows.
    with st.container(horizontal=True, gap="xxsmall", key="hypotheses"):
        for each, name in zip(problem.hypotheses, problem.names, strict=True):
            controls.button(
                words.shortened(name, LONGEST_LABEL),
                f"edit-{each.letter}",
                partial(controls.remember("editing"), each.slot),
                icon=":material/edit:" if each is selected else None,
                type="primary" if each is selected else "secondary",
            )
    with st.container():  # its fields vary in number, and the section below must keep its place
        fields.claim(problem, selected, _edit_selected, "model")
    controls.sections({MORE: _more}, run, type="compact")


def _more(run: Scene) -> None:
    problem, selected = run.problem, _selected(run.problem)
    name = problem.names[problem.hypotheses.index(selected)]

    def count() -> int:
        return len(STORE.value.problem.hypotheses)

    def add() -> None:
        before = {model.slot for model in STORE.value.problem.hypotheses}
        _rethink(edits.with_another)
        added = {model.slot for model in STORE.value.problem.hypotheses} - before
        controls.remember("editing")(max(added, default=selected.slot))

    forms.line(
        "Name",
        selected.name,
        lambda typed: _edit_selected(lambda old: old.but(name=typed.strip())),
        "model-name",
        placeholder=name,
        owner=selected.letter,
    )
    fields.others(problem, selected, _edit_selected, "model")
    fields.numbers(problem, selected, ["prior"], _edit_selected, "model")
    with st.container(horizontal=True):
        controls.button(
            "Add", "add", add, disabled=lambda: count() == len(LETTERS), help="Up to 8 hypotheses."
        )
        controls.button(
            f"Remove {words.shortened(name, LONGEST_LABEL)}",
            f"remove-{selected.slot}",
            lambda: _rethink(lambda p: edits.without_hypothesis(p, selected.slot)),
            disabled=lambda: count() == 2,
            help="A study needs at least 2 hypotheses.",
        )
    if problem.pool:
        controls.toggle(
            "Whole families",
            problem.families,
            lambda on: _rethink(lambda p: edits.with_families(p, on)),
            "families",
            help="Integrate over length scale, amplitude and noise. Guessed values give confident, wrong verdicts.",
        )


def _grid(problem: Problem) -> None:
    def edit(change: Callable[[Settings], Settings]) -> None:
        _rethink(lambda p: p.but(hypotheses=(change(p.hypotheses[0]),)))

    for unknown in problem.unknown:
        prose.caption(
            f"The {unknown.words} is log-uniform from {unknown.low:g} to {unknown.high:g}, on {unknown.cells} cells."
        )
    fields.claim(problem, problem.hypotheses[0], edit, "grid")
    controls.sections(
        {MORE: lambda _: fields.others(problem, problem.hypotheses[0], edit, "grid")}, None, type="compact"
    )
