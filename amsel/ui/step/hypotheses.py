"""The sections of the sidebar in which "Step through" edits the hypotheses and the truth."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from amsel.figures import parameters, scored, style, text
from amsel.kernels import KERNELS
from amsel.simulation import edits
from amsel.simulation.axes import PLAIN
from amsel.simulation.problems import Problem
from amsel.simulation.scene import Scene
from amsel.simulation.settings import LETTERS, OPERATIONS, PARAMETERS, Settings
from amsel.simulation.truths import Truth
from amsel.ui import formula_fields
from amsel.ui.shell import controls, forms, prose
from amsel.ui.shell.chart import chart
from amsel.ui.shell.store import checked
from amsel.ui.step.step_store import STORE, restart

Edit = Callable[[Callable[[Settings], Settings]], object]


def _rethink(change: Callable[[Problem], Problem]) -> None:
    """Change the hypotheses, and keep the observations."""
    STORE.change(lambda run: checked(run.but(problem=change(run.problem))))


def _selected(problem: Problem) -> Settings:
    slot = controls.recalled("editing", None)
    first = min(problem.hypotheses, key=lambda each: each.slot)
    return next((each for each in problem.hypotheses if each.slot == slot), first)


def editor(run: Scene) -> None:
    """One set of fields serves all hypotheses, so what is typed just after a switch is for the one switched to."""
    if run.problem.unknown:
        return _grid(run.problem)
    models = {model.slot: model for model in run.problem.hypotheses}
    slot, select = _selected(run.problem).slot, controls.remember("editing")
    controls.tabs("Edit", {each: LETTERS[each] for each in models}, slot, select, "editing", labelled=True)

    def edit(change: Callable[[Settings], Settings]) -> None:
        _rethink(lambda p: edits.with_hypothesis(p, change(_selected(p))))

    def count() -> int:
        return len(STORE.value.problem.hypotheses)

    def add() -> None:
        before = {model.slot for model in STORE.value.problem.hypotheses}
        _rethink(edits.with_another)
        select(max({model.slot for model in STORE.value.problem.hypotheses} - before, default=slot))

    forms.line(
        "Name",
        models[slot].name,
        lambda name: edit(lambda old: old.but(name=name.strip())),
        "model-name",
        owner=models[slot].letter,
    )
    names = () if run.problem.families else models[slot].parameters
    _model_fields(run.problem, models[slot], (*names, "prior"), edit, "model")
    with st.container(horizontal=True):
        controls.button(
            "Add", "add", add, disabled=lambda: count() == len(LETTERS), help="Up to 8 hypotheses."
        )
        controls.button(
            f"Remove {LETTERS[slot]}",
            f"remove-{slot}",
            lambda: _rethink(lambda p: edits.without_hypothesis(p, slot)),
            disabled=lambda: count() == 2,
            help="A study needs at least 2 hypotheses.",
        )
    if run.problem.pool:
        controls.toggle(
            "Whole families",
            run.problem.families,
            lambda on: _rethink(lambda p: edits.with_families(p, on)),
            "families",
            help="Integrate over length scale, amplitude and noise. Guessed values give confident, wrong verdicts.",
        )
    if run.problem.pool and not run.problem.families:
        prose.caption("These values apply to x scaled to 0–1, and to y scaled to mean 0 and sd 1.")


def _grid(problem: Problem) -> None:
    def edit(change: Callable[[Settings], Settings]) -> None:
        _rethink(lambda p: p.but(hypotheses=(change(p.hypotheses[0]),)))

    for unknown in problem.unknown:
        prose.caption(
            f"The {unknown.words} is log-uniform from {unknown.low:g} to {unknown.high:g}, on {unknown.cells} cells."
        )
    known = tuple(
        name for name in problem.hypotheses[0].parameters if name not in {u.name for u in problem.unknown}
    )
    _model_fields(problem, problem.hypotheses[0], known, edit, "grid")


def _model_fields(
    problem: Problem,
    model: Settings,
    names: tuple[str, ...],
    edit: Edit,
    key: str,
) -> None:
    def setter(name: str) -> controls.Changed:
        return lambda value: edit(lambda old: old.but(**{name: value}))

    kernels = {name: KERNELS[name].title for name in edits.kernels(problem)}
    controls.choice(
        "Kernel or formula" if problem.is_curve else "Kernel",
        kernels | ({edits.FORMULA: "A formula"} if problem.is_curve else {}),
        edits.FORMULA if model.formula else model.kernel,
        lambda kind: edit(lambda old: edits.as_kind(problem, old, kind)),
        f"{key}-kernel",
    )
    if model.formula:
        _formula_fields(problem, model, edit, key)
    if problem.inputs > 1:
        inputs = dict(enumerate(problem.x_names))
        controls.several(
            "Inputs",
            inputs,
            model.features or inputs,
            lambda picked: setter("features")(tuple(sorted(picked))),
            f"{key}-inputs",
        )
    for name in names:
        entry = PARAMETERS[name]
        if model.formula and name == "noise":  # in the units on show
            entry = replace(entry, low=1e-12, high=1e12, step=float(f"{problem.y_scale[1] / 100:.1g}"))
        forms.parameter(entry, model[name], setter(name), f"{key}-{name}", model.letter)
    if problem.axes != PLAIN and not model.formula:
        prose.caption(problem.axes.kernel_units(problem.labels))
    if problem.is_curve and not model.formula:
        _second_kernel(model, kernels, edit, f"{key}-second")


def _second_kernel(model: Settings, kernels: dict[str, str], edit: Edit, key: str) -> None:
    def change(name: str, value: object) -> None:
        edit(lambda old: old.but(second=old.second and old.second.but(**{name: value})))

    options = {"": "None"} | {sign: f"The first {word} a second" for sign, word in OPERATIONS.items()}
    operation = model.operation if model.second else ""
    controls.choice(
        "Second kernel", options, operation, lambda new: edit(lambda old: edits.joined(old, new)), key
    )
    if model.second:
        controls.choice("It is", kernels, model.second.kernel, partial(change, "kernel"), f"{key}-kernel")
        for name in model.second.parameters:
            entry = replace(PARAMETERS[name], title=f"{PARAMETERS[name].title} of the second")
            forms.parameter(entry, model.second[name], partial(change, name), f"{key}-{name}", model.letter)


def _formula_fields(problem: Problem, model: Settings, edit: Edit, key: str) -> None:
    def with_range(old: Settings, name: str, typed: str) -> Settings:
        ranges = dict(old.ranges)
        ranges[name] = formula_fields.typed_range(typed, name, ranges)
        return old.but(ranges=tuple(ranges.items()))

    formula_fields.editor(
        model.formula,
        dict(model.ranges),
        lambda typed: edit(lambda old: edits.rewritten(STORE.value.problem, old, typed)),
        lambda name, typed: edit(lambda old: with_range(old, name, typed)),
        key,
        model.letter,
        inputs=problem.axes.inputs(model.formula),
    )
    axes = problem.axes
    x = axes.x.shown(np.linspace(0, 1, 60))
    figure = parameters.prior_curves(
        model.as_formula(model.letter, axes.in_x(model.formula), 1),
        ("x",),
        x[:, None],
        scored.along(x, text.plot(axes.x.title), axes.x.log),
        style.axis(text.plot(problem.y_name, 20)),
        style.HYPOTHESES[model.slot],
    )
    chart(figure, f"{key}-prior-curves", "Curves drawn from the prior", 180, fixed=True)


def truth_editor(run: Scene) -> None:
    problem, truth = run.problem, run.problem.truth

    def become(new: Truth) -> None:
        restart(lambda r: r.restarted(truth=new))

    def edit(change: Callable[[Settings], Settings]) -> None:
        if now := STORE.value.problem.truth:
            become(Truth(tuple(map(change, now.hypotheses[:1]))))

    if truth is None:
        prose.caption("The table is the truth. The seed only breaks ties and drives the random strategy.")
    elif problem.unknown:
        prose.caption("The true values are drawn from the prior, and the truth from them.")
    elif run.blind:
        prose.caption("The truth is hidden until you reveal it.")
    else:
        options = edits.possible_truths(problem)
        titles = {name: title for name, (title, _) in options.items()}
        controls.choice(
            "The truth is",
            titles,
            edits.truth_kind(problem),
            lambda name: become(options[name][1]),
            "truth",
            help="Another truth keeps only typed queries; Undo returns. p(true) shows only while a hypothesis matches.",
        )
        if truth.function:
            forms.parameter(
                PARAMETERS["noise"],
                truth.noise,
                lambda noise: become(replace(truth, noise=noise)),
                "truth-noise",
            )
        elif edits.truth_kind(problem) in ("other", edits.FORMULA):
            model = truth.hypotheses[0]
            _model_fields(problem, model, model.parameters, edit, "truth-model")
    forms.seed(problem.seed, lambda seed: restart(lambda r: r.restarted(seed=seed)), "seed")
