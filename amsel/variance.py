"""How much one more observation would sharpen a Gaussian process's predictions. No y is needed, and no refit.

Observing x lowers the variance at r by cov(x, r)² / var(y at x). Results are means over the reference points r.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from amsel.checks import Array
from amsel.covariance import blocks

MOST_REFERENCES = 2000


def reduction(posterior: Any, points: Array, reference: Array) -> Array:
    """The fall in variance, for each of `points`."""
    return np.concatenate([fall.mean(axis=1) for fall in _falls(posterior, points, reference)])


def entropy_reduction(posterior: Any, points: Array, reference: Array) -> Array:
    """The fall in the entropy of a noisy y, in nats, for each of `points`."""
    _, variance, noise = posterior.predict(reference)
    left = (np.maximum(variance - fall, 0) + noise for fall in _falls(posterior, points, reference))
    return np.concatenate([0.5 * np.log((variance + noise) / each).mean(axis=1) for each in left])


def _falls(posterior: Any, points: Array, reference: Array) -> Iterator[Array]:
    _, variance, noise = posterior.predict(points)
    for block in blocks(len(points), 1024):
        yield posterior.between(points[block], reference) ** 2 / (variance + noise)[block, None]
