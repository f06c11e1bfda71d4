"""The posteriors of families: each a mixture of its members."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax
from sklearn.gaussian_process.kernels import Matern

from amsel._util import progress
from amsel._util.caching import cached
from amsel._util.checks import Array, Indices
from amsel._util.spacing import blocks
from amsel.families import grids
from amsel.families.likelihoods import Likelihood, MemberPosterior, Predictions
from amsel.families.members import Weighed
from amsel.gp import classification, regression
from amsel.gp.covariance import Covariance
from amsel.gp.left_out import LeftOut

NEGLIGIBLE = 1e-3  # the share of a posterior that its expected log likelihood may leave out


@dataclass(frozen=True, eq=False)
class Mixture:
    """A few members stand for all in predictions, and those are reduced to one Gaussian."""

    name: str
    likelihood: Likelihood
    scaled: Callable[[Array], Array]
    order: Indices  # in which the likelihood holds the observations
    weighed: Weighed
    most: int
    period: float | None = None  # in the input's own unit

    @cached
    def log_evidence(self) -> float:
        return float(logsumexp(self.weighed.log_weights))

    @property
    def error(self) -> float:
        return self.weighed.error

    @cached
    def expected_log_likelihood(self) -> float:
        """Over nearly all members: the few that serve for predictions are too coarse a sample for this."""
        weights = softmax(self.weighed.log_weights)
        lightest_first = np.argsort(weights, kind="stable")
        kept = lightest_first[np.cumsum(weights[lightest_first]) > NEGLIGIBLE]
        by_member = []
        for done, i in enumerate(kept):
            progress.report(f"Measuring the fit: {self.name}", done / len(kept))
            by_member.append(self.likelihood.expected_log_likelihood(self.weighed.members[i]))
        return float(np.average(by_member, weights=weights[kept]))

    @cached
    def _fits(self) -> tuple[list[float], list[MemberPosterior]]:
        kept, weights = grids.thin(softmax(self.weighed.log_weights), self.most)
        fits = []
        for done, i in enumerate(kept):
            progress.report(f"Fitting: {self.name}", done / len(kept))
            fits.append(self.likelihood.fit(self.weighed.members[i]))
        return weights.tolist(), fits

    def predict(self, points: Array) -> tuple[Array, Array, Array]:
        pieces, (weights, fits) = [], self._fits
        for block in blocks(len(points)):
            progress.report(f"Predicting: {self.name}", block.start / len(points))
            at = self.scaled(points[block])
            pieces.append(
                self.likelihood.moments(Predictions.joined(weights, [fit.predict(at) for fit in fits]))
            )
        mean, variance, noise = np.hstack(pieces)
        return mean, variance, noise

    def between(self, a: Array, b: Array) -> Array:
        """The covariance of the function (for labels, the latent one): the mean of the members' covariances, plus
        the covariance of their means."""
        (weights, fits), a, b = self._fits, self.scaled(a), self.scaled(b)
        left, right = (Predictions.joined(weights, [fit.predict(at) for fit in fits]) for at in (a, b))
        total = (left.deviations.T * left.weights) @ right.deviations
        for weight, fit in zip(weights, fits, strict=True):
            total += weight * fit.between(a, b)
        return total

    def left_out(self) -> LeftOut:
        weights, fits = self._fits
        parts, back = LeftOut.joined(weights, [fit.left_out() for fit in fits]), np.argsort(self.order)
        return LeftOut(
            parts.weights, parts.expected[:, back], parts.log_density[:, back], parts.quantile[:, back]
        )


@dataclass(frozen=True, eq=False)
class Provisional:
    """Any family, while the observations cannot favour one: a plain Gaussian process through them, with no evidence.

    The observations do not count yet, so there is no fit and no complexity either.
    """

    posterior: regression.Regression | classification.Classification
    scaled: Callable[[Array], Array]
    level: float = 0.0
    log_evidence: float = 0.0
    expected_log_likelihood: float = 0.0
    period: float | None = None

    @classmethod
    def of(cls, scaled: Callable[[Array], Array], x: Array, y: Array, labels: bool) -> "Provisional":
        amplitude = 3.0 if labels else float(np.ptp(y) or abs(y[0]) or 1) if len(y) else 1.0
        covariance = Covariance(amplitude**2 * Matern(0.3 * np.sqrt(x.shape[1]), nu=2.5), None, x[:0])
        if labels:
            return cls(classification.condition(covariance, scaled(x), y), scaled)
        level = float(y.mean()) if len(y) else 0.0
        return cls(regression.condition(covariance, amplitude / 10, scaled(x), y - level), scaled, level)

    def predict(self, points: Array) -> tuple[Array, Array, Array]:
        mean, variance, noise = self.posterior.predict(self.scaled(points))
        return self.level + mean, variance, noise

    def between(self, a: Array, b: Array) -> Array:
        return self.posterior.between(self.scaled(a), self.scaled(b))
