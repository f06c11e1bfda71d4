"""The ways to begin a campaign: from a table, ranges, or the example."""

from functools import cache
from typing import Any

from amsel.advisor.campaign import Campaign
from amsel.advisor.setup import MOST_LABELS
from amsel.measurements import dataset, replicates
from amsel.tables import ranges
from amsel.tables.examples import EXAMPLES, OPENING
from amsel.tables.source import Source


def on_upload(upload: Source) -> Campaign:
    """A first reading of a table. One with nothing left to measure gets its verdict, if it is not too long."""
    names = replicates.under_one_name(upload.table, dataset.likely_target(upload.table))
    labelled = sum(int((~upload.table.column(name).missing).sum()) for name in names)
    return Campaign(upload, target=names[0], replicates=names[1:], replay=labelled > MOST_LABELS)


def on_ranges(lines: str, target: str) -> Campaign:
    """From a line for each input."""
    return Campaign(ranges=ranges.parse(lines), target=target.strip())


def example() -> Campaign:
    """A replay, far enough along to show a curve."""
    return _unrevealed().but(**_first_rows())


def _unrevealed() -> Campaign:
    return Campaign(example=OPENING, target=EXAMPLES[OPENING].columns[-1], replay=True)


@cache
def _first_rows() -> dict[str, Any]:
    campaign = _unrevealed().after(6)
    return {"revealed": campaign.revealed, "choosers": campaign.choosers}
