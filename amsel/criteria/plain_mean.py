"""The integrals of the equal-weights variants, which are not in the paper.

There y is drawn from q̄, the plain mean of the q_m. The chain rule does not apply under q̄, so these use adaptive
Gauss-Legendre quadrature: y's axis is cut into panels, and each is halved until a polynomial fits the integrands on it.
"""

import numpy as np
from numpy.polynomial import legendre

from amsel._util.checks import Array, Indices
from amsel._util.spacing import blocks
from amsel.belief import entropy
from amsel.criteria.chain_rule import MAX_EXPONENT, ROOT_2PI

MOST_HALVINGS = 16
_NODES, _WEIGHTS = legendre.leggauss(16)
# Takes the values at the nodes to their two highest Legendre coefficients, whose size estimates a panel's error.
_HIGHEST_COEFFICIENTS = np.linalg.inv(legendre.legvander(_NODES, len(_NODES) - 1))[-2:].T


def under_plain_mean(log_weights: Array, mean: Array, sd: Array) -> Array:
    """∫ q̄ H[w′] dy and ∫ q̄ KL(w ‖ w′) dy, shape (2, N)."""
    parts = blocks(mean.shape[1], max(1, 400 // len(mean)))
    return np.hstack([_adaptive_quadrature(log_weights, mean[:, part], sd[:, part]) for part in parts])


def _adaptive_quadrature(log_weights: Array, mean: Array, sd: Array) -> Array:
    """The panels of all points are held in one list, and `point` says which point each belongs to.

    The two integrals share their panels. H[w′] has a narrow bump wherever the lead changes hands, and the nodes
    could miss it. The divergence has a kink at the same place, which they cannot miss.
    """
    count = mean.shape[1]
    before = entropy(log_weights)
    mean = (
        mean - mean[sd.argmin(axis=0), np.arange(count)]
    )  # floats are densest near 0: the narrowest goes there
    reach = np.sqrt(64 - 2 * np.log(np.clip(before, 1e-290, 1)))  # in sd; a surer belief changes further out
    centre, half_width, point = _first_panels(mean, sd, reach)
    log_peak = -np.log(sd * ROOT_2PI)
    finished = np.zeros((2, count))  # the area of the panels that need no more halving
    for halvings in range(MOST_HALVINGS + 1):
        y = centre[:, None] + half_width[:, None] * _NODES
        z = (y - mean[:, point, None]) / sd[:, point, None]
        values = _integrands(log_weights, log_peak[:, point, None] - 0.5 * z**2) * half_width[:, None]
        areas = values @ _WEIGHTS
        estimate = finished + [np.bincount(point, area, count) for area in areas]

        scores = np.abs(estimate - [[before], [0]])
        tolerance = 1e-6 * scores + 1e-9 * before + 1e-290
        errors = np.abs(values @ _HIGHEST_COEFFICIENTS).sum(axis=-1)
        rough = (errors > tolerance[:, point]).any(axis=0)
        if not rough.any() or halvings == MOST_HALVINGS:
            break
        finished += [np.bincount(point[~rough], area[~rough], count) for area in areas]
        quarter = half_width[rough] / 2
        centre = np.r_[centre[rough] - quarter, centre[rough] + quarter]
        half_width = np.tile(quarter, 2)
        point = np.tile(point[rough], 2)
    return np.maximum(estimate, 0)


def _first_panels(mean: Array, sd: Array, reach: float) -> tuple[Array, Array, Indices]:
    """Each panel's centre, half width and point.

    Edges lie near 0, 3, 8 and `reach` sd from each mean. They are rounded to multiples of a power of two, so that
    similar predictions share their edges.
    """
    step = 2 ** np.ceil(np.log2(3 * sd))
    below = [np.floor((mean - z * sd) / step) for z in (0, 3, 8, reach)]
    above = [np.ceil((mean + z * sd) / step) for z in (0, 3, 8, reach)]
    edges = np.sort(np.concatenate([multiple * step for multiple in below + above]), axis=0)
    row, point = np.nonzero(edges[1:] > edges[:-1])
    low, high = edges[row, point], edges[row + 1, point]
    return (low + high) / 2, (high - low) / 2, point


def _integrands(log_weights: Array, log_density: Array) -> Array:
    """q̄·H[w′] and q̄·KL(w ‖ w′), from each log q_m(y), of shape (M, panels, nodes)."""
    log_odds = log_density + log_weights[:, None, None]
    log_odds -= log_odds.max(axis=0)  # against the leader at each y
    odds = np.exp(np.maximum(log_odds, -MAX_EXPONENT))
    leaders = log_odds == 0
    rivals = (odds - leaders).sum(axis=0) + (leaders.sum(axis=0) - 1)  # as in belief.normalise
    # The new belief is odds / (1 + rivals).
    new_entropy = np.log1p(rivals) - np.einsum("mpn,mpn->pn", odds, log_odds) / (1 + rivals)
    weights = np.exp(log_weights)
    divergence = np.log1p(rivals) + weights @ log_weights - np.tensordot(weights, log_odds, 1)
    plain_mean = np.exp(np.maximum(log_density, -MAX_EXPONENT)).mean(axis=0)
    return np.array([new_entropy, divergence]) * plain_mean
