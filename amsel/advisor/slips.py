"""Which values are slips, judged under the user's formulas. A smooth curve would take the first point of a steep
decay, or the one point on a peak, for a slip."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from amsel.advisor.estimates import fits
from amsel.formulas.posterior import FormulaPosterior
from amsel.measurements.scales import MOST_SLIPS
from amsel.measurements.screening import log_density_as_slips
from amsel.study import Study


class Suspicion(NamedTuple):
    """The observation that a formula suspects most, and the formula's log evidence if that one is a slip."""

    observation: int
    log_evidence: float


def find(study_of: Callable[[list[int]], Study], positions: list[int]) -> list[int]:
    """Of `positions`, one by one: those that are likelier a slip than not, averaged over the formulas."""
    kept = list(positions)
    for _ in range(MOST_SLIPS):
        study = study_of(kept)
        suspected = [each for each in suspicions(study) if each]
        if not suspected:
            break
        evidences = {
            index: logsumexp([each.log_evidence for each in suspected if each.observation == index])
            for index, _ in suspected
        }
        no_slip = [fit.log_evidence for fit in fits(study).values()]
        worst = max(evidences, key=evidences.__getitem__)
        if evidences.pop(worst) < logsumexp([*no_slip, *evidences.values()]):
            break
        del kept[worst]
    return [position for position in positions if position not in kept]


def suspicions(study: Study) -> list[Suspicion | None]:
    """For each formula. Labels and the first few values are never slips."""
    as_slips, sizes = log_density_as_slips(study.y), np.abs(study.y)
    # A value over twice all others can draw the curve and its noise to itself, and so leave no large residual.
    towering = [int(sizes.argmax())] if len(sizes) and (sizes >= sizes.max() / 2).sum() == 1 else []

    def suspicion(fit: FormulaPosterior) -> Suspicion | None:
        if study.labels or not np.isfinite(as_slips).any() or not fit.defined:
            return None
        # Leaving a value out lowers the sum of squares by residual² / (1 − leverage).
        worst = int(np.argmax(fit.residuals**2 / (1 - fit.leverages.clip(max=0.95))))
        tried = [Suspicion(i, fit.without(i).log_evidence + as_slips[i]) for i in [worst, *towering]]
        return max(tried, key=lambda each: each.log_evidence)

    return [suspicion(fit) for fit in fits(study).values()]


def leader_without(study: Study, index: int) -> int:
    """The formula with the highest evidence on all observations but this one."""
    return int(np.argmax([fit.without(index).log_evidence for fit in fits(study).values()]))
