"""Several queries at once. The paper asks one at a time, so this is a heuristic: greedy picks with a local penalty."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from amsel._util import spacing
from amsel._util.caching import cached
from amsel._util.checks import Array, Mask
from amsel.pruning import without_underflow
from amsel.strategies import SPACE_FILLING, Situation, Strategy


@dataclass(frozen=True, eq=False)
class Batch:
    """Picks `size` of the `available` candidates, one after another.

    Scores are lowered near the points already `taken`. Where all scores tie, the picks fill the space. Distances are
    measured after `scale` has been applied to the points.
    """

    strategy: Strategy
    situation: Situation  # at the candidates
    available: Mask
    size: int
    scale: Callable[[Array], Array] = np.asarray

    @property
    def fills_space(self) -> bool:
        return self.strategy is SPACE_FILLING

    def next(self, taken: Array) -> int | None:
        """The index of the next pick, or None if no candidate is left that differs from the points `taken`."""
        left = self.available & (self._squared_distance(self._candidates, taken) > 0)
        if not left.any():
            return None
        scores = np.where(left, self.scores(self._situation, taken), -np.inf)
        return spacing.pick(scores, self.situation.key)

    def scores(self, situation: Situation, taken: Array) -> Array:
        """For the next pick, at the points of any `situation` of the study."""
        points = self.scale(situation.points)
        if self.fills_space or self._all_tie:
            return spacing.maximin(points, self.scale(np.vstack([situation.x, taken])), self._candidates)
        scores = without_underflow(self.strategy, situation).scores(self.strategy)
        # The penalty is a factor that is 0 at each point taken, and close to 1 beyond the radius.
        penalty = -np.expm1(-((self._squared_distance(points, taken) / self._radius**2) ** 2))
        return (scores - self._of_available.min()) / np.ptp(self._of_available) * penalty

    def _squared_distance(self, scaled_points: Array, taken: Array) -> Array:
        return spacing.squared_distance(scaled_points, self.scale(taken), self._span)

    @cached
    def _situation(self) -> Situation:
        """One for all picks, so that its scores are computed once."""
        return without_underflow(self.strategy, self.situation)

    @cached
    def _of_available(self) -> Array:
        return self._situation.scores(self.strategy)[self.available]

    @cached
    def _all_tie(self) -> bool:
        return len(spacing.tied_for_best(self._of_available)) == len(self._of_available)

    @cached
    def _candidates(self) -> Array:
        return self.scale(self.situation.candidates)

    @cached
    def _span(self) -> Array:
        return spacing.span_of(self._candidates)

    @cached
    def _radius(self) -> float:
        """Half the largest gap that would be left among the candidates by `size` + 1 evenly spread points."""
        candidates = self._candidates[self.available]
        span = spacing.span_of(candidates)
        gaps = np.full(len(candidates), np.inf)
        index = spacing.maximin(candidates, candidates[:0], candidates).argmax()
        for _ in range(self.size + 1):
            gaps = np.minimum(gaps, spacing.squared_distance(candidates, candidates[[index]], span))
            index = gaps.argmax()
        return max(float(np.sqrt(gaps.max())) / 2, 1e-6)
