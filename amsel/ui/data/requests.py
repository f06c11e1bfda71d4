"""The measurements that "Your data" asks for, as its form shows them and files their drafts."""

import zlib
from collections.abc import Mapping

from amsel.advisor import account
from amsel.advisor.campaign import Campaign
from amsel.advisor.entries import Proposal
from amsel.ui.shell import controls
from amsel.ui.shell.forms import Request

_OTHER_IDS = "other ids of requests"


def frame(now: Campaign) -> str:
    """Names the table and the target, to which a row's number refers. It is the same after a reload."""
    table = zlib.crc32(now.upload.packed.packed) if now.upload else [each.name for each in now.ranges]
    return f"{table} {' '.join(now.targets)}"


def request(now: Campaign, proposal: Proposal, optional: bool) -> Request:
    lead, id = "If you go on," if optional else "Measure", _id(now, proposal)
    formerly = controls.recalled(_OTHER_IDS, {}).get(id)
    if proposal.row is None:
        return Request(id, f"{lead} at", account.where(now, proposal, 20), formerly)
    return Request(
        id, f"{lead} {account.row_name(now, proposal.row)}:", account.where(now, proposal, 6), formerly
    )


def follow(old: Campaign, new: Campaign, batch: Mapping[Proposal, Proposal]) -> None:
    """Let text that is not yet recorded follow its measurement to a later table or other names, and back on Undo."""
    ids = {_id(old, before): _id(new, after) for before, after in batch.items()}
    ids = {before: after for before, after in ids.items() if after not in ids}
    controls.remember(_OTHER_IDS)(ids | {after: before for before, after in ids.items()})


def _id(now: Campaign, proposal: Proposal) -> str:
    if proposal.row is not None:
        return f"{frame(now)} in {now.cell_to_fill(proposal.row)}"
    repeat = sum(entry.x == proposal.x for entry in now.latest.values())
    return f"{frame(now)} at {proposal.x} {repeat}"
