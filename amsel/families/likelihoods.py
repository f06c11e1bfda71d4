"""The evidence of a member, integrated over amplitude and noise, and what it then predicts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import digamma, gammaln, logsumexp, ndtr, ndtri, softmax, stdtr

from amsel._util.caching import cached
from amsel._util.checks import Array
from amsel.families import tridiagonal
from amsel.families.grids import HOPELESS, thin
from amsel.families.members import Member, Stationary
from amsel.gp import classification
from amsel.gp.left_out import LeftOut

AMPLITUDES = (1.0, 3.0, 9.0)  # of the latent function behind labels, equally likely
LOOSE = 3e-2  # EP's tolerance for an evidence, which is stationary at its fixed point
TIGHT = 1e-3  # EP's tolerance for what is not stationary there
FEW = 120  # observations, up to which the plainest way to weigh a member is fast enough


@dataclass(frozen=True, eq=False)
class Predictions:
    """Of a mixture's C components at N points: `weights` (C,), and three arrays (C, N)."""

    weights: Array
    mean: Array
    variance: Array  # of the function
    noise: Array  # as a variance

    @classmethod
    def joined(cls, weights: Sequence[float], parts: Sequence["Predictions"]) -> "Predictions":
        return cls(
            np.concatenate([weight * part.weights for weight, part in zip(weights, parts, strict=True)]),
            np.vstack([part.mean for part in parts]),
            np.vstack([part.variance for part in parts]),
            np.vstack([part.noise for part in parts]),
        )

    @property
    def deviations(self) -> Array:
        """Of each component's mean from the mixture's, shape (C, N)."""
        return self.mean - self.weights @ self.mean

    @property
    def total_variance(self) -> Array:
        """The mixture's: the mean of the variances, plus the variance of the means."""
        return self.weights @ (self.variance + self.deviations**2)


class MemberPosterior(Protocol):
    def predict(self, points: Array) -> Predictions: ...

    def between(self, a: Array, b: Array) -> Array:
        """The mean of its components' covariances of the function."""

    def left_out(self) -> LeftOut: ...


class Likelihood(Protocol):
    @property
    def x(self) -> Array: ...

    @property
    def y(self) -> Array: ...

    def weigh(self, member: Member) -> float:
        """The log evidence."""

    def weigher(self) -> Callable[[Member], float]:
        """As `weigh`, for one search: it may be rough about members far below the best that it has seen."""

    def fit(self, member: Member) -> MemberPosterior: ...

    def expected_log_likelihood(self, member: Member) -> float:
        """The mean of log p(y | function, noise) over the posterior, given this member."""

    def moments(self, parts: Predictions) -> tuple[Array, Array, Array]:
        """One Gaussian for a mixture of predictions."""


