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

ERROR_MARGIN = 2  # how far a log evidence may be off, in multiples of its integral's error
AS_GOOD = 3  # nats: a rival whose best log likelihood is within this of the winner's fits as well


@dataclass(frozen=True)
class Doubt:
    """Why there is no verdict, what to do next, and the table's rows to measure `again`."""

    reason: str
    remedy: str
    again: tuple[int, ...] = ()


def about(campaign: Campaign, winner: int) -> Doubt | None:
    """The first doubt about a hypothesis that has passed the threshold."""
    checks = [_disputes, _integration_errors, _slips, _censored_values]
    if campaign.question == "formula":
        checks += [_prior_ranges, _influential_row, _equal_fit]
    return next(filter(None, (check(campaign, winner) for check in checks)), None)


def about_misfit(campaign: Campaign, fit: Adequacy) -> Doubt | None:
    """If the formulas fit badly only because of one row or one range, the doubt that names it."""
    if campaign.question != "formula":
        return None
    leader = int(campaign.study.probabilities.argmax())
    if not fit.lacks_fit_along and (doubt := _influential_row(campaign, leader)):
        return doubt
    wide = widening.study(campaign)
    if not (doubt := _outside_range(campaign, int(wide.probabilities.argmax()))):
        return None
    wide_fit = adequacy(wide, campaign.data.factors)
    return doubt if wide_fit and wide_fit.adequate else None


def _disputes(campaign: Campaign, _: int) -> Doubt | None:
    if not (rows := list(dict.fromkeys(str(each.row + 1) for each in campaign.disputed))):
        return None
    return Doubt(f"There are two values for row {listing(rows, 5)}.", "Say which is right.")


def _claims(campaign: Campaign, winner: int) -> Mask:
    """Which hypotheses agree with each claim of the verdict, shape (claims, M).

    A verdict on inputs claims of each input that it matters, or that it does not. Other verdicts make one claim.
    """
    if campaign.question != "features":
        return np.arange(len(campaign.hypotheses))[None] == winner
    uses = campaign.study.uses[:, [campaign.data.inputs.index(name) for name in campaign.in_question]]
    return (uses == uses[winner]).T


def _support(campaign: Campaign, winner: int, study: Study, margin: float = 0) -> float:
    """The probability of the verdict's weakest claim in `study`. Each log evidence is first moved against the claim
    by `margin` times its error."""
    claims = _claims(campaign, winner)
    shifted = study.log_probabilities + margin * np.where(claims, -1, 1) * study.errors
    return float((softmax(shifted, axis=1) * claims).sum(axis=1).min())


def _integration_errors(campaign: Campaign, winner: int) -> Doubt | None:
    if (least := _support(campaign, winner, campaign.study, ERROR_MARGIN)) > campaign.threshold:
        return None
    return Doubt(
        f"Within the errors of the numerical integrals, that could be as little as {percent(least)}.",
        "Measure one more value.",
    )


def _slips(campaign: Campaign, winner: int) -> Doubt | None:
    if not campaign.slips:
        return None
    rows = tuple(campaign.data.cells[campaign.slips].tolist())
    kept = campaign.but(trusted=(*campaign.trusted, *rows))
    if _support(campaign, winner, kept.study) > campaign.threshold:
        return None
    return _measure_again(campaign, f"That rests on leaving out {_named(campaign, rows)}.", rows)


def _censored_values(campaign: Campaign, winner: int) -> Doubt | None:
    """Limits such as "<0.01" all get the same stand-in value. That makes a plateau which nobody has measured."""
    exact = campaign.exact(campaign.used)
    if exact == campaign.used or _support(campaign, winner, campaign.observed(exact)) > campaign.threshold:
        return None
    rows = tuple(campaign.data.cells[sorted({*campaign.used} - {*exact})].tolist())
    return Doubt(
        f"That rests on the limits in {_named(campaign, rows)}, which are no exact values.",
        "Measure more where the values lie within the limits.",
    )


def _influential_row(campaign: Campaign, winner: int) -> Doubt | None:
    """A formula with a spare term can win by fitting a slip. So there is no verdict if a rival takes one row for a
    slip, and leads once that row is left out."""
    study = campaign.study
    for rival, suspicion in enumerate(slips.suspicions(study)):
        if rival == winner or not suspicion or suspicion.log_evidence < study.log_evidence[rival]:
            continue
        row = int(campaign.data.cells[campaign.used[suspicion.observation]])
        if row not in campaign.trusted and slips.leader_without(study, suspicion.observation) == rival:
            reason = f"That rests on {_named(campaign, (row,))} alone: without it, “{campaign.titles[rival]}” leads."
            return _measure_again(campaign, reason, (row,))
    return None


def _prior_ranges(campaign: Campaign, winner: int) -> Doubt | None:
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
    """A rival that fits as well has lost only by Occam's razor. That is not enough in two cases: the winner merely
    imitates it, as Michaelis-Menten imitates a line when K is huge; or too few places were measured to test it."""
    study = campaign.study
    posteriors = list(fits(study).values())
    wide = fits(widening.study(campaign))[study.hypotheses[winner].name]
    for rival, fit in enumerate(posteriors):
        if rival == winner or fit.best_log_likelihood < posteriors[winner].best_log_likelihood - AS_GOOD:
            continue
        fits_too = f"“{campaign.titles[rival]}” fits as well"
        if loose := _unidentified(posteriors[winner]) or _unidentified(wide):
            return Doubt(
                f"{fits_too}, and these values do not pin down the leader's {' or '.join(loose)}.",
                "Measure over a wider range, where the two part.",
            )
        places = len(np.unique(study.x[:, fit.formula.used], axis=0))
        if fit.formula.used and places <= len(fit.formula.free):
            return Doubt(
                f"{fits_too}, and values at {counted(places, 'place')} cannot put it to the test.",
                "Measure at other places.",
            )
    return None


def _unidentified(fit: FormulaPosterior) -> list[str]:
    """The parameters that their ranges decide, and not the data. With labels, piling up at an end of a range is no
    sign of that: a probability can really be 0 or 1."""
    found = marginals.estimates(fit)
    return [
        name
        for name in fit.formula.free
        if not found[name].determined or (found[name].piles_up and not fit.formula.labels)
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
