"""Integration over each input's own strength, for all subsets of the inputs together.

A setting gives each input 0, for off, or one of LEVELS strengths. There are too many settings to try all. Each
subset gets a fixed sample of its own, and a search adds the neighbours of the best settings. The search's finds
count for themselves, and the rest of a sample stands for the settings that were never tried.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product

import numpy as np
from scipy.special import softmax

from amsel._util import progress
from amsel._util.checks import Array
from amsel.families import grids

LENGTH_SCALES = np.array([np.inf, 12, 4, 1.35, 0.45, 0.15])  # by level, in ranges of the input
LEVELS = len(LENGTH_SCALES) - 1
WINDOW = 4.0  # the search goes on from settings whose log evidence is within this of the best

Setting = tuple[int, ...]
Subset = tuple[bool, ...]


def integrate(
    subsets: Sequence[Subset], log_evidence: Callable[[Setting], float], effort: int, sampled: float = 0.6
) -> list[tuple[list[Setting], Array, float]]:
    """For each subset: settings, their log evidence plus log weight, and the error. About `effort` settings are
    tried, and the share `sampled` of that goes to the fixed samples."""
    known: dict[Setting, float] = {}

    def visit(settings: Sequence[Setting]) -> None:
        for setting in settings:
            if setting not in known and _subset(setting) in samples:
                known[setting] = log_evidence(setting)
                progress.report("Weighing the inputs", len(known) / effort)

    samples = {subset: _sample(subset, max(1, int(sampled * effort / len(subsets)))) for subset in subsets}
    for sample in samples.values():
        visit(sample)
    searched: set[Setting] = set()
    while len(known) < 3 * effort:
        worth = {setting: value - np.log(LEVELS) * sum(_subset(setting)) for setting, value in known.items()}
        best = max(
            (setting for setting in worth if setting not in searched), key=worth.__getitem__, default=None
        )
        # Past the budget, the search only climbs.
        if best is None or worth[best] < max(worth.values()) - WINDOW * (len(known) < effort):
            break
        searched.add(best)
        visit(_neighbours(best))

    results = []
    for subset in subsets:
        tried, total = (
            sorted(setting for setting in known if _subset(setting) == subset),
            LEVELS ** sum(subset),
        )
        deputies = {setting for setting in samples[subset] if setting not in searched}
        counts = [1 + (total - len(tried)) / len(deputies) if setting in deputies else 1 for setting in tried]
        log_weights = np.array([known[setting] for setting in tried]) + np.log(np.array(counts) / total)
        untried = softmax(log_weights) @ (1 - 1 / np.array(counts))  # their share of the evidence
        error = untried and untried * grids.sampling_error(
            np.array([known[each] for each in sorted(deputies)])
        )
        results.append((tried, log_weights, float(error)))
    return results


def _subset(setting: Setting) -> Subset:
    return tuple(level > 0 for level in setting)


@cache
def _sample(subset: Subset, size: int) -> list[Setting]:
    """All settings, or a Latin hypercube of them."""
    if LEVELS ** sum(subset) <= size:
        return list(product(*(range(1, LEVELS + 1) if on else [0] for on in subset)))
    rng = np.random.default_rng(0)
    columns = [
        (1 + ((rng.permutation(size) + rng.random()) * LEVELS / size).astype(int)) * on for on in subset
    ]
    return list(dict.fromkeys(map(tuple, np.transpose(columns).tolist())))


def _neighbours(setting: Setting) -> list[Setting]:
    """One input switched off or at any other strength, or all of them a level up or down."""
    single = [
        (*setting[:i], level, *setting[i + 1 :]) for i in range(len(setting)) for level in range(LEVELS + 1)
    ]
    return single + [tuple(level and min(max(level + by, 1), LEVELS) for level in setting) for by in (-1, 1)]
