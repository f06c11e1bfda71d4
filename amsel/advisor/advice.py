"""What to measure next."""

from contextlib import suppress

import numpy as np

from amsel._util import lattices
from amsel._util.checks import Array
from amsel.advisor.campaign import Campaign
from amsel.advisor.entries import Proposal
from amsel.batches import Batch
from amsel.tables import ranges


def proposals(campaign: Campaign) -> list[Proposal]:
    """The batch to measure. With no table, each point is refined beyond the candidates."""
    return campaign.memo.get("proposals", campaign, lambda: _proposals(campaign))


def held(campaign: Campaign, smallest: int = 2) -> Campaign:
    """With its batch stored as pending, so that an edit does not change rows that the user may be measuring now. A
    batch below the `smallest` size is not stored, and so is picked anew after the edit."""
    if campaign.batch >= smallest and not campaign.replay:
        with suppress(ValueError):  # settings that do not fit the data propose nothing
            return campaign.but(pending=tuple(proposals(campaign)))
    return campaign


def _proposals(campaign: Campaign) -> list[Proposal]:
    study = campaign.study
    if campaign.still_pending or not study.available.any():
        return campaign.still_pending
    batch = campaign.planned(campaign.batch)
    # With no table, a point that was skipped stands for its surroundings.
    avoided = [entry.x for entry in campaign.latest.values() if entry.value is None and entry.x]
    found: list[Proposal] = []
    while len(found) < campaign.batch:
        taken = campaign.points(np.reshape([*avoided, *(each.x for each in found)], (-1, len(study.names))))
        if (best := batch.next(taken)) is None:
            break
        x = campaign.candidates[best]
        if campaign.ranges and not batch.fills_space and campaign.strategy != "random":
            x = _refined(campaign, batch, x, taken)
        row = None if campaign.ranges else campaign.numbering.row(campaign.data.cells[best])
        found.append(Proposal(tuple(x.tolist()), row))
    return found


def _refined(campaign: Campaign, batch: Batch, start: Array, taken: Array) -> Array:
    """The search runs in the unit cube."""

    def scores(unit: Array) -> Array:
        points = campaign.points(ranges.point(campaign.ranges, unit))
        return batch.scores(campaign.study.situation(campaign.alpha, points), taken)[None]

    inputs = len(start)
    gap = np.full(
        inputs, len(campaign.candidates) ** (-1 / inputs)
    )  # between neighbouring candidates, roughly
    starts = ranges.unit(campaign.ranges, start)[None, None]
    return ranges.point(
        campaign.ranges, lattices.refine(scores, starts, gap, lambda unit: unit.clip(0, 1))[0]
    )
