"""Probit Gaussian-process classification by expectation propagation (Rasmussen and Williams 2006, §3.6).

A label is 1 where the function plus standard normal noise is positive.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr

from amsel.checks import Array
from amsel.covariance import Covariance
from amsel.regression import cholesky, solve_lower

TOLERANCE = 1e-5  # of the change in a marginal, in its own standard deviations
MOST_SWEEPS = 500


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


@dataclass(frozen=True, eq=False)
class Classification:
    covariance: Covariance
    x: Array
    sites: Sites

    @property
    def log_evidence(self) -> float:
        return self.sites.log_evidence

    def predict(self, points: Array) -> tuple[Array, Array, Array]:
        """The latent mean, its variance and the probit's noise variance: (N, D) → three of (N,)."""
        mean, explained = self.covariance.project(self.x, points, self.sites.project)
        return mean, np.maximum(self.covariance.diagonal(points) - explained, 0), np.ones(len(points))


def condition(covariance: Covariance, x: Array, y: Array) -> Classification:
    return Classification(covariance, x, propagate(covariance.within(x), y))


def propagate(gram: Array, y: Array, tolerance: float = TOLERANCE) -> Sites:
    """Update all sites at once until they settle.

    It starts afresh each time. A start from the previous step would make the result depend, in its last
    digits, on how the study was reached, and a reloaded study could then pick another query.
    """
    count, sign, prior = len(y), 2 * y - 1, gram.diagonal()
    precision, shift, identity = np.zeros(count), np.zeros(count), np.eye(count)
    pace, last = 0.8, np.inf
    for sweep in range(MOST_SWEEPS):
        root = np.sqrt(precision)
        scaled = root[:, None] * gram
        factor = cholesky(identity + scaled * root)
        v = solve_lower(factor, scaled)
        pulled = v @ shift
        mean = gram @ shift - pulled @ v
        variance = np.maximum(prior - np.einsum("ij,ij->j", v, v), 1e-14 * prior + 1e-300)
        # The cavity: each marginal without its own site (Eq. 3.56).
        kept = np.maximum(1 - variance * precision, 1e-14)
        cavity_mean, cavity_variance = (mean - variance * shift) / kept, variance / kept
        # The site that gives the moments of cavity × likelihood (Eq. 3.58, 3.59).
        spread = np.sqrt(1 + cavity_variance)
        z = sign * cavity_mean / spread
        log_mass = log_ndtr(z)
        hazard = np.exp(-0.5 * z**2 - log_mass) / np.sqrt(2 * np.pi)
        bend = np.clip(hazard * (z + hazard), 0, 1)
        new_precision = bend / (1 + cavity_variance * (1 - bend))
        new_shift = new_precision * cavity_mean + sign * hazard / spread * (
            1 + cavity_variance * new_precision
        )
        d_precision, d_shift = new_precision - precision, new_shift - shift
        moved = np.abs(d_precision) * variance + np.abs(d_shift - d_precision * mean) * np.sqrt(variance)
        change = moved.max(initial=0)
        if change < tolerance or sweep == MOST_SWEEPS - 1:
            break
        # Sites that share a point overshoot together, which a shorter step mends.
        pace, last = (max(0.7 * pace, 0.1) if change > last else min(1.05 * pace, 0.9)), change
        precision, shift = precision + pace * d_precision, shift + pace * d_shift

    # Eq. 3.65, arranged so that a site with no precision divides nothing.
    gain = cavity_variance * precision
    own = (precision * cavity_mean**2 - 2 * cavity_mean * shift - cavity_variance * shift**2) / (1 + gain)
    log_evidence = (log_mass + (np.log1p(gain) + own + shift * mean) / 2 - np.log(factor.diagonal())).sum()
    weights = shift - root * (pulled @ solve_lower(factor, identity))
    return Sites(root, factor, weights, float(log_evidence), np.exp(log_ndtr(sign * z)))
