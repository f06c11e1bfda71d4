"""The views of "Step through": the plots, with the trace or the evidence, "Why here?" and the race."""

from functools import partial

import numpy as np
import streamlit as st

from amsel import strategies
from amsel.figures import answers, beliefs, occam, run_maps, traces
from amsel.simulation import narration, tour, why
from amsel.simulation.run import Run
from amsel.simulation.scene import Scene
from amsel.ui.shell import controls, forms, prose, stepping
from amsel.ui.shell.chart import Click, chart
from amsel.ui.shell.scripts import live
from amsel.ui.step import shared
from amsel.ui.step.step_store import STORE

HEIGHT = 500
STRIP = 84
SIDES = ("own", "rival")  # of a race


def plots(run: Scene, rivals: dict[str, Run]) -> None:
    has_side = run.offers("probabilities") or run.offers("trace")
    left, *right = st.columns([2.2, 1] if has_side else 1, gap="small")
    with left:
        live(
            run, lambda run: _main_plot(run, "curves" if run.problem.inputs == 1 else "maps", HEIGHT, rivals)
        )
    for column in right:
        with column:
            live(run, lambda run: _beliefs(run, rivals))


def _beliefs(run: Scene, rivals: dict[str, Run]) -> None:
    if run.offers("probabilities"):
        _belief(
            run, "belief", "The probability of each hypothesis", compact=bool(run.tour) and run.shows_evidence
        )
        if run.problem.inputs > 1:
            matter = beliefs.inputs(run.problem.x_names, run.study.input_probabilities)
            chart(matter, "inputs", "The probability that each input matters", STRIP, fixed=True)
    if run.shows_evidence:
        chart(occam.bars(run), "evidence", "Each log evidence as fit less complexity", occam.height(run))
    elif run.offers("trace"):
        figure = traces.compared(run, rivals) if rivals else shared.figure(traces.course, run)
        chart(figure, "trace", "Entropy and p(true) by query", 220)


def why_here(shown: Scene) -> None:
    run = tour.asking(shown)
    problem, answer = run.scaled, why.imagined(run)
    y, (low, high) = float(answer.y[0]), (0.0, 1.0) if problem.labels else why.likely_range(run)

    def imagine(y: float) -> None:
        if problem.scaling.target.is_log and y <= 0:
            y = low
        STORE.look(probe_y=float(problem.scaled_y(np.array(y))))

    left, right = st.columns([1.55, 1], gap="small")
    with left:
        chart(
            answers.answers(run, y, (low, high)),
            "answers",
            "What each answer would do",
            HEIGHT,
            lambda click: imagine(click.x),
        )
    with right:
        with st.container(horizontal=True):
            _probe(run)
            step = 1.0 if problem.labels else 5 * 10 ** np.floor(np.log10((high - low) / 250))
            limits = (
                float(np.floor(min(low, y) / step) * step),
                float(np.ceil(max(high, y) / step) * step),
                float(step),
            )
            controls.slider("Imagined y", limits, y, imagine, "probe-y", format="%.4g")
        after = beliefs.probabilities(run, np.exp(answer.log_after[:, 0]))
        if not problem.unknown:
            after["layout"]["xaxis"]["title"]["text"] = f"the belief if y were {y:.4g}"
        chart(after, "after", "The belief after the imagined answer", beliefs.height(run), fixed=True)
        imagined, real = st.tabs(["If y were that", "The last real query"])
        with imagined:
            prose.table(why.arithmetic(run, answer))
        with real:
            if last := why.last_step(shown):
                prose.table(why.arithmetic(shown, last))
            elif shown.count and shown.queries[-1].index in shown.slips:
                prose.caption("The last query is left out as a likely slip.")
            else:
                prose.caption("No query has moved the belief yet.")


def race(run: Scene) -> None:
    if not run.tour:
        _race_controls(run)
    left, middle, *right = st.columns([1, 1, 0.65] if run.offers("trace") else 2, gap="small")
    for side, key in zip((left, middle), SIDES, strict=True):
        with side:
            live(run, partial(_side, key=key))
    for column in right:
        with column:
            live(run, _both_traces)