@dataclass(frozen=True, eq=False)
class Numbers:
    """y ~ N(μ, s²(K + λI)). μ and log s have flat priors and are integrated exactly, so y's unit and offset
    drop out. λ, the ratio of noise variance to signal variance, is summed over a grid."""

    x: Array
    y: Array

    @cached
    def sides(self) -> Array:
        """A column of ones, and y scaled from the observed values alone. Shape (n, 2)."""
        return np.c_[np.ones(len(self.y)), (self.y - self.y.mean()) / self.y.std()]

    @cached
    def ratios(self) -> tuple[Array, Array]:
        """λ and its log prior: noise about a tenth of the amplitude, give or take a factor of 7."""
        log_ratio = np.arange(-18, 6.01, 0.5 if len(self.y) <= 100 else 0.125)
        log_prior = -0.5 * ((log_ratio - np.log(0.01)) / 4) ** 2
        return np.exp(log_ratio), log_prior - logsumexp(log_prior)

    @cached
    def _constant(self) -> float:
        half = (len(self.y) - 1) / 2
        return gammaln(half) - half * np.log(np.pi * self.y.var()) - np.log(2)

    def weigh(self, member: Member) -> float:
        if isinstance(member, Stationary) and len(self.y) > FEW:
            products, log_det = tridiagonal.shifted(
                member.between(self.x, self.x), self.sides, self.ratios[0]
            )
            log_joint = self._integrate(products[:, [0, 0, 1], [0, 1, 1]], log_det)[0]
        else:
            log_joint = self._scan(*member.spectrum(self.x))[0]
        return float(np.logaddexp.reduce(log_joint) + self._constant)

    def weigher(self) -> Callable[[Member], float]:
        return self.weigh

    def fit(self, member: Member) -> MemberPosterior:
        values, vectors = member.spectrum(self.x)
        log_joint, *rest = self._scan(values, vectors)
        kept, weights = thin(softmax(log_joint), 12)
        return _NumbersFit(
            self, member, values, vectors, weights, *(a[kept, None] for a in (self.ratios[0], *rest))
        )

    def expected_log_likelihood(self, member: Member) -> float:
        """Exact for each λ. Let C = K + λI and P = C⁻¹ − C⁻¹11ᵀC⁻¹ / 1ᵀC⁻¹1.

        Given s, the noise y − μ − f has the posterior N(λPy, s²(λI − λ²P)). And yᵀPy / s² is χ² with n − 1 degrees
        of freedom, which gives the means of 1 / s² and of log s².
        """
        count = len(self.y)
        ratio = self.ratios[0]
        values, vectors = member.spectrum(self.x)
        log_joint, ones, level, square = self._scan(values, vectors)
        inverse = 1 / (values + ratio[:, None])

        def solve(side: Array) -> Array:
            """C⁻¹ side, a row for each λ. Outside the span of `vectors`, C is λI."""
            inside = side @ vectors
            return (inverse * inside) @ vectors.T + (side - vectors @ inside) / ratio[:, None]

        solved_ones, solved_y = map(solve, self.sides.T)
        p_y = solved_y - level[:, None] * solved_ones
        trace_p = inverse.sum(axis=1) + (count - len(values)) / ratio - (solved_ones**2).sum(axis=1) / ones
        # The posterior means of log σ², in y's own unit, and of |noise|² / σ², where σ² = λs².
        log_noise_variance = np.log(ratio * self.y.var() * square / 2) - digamma((count - 1) / 2)
        misfit = ratio * (p_y**2).sum(axis=1) * (count - 1) / square + count - ratio * trace_p
        by_ratio = -(count * (np.log(2 * np.pi) + log_noise_variance) + misfit) / 2
        return float(softmax(log_joint) @ by_ratio)

    def moments(self, parts: Predictions) -> tuple[Array, Array, Array]:
        return parts.weights @ parts.mean, parts.total_variance, parts.weights @ parts.noise

    def _scan(self, values: Array, vectors: Array) -> tuple[Array, Array, Array, Array]:
        """For each λ, with C = K + λI: the log joint, 1ᵀC⁻¹1, the estimate of μ, and the residual's square."""
        ratio, count = self.ratios[0], len(self.y)
        inside, spread = vectors.T @ self.sides, values + ratio[:, None]
        gram = (1 / spread) @ (inside[:, [0, 0, 1]] * inside[:, [0, 1, 1]])
        log_det = np.log(spread).sum(axis=1)
        if len(values) < count:
            outside = self.sides - vectors @ inside
            gram += (outside[:, [0, 0, 1]] * outside[:, [0, 1, 1]]).sum(axis=0) / ratio[:, None]
            log_det += (count - len(values)) * np.log(ratio)
        return self._integrate(gram, log_det)

    def _integrate(self, gram: Array, log_det: Array) -> tuple[Array, Array, Array, Array]:
        """As `_scan`, from each λ's 1ᵀC⁻¹1, 1ᵀC⁻¹y and yᵀC⁻¹y, and its log det C."""
        log_prior, count = self.ratios[1], len(self.y)
        ones, both, own = gram.T
        square = np.maximum(own - both**2 / ones, 1e-14 * own)
        return (
            log_prior - (log_det + np.log(ones) + (count - 1) * np.log(square)) / 2,
            ones,
            both / ones,
            square,
        )


@dataclass(frozen=True, eq=False)
class _NumbersFit:
    data: Numbers
    member: Member
    values: Array
    vectors: Array
    weights: Array
    # One row for each λ that is kept.
    ratio: Array
    ones: Array
    level: Array
    square: Array

    def predict(self, points: Array) -> Predictions:
        """Ordinary kriging, with the variance of its Student's t."""
        y, inverse = self.data.y, 1 / (self.values + self.ratio)
        one, own = self.data.sides.T @ self.vectors
        cross = self.vectors.T @ self.member.between(self.data.x, points)
        mean = self.level + (inverse * (own - self.level * one)) @ cross
        share = (
            self.member.diagonal(points) - inverse @ cross**2 + (1 - (inverse * one) @ cross) ** 2 / self.ones
        )
        scale = y.var() * self.square / max(len(y) - 3, 1)
        noise = np.broadcast_to(scale * self.ratio, mean.shape)
        return Predictions(self.weights, y.mean() + y.std() * mean, scale * np.maximum(share, 0), noise)

    def between(self, a: Array, b: Array) -> Array:
        """Averaged over λ."""
        y, inverse, one = self.data.y, 1 / (self.values + self.ratio), self.vectors.sum(axis=0)
        scales = self.weights[:, None] * y.var() * self.square / max(len(y) - 3, 1)
        left, right = (self.vectors.T @ self.member.between(self.data.x, points) for points in (a, b))
        # The prior's, less what the observations explain, plus what the unknown level adds.
        weights = np.r_[-(scales * inverse).sum(axis=0), (scales / self.ones)[:, 0]]
        left, right = (np.vstack([each, 1 - inverse * one @ each]) for each in (left, right))
        covariance = (left.T * weights) @ right
        covariance += scales.sum() * self.member.between(a, b)
        return covariance

    def left_out(self) -> LeftOut:
        """Dubrule's (1983) formulas, with μ and s integrated anew without each observation."""
        y, vectors, freedom = self.data.y, self.vectors, len(self.data.y) - 2
        inverse, outside = 1 / (self.values + self.ratio), (len(self.values) < len(y)) / self.ratio
        one, own = (
            (inverse * (side @ vectors)) @ vectors.T + outside * (side - vectors @ (side @ vectors))
            for side in self.data.sides.T
        )
        precision = inverse @ (vectors**2).T + outside * (1 - (vectors**2).sum(axis=1)) - one**2 / self.ones
        precision = np.maximum(precision, 1e-300)
        miss = (own - self.level * one) / precision
        scale = np.sqrt(
            np.maximum(self.square - miss**2 * precision, 1e-12 * self.square) / (freedom * precision)
        )
        log_density = -np.log(scale) - (freedom + 1) / 2 * np.log1p((miss / scale) ** 2 / freedom)
        return LeftOut(self.weights, y - y.std() * miss, log_density, stdtr(freedom, miss / scale))


