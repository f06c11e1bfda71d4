"""The fields of one hypothesis, or of a truth that is set like one. `edit` applies a change to it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from amsel.figures import parameters, scored, style, text
from amsel.figures.glossary import TERMS
from amsel.simulation import edits, naming, units
from amsel.simulation.kernel_types import KERNELS
from amsel.simulation.problems import Problem
from amsel.simulation.settings import OPERATIONS, PARAMETERS, Settings
from amsel.ui import formula_fields
from amsel.ui.shell import controls, forms, prose
from amsel.ui.shell.chart import chart
from amsel.ui.step.step_store import STORE

Edit = Callable[[Callable[[Settings], Settings]], object]


def claim(problem: Problem, model: Settings, edit: Edit, key: str) -> None:
    """What it claims: its kernel, with that kernel's values. A formula's many fields stand among the `others`."""
    kernels = _kernel_titles(problem) | ({edits.FORMULA: "A formula"} if problem.is_curve else {})
    kernel = model.family_kernel if problem.families else model.kernel
    controls.choice(
        "Kernel or formula" if problem.is_curve else "Kernel",
        kernels,
        edits.FORMULA if model.formula else kernel,
        lambda kind: edit(lambda old: edits.as_kind(problem, old, kind)),
        f"{key}-kernel",
        help=TERMS["kernel family" if problem.families else "kernel"],
    )
    if not model.formula:
        numbers(problem, model, KERNELS[model.kernel].names, edit, key)
    if problem.pool and not problem.families:
        prose.caption(
            "Its values apply to x scaled to 0–1, and to y scaled to mean 0 and sd 1. With fixed values, no column "
            "gets a log scale and no row is left out as a slip."
        )


def others(problem: Problem, model: Settings, edit: Edit, key: str) -> None:
    if model.formula:
        _formula_fields(problem, model, edit, key)
    if problem.inputs > 1:
        inputs = dict(enumerate(problem.x_names))
        controls.several(
            "Inputs",
            inputs,
            model.features or inputs,
            lambda picked: edit(lambda old: old.but(features=tuple(sorted(picked)))),
            f"{key}-inputs",
        )
    numbers(problem, model, [name for name in ("amplitude", "noise") if name in model.parameters], edit, key)
    along_one_input = problem.is_curve or (problem.pool and len(problem.x_names) == 1)
    if along_one_input and not (model.formula or problem.families):
        _second_kernel(problem, model, edit, f"{key}-second")


def _kernel_titles(problem: Problem) -> dict[str, str]:
    return {name: naming.kernel_title(name) for name in edits.kernels(problem)}


def numbers(
    problem: Problem, model: Settings, names: Sequence[str], edit: Edit, key: str, of: str = ""
) -> None:
    """In the units on show. Values that are to be learned have no field."""

    def entered(name: str, typed: float) -> None:
        edit(lambda old: units.with_value(old, name, typed, STORE.value.problem.axes))

    learned = [each.name for each in problem.unknown]
    for name in names:
        if name in learned or (problem.families and name != "prior"):
            continue
        entry = replace(PARAMETERS[name], title=PARAMETERS[name].title + of)
        if model.formula and name == "noise":
            entry = replace(entry, low=1e-12, high=1e12, step=problem.y_scale[1] / 100)
        unit = units.of(name, model, problem.axes)
        forms.parameter(
            unit.applied_to(entry),
            unit.shown(model[name]),
            partial(entered, name),
            f"{key}-{name}",
            owner=model.letter,
            help=TERMS["length scale"] if name == "length_scale" else "",
        )


def _second_kernel(problem: Problem, model: Settings, edit: Edit, key: str) -> None:
    def edit_second(change: Callable[[Settings], Settings]) -> None:
        edit(lambda old: old.but(second=old.second and change(old.second)))

    options = {"": "None"} | {sign: f"The first {word} a second" for sign, word in OPERATIONS.items()}
    operation = model.operation if model.second else ""
    controls.choice(
        "Second kernel", options, operation, lambda new: edit(lambda old: edits.joined(old, new)), key
    )
    if second := model.second:
        controls.choice(
            "It is",
            _kernel_titles(problem),
            second.kernel,
            lambda kernel: edit_second(lambda old: old.but(kernel=kernel)),
            f"{key}-kernel",
        )
        numbers(problem, second.but(slot=model.slot), second.parameters, edit_second, key, " of the second")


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
        model.as_formula(model.letter, axes.in_x(model.formula, ranged=dict(model.ranges)), 1),
        ("x",),
        x[:, None],
        scored.along(x, text.plot(axes.x.title), axes.x.log),
        style.axis(text.plot(problem.y_name, 20)),
        style.HYPOTHESES[model.slot],
    )
    chart(figure, f"{key}-prior-curves", "Curves drawn from the prior", 180, fixed=True)
