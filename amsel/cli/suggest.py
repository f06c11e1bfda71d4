"""`amsel suggest`."""

import argparse
import csv
import json
from dataclasses import replace
from typing import Any

import numpy as np
from tqdm import tqdm

from amsel._util import checks, progress
from amsel._util.words import percent
from amsel.advisor import advice
from amsel.advisor.campaign import MOST_LABELS, Campaign
from amsel.diagnostics import adequacy
from amsel.tables import Table, read_table
from amsel.tables.files import read_bytes
from amsel.tables.source import Source


def run(args: argparse.Namespace) -> None:
    if args.ask and args.question != "features":
        raise ValueError("--ask applies to --question features only. Add that, or leave it out.")
    if args.budget is not None:
        checks.whole(args.budget, "The budget", 1, MOST_LABELS)
    settings = Campaign(**{name: getattr(args, name) for name in _SETTINGS})
    table = read_table(read_bytes(args.table), args.missing, args.decimal)
    campaign = replace(
        settings,
        upload=Source.of(table, args.table),
        target=table.column(args.target).name,
        inputs=_columns(table, args.inputs),
        asked=_columns(table, args.ask),
    )
    if unused := set(campaign.asked or ()) - set(campaign.data.inputs):
        raise ValueError(
            f"'{min(unused)}' is not among the inputs. Add it to --inputs, or leave it out of --ask."
        )
    with tqdm(total=1.0, delay=2, leave=False, bar_format="{desc} {percentage:3.0f}% {bar}") as bar:

        def listen(what: str, share: float) -> None:
            bar.set_description_str(what, refresh=False)
            bar.update(share - bar.n)

        with progress.listening(listen):
            summary = advice.summary(campaign)
    print(json.dumps(summary, indent=2) if args.json else _in_words(campaign, summary))


_SETTINGS = ("question", "kind", "batch", "strategy", "alpha", "threshold", "budget")


def _columns(table: Table, listed: str | None) -> tuple[str, ...] | None:
    """A name that holds a comma goes in double quotes."""
    if listed is None:
        return None
    names = [listed] if listed in table.names else next(csv.reader([listed], skipinitialspace=True), [])
    return tuple(table.column(name.strip()).name for name in names if name.strip())


def _in_words(campaign: Campaign, summary: dict[str, Any]) -> str:
    data, aside = campaign.data, summary["set_aside"]
    lines = [advice.reading(campaign)]
    if aside:
        lines += ["Set aside:", *(f"  {note}" for note in aside[:10])]
    if len(aside) > 10:
        lines.append(f"  … and {len(aside) - 10:,} more, which --json lists")
    lines += ["", advice.verdict(campaign)]
    if fit := adequacy(campaign.study):
        if "inputs" in summary:
            lines.append("Probability that each input matters:")
        lines += [
            f"  {percent(p):>7}  {name}"
            for name, p in summary.get("inputs", summary["probabilities"]).items()
        ]
        lines.append(str(fit))
    if reason := advice.stop(campaign):
        lines.append(f"You can stop. {reason[1]}")
    if summary["next"]:
        lines += ["", "To go on, measure:" if reason else "Measure next:"]
    for row in summary["next"]:
        values = data.shown(data.x[np.searchsorted(data.rows, row - 1)])
        lines.append(
            f"  {advice.row_name(campaign, row - 1)}: "
            + ", ".join(f"{n} = {v}" for n, v in zip(data.inputs[:8], values, strict=False))
        )
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)
