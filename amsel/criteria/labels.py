"""The selection criteria for a label: exact sums over the two classes, in nats.

Names and shapes are those of `amsel.criteria`. Hypothesis m gives class 1 the probability Φ(mean / sd).
"""

import numpy as np
from scipy.special import log_ndtr

from amsel._util.checks import Array
from amsel.belief import entropy, normalise


def information_gain(log_weights: Array, mean: Array, sd: Array) -> Array:
    log_weights, log_q, ratio = _outcomes(log_weights, mean, sd)
    return _expected(np.exp(log_q), log_weights, ratio * np.exp(ratio) - np.expm1(ratio))


def maxce(log_weights: Array, mean: Array, sd: Array) -> Array:
    log_weights, log_q, ratio = _outcomes(log_weights, mean, sd)
    return _expected(np.exp(log_q), log_weights, np.expm1(ratio) - ratio)


def box_hill(log_weights: Array, mean: Array, sd: Array) -> Array:
    log_weights, log_q, ratio = _outcomes(log_weights, mean, sd)
    return _expected(np.exp(log_q), log_weights, ratio * np.expm1(ratio))


def predictive_entropy(log_weights: Array, mean: Array, sd: Array) -> Array:
    return entropy(normalise(_outcomes(log_weights, mean, sd)[1]))


def mix(log_weights: Array, mean: Array, sd: Array, alpha: float) -> Array:
    return alpha * maxce(log_weights, mean, sd) + (1 - alpha) * predictive_entropy(log_weights, mean, sd)


def entropy_equal(log_weights: Array, mean: Array, sd: Array) -> Array:
    log_weights, log_q, ratio = _outcomes(log_weights, mean, sd)
    after = entropy(normalise(log_weights[:, None, None] + ratio))
    return entropy(log_weights) - (np.exp(log_q + ratio).mean(axis=0) * after).sum(axis=0)


def maxce_equal(log_weights: Array, mean: Array, sd: Array) -> Array:
    log_weights, log_q, ratio = _outcomes(log_weights, mean, sd)
    return _expected(np.exp(log_q + ratio).mean(axis=0), log_weights, np.expm1(ratio) - ratio)


def _outcomes(log_weights: Array, mean: Array, sd: Array) -> tuple[Array, Array, Array]:
    """The normalised log weights (M,), log q (2, N) and log q_m / q (M, 2, N).

    q is found relative to the leader's prediction, so a lopsided belief loses no digits.
    """
    log_weights, z = normalise(log_weights), np.clip(mean / sd, -25, 25)
    each = log_ndtr(np.stack([-z, z], axis=1))
    leader = each[log_weights.argmax()]
    excess = np.log1p(np.tensordot(np.exp(log_weights), np.expm1(each - leader), 1))
    return log_weights, leader + excess, each - leader - excess


def _expected(chances: Array, log_weights: Array, terms: Array) -> Array:
    """Σ_y chance(y) Σ_m w_m term. The divergences' terms have Σ w_m (q_m / q − 1) = 0 added, which makes
    each one positive."""
    return (chances * np.tensordot(np.exp(log_weights), np.maximum(terms, 0), 1)).sum(axis=0)
