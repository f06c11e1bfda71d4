"""Whether the likeliest formulas are one simple formula and others that hold it as a special case.

Where the simple one is true, the others fade only as the square root of the number of values does.
"""

from dataclasses import replace

import numpy as np

from amsel.advisor.campaign import Campaign
from amsel.advisor.estimates import fits
from amsel.formulas.bound import NOISE
from amsel.formulas.posterior import FormulaPosterior, condition
from amsel.formulas.priors import Interval

CLOSE = 0.02  # in sd of the noise: a curve this close to another is the same one
CLEAR_ODDS = 3


def nested(campaign: Campaign) -> tuple[int, list[int]] | None:
    """The simple formula and the others, if together they pass the threshold and none clearly beats it."""
    study, each = campaign.study, list(fits(campaign.study).values())
    if not each:
        return None
    order = np.argsort(-study.probabilities)
    count = np.searchsorted(np.cumsum(study.probabilities[order]), campaign.threshold, "right") + 1
    simple, *others = sorted(order[:count].tolist(), key=lambda index: len(each[index].model.free))
    if study.probabilities.max() > CLEAR_ODDS * study.probabilities[simple]:
        return None
    return (simple, others) if others and all(_holds(each[other], each[simple]) for other in others) else None


def _holds(rival: FormulaPosterior, simple: FormulaPosterior) -> bool:
    """Whether the rival has more parameters, and within its ranges can follow one of the simple formula's curves."""
    x = np.unique(simple.x, axis=0)
    if not len(simple.model.free) < len(rival.model.free) < len(x):
        return False
    curves = simple.curves(x)
    typical = np.argmin(((curves - curves.mean(axis=0)) ** 2).sum(axis=1))
    sd = CLOSE * float(np.sqrt(simple.model.noise_variance(simple.drawn, curves).mean()))
    exact = replace(rival.model, noise_priors={NOISE: Interval(sd, sd)})
    return bool(np.mean(condition(exact, rival.seed, x, curves[typical]).residuals ** 2) < 1)
