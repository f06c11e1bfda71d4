"""The posteriors of families: each a mixture of its members."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from amsel import progress, spacing
from amsel.caching import cached
from amsel.checks import Array
from amsel.covariance import blocks
from amsel.families import grids, members, strengths
from amsel.families.family import Family
from amsel.families.likelihoods import Fit, Labels, Likelihood, Numbers, Parts
from amsel.families.members import Member, Stationary
from amsel.hypothesis import Posterior

FEWEST_LABELS = 3
CYCLES = np.arange(1.5, 50.01, 0.25)  # of a periodic family, over the input's range
ROUGHNESS = (0.6, 2.0)  # a periodic family's length scales

Weighed = tuple[list[Member], Array]  # members, and their log evidence plus log prior weight


def informative(y: Array) -> bool:
    """Whether the observations can favour a family at all."""
    return len(y) >= FEWEST_LABELS and bool(np.ptp(y) > 0)


@dataclass(frozen=True, eq=False)
class Mixture:
    """A few members stand for all in predictions, and those are reduced to one Gaussian."""

    name: str
    likelihood: Likelihood
    scaled: Callable[[Array], Array]
    weighed: Weighed
    most: int

    @cached
    def log_evidence(self) -> float:
        return float(logsumexp(self.weighed[1]))

    @cached
    def _fits(self) -> tuple[list[float], list[Fit]]:
        kept, weights = grids.thin(softmax(self.weighed[1]), self.most)
        return weights.tolist(), [self.likelihood.fit(self.weighed[0][i]) for i in kept]

    def predict(self, points: Array) -> tuple[Array, Array, Array]:
        pieces, (weights, fits) = [], self._fits
        for block in blocks(len(points)):
            progress.report(f"Predicting: {self.name}", block.start / len(points))
            at = self.scaled(points[block])
            pieces.append(self.likelihood.moments(Parts.joined(weights, [fit.predict(at) for fit in fits])))
        mean, variance, noise = np.hstack(pieces)
        return mean, variance, noise

    def between(self, a: Array, b: Array) -> Array:
        """For numbers: the function's covariance under the likeliest member."""
        weights, fits = self._fits
        return fits[int(np.argmax(weights))].between(self.scaled(a), self.scaled(b))  # type: ignore[attr-defined]

    def left_out(self) -> Parts:
        weights, fits = self._fits
        return Parts.joined(weights, [fit.left_out() for fit in fits])


@dataclass(frozen=True)
class Blank:
    """Any family, while the observations say nothing."""

    mean: float
    variance: float
    noise: float
    log_evidence: float = 0.0

    def predict(self, points: Array) -> tuple[Array, Array, Array]:
        ones = np.ones(len(points))
        return self.mean * ones, self.variance * ones, self.noise * ones

    def between(self, a: Array, b: Array) -> Array:
        return np.zeros((len(a), len(b)))


def learner(
    families: Sequence[Family], candidates: Array, labels: bool
) -> Callable[[Array, Array], tuple[Posterior, ...]]:
    low, span = candidates.min(axis=0), spacing.span_of(candidates)
    for family in families:
        if family.kernel == "periodic" and len(_used(family, len(low))) != 1:
            raise ValueError(f"The periodic family {family.name!r} takes one input. List it as features=[0].")

    def scaled(points: Array) -> Array:
        return (points - low) / span

    def learn(x: Array, y: Array) -> tuple[Posterior, ...]:
        if not informative(y):
            spread = float(y.var()) if len(y) and np.ptp(y) else 1.0
            blank = (
                Blank(0, 1, 1) if labels else Blank(float(y.mean()) if len(y) else 0, spread, spread / 100)
            )
            return (blank,) * len(families)
        # In a fixed order, so that not even rounding depends on the order of the rows.
        order = np.lexsort([y, *x.T])
        likelihood = (Labels if labels else Numbers)(scaled(x[order]), y[order])
        weighed = _with_strengths([family for family in families if family.separate], likelihood)
        for i, family in enumerate(families):
            if not family.separate:
                weighed[family] = _over_one_grid(family, likelihood, i / len(families), 1 / len(families))
        most = 2 if len(y) > 300 else 3 if len(families) > 16 else 10
        return tuple(Mixture(family.name, likelihood, scaled, weighed[family], most) for family in families)

    return learn


def _used(family: Family, inputs: int) -> list[int]:
    return list(range(inputs) if family.features is None else family.features)


def _over_one_grid(family: Family, likelihood: Likelihood, done: float, share: float) -> Weighed:
    inputs, tried = likelihood.x.shape[1], 0
    used = _used(family, inputs)

    def integrate(nodes: Array, member: Callable[[float], Member], passes: int = 1) -> Weighed:
        def weigh(node: float) -> float:
            nonlocal tried
            tried += 1
            progress.report("Weighing the families", done + share * min(tried / (passes * len(nodes) + 6), 1))
            return likelihood.weigh(member(node))

        at, log_weights = grids.refine(nodes, weigh)
        return [member(node) for node in at], log_weights - np.log(passes)

    def cyclic(roughness: float) -> Weighed:
        return integrate(
            np.log(CYCLES), lambda node: members.periodic(used[0], np.exp(node), roughness), len(ROUGHNESS)
        )

    if family.kernel == "linear":
        line: Member = members.linear(used)
        return [line], np.array([likelihood.weigh(line)])
    if family.kernel == "periodic":
        each = [cyclic(roughness) for roughness in ROUGHNESS]
        return [member for listed, _ in each for member in listed], np.concatenate(
            [weights for _, weights in each]
        )
    on = np.isin(np.arange(inputs), used)
    log_scales = np.linspace(np.log(0.004 if len(used) == 1 else 0.03), np.log(4 * np.sqrt(len(used))), 10)
    return integrate(log_scales, lambda node: Stationary(family.kernel, on * np.exp(-node)))


def _with_strengths(families: Sequence[Family], likelihood: Likelihood) -> dict[Family, Weighed]:
    """Families that differ only in which of their separate inputs are on share one search."""
    groups: dict[tuple[str, tuple[int, ...], tuple[int, ...]], list[Family]] = {}
    for family in families:
        rest = tuple(i for i in _used(family, likelihood.x.shape[1]) if i not in family.separate)
        groups.setdefault((family.kernel, tuple(family.separate), rest), []).append(family)
    return {
        family: weighed
        for key, group in groups.items()
        for family, weighed in zip(group, _search(group, *key, likelihood), strict=True)
    }


def _search(
    group: Sequence[Family],
    kernel: str,
    separate: tuple[int, ...],
    rest: tuple[int, ...],
    likelihood: Likelihood,
) -> list[Weighed]:
    count, inputs = likelihood.x.shape

    def member(setting: strengths.Setting) -> Member:
        each, values = 1 / strengths.LENGTH_SCALES[list(setting)], np.zeros(inputs)
        values[list(separate)] = each[: len(separate)]
        values[list(rest)] = each[len(separate) :] / np.sqrt(max(len(rest), 1))
        return Stationary(kernel, values)

    subsets = [(*(i in _used(family, inputs) for i in separate), *[True] * bool(rest)) for family in group]
    effort = int(np.clip(1e7 / count**2, 400, 2500) / (2 if isinstance(likelihood, Labels) else 1))
    found = strengths.integrate(subsets, lambda setting: likelihood.weigh(member(setting)), effort)
    return [([member(setting) for setting in settings], log_weights) for settings, log_weights in found]
