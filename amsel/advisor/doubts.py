"""What could overturn a verdict: anything that was approximated or guessed on the way to it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from amsel._util.checks import Mask
from amsel._util.remedies import remedy
from amsel._util.words import counted, listing, percent
from amsel.advisor import slips, widening
from amsel.advisor.campaign import Campaign
from amsel.advisor.estimates import fits
from amsel.diagnostics import Adequacy, adequacy
from amsel.formulas import marginals
from amsel.formulas.posterior import FormulaPosterior
from amsel.study import Study

ERRORS = 2  # by how many of its errors a log evidence may be off
AS_GOOD = 3  # nats: a best log likelihood that is no further behind fits as well


@dataclass(frozen=True)
class Doubt:
    """Why there is no verdict, what to do next, and the table's rows to measure `again`."""

    reason: str
    remedy: str
    again: tuple[int, ...] = ()


def about(campaign: Campaign, winner: int) -> Doubt | None:
    """The first doubt about a hypothesis that has passed the threshold."""
    checks = [_disputes, _errors, _slips, _limits]
    if campaign.question == "formula":
        checks += [_ranges, _one_row, _equal_fit]
    return next(filter(None, (check(campaign, winner) for check in checks)), None)


def about_misfit(campaign: Campaign, fit: Adequacy) -> Doubt | None:
    """One row or one range that is all that keeps a formula from fitting."""
    if campaign.question != "formula":
        return None
    if not fit.patterned and (doubt := _one_row(campaign, int(campaign.study.probabilities.argmax()))):
        return doubt
    wide = widening.study(campaign)
    doubt = _outside_range(campaign, int(wide.probabilities.argmax()))
    return doubt if doubt and (refit := adequacy(wide, campaign.data.factors)) and refit.adequate else None


def _disputes(campaign: Campaign, _: int) -> Doubt | None:
    if not (rows := list(dict.fromkeys(str(each.row + 1) for each in campaign.disputed))):
        return None
    return Doubt(f"There are two values for row {listing(rows, 5)}.", "Say which is right.")


def _claims(campaign: Campaign, winner: int) -> Mask:
    """For each thing that the verdict says, the hypotheses that agree, shape (claims, M). A verdict on inputs says
    of each one whether it matters."""
    if campaign.question != "features":
        return np.arange(len(campaign.hypotheses))[None] == winner
    uses = campaign.study.uses[:, [campaign.data.inputs.index(name) for name in campaign.in_question]]
    return (uses == uses[winner]).T


def _support(campaign: Campaign, winner: int, study: Study, errors: float = 0) -> float:
    """The probability in `study` of the verdict's weakest claim, with each evidence off by so many `errors`
    against it."""
    claims = _claims(campaign, winner)
    shifted = study.log_probabilities + errors * np.where(claims, -1, 1) * study.errors
    return float((softmax(shifted, axis=1) * claims).sum(axis=1).min())


def _errors(campaign: Campaign, winner: int) -> Doubt | None:
    if (least := _support(campaign, winner, campaign.study, ERRORS)) > campaign.threshold:
        return None
    return Doubt(
        f"Within the errors of the numerical integrals, that could be as little as {percent(least)}.",
        "Measure one more value.",
    )


def _slips(campaign: Campaign, winner: int) -> Doubt | None:
    if not campaign.slips:
        return None
    rows = tuple(campaign.data.rows[campaign.slips].tolist())
    kept = campaign.but(trusted=(*campaign.trusted, *rows))
    if _support(campaign, winner, kept.study) > campaign.threshold:
        return None
    return _measure_again(campaign, f"That rests on leaving out {_named(campaign, rows)}.", rows)


def _limits(campaign: Campaign, winner: int) -> Doubt | None:
    """The numbers that stand in for limits make a plateau, which nobody has measured."""
    exact = campaign.exact(campaign.used)
    if exact == campaign.used or _support(campaign, winner, campaign.observed(exact)) > campaign.threshold:
        return None
    rows = tuple(campaign.data.rows[sorted({*campaign.used} - {*exact})].tolist())
    return Doubt(
        f"That rests on the limits in {_named(campaign, rows)}, which are no exact values.",
        "Measure more where the values lie within the limits.",
    )


