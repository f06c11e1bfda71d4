"""Points that keep their distance: space-filling starts and batches. Distances are in ranges of the candidates."""

import numpy as np

from amsel.checks import Array


def squared_distance(points: Array, to: Array, span: Array) -> Array:
    """From each of `points` to the nearest of `to`; infinite if there is none."""
    nearest = np.full(len(points), np.inf)
    for point in to:
        np.minimum(nearest, (((points - point) / span) ** 2).sum(axis=1), out=nearest)
    return nearest


def span_of(candidates: Array) -> Array:
    span = np.ptp(candidates, axis=0)
    return np.where(span > 0, span, 1.0)


def filling(candidates: Array, seen: Array) -> Array:
    """Scores for the point farthest from all `seen`, or at first for the one nearest the middle."""
    span = span_of(candidates)
    if len(seen):
        return squared_distance(candidates, seen, span)
    return -squared_distance(candidates, (candidates.min(axis=0) + span / 2)[None], span)


def reach(candidates: Array, count: int) -> float:
    """Half the distance within which `count` space-filling points come to every candidate."""
    span, gap = span_of(candidates), np.full(len(candidates), np.inf)
    best = filling(candidates, candidates[:0]).argmax()
    for _ in range(count):
        gap = np.minimum(gap, squared_distance(candidates, candidates[[best]], span))
        best = gap.argmax()
    return max(float(np.sqrt(gap.max())) / 2, 1e-6)


def discount(points: Array, taken: Array, span: Array, radius: float) -> Array:
    """A factor that is 0 at each point `taken`, and near 1 beyond `radius` from all."""
    return -np.expm1(-((squared_distance(points, taken, span) / radius**2) ** 2))
