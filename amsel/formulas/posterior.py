"""A formula given the observations: its evidence, and what it predicts."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, ndtr, softmax

from amsel._util.caching import Memo, cached
from amsel._util.checks import Array
from amsel._util.spacing import blocks
from amsel.formulas import sampler
from amsel.formulas.bound import BoundFormula
from amsel.formulas.likelihood import FormulaLikelihood, log_prior
from amsel.formulas.sampler import Sample
from amsel.gp.left_out import LeftOut

CURVES = 512  # that stand for the posterior in predictions


@dataclass(frozen=True, eq=False)
class FormulaPosterior:
    model: BoundFormula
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
        return self.model.parameters(self.sample.z[self.sample.resampled(CURVES)])

    def curves(self, points: Array) -> Array:
        """Those of the `drawn` parameters, shape (CURVES, N), with NaN where one is undefined."""
        return np.broadcast_to(self.model.curves(self.drawn, points), (CURVES, len(points)))

    def predict(self, points: Array) -> tuple[Array, Array, Array]:
        """One Gaussian with the curves' mean and variance. For labels, it has their mean chance of class 1."""
        mean, variance, noise = np.hstack(
            [self._moments(points[block]) for block in blocks(len(points), 4096)]
        )
        if self.model.labels:  # since E Φ(f) = Φ(mean / √(1 + variance))
            return self.model.latent(mean) * np.sqrt(1 + variance), variance, np.ones(len(points))
        return mean, variance, noise

    def between(self, a: Array, b: Array) -> Array:
        left, right = (_centred(self.model.latent(self.curves(each)))[1] for each in (a, b))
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
        """How well it can fit, whatever its parameters cost."""
        return float((self.likelihood.log_joint(self.sample.z) - log_prior(self.sample.z)).max())

    @cached
    def leverages(self) -> Array:
        """How closely the curve follows each observation: from 0 to 1, where it alone decides the curve there."""
        return self.curves(self.x).var(axis=0) / self.noise_sd**2

    def without(self, *rows: int) -> "FormulaPosterior":
        """The fit to all observations but these."""

        def refit() -> FormulaPosterior:
            return condition(self.model, self.seed, np.delete(self.x, rows, axis=0), np.delete(self.y, rows))

        return self._refits.get("without", rows, refit, most=32)

    def left_out(self) -> LeftOut:
        """Dividing each curve's weight by an observation's density takes that observation out. This fails for one
        that has drawn all curves to itself, and the formula is then fitted again without it."""
        curves = self.curves(self.x)
        weights = softmax(-self.model.log_densities(self.drawn, curves, self.y), axis=0)
        found = self._judged(self.x, self.y, weights)
        # Over 1 if the leverage is over ½, or under an eighth of the curves effectively remain.
        pull = np.maximum(2 * self.leverages, CURVES * (weights**2).sum(axis=0) / 8)
        for index in np.argsort(-pull)[: min((pull > 1).sum(), 2 * len(self.model.unknown))]:
            found[:, [index]] = self.without(index)._judged(
                self.x[[index]], self.y[[index]], np.ones((CURVES, 1))
            )
        expected, log_density, quantile = found[:, None]
        if self.model.labels:
            return LeftOut.of_labels(np.ones(1), expected, self.y)
        return LeftOut(np.ones(1), expected, log_density, quantile)

    @cached
    def _observed_moments(self) -> Array:
        return self._moments(self.x)

    @cached
    def _refits(self) -> Memo:
        return Memo()

    def _judged(self, x: Array, y: Array, weights: Array) -> Array:
        """Under the curves with `weights` (CURVES, n): each y's prediction, log density and quantile, (3, n)."""
        curves = self.curves(x)
        weights = np.where(np.isnan(curves), 1e-300, weights)
        weights, curves = weights / weights.sum(axis=0), np.nan_to_num(curves)
        log_density = logsumexp(self.model.log_densities(self.drawn, curves, y), axis=0, b=weights)
        quantiles = ndtr((y - curves) / np.sqrt(self.model.noise_variance(self.drawn, curves)))
        if self.model.labels:
            predicted = (weights * curves).sum(axis=0)
        else:  # a few curves can run off far enough to decide a mean
            predicted = np.quantile(curves, 0.5, axis=0, weights=weights, method="inverted_cdf")
        return np.array([predicted, log_density, (weights * quantiles).sum(axis=0)])

    def _moments(self, points: Array) -> Array:
        """The curves' mean, the latent function's variance and the noise's. Where no curve is defined, the first
        two are those of y."""
        curves = self.curves(points)
        defined, mean = np.isfinite(curves), _centred(curves)[0]
        variance = (_centred(self.model.latent(curves))[1] ** 2).sum(axis=0) / np.maximum(
            defined.sum(axis=0), 1
        )
        noise = self.model.noise_variance(self.drawn, np.where(defined, curves, mean)).mean(axis=0)
        otherwise = [[self.y.mean()], [self.y.var()]] if len(self.y) else [[0.5], [1.0]]
        return np.vstack([np.where(defined.any(axis=0), [mean, variance], otherwise), noise + 0 * mean])


def condition(model: BoundFormula, seed: int, x: Array, y: Array) -> FormulaPosterior:
    likelihood = FormulaLikelihood.of(model, x, y)
    return FormulaPosterior(model, seed, x, y, likelihood, sampler.integrate(likelihood, seed))


def _centred(curves: Array) -> tuple[Array, Array]:
    """The mean of the curves that are defined, and each one's distance from it; that of the others is 0."""
    defined = np.isfinite(curves)
    mean = np.where(defined, curves, 0).sum(axis=0) / np.maximum(defined.sum(axis=0), 1)
    return mean, np.where(defined, curves - mean, 0)