def _one_row(campaign: Campaign, winner: int) -> Doubt | None:
    """A formula with a term to spare can fit a slip. So a rival is not ruled out by one row that would be a slip
    under it, if it leads on all the others."""
    study = campaign.study
    for rival, suspicion in enumerate(slips.suspicions(study)):
        if rival == winner or not suspicion or suspicion.log_evidence < study.log_evidence[rival]:
            continue
        row = int(campaign.data.rows[campaign.used[suspicion.observation]])
        if row not in campaign.trusted and slips.leader_without(study, suspicion.observation) == rival:
            reason = f"That rests on {_named(campaign, (row,))} alone: without it, “{campaign.titles[rival]}” leads."
            return _measure_again(campaign, reason, (row,))
    return None


def _ranges(campaign: Campaign, winner: int) -> Doubt | None:
    wide = widening.study(campaign)
    if (support := _support(campaign, winner, wide)) > campaign.threshold:
        return None
    rival = next(int(index) for index in np.argsort(-wide.probabilities) if index != winner)
    if doubt := _outside_range(campaign, rival):
        return doubt
    index, name, interval = widening.most_costly(campaign, winner)
    return Doubt(
        f"With ranges {widening.WIDER} times as wide it would have only {percent(support)}.",
        f"Measure more. To see how much the ranges matter, try {name} = {interval} in “{campaign.titles[index]}”.",
    )


def _equal_fit(campaign: Campaign, winner: int) -> Doubt | None:
    """A rival that fits as well has lost by the cost of its parameters alone. That settles nothing if the winner
    only imitates it, as Michaelis-Menten does a line when K runs off, or if the values could not have refuted it."""
    each, study = list(fits(campaign.study).values()), campaign.study
    wide = fits(widening.study(campaign))[study.hypotheses[winner].name]
    for rival, fit in enumerate(each):
        if rival == winner or fit.best_log_likelihood < each[winner].best_log_likelihood - AS_GOOD:
            continue
        fits_too = f"“{campaign.titles[rival]}” fits as well"
        if loose := _loose(each[winner]) or _loose(wide):
            return Doubt(
                f"{fits_too}, and these values do not pin down the leader's {' or '.join(loose)}.",
                "Measure over a wider range, where the two part.",
            )
        places = len(np.unique(study.x[:, fit.model.used], axis=0))
        if fit.model.used and places <= len(fit.model.free):
            return Doubt(
                f"{fits_too}, and values at {counted(places, 'place')} cannot put it to the test.",
                "Measure at other places.",
            )
    return None


def _loose(fit: FormulaPosterior) -> list[str]:
    """The parameters that their ranges decide. A chance that reaches 0 or 1 piles up there, and rightly."""
    found = marginals.estimates(fit)
    return [
        name
        for name in fit.model.free
        if not found[name].determined or (found[name].piles_up and not fit.model.labels)
    ]


def _outside_range(campaign: Campaign, index: int) -> Doubt | None:
    if not (found := widening.outside(campaign, index)):
        return None
    name, best, interval = found
    return Doubt(
        f"“{campaign.titles[index]}” fits best with {name} near {best:.4g}, outside its range.",
        f"Try {name} = {interval}.",
    )


def _measure_again(campaign: Campaign, reason: str, rows: tuple[int, ...]) -> Doubt:
    numbers = ",".join(dict.fromkeys(str(campaign.numbering.row(row) + 1) for row in rows))
    keep = remedy(f"give --keep {numbers}", "press “Keep it”")
    return Doubt(
        reason, f"Measure {_named(campaign, rows)} again, and correct it; if it holds, {keep}.", rows
    )


def _named(campaign: Campaign, rows: tuple[int, ...]) -> str:
    return f"{'row' if len(rows) == 1 else 'rows'} {listing(list(map(campaign.numbering.label, rows)), 8)}"
