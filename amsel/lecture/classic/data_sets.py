"""The data sets of the lessons on classes. Inputs lie in the unit square, and rows are in random order."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from sklearn.datasets import load_iris, load_wine

from amsel._util.checks import Array, Indices
from amsel._util.words import place

CENTRES = np.array([[0.27, 0.3], [0.73, 0.3], [0.5, 0.72]])
# The caveat's target: two triangles that point at each other.
TRIANGLES = np.array([[[0.06, 0.12], [0.06, 0.88], [0.42, 0.5]], [[0.94, 0.12], [0.94, 0.88], [0.58, 0.5]]])


@dataclass(frozen=True, eq=False)
class DataSet:
    """A pool to query and a test set, with their labels.

    `oracle` labels any point; real data has none. `start` lists the rows labelled beforehand. `outlines` are
    the borders of class 1, and `limits` what 0 and 1 of each input stand for.
    """

    x: Array
    y: Indices
    test_x: Array
    test_y: Indices
    start: tuple[int, ...]
    classes: tuple[str, ...]
    oracle: Callable[[Array], Indices] | None = None
    curved: bool = False
    outlines: tuple[Array, ...] = ()
    names: tuple[str, str] = ("x₁", "x₂")
    limits: tuple[tuple[float, float], ...] = ((0, 1), (0, 1))

    def shown(self, points: Array) -> Array:
        low, high = np.array(self.limits)[: points.shape[-1]].T
        return low + points * (high - low)

    def named(self, point: Array) -> str:
        """A point as text, in the names and units of the plot's axes."""
        shown = self.shown(point)
        if len(shown) == 1:
            return place(shown, 3)
        return " and ".join(f"{name} = {value:.3g}" for name, value in zip(self.names, shown, strict=True))


@lru_cache(maxsize=64)
def data_set(example: str, seed: int) -> DataSet:
    """An example's data set.

    The start's rows come last, so that a row's number is its place in a stream.
    """
    made = _MAKERS[example](np.random.default_rng([seed, 0, 20]))
    rest = np.delete(np.arange(len(made.y)), made.start)
    order = [*rest, *made.start]
    return replace(made, x=made.x[order], y=made.y[order], start=tuple(range(len(rest), len(order))))


def in_triangle(points: Array, side: int) -> np.ndarray:
    (base, bottom), _, (tip, middle) = TRIANGLES[side]
    along = (points[:, 0] - base) / (tip - base)
    return (along >= 0) & (np.abs(points[:, 1] - middle) <= (1 - along) * (middle - bottom))


def _one_of_each(y: Indices) -> tuple[int, ...]:
    return tuple(np.unique(y, return_index=True)[1].tolist())


def _three_classes(rng: np.random.Generator) -> DataSet:
    def oracle(points: Array) -> Indices:
        return ((points[:, None] - CENTRES) ** 2).sum(axis=-1).argmin(axis=1)

    points = CENTRES[rng.integers(3, size=1600)] + 0.14 * rng.standard_normal((1600, 2))
    x, test = np.split(points[(np.abs(points - 0.5) < 0.5).all(axis=1)], [300])
    return DataSet(
        x, oracle(x), test, oracle(test), _one_of_each(oracle(x)), ("left", "right", "top"), oracle
    )


def _real(
    load: Callable[[], Any], columns: list[int], names: tuple[str, str], rng: np.random.Generator
) -> DataSet:
    """Two columns, so that the maps show all that the learner sees. A third of the rows test it."""
    data = load()
    order = rng.permutation(len(data["target"]))
    values = data["data"][order][:, columns]
    y = data["target"][order]
    low, high = values.min(axis=0), values.max(axis=0)
    x = (values - low) / (high - low)
    cut = 2 * len(y) // 3
    classes = tuple(name.replace("class_", "cultivar ") for name in data["target_names"].tolist())
    limits = tuple(zip(low.tolist(), high.tolist(), strict=True))
    return DataSet(
        x[:cut], y[:cut], x[cut:], y[cut:], _one_of_each(y[:cut]), classes, names=names, limits=limits
    )


def _caveat(rng: np.random.Generator) -> DataSet:
    """The two triangles.

    The first labels miss the right triangle: two lie in the left one, and ten outside both.
    """

    def oracle(points: Array) -> Indices:
        return (in_triangle(points, 0) | in_triangle(points, 1)).astype(np.intp)

    x, test = rng.random((2, 1000, 2))
    start = np.r_[np.flatnonzero(in_triangle(x, 0))[:2], np.flatnonzero(oracle(x) == 0)[:10]]
    outlines = tuple(triangle[[0, 1, 2, 0]] for triangle in TRIANGLES)
    return DataSet(
        x, oracle(x), test, oracle(test), tuple(start.tolist()), ("outside", "inside"), oracle, True, outlines
    )


def _threshold(rng: np.random.Generator) -> DataSet:
    true = rng.uniform(0.2, 0.8)

    def oracle(points: Array) -> Indices:
        return (points[:, 0] >= true).astype(np.intp)

    x, test = rng.random((2, 2000, 1))
    return DataSet(
        x, oracle(x), test, oracle(test), (), ("below", "above"), oracle, outlines=(np.array([[true]]),)
    )


def _boxes(rng: np.random.Generator) -> DataSet:
    low, high = rng.uniform(0.15, 0.35, 2), rng.uniform(0.65, 0.85, 2)

    def oracle(points: Array) -> Indices:
        return np.asarray(((points >= low) & (points <= high)).all(axis=1), np.intp)

    x, test = rng.random((2, 1000, 2))
    start = (int(oracle(x).argmax()),)
    return DataSet(
        x, oracle(x), test, oracle(test), start, ("outside", "inside"), oracle, True, (outline(low, high),)
    )


def outline(low: Array, high: Array) -> Array:
    return np.array([low, [low[0], high[1]], high, [high[0], low[1]], low])


_MAKERS: dict[str, Callable[[np.random.Generator], DataSet]] = {
    "three-classes": _three_classes,
    "iris": lambda rng: _real(load_iris, [2, 3], ("petal length (cm)", "petal width (cm)"), rng),
    "wine": lambda rng: _real(load_wine, [0, 6], ("alcohol (%)", "flavanoids"), rng),
    "caveat": _caveat,
    "threshold": _threshold,
    "boxes": _boxes,
}
