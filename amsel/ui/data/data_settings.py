"""The sidebar of the "Your data" page."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from amsel.advisor import account, advice, edits, starts, tabs
from amsel.advisor.campaign import Campaign
from amsel.advisor.setup import MOST_BATCH, MOST_LABELS, QUESTIONS
from amsel.families.family import MOST_ASKED
from amsel.figures import glossary, report
from amsel.measurements.target import KINDS
from amsel.strategies import STRATEGIES
from amsel.tables import examples, ranges
from amsel.tables.renaming import Renaming
from amsel.tables.source import Source
from amsel.ui import named_inputs
from amsel.ui.data import data_formulas, requests
from amsel.ui.shell import controls, files, forms, prose, stepping
from amsel.ui.shell.forms import Field, Row
from amsel.ui.shell.keeping import KEPT, Personal
from amsel.ui.shell.store import NEW_STUDY, Store


def _personal(now: Campaign) -> Personal | None:
    if now.linkable:
        return None
    try:
        measured = int(np.isfinite(now.measured.y).sum())
    except ValueError:  # the page shows the cause
        measured = now.typed
    return Personal(
        f"{now.source_name}: {now.target}", measured, now.typed, spare=not (now.entries or now.formulas)
    )


STORE = Store("data", Campaign, starts.example, personal=_personal, merged=tabs.merged, held=advice.held)


def sidebar() -> None:
    now = STORE.value
    files.table_box(STORE, "Your table: CSV, text or Excel", _received, "own-file")
    files.download("Sample file", examples.sample_file, "amsel-sample.csv")
    if not now.ranges:
        credit = examples.EXAMPLES[now.example].credit
        prose.caption(now.upload.name if now.upload else f"Example: {now.example} ({credit})")
        _sheet_and_target(now)
        hint = "Hide the labels, and reveal them as the strategy asks. Off: use every label."
        controls.toggle("Replay", now.replay, STORE.setter("replay"), "replay", help=hint)
    hint = f"What the measurements should find out. {glossary.TERMS['kernel family']}"
    controls.choice("Question", QUESTIONS, now.question, _requestion, "question", help=hint)
    if now.question == "formula":
        data_formulas.sidebar(STORE)
    inputs = _inputs(now)
    if now.question == "features" and (len(inputs) > MOST_ASKED or now.asked is not None):
        asked = [name for name in now.asked or () if name in inputs]
        hint = "Up to 6. The other inputs stay in every hypothesis."
        controls.several(
            "In question",
            {n: n for n in inputs},
            asked,
            STORE.setter("asked"),
            "asked",
            max_selections=MOST_ASKED,
            help=hint,
        )
    sections: dict[str, Callable[[Campaign], None]] = {"Columns": _columns} if not now.ranges else {}
    sections |= {
        "Scales": _scales,
        "Strategy and stopping": _strategy,
        "No table? Name the inputs": _ranges,
        "Save and share": _files,
        KEPT: lambda _: files.kept(STORE),
    }
    controls.sections(sections, now)


def _sheet_and_target(now: Campaign) -> None:
    if now.upload and len(now.upload.sheets) > 1:
        sheets = {name: name for name in now.upload.sheets}
        controls.choice(
            "Sheet or table", sheets, now.upload.sheet_read, lambda name: _reread(sheet=name), "sheet"
        )
    names = {name: name for name in now.table.names}
    controls.choice("Target", names, now.target, _retarget, "target", help=glossary.TERMS["target"])
    if now.upload and len(names) > 2:
        others = {name: name for name in names if name != now.target}
        hint = "More columns that hold the same measurement, made again. Their values count as the target's."
        controls.several(
            "Replicates", others, now.replicates, set_replicates, "replicates", help=hint, placeholder="None"
        )


def set_replicates(names: Sequence[str]) -> None:
    STORE.change(
        lambda now: edits.retargeted(now, now.target, *(name for name in names if name != now.target))
    )


def _reread(**options: Any) -> None:
    (STORE.open if "sheet" in options else STORE.change)(lambda old: edits.reread(old, **options))


def _inputs(now: Campaign) -> tuple[str, ...]:
    try:
        return now.data.inputs
    except ValueError:
        return now.inputs or ()


def _received(data: bytes, name: str) -> None:
    upload, old = Source.read(data, name), advice.held(STORE.value, smallest=1)
    if carried := edits.on_upload(old, upload):
        requests.follow(old, carried.campaign, carried.batch)
        return STORE.carry(carried.campaign, carried.said, lambda: starts.on_upload(upload))
    same_columns = sorted(upload.table.names) == sorted(old.table.names)
    cause = "lacks some of the earlier rows" if same_columns else "has other columns"
    said = f"This file {cause}, so a new study has begun." if old.upload else NEW_STUDY
    STORE.open(lambda _: starts.on_upload(upload), said=said)


def _retarget(name: str) -> None:
    STORE.change(lambda now: edits.on_target(now, name))


def _requestion(question: str) -> None:
    inputs = _inputs(STORE.value)
    asked = inputs[:MOST_ASKED] if len(inputs) > MOST_ASKED else None
    STORE.change(lambda now: now.but(question=question, asked=now.asked or asked))


def _columns(now: Campaign) -> None:
    names = {name: name for name in now.table.names if name not in now.targets}
    controls.several(
        "Inputs", names, _inputs(now), lambda picked: STORE.set(inputs=picked or None), "own-inputs"
    )
    controls.choice("The target is", KINDS, now.kind, lambda kind: STORE.set(kind=kind), "kind")
    if not (upload := now.upload):
        return

    def header_at(line: str) -> None:
        if line and not line.isdecimal():
            raise ValueError(f"“{line[:40]}” is no line's number. Type one, or leave the field empty.")
        _reread(header_row=int(line) if line else None)

    forms.line(
        "Header row",
        "" if upload.header_row is None else str(upload.header_row),
        header_at,
        "header-row",
        placeholder="its line; 0 for none",
    )
    forms.reading_options(now.table, _reread, "own")
    forms.line(
        "Marks a failed row",
        ", ".join(now.failed),
        lambda words: STORE.set(failed=tuple(word.strip() for word in words.split(",") if word.strip())),
        "failed",
        placeholder="such as failed",
    )


def _scales(now: Campaign) -> None:
    def choose(name: str, scale: str) -> None:
        chosen = dict(STORE.value.scales) | {name: scale}
        STORE.set(scales=tuple(pair for pair in chosen.items() if pair[1]))

    try:
        used = account.scales(now)
    except ValueError:  # a scale that was chosen may be the cause
        used = dict(now.scales)
    for number, (name, scale) in enumerate(list(used.items())[:30]):
        chosen = dict(now.scales).get(name, "")
        options = {
            "": "By the evidence" if chosen else f"By the evidence: {scale}",
            "linear": "Linear",
            "log": "Log",
        }
        controls.choice(name, options, chosen, partial(choose, name), f"scale-{number}-{scale}")


def _strategy(now: Campaign) -> None:
    stepping.strategy_controls(STORE, STRATEGIES)
    forms.number(
        "Batch size", (1, MOST_BATCH, 1), now.batch, STORE.setter("batch"), "batch", disabled=now.replay
    )
    limits = (0.5, 0.9999, 0.01)
    forms.number("Threshold for a verdict", limits, now.threshold, STORE.setter("threshold"), "threshold")
    budget = STORE.setter("budget")
    hint = "Measured values in all; 0 is no budget."
    forms.number(
        "Budget", (0, MOST_LABELS, 5), now.budget or 0, lambda n: budget(n or None), "budget", help=hint
    )


def _ranges(now: Campaign) -> None:
    def start(lines: str, measured: str) -> None:
        fresh, old = starts.on_ranges(lines, measured), advice.held(STORE.value, smallest=1)
        renaming = Renaming.between(old.ranges, fresh.ranges)
        if renaming and (carried := edits.on_ranges(old, renaming, fresh.target)):
            requests.follow(old, carried.campaign, carried.batch)
            doubts = renaming.doubts([entry.x for entry in old.entries])
            named_inputs.start(STORE, doubts, carried.campaign, fresh, carried.said)
        else:
            STORE.open(
                lambda _: fresh, said=named_inputs.OTHER_INPUTS if old.ranges and old.entries else NEW_STUDY
            )

    lines = ranges.written(now.ranges) or "temperature 20 80\npH 4 9"
    fields = [
        Field("ranges", "Each input: name, from, to", initial=lines, lines=3),
        Field("measured", "What you measure", initial=now.target if now.ranges else "yield"),
    ]
    forms.form("ranges", [Row(fields, {"Start": start})])
    if now.ranges and now.entries:
        prose.caption(named_inputs.WHAT_START_KEEPS)
    prose.caption(
        prose.markup("Also: `dose 0.1 100 log`, `cycles 1 12 whole` and `solvent = water, ethanol`.")
    )


def _files(_: Campaign) -> None:
    def report_on_show() -> str:
        STORE.value.validate()
        return report.html(stepping.shown(STORE))

    files.download("Download table", lambda: STORE.value.to_csv(), "amsel-table.csv")
    files.download("Download report", report_on_show, "amsel-report.html")
    files.study_file(STORE)
