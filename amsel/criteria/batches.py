"""Several queries at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from amsel._util.caching import cached
from amsel._util.checks import Array, Mask
from amsel._util.spacing import filling, pick, span_of, squared_distance


@dataclass(frozen=True, eq=False)
class Batch:
    """Picks `size` points greedily: the scores near each pick are discounted, and no point comes twice.

    `rank` scores any points, or with None the candidates. Without it, or where all tie, picks fill the space.
    Distances are measured between points on their `scale`.
    """

    candidates: Array
    available: Mask
    seen: Array
    rank: Callable[[Array | None], Array] | None
    size: int
    key: tuple[int, int]
    scale: Callable[[Array], Array] = np.asarray

    def next(self, taken: Array) -> int | None:
        """The index of the next pick beside the points `taken`, if any is left."""
        left = self.available & (squared_distance(self._places, self.scale(taken), self._span) > 0)
        return pick(np.where(left, self.worth(taken), -np.inf), self.key) if left.any() else None

    def worth(self, taken: Array, points: Array | None = None) -> Array:
        """Of the candidates, or of other `points`."""
        at, taken = self._places if points is None else self.scale(points), self.scale(taken)
        if not self.rank or not (height := np.ptp(self._scores[self.available])):
            return filling(at, np.vstack([self.scale(self.seen), taken]), self._places)
        scores = self._scores if points is None else self.rank(points)
        relative = (scores - self._scores[self.available].min()) / height
        return relative * _discount(at, taken, self._span, self._radius)

    @cached
    def _scores(self) -> Array:
        assert self.rank
        return self.rank(None)

    @cached
    def _span(self) -> Array:
        return span_of(self._places)

    @cached
    def _places(self) -> Array:
        return self.scale(self.candidates)

    @cached
    def _radius(self) -> float:
        return _reach(self._places[self.available], self.size + 1)


def _reach(candidates: Array, count: int) -> float:
    """Half the distance within which `count` space-filling points come to every candidate."""
    span, gap = span_of(candidates), np.full(len(candidates), np.inf)
    best = filling(candidates, candidates[:0]).argmax()
    for _ in range(count):
        gap = np.minimum(gap, squared_distance(candidates, candidates[[best]], span))
        best = gap.argmax()
    return max(float(np.sqrt(gap.max())) / 2, 1e-6)


def _discount(points: Array, taken: Array, span: Array, radius: float) -> Array:
    """A factor that is 0 at each point `taken`, and near 1 beyond `radius` from all."""
    return -np.expm1(-((squared_distance(points, taken, span) / radius**2) ** 2))
