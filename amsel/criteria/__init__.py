"""The paper's selection criteria, on plain arrays.

The equations are in `regression` for a numeric y, and in `classification` for a label. This file offers those of
`regression` to users, with their arguments checked.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from amsel._util import checks
from amsel._util.checks import Array
from amsel.belief import RULED_OUT, normalise
from amsel.criteria import regression


def _with_checks(criterion: Callable[..., Array]) -> Callable[..., Array]:
    """The criterion for any array-likes. The weights need not sum to 1, and a log weight of −inf is a weight of 0."""

    @wraps(criterion)
    def checked(log_weights: ArrayLike, mean: ArrayLike, sd: ArrayLike, *more: Any, **named: Any) -> Array:
        log_weights = np.asarray(log_weights, float)
        mean = checks.finite(mean, "mean")
        sd = checks.finite(sd, "sd")
        if mean.ndim != 2 or sd.shape != mean.shape or log_weights.shape != (len(mean),):
            raise ValueError(
                f"The shapes are {log_weights.shape}, {mean.shape} and {sd.shape}. Pass log_weights as (M,), "
                "and mean and sd as (M, N)."
            )
        if not len(log_weights) or not np.isfinite(log_weights.max()):
            raise ValueError("log_weights holds NaN, +inf or no finite value. Pass logarithms of weights.")
        if not (sd > 0).all():
            raise ValueError("sd holds a value that is not positive. Include the noise in it.")
        return criterion(normalise(np.maximum(log_weights, RULED_OUT)), mean, sd, *more, **named)

    return checked


information_gain = _with_checks(regression.information_gain)  # Eq. 12
maxce = _with_checks(regression.maxce)  # Eq. 14
mix = _with_checks(regression.mix)  # Eq. 15
predictive_entropy = _with_checks(regression.predictive_entropy)  # Eq. 4
box_hill = _with_checks(regression.box_hill)
entropy_equal = _with_checks(regression.entropy_equal)
maxce_equal = _with_checks(regression.maxce_equal)
