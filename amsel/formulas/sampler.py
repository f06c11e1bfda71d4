"""The evidence: a likelihood averaged over parameters z whose prior is N(0, I).

Tempered sequential Monte Carlo finds the posterior (Del Moral, Doucet and Jasra 2006). A mixture of Student t
distributions is fitted to its particles, and importance sampling from that mixture gives the integral.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import lgamma

import numpy as np

from amsel._util import progress
from amsel._util.checks import Array, Indices

LogLikelihood = Callable[[Array], Array]  # (S, d) → (S,), and −inf where there is none

PARTICLES, DRAWS = 1024, 4096
MOST_STAGES, MOST_ROUNDS = 120, 4
ENOUGH, TOO_FEW = 1000, 50  # effective sample sizes
COMPONENTS, FREEDOM = 8, 6  # of the mixture, and of each Student t


@dataclass(frozen=True, eq=False)
class Sample:
    """The posterior as points `z` (S, d) with `weights` (S,) that sum to 1."""

    z: Array
    weights: Array
    log_evidence: float

    @property
    def effective_size(self) -> float:
        return float(1 / (self.weights**2).sum())

    def resampled(self, count: int) -> Indices:
        """The rows of `count` points of equal weight, by systematic resampling."""
        return np.searchsorted(np.cumsum(self.weights), (np.arange(count) + 0.5) / count)


def integrate(log_likelihood: LogLikelihood, dimensions: int, rng: np.random.Generator) -> Sample:
    z = rng.standard_normal((DRAWS, dimensions))
    from_prior = log_likelihood(z)
    if not np.isfinite(from_prior).any():
        return Sample(z, np.full(DRAWS, 1 / DRAWS), -np.inf)
    if (sample := _weighed(z, from_prior)).effective_size >= ENOUGH:
        return sample
    best = tempered = _tempered(log_likelihood, z, from_prior, rng)
    for done in range(MOST_ROUNDS):
        z, log_density = _Mixture.fitted(best.z[best.resampled(PARTICLES)], rng).draw(DRAWS * (done + 1), rng)
        sample = _weighed(z, log_likelihood(z) + _log_prior(z) - log_density)
        best = (
            sample if sample.effective_size > (TOO_FEW if best is tempered else best.effective_size) else best
        )
        if sample.effective_size >= ENOUGH:
            break
    return best


def _log_prior(z: Array) -> Array:
    return -0.5 * (np.einsum("sd,sd->s", z, z) + z.shape[1] * np.log(2 * np.pi))


def _weighed(z: Array, log_weights: Array) -> Sample:
    weights = np.exp(log_weights - log_weights.max())
    return Sample(z, weights / weights.sum(), float(log_weights.max() + np.log(weights.mean())))


def _tempered(log_likelihood: LogLikelihood, z: Array, fit: Array, rng: np.random.Generator) -> Sample:
    """Raise the likelihood's power from 0 to 1, in steps that each keep a good part of the particles alive."""
    power, log_evidence, count = 0.0, 0.0, PARTICLES
    for stage in range(MOST_STAGES):
        progress.report("Integrating over the parameters", power)
        step = 1 - power
        while stage < MOST_STAGES - 1 and _weighed(z, step * fit).effective_size < 0.3 * min(
            count, np.isfinite(fit).sum()
        ):
            step /= 2
        sample = _weighed(z, step * fit)
        last, power, log_evidence = step == 1 - power, power + step, log_evidence + sample.log_evidence
        z, fit = z[rows := sample.resampled(count)], fit[rows]
        for _ in range(2 + 2 * z.shape[1]):
            # Metropolis moves along differences of other particles (ter Braak 2006), at lengths from whole to tiny.
            lengths = np.minimum(2 * 10 ** (-1.5 * rng.random((count, 1))), 1)
            difference = z[rng.integers(count, size=count)] - z[rng.integers(count, size=count)]
            moved = z + lengths * (difference + 1e-2 * (z.std(axis=0) + 1e-9) * rng.standard_normal(z.shape))
            new = log_likelihood(moved)
            taken = -rng.standard_exponential(count) < power * (new - fit) + _log_prior(moved) - _log_prior(z)
            z, fit = np.where(taken[:, None], moved, z), np.where(taken, new, fit)
        if last:
            break
    return Sample(z, np.full(count, 1 / count), log_evidence)


@dataclass(frozen=True, eq=False)
class _Mixture:
    """Student t components with `shares` (K,), `means` (K, d), and Cholesky `factors` (K, d, d) of their scales."""

    shares: Array
    means: Array
    factors: Array

    @classmethod
    def fitted(cls, z: Array, rng: np.random.Generator) -> "_Mixture":
        """By a few rounds of expectation maximisation, from clusters around random particles."""
        count = len(z)
        spread = np.atleast_2d(np.cov(z.T)) + 1e-12 * np.diag(z.var(axis=0) + 1e-12)
        whole = np.linalg.cholesky(spread)
        centres = z[rng.choice(count, COMPONENTS, replace=False)]
        mixture = cls(np.full(COMPONENTS, 1 / COMPONENTS), centres, np.tile(0.3 * whole, (COMPONENTS, 1, 1)))
        for _ in range(6):
            each = mixture._log_densities(z)
            belongs = np.exp(each - each.max(axis=0)) + 1e-12
            belongs /= belongs.sum(axis=0)
            sizes = belongs.sum(axis=1)
            means = belongs @ z / sizes[:, None]
            centred = z.T - means[:, :, None]
            scales = (centred * belongs[:, None]) @ centred.transpose(0, 2, 1) / sizes[:, None, None]
            mixture = cls(sizes / count, means, np.linalg.cholesky(scales + 1e-4 * spread))
        # One broad component covers what the others miss.
        shares = np.r_[0.9 * mixture.shares, 0.1]
        return cls(
            shares,
            np.vstack([mixture.means, z.mean(axis=0)]),
            np.vstack([mixture.factors, 1.5 * whole[None]]),
        )

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Points, and the log of the mixture's density at each."""
        which = np.searchsorted(np.cumsum(self.shares), (np.arange(count) + 0.5) / count)
        unit = rng.standard_normal((count, self.means.shape[1])) / np.sqrt(
            rng.chisquare(FREEDOM, (count, 1)) / FREEDOM
        )
        z = self.means[which] + np.einsum("sij,sj->si", self.factors[which], unit)
        each = self._log_densities(z)
        return z, each.max(axis=0) + np.log(np.exp(each - each.max(axis=0)).sum(axis=0))

    def _log_densities(self, z: Array) -> Array:
        """Each component's, times its share: (S, d) → (K, S)."""
        d = z.shape[1]
        whitened = np.linalg.inv(self.factors) @ (z.T - self.means[:, :, None])
        constant = lgamma((FREEDOM + d) / 2) - lgamma(FREEDOM / 2) - d / 2 * np.log(FREEDOM * np.pi)
        heights = (
            constant + np.log(self.shares) - np.log(np.diagonal(self.factors, axis1=1, axis2=2)).sum(axis=1)
        )
        return heights[:, None] - (FREEDOM + d) / 2 * np.log1p((whitened**2).sum(axis=1) / FREEDOM)
