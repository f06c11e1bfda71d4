"""The one conclusion that the page, the command and the report all state."""

from dataclasses import dataclass

import numpy as np

from amsel._util.words import counted, percent
from amsel.advisor import coverage, equations
from amsel.advisor.campaign import Campaign
from amsel.diagnostics import Adequacy, adequacy
from amsel.families import Family
from amsel.families.mixture import Mixture
from amsel.formulas import Formula
from amsel.formulas.priors import WIDER
from amsel.study import Study

FUTILE = 1e-3  # nats: a best information gain under this tells nothing apart


@dataclass(frozen=True)
class Conclusion:
    """`winner` names the hypothesis that is the verdict, and `stop` is the id of a reason to stop."""

    headline: str
    details: tuple[str, ...]
    fit: Adequacy | None
    winner: str | None = None
    stop: str | None = None


def conclude(campaign: Campaign) -> Conclusion:
    study = campaign.study
    fit, end = adequacy(study), _end(campaign)
    tested = coverage.could_refute(study, campaign.data.factors)

    def undecided(headline: str, *details: str, stop: tuple[str, str] | None = end) -> Conclusion:
        return Conclusion(headline, (*details, stop[1]) if stop else details, fit, None, stop and stop[0])

    if fit is None:
        return undecided("No verdict yet: that takes three measured values that are not all the same.")
    if not fit.adequate and tested:
        return undecided(f"No verdict. {fit}", _remedy(campaign, fit))
    winner = _passed(campaign)
    if not tested:
        more = "It takes more values, spread over the inputs, to put that to the test."
        return undecided(f"No verdict yet. {_standing(campaign)}", more)
    if winner is not None:
        reached = f"You can stop: the threshold of {100 * campaign.threshold:g}% is reached."
        return Conclusion(
            _verdict(campaign, winner),
            (str(fit), *_if_wider(campaign, winner), reached),
            fit,
            study.hypotheses[winner].name,
            "threshold",
        )
    if not end and study.scores("entropy").max() < FUTILE:
        end = "indistinguishable", "No candidate can tell the remaining hypotheses apart."
    return undecided(f"No verdict{'' if end else ' yet'}. {_standing(campaign)}", str(fit), stop=end)


def input_probabilities(campaign: Campaign) -> dict[str, float]:
    each = dict(zip(campaign.data.inputs, campaign.study.input_probabilities.tolist(), strict=True))
    return {name: each[name] for name in campaign.in_question}


def period(campaign: Campaign) -> float | None:
    """The leading family's, in the input's unit."""
    study = campaign.study
    leader = study.posteriors[study.probabilities.argmax()]
    return leader.period if isinstance(leader, Mixture) and not campaign.scaling.inputs[0].is_log else None


def _if_wider(campaign: Campaign, winner: int) -> list[str]:
    """Said if the verdict on formulas rests on their ranges."""
    study = campaign.study
    if not (wider := [equations.widened(each) for each in study.hypotheses if isinstance(each, Formula)]):
        return []

    def probabilities() -> list[float]:
        candidates = dict(zip(study.names, study.x.T, strict=True))
        return (
            Study(wider, candidates, study.task, seed=study.seed)
            .tell_many(study.x, study.y)
            .probabilities.tolist()
        )

    p = campaign.memo.get("wider", (campaign.hypotheses, study.observations, study.seed), probabilities)[
        winner
    ]
    said = (
        f"With ranges {WIDER} times as wide it would have only {percent(p)}, so the verdict rests on yours."
    )
    return [] if p > campaign.threshold else [said]


def _end(campaign: Campaign) -> tuple[str, str] | None:
    """A reason to stop that says nothing of success."""
    if campaign.budget and len(campaign.told) >= campaign.budget:
        return "budget", f"The budget of {counted(campaign.budget, 'measured value')} is spent."
    return None if campaign.study.available.any() else ("pool-empty", "No row is left to measure.")


def _passed(campaign: Campaign) -> int | None:
    """The hypothesis past the threshold; for inputs, the set that remains once each is settled either way."""
    study = campaign.study
    if campaign.question != "features":
        return int(study.probabilities.argmax()) if study.probabilities.max() > campaign.threshold else None
    _, idle, unsettled = _sorted_inputs(campaign)
    used = [i for i, name in enumerate(campaign.data.inputs) if name not in idle]
    subsets = [list(each.features or ()) for each in campaign.hypotheses if isinstance(each, Family)]
    return None if unsettled else subsets.index(used)


def _sorted_inputs(campaign: Campaign) -> tuple[list[str], list[str], list[str]]:
    """Those that matter, those that show no effect, and the rest."""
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
    said = f"{', '.join(matter)} {'matters' if len(matter) == 1 else 'matter'}." if matter else ""
    return f"Verdict: {said}" + (f" No effect of {', '.join(idle)} shows in these values." if idle else "")


def _leader(campaign: Campaign) -> str:
    title = f"“{campaign.titles[int(np.argmax(campaign.study.probabilities))]}”"
    if (length := period(campaign)) is None:
        return title
    unit = "days" if campaign.data.dates[0] else f"in {campaign.data.inputs[0]}"
    return f"{title}, with a period of {length:.4g} {unit},"


def _remedy(campaign: Campaign, fit: Adequacy) -> str:
    rescale = f"Try another scale for {campaign.measured.name}"
    if campaign.question == "formula":
        return "Try another formula, or wider ranges for its parameters and the noise."
    if not fit.beats_mean:
        return "Perhaps no input matters. Else add the input that drives the target, or widen the ranges."
    if fit.uneven:
        return f"{rescale}, or study the quiet and the noisy range of {fit.uneven} apart."
    return f"{rescale}, add an input, or check the rows with the largest residuals."
