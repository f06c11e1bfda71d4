"""A campaign's formulas with wider ranges, to see whether a verdict rests on the ranges."""

from dataclasses import replace

import numpy as np

from amsel.advisor.campaign import Campaign
from amsel.formulas import Formula, marginals, search
from amsel.formulas.estimates import fits
from amsel.formulas.priors import Interval, is_fixed
from amsel.study import Study

WIDER = 5  # the factor by which every range is widened
FAR = (30, 1000)  # the same, in the search for a best fit beyond that
BETTER = 3  # nats, by which such a fit must beat the best one within


def study(campaign: Campaign) -> Study:
    """Every range is widened, and further where a better fit lies beyond it."""
    given = campaign.study

    def told() -> Study:
        wide = [_wider(each, given) for each in given.hypotheses if isinstance(each, Formula)]
        candidates = dict(zip(given.names, given.x.T, strict=True))
        return Study(wide, candidates, given.task, seed=given.seed).tell_many(given.x, given.y)

    return campaign.memo.get("wider", (campaign.hypotheses, given.observations, given.seed), told)


def _wider(formula: Formula, given: Study) -> Formula:
    def with_ranges(ranges: dict[str, Interval]) -> Formula:
        return replace(formula, parameters=tuple((dict(formula.parameters) | ranges).items()))

    def best_fit(ranges: dict[str, Interval]) -> tuple[float, dict[str, float]]:
        model = with_ranges(ranges).model(given.names, given.labels)
        return search.best_fit(model, given.seed, given.x, given.y)

    own = _ranges(formula)
    wide = chosen = {name: interval.widened(WIDER) for name, interval in own.items()}
    reached = best_fit(wide)[0]
    for factor in FAR if own else ():
        height, values = best_fit(
            {name: each.widened(factor, across_zero=True) for name, each in own.items()}
        )
        if height > reached + BETTER:
            reached, chosen = (
                height,
                {name: interval.holding(values[name]) for name, interval in wide.items()},
            )
    return with_ranges(chosen)


def outside(campaign: Campaign, index: int) -> tuple[str, float, Interval] | None:
    """If a formula does better with wider ranges, the parameter whose best value lies farthest outside its own: its
    name, that value, and a range that holds both."""
    wide, formula = study(campaign), campaign.hypotheses[index]
    if wide.log_evidence[index] <= campaign.study.log_evidence[index]:
        return None
    found, ranges = marginals.estimates(fits(wide)[formula.name]), _ranges(formula)
    from_middle = {
        name: abs(each.share_below(np.array(found[name].median)) - 0.5) for name, each in ranges.items()
    }
    name = max(from_middle, key=from_middle.__getitem__, default=None)
    if name is None or from_middle[name] <= 0.5:
        return None
    return name, found[name].median, ranges[name].holding(found[name].median)


def most_costly(campaign: Campaign, winner: int, rival: int) -> tuple[int, str, Interval]:
    """A formula, its parameter and a wider range for that, which would cost the winner its lead. It is best one that
    the winner has and the rival lacks."""
    own, other = _ranges(campaign.hypotheses[winner]), _ranges(campaign.hypotheses[rival])
    index, ranges = (winner, own) if own else (rival, other)
    name = min(ranges, key=lambda name: name in other)
    return index, name, ranges[name].widened(WIDER)


def _ranges(formula: object) -> dict[str, Interval]:
    assert isinstance(formula, Formula)
    return {
        name: prior
        for name, prior in formula.parameters
        if isinstance(prior, Interval) and not is_fixed(prior)
    }