@dataclass(frozen=True, eq=False)
class Labels:
    """A probit model of a·f plus a standard normal offset, summed over the amplitudes a."""

    x: Array
    y: Array

    def weigh(self, member: Member) -> float:
        return _mean_evidence(self._sites(member, LOOSE))

    def weigher(self) -> Callable[[Member], float]:
        """EP starts from the sites of the best member so far, and gives up on amplitudes far below it."""
        if len(self.y) <= FEW:
            return self.weigh
        best: list[classification.Sites] = []

        def weigh(member: Member) -> float:
            nonlocal best
            sites = self._sites(member, LOOSE, best)
            if not best or _mean_evidence(sites) > _mean_evidence(best):
                best = sites
            return _mean_evidence(sites)

        return weigh

    def fit(self, member: Member) -> MemberPosterior:
        return _LabelsFit(self, member, self._sites(member, TIGHT if len(self.y) <= FEW else LOOSE))

    def expected_log_likelihood(self, member: Member) -> float:
        fit = _LabelsFit(self, member, self._sites(member, TIGHT))
        return float(fit.weights @ [sites.expected_log_likelihood(self.y) for sites in fit.sites])

    def moments(self, parts: Predictions) -> tuple[Array, Array, Array]:
        """A latent Gaussian with the mixture's probability of class 1."""
        chance = parts.weights @ ndtr(parts.mean / np.sqrt(1 + parts.variance))
        variance = parts.total_variance
        return (
            ndtri(np.clip(chance, 1e-15, 1 - 1e-15)) * np.sqrt(1 + variance),
            variance,
            np.ones(len(chance)),
        )

    def _sites(
        self, member: Member, tolerance: float, rival: Sequence[classification.Sites] = ()
    ) -> list[classification.Sites]:
        """For each amplitude. With many labels, EP starts from the `rival`'s sites, or else the middle amplitude's.

        If the middle amplitude is far beyond hope against the rival, it stands for all three.
        """
        gram = member.between(self.x, self.x)
        if len(self.y) <= FEW:
            return [classification.propagate(a**2 * gram + 1, self.y, tolerance) for a in AMPLITUDES]

        def at(k: int, start: classification.Sites | None, best: float) -> classification.Sites:
            covariance = AMPLITUDES[k] ** 2 * gram + 1
            return classification.propagate(covariance, self.y, tolerance, start, best - HOPELESS)

        best = max((sites.log_evidence for sites in rival), default=-np.inf)
        middle = at(1, rival[1] if rival else None, best)
        if middle.log_evidence < best - 3 * HOPELESS:
            return [middle]
        low, high = (at(k, rival[k] if rival else middle, max(best, middle.log_evidence)) for k in (0, 2))
        return [low, middle, high]


def _mean_evidence(each: Sequence[classification.Sites]) -> float:
    return float(np.logaddexp.reduce([sites.log_evidence for sites in each]) - np.log(len(each)))


@dataclass(frozen=True, eq=False)
class _LabelsFit:
    data: Labels
    member: Member
    sites: list[classification.Sites]

    @property
    def weights(self) -> Array:
        return softmax([sites.log_evidence for sites in self.sites])

    def predict(self, points: Array) -> Predictions:
        cross = self.member.between(self.data.x, points)
        each = [sites.project(a**2 * cross + 1) for a, sites in zip(AMPLITUDES, self.sites, strict=True)]
        mean, explained = np.array(each).swapaxes(0, 1)
        prior = np.outer(np.square(AMPLITUDES), self.member.diagonal(points)) + 1
        return Predictions(self.weights, mean, np.maximum(prior - explained, 0), np.ones(mean.shape))

    def between(self, a: Array, b: Array) -> Array:
        """Of the latent function, averaged over the amplitudes."""
        pairs = (a, b), (self.data.x, a), (self.data.x, b)
        grams, total = [self.member.between(*pair) for pair in pairs], np.zeros((len(a), len(b)))
        for weight, amplitude, sites in zip(self.weights, AMPLITUDES, self.sites, strict=True):
            prior, left, right = (amplitude**2 * gram + 1 for gram in grams)
            total += weight * (prior - sites.explained(left, right))
        return total

    def left_out(self) -> LeftOut:
        """From EP's cavities."""
        return LeftOut.of_labels(
            self.weights, np.array([sites.held_out for sites in self.sites]), self.data.y
        )
