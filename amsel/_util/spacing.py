"""Geometry of candidates: lattices, distances, and refining a best point. Distances are in ranges of the inputs."""

from collections.abc import Callable

import numpy as np

from amsel._util.checks import Array, Indices


def blocks(count: int, size: int = 2048) -> list[slice]:
    """Points are handled in blocks, which bounds temporary arrays."""
    return [slice(start, start + size) for start in range(0, count, size)]


def lattice(count: int, inputs: int) -> Array:
    """`count` even steps from 0 to 1 along each input, to a thousandth; the first input varies fastest."""
    axes = np.meshgrid(*[np.linspace(0, 1, count).round(3)] * inputs)
    return np.stack(axes, axis=-1).reshape(-1, inputs)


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


def refine(
    score: Callable[[Array], Array], starts: Array, reach: Array, allowed: Callable[[Array], Array]
) -> Array:
    """Climb K scores at once, each from its own `starts` (K, S, D), on five ever finer grids. Gives (K, D).

    `score` takes points (N, D) to (K, N). The first grid extends `reach` (D,) either way, and `allowed` moves
    points to where one may measure.
    """
    count, _, inputs = starts.shape
    axes = np.concatenate([step * np.eye(inputs) for step in np.linspace(-1, 1, 7)])
    offsets = (2 * lattice(7, inputs) - 1 if inputs <= 2 else axes) * reach
    for _ in range(5):
        points = allowed(starts[:, :, None] + offsets)  # (K, S, offsets, D)
        every = score(points.reshape(-1, inputs)).reshape(count, *points.shape[:3])
        own = every[np.arange(count), np.arange(count)]
        starts = np.take_along_axis(points, own.argmax(axis=2)[..., None, None], 2)[:, :, 0]
        offsets = offsets / 3
    return starts[np.arange(count), own.max(axis=2).argmax(axis=1)]
