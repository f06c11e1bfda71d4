"""What a fit says of each parameter on its own, and where that would mislead."""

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

UNMOVED = 0.85  # an interval that spans this share of the prior says no more than the prior does
GAP = 0.15  # the share of a parameter's 95% interval that must be empty to part two solutions


class Estimate(NamedTuple):
    """A parameter's median and 95% interval. Unless the data have `determined` it, they reflect its prior. It
    `piles_up` if its posterior is pressed against an end of its range."""

    median: float
    low: float
    high: float
    piles_up: bool
    determined: bool
    remark: str


def estimates(fit: FormulaPosterior) -> dict[str, Estimate]:
    """Of each parameter, and of the noise if it is unknown. A formula that is undefined has none."""
    if not fit.defined:
        return {}
    (sample, several), partners, found = _one_solution(fit), _acting_together(fit), {}
    noise_sample, noise_names = _likelier_noise(fit)
    for name in fit.model.curve_priors:
        found[name] = _estimate(fit, name, sample, partners.get(name), name in several)
    return found | {
        name: _estimate(fit, name, noise_sample) for name in noise_names if name in fit.model.unknown
    }


def _estimate(
    fit: FormulaPosterior, name: str, sample: Sample, partner: str | None = None, several: bool = False
) -> Estimate:
    prior = fit.model.priors[name]
    if name not in fit.model.unknown:
        value = prior.from_normal(np.zeros(1)).item()
        return Estimate(value, value, value, False, True, "fixed")
    column, levels = sample.z[:, fit.model.unknown.index(name)], [0.5, 0.025, 0.975, 0.05, 0.95]
    z = np.quantile(column, levels, weights=sample.weights, method="inverted_cdf")
    median, low, high, lowest_twentieth, highest_twentieth = ndtr(z)
    piles_up = isinstance(prior, Interval) and _piles_up(median, lowest_twentieth, highest_twentieth)
    # Beside a proportional part, the data may only bound the even noise from above.
    hidden = name == NOISE and low < 0.1 * median and proportional_share(fit) > 0.5
    moved = high - low < UNMOVED
    remarks = {
        f"acts only together with {partner}": partner,
        "hidden by the relative noise": hidden,
        "not determined by these values": not (moved or partner or hidden),
        "piles up at an end of its range": piles_up and not hidden,
        "one of several solutions": several,
    }
    remark = "; ".join(text for text, applies in remarks.items() if applies)
    value, start, end = prior.from_normal(z[:3]).tolist()
    return Estimate(value, start, end, piles_up, bool(moved and not partner and not hidden), remark)


def shown(fit: FormulaPosterior, name: str) -> Sample:
    """The draws behind a parameter's estimate."""
    return (_likelier_noise if name in fit.model.noise_priors else _one_solution)(fit)[0]


def proportional_share(fit: FormulaPosterior) -> float:
    """The probability that the noise grows with the value."""
    return float(fit.sample.weights @ _is_proportional(fit))


def _is_proportional(fit: FormulaPosterior) -> Mask:
    """For each draw, whether the proportional part of the noise is the larger one at the largest value."""
    parameters = fit.model.parameters(fit.sample.z)
    if RELATIVE_NOISE not in parameters:
        return np.zeros(len(fit.sample.z), bool)
    return (parameters[RELATIVE_NOISE] * np.abs(fit.y).max(initial=0) > parameters[NOISE])[:, 0]


def _likelier_noise(fit: FormulaPosterior) -> tuple[Sample, list[str]]:
    """Where it is open whether the noise is even: the draws of the likelier kind, and that kind's parameters."""
    if not isinstance(fit.model.noise_priors.get(RELATIVE_NOISE), ZeroOr):
        return fit.sample, list(fit.model.noise_priors)
    if proportional_share(fit) > 0.5:
        return fit.sample.where(_is_proportional(fit)), [NOISE, RELATIVE_NOISE]
    return fit.sample.where(~_is_proportional(fit)), [NOISE]


def _one_solution(fit: FormulaPosterior) -> tuple[Sample, set[str]]:
    """The likeliest of the posterior's separate parts, since a blend of them fits nothing, and the parameters in
    which the others differ."""
    sample, several = _with_twins_merged(fit), set[str]()
    # Twice, since a cut in one parameter can open a gap in another.
    for column, name in [*enumerate(fit.model.free)] * 2:
        while (border := _gap(sample.z[sample.resampled(CURVES), column])) is not None:
            below = sample.z[:, column] < border
            sample = sample.where(below if sample.weights @ below > 0.5 else ~below)
            several.add(name)
    return sample, several


def _with_twins_merged(fit: FormulaPosterior) -> Sample:
    """Where terms with the same priors can be swapped, each draw takes the order nearest to the best draw's."""
    model, sample, free = fit.model, fit.sample, len(fit.model.free)
    if free < 2 or len(np.unique(fit.x, axis=0)) < free:
        return sample
    drawn = sample.z[sample.resampled(CURVES)]
    best = drawn[fit.likelihood.log_joint(drawn).argmax()]
    priors = [model.priors[name] for name in model.free]
    orders = search.symmetries(model, fit.likelihood.x, best)
    orders = orders[[[priors[i] for i in order] == priors for order in orders]]
    swapped, z = sample.z[:, orders], sample.z.copy()
    shown_twin = max(best[orders].tolist())  # the same, whichever of the twins was drawn
    z[:, :free] = swapped[np.arange(len(z)), (swapped @ shown_twin).argmax(axis=1)]
    return replace(sample, z=z)


def _gap(z: Array) -> float | None:
    """The middle of a wide stretch, within the central 95%, that holds no draw. A few draws leave gaps by chance."""
    central = np.unique(np.sort(z)[len(z) // 40 : -len(z) // 40])
    gaps = np.diff(central)
    if len(central) < 60 or gaps.max() < GAP * np.ptp(central):
        return None
    return float(central[gaps.argmax()] + gaps.max() / 2)


def _piles_up(median: float, low: float, high: float) -> bool:
    """From the 50%, 5% and 95% points, as shares of the range. It piles up if it is near an end, and about as dense
    there as at its median: the 5% point of a flat density is at 0.1 of the median's distance, and that of a normal
    one sd from the end at 0.13."""
    near, nearest = (median, low) if median < 0.5 else (1 - median, 1 - high)
    return bool(near < 0.2 and nearest <= 0.14 * near)


def _acting_together(fit: FormulaPosterior) -> dict[str, str]:
    """Each parameter's partner, where the data would fix either one given the other, but say less than the prior
    does about some combination of the two. That is so for a and b in a·b·x."""
    root = Laplace.at(fit.likelihood, fit.sample.z[fit.sample.resampled(15)]).root
    information, partners = root.mT @ root - np.eye(root.shape[1]), dict[str, str]()
    for (i, first), (j, second) in combinations(enumerate(fit.model.free), 2):
        pair = information[:, [i, j]][:, :, [i, j]]
        each = np.minimum(pair[:, 0, 0], pair[:, 1, 1])
        if np.mean((each > 10) & (np.linalg.eigvalsh(pair)[:, 0] < 1)) > 0.5:
            partners |= {first: second, second: first}
    return partners
