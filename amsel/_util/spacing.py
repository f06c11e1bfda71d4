"""Sets of points: blocks and samples of them, distances between them, and picking the best."""

import numpy as np

from amsel._util import keyed
from amsel._util.checks import Array, Indices


def blocks(count: int, size: int = 2048) -> list[slice]:
    """Points are handled in blocks, which bounds temporary arrays."""
    return [slice(start, start + size) for start in range(0, count, size)]


def subsample(count: int, most: int, seed: int = 0) -> Indices:
    """Up to `most` of `count` rows, in order. They are drawn at random: every k-th row of a grid can have the same
    value of an input."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng([seed, 0, keyed.SUBSAMPLE]).choice(count, most, replace=False))


def systematic_resample(shares: Array, count: int) -> Indices:
    """`count` indices, each about as often as its share: systematic resampling."""
    return np.searchsorted(np.cumsum(shares), (np.arange(count) + 0.5) / count)


def equal_to(points: Array, x: Array) -> Indices:
    """The indices of the points at `x`, or failing that of the nearest within rounding: 0.1 + 0.2 is 0.3."""
    found = np.arange(len(points))
    for column, value in enumerate(x):
        gap = np.abs(points[found, column] - value)
        rounding = 1e-14 * np.abs(points[found, column]).max(initial=0)
        found = found[gap <= min(gap.min(initial=np.inf), rounding)]
    return found


def squared_distance(points: Array, to: Array, span: Array) -> Array:
    """From each of `points` to the nearest of `to`, with each input divided by its `span`. With none it is ∞."""
    nearest = np.full(len(points), np.inf)
    for point in to:
        np.minimum(nearest, (((points - point) / span) ** 2).sum(axis=1), out=nearest)
    return nearest


def span_of(candidates: Array) -> Array:
    """The range of each input, or 1 for one that is constant."""
    span = np.ptp(candidates, axis=0)
    return np.where(span > 0, span, 1.0)


def maximin(points: Array, seen: Array, region: Array) -> Array:
    """Space-filling scores: the point farthest from all `seen` wins, or with none the one nearest to the middle.

    The points of the `region` give each input's range.
    """
    span = span_of(region)
    if len(seen):
        return squared_distance(points, seen, span)
    middle = region.min(axis=0) + span / 2
    return -squared_distance(points, middle[None], span)


def tied_for_best(scores: Array) -> Indices:
    """The indices of the scores that equal the best, to within rounding."""
    best = scores.max()
    return np.flatnonzero(scores >= best - 1e-10 * abs(best))


def pick(scores: Array, key: tuple[int, int]) -> int:
    """The index of the best score. A tie is settled by a draw, which is the same for the same `key`."""
    tied = tied_for_best(scores)
    return int(tied[0] if len(tied) == 1 else np.random.default_rng([*key, 0]).choice(tied))
