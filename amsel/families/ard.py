"""Automatic relevance determination: integration over a length scale for each input, for all subsets of the inputs.

A setting gives each input an index into LENGTH_SCALES, where 0 switches it off. There are too many settings to try
all. So each subset gets a fixed sample of its settings, and a search adds the neighbours of the best. The settings
that the search found or expanded count once. The rest of the sample also stands for all that were never tried.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product

import numpy as np
from scipy.special import softmax
from scipy.stats import qmc

from amsel._util import progress
from amsel._util.checks import Array
from amsel.families.quadrature import relative_standard_error

LENGTH_SCALES = np.array([np.inf, 12, 4, 1.35, 0.45, 0.15])
LEVELS = len(LENGTH_SCALES) - 1  # of an input that is on
WINDOW = 4.0  # nats: the search expands settings whose log posterior is within this of the best
MOST_BUDGETS = 3  # past its budget the search only climbs, and at this multiple it stops

Setting = tuple[int, ...]
Subset = tuple[bool, ...]


def integrate(
    subsets: Sequence[Subset], log_evidence: Callable[[Setting], float], budget: int, sampled_share: float
) -> list[tuple[list[Setting], Array, float]]:
    """For each subset: the settings tried, the log of each one's term, and the error of the log sum.

    About `budget` settings are tried in all, and `sampled_share` of them are in the fixed samples.
    """
    size = max(1, int(sampled_share * budget / len(subsets)))
    samples = {subset: _sample(subset, size) for subset in subsets}
    known: dict[Subset, dict[Setting, float]] = {subset: {} for subset in subsets}  # log evidences
    log_posterior: dict[Setting, float] = {}

    def visit(settings: Sequence[Setting]) -> None:
        for setting in settings:
            subset = tuple(level > 0 for level in setting)
            if subset in known and setting not in log_posterior:
                known[subset][setting] = log_evidence(setting)
                log_posterior[setting] = known[subset][setting] - np.log(LEVELS) * sum(subset)
                progress.report("Weighing the inputs", len(log_posterior) / budget)

    for sample in samples.values():
        visit(sample)
    expanded: set[Setting] = set()
    while len(expanded) < len(log_posterior) < MOST_BUDGETS * budget:
        best = max((each for each in log_posterior if each not in expanded), key=log_posterior.__getitem__)
        window = WINDOW if len(log_posterior) < budget else 0
        if log_posterior[best] < max(log_posterior.values()) - window:
            break
        expanded.add(best)
        visit(_neighbours(best))
    return [_estimate(known[each], set(samples[each]) - expanded, LEVELS ** sum(each)) for each in subsets]


def _estimate(
    known: dict[Setting, float], sample: set[Setting], total: int
) -> tuple[list[Setting], Array, float]:
    """The mean evidence of one subset's `total` settings. The `sample` stands in for those that are not `known`."""
    tried = sorted(known)
    values = np.array([known[setting] for setting in tried])
    in_sample = np.array([setting in sample for setting in tried])
    if not sample or len(tried) == total:
        return tried, values - np.log(total), 0.0
    counts = 1 + in_sample * (total - len(tried)) / len(sample)
    log_weights = values + np.log(counts / total)
    untried_share = softmax(log_weights) @ (1 - 1 / counts)
    return tried, log_weights, float(untried_share * relative_standard_error(values[in_sample]))


@cache
def _sample(subset: Subset, size: int) -> list[Setting]:
    """All of a subset's settings, or a Latin hypercube of them."""
    if LEVELS ** sum(subset) <= size:
        return list(product(*(range(1, LEVELS + 1) if on else [0] for on in subset)))
    levels = qmc.LatinHypercube(len(subset), rng=0).integers(1, u_bounds=LEVELS, n=size, endpoint=True)
    return list(map(tuple, (levels * subset).tolist()))


def _neighbours(setting: Setting) -> list[Setting]:
    """Any one input at any other level, and all the inputs that are on one level down or up."""
    neighbours = []
    for i, level in product(range(len(setting)), range(LEVELS + 1)):
        neighbours.append((*setting[:i], level, *setting[i + 1 :]))
    for step in (-1, 1):
        neighbours.append(tuple(min(max(level + step, 1), LEVELS) if level else 0 for level in setting))
    return neighbours
