"""Integration over a stationary kernel's length scales, which are in ranges of the inputs."""

import numpy as np

from amsel._util.checks import Array
from amsel.families import ard, quadrature
from amsel.families.members import FamilySpec, LogEvidence, Member, Stationary, WeightedMembers
from amsel.families.mixture import Likelihood
from amsel.families.probit_likelihood import ProbitLikelihood

MANY_OBSERVATIONS = 300  # above this, each member is costly and few come close to the best


def shared(family: FamilySpec, x: Array, log_evidence: LogEvidence) -> WeightedMembers:
    """One length scale for all the inputs, with a log-uniform prior."""
    is_used = np.isin(np.arange(x.shape[1]), family.columns)
    shortest = 0.004 if len(family.columns) == 1 else 0.03
    longest = 4 * np.sqrt(len(family.columns))

    def member_at(length_scale: float) -> Member:
        return Stationary(family.kernel, is_used / length_scale, family.factors)

    grid = np.geomspace(shortest, longest, 10)
    return quadrature.adaptive_trapezoid(grid, member_at, log_evidence, len(x) > MANY_OBSERVATIONS)


def searched_with(family: FamilySpec, rivals: list[FamilySpec]) -> list[FamilySpec]:
    """The rivals that differ from a family only in which of the separate inputs they use. They share one search."""
    own = _search_of(family)
    return [each for each in rivals if _search_of(each) == own]


def separate(group: list[FamilySpec], likelihood: Likelihood) -> list[WeightedMembers]:
    """For each family: a length scale for each separate input, and one more that its other inputs share."""
    kernel, in_question, others, factors = _search_of(group[0])
    count, inputs = likelihood.x.shape

    def member(setting: ard.Setting) -> Member:
        chosen = 1 / ard.LENGTH_SCALES[list(setting)]
        inverse_length_scales = np.zeros(inputs)
        inverse_length_scales[in_question] = chosen[: len(in_question)]
        if others:  # together they count as much as one input
            inverse_length_scales[others] = chosen[-1] / np.sqrt(len(others))
        return Stationary(kernel, inverse_length_scales, factors)

    subsets = [tuple(i in family.columns for i in in_question) for family in group]
    if others:
        subsets = [(*subset, True) for subset in subsets]
    budget = int(np.clip(1e7 / count**2, 400, 2500))  # members to try: fewer, the more each costs
    log_evidence: LogEvidence = likelihood.log_marginal_likelihood
    if isinstance(likelihood, ProbitLikelihood):
        budget //= 2
        log_evidence = likelihood.warm_started()
    sampled_share = 0.15 if count > MANY_OBSERVATIONS else 0.6
    found = ard.integrate(subsets, lambda setting: log_evidence(member(setting)), budget, sampled_share)
    return [WeightedMembers(list(map(member, tried)), weights, error) for tried, weights, error in found]


def _search_of(family: FamilySpec) -> tuple[str, list[int], list[int], tuple[int, ...]]:
    others = [i for i in family.columns if i not in family.separate]
    return family.kernel, family.separate, others, family.factors
