"""The one conclusion that the page, the command and the report all state."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from amsel._util.words import counted, listing, percent
from amsel.advisor import doubts, nesting
from amsel.advisor.campaign import Campaign
from amsel.advisor.doubts import Doubt
from amsel.diagnostics import Adequacy, adequacy
from amsel.families.mixture import Mixture

FUTILE = 1e-3  # nats: if no measurement has this much information gain, measuring on is futile
FUTILE_IF_NESTED = 0.02  # nats: the same limit, where a formula is a special case of its rivals


class ReasonToStop(NamedTuple):
    id: str
    sentence: str


@dataclass(frozen=True)
class Conclusion:
    """`winner` names the hypothesis that is the verdict, `stop` is the id of a reason to stop, and `again` lists the
    table's rows that a verdict waits to have measured again."""

    headline: str
    details: tuple[str, ...]
    fit: Adequacy | None
    winner: str | None = None
    stop: str | None = None
    again: tuple[int, ...] = ()


def conclude(campaign: Campaign) -> Conclusion:
    """The gate that every verdict passes. Where there is none, a detail says what to do next."""
    study = campaign.study
    fit = adequacy(study, campaign.data.factors)
    exhausted = _exhausted(campaign)

    def undecided(headline: str, *details: str, stop: ReasonToStop | None = exhausted) -> Conclusion:
        if stop is None:
            return Conclusion(headline, details, fit)
        return Conclusion(headline, (*details, stop.sentence), fit, stop=stop.id)

    def withheld(headline: str, doubt: Doubt) -> Conclusion:
        details = doubt.reason, doubt.remedy
        return Conclusion(headline, details, fit, stop=exhausted.id if exhausted else None, again=doubt.again)

    if fit is None:
        return undecided("No verdict yet: that takes three measured values that are not all the same.")
    standing = _standing(campaign)
    if not campaign.coverage.could_refute:
        more = "It takes more values, spread over the inputs, to put that to the test."
        return undecided(f"No verdict yet. {standing}", more)
    if not fit.adequate:
        if doubt := doubts.about_misfit(campaign, fit):
            return withheld(f"No verdict. {fit}", doubt)
        return undecided(f"No verdict. {fit}", _remedy(campaign, fit))
    if (winner := _past_threshold(campaign)) is None:
        stop = _indistinguishable(campaign, exhausted) or exhausted
        return undecided(f"No verdict{'' if stop else ' yet'}. {standing}", str(fit), stop=stop)
    if doubt := doubts.about(campaign, winner):
        return withheld(f"No verdict yet. {standing}", doubt)
    reached = f"You can stop: the threshold of {100 * campaign.threshold:g}% is reached."
    name = study.hypotheses[winner].name
    return Conclusion(_verdict(campaign, winner), (str(fit), reached), fit, winner=name, stop="threshold")


def input_probabilities(campaign: Campaign) -> dict[str, float]:
    each = dict(zip(campaign.data.inputs, campaign.study.input_probabilities.tolist(), strict=True))
    return {name: each[name] for name in campaign.in_question}


def period(campaign: Campaign) -> float | None:
    """The leading family's period in the input's unit, if it has one."""
    study = campaign.study
    leader = study.posteriors[study.probabilities.argmax()]
    return leader.period if isinstance(leader, Mixture) and not campaign.scaling.inputs[0].is_log else None


def _indistinguishable(campaign: Campaign, exhausted: ReasonToStop | None) -> ReasonToStop | None:
    """A reason to stop, if more values would hardly tell the remaining hypotheses apart."""
    if exhausted and campaign.question != "formula":
        return None
    study = campaign.study
    at = None if study.available.any() else study.candidates  # with no row left, score replicates
    gain = study.scores("entropy", at=at).max()
    if gain < FUTILE_IF_NESTED and (found := nesting.nested(campaign)):
        simple, *others = (f"“{campaign.titles[index]}”" for index in (found[0], *found[1]))
        advice = (
            f"{simple} is a special case of {listing(others, 8)}, and these values cannot part them. "
            "More would do so only slowly: use the simpler one, or narrow the other's ranges."
        )
        return ReasonToStop(exhausted.id if exhausted else "indistinguishable", advice)
    if gain < FUTILE and not exhausted:
        return ReasonToStop("indistinguishable", "No candidate can tell the remaining hypotheses apart.")
    return None


