"""Expectations over a y not yet seen, for mixtures whose widths may differ by orders of magnitude.

Arguments are normalised log weights (M,), and means and standard deviations (M, N).
"""

import numpy as np
from numpy.polynomial import legendre

from amsel._util.checks import Array, Indices
from amsel._util.spacing import blocks
from amsel.belief import entropy

_EXPONENT = 700.0  # exp() of ± this is still an ordinary float
_ROOT_2PI = np.sqrt(2 * np.pi)


def expected_entropy(log_weights: Array, mean: Array, sd: Array) -> Array:
    """∫ q(y) H[w | y] dy, shape (N,)."""
    # A hypothesis e⁻²⁸ times as likely as the runner-up adds under 1e-11 of H[w].
    runner_up = np.sort(log_weights)[-2:][0]
    kept = log_weights > max(runner_up - 28, -_EXPONENT)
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
        lead = np.clip(peak[k] - peak[:k].max(axis=0), 0, _EXPONENT)
        reach = np.sqrt(42 + 2 * lead)
        nodes = int(min(36 + 3 * lead.max(), 384))
        t = np.linspace(-1, 1, nodes)
        # With y = mean_k + t·reach·sd_k, each log ratio is a quadratic in t.
        gap, stretch = (mean[k] - mean[:k]) / sd[:k], reach * sd[k] / sd[:k]
        quadratic = [peak[:k] - peak[k] - gap**2 / 2, -gap * stretch, (reach**2 - stretch**2) / 2]
        ratio = np.stack(quadratic, axis=-1) @ np.array([np.ones(nodes), t, t**2])
        ratio = np.exp(np.clip(ratio, -_EXPONENT, _EXPONENT, out=ratio), out=ratio).sum(axis=0)
        density = np.exp(np.multiply.outer(-(reach**2) / 2, t**2))
        area = np.einsum("ij,ij->i", density, np.log1p(ratio) + ratio * np.log1p(1 / ratio))
        total += np.exp(log_weights[k]) * area * reach * (t[1] - t[0]) / _ROOT_2PI
    return total


_NODES, _WEIGHTS = legendre.leggauss(16)
# Values at the nodes → the two highest Legendre coefficients, which show whether a panel is resolved.
_TAIL = np.linalg.inv(legendre.legvander(_NODES, len(_NODES) - 1))[-2:].T


def under_plain_mean(log_weights: Array, mean: Array, sd: Array) -> Array:
    """∫ q̄ H[w | y] dy and ∫ q̄ KL(w ‖ w | y) dy, with q̄ the plain mean of the q_m. Shape (2, N)."""
    parts = blocks(mean.shape[1], max(1, 400 // len(mean)))
    return np.hstack([_adaptive(log_weights, mean[:, part], sd[:, part]) for part in parts])


def _adaptive(log_weights: Array, mean: Array, sd: Array) -> Array:
    """Gauss-Legendre panels, halved until both integrands are resolved.

    H[w | y] has a narrow bump wherever the lead changes hands, which nodes could step over. The
    divergence has a kink at the same place, which they cannot miss, so the two are refined together.
    """
    count, before = mean.shape[1], entropy(log_weights)
    mean = mean - mean[sd.argmin(axis=0), np.arange(count)]
    centre, half, owner = _first_panels(mean, sd, reach=np.sqrt(64 - 2 * np.log(np.clip(before, 1e-290, 1))))
    total, log_height = np.zeros((2, count)), -np.log(sd * _ROOT_2PI)
    for halvings_left in range(16, -1, -1):
        z = (centre[:, None] + half[:, None] * _NODES - mean[:, owner, None]) / sd[:, owner, None]
        log_density = log_height[:, owner, None] - 0.5 * z**2
        values = _after_seeing(log_weights, log_density) * half[:, None]
        areas = values @ _WEIGHTS
        estimate = total + [np.bincount(owner, area, count) for area in areas]
        tolerance = 1e-6 * np.abs(estimate - [[before], [0]]) + 1e-9 * before + 1e-290
        rough = (np.abs(values @ _TAIL).sum(axis=-1) > tolerance[:, owner]).any(axis=0)
        if not rough.any() or not halvings_left:
            break
        total += [np.bincount(owner[~rough], area[~rough], count) for area in areas]
        centre, half = centre[rough], half[rough] / 2
        centre, half, owner = np.r_[centre - half, centre + half], np.tile(half, 2), np.tile(owner[rough], 2)
    return np.maximum(estimate, 0)


def _first_panels(mean: Array, sd: Array, reach: float) -> tuple[Array, Array, Indices]:
    """Centres, half widths and candidates. Edges are multiples of a power of two near each component's
    width, so that like components share them."""
    width = 2 ** np.ceil(np.log2(3 * sd))
    below = [np.floor((mean - z * sd) / width) for z in (0, 3, 8, reach)]
    above = [np.ceil((mean + z * sd) / width) for z in (0, 3, 8, reach)]
    edges = np.sort(np.concatenate([edge * width for edge in below + above]), axis=0)
    row, owner = np.nonzero(edges[1:] > edges[:-1])
    low, high = edges[row, owner], edges[row + 1, owner]
    return (low + high) / 2, (high - low) / 2, owner


def _after_seeing(log_weights: Array, log_density: Array) -> Array:
    """q̄·H[w | y] and q̄·KL(w ‖ w | y), from log densities of shape (M, panels, nodes)."""
    joint = log_density + log_weights[:, None, None]
    joint -= joint.max(axis=0)
    odds = np.exp(np.maximum(joint, -_EXPONENT))
    leaders = joint == 0
    rest = (odds - leaders).sum(axis=0) + (leaders.sum(axis=0) - 1)
    after = np.log1p(rest) - np.einsum("mpn,mpn->pn", odds, joint) / (1 + rest)
    weights = np.exp(log_weights)
    divergence = np.log1p(rest) + weights @ log_weights - np.tensordot(weights, joint, 1)
    return np.array([after, divergence]) * np.exp(np.maximum(log_density, -_EXPONENT)).mean(axis=0)
