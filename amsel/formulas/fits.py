"""A formula given the observations: its likelihood, its predictions and its parameters' posterior."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from amsel._util import keyed
from amsel._util.caching import cached
from amsel._util.checks import LARGEST, Array
from amsel._util.spacing import blocks
from amsel.formulas import sampler
from amsel.formulas.estimates import Estimate
from amsel.formulas.priors import Interval, Prior, is_fixed
from amsel.formulas.sampler import Sample
from amsel.gp.left_out import LeftOut

NOISE = "noise"  # its name among the parameters
LOWEST_SHARE = np.array(1e-15)  # of a prior's quantiles that are used
CURVES = 512  # that stand for the posterior in predictions


@dataclass(frozen=True, eq=False)
class Model:
    """`function` of the inputs in `columns`, and of parameters with `priors`. Each one that is not fixed is a
    quantile of its prior, Φ(z), so that the sampler sees standard normal numbers z."""

    function: Callable[[Mapping[str, Any]], Any]
    columns: Mapping[str, int]
    priors: Mapping[str, Prior]
    labels: bool

    @cached
    def unknown(self) -> list[str]:
        return [name for name, prior in self.priors.items() if not is_fixed(prior)]

    def parameters(self, z: Array) -> dict[str, Array]:
        """(S, d) → each of shape (S, 1)."""
        shares = dict(zip(self.unknown, ndtr(z.T).clip(LOWEST_SHARE, 1 - LOWEST_SHARE), strict=True))
        fixed = np.zeros(len(z))
        return {name: prior.quantile(shares.get(name, fixed))[:, None] for name, prior in self.priors.items()}

    def curves(self, parameters: Mapping[str, Array], x: Array) -> Array:
        """The formula's values, shape (S, N), with NaN where it is undefined. A chance is defined from 0 to 1."""
        with np.errstate(all="ignore"):
            values = self.function({**parameters, **{name: x[:, i] for name, i in self.columns.items()}})
            defined = (values >= 0) & (values <= 1) if self.labels else np.abs(values) <= LARGEST
        count = max(map(len, parameters.values()), default=1)
        return np.broadcast_to(np.where(defined, values, np.nan), (count, len(x)))

    def log_densities(self, parameters: Mapping[str, Array], x: Array, y: Array) -> Array:
        """log p(y | parameters) of each observation, shape (S, n)."""
        curves = self.curves(parameters, x)
        with np.errstate(divide="ignore"):
            if self.labels:
                return np.log(np.where(y == 1, curves, 1 - curves))
        return -0.5 * ((y - curves) / parameters[NOISE]) ** 2 - np.log(np.sqrt(2 * np.pi) * parameters[NOISE])

    def draw(self, x: Array, rng: np.random.Generator) -> dict[str, Array]:
        """Parameters from the prior, for which the formula is defined at all of x."""
        drawn = self.parameters(rng.standard_normal((256, len(self.unknown))))
        defined = np.flatnonzero(np.isfinite(self.curves(drawn, x)).all(axis=1))
        if not len(defined):
            what = "leaves 0 to 1, so is no chance," if self.labels else "is undefined"
            raise ValueError(
                f"The true formula {what} somewhere in the input's range. Change it, or its ranges."
            )
        return {name: values[defined[:1]] for name, values in drawn.items()}

    def latent(self, curves: Array) -> Array:
        """A chance p as the function whose sign, under noise of sd 1, is the label: Φ⁻¹(p)."""
        return ndtri(curves.clip(1e-12, 1 - 1e-12)) if self.labels else curves


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    x: Array
    y: Array
    sample: Sample

    @property
    def log_evidence(self) -> float:
        return self.sample.log_evidence

    @cached
    def drawn(self) -> dict[str, Array]:
        """Parameters from the posterior, of equal weight."""
        return self.model.parameters(self.sample.z[self.sample.resampled(CURVES)])

    def predict(self, points: Array) -> tuple[Array, Array, Array]:
        """One Gaussian with the curves' mean and variance. For labels, it has their mean chance of class 1."""
        mean, variance = np.hstack([self._moments(points[block]) for block in blocks(len(points), 4096)])
        if self.model.labels:
            return self.model.latent(mean) * np.sqrt(1 + variance), variance, np.ones(len(points))
        return mean, variance, np.full(len(points), np.mean(self.drawn[NOISE] ** 2))

    def between(self, a: Array, b: Array) -> Array:
        left, right = (_centred(self.model.latent(self.model.curves(self.drawn, each)))[1] for each in (a, b))
        return left.T @ right / len(left)

    def left_out(self) -> LeftOut:
        curves = np.nan_to_num(self.model.curves(self.drawn, self.x))
        weights = np.full(len(curves), 1 / len(curves))
        if self.model.labels:
            return LeftOut.of_labels(weights, curves, self.y)
        log_density = self.model.log_densities(self.drawn, self.x, self.y)
        return LeftOut(weights, curves, log_density, ndtr((self.y - curves) / self.drawn[NOISE]))

    def estimates(self) -> dict[str, Estimate]:
        """Of each parameter, and of the noise if it is unknown."""
        found = {}
        for name, prior in self.model.priors.items():
            shares = np.zeros(5)
            if name in self.model.unknown:
                z = self.sample.z[:, self.model.unknown.index(name)]
                levels = [0.5, 0.025, 0.975, 0.05, 0.95]
                shares = ndtr(np.quantile(z, levels, weights=self.sample.weights, method="inverted_cdf"))
            elif name == NOISE:
                continue
            # It piles up if it is near an end, and about as dense there as at its median: the 5% point of a
            # flat density is at 0.1 of the median's distance, and that of a normal one sd from the end at 0.13.
            near, nearest = (shares[0], shares[3]) if shares[0] < 0.5 else (1 - shares[0], 1 - shares[4])
            bounded = isinstance(prior, Interval) and not is_fixed(prior)
            median, low, high = prior.quantile(shares[:3]).tolist()
            found[name] = Estimate(median, low, high, bool(bounded and near < 0.2 and nearest <= 0.14 * near))
        return found

    def _moments(self, points: Array) -> Array:
        """The curves' mean, and the latent function's variance. Where none is defined, they are those of y."""
        curves = self.model.curves(self.drawn, points)
        defined = np.isfinite(curves).sum(axis=0)
        variance = (_centred(self.model.latent(curves))[1] ** 2).sum(axis=0) / np.maximum(defined, 1)
        otherwise = [[self.y.mean()], [self.y.var()]] if len(self.y) else [[0.5], [1.0]]
        return np.where(defined, [_centred(curves)[0], variance], otherwise)


def _centred(curves: Array) -> tuple[Array, Array]:
    """The mean of the curves that are defined, and each one's distance from it; that of the others is 0."""
    defined = np.isfinite(curves)
    mean = np.where(defined, curves, 0).sum(axis=0) / np.maximum(defined.sum(axis=0), 1)
    return mean, np.where(defined, curves - mean, 0)


def condition(model: Model, seed: int, x: Array, y: Array) -> Fit:
    """The result depends on the seed and on the set of observations, and not on their order."""
    order = np.lexsort([y, *x.T])

    def log_likelihood(z: Array) -> Array:
        parameters, total = model.parameters(z), np.zeros(len(z))
        for block in blocks(len(y), 64):
            total += model.log_densities(parameters, x[order[block]], y[order[block]]).sum(axis=1)
        return np.where(np.isnan(total), -np.inf, total)

    rng = np.random.default_rng([seed, 0, keyed.SAMPLER])
    return Fit(model, x, y, sampler.integrate(log_likelihood, len(model.unknown), rng))
