"""The sidebar of the "Step through" page."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from amsel import strategies
from amsel.figures import export
from amsel.simulation import pools, script, tour
from amsel.simulation.presets import PRESETS
from amsel.simulation.scene import Scene, Upload
from amsel.tables import read_table
from amsel.tables.cells import typed_number
from amsel.tables.source import Source
from amsel.ui.shell import controls, files, forms, stepping
from amsel.ui.shell.forms import Field
from amsel.ui.shell.visit import current
from amsel.ui.step import hypotheses, lesson_box
from amsel.ui.step.step_store import STORE, restart


def sidebar() -> None:
    run = STORE.value
    if run.student:
        lesson_box.leave_preview()
    else:
        examples: dict[str, str] = {name: preset.title for name, preset in PRESETS.items()}
        if run.preset is None:
            examples[""] = "Your table" if run.problem.upload else "Your own setup"
        controls.choice(
            "Example", examples, run.preset or "", lambda name: restart(lambda r: r.on_preset(name)), "preset"
        )
    if run.offers("strategy"):
        stepping.strategy_controls(STORE, strategies.usable(run.problem.labels))
    if run.offers("truth"):
        controls.toggle(
            "Show the truth", run.truth_shown, STORE.setter("show_truth"), "show-truth", disabled=run.blind
        )
    if run.problem.is_curve:
        controls.toggle("Sample functions", run.show_samples, STORE.setter("show_samples"), "show-samples")
    controls.sections(_sections(run), run)
    if not (run.tour or run.student):
        controls.button(
            "Take the guided tour",
            "start-tour",
            lambda: go_to_stop(1),
            icon=":material/tour:",
            width="stretch",
        )


def _sections(run: Scene) -> dict[str, Callable[[Scene], None]]:
    sections: list[tuple[str, Callable[[Scene], None], bool]] = [
        ("Hypotheses", hypotheses.editor, run.offers("hypotheses")),
        ("Truth and seed", hypotheses.truth_editor, not run.student),
        ("Type a query", typed_query, run.offers("click")),
        ("Use your own table", _own_table, not run.student),
        ("Make a lesson", lesson_box.editor, not run.student),
        ("Save and share", _files, not run.student),
        (files.KEPT, lambda _: files.kept(STORE), True),
    ]
    return {label: content for label, content, shown in sections if shown}


def go_to_stop(number: int) -> None:
    if 1 <= number <= len(tour.STOPS):
        STORE.change(lambda _: tour.at(number), True, f"tour stop {number}")
        current().memory.pop(f"guess-{number}", None)
        current().playing = False


def typed_query(run: Scene, key: str = "typed") -> None:
    pool, names = run.problem.pool, run.problem.x_names
    axes = run.problem.axes
    by_row = pool is not None and len(names) > 1
    names = ("Row",) if by_row else names

    def query(shown: Scene, texts: list[str]) -> Scene:
        if "" in texts[: len(names)]:
            raise ValueError(f"Type a value for {names[texts.index('')]} first.")
        x, y = tuple(map(typed_number, texts[: len(names)])), "" if pool else texts[-1]
        return shown.reveal(x[0]) if by_row else shown.query(x, typed_number(y) if y else None)

    fields = [
        Field(f"query at {name}", name, "" if pool else f"{axes.x.low:g} to {axes.x.high:g}")
        for name in names
    ]
    if not pool:
        fields.append(Field("query's y", axes.y.title, "empty: measure it"))
    button = "Reveal the nearest row" if pool else "Query"
    forms.form(key, fields, button, lambda texts: stepping.advance(STORE, lambda shown: query(shown, texts)))


def _own_table(run: Scene) -> None:
    """A table that cannot be used as read is held, so that other columns or options can be tried."""
    held, hold = controls.remembered("table", None)

    def use(upload: Upload) -> None:
        def on_table(now: Scene) -> Scene:
            return now.on_table(pools.from_table(upload.source.table, upload.x, upload.y), upload)

        hold(None if STORE.change(on_table, replaces=True) else upload)

    def received(data: bytes, name: str) -> None:
        try:
            table = read_table(data)
            use(Upload(Source.of(table, name), *pools.likely_columns(table)))
        except ValueError as error:
            STORE.refuse(str(error))

    files.table_box(STORE, "CSV, text or Excel file", received, "table-file")
    if not (upload := held or run.upload):
        return
    table = upload.source.table
    numeric = {c.name: c.name for c in table.columns if c.kind in ("number", "date")}
    controls.choice("x column", numeric, upload.x, lambda name: use(replace(upload, x=name)), "table-x")
    controls.choice("y column", numeric, upload.y, lambda name: use(replace(upload, y=name)), "table-y")
    controls.reading_options(
        table, lambda **options: use(replace(upload, source=upload.source.reread(**options))), "table"
    )
    if run.problem.upload and not held:
        used = f"{len(run.problem.upload.y):,} of {len(table):,} rows have both values and are no copy of another."
        controls.notes([used, *table.notes])


def _files(run: Scene) -> None:
    if run.linkable:
        st.caption("The link in the address bar holds this study. Copy it to share it.")
    if run.savable:
        controls.download("Page that plays offline", lambda: export.html(run), "amsel-run.html")
        controls.download("Python script", lambda: script.script(run), "amsel_study.py")
        files.study_file(STORE)
    else:
        st.caption(
            "This table is too large for a study file. The same comparison and seed give this run again."
        )
