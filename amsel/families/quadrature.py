"""Integrals over a hyperparameter as weighted sums: an adaptive grid, a sample's error, and thinning."""

from collections.abc import Callable

import numpy as np
from scipy.interpolate import PchipInterpolator

from amsel._util.checks import Array, Indices
from amsel._util.spacing import systematic_resample
from amsel.families.members import LogEvidence, Member, WeightedMembers

MOST_ROUNDS = 12
SPLITS_PER_ROUND = 4
NEAR_PEAK = 2.5  # nats below the highest log evidence
HOPELESS = 15.0  # nats below it
MOST_CURVATURE = 3.0  # the log evidence's second derivative, times an interval's squared width
LIGHTEST = 2e-3  # thinning drops a weight below this share of the largest


def adaptive_trapezoid(
    grid: Array, member_at: Callable[[float], Member], log_evidence: LogEvidence, skip_hopeless: bool = False
) -> WeightedMembers:
    """The evidence under a log-uniform prior across the grid. With many observations it has a peak far narrower
    than any fixed grid, so the intervals there are halved."""

    def at(node: float) -> float:
        return log_evidence(member_at(np.exp(node)))

    listed = np.log(grid).tolist()
    known = _hopeful(listed, at) if skip_hopeless else {node: at(node) for node in listed}
    nodes, values = np.array(sorted(known.items())).T
    for _ in range(MOST_ROUNDS):
        coarse = _too_coarse(nodes, values)
        if not len(coarse):
            break
        middles = (nodes[coarse] + nodes[coarse + 1]) / 2
        known |= {middle: at(middle) for middle in middles}
        nodes, values = np.array(sorted(known.items())).T
    widths = np.pad(np.diff(nodes), 1)
    log_weights = values + np.log((widths[:-1] + widths[1:]) / 2 / np.ptp(nodes))
    error = abs(float(np.logaddexp.reduce(log_weights)) - _spline_integral(nodes, values))
    return WeightedMembers([member_at(each) for each in np.exp(nodes)], log_weights, error)


def thin(weights: Array, most: int) -> tuple[Indices, Array]:
    """At most `most` indices, and their new weights. If more than that carry weight, they are resampled."""
    kept = np.flatnonzero(weights > LIGHTEST * weights.max())
    if len(kept) <= most:
        return kept, weights[kept] / weights[kept].sum()
    kept, counts = np.unique(systematic_resample(weights, most), return_counts=True)
    return kept, counts / most


def relative_standard_error(log_values: Array) -> float:
    """The standard error of the values' mean, divided by that mean. A single value could be off by 100%."""
    values = np.exp(log_values - log_values.max())
    return float(values.std(ddof=1) / values.mean() / np.sqrt(len(values))) if len(values) > 1 else 1.0


def _too_coarse(nodes: Array, values: Array) -> Indices:
    """The highest few intervals that are near the peak, and too wide for how sharply the log evidence curves."""
    widths = np.diff(nodes)
    slopes = np.diff(values) / widths
    at_nodes = np.pad(2 * np.abs(np.diff(slopes)) / (widths[:-1] + widths[1:]), 1, "edge")
    curvature = np.maximum(at_nodes[:-1], at_nodes[1:]) * widths**2
    heights = np.maximum(values[:-1], values[1:])
    coarse = np.flatnonzero((heights > values.max() - NEAR_PEAK) & (curvature > MOST_CURVATURE))
    highest_first = np.argsort(-heights[coarse].round(3), kind="stable")  # float noise must not break ties
    return coarse[highest_first[:SPLITS_PER_ROUND]]


def _spline_integral(nodes: Array, values: Array) -> float:
    """A second estimate of the log integral: the midpoint rule on quarter intervals of a spline through the nodes."""
    edges = np.interp(np.linspace(0, len(nodes) - 1, 4 * len(nodes) - 3), np.arange(len(nodes)), nodes)
    at_middles = PchipInterpolator(nodes, values)((edges[:-1] + edges[1:]) / 2)
    return float(np.logaddexp.reduce(at_middles + np.log(np.diff(edges) / np.ptp(nodes))))


def _hopeful(nodes: list[float], log_evidence: Callable[[float], float]) -> dict[float, float]:
    """The log evidence at every third node and the last, and then beside each node that is not hopeless."""
    known: dict[int, float] = {}
    wanted = {*range(0, len(nodes), 3), len(nodes) - 1}
    while wanted:
        known |= {i: log_evidence(nodes[i]) for i in sorted(wanted)}
        hopeful = [i for i, value in known.items() if value > max(known.values()) - HOPELESS]
        wanted = {j for i in hopeful for j in (i - 1, i + 1) if 0 <= j < len(nodes) and j not in known}
    return {nodes[i]: value for i, value in known.items()}
