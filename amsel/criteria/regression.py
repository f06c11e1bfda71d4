"""The selection criteria for a numeric y, in nats. Equation numbers are those of Kulick, Lieck and Toussaint (2014).

    Here    In the paper       Meaning
    w_m     p(M | D)           the belief in hypothesis m
    q_m     p(y | x, M, D)     what m predicts for a noisy y at x: a normal distribution
    q       p(y | x, D)        the averaged prediction Σ w_m q_m (Eq. 16)
    w′      p(M | D, x, y)     the belief once y has been seen: w_m q_m(y) / q(y) (Eq. 2)

Every function takes the normalised `log_weights` of M hypotheses, and the `mean` and `sd` (M, N) of their predictions
at N points. It returns a score for each point. `coarse` takes a quicker integral, good to about 1% of the best score.
"""

import numpy as np

from amsel._util.checks import Array
from amsel.belief import entropy
from amsel.criteria import chain_rule, plain_mean, shared_grid


def information_gain(log_weights: Array, mean: Array, sd: Array, coarse: bool = False) -> Array:
    """Eq. 12, the expected fall in the belief's entropy: E_y KL(w′ ‖ w) = H[w] − E_y H[w′]."""
    integral = shared_grid if coarse else chain_rule
    before = entropy(log_weights)
    after = integral.expected_entropy(log_weights, mean, sd)
    upper_bound = box_hill(log_weights, mean, sd)
    gain = np.clip(before - after, 0, upper_bound)
    # Where the predictions nearly coincide, the difference above is lost in the integral's error. But there the two
    # directions of KL agree, so the gain is half of Box and Hill's sum of both.
    return np.where(upper_bound < 1e-9 * before, upper_bound / 2, gain)


def maxce(log_weights: Array, mean: Array, sd: Array, coarse: bool = False) -> Array:
    """Eq. 14, the expected KL divergence from the present belief to the next: E_y KL(w ‖ w′).

    By Bayes' rule, KL(w ‖ w′) = Σ w_m log(q(y) / q_m(y)). Its mean over y ~ q is Σ w_m KL(q ‖ q_m). In the same way,
    Eq. 12 is Σ w_m KL(q_m ‖ q). In the sum of the two the terms in log q cancel, which leaves `box_hill`. So Eq. 14
    needs no integral of its own.

    Eq. 13 is Eq. 14 plus the constant H[w], and picks the same point.
    """
    return box_hill(log_weights, mean, sd) - information_gain(log_weights, mean, sd, coarse)


def mix(log_weights: Array, mean: Array, sd: Array, alpha: float, coarse: bool = False) -> Array:
    """Eq. 15: α·f_CE + (1 − α)·f_US, of Eq. 14 and Eq. 4. Both are in nats, so neither is rescaled.

    The paper takes f_CE from Eq. 13, which only adds the constant α·H[w].
    """
    gain = information_gain(log_weights, mean, sd, coarse)  # the one integral that both terms need
    f_ce = box_hill(log_weights, mean, sd) - gain
    f_us = gain + _mean_entropy(log_weights, sd)
    return alpha * f_ce + (1 - alpha) * f_us


def predictive_entropy(log_weights: Array, mean: Array, sd: Array, coarse: bool = False) -> Array:
    """Eq. 4, uncertainty sampling: H[q] = information gain + Σ w_m H[q_m]."""
    return information_gain(log_weights, mean, sd, coarse) + _mean_entropy(log_weights, sd)


def box_hill(log_weights: Array, mean: Array, sd: Array) -> Array:
    """Σ_m Σ_k w_m w_k KL(q_m ‖ q_k) (Box and Hill 1967), which is Eq. 12 plus Eq. 14, and so at least either.

    With means μ and variances v, and a bar for an average under w, the double sum is

        ½ Σ_k w_k (Σ_m w_m (μ_m − μ̄)² + (μ_k − μ̄)² + (v_k − v̄)² / v̄) / v_k.
    """
    weights = np.exp(log_weights)
    variance = sd**2
    mean_deviation = _less_average(mean, weights)
    variance_deviation = _less_average(variance, weights)
    of_means = weights @ mean_deviation**2 + mean_deviation**2
    of_variances = variance_deviation * (variance_deviation / (weights @ variance))
    return 0.5 * weights @ ((of_means + of_variances) / variance)


def entropy_equal(log_weights: Array, mean: Array, sd: Array, coarse: bool = False) -> Array:
    """H[w] − E_y H[w′], with y drawn from the plain mean of the q_m in place of q. It can be negative."""
    integral = shared_grid if coarse else plain_mean
    after, _ = integral.under_plain_mean(log_weights, mean, sd)
    return entropy(log_weights) - after


def maxce_equal(log_weights: Array, mean: Array, sd: Array, coarse: bool = False) -> Array:
    """E_y KL(w ‖ w′), with y drawn from the plain mean of the q_m in place of q."""
    integral = shared_grid if coarse else plain_mean
    _, divergence = integral.under_plain_mean(log_weights, mean, sd)
    return divergence


def _mean_entropy(log_weights: Array, sd: Array) -> Array:
    """Σ w_m H[q_m]. A normal distribution's entropy is log(sd·√(2πe))."""
    return np.exp(log_weights) @ (np.log(sd) + 0.5 * np.log(2 * np.pi * np.e))


def _less_average(values: Array, weights: Array) -> Array:
    """Subtracting the leader's value first keeps the digits when the leader holds nearly all the belief."""
    from_leader = values - values[weights.argmax()]
    return from_leader - weights @ from_leader
