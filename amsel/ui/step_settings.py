"""The sidebar of the "Step through" page."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from amsel import edits, pools, script, strategies, tour
from amsel.kernels import KERNELS
from amsel.models import LETTERS, PARAMETERS, Model
from amsel.presets import PRESETS
from amsel.problems import Problem
from amsel.run import Run
from amsel.tables import Table, read_table
from amsel.truths import Truth
from amsel.ui import film, stepping, text, widgets
from amsel.ui.state import Store

_NAMED: dict[str, Callable[[], Run]] = {name: partial(Run.of, name) for name in PRESETS}
_NAMED |= {f"tour-{number}": partial(tour.at, number) for number in range(1, len(tour.STOPS) + 1)}
STORE = Store("run", Run, Run.of, _NAMED)


def sidebar() -> None:
    run = STORE.value
    examples: dict[str, str] = {name: preset.title for name, preset in PRESETS.items()}
    if run.preset is None:
        examples[""] = "Your table" if run.problem.upload else "Your own setup"
    widgets.choice(
        "Example", examples, run.preset or "", lambda name: _restart(lambda r: r.on_preset(name)), "preset"
    )
    stepping.strategy_controls(STORE, strategies.usable(run.problem.labels))
    widgets.toggle("Show the truth", run.show_truth, lambda on: STORE.set(show_truth=on), "show-truth")
    sections = {
        "Hypotheses": _hypotheses,
        "Truth and seed": _truth,
        "Type a query": _typed_query,
        "Use your own table": _own_table,
        "Save and share": _files,
    }
    widgets.sections(sections, run)
    if not run.tour:
        st.button(
            "Take the guided tour", on_click=go_to_stop, args=(1,), icon=":material/tour:", width="stretch"
        )


def go_to_stop(number: int) -> None:
    """Only the study that the tour began from is kept to be brought back."""
    STORE.change(lambda _: tour.at(number), loses=not STORE.value.tour)
    STORE.slot.cursor = None
    st.session_state.get("guesses", {}).pop(number, None)
    st.session_state["playing"] = False


def _restart(change: Callable[[Run], Run]) -> None:
    STORE.change(change, loses=True)


def _rethink(change: Callable[[Problem], Problem]) -> None:
    """Change the hypotheses, and keep the observations."""
    STORE.change(lambda run: replace(run, problem=change(run.problem)))


def _hypotheses(run: Run) -> None:
    if run.problem.unknown:
        return _grid(run.problem)
    models = {model.slot: model for model in run.problem.models}
    if st.session_state.get("editing") not in models:
        st.session_state["editing"] = min(models)
    slot = st.segmented_control(
        "Edit", list(models), format_func=LETTERS.__getitem__, key="editing", required=True
    )
    assert slot is not None

    def edit(changes: dict[str, Any]) -> None:
        _rethink(
            lambda p: edits.with_model(p, replace(next(m for m in p.models if m.slot == slot), **changes))
        )

    def add() -> None:
        _rethink(edits.with_another_model)
        st.session_state["editing"] = max(
            {m.slot for m in STORE.value.problem.models} - set(models), default=slot
        )

    names = () if run.problem.families else models[slot].parameters
    _model_fields(run.problem, models[slot], (*names, "prior"), edit, f"model-{slot}")
    with st.container(horizontal=True):
        st.button("Add", on_click=add, disabled=len(models) == len(LETTERS), help="Up to 8 hypotheses.")
        st.button(
            f"Remove {LETTERS[slot]}",
            on_click=lambda: _rethink(lambda p: edits.without_model(p, slot)),
            disabled=len(models) == 2,
            help="A study needs at least 2 hypotheses.",
        )
    if run.problem.pool:
        widgets.toggle(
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
        _rethink(lambda p: replace(p, models=(replace(p.models[0], **changes),)))

    for unknown in problem.unknown:
        st.caption(
            f"The {unknown.words} is log-uniform from {unknown.low:g} to {unknown.high:g}, on {unknown.cells} cells."
        )
    known = tuple(
        name for name in problem.models[0].parameters if name not in {u.name for u in problem.unknown}
    )
    _model_fields(problem, problem.models[0], known, edit, "grid")


def _model_fields(
    problem: Problem, model: Model, names: tuple[str, ...], edit: Callable[[dict[str, Any]], None], key: str
) -> None:
    def setter(name: str) -> widgets.Changed:
        return lambda value: edit({name: value})

    kernels = {name: KERNELS[name].title for name in edits.kernels(problem)}
    widgets.choice("Kernel", kernels, model.kernel, setter("kernel"), f"{key}-kernel")
    if problem.inputs > 1:
        inputs = dict(enumerate(problem.x_names))
        widgets.several(
            "Inputs",
            inputs,
            model.features or inputs,
            lambda picked: edit({"features": tuple(sorted(picked))}),
            f"{key}-inputs",
        )
    for name in names:
        widgets.parameter(PARAMETERS[name], getattr(model, name), setter(name), f"{key}-{name}")


def _truth(run: Run) -> None:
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
        widgets.choice(
            "The truth is",
            titles,
            edits.truth_kind(problem),
            lambda name: become(options[name][1]),
            "truth",
            help="Another truth starts the run again; Undo returns. p(true) shows only while a hypothesis matches.",
        )
        if truth.function:
            widgets.parameter(
                PARAMETERS["noise"],
                truth.noise,
                lambda noise: become(replace(truth, noise=noise)),
                "truth-noise",
            )
        elif edits.truth_kind(problem) == "other":
            model = truth.models[0]
            _model_fields(
                problem,
                model,
                model.parameters,
                lambda changes: become(Truth((replace(model, **changes),))),
                "truth-model",
            )
    widgets.seed(problem.seed, lambda seed: _restart(lambda r: r.restarted(seed=seed)), "seed")


def _typed_query(run: Run) -> None:
    pool = run.problem.pool
    names = run.problem.x_names
    by_row = pool is not None and len(names) > 1
    names = ("Row",) if by_row else names

    def submit() -> None:
        x, y = (
            tuple(st.session_state[f"typed-x{i}"] for i in range(len(names))),
            st.session_state.get("typed-y"),
        )
        if None in x:
            STORE.slot.error = f"Type a value for {names[x.index(None)]} first."
        elif by_row:
            stepping.advance(STORE, lambda r: r.reveal(x[0]))
        else:
            stepping.advance(STORE, lambda r: r.query(x, None if pool else y))

    with st.form("typed", border=False):
        for i, name in enumerate(names):
            st.number_input(
                text.markdown(name),
                value=None,
                format="%g",
                key=f"typed-x{i}",
                placeholder=None if pool else "0 to 1",
            )
        if not pool:
            st.number_input("y", value=None, format="%g", key="typed-y", placeholder="empty: measure it")
        st.form_submit_button("Reveal the nearest row" if pool else "Query", on_click=submit)


def _own_table(run: Run) -> None:
    def use(table: Table, x: str, y: str) -> None:
        st.session_state["table-columns"] = x, y
        _restart(lambda r: r.on_table(pools.from_table(table, x, y)))

    def received(data: bytes, _: str) -> None:
        try:
            table = read_table(data)
            x, y = pools.likely_columns(table)
        except ValueError as error:
            STORE.slot.error = str(error)
        else:
            st.session_state["table"] = table
            use(table, x, y)

    def reread(**options: Any) -> None:
        st.session_state["table"] = new = replace(st.session_state["table"], **options)
        use(new, *st.session_state["table-columns"])

    widgets.upload("CSV, text or Excel file", received, "table-file")
    table = st.session_state.get("table")
    if table:
        x, y = st.session_state["table-columns"]
        numeric = {c.name: c.name for c in table.columns if c.kind in ("number", "date")}
        widgets.choice("x column", numeric, x, lambda name: use(table, name, y), "table-x")
        widgets.choice("y column", numeric, y, lambda name: use(table, x, name), "table-y")
        widgets.reading_options(table, reread, "table")
        if run.problem.upload:
            widgets.notes(
                [
                    f"{len(run.problem.upload.y):,} of {len(table):,} rows have both values and repeat no other.",
                    *table.notes,
                ]
            )
        else:
            st.button("Use this table", on_click=use, args=(table, x, y))


def _files(run: Run) -> None:
    if run.linkable:
        st.caption("The link in the address bar holds this study. Copy it to share it.")
    if run.savable:
        widgets.download("Page that plays offline", lambda: film.html(run), "amsel-run.html")
        widgets.download("Python script", lambda: script.script(run), "amsel_study.py")
        widgets.study_file(STORE)
    else:
        st.caption(
            "This table is too large for a study file. The same comparison and seed give this run again."
        )