def _race_controls(run: Scene) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="contest"):
        titles = {
            name: f"Rival: {each.title}" for name, each in strategies.usable(run.problem.labels).items()
        }
        controls.choice(
            "Rival",
            titles,
            run.rival,
            STORE.setter("rival"),
            "rival",
            label_visibility="collapsed",
            width=230,
        )
        hint = "Starts again on a new, hidden truth. Your clicks race the rival."
        # It is played by clicks, and ends by showing the truth.
        if run.you_choose or (run.offers("click") and run.offers("truth")):
            controls.toggle("You choose", run.you_choose, _choose_yourself, "you", help=hint)
        if run.blind:
            controls.button(
                "Reveal", "reveal", lambda: STORE.set(revealed=True, show_truth=True), type="primary"
            )
        live(run, lambda run: prose.sentence("standings", bold=narration.standings(_racers(run))))


def _racers(run: Scene) -> dict[str, Scene]:
    """The run and its rival, by name."""
    rival = run.raced()
    own, other = narration.player(run), narration.player(rival.but(you_choose=False))
    return {own: run, f"{other} (rival)" if other == own else other: rival}


def _side(run: Scene, key: str) -> None:
    name, racer = list(_racers(run).items())[SIDES.index(key)]
    treatment = narration.treatment(racer) if key == "rival" else ""  # the run's own stands above
    prose.sentence(f"name-{key}", bold=name, after=treatment and f"· {treatment}")
    _main_plot(racer, f"race-{key}", 300, clickable=key == "own")
    is_crowded = run.problem.inputs > 1 or len(run.problem.hypotheses) > 4 or bool(run.tour)
    _belief(racer, f"belief-{key}", f"The belief of {name}", compact=is_crowded)


def _both_traces(run: Scene) -> None:
    (own, _), (_, rival) = _racers(run).items()
    chart(traces.compared(run, {run.rival: rival}, own), "race-trace", "Both runs by query", HEIGHT)


def _belief(run: Scene, key: str, label: str, compact: bool) -> None:
    """A grid's belief is a density, which cannot be made `compact`."""
    if compact and not run.problem.unknown:
        chart(beliefs.compact(run), key, label, STRIP, fixed=True)
    else:
        chart(beliefs.probabilities(run), key, label, beliefs.height(run), fixed=not run.problem.unknown)


def _choose_yourself(on: bool) -> None:
    STORE.change(lambda run: run.by_hand() if on else run.but(you_choose=False), replaces=on)


def _main_plot(
    run: Scene, key: str, height: int, rivals: dict[str, Run] | None = None, clickable: bool = True
) -> None:
    def clicked(click: Click) -> None:
        if run.problem.inputs == 1:
            stepping.advance(STORE, lambda shown: shown.click((click.x,)))
        else:
            stepping.advance(
                STORE, lambda shown: shown.click((click.x, click.y), run_maps.columns(shown, click.panel))
            )

    figure = run_maps.main_plot(run, rivals) if rivals else shared.figure(run_maps.main_plot, run)
    chart(
        figure,
        key,
        "The hypotheses, the observations and the objectives",
        height,
        clicked if clickable and run.offers("click") else None,
    )


def _probe(run: Scene) -> None:
    """A slider for each input, or for a table of many inputs the number of a row."""
    problem, x = run.scaled, why.point(run)
    points = run.study.candidates
    if problem.pool and len(x) > 1:
        row = int(np.abs(points[:, :20] - x[:20]).sum(axis=1).argmin()) + 1
        forms.number(
            "Row",
            (1, len(points), 1),
            row,
            lambda new: STORE.look(probe=tuple(points[new - 1].tolist()), probe_y=None),
            "probe",
        )
        return
    low, high = problem.shown_x(np.array([np.zeros(len(x)), np.ones(len(x))]))

    def move(i: int, value: float) -> None:
        now = why.point(tour.asking(stepping.shown(STORE)))
        moved = np.where(np.arange(len(x)) == i, problem.scaled_x(np.full(len(x), value)), now)
        STORE.look(probe=tuple(moved.tolist()), probe_y=None)

    for i, name in enumerate(problem.x_names):
        step = (high[i] - low[i]) / 200
        if problem.axes.x.log or not problem.scaling.has_linear_inputs:
            step = min(step, low[i] or problem.scaling.inputs[0].zero)
        limits = (float(low[i]), float(high[i]), float(step))
        value = float(np.clip(problem.shown_x(x), low, high)[i])
        controls.slider(name, limits, value, partial(move, i), f"probe-{i}", format="%.4g")
