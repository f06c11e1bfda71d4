"""The three views of "Step through": the plots, "Why here?" and the race."""

from functools import partial

import numpy as np
import streamlit as st

from amsel import strategies
from amsel.figures import answers, beliefs, run_maps, text
from amsel.simulation import narration, why
from amsel.simulation.run import Run
from amsel.simulation.scene import Scene
from amsel.ui.shell import controls, stepping
from amsel.ui.shell.chart import Click, chart
from amsel.ui.step import shared
from amsel.ui.step.step_store import STORE

HEIGHT = 500
STRIP = 84


def plots(run: Scene, rivals: dict[str, Run]) -> None:
    left, right = st.columns([2.05, 1], gap="small")
    with left:
        _world(run, "curves" if run.problem.inputs == 1 else "maps", HEIGHT, rivals)
    with right:
        if run.offers("probabilities"):
            bars, top = beliefs.probabilities(run), beliefs.height(run)
            chart(bars, "belief", "The probability of each hypothesis", top, fixed=not run.problem.unknown)
            if run.problem.inputs > 1:
                matter = beliefs.inputs(run.problem.x_names, run.study.input_probabilities)
                chart(matter, "inputs", "The probability that each input matters", STRIP, fixed=True)
        if run.offers("trace"):
            traces = beliefs.traces(run, rivals) if rivals else shared.figure(beliefs.traces, run)
            chart(traces, "trace", "Entropy and p(true) by query", 250)


def why_here(run: Scene) -> None:
    problem, answer = run.problem, why.imagined(run)
    y, (low, high) = float(answer.y[0]), (0.0, 1.0) if problem.labels else why.likely_range(run)

    def imagine(y: float) -> None:
        STORE.look(probe_y=(y - problem.y_scale[0]) / problem.y_scale[1])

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
            controls.table(why.arithmetic(run, answer))
        with real:
            if last := why.last_step(run):
                controls.table(why.arithmetic(run, last))
            else:
                st.caption("No query has moved the belief yet.")


def race(run: Scene) -> None:
    rival = run.raced()
    own, other = narration.player(run), narration.player(rival.but(you_choose=False))
    if own == other:
        other += " (rival)"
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
        st.markdown(f"**{text.markdown(narration.standings({own: run, other: rival}))}**", width="stretch")
    *sides, right = st.columns([1, 1, 0.65], gap="small")
    for side, name, each, key in zip(sides, (own, other), (run, rival), ("own", "rival"), strict=True):
        with side:
            st.markdown(f"**{name}**")
            _world(each, f"race-{key}", 300, clickable=each is run)
            _racing_belief(each, f"belief-{key}", f"The belief of {name}")
    with right:
        chart(beliefs.traces(run, {run.rival: rival}, own), "race-trace", "Both runs by query", HEIGHT)


def _racing_belief(run: Scene, key: str, label: str) -> None:
    """Maps, and long lists, leave room only for a strip."""
    problem = run.problem
    if not problem.unknown and (problem.inputs > 1 or len(problem.hypotheses) > 4):
        chart(beliefs.lettered(run), key, label, STRIP, fixed=True)
    else:
        chart(
            beliefs.probabilities(run),
            key,
            label,
            beliefs.height(run),
            fixed=not problem.unknown,
        )


def _choose_yourself(on: bool) -> None:
    STORE.change(lambda run: run.by_hand() if on else run.but(you_choose=False), replaces=on)


def _world(
    run: Scene, key: str, height: int, rivals: dict[str, Run] | None = None, clickable: bool = True
) -> None:
    def clicked(click: Click) -> None:
        if run.problem.inputs == 1:
            stepping.advance(STORE, lambda shown: shown.click((click.x,)))
        else:
            stepping.advance(
                STORE, lambda shown: shown.click((click.x, click.y), run_maps.columns(shown, click.panel))
            )

    figure = run_maps.world(run, rivals) if rivals else shared.figure(run_maps.world, run)
    chart(
        figure,
        key,
        "The hypotheses, the observations and the objectives",
        height,
        clicked if clickable and run.offers("click") else None,
    )


def _probe(run: Scene) -> None:
    """A slider for each input, or for a table of many inputs the number of a row."""
    problem, x = run.problem, why.point(run)
    points = run.study.candidates
    if problem.pool and len(x) > 1:
        row = int(np.abs(points[:, :20] - x[:20]).sum(axis=1).argmin()) + 1
        controls.number(
            "Row",
            (1, len(points), 1),
            row,
            lambda new: STORE.look(probe=tuple(points[new - 1].tolist()), probe_y=None),
            "probe",
        )
        return
    low, high = problem.shown_x(np.array([np.zeros(len(x)), np.ones(len(x))]))

    def move(i: int, value: float) -> None:
        moved = np.where(np.arange(len(x)) == i, problem.scaled_x(np.full(len(x), value)), x)
        STORE.look(probe=tuple(moved.tolist()), probe_y=None)

    for i, name in enumerate(problem.x_names):
        step = (high[i] - low[i]) / 200
        limits = (float(low[i]), float(high[i]), float(min(step, low[i]) if problem.axes.x.log else step))
        value = float(np.clip(problem.shown_x(x), low, high)[i])
        controls.slider(text.markdown(name), limits, value, partial(move, i), f"probe-{i}", format="%.4g")
