"""A run as a Python script that gives its numbers again. A user's names and formulas go into it only as strings."""

import re
import textwrap
from collections.abc import Collection
from typing import Any

from sklearn.gaussian_process import kernels as sk
from sklearn.gaussian_process.kernels import Kernel, Product, Sum

from amsel import kernels
from amsel._util import keyed
from amsel.simulation import unknowns
from amsel.simulation.axes import PLAIN
from amsel.simulation.problems import DECIMALS, GRID, Problem, TableProblem
from amsel.simulation.run import Run
from amsel.simulation.settings import Settings

_PROBABILITIES = [
    "for hypothesis, p in zip(hypotheses, study.probabilities):",
    "    percent = '> 99.9%' if p > 0.999 else '< 0.1%' if p < 0.001 else f'{p:.1%}'",
    "    print(f'Probability of {hypothesis.name}: {percent}')",
]


def script(run: Run) -> str:
    problem, study = run.scaled, run.study
    options = {"task": study.task, "repeats": study.repeats, "seed": study.seed, "coarse": study.coarse}
    if problem.pool:
        told = [
            f"rows = {_listed([seen.index for seen in study.observations])}",
            f"values = {_listed(study.y.tolist())}",
        ]
        told += [
            "for row, y in zip(rows, values):",
            "    study = study.tell(Query(candidates[row], row, 'user'), y)",
        ]
    else:
        x, y = (
            (problem.shown_x(study.x), problem.shown_y(study.y)) if _as_shown(problem) else (study.x, study.y)
        )
        told = [
            f"study = study.tell({at!r}, {value!r})" for at, value in zip(x.tolist(), y.tolist(), strict=True)
        ]
    body = [
        *_hypotheses(problem),
        f"candidates = {_candidates(problem)}",
        f"study = Study(hypotheses, candidates, {', '.join(f'{k}={v!r}' for k, v in options.items())})",
        *([f"study = study.skip({_listed(list(study.skipped))})"] if study.skipped else []),
        *told,
        "",
        *(_intervals(problem) if problem.unknown else _PROBABILITIES),
        "print(f'Entropy: {study.entropy:.2f} nats')",
        *(_next_query(run) if study.available.any() else []),
    ]
    code = "\n".join(body)
    modules = {
        "sklearn.gaussian_process.kernels": dir(sk),
        "amsel": ["Family", "Formula", "Hypothesis", "Observation", "Query", "Study"],
        "amsel.kernels": dir(kernels),
    }
    imports, called = [], set(re.findall(r"\b([A-Z]\w+)\(", code))
    for name, offered in modules.items():
        if found := sorted(called.intersection(offered)):
            imports.append(f"from {name} import {', '.join(found)}")
            called -= set(found)
    scaled = _about_table(run) if problem.pool else ""
    if problem.axes != PLAIN and not _as_shown(problem):
        scaled = " Inside it, the range of x is 0 to 1, and that of y is -2 to 2."
    return "\n".join([f'"""A study from amsel.{scaled}"""', "", "import numpy as np", *imports, "", code, ""])


def _about_table(run: Run) -> str:
    scaling = run.scaled.scaling
    x = "x" if scaling.has_linear_inputs else "log x"
    y = "log y" if scaling.target.is_log else "y"
    said = f" Inside it, {x} is scaled to 0-1"
    said += "." if run.problem.labels else f", and {y} to mean 0 and sd 1."
    if run.slips:
        said += f" The candidates {run.slips} look like slips, and are left out."
    return said


def _as_shown(problem: Problem) -> bool:
    """Whether the script can use the units on show. Kernels need the study's."""
    return all(each.formula for each in problem.hypotheses)


def _intervals(problem: Problem) -> list[str]:
    """Each unknown's credible interval, as `Unknown.interval` has it."""
    tails = [round((1 - unknowns.LEVEL) / 2, 10), round((1 + unknowns.LEVEL) / 2, 10)]
    lines = [f"joint = study.probabilities.reshape({[u.cells for u in problem.unknown]})"]
    for axis, u in enumerate(problem.unknown):
        mass = "joint" if len(problem.unknown) == 1 else f"joint.sum(axis={1 - axis})"
        lines += [
            f"shares = np.interp({tails}, np.r_[0, np.cumsum({mass})], np.linspace(0, 1, {u.cells + 1}))",
            f"low, high = {u.low!r} * ({u.high!r} / {u.low!r}) ** shares",
            f"print(f'With {unknowns.LEVEL:.0%} probability the {u.words} is {{low:.3g}} to {{high:.3g}}.')",
        ]
    return lines


