"""Integration over a period, with or without a trend.

A period is held as its number of cycles over the input's range, and has a log-uniform prior.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import softmax

from amsel._util.checks import Array
from amsel._util.spacing import blocks
from amsel.families import members, quadrature
from amsel.families.members import Basis, LogEvidence, Member, WeightedMembers

STEP = 0.25  # in cycles: a periodogram's peak is several steps wide
CYCLES = np.arange(1.5, 50.01, STEP)  # a period with no trend is tried at each of these
LENGTH_SCALES = (0.6, 2.0)  # of the periodic kernel, with no trend
SEASON_LENGTH_SCALE = 1.0  # of the periodic kernel, on a trend
TREND_LENGTH_SCALES = (1.0, 0.3, 0.1, 0.03)
AMPLITUDE_RATIOS = (2.0, 0.5, 0.12)  # of a season to its trend
DETRENDING_RIDGE = 1 / 9  # a noise of a third of the trend's amplitude
PEAKS = 3  # the periodogram's highest, which are integrated closely
PEAK_REACH = 2  # steps to either side
SAMPLES = 8  # of the periods outside those peaks

MemberAt = Callable[[float], Basis]  # by its cycles
Part = tuple[WeightedMembers, float]  # the integral over a part of the prior, and that part's prior mass


def without_trend(
    column: int, x: Array, y: Array, candidates: Array, log_evidence: LogEvidence
) -> WeightedMembers:
    """Each of CYCLES is tried. Among shorter periods, the periodogram says where to look.

    The prior ends at the Nyquist frequency of the `candidates` and observations together. No measurement could tell a
    shorter period from a long one, so a single peak would pass for a fast oscillation.
    """
    smallest_gap = np.diff(np.union1d(candidates[:, column], x[:, column])).min(initial=1)
    nyquist = 0.5 / max(smallest_gap, 1e-9) + 1e-6  # with room for rounding
    most = max(_most_cycles(x[:, column]), min(nyquist, CYCLES[-1]))
    grid = CYCLES[: CYCLES.searchsorted(most, side="right")]
    beyond = np.arange(CYCLES[-1], max(most, CYCLES[-1]) + STEP / 2, STEP)
    power = _periodogram(x[:, column], y - y.mean(), beyond)
    parts = []
    for length_scale in LENGTH_SCALES:
        member_at = partial(members.periodic, column, length_scale=length_scale)
        parts.append(_on_grid(grid, member_at, log_evidence))
        if len(beyond) > 1:
            parts += _by_peaks(beyond, power, member_at, log_evidence)
    return _joined(parts)


def with_trend(smooth: bool, column: int, x: Array, y: Array, log_evidence: LogEvidence) -> WeightedMembers:
    """A season on top of a line, or of a smooth trend."""
    times = x[:, column]
    cycles = np.arange(CYCLES[0], _most_cycles(times) + STEP / 2, STEP)
    trends = [members.linear([column])]
    if smooth:
        extent = max(times.max(), 1) - min(times.min(), 0)
        trends = [members.smooth(column, scale * extent, extent) for scale in TREND_LENGTH_SCALES]

    def member_at(trend: Basis, ratio: float, cycles: float) -> Basis:
        return members.trend_plus_season(trend, members.periodic(column, cycles, SEASON_LENGTH_SCALE), ratio)

    parts = []
    for trend in trends:
        power = _periodogram(times, _detrended(trend, x, y), cycles)
        for i, ratio in enumerate(AMPLITUDE_RATIOS):
            offset = (i + 0.5) / len(AMPLITUDE_RATIOS)  # so that each ratio samples other periods
            parts += _by_peaks(cycles, power, partial(member_at, trend, ratio), log_evidence, offset)
    return _joined(parts)


def likeliest_cycles(weighted: WeightedMembers) -> float | None:
    """The mean of the posterior's heaviest peak. Of periods that fit alike, the prior favours the longest."""
    every = np.array([each.cycles if isinstance(each, Basis) else 0 for each in weighted.members])
    if not every.any():
        return None
    cycles = every[every > 0]
    weights = softmax(weighted.log_weights[every > 0])
    near = np.abs(cycles - cycles[:, None]) < (PEAK_REACH - 0.1) * STEP
    peak = near[np.argmax(near @ weights)]
    return float(np.average(cycles[peak], weights=weights[peak]))


