"""Probit Gaussian-process classification by expectation propagation (Rasmussen and Williams 2006, §3.6).

A label is 1 where the function plus standard normal noise is positive.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, ndtr

from amsel._util.checks import Array
from amsel.gp.covariance import Covariance
from amsel.gp.left_out import LeftOut
from amsel.gp.regression import cholesky, solve_lower

TOLERANCE = 1e-5  # of the change in a marginal, in its own standard deviations
MOST_SWEEPS = 2000


@dataclass(frozen=True, eq=False)
class Sites:
    """The Gaussian factors that stand in for the labels, with precisions S."""

    root: Array  # S^½
    factor: Array  # L, with L Lᵀ = I + S^½ K S^½
    weights: Array  # the posterior mean is k(x, ·)ᵀ weights
    log_evidence: float
    held_out: Array  # for each label, the probability of class 1 given the others

    def project(self, cross: Array) -> tuple[Array, Array]:
        """The mean, and the variance explained, from covariances (n, N)."""
        v = solve_lower(self.factor, self.root[:, None] * cross)
        return self.weights @ cross, np.einsum("ij,ij->j", v, v)

    def explained(self, left: Array, right: Array) -> Array:
        """The covariance explained between two sets of points, from their covariances (n, A) and (n, B)."""
        u, v = (solve_lower(self.factor, self.root[:, None] * cross) for cross in (left, right))
        return u.T @ v


@dataclass(frozen=True, eq=False)
class Classification:
    covariance: Covariance
    x: Array
    y: Array
    sites: Sites

    @property
    def log_evidence(self) -> float:
        return self.sites.log_evidence

    def predict(self, points: Array) -> tuple[Array, Array, Array]:
        """The latent mean, its variance and the probit's noise variance: (N, D) → three of (N,)."""
        mean, explained = self.covariance.project(self.x, points, self.sites.project)
        return mean, np.maximum(self.covariance.diagonal(points) - explained, 0), np.ones(len(points))

    def between(self, a: Array, b: Array) -> Array:
        """The latent function's covariance."""
        prior = self.covariance.between
        return prior(a, b) - self.sites.explained(prior(self.x, a), prior(self.x, b))

    def left_out(self) -> LeftOut:
        return LeftOut.of_labels(np.ones(1), self.sites.held_out[None], self.y)


def condition(covariance: Covariance, x: Array, y: Array) -> Classification:
    return Classification(covariance, x, y, propagate(covariance.within(x), y))


def propagate(gram: Array, y: Array, tolerance: float = TOLERANCE) -> Sites:
    """Update all sites at once until they settle.

    It starts afresh each time. A start from the previous step would make the result depend, in its last
    digits, on how the study was reached, and a reloaded study could then pick another query.
    """
    sign, prior, identity = 2 * y - 1, gram.diagonal(), np.eye(len(y))
    site_precision, site_shift = np.zeros(len(y)), np.zeros(len(y))  # τ̃ and ν̃
    step, last_change = 0.8, np.inf
    for _ in range(MOST_SWEEPS):
        # The marginals under the present sites (Eq. 3.53, 3.68).
        root = np.sqrt(site_precision)
        scaled = root[:, None] * gram
        factor = cholesky(identity + scaled * root)
        v = solve_lower(factor, scaled)
        whitened_shift = v @ site_shift
        mean = gram @ site_shift - whitened_shift @ v
        variance = np.maximum(prior - np.einsum("ij,ij->j", v, v), 1e-14 * prior + 1e-300)
        # The cavity: each marginal without its own site (Eq. 3.56).
        ratio = np.maximum(1 - variance * site_precision, 1e-14)
        cavity_mean, cavity_variance = (mean - variance * site_shift) / ratio, variance / ratio
        log_mass, new_precision, new_shift = _matched_sites(sign, cavity_mean, cavity_variance)

        d_precision, d_shift = new_precision - site_precision, new_shift - site_shift
        moved = np.abs(d_precision) * variance + np.abs(d_shift - d_precision * mean) * np.sqrt(variance)
        if (change := moved.max(initial=0)) < tolerance:
            break
        # Sites that share a point overshoot together, which a shorter step mends.
        step = max(0.7 * step, 0.01) if change > last_change else min(1.05 * step, 0.9)
        site_precision, site_shift = site_precision + step * d_precision, site_shift + step * d_shift
        last_change = change
    else:
        raise ValueError(
            "Expectation propagation did not converge on these labels. Give the kernel a smaller amplitude."
        )

    # Eq. 3.65, arranged so that a site with no precision divides nothing.
    gain = cavity_variance * site_precision
    square = site_precision * cavity_mean**2 - 2 * cavity_mean * site_shift - cavity_variance * site_shift**2
    terms = (
        log_mass + (np.log1p(gain) + square / (1 + gain) + site_shift * mean) / 2 - np.log(factor.diagonal())
    )
    weights = site_shift - root * (whitened_shift @ solve_lower(factor, identity))
    return Sites(root, factor, weights, float(terms.sum()), ndtr(cavity_mean / np.sqrt(1 + cavity_variance)))


def _matched_sites(sign: Array, cavity_mean: Array, cavity_variance: Array) -> tuple[Array, Array, Array]:
    """The log mass of cavity × likelihood, and the site precision and shift that give its moments (Eq. 3.58, 3.59)."""
    spread = np.sqrt(1 + cavity_variance)
    z = sign * cavity_mean / spread
    log_mass = log_ndtr(z)
    hazard = np.exp(-0.5 * z**2 - log_mass) / np.sqrt(2 * np.pi)
    curvature = np.clip(hazard * (z + hazard), 0, 1)  # of −log Φ at z
    precision = curvature / (1 + cavity_variance * (1 - curvature))
    return (
        log_mass,
        precision,
        precision * cavity_mean + sign * hazard / spread * (1 + cavity_variance * precision),
    )
