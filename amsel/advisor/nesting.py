"""Whether the likeliest formulas are nested: a simple one, and others that hold it as a special case.

If the simple one is true, the odds for it grow only as √n for each spare parameter, so more values help little.
"""

from dataclasses import replace

import numpy as np

from amsel.advisor.campaign import Campaign
from amsel.advisor.estimates import fits
from amsel.formulas.bound import NOISE
from amsel.formulas.posterior import FormulaPosterior, condition
from amsel.formulas.priors import Interval

SAME_CURVE = 0.02  # curves that differ by less, in sd of the noise, count as the same
CLEAR_ODDS = 3  # by which a rival clearly beats the simple formula


def nested(campaign: Campaign) -> tuple[int, list[int]] | None:
    """The simple formula and the others, if together they pass the threshold and none clearly beats it."""
    probabilities = campaign.study.probabilities
    posteriors = list(fits(campaign.study).values())
    if not posteriors:
        return None
    order = np.argsort(-probabilities)
    count = np.searchsorted(np.cumsum(probabilities[order]), campaign.threshold, "right") + 1
    simple, *others = sorted(order[:count].tolist(), key=lambda index: len(posteriors[index].formula.free))
    if not others or probabilities.max() > CLEAR_ODDS * probabilities[simple]:
        return None
    return (simple, others) if all(_contains(posteriors[i], posteriors[simple]) for i in others) else None


def _contains(rival: FormulaPosterior, simple: FormulaPosterior) -> bool:
    """Whether the rival has more parameters, and within its ranges can follow a typical curve of the simple formula.
    With a parameter for each measured place it could follow any curve, which would prove nothing."""
    x = np.unique(simple.x, axis=0)
    if not len(simple.formula.free) < len(rival.formula.free) < len(x):
        return False
    curves = simple.curves(x)
    typical = np.argmin(((curves - curves.mean(axis=0)) ** 2).sum(axis=1))
    sd = SAME_CURVE * float(np.sqrt(simple.formula.noise_variance(simple.drawn, curves).mean()))
    nearly_exact = replace(rival.formula, noise_priors={NOISE: Interval(sd, sd)})
    return bool(np.mean(condition(nearly_exact, rival.seed, x, curves[typical]).residuals ** 2) < 1)
