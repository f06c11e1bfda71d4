"""The sidebar of the "Step through" page."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from amsel import strategies
from amsel.figures import export
from amsel.kernels import KERNELS
from amsel.simulation import edits, pools, script, tour
from amsel.simulation.presets import PRESETS
from amsel.simulation.problems import Problem
from amsel.simulation.scene import Scene, Upload
from amsel.simulation.settings import LETTERS, PARAMETERS, Settings
from amsel.simulation.truths import Truth
from amsel.tables import read_table
from amsel.tables.cells import typed_number
from amsel.tables.source import Source
from amsel.ui.shell import controls, files, forms, stepping
from amsel.ui.shell.forms import Field
from amsel.ui.shell.keeping import Personal
from amsel.ui.shell.store import Store
from amsel.ui.shell.visit import current

_NAMED: dict[str, Callable[[], Scene]] = {name: partial(Scene.of, name) for name in PRESETS}
_NAMED |= {f"tour-{number}": partial(tour.at, number) for number in range(1, len(tour.STOPS) + 1)}


def _personal(run: Scene) -> Personal | None:
    typed = sum(seen.by == "typed" for seen in run.queries)
    if run.upload:
        return Personal(f"{run.upload.source.name}: {run.upload.y} by {run.upload.x}", typed)
    if run.problem.upload and run.savable:
        return Personal(run.problem.upload.y_name, typed)
    return Personal(PRESETS[run.preset].title if run.preset else "Your own setup", typed) if typed else None


STORE = Store("run", Scene, Scene.of, _NAMED, ("view", "probe", "probe_y"), _personal)


def sidebar() -> None:
    run = STORE.value
    examples: dict[str, str] = {name: preset.title for name, preset in PRESETS.items()}
    if run.preset is None:
        examples[""] = "Your table" if run.problem.upload else "Your own setup"
    controls.choice(
        "Example", examples, run.preset or "", lambda name: _restart(lambda r: r.on_preset(name)), "preset"
    )
    stepping.strategy_controls(STORE, strategies.usable(run.problem.labels))
    controls.toggle(
        "Show the truth", run.truth_shown, STORE.setter("show_truth"), "show-truth", disabled=run.blind
    )
    sections: dict[str, Callable[[Scene], None]] = {
        "Hypotheses": _hypotheses,
        "Truth and seed": _truth,
        "Type a query": typed_query,
        "Use your own table": _own_table,
        "Save and share": _files,
        files.KEPT: lambda _: files.kept(STORE),
    }
    controls.sections(sections, run)
    if not run.tour:
        controls.button(
            "Take the guided tour",
            "start-tour",
            lambda: go_to_stop(1),
            icon=":material/tour:",
            width="stretch",
        )


def go_to_stop(number: int) -> None:
    if 1 <= number <= len(tour.STOPS):
        STORE.change(lambda _: tour.at(number), True, f"tour stop {number}")
        current().memory.pop(f"guess-{number}", None)
        current().playing = False


def _restart(change: Callable[[Scene], Scene]) -> None:
    STORE.change(change, replaces=True)


def _rethink(change: Callable[[Problem], Problem]) -> None:
    """Change the hypotheses, and keep the observations."""
    STORE.change(lambda run: run.but(problem=change(run.problem)))


def _hypotheses(run: Scene) -> None:
    if run.problem.unknown:
        return _grid(run.problem)
    models = {model.slot: model for model in run.problem.hypotheses}
    slot, select = controls.remembered("editing", None)
    slot = slot if slot in models else min(models)
    controls.tabs("Edit", {each: LETTERS[each] for each in models}, slot, select, "editing", labelled=True)

    def edit(changes: dict[str, Any]) -> None:
        _rethink(
            lambda p: edits.with_hypothesis(p, next(m for m in p.hypotheses if m.slot == slot).but(**changes))
        )

    def add() -> None:
        before = {model.slot for model in STORE.value.problem.hypotheses}
        _rethink(edits.with_another)
        select(max({model.slot for model in STORE.value.problem.hypotheses} - before, default=slot))

    names = () if run.problem.families else models[slot].parameters
    _model_fields(run.problem, models[slot], (*names, "prior"), edit, f"model-{slot}")
    with st.container(horizontal=True):
        controls.button("Add", "add", add, disabled=len(models) == len(LETTERS), help="Up to 8 hypotheses.")
        controls.button(
            f"Remove {LETTERS[slot]}",
            f"remove-{slot}",
            lambda: _rethink(lambda p: edits.without_hypothesis(p, slot)),
            disabled=len(models) == 2,
            help="A study needs at least 2 hypotheses.",
        )
    if run.problem.pool:
        controls.toggle(
            "Whole families",
            run.problem.families,
            lambda on: _rethink(lambda p: edits.with_families(p, on)),
            "families",
            help="Integrate over length scale, amplitude and noise. Guessed values give confident, wrong verdicts.",
        )
    if run.problem.pool and not run.problem.families:
        st.caption("These values apply to x scaled to 0–1, and to y scaled to mean 0 and sd 1.")


def _grid(problem: Problem) -> None:
    def edit(changes: dict[str, Any]) -> None:
        _rethink(lambda p: p.but(hypotheses=(p.hypotheses[0].but(**changes),)))

    for unknown in problem.unknown:
        st.caption(
            f"The {unknown.words} is log-uniform from {unknown.low:g} to {unknown.high:g}, on {unknown.cells} cells."
        )
    known = tuple(
        name for name in problem.hypotheses[0].parameters if name not in {u.name for u in problem.unknown}
    )
    _model_fields(problem, problem.hypotheses[0], known, edit, "grid")


def _model_fields(
    problem: Problem,
    model: Settings,
    names: tuple[str, ...],
    edit: Callable[[dict[str, Any]], None],
    key: str,
) -> None:
    def setter(name: str) -> controls.Changed:
        return lambda value: edit({name: value})

    kernels = {name: KERNELS[name].title for name in edits.kernels(problem)}
    controls.choice("Kernel", kernels, model.kernel, setter("kernel"), f"{key}-kernel")
    if problem.inputs > 1:
        inputs = dict(enumerate(problem.x_names))
        controls.several(
            "Inputs",
            inputs,
            model.features or inputs,
            lambda picked: edit({"features": tuple(sorted(picked))}),
            f"{key}-inputs",
        )
    for name in names:
        controls.parameter(PARAMETERS[name], model[name], setter(name), f"{key}-{name}")


def _truth(run: Scene) -> None:
    problem, truth = run.problem, run.problem.truth

    def become(new: Truth) -> None:
        _restart(lambda r: r.restarted(truth=new))

    if truth is None:
        st.caption("The table is the truth. The seed only breaks ties and drives the random strategy.")
    elif problem.unknown:
        st.caption("The true values are drawn from the prior, and the truth from them.")
    elif run.blind:
        st.caption("The truth is hidden until you reveal it.")
    else:
        options = edits.possible_truths(problem)
        titles = {name: title for name, (title, _) in options.items()}
        controls.choice(
            "The truth is",
            titles,
            edits.truth_kind(problem),
            lambda name: become(options[name][1]),
            "truth",
            help="Another truth starts the run again; Undo returns. p(true) shows only while a hypothesis matches.",
        )
        if truth.function:
            controls.parameter(
                PARAMETERS["noise"],
                truth.noise,
                lambda noise: become(replace(truth, noise=noise)),
                "truth-noise",
            )
        elif edits.truth_kind(problem) == "other":
            model = truth.hypotheses[0]
            _model_fields(
                problem,
                model,
                model.parameters,
                lambda changes: become(Truth((model.but(**changes),))),
                "truth-model",
            )
    controls.seed(problem.seed, lambda seed: _restart(lambda r: r.restarted(seed=seed)), "seed")


def typed_query(run: Scene, key: str = "typed") -> None:
    pool, names = run.problem.pool, run.problem.x_names
    by_row = pool is not None and len(names) > 1
    names = ("Row",) if by_row else names

    def query(shown: Scene, texts: list[str]) -> Scene:
        if "" in texts[: len(names)]:
            raise ValueError(f"Type a value for {names[texts.index('')]} first.")
        x, y = tuple(map(typed_number, texts[: len(names)])), "" if pool else texts[-1]
        return shown.reveal(x[0]) if by_row else shown.query(x, typed_number(y) if y else None)

    fields = [Field(f"query at {name}", name, "" if pool else "0 to 1") for name in names]
    if not pool:
        fields.append(Field("query's y", "y", "empty: measure it"))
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
