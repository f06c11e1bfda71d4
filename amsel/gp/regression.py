"""Exact Gaussian-process regression (Rasmussen and Williams 2006, Algorithm 2.1)."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack
from scipy.special import ndtr

from amsel._util.caching import cached
from amsel._util.checks import Array
from amsel.gp.covariance import Covariance
from amsel.gp.left_out import LeftOut

# Rounding errors reach this share of the prior variance for each observation. A smaller noise variance is raised to
# that, which keeps the Gram matrix positive definite and the predictive variance above zero.
ROUNDING = 8 * np.finfo(float).eps


@dataclass(frozen=True, eq=False)
class Regression:
    covariance: Covariance
    noise: float
    x: Array
    y: Array
    factor: Array  # L, with L Lᵀ = K + σ² I
    whitened: Array  # L⁻¹ y
    log_evidence: float

    @cached
    def expected_log_likelihood(self) -> float:
        """Σ log N(y_i | mean_i, σ²) − variance_i / (2σ²), from the function's posterior at the observed points."""
        if not len(self.y):
            return 0.0
        noise_variance = _noise_variance(self.noise, self.covariance.diagonal(self.x), len(self.y))
        # With C = K + σ² I: y − mean = σ² C⁻¹y, and variance_i = σ² − σ⁴ (C⁻¹)_ii. Unlike the differences that
        # `predict` takes, these keep their digits when σ is tiny.
        solved_y, precision = self._inverse_terms()
        residual = noise_variance * solved_y
        variance = noise_variance - noise_variance**2 * precision
        terms = np.log(2 * np.pi * noise_variance) + (residual**2 + variance) / noise_variance
        return float(-terms.sum() / 2)

    def predict(self, points: Array) -> tuple[Array, Array, Array]:
        """The mean, the function's variance and the noise variance: (N, D) → three of (N,)."""

        def reduce(cross: Array) -> tuple[Array, Array]:
            v = solve_lower(self.factor, cross)
            return self.whitened @ v, np.einsum("ij,ij->j", v, v)

        prior = self.covariance.diagonal(points)
        mean, explained = self.covariance.reduce_by_blocks(self.x, points, reduce)
        return mean, np.maximum(prior - explained, 0), _noise_variance(self.noise, prior, len(self.x))

    def between(self, a: Array, b: Array) -> Array:
        """The function's posterior covariance: (A, D), (B, D) → (A, B)."""
        left, right = (solve_lower(self.factor, self.covariance.between(self.x, points)) for points in (a, b))
        return self.covariance.between(a, b) - left.T @ right

    def left_out(self) -> LeftOut:
        """Rasmussen and Williams 2006, Eq. 5.12."""
        solved_y, precision = self._inverse_terms()
        residual = solved_y / precision
        z = residual * np.sqrt(precision)
        log_density = (np.log(precision / (2 * np.pi)) - z**2) / 2
        return LeftOut(np.ones(1), (self.y - residual)[None], log_density[None], ndtr(z)[None])

    def _inverse_terms(self) -> tuple[Array, Array]:
        """C⁻¹y and the diagonal of C⁻¹, for C = K + σ² I."""
        inverse_factor = solve_lower(self.factor, np.eye(len(self.y)))
        return self.whitened @ inverse_factor, (inverse_factor**2).sum(axis=0)


def condition(covariance: Covariance, noise: float, x: Array, y: Array) -> Regression:
    """The posterior given x of shape (n, D) and y of shape (n,); n may be 0."""
    gram = covariance.within(x)
    factor = cholesky(gram + np.diag(_noise_variance(noise, gram.diagonal(), len(x))))
    whitened = solve_lower(factor, y[:, None])[:, 0]
    log_evidence = -0.5 * (whitened @ whitened + len(x) * np.log(2 * np.pi)) - np.log(factor.diagonal()).sum()
    return Regression(covariance, noise, x, y, factor, whitened, float(log_evidence))


def cholesky(matrix: Array) -> Array:
    factor, failed = lapack.dpotrf(matrix, lower=True)
    if failed or not np.isfinite(factor.diagonal()).all():
        raise ValueError(
            "A kernel is not positive definite on these inputs. Check its parameters; for a period in "
            "more than one input, use amsel.kernels.Periodic in place of ExpSineSquared."
        )
    return factor


def solve_lower(factor: Array, right: Array) -> Array:
    """L⁻¹ B. BLAS is called directly: at these sizes SciPy's wrapper costs more than the solve."""
    return blas.dtrsm(1.0, factor, right.T, side=1, lower=1, trans_a=1).T if len(factor) else right


def _noise_variance(noise: float, prior: Array, count: int) -> Array:
    return np.maximum(noise**2, ROUNDING * (count + 1) * prior)
