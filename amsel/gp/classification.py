"""Probit Gaussian-process classification by expectation propagation (Rasmussen and Williams 2006, §3.6).

A label is 1 where the function plus standard normal noise is positive.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.special import erfcx, log_ndtr, ndtr

from amsel._util.caching import cached
from amsel._util.checks import Array
from amsel.gp.covariance import Covariance
from amsel.gp.left_out import LeftOut
from amsel.gp.regression import cholesky, solve_lower

TOLERANCE = 1e-5  # of the change in a marginal, in its own standard deviations
MOST_SWEEPS = 2000
NODES, NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(24)  # for an integral against exp(−t²/2)


@dataclass(frozen=True, eq=False)
class Sites:
    """The Gaussian factors that stand in for the labels, with precisions S."""

    root: Array  # S^½
    shift: Array  # each precision times its site's mean
    factor: Array  # L, with L Lᵀ = I + S^½ K S^½
    weights: Array  # the posterior mean is k(x, ·)ᵀ weights
    log_evidence: float
    # The cavities: the function at each label's point, given the other labels.
    cavity_mean: Array
    cavity_variance: Array

    @property
    def held_out(self) -> Array:
        """For each label, the probability of class 1 given the others."""
        return ndtr(self.cavity_mean / np.sqrt(1 + self.cavity_variance))

    def expected_log_likelihood(self, y: Array) -> float:
        """Σ E log Φ(±f_i), with f_i from its cavity times its label's true likelihood (the tilted distribution).

        EP's Gaussian would not do: its tail reaches far to the wrong side of a label, where log Φ is very low.
        """
        spread = np.sqrt(1 + self.cavity_variance)
        z = (2 * y - 1) * self.cavity_mean / spread
        # Each term is ∫ cavity(f) Φ(f) log Φ(f) df / Φ(z). Write Φ as φ · Φ/φ. Then cavity · φ is a Gaussian of mass
        # φ(z) / spread, and what remains is smooth across it, however wide the cavity: Gauss-Hermite quadrature.
        f = (z[:, None] + np.sqrt(self.cavity_variance)[:, None] * NODES) / spread[:, None]
        f = np.minimum(f, 30)  # Φ/φ overflows soon after, and such a label adds nothing
        cdf_over_pdf = np.sqrt(np.pi / 2) * erfcx(-f / np.sqrt(2))
        integral = (cdf_over_pdf * log_ndtr(f)) @ NODE_WEIGHTS / NODE_WEIGHTS.sum()
        hazard = np.exp(-0.5 * z**2 - log_ndtr(z)) / np.sqrt(2 * np.pi)  # φ(z) / Φ(z)
        return float((hazard / spread * integral).sum())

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

    @cached
    def expected_log_likelihood(self) -> float:
        return self.sites.expected_log_likelihood(self.y)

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


def propagate(
    gram: Array, y: Array, tolerance: float = TOLERANCE, start: Sites | None = None, floor: float = -np.inf
) -> Sites:
    """Update all sites at once until they settle.

    Also stop once the log evidence has all but settled below `floor`. A `start` must come from the same labels:
    one from the previous step would make the result depend, in its last digits, on how the study was reached,
    and a reloaded study could then pick another query.
    """
    sign = 2 * y - 1
    site_precision, site_shift = np.zeros(len(y)), np.zeros(len(y))  # τ̃ and ν̃
    if start is not None:
        site_precision, site_shift = start.root**2, start.shift
    step, last_change, last_evidence, last_d_shift = 0.8, np.inf, -np.inf, np.zeros(len(y))
    for _ in range(MOST_SWEEPS):
        root = np.sqrt(site_precision)
        factor, weights, variance = _posterior(gram, root, site_shift)
        mean = gram @ weights
        # The cavity: each marginal without its own site (Eq. 3.56).
        ratio = np.maximum(1 - variance * site_precision, 1e-14)
        cavity_mean, cavity_variance = (mean - variance * site_shift) / ratio, variance / ratio
        log_mass, new_precision, new_shift = _matched_sites(sign, cavity_mean, cavity_variance)

        # Eq. 3.65, arranged so that a site with no precision divides nothing.
        gain = cavity_variance * site_precision
        square = (
            site_precision * cavity_mean**2 - 2 * cavity_mean * site_shift - cavity_variance * site_shift**2
        )
        terms = log_mass + (np.log1p(gain) + square / (1 + gain) + site_shift * mean) / 2
        log_evidence = float((terms - np.log(factor.diagonal())).sum())
        if log_evidence + 10 * abs(log_evidence - last_evidence) < floor:
            break

        d_precision, d_shift = new_precision - site_precision, new_shift - site_shift
        moved = np.abs(d_precision) * variance + np.abs(d_shift - d_precision * mean) * np.sqrt(variance)
        # From a start, every site can be a little off in the same direction, which only the evidence shows.
        settled = start is None or abs(log_evidence - last_evidence) < tolerance
        if (change := moved.max(initial=0)) < tolerance and settled:
            break
        # Sites that share a point overshoot together, which a shorter step mends. So it does a swing that barely fades.
        overshot = change > (0.98 if d_shift @ last_d_shift < 0 else 1) * last_change
        step = max(0.7 * step, 0.01) if overshot else min(1.05 * step, 0.9)
        site_precision, site_shift = site_precision + step * d_precision, site_shift + step * d_shift
        last_change, last_evidence, last_d_shift = change, log_evidence, d_shift
    else:
        raise ValueError(
            "Expectation propagation did not converge on these labels. Give the kernel a smaller amplitude."
        )
    return Sites(root, site_shift, factor, weights, log_evidence, cavity_mean, cavity_variance)


def _posterior(gram: Array, root: Array, shift: Array) -> tuple[Array, Array, Array]:
    """Under the present sites: L, the mean's weights, and the marginal variances (Eq. 3.53, 3.68)."""
    prior = gram.diagonal()
    if not root.any():
        return np.eye(len(root)), shift, np.maximum(prior, 1e-300)
    inner = gram * root
    inner *= root[:, None]
    inner.flat[:: len(root) + 1] += 1
    factor = cholesky(inner.T)
    inverse = lapack.dtrtri(factor, lower=1)[0]
    weights = shift - root * (inverse @ (root * (gram @ shift)) @ inverse)
    # S^½ Σ S^½ = I − (L Lᵀ)⁻¹ gives the variances cheaply, but loses its digits at a site with little precision.
    left = 1 - np.einsum("ij,ij->j", inverse, inverse)
    weak = left < 1e-6
    variance = left / np.where(weak, 1, root**2)
    if weak.any():
        v = solve_lower(factor, root[:, None] * gram[:, weak])
        variance[weak] = prior[weak] - np.einsum("ij,ij->j", v, v)
    return factor, weights, np.maximum(variance, 1e-14 * prior + 1e-300)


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
