"""Expectations over a y not yet seen, for mixtures whose widths may differ by orders of magnitude.

Arguments are normalised log weights (M,), and means and standard deviations (M, N).
"""

import numpy as np

from amsel._util.checks import Array
from amsel._util.spacing import blocks

EXPONENT = 700.0  # exp() of ± this is still an ordinary float
ROOT_2PI = np.sqrt(2 * np.pi)


def expected_entropy(log_weights: Array, mean: Array, sd: Array) -> Array:
    """∫ q(y) H[w | y] dy, shape (N,)."""
    # A hypothesis e⁻²⁸ times as likely as the runner-up adds under 1e-11 of H[w].
    runner_up = np.sort(log_weights)[-2:][0]
    kept = log_weights > max(runner_up - 28, -EXPONENT)
    if kept.sum() < 2 or not mean.size:
        return np.zeros(mean.shape[1])
    log_weights, mean, sd = log_weights[kept], mean[kept], sd[kept]
    return np.concatenate(
        [_chain_rule(log_weights, mean[:, block], sd[:, block]) for block in blocks(mean.shape[1], 512)]
    )


def _chain_rule(log_weights: Array, mean: Array, sd: Array) -> Array:
    """Sort from widest to narrowest, and let b = w_k q_k and r = Σ_{j<k} w_j q_j / b.

    By entropy's chain rule the integral is Σ_k ∫ b·(log1p(r) + r·log1p(1/r)) dy. Term k lives where
    component k does and the others in it are wider, so the trapezoid rule converges fast. Every term is
    positive, so a lopsided belief loses no digits.
    """
    order = np.argsort(-sd, axis=0, kind="stable")
    mean, sd = np.take_along_axis(mean, order, 0), np.take_along_axis(sd, order, 0)
    log_weights = log_weights[order]
    peak = log_weights - np.log(sd)
    total = np.zeros(mean.shape[1])
    for k in range(1, len(mean)):
        # The further k's peak stands above the earlier ones, the further out it meets them, and the
        # sharper the meeting is.
        lead = np.clip(peak[k] - peak[:k].max(axis=0), 0, EXPONENT)
        reach = np.sqrt(42 + 2 * lead)
        nodes = int(min(36 + 3 * lead.max(), 384))
        t = np.linspace(-1, 1, nodes)
        # With y = mean_k + t·reach·sd_k, each log ratio is a quadratic in t.
        gap, stretch = (mean[k] - mean[:k]) / sd[:k], reach * sd[k] / sd[:k]
        quadratic = [peak[:k] - peak[k] - gap**2 / 2, -gap * stretch, (reach**2 - stretch**2) / 2]
        ratio = np.stack(quadratic, axis=-1) @ np.array([np.ones(nodes), t, t**2])
        ratio = np.exp(np.clip(ratio, -EXPONENT, EXPONENT, out=ratio), out=ratio).sum(axis=0)
        density = np.exp(np.multiply.outer(-(reach**2) / 2, t**2))
        area = np.einsum("ij,ij->i", density, np.log1p(ratio) + ratio * np.log1p(1 / ratio))
        total += np.exp(log_weights[k]) * area * reach * (t[1] - t[0]) / ROOT_2PI
    return total
