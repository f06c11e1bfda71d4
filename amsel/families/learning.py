"""From a family and the observations to its posterior."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np

from amsel._util import progress
from amsel._util.checks import Array
from amsel.families import length_scales, members, periods
from amsel.families.default_process import DefaultProcess
from amsel.families.gaussian_likelihood import GaussianLikelihood
from amsel.families.members import FamilySpec, Member, WeightedMembers
from amsel.families.mixture import Likelihood, Mixture
from amsel.families.probit_likelihood import ProbitLikelihood
from amsel.hypothesis import Context, Posterior

FEWEST_OBSERVATIONS = 3
MANY_RIVALS = 16
# About how many members a family tries, for the progress bar. With a stationary kernel it is 16.
USUAL_MEMBERS = {"linear": 1, "periodic": 430, "linear + periodic": 90, "smooth + periodic": 360}


def has_enough_data(y: Array) -> bool:
    """Whether the observations can favour a family at all."""
    return len(y) >= FEWEST_OBSERVATIONS and bool(np.ptp(y) > 0)


@dataclass(frozen=True, eq=False)
class UnitScaler:
    """Takes each input to 0–1. A factor keeps its codes, and an input that never varies becomes 0."""

    low: Array
    span: Array

    @classmethod
    def of(cls, ends: Array, x: Array, factors: Sequence[int]) -> "UnitScaler":
        """By the candidates' `ends`, shape (2, D). An input that is constant among them goes by the observations."""
        every = np.vstack([ends, x])
        low, high = np.where(ends[0] == ends[1], [every.min(axis=0), every.max(axis=0)], ends)
        low[list(factors)] = 0
        high[list(factors)] = 1
        return cls(low, np.where(high > low, high - low, np.inf))

    def __call__(self, points: Array) -> Array:
        return (points - self.low) / self.span

    def with_one_hot(self, levels: dict[int, Array], points: Array) -> Array:
        """Scaled points, with a column for each of a factor's `levels`."""
        others = np.delete(self(points), list(levels), axis=1)
        return np.hstack([others, *(members.one_hot(points[:, i], each) for i, each in levels.items())])


def condition(
    family: FamilySpec, rivals: list[FamilySpec], context: Context, x: Array, y: Array
) -> Posterior:
    points = context.candidates if len(context.candidates) else np.zeros((1, x.shape[1]))
    ends = context.memo.get("ends", None, lambda: np.array([points.min(axis=0), points.max(axis=0)]))
    scaler = UnitScaler.of(ends, x, family.factors)
    if not has_enough_data(y):
        levels = {i: np.union1d(points[:, i], x[:, i]) for i in family.factors}
        return DefaultProcess.of(partial(scaler.with_one_hot, levels), x, y, context.labels)

    order = np.lexsort([y, *x.T])  # so that not even rounding depends on the order of the rows
    key = (x.tobytes() + y.tobytes(), family.factors)
    kind = ProbitLikelihood if context.labels else GaussianLikelihood
    likelihood = context.memo.get("likelihood", key, lambda: kind(scaler(x[order]), y[order]))
    if family.separate:
        group = length_scales.searched_with(family, rivals)
        search = partial(length_scales.separate, group, likelihood)
        weighted = context.memo.get("search", (key, group[0].name), search, most=4)[group.index(family)]
    else:
        weighted = _integrate(family, rivals, likelihood, scaler, points)

    period = None
    cycles = periods.likeliest_cycles(weighted)
    if cycles and np.isfinite(span := scaler.span[family.columns[0]]):
        period = float(span / cycles)
    most_members = 3 if len(rivals) > MANY_RIVALS else 10  # that it can afford to predict with
    if len(y) > length_scales.MANY_OBSERVATIONS:
        most_members = 2
    return Mixture(family.name, likelihood, scaler, order, weighted, most_members, period)


def _integrate(
    family: FamilySpec,
    rivals: list[FamilySpec],
    likelihood: Likelihood,
    scaler: UnitScaler,
    candidates: Array,
) -> WeightedMembers:
    """Over the hyperparameters of a family with no separate length scales."""
    place = rivals.index(family)
    tried = count(1)

    def log_evidence(member: Member) -> float:
        done = min(next(tried) / USUAL_MEMBERS.get(family.kernel, 16), 1)
        progress.report("Weighing the families", (place + done) / len(rivals))
        return likelihood.log_marginal_likelihood(member)

    if family.kernel in members.STATIONARY:
        return length_scales.shared(family, likelihood.x, log_evidence)
    if family.kernel == "linear":
        line = members.linear(family.columns, family.factors)
        return WeightedMembers([line], np.array([log_evidence(line)]))
    if family.kernel == "periodic":
        return periods.without_trend(
            family.columns[0], likelihood.x, likelihood.y, scaler(candidates), log_evidence
        )
    smooth = family.kernel == "smooth + periodic"
    return periods.with_trend(smooth, family.columns[0], likelihood.x, likelihood.y, log_evidence)
