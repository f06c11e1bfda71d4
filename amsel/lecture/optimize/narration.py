"""What the page on Bayesian optimisation says of a run: the last step, the best value, and whether it is stuck."""

import math
from collections.abc import Iterable

import numpy as np

from amsel._util import spacing
from amsel._util.checks import Array
from amsel._util.words import coordinate
from amsel.lecture.optimize.loop import BayesianLoop

# Distances are shares of the ranges.
SAME = 5e-4  # points this near each other count as one
SHORT = 0.02  # the longest step that counts as short
CREEP = 3  # a rule is creeping after so many short steps in a row that gain


def story(run: BayesianLoop) -> str:
    digits = 6 if run.objective else 12  # typed values may differ in their last digits only
    if run.count:
        last = run.steps[-1]
        fate = "failed, so its surroundings are avoided" if last.y is None else f"gave {last.y:.{digits}g}"
        said = f"Step {run.count}, at {named(run, last.x)}, {fate}."
    else:
        said = f"No step yet; the start has {len(run.start)} points." if run.start else "No value yet."
    if run.study.in_initial_design:
        meanwhile = "" if run.method == "random" else " Until then, points fill the space."
        return f"{said} The surrogate needs three different values.{meanwhile}"
    if not run.inside:
        return f"{said} No value lies in the present ranges yet."
    lowest = min(run.inside, key=lambda each: each.y or 0.0)
    where = "seen" if len(run.inside) == len(run.study.y) else "in the present ranges"
    said += f" The lowest value {where} is {lowest.y:.{digits}g}, at {named(run, lowest.x)}."
    if run.objective and run.noise:
        said += f" Allowing for noise, the surrogate's best is {run.incumbent[1]:.4g}."
    return said if run.method == "random" else said + _advice(run)


def named(run: BayesianLoop, x: Iterable[float], places: int = 4) -> str:
    """A point as text, to `places` digits of each input's range."""
    return ", ".join(
        f"{each.name} = {coordinate(value, each.high - each.low, places)}"
        for each, value in zip(run.box, x, strict=True)
    )


def _advice(run: BayesianLoop) -> str:
    """What to change if the rule has converged or is creeping."""
    setting = "κ" if run.method == "lcb" else "ξ"
    gains = _short_gains(run)
    to_nearest = _distance(run, run.coming, run.study.x)
    if to_nearest == 0 or (to_nearest < SAME and not gains):
        return (
            " This rule has converged for now: its next point repeats an earlier one. To find a lower minimum"
            f" elsewhere, raise {setting} or change the strategy."
        )
    if gains >= CREEP and _distance(run, run.coming, run.study.x[-1:]) < SHORT:
        return (
            " This rule is creeping: each step moves a little and gains a little."
            f" A larger {setting} helps it to take longer steps."
        )
    return ""


def _short_gains(run: BayesianLoop) -> int:
    """How many of the last steps in a row were short, and improved on the best value by more than ξ."""
    x, y = run.study.x, run.study.y
    count = 0
    for index in range(len(y) - 1, 0, -1):
        best = int(y[:index].argmin())
        if y[index] >= y[best] - run.least_gain or _distance(run, x[index], x[[best]]) >= SHORT:
            break
        count += 1
    return count


def _distance(run: BayesianLoop, point: Iterable[float], others: Array) -> float:
    """From the point to the nearest of the others."""
    return math.sqrt(spacing.squared_distance(np.array([point]), others, run.limits[1])[0])
