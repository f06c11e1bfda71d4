"""What was guessed about a table's columns, in sentences that say how to correct it."""

from amsel._util.remedies import remedy
from amsel._util.words import listing
from amsel.advisor.campaign import Campaign
from amsel.measurements import replicates
from amsel.tables.cells import is_missing


def in_words(campaign: Campaign) -> list[str]:
    if campaign.ranges:
        return []
    data, said = campaign.data, []
    for name, levels in zip(data.inputs, data.levels, strict=True):
        said += _about_levels(name, levels)
    if others := possible_replicates(campaign):
        columns = ",".join([*campaign.targets, *others][:6]) + ",…" * (
            len(campaign.targets) + len(others) > 6
        )
        way = remedy(f"give --target {columns}", "add them under “Replicates”")
        said.append(
            f"Other measurements are no inputs: {listing(others, 6)}. "
            f"If they are replicates of {campaign.target}, {way}."
        )
    if data.filled:
        said.append(f"Empty cells take the value above them, as merged cells do: {listing(data.filled, 12)}.")
    return said


def possible_replicates(campaign: Campaign) -> list[str]:
    """The columns of the target's kind that are neither part of it nor inputs."""
    alike = replicates.siblings(campaign.table, campaign.targets)
    return [name for name in alike if name in campaign.data.columns_aside]


def _about_levels(name: str, levels: tuple[str, ...]) -> list[str]:
    said = []
    for level in levels:
        if is_missing(level) and level != "Na" and level.lower() != "none" and "+" not in levels:
            way = remedy(f"give --missing={level}", "type it as “Missing value”, under “Columns”")
            said.append(f"“{level}” counts as a level of {name}. If it marks a missing value, {way}.")
    folded = [level.casefold() for level in levels]
    if alike := listing([f"“{level}”" for level in levels if folded.count(level.casefold()) > 1], 8):
        said.append(f"{alike} count as different levels of {name}. If they are one, spell them alike.")
    return said
