"""Test functions with known minima. Each takes points (N, D) to (N,)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from amsel._util.checks import Array
from amsel.tables.ranges import Range


@dataclass(frozen=True)
class Objective:
    function: Callable[[Array], Array]
    ranges: tuple[Range, ...]
    minimum: float
    minimisers: tuple[tuple[float, ...], ...]


def forrester(points: Array) -> Array:
    x = points[:, 0]
    return (6 * x - 2) ** 2 * np.sin(12 * x - 4)


def branin(points: Array) -> Array:
    x, y = points.T
    return (
        (y - 5.1 / (4 * np.pi**2) * x**2 + 5 / np.pi * x - 6) ** 2
        + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x)
        + 10
    )


def camel(points: Array) -> Array:
    x, y = points.T
    return (4 - 2.1 * x**2 + x**4 / 3) * x**2 + x * y + (4 * y**2 - 4) * y**2


def sphere(points: Array) -> Array:
    return (points**2).sum(axis=1)


def ellipsoid(points: Array) -> Array:
    """A quadratic whose condition number is a million."""
    return points**2 @ np.logspace(0, 6, points.shape[1])


def rosenbrock(points: Array) -> Array:
    return (100 * (points[:, 1:] - points[:, :-1] ** 2) ** 2 + (1 - points[:, :-1]) ** 2).sum(axis=1)


OBJECTIVES = {
    "forrester": Objective(forrester, (Range("x", 0, 1),), -6.020740055767083, ((0.757249,),)),
    "branin": Objective(
        branin,
        (Range("x₁", -5, 10), Range("x₂", 0, 15)),
        5 / (4 * np.pi),
        ((-np.pi, 12.275), (np.pi, 2.275), (3 * np.pi, 2.475)),
    ),
    "camel": Objective(
        camel,
        (Range("x₁", -2, 2), Range("x₂", -1, 1)),
        -1.0316284534898774,
        ((0.089842, -0.712656), (-0.089842, 0.712656)),
    ),
}
# In any dimension, each with minimum 0, and the value of every input there.
LANDSCAPES = {"rosenbrock": (rosenbrock, 1.0), "sphere": (sphere, 0.0), "ellipsoid": (ellipsoid, 0.0)}