def _next_query(run: Run) -> list[str]:
    """In the user's units; for a table of several inputs, as its row."""
    problem = run.scaled
    asks = f"query = study.ask({run.strategy!r}, alpha={run.alpha!r})"
    if isinstance(problem, TableProblem):
        if len(problem.x_names) > 1:
            return [asks, "print(f'Next query: row {query.index + 1}')"]
        offset, span = (each.item() for each in problem.x_scale)
        shown = f"query.x[0] * {span!r} + {offset!r}"
        if not problem.scaling.has_linear_inputs:
            shown = f"np.exp({shown}) if query.x[0] else {problem.pool.ends[0].item()!r}"
        return [asks, f"x = {shown}  # back to the table's units", "print(f'Next query: x = {x:g}')"]
    if (x := run.problem.axes.x) != PLAIN.x and not _as_shown(run.problem):
        shown = f"{x.low!r} * {x.high / x.low!r} **" if x.log else f"{x.low!r} + {x.high - x.low!r} *"
        return [
            asks,
            f"x = {shown} query.x[0]  # back to the units on show",
            "print(f'Next query: x = {x:g}')",
        ]
    listed = ", ".join(f"{{query.x[{i}]:g}}" for i in range(run.problem.inputs))
    place = listed if run.problem.inputs == 1 else f"({listed})"
    return [asks, f"print(f'Next query: x = {place}')"]


def _hypotheses(problem: Problem) -> list[str]:
    if problem.unknown:
        loops = [
            f"    for {u.name} in {u.low!r} * ({u.high!r} / {u.low!r}) ** ((np.arange({u.cells}) + 0.5) / {u.cells})"
            for u in problem.unknown
        ]
        variables = [u.name for u in problem.unknown]
        cell = ", ".join(f"{name} = {{{name}:.6g}}" for name in variables)
        return [
            "hypotheses = [",
            f"    {_hypothesis(f'f{cell!r}', problem.hypotheses[0], variables)}",
            *loops,
            "]",
        ]
    named = zip(problem.names, problem.hypotheses, strict=True)
    if problem.families:
        listed = [f"Family({name!r}, {each.family_kernel!r}, prior={each.prior!r})" for name, each in named]
    else:
        listed = [
            _formula(problem, name, each) if each.formula else _hypothesis(repr(name), each, ())
            for name, each in named
        ]
    return ["hypotheses = [", *(f"    {each}," for each in listed), "]"]


def _formula(problem: Problem, name: str, settings: Settings) -> str:
    axes, shown = problem.axes, _as_shown(problem)
    formula, ranged = settings.formula, dict(settings.ranges)
    text = axes.in_x(formula, ranged=ranged) if shown else axes.scaled(formula, problem.labels, ranged)
    ranges = {key: (r.low, r.high, "log") if r.log else (r.low, r.high) for key, r in settings.ranges}
    noise = settings.noise and settings.noise / (1 if shown else problem.y_scale[1])
    return f"Formula({name!r}, {text!r}, {ranges!r}, noise={noise!r}, prior={settings.prior!r})"


def _hypothesis(name: str, settings: Settings, variables: Collection[str]) -> str:
    """`name` is code. The parameters in `variables` take their values from a loop."""
    options = {
        "noise": settings.noise,
        "features": settings.features,
        "prior": None if settings.prior == 1 else settings.prior,
    }
    arguments = [name, _kernel(settings.covariance(), variables), *_named(options, variables)]
    return f"Hypothesis({', '.join(arguments)})"


def _kernel(kernel: Kernel, variables: Collection[str]) -> str:
    """scikit-learn's own repr rounds to three digits."""
    if isinstance(kernel, Sum):
        return f"{_kernel(kernel.k1, variables)} + {_kernel(kernel.k2, variables)}"
    if isinstance(kernel, Product):
        return f"{_kernel(kernel.k1, variables)} * {_kernel(kernel.k2, variables)}"
    parameters = {name: value for name, value in kernel.get_params().items() if not name.endswith("_bounds")}
    return f"{type(kernel).__name__}({', '.join(_named(parameters, variables))})"


def _named(values: dict[str, Any], variables: Collection[str]) -> list[str]:
    return [f"{name}={name if name in variables else repr(v)}" for name, v in values.items() if v is not None]


def _candidates(problem: Problem) -> str:
    if problem.pool:
        points = problem.study.candidates
        return f"np.array({_listed(points.ravel().tolist())}).reshape(-1, {points.shape[1]})"
    if problem.inputs not in GRID:
        key, shape = [problem.seed, 0, keyed.CANDIDATES], problem.study.candidates.shape
        return f"np.random.default_rng({key}).random({shape}).round({DECIMALS})"
    axis = f"np.linspace(0, 1, {GRID[problem.inputs]}).round({DECIMALS})"
    if _as_shown(problem):
        x = problem.axes.x
        return f"np.{'geomspace' if x.log else 'linspace'}({x.low!r}, {x.high!r}, {GRID[1]})"
    return axis if problem.inputs == 1 else f"np.stack(np.meshgrid(*[{axis}] * 2), axis=-1).reshape(-1, 2)"


def _listed(values: list[Any]) -> str:
    return textwrap.fill(repr(values), 100, subsequent_indent="    ", break_on_hyphens=False)
