"""Whether the observations reach far enough over the inputs to have refuted a hypothesis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from amsel._util import spacing
from amsel._util.checks import Array, Mask

MOST_TO_START = 12  # observations that an initial design needs, however many inputs there are
MOST_TO_REFUTE = 30  # the same, for a verdict
MOST_INPUTS = 20  # with more inputs, only the number of observations counts
MOST_LEVERAGE = 2.0  # a fitted plane's variance at any candidate, in variances of one observation
WIDEST_GAP = 0.35  # from any candidate to its nearest observation, in diagonals of the inputs' box
SINGULAR = 1e6  # a leverage this high means that the observations determine no plane
MOST_CHECKED = 2000  # candidates, in the search for the widest gap


@dataclass(frozen=True, eq=False)
class Coverage:
    """The candidates, and the points `seen`, on the inputs' scales."""

    candidates: Array
    available: Mask
    seen: Array
    factors: Sequence[int]

    @property
    def has_started(self) -> bool:
        """Whether the initial design is done: a point for the middle and two for each input, not all on one plane."""
        count, inputs = self.seen.shape
        if inputs > MOST_INPUTS:
            return True
        return count >= min(2 * inputs + 1, MOST_TO_START) and self._highest_leverage() < SINGULAR

    @property
    def could_refute(self) -> bool:
        """There must be enough measurements for a wrong hypothesis to fail: 6 for one input, 8 for two. While
        candidates are left, the measurements must also be spread among them."""
        count, inputs = self.seen.shape
        if count < min(2 * inputs + 4, inputs + 10, MOST_TO_REFUTE):
            return False
        unmeasured = self.candidates[self.available]
        if inputs > MOST_INPUTS or not len(unmeasured):
            return True
        places = np.unique(self.seen, axis=0)
        checked = unmeasured[spacing.subsample(len(unmeasured), MOST_CHECKED)]
        squared_gap = spacing.squared_distance(checked, places, spacing.span_of(self.candidates)).max()
        gap = np.sqrt(squared_gap / inputs)
        # A plane takes inputs + 1 places, and two more can show curvature. At a gap of 0, all are measured.
        shows_curvature = len(places) >= inputs + 3 or gap == 0
        return bool(shows_curvature and gap <= WIDEST_GAP and self._highest_leverage() <= MOST_LEVERAGE)

    def _highest_leverage(self) -> float:
        """The largest xᵀ(XᵀX)⁻¹x among the available candidates, where X is a plane's design matrix."""
        low = self.candidates.min(axis=0)
        span = spacing.span_of(self.candidates)

        def design(x: Array) -> Array:
            levels = [x[:, [i]] == np.unique(self.candidates[:, i]) for i in self.factors]
            numbers = np.delete((x - low) / span, list(self.factors), axis=1)
            return np.hstack([np.ones((len(x), 1)), numbers, *levels])

        seen = design(self.seen)
        unmeasured = design(self.candidates[self.available])
        inverse = np.linalg.inv(seen.T @ seen + 1e-9 * np.eye(seen.shape[1]))
        return float(((unmeasured @ inverse) * unmeasured).sum(axis=1).max(initial=0))
