"""The belief over the hypotheses, p(M | D) in the paper, and what they predict, p(y | x, M, D).

A belief is held as logarithms of weights, since a refuted hypothesis's weight soon falls below the smallest float.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from amsel._util.checks import Array, Indices, frozen
from amsel.hypothesis import AnyHypothesis, Posterior

CONFIDENT = 0.95  # the probability past which a hypothesis counts as a verdict
Z95 = 1.959963984540054  # half the width of a normal distribution's central 95%, in sd
RULED_OUT = -1e300  # stands for the logarithm of 0, so that sums and differences stay finite


def normalise(log_weights: Array) -> Array:
    """Log weights whose weights sum to 1 along the first axis.

    The sum is taken as 1 + the rivals' odds against the leader. So the leader's log weight keeps its digits however
    close to 0 it is, and with it the entropy of a belief that is nearly sure.
    """
    log_odds = log_weights - log_weights.max(axis=0)
    leaders = log_odds == 0
    rivals = np.where(leaders, 0, np.exp(log_odds)).sum(axis=0)
    rivals += leaders.sum(axis=0) - 1  # those that tie with the leader
    return log_odds - np.log1p(rivals)


def entropy(log_weights: Array) -> Array:
    """H[w] in nats along the first axis, from finite, normalised log weights."""
    return 0.0 - (np.exp(log_weights) * log_weights).sum(axis=0)  # a plain minus would give −0.0


def bayes_rule(hypotheses: Sequence[AnyHypothesis], log_evidence: Array) -> Array:
    """log p(M | D), from p(M | D) ∝ p(M) p(D | M)."""
    log_prior = np.log([each.prior for each in hypotheses])
    return normalise(log_prior + log_evidence)


def log_evidence(hypotheses: Sequence[AnyHypothesis], posteriors: Sequence[Posterior]) -> Array:
    """log p(D | M) for each hypothesis. One that rules the observations out gets RULED_OUT."""
    values = np.array([float(posterior.log_evidence) for posterior in posteriors])
    for hypothesis, value in zip(hypotheses, values, strict=True):
        if not value < np.inf:
            raise ValueError(
                f"The log_evidence of {hypothesis.name!r} is NaN or +inf. Give a number, which is 0 with no data."
            )
    if (values == -np.inf).all():
        raise ValueError("Every hypothesis rules these observations out. Add one that allows them.")
    return np.maximum(values, RULED_OUT)


@dataclass(frozen=True, eq=False)
class Forecast:
    """What M hypotheses predict at N points: a normal distribution each.

    With `labels`, the arrays describe a latent value, and the class is 1 where that value is positive.
    """

    log_weights: Array  # (M,), the belief
    mean: Array  # (M, N)
    sd: Array  # (M, N), of a new observation, noise included
    function_sd: Array  # (M, N), of the function itself
    labels: bool = False

    def at(self, indices: Indices) -> "Forecast":
        """At only some of the points."""
        return replace(
            self, mean=self.mean[:, indices], sd=self.sd[:, indices], function_sd=self.function_sd[:, indices]
        )

    @property
    def expected(self) -> Array:
        """Each hypothesis's expected y, which for labels is the probability of class 1. Shape (M, N)."""
        return ndtr(self.mean / self.sd) if self.labels else self.mean

    @property
    def average(self) -> Array:
        """The expected y of the averaged prediction (the paper's Eq. 16), shape (N,)."""
        return np.exp(self.log_weights) @ self.expected

    @property
    def average_sd(self) -> Array:
        """The standard deviation of y under the averaged prediction, noise included, shape (N,)."""
        if self.labels:
            return np.sqrt(np.maximum(self.average * (1 - self.average), 0))
        return np.sqrt(np.exp(self.log_weights) @ (self.sd**2 + (self.mean - self.average) ** 2))

    def interval(self) -> tuple[Array, Array]:
        """The 2.5% and 97.5% quantiles of the averaged prediction of a number, noise included, by bisection."""
        likely = self.log_weights > np.log(1e-6)
        weights = np.exp(self.log_weights[likely])
        mean, sd = self.mean[likely], self.sd[likely]
        ends = np.tile(self.average, (2, 1))
        step = 6.4 * self.average_sd  # by Cantelli's inequality, both ends are nearer to the mean than this
        for _ in range(12):
            share_below = weights @ ndtr((ends[:, None] - mean) / sd)
            step = step / 2
            ends += np.where(share_below < [[0.025], [0.975]], step, -step)
        return ends[0], ends[1]


def forecast(log_weights: Array, posteriors: Sequence[Posterior], points: Array, labels: bool) -> Forecast:
    """Gathers each posterior's prediction at the points. It may come from a user's own code, so it is checked."""
    predicted = np.empty((3, len(posteriors), len(points)))
    for row, posterior in enumerate(posteriors):
        parts = posterior.predict(points)
        if len(parts) != 3 or any(np.shape(part) not in ((), (len(points),)) for part in parts):
            raise ValueError(
                f"A hypothesis's predict gave the wrong shapes. Give three of shape ({len(points)},)."
            )
        predicted[0, row], predicted[1, row], predicted[2, row] = parts
    mean, function_variance, noise_variance = predicted
    variance = function_variance + noise_variance
    can_be_squared = predicted.min() > -1e150 and predicted.max() < 1e150
    if not (can_be_squared and function_variance.min() >= 0 and variance.min() > 0):
        raise ValueError(
            "A hypothesis predicts NaN, a huge value or no variance. Give finite values, and a positive noise variance."
        )
    sd = frozen(np.sqrt(variance))
    function_sd = frozen(np.sqrt(function_variance))
    return Forecast(log_weights, frozen(mean.copy()), sd, function_sd, labels)
