"""Whether the observations reach far enough over the inputs to have refuted a hypothesis."""

from collections.abc import Sequence

import numpy as np

from amsel._util import spacing
from amsel._util.checks import Array
from amsel.study import Study

MOST_INPUTS = 20  # beyond this only the number of observations counts
LEVERAGE = 2.0  # how much less sure than of one observation a fitted plane may be of any candidate
GAP = 0.35  # how far any candidate may lie from all observations, in diagonals of the inputs' box


def has_started(study: Study, factors: Sequence[int]) -> bool:
    """Whether there is a point for the middle and both ends of each input, and they lie on no line or plane."""
    inputs = len(study.names)
    return inputs > MOST_INPUTS or (
        len(study.y) >= min(2 * inputs + 1, 12) and _leverage(study, factors) < 1e6
    )


def could_refute(study: Study, factors: Sequence[int]) -> bool:
    inputs, left = len(study.names), study.candidates[study.available]
    if len(study.y) < min(2 * inputs + 4, inputs + 10, 30):
        return False
    if inputs > MOST_INPUTS or not len(left):
        return True
    seen = np.unique(study.x, axis=0)
    gap = spacing.squared_distance(
        left[:: len(left) // 2000 + 1], seen, spacing.span_of(study.candidates)
    ).max()
    curved = len(seen) >= inputs + 3 or not gap
    return bool(curved and gap <= GAP**2 * inputs and _leverage(study, factors) <= LEVERAGE)


def _leverage(study: Study, factors: Sequence[int]) -> float:
    """The highest among the candidates that are left."""
    low, span = study.candidates.min(axis=0), spacing.span_of(study.candidates)

    def design(x: Array) -> Array:
        levels = [x[:, [i]] == np.unique(study.candidates[:, i]) for i in factors]
        return np.hstack([np.ones((len(x), 1)), np.delete((x - low) / span, list(factors), axis=1), *levels])

    seen, left = design(study.x), design(study.candidates[study.available])
    inverse = np.linalg.inv(seen.T @ seen + 1e-9 * np.eye(seen.shape[1]))
    return float(((left @ inverse) * left).sum(axis=1).max(initial=0))
