"""A member's evidence and predictions for labels: expectation propagation (EP), summed over a few amplitudes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from amsel._util.checks import Array
from amsel.families.members import LogEvidence, Member
from amsel.families.quadrature import HOPELESS
from amsel.gp.classification import Sites, propagate
from amsel.gp.left_out import LeftOut

AMPLITUDES = (1.0, 3.0, 9.0)  # of the latent function, equally likely
LOOSE = 3e-2  # EP's tolerance for an evidence, which hardly changes near the fixed point
TIGHT = 1e-3  # EP's tolerance for predictions
WARM_START_ABOVE = 120  # labels


@dataclass(frozen=True, eq=False)
class ProbitLikelihood:
    x: Array
    y: Array

    def log_marginal_likelihood(self, member: Member) -> float:
        return _log_mean_evidence(self._sites(member, LOOSE))

    def warm_started(self) -> LogEvidence:
        """`log_marginal_likelihood` for one search. EP starts from the best member so far, and is rough about members
        far below that one. On 300 labels a search is 1.7 times as fast (the `shortcuts` benchmark)."""
        best: list[Sites] = []

        def log_marginal_likelihood(member: Member) -> float:
            nonlocal best
            sites = self._sites(member, LOOSE, best)
            if not best or _log_mean_evidence(sites) > _log_mean_evidence(best):
                best = sites
            return _log_mean_evidence(sites)

        return log_marginal_likelihood if len(self.y) > WARM_START_ABOVE else self.log_marginal_likelihood

    def condition(self, member: Member) -> "ProbitMemberPosterior":
        tolerance = LOOSE if len(self.y) > WARM_START_ABOVE else TIGHT
        return ProbitMemberPosterior(member, self.x, self.y, self._sites(member, tolerance))

    def expected_log_likelihood(self, member: Member) -> float:
        posterior = ProbitMemberPosterior(member, self.x, self.y, self._sites(member, TIGHT))
        return float(posterior.weights @ [sites.expected_log_likelihood(self.y) for sites in posterior.sites])

    def _sites(self, member: Member, tolerance: float, best: Sequence[Sites] = ()) -> list[Sites]:
        """For each amplitude. With many labels, EP starts from the `best` sites, or else the middle amplitude's."""
        gram = member.between(self.x, self.x)
        if len(self.y) <= WARM_START_ABOVE:
            return [propagate(_latent(gram, amplitude), self.y, tolerance) for amplitude in AMPLITUDES]

        def run(index: int, default: Sites | None, highest: float) -> Sites:
            start = best[index] if best else default
            return propagate(_latent(gram, AMPLITUDES[index]), self.y, tolerance, start, highest - HOPELESS)

        highest = max((sites.log_evidence for sites in best), default=-np.inf)
        middle = run(1, None, highest)
        if middle.log_evidence < highest - 3 * HOPELESS:  # no other amplitude could make that up
            return [middle]
        highest = max(highest, middle.log_evidence)
        return [run(0, middle, highest), middle, run(2, middle, highest)]


@dataclass(frozen=True, eq=False)
class ProbitMemberPosterior:
    member: Member
    x: Array
    y: Array
    sites: list[Sites]  # for each amplitude

    @property
    def weights(self) -> Array:
        return softmax([sites.log_evidence for sites in self.sites])

    def predict(self, points: Array) -> tuple[Array, Array, Array]:
        """For each amplitude: the latent mean, its variance and the probit's noise variance."""
        cross = self.member.between(self.x, points)
        prior = self.member.diagonal(points)
        means, variances = np.empty((2, len(AMPLITUDES), len(points)))
        for i, amplitude in enumerate(AMPLITUDES):
            means[i], explained = self.sites[i].project(_latent(cross, amplitude))
            variances[i] = np.maximum(_latent(prior, amplitude) - explained, 0)
        return means, variances, np.ones(means.shape)

    def between(self, a: Array, b: Array) -> Array:
        """The latent function's covariance, averaged over the amplitudes."""
        prior = self.member.between(a, b)
        cross_a = self.member.between(self.x, a)
        cross_b = self.member.between(self.x, b)
        total = np.zeros(prior.shape)
        for weight, amplitude, sites in zip(self.weights, AMPLITUDES, self.sites, strict=True):
            explained = sites.explained(_latent(cross_a, amplitude), _latent(cross_b, amplitude))
            total += weight * (_latent(prior, amplitude) - explained)
        return total

    def left_out(self) -> LeftOut:
        return LeftOut.of_labels(self.weights, np.array([sites.held_out for sites in self.sites]), self.y)


def _latent(covariance: Array, amplitude: float) -> Array:
    """The latent function is the member's times the amplitude, plus a standard normal offset."""
    return amplitude**2 * covariance + 1


def _log_mean_evidence(each: Sequence[Sites]) -> float:
    return float(np.logaddexp.reduce([sites.log_evidence for sites in each]) - np.log(len(each)))
