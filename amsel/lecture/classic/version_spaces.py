"""All hypotheses of a simple class that agree with the labels. Class 1 is above a threshold, or inside a box."""

from dataclasses import dataclass

import numpy as np

from amsel._util.checks import Array, Indices


@dataclass(frozen=True)
class Thresholds:
    """Every threshold in (low, high]."""

    low: float
    high: float

    @property
    def empty(self) -> bool:
        return self.low >= self.high

    def disagree(self, points: Array) -> np.ndarray:
        return (self.low < points[:, 0]) & (points[:, 0] < self.high)


@dataclass(frozen=True, eq=False)
class Boxes:
    """Every axis-parallel box that contains the box from `low` to `high`, and no point of `outside`.
    With no point inside yet, `low` is +inf and `high` −inf."""

    low: Array
    high: Array
    outside: Array

    @property
    def empty(self) -> bool:
        return bool(((self.outside >= self.low) & (self.outside <= self.high)).all(axis=1).any())

    def disagree(self, points: Array) -> np.ndarray:
        """Where the tightest box says "outside", but could grow to hold the point."""
        low, high = np.minimum(self.low, points)[:, None], np.maximum(self.high, points)[:, None]
        blocked = np.any(np.all((self.outside >= low) & (self.outside <= high), axis=2), axis=1)
        return np.asarray(~blocked & ~np.all((points >= self.low) & (points <= self.high), axis=1))


def consistent_with(x: Array, y: Indices) -> Thresholds | Boxes:
    inside, outside = x[y == 1], x[y == 0]
    if x.shape[1] == 1:
        return Thresholds(outside.max(initial=0), inside.min(initial=1))
    return Boxes(inside.min(axis=0, initial=np.inf), inside.max(axis=0, initial=-np.inf), outside)
