"""The one integral that the paper's criteria need: the belief's expected entropy, ∫ q(y) H[w′] dy.

The predictions' widths can differ a hundredfold, which defeats any single quadrature rule. Entropy's chain rule splits
the integral into a term for each hypothesis, and each term gets nodes that suit its width. The notation and the
arguments are those of `regression`.
"""

import numpy as np

from amsel._util.checks import Array
from amsel._util.spacing import blocks

MAX_EXPONENT = 700.0  # exp() of ± this is still an ordinary float
ROOT_2PI = np.sqrt(2 * np.pi)


def expected_entropy(log_weights: Array, mean: Array, sd: Array) -> Array:
    """E_y H[w′], shape (N,)."""
    # A hypothesis e⁻²⁸ times as likely as the runner-up adds under 1e-11 of H[w].
    runner_up = np.sort(log_weights)[-2:][0]
    kept = log_weights > max(runner_up - 28, -MAX_EXPONENT)
    if kept.sum() < 2 or not mean.size:
        return np.zeros(mean.shape[1])
    log_weights, mean, sd = log_weights[kept], mean[kept], sd[kept]
    return np.concatenate(
        [_sum_of_terms(log_weights, mean[:, block], sd[:, block]) for block in blocks(mean.shape[1], 512)]
    )


def _sum_of_terms(log_weights: Array, mean: Array, sd: Array) -> Array:
    """Sort the predictions from widest to narrowest. Term k is the entropy of "k or a wider one?", given y:

        ∫ w_k q_k(y) · (log(1 + r) + r·log(1 + 1/r)) dy,   with the odds r = Σ_{j<k} w_j q_j(y) / (w_k q_k(y)).

    The integrand vanishes where q_k does, and the other predictions in it are wider, so it is smooth and the trapezoid
    rule converges fast. Every term is positive, so no digits cancel when one hypothesis holds nearly all the belief.
    """
    order = np.argsort(-sd, axis=0, kind="stable")
    mean = np.take_along_axis(mean, order, 0)
    sd = np.take_along_axis(sd, order, 0)
    log_weights = log_weights[order]
    log_peak = log_weights - np.log(sd)  # of w_k q_k, but for a constant
    total = np.zeros(mean.shape[1])
    for k in range(1, len(mean)):
        # The odds are even where k meets the wider predictions. The higher k's peak stands above theirs, the
        # further out that is and the faster the odds change there, so the grid must be both wider and finer.
        lead = np.clip(log_peak[k] - log_peak[:k].max(axis=0), 0, MAX_EXPONENT)
        reach = np.sqrt(42 + 2 * lead)  # in sd: the tails beyond hold e⁻²¹ of the term
        nodes = int(min(36 + 3 * lead.max(), 384))  # by trial, enough for six digits
        t = np.linspace(-1, 1, nodes)

        # At y = mean_k + t·reach·sd_k, the log odds of each j against k are a quadratic in t.
        gap = (mean[k] - mean[:k]) / sd[:k]
        stretch = reach * sd[k] / sd[:k]
        coefficients = [log_peak[:k] - log_peak[k] - gap**2 / 2, -gap * stretch, (reach**2 - stretch**2) / 2]
        log_odds = np.stack(coefficients, axis=-1) @ np.array([np.ones(nodes), t, t**2])
        np.clip(log_odds, -MAX_EXPONENT, MAX_EXPONENT, out=log_odds)
        odds = np.exp(log_odds, out=log_odds).sum(axis=0)

        density = np.exp(np.multiply.outer(-(reach**2) / 2, t**2))
        binary_entropy = np.log1p(odds) + odds * np.log1p(1 / odds)  # times 1 + odds
        total += (
            np.exp(log_weights[k])
            * np.einsum("ij,ij->i", density, binary_entropy)
            * reach
            * (t[1] - t[0])
            / ROOT_2PI
        )
    return total
