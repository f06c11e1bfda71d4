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
FIRST_STEP, SHORTEST_STEP, LONGEST_STEP = 0.8, 0.01, 0.9  # the share of each update that is applied
NODES, NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(24)  # for an integral against exp(−t²/2)


@dataclass(frozen=True, eq=False)
class Sites:
    """The Gaussian factors that stand in for the labels, with precisions S."""

    sqrt_precision: Array  # S^½
    natural_mean: Array  # ν̃: each site's precision times its mean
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
        # Each term is ∫ cavity(f) Φ(f) log Φ(f) df / Φ(z). Write Φ as φ · Φ/φ. Then cavity · φ is a narrow Gaussian
        # of mass φ(z) / spread. The rest is smooth across that Gaussian, so Gauss-Hermite quadrature is accurate.
        f = (z[:, None] + np.sqrt(self.cavity_variance)[:, None] * NODES) / spread[:, None]
        f = np.minimum(f, 30)  # Φ/φ overflows soon after, and such a label adds nothing
        cdf_over_pdf = np.sqrt(np.pi / 2) * erfcx(-f / np.sqrt(2))
        integral = (cdf_over_pdf * log_ndtr(f)) @ NODE_WEIGHTS / NODE_WEIGHTS.sum()
        return float((_inverse_mills_ratio(z, log_ndtr(z)) / spread * integral).sum())

    def project(self, cross: Array) -> tuple[Array, Array]:
        """The mean, and the variance explained, from covariances (n, N)."""
        v = solve_lower(self.factor, self.sqrt_precision[:, None] * cross)
        return self.weights @ cross, np.einsum("ij,ij->j", v, v)

    def explained(self, left: Array, right: Array) -> Array:
        """The covariance explained between two sets of points, from their covariances (n, A) and (n, B)."""
        u, v = (solve_lower(self.factor, self.sqrt_precision[:, None] * cross) for cross in (left, right))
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
        mean, explained = self.covariance.reduce_by_blocks(self.x, points, self.sites.project)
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
    """Parallel EP: update all sites at once until they settle, or the log evidence has all but settled below `floor`.

    A `start` must come from the same labels. One from the previous step would make the last digits depend on the
    study's history, and a reloaded study could then pick another query.
    """
    sign = 2 * y - 1
    tau = np.zeros(len(y)) if start is None else start.sqrt_precision**2  # the sites' τ̃
    nu = np.zeros(len(y)) if start is None else start.natural_mean  # the sites' ν̃
    step = FIRST_STEP
    last_change, last_evidence, last_d_nu = np.inf, -np.inf, np.zeros(len(y))
    for _ in range(MOST_SWEEPS):
        factor, weights, variance = _posterior(gram, np.sqrt(tau), nu)
        mean = gram @ weights
        # The cavity: each marginal without its own site (Eq. 3.56).
        cavity_share = np.maximum(1 - variance * tau, 1e-14)  # of the marginal's precision
        cavity_mean = (mean - variance * nu) / cavity_share
        cavity_variance = variance / cavity_share
        log_mass, new_tau, new_nu = _matched_sites(sign, cavity_mean, cavity_variance)

        # Eq. 3.65, rearranged so that nothing is divided by a τ̃ of 0.
        gain = cavity_variance * tau
        square = tau * cavity_mean**2 - 2 * cavity_mean * nu - cavity_variance * nu**2
        terms = log_mass + (np.log1p(gain) + square / (1 + gain) + nu * mean) / 2
        log_evidence = float((terms - np.log(factor.diagonal())).sum())
        evidence_change = abs(log_evidence - last_evidence)
        if log_evidence + 10 * evidence_change < floor:  # ten more such sweeps would not reach it
            break

        d_tau = new_tau - tau
        d_nu = new_nu - nu
        change = (np.abs(d_tau) * variance + np.abs(d_nu - d_tau * mean) * np.sqrt(variance)).max(initial=0)
        # After a warm start, all sites can be a little off in the same direction. Only the evidence shows that.
        if change < tolerance and (start is None or evidence_change < tolerance):
            break
        # Parallel EP can oscillate, especially with repeated inputs. Shrink the step when the update grows, or
        # when it reverses and hardly shrinks.
        reverses = d_nu @ last_d_nu < 0
        if change > last_change or (reverses and change > 0.98 * last_change):
            step = max(0.7 * step, SHORTEST_STEP)
        else:
            step = min(1.05 * step, LONGEST_STEP)
        tau = tau + step * d_tau
        nu = nu + step * d_nu
        last_change, last_evidence, last_d_nu = change, log_evidence, d_nu
    else:
        raise ValueError(
            "Expectation propagation did not converge on these labels. Give the kernel a smaller amplitude."
        )
    return Sites(np.sqrt(tau), nu, factor, weights, log_evidence, cavity_mean, cavity_variance)


def _posterior(gram: Array, sqrt_tau: Array, nu: Array) -> tuple[Array, Array, Array]:
    """Under the present sites: L, the mean's weights, and the marginal variances (Eq. 3.53, 3.68)."""
    prior = gram.diagonal()
    if not sqrt_tau.any():
        return np.eye(len(nu)), nu, np.maximum(prior, 1e-300)
    b = gram * sqrt_tau  # B = I + S^½ K S^½, built in place
    b *= sqrt_tau[:, None]
    b.flat[:: len(nu) + 1] += 1
    factor = cholesky(b.T)
    inverse = lapack.dtrtri(factor, lower=1)[0]
    weights = nu - sqrt_tau * (inverse @ (sqrt_tau * (gram @ nu)) @ inverse)
    # S^½ Σ S^½ = I − B⁻¹ gives the variances cheaply. It loses its digits where τ̃ is tiny, so Eq. 3.68 serves there.
    tau_variance = 1 - np.einsum("ij,ij->j", inverse, inverse)
    tiny = tau_variance < 1e-6
    variance = tau_variance / np.where(tiny, 1, sqrt_tau**2)
    if tiny.any():
        v = solve_lower(factor, sqrt_tau[:, None] * gram[:, tiny])
        variance[tiny] = prior[tiny] - np.einsum("ij,ij->j", v, v)
    return factor, weights, np.maximum(variance, 1e-14 * prior + 1e-300)


def _matched_sites(sign: Array, cavity_mean: Array, cavity_variance: Array) -> tuple[Array, Array, Array]:
    """The log mass of cavity × likelihood, and the τ̃ and ν̃ that match its moments (Eq. 3.58, 3.59)."""
    spread = np.sqrt(1 + cavity_variance)
    z = sign * cavity_mean / spread
    log_mass = log_ndtr(z)
    slope = _inverse_mills_ratio(z, log_mass)  # of log Φ at z
    curvature = np.clip(slope * (z + slope), 0, 1)  # of −log Φ at z
    tau = curvature / (1 + cavity_variance * (1 - curvature))
    nu = tau * cavity_mean + sign * slope / spread * (1 + cavity_variance * tau)
    return log_mass, tau, nu


def _inverse_mills_ratio(z: Array, log_cdf: Array) -> Array:
    """φ(z) / Φ(z)."""
    return np.exp(-0.5 * z**2 - log_cdf) / np.sqrt(2 * np.pi)
