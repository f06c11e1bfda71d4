"""Integration over one hyperparameter, on a grid that is refined where the posterior is."""

from collections.abc import Callable

import numpy as np
from scipy.interpolate import PchipInterpolator

from amsel._util.checks import Array, Indices
from amsel._util.spacing import systematic_resample

ROUNDS = 12
HOPELESS = 15.0  # a log evidence this far below the best


def refine(
    nodes: Array, log_evidence: Callable[[float], float], sparing: bool = False
) -> tuple[Array, Array, float]:
    """Nodes, their log evidence plus log weight under a uniform prior from the first to the last, and the error.

    With many observations the evidence has a peak far narrower than any fixed grid. An interval is halved while
    the evidence is near its highest at one end, and curves too much for the interval's width. With `sparing`,
    nodes that lie among hopeless ones are left out.
    """
    listed = nodes.tolist()
    known = _climb(listed, log_evidence) if sparing else {node: log_evidence(node) for node in listed}
    for _ in range(ROUNDS):
        at, values = np.array(sorted(known.items())).T
        width, top = np.diff(at), np.maximum(values[:-1], values[1:])
        bend = np.pad(np.abs(np.diff(np.diff(values) / width)) / (width[:-1] + width[1:]) * 2, 1, "edge")
        hidden = np.maximum(bend[:-1], bend[1:]) * width**2
        rough = np.flatnonzero((top > values.max() - 2.5) & (hidden > 3))
        if not len(rough):
            break
        for i in rough[np.argsort(-top[rough].round(3), kind="stable")][:4]:  # rounding must not break ties
            middle = (at[i] + at[i + 1]) / 2
            known[middle] = log_evidence(middle)
    at, values = np.array(sorted(known.items())).T
    width = np.pad(np.diff(at), 1)
    log_weights = values + np.log((width[:-1] + width[1:]) / 2 / np.ptp(at))
    return at, log_weights, abs(float(np.logaddexp.reduce(log_weights)) - _along_spline(at, values))


def _along_spline(at: Array, values: Array) -> float:
    """The same integral, of a smooth curve through the log evidences. It gauges the trapezoid rule's error."""
    edges = np.interp(np.linspace(0, len(at) - 1, 4 * len(at) - 3), np.arange(len(at)), at)
    between = PchipInterpolator(at, values)((edges[:-1] + edges[1:]) / 2)
    return float(np.logaddexp.reduce(between + np.log(np.diff(edges) / np.ptp(at))))


def sampling_error(log_values: Array) -> float:
    """The standard error of the mean of these values, over that mean. One value alone could be off by all of it."""
    values = np.exp(log_values - log_values.max())
    return float(values.std(ddof=1) / values.mean() / np.sqrt(len(values))) if len(values) > 1 else 1.0


def _climb(nodes: list[float], log_evidence: Callable[[float], float]) -> dict[float, float]:
    """The log evidence at every third node and the last, and at the neighbours of any that is not hopeless."""
    known: dict[int, float] = {}
    wanted = {*range(0, len(nodes), 3), len(nodes) - 1}
    while wanted:
        known |= {i: log_evidence(nodes[i]) for i in sorted(wanted)}
        hopeful = [i for i, value in known.items() if value > max(known.values()) - HOPELESS]
        wanted = {j for i in hopeful for j in (i - 1, i + 1) if 0 <= j < len(nodes) and j not in known}
    return {nodes[i]: value for i, value in known.items()}


def thin(weights: Array, most: int) -> tuple[Indices, Array]:
    """At most `most` indices, and weights that stand for all: the heaviest, or else even quantiles."""
    kept = np.flatnonzero(weights > 2e-3 * weights.max())
    if len(kept) <= most:
        return kept, weights[kept] / weights[kept].sum()
    kept, counts = np.unique(systematic_resample(weights, most), return_counts=True)
    return kept, counts / most