def _most_cycles(times: Array) -> float:
    """The Nyquist frequency of the median gap, but at least 50 cycles if the smallest gap resolves that many."""
    gaps = np.diff(np.unique(times))
    if not len(gaps):
        return float(CYCLES[-1])
    most = min(0.5 / np.median(gaps), 2 * len(gaps))  # tight clusters of points do not resolve more
    most = min(max(most, CYCLES[-1]), 0.5 / gaps.min())  # beyond this, a regular grid has aliases
    most = max(most, 2 * CYCLES[0])
    return float(np.floor(most / STEP + 1e-3) * STEP)


def _detrended(trend: Basis, x: Array, y: Array) -> Array:
    """The residuals of a ridge regression on the trend's basis functions."""
    design = trend.functions(x)
    design = design - design.mean(axis=0)
    y = y - y.mean()
    ridge = DETRENDING_RIDGE * np.eye(design.shape[1])
    return y - design @ np.linalg.solve(design.T @ design + ridge, design.T @ y)


def _periodogram(times: Array, residuals: Array, cycles: Array) -> Array:
    """Each frequency's power plus its log prior, which is roughly its log posterior."""
    sums = [np.exp(2j * np.pi * np.outer(cycles[block], times)) @ residuals for block in blocks(len(cycles))]
    power = np.abs(np.concatenate(sums)) ** 2 / max(residuals @ residuals, 1e-300)
    return (power - np.log(cycles)).round(5)  # float noise must not break ties


def _by_peaks(
    cycles: Array, power: Array, member_at: MemberAt, log_evidence: LogEvidence, offset: float = 0.5
) -> list[Part]:
    """A grid across each high peak, and a systematic sample of the rest that starts at `offset`, from 0 to 1."""
    parts: list[Part] = []
    free = np.ones(len(cycles) - 1, bool)  # cell i lies between cycles i and i + 1
    while free.any() and len(parts) < PEAKS:
        top = np.argmax(np.where(free, power[:-1] + power[1:], -np.inf))
        cells = np.flatnonzero(free & (np.abs(np.arange(len(free)) - top) <= PEAK_REACH))
        free[cells] = False
        grid = np.linspace(cycles[cells[0]], cycles[cells[-1] + 1], 2 * PEAK_REACH + 1)
        parts.append(_on_grid(grid, member_at, log_evidence))
    if free.any():
        masses = np.diff(np.log(cycles))[free]
        middles = cycles[:-1][free] + STEP / 2
        quantiles = (np.arange(SAMPLES) + offset) / SAMPLES * masses.sum()
        chosen = middles[np.searchsorted(np.cumsum(masses), quantiles)]
        # A sample carries the weight of many periods, so it gets no `cycles` that could be reported as the period.
        samples: list[Member] = [Basis(member_at(each).functions) for each in chosen]
        log_weights = np.array([log_evidence(each) for each in samples]) - np.log(SAMPLES)
        error = quadrature.relative_standard_error(log_weights)
        parts.append((WeightedMembers(samples, log_weights, error), masses.sum()))
    return parts


def _on_grid(cycles: Array, member_at: MemberAt, log_evidence: LogEvidence) -> Part:
    return quadrature.adaptive_trapezoid(cycles, member_at, log_evidence), np.log(cycles[-1] / cycles[0])


def _joined(parts: list[Part]) -> WeightedMembers:
    total_mass = sum(mass for _, mass in parts)
    log_weights = [part.log_weights + np.log(mass / total_mass) for part, mass in parts]
    shares = softmax([np.logaddexp.reduce(each) for each in log_weights])
    error = float(np.linalg.norm(shares * [part.error for part, _ in parts]))  # the errors are independent
    every = [member for part, _ in parts for member in part.members]
    return WeightedMembers(every, np.concatenate(log_weights), error)
