"""The sidebar of the "Step through" page."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from amsel import strategies
from amsel.figures import export
from amsel.measurements import target
from amsel.simulation import pools, script, tour
from amsel.simulation.presets import PRESETS
from amsel.simulation.scene import Scene, Upload
from amsel.tables import read_table
from amsel.tables.cells import typed_number
from amsel.tables.source import Source
from amsel.ui.shell import controls, files, forms, links, prose, stepping
from amsel.ui.shell.forms import Field, Row
from amsel.ui.shell.keeping import KEPT
from amsel.ui.shell.visit import current
from amsel.ui.step import hypotheses, lesson_box, truth
from amsel.ui.step.step_store import STORE


def sidebar() -> None:
    run = STORE.value
    if run.student:
        lesson_box.leave_preview()
    else:
        examples: dict[str, str] = {name: preset.title for name, preset in PRESETS.items()}
        if run.preset is None:
            examples[""] = "Your table" if run.problem.upload else "Your own setup"
        controls.choice(
            "Example",
            examples,
            run.preset or "",
            lambda name: STORE.open(lambda r: r.on_preset(name)),
            "preset",
        )
    # Controls that come and go stand in containers, or Streamlit would rebuild all below them, and what is typed there.
    with st.container():
        if run.offers("hypotheses"):
            hypotheses.editor(run)
    with st.container():
        if run.offers("strategy"):
            stepping.strategy_controls(STORE, strategies.usable(run.problem.labels))
        if not run.tour:
            _switches(run)
    sections: dict[str, Callable[[Scene], None]] = {}
    if not (run.student or run.tour):
        sections = {"Truth, seed or your table": _truth, lesson_box.SECTION: lesson_box.editor}
    if not run.student:
        sections["Save and share"] = _files
    controls.sections(sections | {KEPT: lambda _: files.kept(STORE)}, run)


def _switches(run: Scene) -> None:
    if run.offers("truth"):
        controls.toggle(
            "Show the truth", run.truth_shown, STORE.setter("show_truth"), "show-truth", disabled=run.blind
        )
    if run.problem.is_curve:
        controls.toggle("Sample curves", run.show_samples, STORE.setter("show_samples"), "show-samples")
    if run.can_get_stuck:
        controls.toggle(
            "Entropy getting stuck",
            run.show_equal_weights,
            STORE.setter("show_equal_weights"),
            "equal-weights",
            help="As in Fig. 2 of Kulick et al. (2014). It takes a variant of the paper's equations.",
        )


def _truth(run: Scene) -> None:
    truth.editor(run)
    _own_table(run)


def go_to_stop(number: int) -> None:
    if 1 <= number <= len(tour.STOPS):
        STORE.open(lambda _: tour.at(number), f"tour stop {number}")
        current().memory.pop(f"guess-{number}", None)
        current().playing = False


def typed_query(run: Scene) -> None:
    pool, names = run.problem.pool, run.problem.x_names
    axes = run.problem.axes
    by_row = pool is not None and len(names) > 1
    names = ("Row",) if by_row else names

    def query(shown: Scene, texts: tuple[str, ...]) -> Scene:
        if "" in texts[: len(names)]:
            raise ValueError(f"Type a value for {names[texts.index('')]} first.")
        x, y = tuple(map(typed_number, texts[: len(names)])), "" if pool else texts[-1]
        return shown.reveal(x[0]) if by_row else shown.query(x, typed_number(y) if y else None)

    fields = [
        Field(f"query at {name}", name, "" if pool else f"{axes.x.low:g} to {axes.x.high:g}")
        for name in names
    ]
    if not pool:
        fields.append(Field("query's y", axes.y.title, "empty: measure it", optional=True))
    button = "Reveal the nearest row" if pool else "Query"
    forms.form(
        "typed",
        [Row(fields, {button: lambda *texts: stepping.advance(STORE, lambda run: query(run, texts))})],
    )


def _own_table(run: Scene) -> None:
    """A table that cannot be used as read is held, so that other columns or options can be tried."""

    def held() -> Upload | None:
        """It is dropped as soon as the study changes."""
        upload, version = controls.recalled("table", (None, None))
        return upload if version == STORE.version else None

    def hold(upload: Upload | None) -> None:
        controls.remember("table")((upload, STORE.version))

    def use(upload: Upload, opens: bool = False) -> None:
        def on_table(now: Scene) -> Scene:
            return now.on_table(pools.from_table(upload.source.table, upload.x, upload.y), upload)

        hold(upload)
        if opens:
            STORE.open(on_table)
        else:
            STORE.change(on_table, replaces=True)
        hold(None)

    def received(data: bytes, name: str) -> None:
        table = read_table(data)
        use(Upload(Source.of(table, name), *pools.likely_columns(table)), opens=True)

    def edit(x: str | None = None, y: str | None = None, **options: Any) -> None:
        if now := held() or STORE.value.upload:
            source = now.source.reread(**options)
            y = y or now.y
            use(Upload(source, x or now.x or pools.likely_input(source.table, y), y))

    files.table_box(STORE, "Or your own table: CSV, text or Excel", received, "table-file")
    if not (upload := held() or run.upload):
        return
    table = upload.source.table
    inputs = {column.name: column.name for column in table.columns if column.kind in pools.X_KINDS}
    controls.choice("x column", inputs, upload.x, lambda name: edit(x=name), "table-x")
    controls.choice("y column", {n: n for n in table.names}, upload.y, lambda name: edit(y=name), "table-y")
    forms.reading_options(table, edit, "table")
    if (pool := run.problem.upload) and not held():
        said = [
            f"The table has {len(table):,} rows. It gives {len(pool.y):,} values of y that have an x and are no copies."
        ]
        if pool.bounded:
            said.append(f"{target.LIMITS}.")
        prose.notes([*said, *table.notes])


def _files(run: Scene) -> None:
    if run.linkable:
        prose.caption(
            links.shortfall(current()) or "The link in the address bar holds this study. Copy it to share it."
        )
    if run.savable:
        files.download(
            "Page that plays offline", lambda: export.html(stepping.shown(STORE)), "amsel-run.html"
        )
        files.download("Python script", lambda: script.script(stepping.shown(STORE)), "amsel_study.py")
        files.study_file(STORE)
    else:
        prose.caption(
            "This table is too large for a study file. The same comparison and seed give this run again."
        )
