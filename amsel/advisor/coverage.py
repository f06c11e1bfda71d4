"""Whether the observations reach far enough over the inputs to have refuted a hypothesis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from amsel._util import spacing
from amsel._util.checks import Array, Mask

MOST_INPUTS = 20  # beyond this only the number of observations counts
LEVERAGE = 2.0  # how much less sure than of one observation a fitted plane may be of any candidate
GAP = 0.35  # how far any candidate may lie from all observations, in diagonals of the inputs' box


@dataclass(frozen=True, eq=False)
class Coverage:
    """The candidates, and the points `seen`, on the inputs' scales."""

    candidates: Array
    available: Mask
    seen: Array
    factors: Sequence[int]

    @property
    def has_started(self) -> bool:
        """Whether there is a point for the middle and both ends of each input, and they lie on no line or plane."""
        count, inputs = self.seen.shape
        return inputs > MOST_INPUTS or (count >= min(2 * inputs + 1, 12) and self._leverage() < 1e6)

    @property
    def could_refute(self) -> bool:
        (count, inputs), left = self.seen.shape, self.candidates[self.available]
        if count < min(2 * inputs + 4, inputs + 10, 30):
            return False
        if inputs > MOST_INPUTS or not len(left):
            return True
        seen, some = np.unique(self.seen, axis=0), left[spacing.subsample(len(left), 2000)]
        gap = spacing.squared_distance(some, seen, spacing.span_of(self.candidates)).max()
        curved = len(seen) >= inputs + 3 or not gap
        return bool(curved and gap <= GAP**2 * inputs and self._leverage() <= LEVERAGE)

    def _leverage(self) -> float:
        """The highest among the candidates that are left."""
        low, span = self.candidates.min(axis=0), spacing.span_of(self.candidates)

        def design(x: Array) -> Array:
            levels = [x[:, [i]] == np.unique(self.candidates[:, i]) for i in self.factors]
            numbers = np.delete((x - low) / span, list(self.factors), axis=1)
            return np.hstack([np.ones((len(x), 1)), numbers, *levels])

        seen, left = design(self.seen), design(self.candidates[self.available])
        inverse = np.linalg.inv(seen.T @ seen + 1e-9 * np.eye(seen.shape[1]))
        return float(((left @ inverse) * left).sum(axis=1).max(initial=0))
