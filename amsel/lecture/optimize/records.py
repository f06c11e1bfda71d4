"""A generation in the plane as a link stores it: enough to show it again without running CMA-ES."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from amsel._util.checks import Array
from amsel.lecture.optimize import strategy
from amsel.lecture.optimize.strategy import Function, Generation, LinearQuadratic

_INT16 = np.dtype("<i2")
_LEVELS = 32767
_LARGEST = 1e30  # of a coordinate, so that every landscape stays finite
_TOLERANCE = 0.01  # between a replay's offspring and the stored ones, in sds of the search distribution


@dataclass(frozen=True)
class Record:
    """One stored generation.

    The search distribution is N(`mean`, LLᵀ), and `factor` is (L₁₁, L₂₁, L₂₂). An offspring lies at
    mean + L z, and `offspring` holds each z as two little-endian int16, where 32767 stands for `reach`.
    `roles` has a letter for each: d if discarded, r if ranked by a model, e if evaluated, in capitals for a parent.

    `spent` counts the true evaluations so far, and `best` is the lowest of them. `rival` continues the best values
    of plain CMA-ES, one for each of its generations, until it has spent as many.
    """

    mean: tuple[float, float]
    factor: tuple[float, float, float]
    reach: float
    offspring: bytes
    roles: str
    spent: int
    best: float
    has_surrogate: bool
    model: LinearQuadratic | None
    rival: tuple[float, ...]

    def __post_init__(self) -> None:
        if not (
            re.fullmatch("[dreRE]{1,200}", self.roles)
            and len(self.offspring) == 2 * _INT16.itemsize * len(self.roles)
            and all(abs(number) < _LARGEST for number in (*self.mean, *self.factor, self.reach))
            and min(self.factor[0], self.factor[2], self.reach) > 1 / _LARGEST
            and len(self.rival) <= 20_000
            and all(abs(number) < 1e200 for number in (self.best, *self.rival))
            and 0 < self.spent < 2**31
        ):
            raise ValueError("A generation in it is damaged. Use an unchanged copy.")

    @classmethod
    def of(cls, generation: Generation, rival: Sequence[float]) -> Self:
        (first, shared), (_, second) = generation.covariance
        rest = max(second - shared**2 / first, 1e-16 * second)  # rounding can make a thin ellipse singular
        factor = _short(np.sqrt(first)), _short(shared / np.sqrt(first)), _short(np.sqrt(rest))
        z = np.linalg.solve(_lower(factor), (generation.points - generation.mean).T).T
        reach = _short(np.abs(z).max())
        letters = np.select([generation.evaluated, generation.kept], ["e", "r"], "d")
        return cls(
            mean=(float(generation.mean[0]), float(generation.mean[1])),
            factor=factor,
            reach=reach,
            offspring=np.rint(z / reach * _LEVELS).astype(_INT16).tobytes(),
            roles="".join(np.where(generation.parents, np.char.upper(letters), letters)),
            spent=len(generation.values),
            best=float(generation.values.min()),
            has_surrogate=generation.surrogate is not None,
            model=generation.model,
            rival=tuple(rival),
        )

    @property
    def points(self) -> Array:
        z = np.frombuffer(self.offspring, _INT16).reshape(-1, 2) * (self.reach / _LEVELS)
        return np.array(self.mean) + z @ _lower(self.factor).T

    def mask(self, letters: str) -> np.ndarray:
        """Which offspring have one of these roles."""
        return np.array([role in letters for role in self.roles])

    def matches(self, generation: Generation) -> bool:
        """Whether this is a record of `generation`, up to rounding."""
        other = Record.of(generation, ())
        if (other.roles, other.spent) != (self.roles, self.spent):
            return False
        gaps = np.linalg.solve(_lower(self.factor), (generation.points - self.points).T)
        return bool(np.abs(gaps).max() <= _TOLERANCE + self.reach / _LEVELS)


def last_generation(records: Sequence[Record], function: Function) -> Generation:
    """The last of a run's generations. Its surrogate is fitted again, to the stored points before it."""
    last = records[-1]
    evaluated = [record.points[record.mask("eE")] for record in records]
    x = np.vstack(evaluated)
    values = function(x)
    before = len(x) - len(evaluated[-1])
    mean = np.array(last.mean)
    covariance = _lower(last.factor) @ _lower(last.factor).T
    surrogate = None
    if last.has_surrogate and before:
        surrogate = strategy.local_surrogate(mean, covariance, x[:before], values[:before])
    kept, parents = ~last.mask("d"), last.mask("RE")
    return Generation(
        mean, covariance, last.points, kept, last.mask("eE"), parents, surrogate, values, last.model
    )


def _lower(factor: tuple[float, float, float]) -> Array:
    return np.array([[factor[0], 0], [factor[1], factor[2]]])


def _short(number: float) -> float:
    """To seven digits, which keeps a link short."""
    return float(f"{number:.7g}")
