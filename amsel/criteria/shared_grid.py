"""The expectations of `integrals` and `plain_mean` on one grid of y a candidate, in time linear in the hypotheses.

The grid is densest among the narrowest predictions. Each prediction is normalised on it, so an error is that of
rounding y to the grid.
"""

from collections.abc import Iterator

import numpy as np

from amsel._util.checks import Array
from amsel._util.spacing import blocks
from amsel.belief import entropy, normalise
from amsel.criteria import integrals

FEW = 8  # hypotheses, up to which the exact integral is as quick


def expected_entropy(log_weights: Array, mean: Array, sd: Array) -> Array:
    """∫ q(y) H[w | y] dy, shape (N,)."""
    order, before = np.argsort(-log_weights), entropy(log_weights)
    share = -np.exp(log_weights[order]) * log_weights[order]
    # Hypotheses that together hold a ten-thousandth of the entropy are left out.
    kept = order[: max(2, np.searchsorted(np.cumsum(share), (1 - 1e-4) * before) + 1)]
    if len(kept) <= FEW or before < 1e-9:
        return _from_exact(log_weights[kept], mean[kept], sd[kept], float(before))
    weights, gains = np.exp(normalise(log_weights[kept])), []
    for chance, log_chance in _on_grid(weights, mean[kept], sd[kept]):
        mixed = np.tensordot(weights, chance, 1)
        own = weights @ np.einsum("mnj,mnj->mn", chance, log_chance)
        gains.append(own - (mixed * np.log(mixed)).sum(axis=1))
    return before - np.concatenate(gains)


def _from_exact(log_weights: Array, mean: Array, sd: Array, before: float) -> Array:
    """The leader comes first. Rivals that are left out add their part of the entropy `before`, unchanged."""
    left_out = max(before - float(entropy(log_weights)), 0)
    if len(log_weights) <= FEW:
        return left_out + integrals.expected_entropy(log_weights, mean, sd)
    # Rivals this unlikely meet only the leader, so the integral is a sum over pairs.
    pairs = ([0, rival] for rival in range(1, len(log_weights)))
    return left_out + np.sum(
        [integrals.expected_entropy(log_weights[pair], mean[pair], sd[pair]) for pair in pairs], axis=0
    )


def under_plain_mean(log_weights: Array, mean: Array, sd: Array) -> Array:
    """∫ q̄ H[w | y] dy and ∫ q̄ KL(w ‖ w | y) dy, with q̄ the plain mean of the q_m. Shape (2, N)."""
    weights, parts = np.exp(log_weights), []
    for chance, log_chance in _on_grid(np.full(len(mean), 1 / len(mean)), mean, sd):
        after = normalise(log_weights[:, None, None] + log_chance)
        divergence = weights @ log_weights - np.tensordot(weights, after, 1)
        parts.append((chance.mean(axis=0) * [entropy(after), divergence]).sum(axis=-1))
    return np.hstack(parts)


def _on_grid(weights: Array, mean: Array, sd: Array) -> Iterator[tuple[Array, Array]]:
    """For each block of candidates: each hypothesis's chance of each node, and its log. Shape (M, B, nodes)."""
    for block in blocks(mean.shape[1], 4000 // len(mean) + 1):
        mu, sigma = mean[:, block], sd[:, block]
        pull = weights[:, None] / sigma**2
        centre = (pull * mu).sum(axis=0) / pull.sum(axis=0)
        mu = mu - centre
        unit = 2 * np.sqrt((pull * (sigma**2 + mu**2)).sum(axis=0) / pull.sum(axis=0))
        low, high = (
            np.arcsinh(edge / unit)
            for edge in ((mu - 4.5 * sigma).min(axis=0), (mu + 4.5 * sigma).max(axis=0))
        )
        # Enough nodes that the typical prediction is about as wide as the gaps around it.
        needed = (high - low) * np.sqrt(weights @ ((unit**2 + mu**2) / sigma**2))
        t = np.linspace(low, high, int(np.clip(1.3 * needed.max(), 24, 200)), axis=1)
        log_chance = unit[:, None] * np.sinh(t) - mu[..., None]
        log_chance *= log_chance
        log_chance *= -0.5 / sigma[..., None] ** 2
        log_chance += np.log(np.cosh(t))
        log_chance -= log_chance.max(axis=-1, keepdims=True)
        chance = np.exp(np.maximum(log_chance, -300))
        total = chance.sum(axis=-1, keepdims=True)
        chance /= total
        log_chance -= np.log(total)
        yield chance, log_chance
