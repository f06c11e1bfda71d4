"""The selection criteria for a label, in nats. Each expectation over y is an exact sum over the two classes.

The notation and the arguments are those of `regression`, but `mean` and `sd` describe a latent value whose sign is the
class: hypothesis m gives class 1 the probability Φ(mean / sd).

With the ratio r_m = q_m(y) / q(y), Bayes' rule is w′_m = w_m r_m. Since Σ w_m (r_m − 1) = 0, adding or subtracting
r − 1 leaves a divergence unchanged. It is done to make every term positive, so that no digits cancel.
"""

import numpy as np
from scipy.special import log_ndtr

from amsel._util.checks import Array
from amsel.belief import entropy, normalise


def information_gain(log_weights: Array, mean: Array, sd: Array) -> Array:
    """Eq. 12: E_y KL(w′ ‖ w) = E_y Σ w_m r_m log r_m."""
    log_q, log_r = _outcomes(log_weights, mean, sd)
    return _expectation(np.exp(log_q), log_weights, np.exp(log_r) * log_r - np.expm1(log_r))


def maxce(log_weights: Array, mean: Array, sd: Array) -> Array:
    """Eq. 14: E_y KL(w ‖ w′) = −E_y Σ w_m log r_m."""
    log_q, log_r = _outcomes(log_weights, mean, sd)
    return _expectation(np.exp(log_q), log_weights, np.expm1(log_r) - log_r)


def mix(log_weights: Array, mean: Array, sd: Array, alpha: float) -> Array:
    """Eq. 15."""
    return alpha * maxce(log_weights, mean, sd) + (1 - alpha) * predictive_entropy(log_weights, mean, sd)


def predictive_entropy(log_weights: Array, mean: Array, sd: Array) -> Array:
    """Eq. 4: H[q]."""
    log_q, _ = _outcomes(log_weights, mean, sd)
    return entropy(normalise(log_q))


def box_hill(log_weights: Array, mean: Array, sd: Array) -> Array:
    """Eq. 12 plus Eq. 14."""
    log_q, log_r = _outcomes(log_weights, mean, sd)
    return _expectation(np.exp(log_q), log_weights, log_r * np.expm1(log_r))


def entropy_equal(log_weights: Array, mean: Array, sd: Array) -> Array:
    """H[w] − E_y H[w′], with y drawn from the plain mean of the q_m."""
    log_q, log_r = _outcomes(log_weights, mean, sd)
    plain_mean = np.exp(log_q + log_r).mean(axis=0)
    after = entropy(normalise(log_weights[:, None, None] + log_r))
    return entropy(log_weights) - (plain_mean * after).sum(axis=0)


def maxce_equal(log_weights: Array, mean: Array, sd: Array) -> Array:
    """E_y KL(w ‖ w′), with y drawn from the plain mean of the q_m."""
    log_q, log_r = _outcomes(log_weights, mean, sd)
    plain_mean = np.exp(log_q + log_r).mean(axis=0)
    return _expectation(plain_mean, log_weights, np.expm1(log_r) - log_r)


def _outcomes(log_weights: Array, mean: Array, sd: Array) -> tuple[Array, Array]:
    """For y = 0 and y = 1: log q(y), shape (2, N), and log r_m(y), shape (M, 2, N)."""
    z = np.clip(mean / sd, -25, 25)
    log_q_m = log_ndtr(np.stack([-z, z], axis=1))
    # Working relative to the leader's prediction keeps the digits when the leader holds nearly all the belief.
    leader = log_q_m[log_weights.argmax()]
    q_over_leader = np.log1p(np.tensordot(np.exp(log_weights), np.expm1(log_q_m - leader), 1))
    return leader + q_over_leader, log_q_m - leader - q_over_leader


def _expectation(p_y: Array, log_weights: Array, terms: Array) -> Array:
    """Σ_y p(y) Σ_m w_m term_m(y). A term is negative only by rounding."""
    return (p_y * np.tensordot(np.exp(log_weights), np.maximum(terms, 0), 1)).sum(axis=0)
