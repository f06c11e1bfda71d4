"""Weights over hypotheses, kept as logarithms, and what the hypotheses predict."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from amsel._util.checks import Array, frozen
from amsel.hypothesis import AnyHypothesis, Posterior

CONFIDENT = 0.95  # the probability past which a hypothesis counts as a verdict
Z95 = 1.959963984540054  # half the width of a normal distribution's central 95%, in sd
RULED_OUT = -1e300  # stands for the logarithm of 0, so that sums and differences stay finite


def normalise(log_weights: Array) -> Array:
    """Log weights that sum to 1 along the first axis. The leader's stays exact however close to 0 it is."""
    shifted = log_weights - log_weights.max(axis=0)
    leaders = shifted == 0
    rest = np.where(leaders, 0, np.exp(shifted)).sum(axis=0) + (leaders.sum(axis=0) - 1)
    return shifted - np.log1p(rest)


def entropy(log_weights: Array) -> Array:
    """H[w] in nats along the first axis, from finite, normalised log weights."""
    return -(np.exp(log_weights) * log_weights).sum(axis=0) + 0.0


def log_evidence(hypotheses: Sequence[AnyHypothesis], posteriors: Sequence[Posterior]) -> Array:
    """A hypothesis that rules the data out gets a finite value too low for any weight."""
    values = np.array([float(posterior.log_evidence) for posterior in posteriors])
    if not (values < np.inf).all():
        name = hypotheses[int((values < np.inf).argmin())].name
        raise ValueError(
            f"The log_evidence of {name!r} is NaN or +inf. Give a number, which is 0 with no data."
        )
    if not (values > -np.inf).any():
        raise ValueError("Every hypothesis rules these observations out. Add one that allows them.")
    return np.maximum(values, RULED_OUT)


@dataclass(frozen=True, eq=False)
class Forecast:
    """What M hypotheses predict at N points. With `labels`, the arrays are of the latent function, and
    class 1 is a positive value."""

    log_weights: Array  # (M,)
    mean: Array  # (M, N)
    sd: Array  # (M, N), of a new observation, noise included
    function_sd: Array  # (M, N), of the function itself
    labels: bool = False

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
        """The central 95% of the averaged prediction of a number, noise included, by bisection."""
        # By Cantelli's inequality, both ends lie within 6.3 sd of the mean.
        ends, step = np.tile(self.average, (2, 1)), 6.4 * self.average_sd
        likely = self.log_weights > np.log(1e-6)
        weights, mean, sd = np.exp(self.log_weights[likely]), self.mean[likely], self.sd[likely]
        for _ in range(12):
            below = weights @ ndtr((ends[:, None] - mean) / sd)
            step = step / 2
            ends += np.where(below < [[0.025], [0.975]], step, -step)
        return ends[0], ends[1]


def forecast(log_weights: Array, posteriors: Sequence[Posterior], points: Array, labels: bool) -> Forecast:
    predicted = np.empty((3, len(posteriors), len(points)))
    for row, posterior in enumerate(posteriors):
        parts = posterior.predict(points)
        if len(parts) != 3 or any(np.shape(part) not in ((), (len(points),)) for part in parts):
            raise ValueError(
                f"A hypothesis's predict gave the wrong shapes. Give three of shape ({len(points)},)."
            )
        predicted[0, row], predicted[1, row], predicted[2, row] = parts
    mean, variance, noise = predicted
    if not (np.isfinite(predicted).all() and variance.min() >= 0 and (variance + noise).min() > 0):
        raise ValueError(
            "A hypothesis predicts NaN, infinity or no variance. Give a positive noise variance."
        )
    sd, function_sd = np.sqrt(variance + noise), np.sqrt(variance)
    return Forecast(log_weights, frozen(mean.copy()), frozen(sd), frozen(function_sd), labels)
