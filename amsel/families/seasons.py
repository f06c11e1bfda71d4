"""Integration over a period, with or without a trend. A period is held as its cycles over the input's range."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import softmax

from amsel._util.checks import Array, Indices, Mask
from amsel._util.spacing import blocks
from amsel.families import grids, members
from amsel.families.members import Basis, Member, Season, Weighed

STEP = 0.25  # in cycles: a periodogram's peak is several steps wide
CYCLES = np.arange(1.5, 50.01, STEP)  # a period with no trend is tried at each of these
ROUGHNESS = (0.6, 2.0)  # the length scales of a period with no trend
ROUGHNESS_ON_TREND = 1.0
TREND_SCALES = (1.0, 0.3, 0.1, 0.03)  # a smooth trend's length scales
SHARES = (2.0, 0.5, 0.12)  # a season's amplitude over its trend's
PEAKS = 3  # of a periodogram, that are integrated closely
DEPUTIES = 8  # that stand for the periods at no peak

Weigh = Callable[[Member], float]


def alone(column: int, x: Array, y: Array, weigh: Weigh) -> Weighed:
    """A period with no trend: all of CYCLES, and any shorter periods by their periodogram."""
    most = max(_most_cycles(x[:, column]), CYCLES[-1])
    beyond = np.arange(CYCLES[-1], most + STEP / 2, STEP)
    power = _periodogram(x[:, column], y - y.mean(), beyond)
    parts, widths = [], []
    for roughness in ROUGHNESS:
        member = partial(members.periodic, column, length_scale=roughness)
        parts.append(_between(CYCLES, member, weigh))
        widths.append(_width(CYCLES))
        if len(beyond) > 1:
            parts.append(_by_peaks(beyond, power, member, weigh))
            widths.append(_width(beyond))
    return _joined(parts, widths)


def on_trend(smooth: bool, column: int, x: Array, y: Array, weigh: Weigh) -> Weighed:
    """A period on top of a line, or of a smooth trend."""
    at = x[:, column]
    cycles = np.arange(CYCLES[0], _most_cycles(at) + STEP / 2, STEP)
    extent = max(at.max(), 1) - min(at.min(), 0)
    curves = [members.smooth(column, scale * extent, extent) for scale in TREND_SCALES]
    parts = []
    for trend in curves if smooth else [Basis(members.linear([column]).functions)]:
        power = _periodogram(at, _detrended(trend, x, y), cycles)
        for turn, share in enumerate(SHARES):
            member = partial(members.seasonal, trend, share, column, length_scale=ROUGHNESS_ON_TREND)
            parts.append(_by_peaks(cycles, power, member, weigh, (turn + 0.5) / len(SHARES)))
    return _joined(parts, [1.0] * len(parts))


def likeliest_cycles(weighed: Weighed) -> float | None:
    """The mean of the heaviest peak. Of periods that fit alike, the prior favours the longest."""
    pairs = zip(weighed.members, weighed.log_weights, strict=True)
    named = [(each.cycles, weight) for each, weight in pairs if isinstance(each, Season)]
    if not named:
        return None
    cycles, log_weights = np.array(named).T
    weights, near = softmax(log_weights), np.abs(cycles - cycles[:, None]) < 1.9 * STEP
    peak = near[np.argmax(near @ weights)]
    return float(np.average(cycles[peak], weights=weights[peak]))


def _most_cycles(at: Array) -> float:
    """As many as the usual gap resolves, or else 50, but never so many that a regular grid has aliases."""
    gaps = np.diff(np.unique(at))
    if not len(gaps):
        return float(CYCLES[-1])
    usual = max(min(0.5 / np.median(gaps), 2 * len(gaps)), CYCLES[-1])
    most = max(min(usual, 0.5 / gaps.min()), 2 * CYCLES[0])
    return float(np.floor(most / STEP + 1e-3) * STEP)


def _detrended(trend: Basis, x: Array, y: Array) -> Array:
    """What is left of y after the trend, fitted with a noise of a third of its amplitude."""
    functions = trend.functions(x)
    centred, y = functions - functions.mean(axis=0), y - y.mean()
    return y - centred @ np.linalg.solve(centred.T @ centred + np.eye(centred.shape[1]) / 9, centred.T @ y)


def _periodogram(at: Array, residuals: Array, cycles: Array) -> Array:
    """About each cell's log posterior: its power plus its log prior. Rounded, so that no unit breaks a tie."""
    sums = [np.exp(2j * np.pi * np.outer(cycles[block], at)) @ residuals for block in blocks(len(cycles))]
    power = np.abs(np.concatenate(sums)) ** 2 / max(residuals @ residuals, 1e-300)
    return (power - np.log(cycles)).round(5)


def _by_peaks(
    cycles: Array, power: Array, member: Callable[[float], Season], weigh: Weigh, offset: float = 0.5
) -> Weighed:
    """Under a log-uniform prior: a refined grid across each high peak, and a few deputies for all other cells.

    Each deputy is `offset` of the way through its share of them.
    """
    parts, widths = [], []
    free = np.ones(len(cycles) - 1, bool)  # cell i lies between cycles i and i + 1
    for _ in range(PEAKS):
        if free.any():
            cells = _highest_peak(power, free)
            free[cells] = False
            nodes = np.linspace(cycles[cells[0]], cycles[cells[-1] + 1], 5)
            parts.append(_between(nodes, member, weigh))
            widths.append(_width(nodes))
    if free.any():
        cell_widths, middles = np.diff(np.log(cycles))[free], cycles[:-1][free] + STEP / 2
        quantiles = (np.arange(DEPUTIES) + offset) / DEPUTIES * cell_widths.sum()
        chosen = middles[np.searchsorted(np.cumsum(cell_widths), quantiles)]
        # A deputy's weight is that of many periods, so it names none.
        deputies: list[Member] = [Basis(member(each).functions) for each in chosen]
        log_weights = np.array([weigh(each) for each in deputies]) - np.log(DEPUTIES)
        parts.append(Weighed(deputies, log_weights, grids.sampling_error(log_weights)))
        widths.append(cell_widths.sum())
    return _joined(parts, widths)


def _highest_peak(power: Array, free: Mask) -> Indices:
    """The free cell with the most power, and the free ones within two of it."""
    top = int(np.argmax(np.where(free, power[:-1] + power[1:], -np.inf)))
    cells = np.arange(max(top - 2, 0), min(top + 3, len(free)))
    return cells[free[cells]]


def _between(nodes: Array, member: Callable[[float], Member], weigh: Weigh) -> Weighed:
    """Under a log-uniform prior from the first of these cycles to the last."""
    at, log_weights, error = grids.refine(np.log(nodes), lambda node: weigh(member(np.exp(node))))
    return Weighed([member(each) for each in np.exp(at)], log_weights, error)


def _width(cycles: Array) -> float:
    return float(np.log(cycles[-1] / cycles[0]))


def _joined(parts: list[Weighed], priors: list[float]) -> Weighed:
    """Parts of a prior, weighed in proportion to `priors`."""
    log_weights = [
        part.log_weights + np.log(prior / sum(priors)) for part, prior in zip(parts, priors, strict=True)
    ]
    shares = softmax([np.logaddexp.reduce(each) for each in log_weights])
    error = float(np.linalg.norm(shares * [part.error for part in parts]))
    return Weighed([member for part in parts for member in part.members], np.concatenate(log_weights), error)
