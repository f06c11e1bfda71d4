"""A family's posterior: a mixture of its members."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, ndtr, ndtri, softmax

from amsel._util import progress
from amsel._util.caching import cached
from amsel._util.checks import Array, Indices
from amsel._util.spacing import blocks
from amsel.families.gaussian_likelihood import GaussianLikelihood, GaussianMemberPosterior
from amsel.families.members import WeightedMembers
from amsel.families.probit_likelihood import ProbitLikelihood, ProbitMemberPosterior
from amsel.families.quadrature import thin
from amsel.gp.left_out import LeftOut

NEGLIGIBLE = 1e-3  # the share of a posterior that its expected log likelihood may leave out

Likelihood = GaussianLikelihood | ProbitLikelihood


@dataclass(frozen=True, eq=False)
class Mixture:
    """Predictions use at most `most_members` of the members, and are reduced to one Gaussian."""

    name: str
    likelihood: Likelihood
    scaler: Callable[[Array], Array]
    order: Indices  # in which the likelihood holds the observations
    weighted: WeightedMembers
    most_members: int
    period: float | None = None  # in the input's own unit

    @cached
    def log_evidence(self) -> float:
        return float(logsumexp(self.weighted.log_weights))

    @property
    def error(self) -> float:
        return self.weighted.error

    @cached
    def expected_log_likelihood(self) -> float:
        """Over nearly all members: the few that serve for predictions are too coarse a sample for this."""
        weights = softmax(self.weighted.log_weights)
        lightest_first = np.argsort(weights, kind="stable")
        kept = lightest_first[np.cumsum(weights[lightest_first]) > NEGLIGIBLE]
        by_member = []
        for done, i in enumerate(kept):
            progress.report(f"Measuring the fit: {self.name}", done / len(kept))
            by_member.append(self.likelihood.expected_log_likelihood(self.weighted.members[i]))
        return float(np.average(by_member, weights=weights[kept]))

    def predict(self, points: Array) -> tuple[Array, Array, Array]:
        mean, variance, noise_variance = np.empty((3, len(points)))
        for block in blocks(len(points)):
            progress.report(f"Predicting: {self.name}", block.start / len(points))
            weights, means, variances, noise_variances = self._components(points[block])
            mean[block] = weights @ means
            # The law of total variance: the mean of the variances, plus the variance of the means.
            variance[block] = weights @ (variances + (means - mean[block]) ** 2)
            noise_variance[block] = weights @ noise_variances
            if isinstance(self.likelihood, ProbitLikelihood):
                # Move the latent mean to where it gives the mixture's probability of class 1.
                probability = np.clip(weights @ ndtr(means / np.sqrt(1 + variances)), 1e-15, 1 - 1e-15)
                mean[block] = ndtri(probability) * np.sqrt(1 + variance[block])
        return mean, variance, noise_variance

    def between(self, a: Array, b: Array) -> Array:
        """The (latent) function's covariance: that of the components' means, plus the mean of their own."""
        weights, means_a, _, _ = self._components(a)
        _, means_b, _, _ = self._components(b)
        total = ((means_a - weights @ means_a).T * weights) @ (means_b - weights @ means_b)
        for weight, posterior in zip(*self._posteriors, strict=True):
            total += weight * posterior.between(self.scaler(a), self.scaler(b))
        return total

    def left_out(self) -> LeftOut:
        weights, posteriors = self._posteriors
        parts = LeftOut.joined(weights, [each.left_out() for each in posteriors])
        told = np.argsort(self.order)  # back to the order in which the observations were told
        return LeftOut(
            parts.weights, parts.expected[:, told], parts.log_density[:, told], parts.quantile[:, told]
        )

    def _components(self, points: Array) -> tuple[Array, Array, Array, Array]:
        """The weights (C,) and predictions (C, N) of each member at each of its noise ratios or amplitudes."""
        member_weights, posteriors = self._posteriors
        weights = [weight * each.weights for weight, each in zip(member_weights, posteriors, strict=True)]
        means, variances, noise_variances = np.hstack(
            [each.predict(self.scaler(points)) for each in posteriors]
        )
        return np.concatenate(weights), means, variances, noise_variances

    @cached
    def _posteriors(self) -> tuple[Array, list[GaussianMemberPosterior | ProbitMemberPosterior]]:
        kept, weights = thin(softmax(self.weighted.log_weights), self.most_members)
        posteriors = []
        for done, i in enumerate(kept):
            progress.report(f"Fitting: {self.name}", done / len(kept))
            posteriors.append(self.likelihood.condition(self.weighted.members[i]))
        return weights, posteriors
