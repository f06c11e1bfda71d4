"""A formula given the observations: its evidence, and what it predicts."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, ndtr, softmax

from amsel._util.caching import Memo, cached
from amsel._util.checks import Array, Mask
from amsel._util.spacing import blocks
from amsel.formulas import sampler
from amsel.formulas.bound import BoundFormula
from amsel.formulas.likelihood import FormulaLikelihood, log_prior
from amsel.formulas.sampler import Sample
from amsel.gp.left_out import LeftOut

CURVES = 512  # draws that stand for the posterior in predictions


@dataclass(frozen=True, eq=False)
class FormulaPosterior:
    formula: BoundFormula
    seed: int
    x: Array
    y: Array
    likelihood: FormulaLikelihood
    sample: Sample

    @property
    def log_evidence(self) -> float:
        return self.sample.log_evidence

    @property
    def expected_log_likelihood(self) -> float:
        return self.sample.expected_log_likelihood

    @property
    def error(self) -> float:
        return self.sample.error

    @property
    def defined(self) -> bool:
        """Whether the formula has a value at every observed point, for some parameters."""
        return self.log_evidence > -np.inf

    @cached
    def drawn(self) -> dict[str, Array]:
        """Parameters from the posterior, of equal weight."""
        return self.formula.parameters(self.sample.draws(CURVES))

    def curves(self, points: Array) -> Array:
        """Those of the `drawn` parameters, shape (CURVES, N), with NaN where one is undefined."""
        return np.broadcast_to(self.formula.curves(self.drawn, points), (CURVES, len(points)))

    def predict(self, points: Array) -> tuple[Array, Array, Array]:
        """One Gaussian with the curves' mean and variance. For labels, it has their mean chance of class 1."""
        parts = [self._moments(points[block]) for block in blocks(len(points), 4096)]
        mean, variance, noise = np.hstack(parts)
        if self.formula.labels:  # since E Φ(f) = Φ(mean / √(1 + variance))
            return self.formula.latent(mean) * np.sqrt(1 + variance), variance, np.ones(len(points))
        return mean, variance, noise

    def between(self, a: Array, b: Array) -> Array:
        """The latent function's posterior covariance: (A, D), (B, D) → (A, B)."""
        left, right = (_centred(self.formula.latent(self.curves(points))) for points in (a, b))
        return left.T @ right / CURVES

    @cached
    def residuals(self) -> Array:
        """Each observation less the mean curve, in sd of the noise there."""
        return (self.y - self._observed_moments[0]) / self.noise_sd

    @cached
    def noise_sd(self) -> Array:
        """At each observation."""
        return np.sqrt(self._observed_moments[2])

    @cached
    def best_log_likelihood(self) -> float:
        """The highest among the sample's points."""
        return float((self.likelihood.log_joint(self.sample.z) - log_prior(self.sample.z)).max())

    @cached
    def leverages(self) -> Array:
        """The hat matrix's diagonal, from 0 to 1. At 1, an observation alone decides the curve at its point."""
        return self.curves(self.x).var(axis=0) / self.noise_sd**2

    def without(self, *rows: int) -> "FormulaPosterior":
        """The posterior given all observations but these."""

        def refit() -> FormulaPosterior:
            return condition(
                self.formula, self.seed, np.delete(self.x, rows, axis=0), np.delete(self.y, rows)
            )

        return self._refits.get("without", rows, refit, most=32)

    def left_out(self) -> LeftOut:
        """Leave-one-out predictions by importance sampling: a curve's weight is 1 / its density at the observation.

        That fails for an influential observation, so the formula is then fitted again without it. An observation is
        influential if its leverage is over ½, or if its weights leave an effective eighth of the curves or less.
        """
        weights = softmax(-self.formula.log_densities(self.drawn, self.curves(self.x), self.y), axis=0)
        found = self._predictive(self.x, self.y, weights)
        influence = np.maximum(2 * self.leverages, CURVES * (weights**2).sum(axis=0) / 8)
        refits = min((influence > 1).sum(), 2 * len(self.formula.unknown))
        for index in np.argsort(-influence)[:refits]:
            others = self.without(index)
            found[:, [index]] = others._predictive(self.x[[index]], self.y[[index]], np.ones((CURVES, 1)))
        expected, log_density, quantile = found[:, None]
        if self.formula.labels:
            return LeftOut.of_labels(np.ones(1), expected, self.y)
        return LeftOut(np.ones(1), expected, log_density, quantile)

    @cached
    def _observed_moments(self) -> Array:
        return self._moments(self.x)

    @cached
    def _refits(self) -> Memo:
        return Memo()

    def _predictive(self, x: Array, y: Array, weights: Array) -> Array:
        """Under the curves with `weights` (CURVES, n): each y's prediction, log density and quantile, (3, n)."""
        curves = self.curves(x)
        weights = np.where(np.isnan(curves), 1e-300, weights)
        weights = weights / weights.sum(axis=0)
        curves = np.nan_to_num(curves)
        log_density = logsumexp(self.formula.log_densities(self.drawn, curves, y), axis=0, b=weights)
        quantiles = ndtr((y - curves) / np.sqrt(self.formula.noise_variance(self.drawn, curves)))
        if self.formula.labels:
            predicted = (weights * curves).sum(axis=0)
        else:  # the median, since a few wild curves can dominate a mean
            predicted = np.quantile(curves, 0.5, axis=0, weights=weights, method="inverted_cdf")
        return np.array([predicted, log_density, (weights * quantiles).sum(axis=0)])

    def _moments(self, points: Array) -> Array:
        """The curves' mean, the latent function's variance and the noise variance, shape (3, N). Where no curve is
        defined, the mean and variance of y stand in."""
        curves = self.curves(points)
        defined = np.isfinite(curves)
        mean = _mean(curves, defined)
        variance = _mean(_centred(self.formula.latent(curves)) ** 2, defined)
        noise = self.formula.noise_variance(self.drawn, np.where(defined, curves, mean)).mean(axis=0)
        fallback = [[self.y.mean()], [self.y.var()]] if len(self.y) else [[0.5], [1.0]]
        moments = np.where(defined.any(axis=0), [mean, variance], fallback)
        return np.vstack([moments, np.broadcast_to(noise, mean.shape)])


def condition(formula: BoundFormula, seed: int, x: Array, y: Array) -> FormulaPosterior:
    likelihood = FormulaLikelihood.of(formula, x, y)
    return FormulaPosterior(formula, seed, x, y, likelihood, sampler.integrate(likelihood, seed))


def _mean(values: Array, defined: Mask) -> Array:
    """Over the curves that are defined, and 0 where none is."""
    return np.where(defined, values, 0).sum(axis=0) / np.maximum(defined.sum(axis=0), 1)


def _centred(curves: Array) -> Array:
    """Each curve less their mean, and 0 where it is undefined."""
    defined = np.isfinite(curves)
    return np.where(defined, curves - _mean(curves, defined), 0)
