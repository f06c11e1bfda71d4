"""A campaign's formulas with wider ranges, to see whether a verdict rests on the ranges."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from amsel.advisor.campaign import Campaign
from amsel.advisor.estimates import fits
from amsel.formulas import Formula, marginals, search
from amsel.formulas.priors import Interval, is_fixed
from amsel.study import Study

WIDER = 5  # the factor by which every range is widened
FAR = (30, 1000)  # the same, in the search for a best fit beyond that
BETTER = 3  # nats, by which such a fit must beat the best one within


def study(campaign: Campaign) -> Study:
    """Every range is widened, and further where a better fit lies beyond it."""
    given = campaign.study

    def told() -> Study:
        return _told([_wider(each, given) for each in given.hypotheses], given)

    return campaign.memo.get("wider", _key(campaign), told)


def _wider(formula: object, given: Study) -> Formula:
    def best_fit(ranges: dict[str, Interval]) -> tuple[float, dict[str, float]]:
        model = _with_ranges(formula, ranges).model(given.names, given.labels)
        return search.best_fit(model, given.seed, given.x, given.y)

    own = _ranges(formula)
    wide = chosen = {name: interval.widened(WIDER) for name, interval in own.items()}
    reached = best_fit(wide)[0]
    for factor in FAR if own else ():
        far = {name: each.widened(factor, across_zero=True) for name, each in own.items()}
        height, values = best_fit(far)
        if height > reached + BETTER:
            reached = height
            chosen = {name: interval.holding(values[name]) for name, interval in wide.items()}
    return _with_ranges(formula, chosen)


def outside(campaign: Campaign, index: int) -> tuple[str, float, Interval] | None:
    """If a formula fits better with wider ranges, the parameter whose best value lies farthest outside its own: its
    name, that value, and a range that holds both."""
    formula = campaign.hypotheses[index]
    own, wide = (fits(each)[formula.name] for each in (campaign.study, study(campaign)))
    if wide.log_evidence <= own.log_evidence or wide.best_log_likelihood < own.best_log_likelihood + 1:
        return None
    found, ranges = marginals.estimates(wide), _ranges(formula)
    from_middle = {
        name: abs(each.share_below(np.array(found[name].median)) - 0.5) for name, each in ranges.items()
    }
    name = max(from_middle, key=from_middle.__getitem__, default=None)
    if name is None or from_middle[name] <= 0.5:
        return None
    return name, found[name].median, ranges[name].holding(found[name].median)


def most_costly(campaign: Campaign, winner: int) -> tuple[int, str, Interval]:
    """The formula, parameter and wider range that alone would cost the winner most of its probability."""
    given, wide = campaign.study, study(campaign)

    def left_to_winner(change: tuple[int, str, Interval]) -> float:
        index, name, interval = change
        changed = _told([_with_ranges(campaign.hypotheses[index], {name: interval})], given)
        log_evidence = given.log_evidence.copy()
        log_evidence[index] = changed.log_evidence[0]
        return float(softmax(log_evidence)[winner])

    changes = [
        (index, name, interval.widened(WIDER))
        for index, formula in enumerate(campaign.hypotheses)
        if index == winner or wide.log_evidence[index] > given.log_evidence[index]
        for name, interval in _ranges(formula).items()
    ]
    return campaign.memo.get("costly", _key(campaign), lambda: min(changes, key=left_to_winner))


def _key(campaign: Campaign) -> tuple[object, ...]:
    return campaign.hypotheses, campaign.study.observations, campaign.seed


def _told(formulas: list[Formula], given: Study) -> Study:
    """These formulas, with the observations of the `given` study."""
    candidates = dict(zip(given.names, given.x.T, strict=True))
    return Study(formulas, candidates, given.task, seed=given.seed).tell_many(given.x, given.y)


def _with_ranges(formula: object, ranges: dict[str, Interval]) -> Formula:
    assert isinstance(formula, Formula)
    return replace(formula, parameters=tuple((dict(formula.parameters) | ranges).items()))


def _ranges(formula: object) -> dict[str, Interval]:
    assert isinstance(formula, Formula)
    return {
        name: prior
        for name, prior in formula.parameters
        if isinstance(prior, Interval) and not is_fixed(prior)
    }