def _exhausted(campaign: Campaign) -> ReasonToStop | None:
    """A reason to stop, if the budget or the rows are used up."""
    if campaign.budget and len(campaign.told) >= campaign.budget:
        return ReasonToStop("budget", f"The budget of {counted(campaign.budget, 'measured value')} is spent.")
    if not campaign.study.available.any():
        return ReasonToStop("pool-empty", "No row is left to measure.")
    return None


def _past_threshold(campaign: Campaign) -> int | None:
    """The hypothesis that has passed the threshold. In the question on inputs, each input must pass it, as mattering
    or as idle; the winner is then the hypothesis that uses all but the idle ones."""
    study = campaign.study
    if campaign.question != "features":
        return int(study.probabilities.argmax()) if study.probabilities.max() > campaign.threshold else None
    _, idle, unsettled = _sorted_inputs(campaign)
    used = [name not in idle for name in campaign.data.inputs]
    return None if unsettled else study.uses.tolist().index(used)


def _sorted_inputs(campaign: Campaign) -> tuple[list[str], list[str], list[str]]:
    """The inputs that matter, those that are idle, and those that are still unsettled."""
    each = input_probabilities(campaign)
    matter = [name for name, p in each.items() if p > campaign.threshold]
    idle = [name for name, p in each.items() if 1 - p > campaign.threshold]
    return matter, idle, [name for name in each if name not in matter + idle]


def _standing(campaign: Campaign) -> str:
    study = campaign.study
    if campaign.question == "features":
        titles = "Likely to matter", "No effect seen", "Open"
        groups = zip(titles, _sorted_inputs(campaign), strict=True)
        return " ".join(f"{title}: {', '.join(names)}." for title, names in groups if names)
    return f"{_leader(campaign)} leads with {percent(study.probabilities.max())}."


def _verdict(campaign: Campaign, winner: int) -> str:
    if campaign.question != "features":
        return f"{_leader(campaign)} is the best on this list, with {percent(campaign.study.probabilities[winner])}."
    matter, idle, _ = _sorted_inputs(campaign)
    said = f" {', '.join(matter)} {'matters' if len(matter) == 1 else 'matter'}." if matter else ""
    return f"Verdict:{said}" + (f" No effect of {', '.join(idle)} shows in these values." if idle else "")


def _leader(campaign: Campaign) -> str:
    title = f"“{campaign.titles[int(np.argmax(campaign.study.probabilities))]}”"
    if (length := period(campaign)) is None:
        return title
    unit = "days" if campaign.data.dates[0] else f"in {campaign.data.inputs[0]}"
    return f"{title}, with a period of {length:.4g} {unit},"


def _remedy(campaign: Campaign, fit: Adequacy) -> str:
    rescale = f"Try another scale for {campaign.measured.name}"
    if campaign.question == "formula":
        return _remedy_for_formulas(campaign, fit)
    if not fit.predicts:
        return "Perhaps no input matters. Else add the input that drives the target, or widen the ranges."
    if fit.heteroscedastic_along:
        return f"{rescale}, or study the quiet and the noisy range of {fit.heteroscedastic_along} apart."
    return f"{rescale}, add an input, or check the rows with the largest residuals."


def _remedy_for_formulas(campaign: Campaign, fit: Adequacy) -> str:
    if unused := [name for name in fit.lacks_fit_along if name in campaign.unused_inputs]:
        return f"Add a formula that uses {' or '.join(unused)}, or study each of its values apart."
    if not fit.lacks_fit_along and not fit.predicts:
        return "Measure more values, or add a simpler formula, such as Constant."
    return "Try another formula" + ("." if fit.lacks_fit_along else ", or a wider range for the noise.")
