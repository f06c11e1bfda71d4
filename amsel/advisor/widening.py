"""A campaign's formulas with wider ranges, to see how sensitive a verdict is to the priors."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from amsel.advisor.campaign import Campaign
from amsel.advisor.estimates import fits
from amsel.formulas import Formula, marginals, search
from amsel.formulas.priors import Interval, is_fixed
from amsel.study import Study

WIDER = 5  # the factor by which every range is widened
FAR = (30, 1000)  # the factors by which ranges are widened in the search for a better fit beyond that
FAR_BETTER = 3  # nats of log likelihood, by which such a fit must be better
BETTER = 1  # nats of log likelihood, by which a fit outside a range must be better for the range to be blamed


def study(campaign: Campaign) -> Study:
    """The campaign's study with every range widened, and extended further where a much better fit lies beyond it."""
    given = campaign.study

    def refit() -> Study:
        return _refitted([_widened(formula, given) for formula in given.hypotheses], given)

    return campaign.memo.get("wider", _key(campaign), refit)


def _widened(formula: object, given: Study) -> Formula:
    own = _ranges(formula)
    wide = {name: interval.widened(WIDER) for name, interval in own.items()}

    def best_fit(ranges: dict[str, Interval]) -> tuple[float, dict[str, float]]:
        model = _with_ranges(formula, ranges).bind(given.names, given.labels)
        return search.best_fit(model, given.seed, given.x, given.y)

    chosen = wide
    best_log_likelihood = best_fit(wide)[0]
    for factor in FAR if own else ():
        far = {name: interval.widened(factor, across_zero=True) for name, interval in own.items()}
        log_likelihood, values = best_fit(far)
        if log_likelihood > best_log_likelihood + FAR_BETTER:
            best_log_likelihood = log_likelihood
            chosen = {name: interval.holding(values[name]) for name, interval in wide.items()}
    return _with_ranges(formula, chosen)


def outside(campaign: Campaign, index: int) -> tuple[str, float, Interval] | None:
    """If a formula fits better with wider ranges, the parameter whose best value lies farthest outside its own: its
    name, that value, and a range that holds both."""
    formula = campaign.hypotheses[index]
    own = fits(campaign.study)[formula.name]
    wide = fits(study(campaign))[formula.name]
    if wide.log_evidence <= own.log_evidence or wide.best_log_likelihood < own.best_log_likelihood + BETTER:
        return None
    ranges = _ranges(formula)
    medians = {name: estimate.median for name, estimate in marginals.estimates(wide).items()}
    # In widths of the range, so its ends lie at 0.5.
    from_middle = {name: abs(ranges[name].share_below(np.array(medians[name])) - 0.5) for name in ranges}
    name = max(from_middle, key=from_middle.__getitem__, default=None)
    if name is None or from_middle[name] <= 0.5:
        return None
    return name, medians[name], ranges[name].holding(medians[name])


def most_costly(campaign: Campaign, winner: int) -> tuple[int, str, Interval]:
    """The one widened range that lowers the winner's probability most: its formula, its parameter and the range."""
    given = campaign.study
    wide = study(campaign)

    def winners_probability(change: tuple[int, str, Interval]) -> float:
        index, name, interval = change
        changed = _refitted([_with_ranges(campaign.hypotheses[index], {name: interval})], given)
        log_evidence = given.log_evidence.copy()
        log_evidence[index] = changed.log_evidence[0]
        return float(softmax(log_evidence)[winner])

    changes = [
        (index, name, interval.widened(WIDER))
        for index, formula in enumerate(campaign.hypotheses)
        if index == winner or wide.log_evidence[index] > given.log_evidence[index]
        for name, interval in _ranges(formula).items()
    ]
    return campaign.memo.get("costly", _key(campaign), lambda: min(changes, key=winners_probability))


def _key(campaign: Campaign) -> tuple[object, ...]:
    return campaign.hypotheses, campaign.study.observations, campaign.seed


def _refitted(formulas: list[Formula], given: Study) -> Study:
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
