"""Each parameter's marginal posterior as an estimate, with remarks on where that would mislead."""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from amsel._util.checks import Array, Mask
from amsel.formulas import search
from amsel.formulas.bound import NOISE, RELATIVE_NOISE
from amsel.formulas.laplace import Laplace
from amsel.formulas.posterior import CURVES, FormulaPosterior
from amsel.formulas.priors import Interval, ZeroOr
from amsel.formulas.sampler import Sample

UNDETERMINED = 0.85  # a 95% interval that holds this share of the prior says no more than the prior does
GAP = 0.15  # an empty stretch of this share of a 95% interval separates two solutions


class Estimate(NamedTuple):
    """A parameter's median and 95% interval. If the data have not `determined` it, these only reflect its prior.
    It `piles_up` if its posterior is pressed against an end of its range."""

    median: float
    low: float
    high: float
    piles_up: bool
    determined: bool
    remark: str


def estimates(posterior: FormulaPosterior) -> dict[str, Estimate]:
    """Of each parameter, and of the noise if it is unknown. A formula that is undefined has none."""
    if not posterior.defined:
        return {}
    sample, multimodal = _one_solution(posterior)
    partners = _confounded(posterior)
    found = {}
    for name in posterior.formula.curve_priors:
        found[name] = _estimate(posterior, name, sample, partners.get(name), name in multimodal)
    noise_sample, noise_names = _likelier_noise(posterior)
    for name in noise_names:
        if name in posterior.formula.unknown:
            found[name] = _estimate(posterior, name, noise_sample)
    return found


def _estimate(
    posterior: FormulaPosterior,
    name: str,
    sample: Sample,
    partner: str | None = None,
    multimodal: bool = False,
) -> Estimate:
    prior = posterior.formula.priors[name]
    if name not in posterior.formula.unknown:
        value = prior.from_normal(np.zeros(1)).item()
        return Estimate(value, value, value, False, True, "fixed")
    column = sample.z[:, posterior.formula.unknown.index(name)]
    z = np.quantile(column, [0.5, 0.025, 0.975, 0.05, 0.95], weights=sample.weights, method="inverted_cdf")
    median, low, high, fifth, ninety_fifth = ndtr(z)  # as quantiles of the prior
    piles_up = isinstance(prior, Interval) and _piles_up(median, fifth, ninety_fifth)
    # Where the relative noise dominates, the data may give only an upper bound on the even noise.
    hidden = name == NOISE and low < 0.1 * median and proportional_share(posterior) > 0.5
    narrowed = high - low < UNDETERMINED
    remarks = {
        f"acts only together with {partner}": partner,
        "hidden by the relative noise": hidden,
        "not determined by these values": not (narrowed or partner or hidden),
        "piles up at an end of its range": piles_up and not hidden,
        "one of several solutions": multimodal,
    }
    remark = "; ".join(text for text, applies in remarks.items() if applies)
    value, start, end = prior.from_normal(z[:3]).tolist()
    return Estimate(value, start, end, piles_up, bool(narrowed and not partner and not hidden), remark)


def shown(posterior: FormulaPosterior, name: str) -> Sample:
    """The draws behind a parameter's estimate."""
    if name in posterior.formula.noise_priors:
        return _likelier_noise(posterior)[0]
    return _one_solution(posterior)[0]


def proportional_share(posterior: FormulaPosterior) -> float:
    """The probability that the noise grows with the value."""
    return float(posterior.sample.weights @ _is_proportional(posterior))


def _is_proportional(posterior: FormulaPosterior) -> Mask:
    """For each draw, whether the proportional part of the noise is the larger one at the largest value."""
    parameters = posterior.formula.parameters(posterior.sample.z)
    if RELATIVE_NOISE not in parameters:
        return np.zeros(len(posterior.sample.z), bool)
    return (parameters[RELATIVE_NOISE] * np.abs(posterior.y).max(initial=0) > parameters[NOISE])[:, 0]


