"""Scoring for `ask`, which needs only the best candidate. It skips the integral at those that cannot win."""

import numpy as np

from amsel._util.checks import Array, Mask
from amsel.strategies import STRATEGIES, Situation, Strategy

LOG_SMALLEST_WEIGHT = -600  # a float still holds e⁻⁶⁰⁰, with room to spare


def pruned_scores(strategy: Strategy, situation: Situation, available: Mask) -> Array:
    """A score for each point, or −inf for one that is not `available` or is sure to lose.

    MaxCE and entropy need an integral at each point. Box and Hill's score has a closed form, and is never below
    either. So a point is pruned if its Box-Hill score is below what another point really scores.
    """
    situation = without_underflow(strategy, situation)
    needs_exact_integrals = not (situation.forecast.labels or situation.coarse)
    if not (strategy.bounded_by_box_hill and needs_exact_integrals):
        return np.where(available, situation.scores(strategy), -np.inf)

    upper_bound = np.where(available, situation.scores(STRATEGIES["box-hill"]), -np.inf)
    most_promising = situation.at(np.array([upper_bound.argmax()]))
    to_beat = strategy.score(most_promising)[0] * (1 - 1e-5)  # less a margin for the integral's error
    contenders = np.flatnonzero(upper_bound >= to_beat)
    scores = np.full(len(available), -np.inf)
    scores[contenders] = strategy.score(situation.at(contenders))
    return scores


def without_underflow(strategy: Strategy, situation: Situation) -> Situation:
    """The situation, changed if need be so that the scores still rank the points.

    MaxCE, entropy and Box-Hill shrink with the weights of the leader's rivals, and finally underflow to 0 everywhere.
    Multiplying all those weights by one factor brings the scores back into the range of floats.
    """
    log_weights = situation.forecast.log_weights
    if not strategy.bounded_by_box_hill or len(log_weights) == 1:
        return situation
    runner_up = np.sort(log_weights)[-2]
    if runner_up >= LOG_SMALLEST_WEIGHT:
        return situation
    raised = log_weights - runner_up + LOG_SMALLEST_WEIGHT
    raised[log_weights.argmax()] = 0
    return situation.with_weights(raised)
