"""Geometry of candidates: blocks, equal points, the best one, and distances, which are in ranges of the inputs."""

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


def by_shares(shares: Array, count: int) -> Indices:
    """`count` indices, each about as often as its share: systematic resampling."""
    return np.searchsorted(np.cumsum(shares), (np.arange(count) + 0.5) / count)


def equal_to(points: Array, x: Array) -> Indices:
    """The indices of the points at `x`, or failing that of the nearest within rounding: 0.1 + 0.2 is 0.3."""
    found = np.arange(len(points))
    for column, value in enumerate(x):
        gap, rounding = (
            np.abs(points[found, column] - value),
            1e-14 * np.abs(points[found, column]).max(initial=0),
        )
        found = found[gap <= min(gap.min(initial=np.inf), rounding)]
    return found


def squared_distance(points: Array, to: Array, span: Array) -> Array:
    """From each of `points` to the nearest of `to`; infinite if there is none."""
    nearest = np.full(len(points), np.inf)
    for point in to:
        np.minimum(nearest, (((points - point) / span) ** 2).sum(axis=1), out=nearest)
    return nearest


def span_of(candidates: Array) -> Array:
    span = np.ptp(candidates, axis=0)
    return np.where(span > 0, span, 1.0)


def filling(points: Array, seen: Array, region: Array | None = None) -> Array:
    """Scores for the point farthest from all `seen`, or at first for the one nearest the middle of the `region`,
    which by default is that of the points."""
    region = points if region is None else region
    span = span_of(region)
    if len(seen):
        return squared_distance(points, seen, span)
    return -squared_distance(points, (region.min(axis=0) + span / 2)[None], span)


def pick(scores: Array, key: tuple[int, int]) -> int:
    """The index of the best score. Scores equal to within rounding tie, and a draw keyed by `key` decides."""
    best = scores.max()
    tied = np.flatnonzero(scores >= best - 1e-10 * abs(best))
    return int(tied[0] if len(tied) == 1 else np.random.default_rng([*key, 0]).choice(tied))
