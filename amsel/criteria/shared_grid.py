"""The `coarse` integrals, for dozens of hypotheses. Their cost grows with M, where that of `chain_rule` grows with M².

At each point, y is rounded to one grid that all hypotheses share. The integrals then become sums over its nodes.
"""

from collections.abc import Iterator

import numpy as np

from amsel._util.checks import Array
from amsel._util.spacing import blocks
from amsel.belief import entropy, normalise
from amsel.criteria import chain_rule

FEW = 8  # up to this many hypotheses, the exact integral is as quick
NEGLIGIBLE = 1e-4  # the least likely hypotheses are left out, as long as they hold only this share of H[w]


def expected_entropy(log_weights: Array, mean: Array, sd: Array) -> Array:
    """E_y H[w′], shape (N,)."""
    before = entropy(log_weights)
    order = np.argsort(-log_weights)
    entropy_so_far = np.cumsum(-np.exp(log_weights[order]) * log_weights[order])
    kept = order[: max(2, np.searchsorted(entropy_so_far, (1 - NEGLIGIBLE) * before) + 1)]
    log_weights, mean, sd = log_weights[kept], mean[kept], sd[kept]
    # A nearly sure belief changes only in the far tails, which the grid does not reach.
    if len(kept) <= FEW or before < 1e-9:
        left_out = np.maximum(before - entropy(log_weights), 0)  # their entropy is taken not to change
        return left_out + chain_rule.expected_entropy(log_weights, mean, sd)

    # The information gain is H[q] − Σ w_m H[q_m].
    weights = np.exp(normalise(log_weights))
    gains = []
    for q_m, log_q_m in _on_grid(weights, mean, sd):
        q = np.tensordot(weights, q_m, 1)
        gains.append(weights @ np.einsum("mnj,mnj->mn", q_m, log_q_m) - (q * np.log(q)).sum(axis=1))
    return before - np.concatenate(gains)


def under_plain_mean(log_weights: Array, mean: Array, sd: Array) -> Array:
    """∫ q̄ H[w′] dy and ∫ q̄ KL(w ‖ w′) dy, with q̄ the plain mean of the q_m. Shape (2, N)."""
    weights = np.exp(log_weights)
    # H[w′] has a bump where the lead changes hands. The greater the lead, the narrower the bump.
    lead = np.ptp(np.sort(log_weights)[-2:])
    parts = []
    for q_m, log_q_m in _on_grid(np.full(len(mean), 1 / len(mean)), mean, sd, fineness=np.sqrt(1 + lead / 2)):
        log_new_weights = normalise(log_weights[:, None, None] + log_q_m)
        divergence = weights @ log_weights - np.tensordot(weights, log_new_weights, 1)
        parts.append((q_m.mean(axis=0) * [entropy(log_new_weights), divergence]).sum(axis=-1))
    return np.hstack(parts)


def _on_grid(weights: Array, mean: Array, sd: Array, fineness: float = 1.0) -> Iterator[tuple[Array, Array]]:
    """For each block of B points: each hypothesis's probability of each node, and its log. Shape (M, B, nodes).

    The nodes are y = centre + unit·sinh(t), at even steps of t. They are dense near the centre, which is put among
    the narrowest predictions, and sparse in the tails of the wide ones. `fineness` multiplies their number.
    """
    for block in blocks(mean.shape[1], 4000 // len(mean) + 1):
        sigma = sd[:, block]
        precision = weights[:, None] / sigma**2
        centre = np.average(mean[:, block], axis=0, weights=precision)
        mu = mean[:, block] - centre
        unit = 2 * np.sqrt(np.average(sigma**2 + mu**2, axis=0, weights=precision))
        first = np.arcsinh((mu - 4.5 * sigma).min(axis=0) / unit)
        last = np.arcsinh((mu + 4.5 * sigma).max(axis=0) / unit)
        # Enough nodes that the gaps around a typical prediction are no wider than its sd.
        needed = (last - first) * np.sqrt(weights @ ((unit**2 + mu**2) / sigma**2))
        t = np.linspace(first, last, int(min(fineness * max(1.3 * needed.max(), 24), 200)), axis=1)

        # The normal density times dy/dt, normalised over the nodes. The arrays are large, so they are changed in place.
        log_q_m = unit[:, None] * np.sinh(t) - mu[..., None]
        log_q_m *= log_q_m
        log_q_m *= -0.5 / sigma[..., None] ** 2
        log_q_m += np.log(np.cosh(t))
        log_q_m -= log_q_m.max(axis=-1, keepdims=True)
        q_m = np.exp(np.maximum(log_q_m, -300))
        total = q_m.sum(axis=-1, keepdims=True)
        q_m /= total
        log_q_m -= np.log(total)
        yield q_m, log_q_m
