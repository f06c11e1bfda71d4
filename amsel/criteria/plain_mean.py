"""The integrals of the equal-weights variants, in which y is drawn from the plain mean of the predictions."""

import numpy as np
from numpy.polynomial import legendre

from amsel._util.checks import Array, Indices
from amsel._util.spacing import blocks
from amsel.belief import entropy
from amsel.criteria.integrals import EXPONENT, ROOT_2PI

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
    total, log_height = np.zeros((2, count)), -np.log(sd * ROOT_2PI)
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
    odds = np.exp(np.maximum(joint, -EXPONENT))
    leaders = joint == 0
    rest = (odds - leaders).sum(axis=0) + (leaders.sum(axis=0) - 1)
    after = np.log1p(rest) - np.einsum("mpn,mpn->pn", odds, joint) / (1 + rest)
    weights = np.exp(log_weights)
    divergence = np.log1p(rest) + weights @ log_weights - np.tensordot(weights, joint, 1)
    return np.array([after, divergence]) * np.exp(np.maximum(log_density, -EXPONENT)).mean(axis=0)
