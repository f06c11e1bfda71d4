"""`amsel suggest`."""

import argparse
import csv
import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from amsel._util import checks, progress
from amsel._util.words import percent
from amsel.advisor import account, advice, conclusion, effects, specs
from amsel.advisor.campaign import Campaign
from amsel.advisor.catalogue import CATALOGUE
from amsel.advisor.entries import Entry
from amsel.advisor.estimates import parameter_rows
from amsel.advisor.setup import MOST_LABELS
from amsel.advisor.specs import FormulaSpec
from amsel.cli import output
from amsel.figures import report
from amsel.formulas import names, priors
from amsel.measurements import replicates
from amsel.measurements.replicates import Numbering
from amsel.tables import Table
from amsel.tables.files import read_bytes
from amsel.tables.source import Source


def run(args: argparse.Namespace) -> None:
    if args.report:
        output.check(args.report, args.table)
    campaign = _campaign(args)
    with tqdm(total=1.0, delay=2, leave=False, bar_format="{desc} {percentage:3.0f}% {bar}") as bar:

        def listen(what: str, share: float) -> None:
            bar.set_description_str(what, refresh=False)
            bar.update(share - bar.n)

        with progress.listening(listen):
            campaign.validate()
            said = json.dumps(account.summary(campaign), indent=2) if args.json else _in_words(campaign)
            if args.report:
                output.write(args.report, report.html(campaign))
    print(said)


_SETTINGS = ("question", "kind", "batch", "strategy", "alpha", "threshold", "budget")


def _campaign(args: argparse.Namespace) -> Campaign:
    args.question = args.question or ("formula" if args.formula else "kernel")
    if args.question != "formula" and (args.formula or args.parameter or args.noise or args.x):
        raise ValueError(
            "--formula, --parameter, --noise and --x apply to --question formula only. Leave them out."
        )
    if args.ask and args.question != "features":
        raise ValueError("--ask applies to --question features only. Add that, or leave it out.")
    if args.budget is not None:
        checks.whole(args.budget, "The budget", 1, MOST_LABELS)
    settings = Campaign(**{name: getattr(args, name) for name in _SETTINGS})
    options = {
        "decimal": args.decimal,
        "sheet": args.sheet,
        "header_row": args.header_row,
        "taken": args.take,
    }
    source = Source.read(
        read_bytes(args.table), Path(args.table).name, missing=tuple(args.missing), **options
    )
    table = source.table
    if not (targets := _columns(table, args.target)):
        raise ValueError("--target names no column. Give the one that you measure.")
    skipped, kept = (
        [checks.whole(row, "A row", 1, len(table)) - 1 for row in rows] for rows in (args.skip, args.keep)
    )
    campaign = replace(
        settings,
        upload=source,
        target=targets[0],
        replicates=targets[1:],
        inputs=_columns(table, args.inputs),
        asked=_columns(table, args.ask),
        entries=tuple(Entry(target, row, None) for row in skipped for target in targets),
        trusted=tuple(cell for row in kept for cell in Numbering(targets).cells(row)),
        failed=tuple(args.failed),
        scales=tuple(_scale(table, targets, each) for each in args.scale),
    )
    if unused := set(campaign.asked or ()) - set(campaign.data.inputs):
        raise ValueError(
            f"'{min(unused)}' is not among the inputs. Add it to --inputs, or leave it out of --ask."
        )
    if unscaled := dict(campaign.scales).keys() - account.scales(campaign).keys():
        raise ValueError(f"'{min(unscaled)}' is no column of numbers in use. Leave it out of --scale.")
    return campaign.but(formulas=_formulas(args, campaign), noise=specs.typed_noise(args.noise or ""))


