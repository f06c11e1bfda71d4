"""A member's evidence and predictions for measured numbers: `kriging`, summed over a grid of noise ratios λ."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax
from scipy.stats import t as student_t

from amsel._util.caching import cached
from amsel._util.checks import Array
from amsel.families.kriging import Kriging, estimate_by_tridiagonal, log_evidence
from amsel.families.members import Member, Stationary
from amsel.families.quadrature import thin
from amsel.gp.left_out import LeftOut

FINE_GRID_ABOVE = 100  # observations: the posterior of λ narrows as they grow
TRIDIAGONAL_ABOVE = 120  # observations
MOST_RATIOS = 12  # kept for predictions


def noise_ratio_prior(fine: bool) -> tuple[Array, Array]:
    """The grid of λ, and its log prior. The noise's sd is about a tenth of the amplitude, within a factor of e²."""
    log_ratios = np.arange(-18, 6.01, 0.125 if fine else 0.5)
    return np.exp(log_ratios), log_softmax(-0.5 * ((log_ratios - np.log(0.01)) / 4) ** 2)


@dataclass(frozen=True, eq=False)
class GaussianLikelihood:
    x: Array
    y: Array

    @cached
    def noise_prior(self) -> tuple[Array, Array]:
        return noise_ratio_prior(fine=len(self.y) > FINE_GRID_ABOVE)

    def log_marginal_likelihood(self, member: Member) -> float:
        ratios, log_prior = self.noise_prior
        if isinstance(member, Stationary) and len(self.y) > TRIDIAGONAL_ABOVE:
            estimate = estimate_by_tridiagonal(member.between(self.x, self.x), self.y, ratios)
        else:
            estimate = Kriging(*member.eigendecomposition(self.x), self.y, ratios).estimate
        by_ratio = log_evidence(len(self.y), estimate.sum_of_squares, estimate.log_det)
        return float(np.logaddexp.reduce(log_prior + by_ratio))

    def condition(self, member: Member) -> "GaussianMemberPosterior":
        kriging, posterior = self._over_ratios(member)
        kept, weights = thin(posterior, MOST_RATIOS)
        thinned = Kriging(kriging.eigenvalues, kriging.eigenvectors, self.y, kriging.noise_ratios[kept])
        return GaussianMemberPosterior(member, self.x, thinned, weights)

    def expected_log_likelihood(self, member: Member) -> float:
        kriging, posterior = self._over_ratios(member)
        return float(posterior @ kriging.expected_log_likelihood)

    def _over_ratios(self, member: Member) -> tuple[Kriging, Array]:
        """The model at every λ, and the posterior of λ."""
        ratios, log_prior = self.noise_prior
        kriging = Kriging(*member.eigendecomposition(self.x), self.y, ratios)
        return kriging, softmax(log_prior + kriging.log_evidence)


@dataclass(frozen=True, eq=False)
class GaussianMemberPosterior:
    """For each λ a Student t process, which is used through its mean and covariance."""

    member: Member
    x: Array
    kriging: Kriging
    weights: Array  # of its noise ratios

    def predict(self, points: Array) -> tuple[Array, Array, Array]:
        """For each λ: the mean, the function's variance and the noise variance."""
        y = self.kriging.y
        inverse = self.kriging.inverse_eigenvalues
        estimate = self.kriging.estimate
        cross, left_to_level = self._project(points)
        # With k the covariances of a point with the observations, the mean is kᵀC⁻¹y + (1 − kᵀC⁻¹1) μ.
        from_data = (inverse * ((y - y.mean()) @ self.kriging.eigenvectors)) @ cross
        mean = y.mean() + from_data + left_to_level * estimate.level[:, None]
        # The prior's variance, less what the observations explain, plus what the unknown level adds.
        variance = self.member.diagonal(points) - inverse @ cross**2
        variance += left_to_level**2 / estimate.precision[:, None]
        variance = self._signal_variance[:, None] * np.maximum(variance, 0)
        noise_variance = np.outer(self._signal_variance * self.kriging.noise_ratios, np.ones(len(points)))
        return mean, variance, noise_variance

    def between(self, a: Array, b: Array) -> Array:
        """The function's covariance, averaged over λ. It has the same three terms as the variance in `predict`."""
        scales = self.weights * self._signal_variance
        cross_a, level_a = self._project(a)
        cross_b, level_b = self._project(b)
        covariance = scales.sum() * self.member.between(a, b)
        covariance -= (cross_a.T * (scales @ self.kriging.inverse_eigenvalues)) @ cross_b
        covariance += (level_a.T * scales / self.kriging.estimate.precision) @ level_b
        return covariance

    def left_out(self) -> LeftOut:
        y = self.kriging.y
        residuals = self.kriging.left_out_residuals
        scales = self.kriging.left_out_scales
        log_density = student_t.logpdf(residuals, len(y) - 2, scale=scales)
        quantile = student_t.cdf(residuals, len(y) - 2, scale=scales)
        return LeftOut(self.weights, y - residuals, log_density, quantile)

    @property
    def _signal_variance(self) -> Array:
        """The posterior mean of s². With three observations that is infinite, so the divisor stays at 1."""
        return self.kriging.estimate.sum_of_squares / max(len(self.x) - 3, 1)

    def _project(self, points: Array) -> tuple[Array, Array]:
        """For each point: k in the basis of the eigenvectors (r, N), and 1 − kᵀC⁻¹1 (R, N)."""
        cross = self.kriging.eigenvectors.T @ self.member.between(self.x, points)
        ones = self.kriging.eigenvectors.sum(axis=0)
        return cross, 1 - (self.kriging.inverse_eigenvalues * ones) @ cross
