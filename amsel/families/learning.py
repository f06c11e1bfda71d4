"""From a family and the observations to its weighed members."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from amsel._util import progress
from amsel._util.checks import Array
from amsel.families import grids, members, seasons, strengths
from amsel.families.likelihoods import Labels, Likelihood, Numbers
from amsel.families.members import Member, Stationary, Weighed
from amsel.families.mixture import Mixture, Provisional
from amsel.hypothesis import Context, Posterior, used_columns

if TYPE_CHECKING:
    from amsel.families.family import Family

FEWEST_LABELS = 3
MANY = 300  # observations, above which each member is dear and few are close to the best
SUMS = ("linear + periodic", "smooth + periodic")


def informative(y: Array) -> bool:
    """Whether the observations can favour a family at all."""
    return len(y) >= FEWEST_LABELS and bool(np.ptp(y) > 0)


@dataclass(frozen=True, eq=False)
class UnitScaler:
    """Takes each input to 0–1. A factor keeps its codes."""

    low: Array
    span: Array

    @classmethod
    def of(cls, ends: Array, x: Array, factors: Sequence[int]) -> "UnitScaler":
        """By the candidates' `ends`, shape (2, D). An input that is constant among them goes by the observations."""
        every, flat = np.vstack([ends, x]), ends[0] == ends[1]
        low, high = np.where(flat, [every.min(axis=0), every.max(axis=0)], ends)
        low[list(factors)], high[list(factors)] = 0, 1
        return cls(low, np.where(high > low, high - low, np.inf))

    def __call__(self, points: Array) -> Array:
        return (points - self.low) / self.span


def condition(
    family: "Family", rivals: Sequence["Family"], context: Context, x: Array, y: Array
) -> Posterior:
    points = context.candidates if len(context.candidates) else np.zeros((1, x.shape[1]))
    ends = context.memo.get("ends", None, lambda: np.array([points.min(axis=0), points.max(axis=0)]))
    scaled = UnitScaler.of(ends, x, family.factors)
    if not informative(y):
        levels = {i: np.union1d(points[:, i], x[:, i]) for i in family.factors}
        return Provisional.of(partial(_with_corners, scaled, levels), x, y, context.labels)
    # In a fixed order, so that not even rounding depends on the order of the rows.
    order, data = np.lexsort([y, *x.T]), (x.tobytes() + y.tobytes(), family.factors)
    kind = Labels if context.labels else Numbers
    likelihood = context.memo.get("likelihood", data, lambda: kind(scaled(x[order]), y[order]))
    used = used_columns(family.name, family.features, context)
    if family.separate:
        # Families that differ only in which of their separate inputs are on share one search.
        group = [each for each in rivals if _search_of(each, context) == _search_of(family, context)]
        found = context.memo.get(
            "search", (data, group[0]), lambda: _search(group, context, likelihood), most=4
        )
        weighed = found[group.index(family)]
    else:
        weighed = _over_one_grid(
            family, used, likelihood, rivals.index(family) / len(rivals), 1 / len(rivals)
        )
    most = 2 if len(y) > MANY else 3 if len(rivals) > 16 else 10
    cycles = seasons.likeliest_cycles(weighed)
    # An input that never varies has an infinite span, and no period.
    period = float(scaled.span[used[0]] / cycles) if cycles and np.isfinite(scaled.span[used[0]]) else None
    return Mixture(family.name, likelihood, scaled, order, weighed, most, period)


def _with_corners(scaled: UnitScaler, levels: dict[int, Array], points: Array) -> Array:
    """Scaled points in which each factor's `levels` are equally far apart."""
    others = np.delete(scaled(points), list(levels), axis=1)
    return np.hstack([others, *(members.corners(points[:, i], each) for i, each in levels.items())])


def _over_one_grid(
    family: "Family", used: list[int], likelihood: Likelihood, done: float, share: float
) -> Weighed:
    x, y, factors, tried = likelihood.x, likelihood.y, tuple(family.factors), 0
    expected = {"linear": 1, "periodic": 430, "linear + periodic": 90, "smooth + periodic": 360}

    def weigh(member: Member) -> float:
        nonlocal tried
        tried += 1
        progress.report(
            "Weighing the families", done + share * min(tried / expected.get(family.kernel, 16), 1)
        )
        return likelihood.weigh(member)

    if family.kernel == "linear":
        line: Member = members.linear(used, factors)
        return Weighed([line], np.array([weigh(line)]))
    if family.kernel == "periodic":
        return seasons.alone(used[0], x, y, weigh)
    if family.kernel in SUMS:
        return seasons.on_trend(family.kernel == "smooth + periodic", used[0], x, y, weigh)

    def stationary(log_scale: float) -> Member:
        return Stationary(family.kernel, on * np.exp(-log_scale), factors)

    on = np.isin(np.arange(x.shape[1]), used)
    log_scales = np.linspace(np.log(0.004 if len(used) == 1 else 0.03), np.log(4 * np.sqrt(len(used))), 10)
    at, log_weights, error = grids.refine(
        log_scales, lambda node: weigh(stationary(node)), sparing=len(y) > MANY
    )
    return Weighed([stationary(node) for node in at], log_weights, error)


def _search_of(family: "Family", context: Context) -> tuple[str, Sequence[int], list[int], Sequence[int]]:
    """The kernel, the separate inputs, the other inputs in use, and the factors."""
    used = used_columns(family.name, family.features, context)
    return family.kernel, family.separate, [i for i in used if i not in family.separate], family.factors


def _search(group: Sequence["Family"], context: Context, likelihood: Likelihood) -> list[Weighed]:
    kernel, separate, rest, factors = _search_of(group[0], context)
    count, inputs = likelihood.x.shape

    def member(setting: strengths.Setting) -> Member:
        each, values = 1 / strengths.LENGTH_SCALES[list(setting)], np.zeros(inputs)
        values[list(separate)] = each[: len(separate)]
        values[list(rest)] = each[len(separate) :] / np.sqrt(max(len(rest), 1))
        return Stationary(kernel, values, tuple(factors))

    subsets = [
        (
            *(i in used_columns(family.name, family.features, context) for i in separate),
            *([True] if rest else []),
        )
        for family in group
    ]
    effort = int(np.clip(1e7 / count**2, 400, 2500) / (2 if context.labels else 1))
    weigh, sampled = likelihood.weigher(), 0.15 if count > MANY else 0.6
    found = strengths.integrate(subsets, lambda setting: weigh(member(setting)), effort, sampled)
    return [
        Weighed(list(map(member, settings)), log_weights, error) for settings, log_weights, error in found
    ]
