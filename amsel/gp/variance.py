"""How much one more observation would sharpen a Gaussian process's predictions. No y is needed, and no refit.

Observing x lowers the variance at r by cov(x, r)² / var(y at x). Results are means over the reference points r.
"""

from collections.abc import Iterator
from typing import Protocol, runtime_checkable

import numpy as np

from amsel._util.checks import Array
from amsel._util.spacing import blocks, subsample

MOST_PAIRS = 2000**2  # of a candidate and a reference point
FEWEST_REFERENCES = 300


@runtime_checkable
class Correlated(Protocol):
    """A posterior that also knows the function's covariance `between` two sets of points."""

    def predict(self, points: Array) -> tuple[Array, Array, Array]: ...

    def between(self, a: Array, b: Array) -> Array: ...


def references(candidates: Array, seed: int) -> Array:
    """All the candidates, or as many of a large pool as are affordable."""
    count = max(MOST_PAIRS // len(candidates), FEWEST_REFERENCES)
    return candidates[subsample(len(candidates), count, seed)]


def reduction(posterior: Correlated, points: Array, reference: Array) -> Array:
    """The fall in variance, for each of `points`."""
    return np.concatenate([fall.mean(axis=1) for fall in _falls(posterior, points, reference)])


def entropy_reduction(posterior: Correlated, points: Array, reference: Array) -> Array:
    """The fall in the entropy of a noisy y, in nats, for each of `points`."""
    _, variance, noise = posterior.predict(reference)
    gains = []
    for fall in _falls(posterior, points, reference):
        after = np.maximum(variance - fall, 0) + noise
        gains.append(0.5 * np.log((variance + noise) / after).mean(axis=1))
    return np.concatenate(gains)


def _falls(posterior: Correlated, points: Array, reference: Array) -> Iterator[Array]:
    _, variance, noise = posterior.predict(points)
    for block in blocks(len(points), 1024):
        yield posterior.between(points[block], reference) ** 2 / (variance + noise)[block, None]
