"""The parts of the sidebar in which "Step through" edits the hypotheses and the truth."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from amsel.figures import parameters, scored, style, text
from amsel.figures.glossary import TERMS
from amsel.kernels import KERNELS, Parameter
from amsel.simulation import edits, naming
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

MORE = "More on the hypotheses"


def _rethink(change: Callable[[Problem], Problem]) -> None:
    """Change the hypotheses, and keep the observations."""
    STORE.change(lambda run: checked(run.but(problem=change(run.problem))))


def _selected(problem: Problem) -> Settings:
    slot = controls.recalled("editing", None)
    first = min(problem.hypotheses, key=lambda each: each.slot)
    return next((each for each in problem.hypotheses if each.slot == slot), first)


def _edit_selected(change: Callable[[Settings], Settings]) -> None:
    _rethink(lambda problem: edits.with_hypothesis(problem, change(_selected(problem))))


def _short(name: str) -> str:
    return name if len(name) <= 22 else f"{name[:21]}…"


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
                _short(name),
                f"edit-{each.letter}",
                partial(controls.remember("editing"), each.slot),
                icon=":material/edit:" if each is selected else None,
                type="primary" if each is selected else "secondary",
            )
    _claim_fields(problem, selected, _edit_selected, "model")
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
    _other_fields(problem, selected, _edit_selected, "model")
    _numbers(problem, selected, ["prior"], _edit_selected, "model")
    with st.container(horizontal=True):
        controls.button(
            "Add", "add", add, disabled=lambda: count() == len(LETTERS), help="Up to 8 hypotheses."
        )
        controls.button(
            f"Remove {_short(name)}",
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
    _claim_fields(problem, problem.hypotheses[0], edit, "grid")
    controls.sections(
        {MORE: lambda _: _other_fields(problem, problem.hypotheses[0], edit, "grid")}, None, type="compact"
    )


def _claim_fields(problem: Problem, model: Settings, edit: Edit, key: str) -> None:
    """What a hypothesis claims: its kernel, with that kernel's values. A formula has too many fields to stand here."""

    def become(kind: str) -> None:
        edit(lambda old: edits.as_kind(problem, old, kind))
        if kind == edits.FORMULA and key == "model":
            controls.unfold(MORE)

    kernels = _kernel_titles(problem) | ({edits.FORMULA: "A formula"} if problem.is_curve else {})
    controls.choice(
        "Kernel or formula" if problem.is_curve else "Kernel",
        kernels,
        edits.FORMULA if model.formula else model.kernel,
        become,
        f"{key}-kernel",
        help=TERMS["kernel family" if problem.families else "kernel"],
    )
    if not model.formula:
        _numbers(problem, model, KERNELS[model.kernel].names, edit, key)
    if problem.pool and not problem.families:
        prose.caption("Its values apply to x scaled to 0–1, and to y scaled to mean 0 and sd 1.")


def _other_fields(problem: Problem, model: Settings, edit: Edit, key: str) -> None:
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
    _numbers(problem, model, [name for name in ("amplitude", "noise") if name in model.parameters], edit, key)
    if problem.is_curve and not model.formula:
        _second_kernel(problem, model, edit, f"{key}-second")


def _kernel_titles(problem: Problem) -> dict[str, str]:
    return {name: KERNELS[name].title for name in edits.kernels(problem)}


def _numbers(
    problem: Problem, model: Settings, names: Sequence[str], edit: Edit, key: str, of: str = ""
) -> None:
    """In the units on show. Values that are to be learned have no field."""
    learned = [each.name for each in problem.unknown]
    for name in names:
        if name in learned or (problem.families and name != "prior"):
            continue
        entry = PARAMETERS[name]
        if model.formula and name == "noise":
            entry = replace(entry, low=1e-12, high=1e12, step=problem.y_scale[1] / 100)

        def set_to(value: float, name: str = name) -> None:
            edit(lambda old: old.but(**{name: value}))

        _number(
            replace(entry, title=entry.title + of),
            naming.unit_of(name, model, problem.axes),
            model[name],
            set_to,
            f"{key}-{name}",
            model.letter,
        )


def _number(
    entry: Parameter, unit: naming.Unit, value: float, changed: controls.Changed, key: str, owner: str = ""
) -> None:
    shown = replace(
        entry,
        title=f"{entry.title} in {unit.name}" if unit.name else entry.title,
        low=unit.shown(entry.low),
        high=unit.shown(entry.high),
        step=float(f"{entry.step * unit.factor:.1g}"),
    )
    hint = TERMS["length scale"] if entry.name == "length_scale" else ""

    def entered(typed: float) -> None:
        changed(min(max(unit.stored(typed), entry.low), entry.high))

    forms.parameter(shown, unit.shown(value), entered, key, owner=owner, help=hint)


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
        _numbers(problem, second.but(slot=model.slot), second.parameters, edit_second, key, " of the second")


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
            _number(
                PARAMETERS["noise"],
                naming.Unit() if problem.labels else naming.unit_of("noise", Settings(), problem.axes),
                truth.noise,
                lambda noise: become(replace(truth, noise=noise)),
                "truth-noise",
            )
        elif edits.truth_kind(problem) in ("other", edits.FORMULA):
            model = truth.hypotheses[0]
            _claim_fields(problem, model, edit, "truth-model")
            _other_fields(problem, model, edit, "truth-model")
    forms.seed(problem.seed, lambda seed: restart(lambda r: r.restarted(seed=seed)), "seed")
