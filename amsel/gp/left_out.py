"""What a fit predicts for each observation when that one is left out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from amsel._util.checks import Array


@dataclass(frozen=True, eq=False)
class LeftOut:
    """For a mixture of C fits with `weights` (C,) and n observations. The other arrays have shape (C, n)."""

    weights: Array
    expected: Array
    log_density: Array
    quantile: Array

    @classmethod
    def of_labels(cls, weights: Array, chance: Array, y: Array) -> "LeftOut":
        """From the chances of class 1. A label's quantile is half its chance, so an unlikely one lies in a tail."""
        chance = chance.clip(1e-15, 1 - 1e-15)
        seen = np.where(y == 1, chance, 1 - chance)
        return cls(weights, chance, np.log(seen), seen / 2)

    @classmethod
    def joined(cls, weights: Iterable[float], parts: Sequence["LeftOut"]) -> "LeftOut":
        return cls(
            np.concatenate([weight * part.weights for weight, part in zip(weights, parts, strict=True)]),
            np.vstack([part.expected for part in parts]),
            np.vstack([part.log_density for part in parts]),
            np.vstack([part.quantile for part in parts]),
        )