def _formulas(args: argparse.Namespace, campaign: Campaign) -> tuple[FormulaSpec, ...]:
    """A range applies to every formula with that parameter."""
    data, entries = campaign.data, {name.lower(): name for name in CATALOGUE}
    along = campaign.table.column(args.x).name if args.x else campaign.rivals.along
    if along not in data.inputs or (args.x and data.inputs.index(along) in data.factors):
        raise ValueError(
            f"--x {args.x} is no input of numbers. Name one, and add it to --inputs if it is set aside."
        )
    listed, columns = [], campaign.rivals.columns
    for given in args.formula:
        name, colon, text = map(str.strip, given.partition(":"))
        if not colon and name.lower() not in entries:
            raise ValueError(
                f"--formula {given} has no name. Write 'NAME: EXPRESSION', or one of: {', '.join(CATALOGUE)}."
            )
        listed.append(
            FormulaSpec(name, text) if colon else FormulaSpec.of(entries[name.lower()], columns, along)
        )
    for given in args.parameter:
        name, _, typed = (part.strip(" `") for part in given.rpartition("="))
        is_input = name in names.matched([name], data.inputs, ranged=[name])
        if is_input or not any(name in each.names for each in listed):
            raise ValueError(f"--parameter {given} names no parameter of a formula. Write it as K=0.01..1.")
        listed = [each.with_range(name, priors.typed(typed)) for each in listed]
    return tuple(listed)


def _scale(table: Table, targets: tuple[str, ...], given: str) -> tuple[str, str]:
    name, _, scale = given.rpartition("=")
    if not name:
        raise ValueError(f"--scale {given} names no column. Write it as dose=log.")
    name = table.column(name).name
    return targets[0] if name in targets else name, scale


def _columns(table: Table, listed: str | None) -> tuple[str, ...] | None:
    """In a list, a name that holds a comma goes in double quotes. A name that repeats means all its columns."""
    if listed is None:
        return None
    with suppress(ValueError):
        return replicates.under_one_name(table, listed)
    given = filter(None, map(str.strip, next(csv.reader([listed], skipinitialspace=True), [])))
    return tuple(dict.fromkeys(each for name in given for each in replicates.under_one_name(table, name)))


def _in_words(campaign: Campaign) -> str:
    aside, found = account.set_aside(campaign), conclusion.conclude(campaign)
    lines = [account.reading(campaign), *account.treatment(campaign), *account.formulas(campaign)]
    if aside:
        lines += ["Set aside:", *(f"  {note}" for note in aside[:10])]
    if len(aside) > 10:
        lines.append(f"  … and {len(aside) - 10:,} more, which --json lists")
    lines += [
        f"{said} Correct it, or give --keep {campaign.numbering.row(row) + 1}."
        for row, said in account.suspects(campaign).items()
    ]
    lines += ["", found.headline, *found.details]
    if found.fit:
        lines += ["", *_probabilities(campaign), *_effects(campaign)]
    if rows := parameter_rows(campaign.study):
        lines += ["Parameters, with their 95% intervals:"]
        lines += [
            f"  {formula}, {name}: {_estimate(*cells)}" for formula, name, *cells in map(dict.values, rows)
        ]
    if batch := advice.proposals(campaign):
        lines += ["", "To go on, measure:" if found.stop else "Measure next:"]
        lines += [
            f"  {account.row_name(campaign, each.row or 0)}: {account.where(campaign, each)}"
            for each in batch
        ]
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def _probabilities(campaign: Campaign) -> list[str]:
    heading, each = (
        "Probability of each:",
        dict(zip(campaign.titles, campaign.study.probabilities.tolist(), strict=True)),
    )
    if campaign.question == "features":
        heading, each = "Probability that each input matters:", conclusion.input_probabilities(campaign)
    return [heading, *(f"  {percent(p):>7}  {name}" for name, p in each.items())]


def _effects(campaign: Campaign) -> list[str]:
    rows = [account.effect_row(campaign, each) for each in effects.effects(campaign)]
    lines = [
        f"  {name}{ends and f' from {ends}'}: {_estimate(size, interval)}"
        for name, ends, size, interval in map(dict.values, rows)
    ]
    return [f"{list(rows[0])[2]}, with its 95% interval:", *lines] if rows else []


def _estimate(value: str, interval: str, remark: str = "") -> str:
    return " ".join(filter(None, [value, interval and f"({interval})", remark]))
