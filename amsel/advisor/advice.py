"""What to measure next, what the data says so far, and when to stop."""

from typing import Any

import numpy as np

from amsel._util import lattices
from amsel._util.checks import Array
from amsel._util.words import percent
from amsel.advisor.campaign import Campaign, Proposal
from amsel.criteria.batches import Batch
from amsel.diagnostics import adequacy
from amsel.study import is_exploring, plan_batch
from amsel.tables import ranges

FUTILE = 1e-3  # nats: a best information gain under this tells nothing apart


def proposals(campaign: Campaign) -> list[Proposal]:
    """The batch to measure. With no table, each point is refined beyond the candidates."""
    study = campaign.study
    if campaign.pending or not study.available.any():
        return list(campaign.pending)
    batch = plan_batch(study, campaign.batch, campaign.strategy, campaign.alpha)
    # With no table, a point that was skipped stands for its surroundings.
    avoided = [entry.x for entry in campaign.latest.values() if entry.value is None and entry.x]
    found: list[Proposal] = []
    while len(found) < campaign.batch:
        taken = np.reshape([*avoided, *(proposal.x for proposal in found)], (-1, len(study.names)))
        if (best := batch.next(taken)) is None:
            break
        x = study.candidates[best]
        if campaign.ranges and batch.rank and campaign.strategy != "random":
            x = _refined(campaign, batch, x, taken)
        found.append(Proposal(tuple(x.tolist()), None if campaign.ranges else int(campaign.data.rows[best])))
    return found


def _refined(campaign: Campaign, batch: Batch, start: Array, taken: Array) -> Array:
    low, high = ranges.ends(campaign.ranges)
    gap = (high - low) / len(batch.candidates) ** (1 / len(low))  # between neighbouring candidates, roughly

    def settable(x: Array) -> Array:
        return ranges.point(campaign.ranges, (x - low) / (high - low))

    return lattices.refine(lambda x: batch.worth(taken, x)[None], start[None, None], gap, settable)[0]


def input_probabilities(campaign: Campaign) -> dict[str, float]:
    each = dict(zip(campaign.data.inputs, campaign.study.input_probabilities.tolist(), strict=True))
    return {name: each[name] for name in campaign.in_question}


def winner(campaign: Campaign) -> str | None:
    """The hypothesis that has passed the threshold."""
    study = campaign.study
    passed = not is_exploring(study) and study.probabilities.max() > campaign.threshold
    return study.hypotheses[study.probabilities.argmax()].name if passed else None


def verdict(campaign: Campaign) -> str:
    study = campaign.study
    if is_exploring(study):
        return "No verdict yet: that takes three measured values that are not all the same."
    name, chance = study.hypotheses[study.probabilities.argmax()].name, percent(study.probabilities.max())
    subject = f"The {name} family" if campaign.question == "kernel" else f"The set of inputs “{name}”"
    if campaign.question == "features" and not study.probabilities.argmax():
        subject = "“None of these inputs matters”"
    if winner(campaign):
        return f"{subject} is the best on this list, with {chance}."
    return f"No verdict yet. {subject} leads with {chance}."


def stop(campaign: Campaign) -> tuple[str, str] | None:
    """An id and a sentence, if there is a reason to stop."""
    study, threshold = campaign.study, campaign.threshold
    if winner(campaign):
        return "threshold", f"The threshold of {100 * threshold:g}% is reached."
    if campaign.question == "features" and all(
        max(p, 1 - p) > threshold for p in input_probabilities(campaign).values()
    ):
        return "threshold", f"Every input is settled at the threshold of {100 * threshold:g}%."
    if campaign.budget and len(study.observations) >= campaign.budget:
        return "budget", f"The budget of {campaign.budget:,} measured values is spent."
    if not study.available.any():
        return "pool-empty", "No row is left to measure."
    if not is_exploring(study) and study.scores("entropy").max() < FUTILE:
        return "indistinguishable", "No candidate can tell the remaining hypotheses apart."
    return None


def set_aside(campaign: Campaign) -> list[str]:
    data = campaign.data
    return [
        *campaign.table.notes,
        *(f"Column '{name}': {reason}" for name, reason in data.columns_aside.items()),
        *(f"Row {row + 1}: {reason}" for row, reason in data.rows_aside.items()),
    ]


def row_name(campaign: Campaign, row: int) -> str:
    """With the row's own name, if the table's first column gives each one."""
    first = campaign.table.columns[0]
    names = first.name in campaign.data.columns_aside and len(set(first.texts.tolist())) == len(first.texts)
    own = names and first.texts[row] != str(row + 1)
    return f"row {row + 1}" + (f" ({first.name} {first.texts[row][:40]})" if own else "")


def reading(campaign: Campaign) -> str:
    data, measured = campaign.data, campaign.measured
    kind = (
        "numbers" if measured.classes is None else f"classes: {' and '.join(measured.classes) or 'to come'}"
    )
    inputs = ", ".join(data.inputs[:12]) + (
        f" and {len(data.inputs) - 12} more" if len(data.inputs) > 12 else ""
    )
    return (
        f"Rows: {len(campaign.table):,} read, {len(data.rows):,} used, {(~np.isnan(data.y)).sum():,} labelled. "
        f"Target: {measured.name} ({kind}). Inputs: {inputs}."
    )


def summary(campaign: Campaign) -> dict[str, Any]:
    """What `amsel suggest --json` prints. Rows count from 1."""
    study, data = campaign.study, campaign.data
    fit, reason = adequacy(study), stop(campaign)
    return {
        "rows": len(campaign.table),
        "labelled": len(study.observations),
        "target": campaign.measured.name,
        "classes": campaign.measured.classes,
        "columns": data.inputs,
        "probabilities": dict(
            zip((h.name for h in study.hypotheses), study.probabilities.tolist(), strict=True)
        ),
        **({"inputs": input_probabilities(campaign)} if campaign.question == "features" else {}),
        "verdict": winner(campaign),
        "adequate": fit and fit.adequate,
        "next": [proposal.row + 1 for proposal in proposals(campaign) if proposal.row is not None],
        "stop": reason and reason[0],
        "set_aside": set_aside(campaign),
    }