def _likelier_noise(posterior: FormulaPosterior) -> tuple[Sample, list[str]]:
    """The draws with the likelier kind of noise, even or proportional, and the names of that kind's parameters."""
    if not isinstance(posterior.formula.noise_priors.get(RELATIVE_NOISE), ZeroOr):
        return posterior.sample, list(posterior.formula.noise_priors)
    if proportional_share(posterior) > 0.5:
        return posterior.sample.where(_is_proportional(posterior)), [NOISE, RELATIVE_NOISE]
    return posterior.sample.where(~_is_proportional(posterior)), [NOISE]


def _one_solution(posterior: FormulaPosterior) -> tuple[Sample, set[str]]:
    """The draws of the posterior's heaviest mode, and the parameters in which other modes differ from it. An average
    over several modes would fit nothing."""
    sample = _relabelled(posterior)
    multimodal = set()
    # Twice, since a cut in one parameter can open a gap in another.
    for column, name in [*enumerate(posterior.formula.free)] * 2:
        while (border := _gap(sample.draws(CURVES)[:, column])) is not None:
            below = sample.z[:, column] < border
            sample = sample.where(below if sample.weights @ below > 0.5 else ~below)
            multimodal.add(name)
    return sample, multimodal


def _relabelled(posterior: FormulaPosterior) -> Sample:
    """Undo label switching. If terms with equal priors can be swapped, give them the same order in every draw."""
    formula = posterior.formula
    sample = posterior.sample
    p = len(formula.free)
    if p < 2 or len(np.unique(posterior.x, axis=0)) < p:
        return sample
    drawn = sample.draws(CURVES)
    best = drawn[posterior.likelihood.log_joint(drawn).argmax()]
    priors = [formula.priors[name] for name in formula.free]
    orders = search.symmetries(formula, posterior.likelihood.x, best)
    keeps_priors = [[priors[i] for i in order] == priors for order in orders]
    orders = orders[keeps_priors]
    pivot = max(best[orders].tolist())  # the same, whichever order the best draw has
    swapped = sample.z[:, orders]
    z = sample.z.copy()
    z[:, :p] = swapped[np.arange(len(z)), (swapped @ pivot).argmax(axis=1)]
    return replace(sample, z=z)


def _gap(z: Array) -> float | None:
    """The middle of a wide empty stretch within the central 95% of the draws. Too few draws leave gaps by chance."""
    central = np.unique(np.sort(z)[len(z) // 40 : -len(z) // 40])
    gaps = np.diff(central)
    if len(central) < 60 or gaps.max() < GAP * np.ptp(central):
        return None
    return float(central[gaps.argmax()] + gaps.max() / 2)


def _piles_up(median: float, fifth: float, ninety_fifth: float) -> bool:
    """Whether the posterior is near an end of its range, and stays dense up to that end.

    The percentiles are shares of the range. Measured from the end, a flat density has its 5th percentile at 0.1 times
    its median. For a normal density whose mean is one sd from the end, the ratio is 0.13.
    """
    if median >= 0.5:
        median, fifth = 1 - median, 1 - ninety_fifth
    return bool(median < 0.2 and fifth <= 0.14 * median)


def _confounded(posterior: FormulaPosterior) -> dict[str, str]:
    """Pairs that the data determine only in combination, such as a and b in a·b·x. Each maps to the other.

    The prior's information is 1. The data must give over 10 on each of the two, but under 1 on some combination.
    """
    root = Laplace.at(posterior.likelihood, posterior.sample.draws(15)).root
    information = root.mT @ root - np.eye(root.shape[1])
    partners: dict[str, str] = {}
    for (i, first), (j, second) in combinations(enumerate(posterior.formula.free), 2):
        pair = information[:, [i, j]][:, :, [i, j]]
        on_each = np.minimum(pair[:, 0, 0], pair[:, 1, 1])
        on_combination = np.linalg.eigvalsh(pair)[:, 0]
        if np.mean((on_each > 10) & (on_combination < 1)) > 0.5:
            partners |= {first: second, second: first}
    return partners
