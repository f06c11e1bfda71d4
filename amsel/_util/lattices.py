"""Even grids, and refining a best point on ever finer ones."""

from collections.abc import Callable

import numpy as np

from amsel._util.checks import Array


def lattice(count: int, inputs: int) -> Array:
    """`count` even steps from 0 to 1 along each input, to a thousandth; the first input varies fastest."""
    axes = np.meshgrid(*[np.linspace(0, 1, count).round(3)] * inputs)
    return np.stack(axes, axis=-1).reshape(-1, inputs)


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
