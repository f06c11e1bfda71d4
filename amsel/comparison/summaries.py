"""Means, intervals and paired differences over runs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from amsel._util.checks import Array
from amsel.comparison.runner import Outcome


@dataclass(frozen=True, eq=False)
class MeanOverRuns:
    """A mean over runs, and half the width of its 95% interval (Student's t; NaN from a single run)."""

    mean: Array
    margin: Array
    runs: int

    @property
    def low(self) -> Array:
        return self.mean - self.margin

    @property
    def high(self) -> Array:
        return self.mean + self.margin

    def __str__(self) -> str:
        return _short(self.mean, 3) + (f" ± {_short(self.margin, 2)}" if self.runs > 1 else "")


def _short(value: Array, digits: int) -> str:
    return f"{float(f'{value:.{digits}g}'):,g}"


def estimate(values: Array) -> MeanOverRuns:
    """Over the first axis."""
    runs, mean = len(values), values.mean(axis=0)
    if runs < 2:
        return MeanOverRuns(mean, mean * np.nan, runs)
    return MeanOverRuns(mean, stdtrit(runs - 1, 0.975) * values.std(axis=0, ddof=1) / np.sqrt(runs), runs)


def stack(outcomes: Sequence[Outcome], metric: str) -> Array:
    """Shape (runs, steps)."""
    return np.array([outcome[metric] for outcome in outcomes])


def steps_until(reached: np.ndarray) -> Array:
    """For each run, the first step, from 1, at which `reached` holds. Never counts as the budget + 1."""
    return np.where(reached.any(axis=1), reached.argmax(axis=1), reached.shape[1]) + 1.0
