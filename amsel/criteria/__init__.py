"""The selection criteria for a numeric y, on plain arrays, in nats.

Every function takes `log_weights` (M,), and the `mean` and `sd` (M, N) of each hypothesis's normal
prediction q_m for the noisy y at N candidates, and returns (N,). Equation numbers are those
of Kulick, Lieck and Toussaint (2014), who write p(M | D) for w_m, p(y | x, M, D) for q_m, and p(y | x, D) for
q = Σ w_m q_m. `coarse` takes a quicker integral, good to about 1% of the highest score.
"""

import numpy as np
from numpy.typing import ArrayLike

from amsel._util import checks
from amsel._util.checks import Array
from amsel.belief import entropy, normalise
from amsel.criteria import integrals


def maxce(log_weights: ArrayLike, mean: ArrayLike, sd: ArrayLike, coarse: bool = False) -> Array:
    """The expected KL divergence from the present belief to the next (Eq. 14):

        E_y KL(w ‖ w | y) = Σ w_m KL(q ‖ q_m) = box_hill − information_gain.

    The first step is Bayes' rule, w_m | y = w_m q_m(y) / q(y). For the second, split each log(q_k / q_m) of
    Box and Hill's double sum into log(q_k / q) + log(q / q_m). Eq. 13 is this plus the constant H[w].
    """
    return box_hill(log_weights, mean, sd) - information_gain(log_weights, mean, sd, coarse)


def information_gain(log_weights: ArrayLike, mean: ArrayLike, sd: ArrayLike, coarse: bool = False) -> Array:
    """The expected fall in the belief's entropy (Eq. 12): H[w] − E_y H[w | y] = Σ w_m KL(q_m ‖ q)."""
    log_weights, mean, sd = checked(log_weights, mean, sd)
    before, ceiling = entropy(log_weights), _box_hill(log_weights, mean, sd)
    after = _expected_entropy(log_weights, mean, sd, coarse)
    # Below the integral's resolution the predictions nearly coincide, and the two KL directions agree.
    return np.where(ceiling < 1e-9 * before, ceiling / 2, np.clip(before - after, 0, ceiling))


def box_hill(log_weights: ArrayLike, mean: ArrayLike, sd: ArrayLike) -> Array:
    """Σ_m Σ_k w_m w_k KL(q_m ‖ q_k), in closed form. It bounds both maxce and information_gain from above."""
    return _box_hill(*checked(log_weights, mean, sd))


def predictive_entropy(log_weights: ArrayLike, mean: ArrayLike, sd: ArrayLike, coarse: bool = False) -> Array:
    """H[q] = information_gain + Σ w_m H[q_m] (Eq. 4)."""
    return mix(log_weights, mean, sd, 0.0, coarse)


def mix(log_weights: ArrayLike, mean: ArrayLike, sd: ArrayLike, alpha: float, coarse: bool = False) -> Array:
    """α·maxce + (1 − α)·predictive_entropy (Eq. 15). Both are in nats, so neither is rescaled."""
    log_weights, mean, sd = checked(log_weights, mean, sd)
    gain = information_gain(log_weights, mean, sd, coarse)  # the one integral that both need
    each_entropy = np.log(sd) + 0.5 * np.log(2 * np.pi * np.e)
    return alpha * (_box_hill(log_weights, mean, sd) - gain) + (1 - alpha) * (
        gain + np.exp(log_weights) @ each_entropy
    )


def entropy_equal(log_weights: ArrayLike, mean: ArrayLike, sd: ArrayLike, coarse: bool = False) -> Array:
    """H[w] − E H[w | y], with y drawn from the plain mean of the q_m. It can be negative."""
    log_weights, mean, sd = checked(log_weights, mean, sd)
    return entropy(log_weights) - _under_plain_mean(log_weights, mean, sd, coarse)[0]


def maxce_equal(log_weights: ArrayLike, mean: ArrayLike, sd: ArrayLike, coarse: bool = False) -> Array:
    """E KL(w ‖ w | y), with y drawn from the plain mean of the q_m."""
    return _under_plain_mean(*checked(log_weights, mean, sd), coarse)[1]


def checked(log_weights: ArrayLike, mean: ArrayLike, sd: ArrayLike) -> tuple[Array, Array, Array]:
    """The arguments as arrays, with the weights normalised. A log weight of −inf is a weight of 0."""
    weights, means, sds = (
        np.asarray(log_weights, float),
        checks.finite(mean, "mean", False),
        checks.finite(sd, "sd", False),
    )
    if weights.ndim != 1 or means.ndim != 2 or means.shape != sds.shape or len(weights) != len(means):
        raise ValueError(
            f"The shapes are {weights.shape}, {means.shape} and {sds.shape}. Pass log_weights as (M,), "
            "and mean and sd as (M, N)."
        )
    if not len(weights) or not np.isfinite(weights.max()):
        raise ValueError("log_weights holds NaN, +inf or no finite value. Pass logarithms of weights.")
    if not (sds > 0).all():
        raise ValueError("sd holds a value that is not positive. Include the noise in it.")
    return normalise(np.maximum(weights, -1e300)), means, sds


def _box_hill(log_weights: Array, mean: Array, sd: Array) -> Array:
    # The double sum, rearranged into positive terms that take O(M) each. Moments are taken about the
    # leader's, so nothing cancels when it holds nearly all the belief.
    weights, leader, variance = np.exp(log_weights), log_weights.argmax(), sd**2
    offset, excess = mean - mean[leader], variance - variance[leader]
    offset -= weights @ offset
    excess -= weights @ excess
    terms = weights @ offset**2 + offset**2 + excess * (excess / (weights @ variance))
    return 0.5 * weights @ (terms / variance)


def _expected_entropy(log_weights: Array, mean: Array, sd: Array, coarse: bool) -> Array:
    if not coarse:
        return integrals.expected_entropy(log_weights, mean, sd)
    from amsel.criteria import shared_grid

    return shared_grid.expected_entropy(log_weights, mean, sd)


def _under_plain_mean(log_weights: Array, mean: Array, sd: Array, coarse: bool) -> Array:
    from amsel.criteria import plain_mean, shared_grid

    return (shared_grid if coarse else plain_mean).under_plain_mean(log_weights, mean, sd)
