"""A run along one axis: the hypotheses, and under them the objectives.

A table with several inputs is drawn as dots along their first principal component.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from amsel._util.checks import Array
from amsel.figures import beliefs, scored, style, text
from amsel.figures.log_axes import log_input_axis
from amsel.figures.scored import Score
from amsel.figures.studies import View, some
from amsel.figures.style import Figure, Trace
from amsel.measurements.scales import Scale
from amsel.simulation import samples, tour
from amsel.simulation.choosers import title_of
from amsel.simulation.run import Run
from amsel.simulation.scene import Scene


def objectives(run: Scene) -> list[str]:
    """The strategies whose scores are drawn."""
    if run.blind or not run.show_objectives or not run.offers("objectives") or not run.study.available.any():
        return []
    if run.view == "race" or run.tour:
        return [run.strategy]
    entropies = ["entropy", "entropy-equal"] if run.show_equal_weights else ["entropy"]
    return list(dict.fromkeys([*entropies, "maxce", run.strategy]))


def curves(run: Scene, rivals: Mapping[str, Run] | None = None) -> Figure:
    """`rivals` are runs by other strategies, whose queries are marked under their objectives."""
    problem, view = run.problem, _view(run)
    racing = run.view == "race"
    predictions = view.average() if problem.unknown else view.hypotheses(_names(run), beliefs.pens(run))
    asking = tour.asking(run)
    scoring, when = (view, "next") if asking is run else (_view(asking), "it chose")
    scores = [
        _with_queries(scoring.score(name, run.alpha, name == run.strategy, when), (rivals or {}).get(name))
        for name in objectives(run)
    ]
    x_axis, y_axis = _x_axis(run, view), _y_axis(run)
    # In a race the bars below give the colours.
    layout: dict[str, Any] = {"showlegend": not racing, "margin": {"l": 68, "r": 12, "t": 4, "b": 42}}
    figure = scored.figure(
        [*predictions, *_samples(run), *_truth(run, view.x), _observations(run), *_slips(run)],
        [_placed(score, _x_scale(run)) for score in scores],
        x_axis,
        y_axis,
        f"{run.preset} {x_axis['title']['text']} {y_axis['title']['text']}",
        0.13 if racing else 0.048 if len(scores) > 1 else 0.07,
        None if racing else 0.665 if len(scores) > 1 else 0.72,
        **layout,
    )
    figure["layout"]["legend"] |= {"yref": "container", "yanchor": "top"}  # which wastes no room above it
    if run.stop_has("next query") and problem.is_curve:
        x = problem.shown_x(asking.study.ask(run.strategy, run.alpha).x)[0]
        figure["layout"]["shapes"] = [style.upright(x, 0, style.INK) | {"opacity": 0.45}]
    return figure


def _x_scale(run: Scene) -> Scale:
    """A principal component has no log scale."""
    return run.scaled.scaling.inputs[0] if len(run.problem.x_names) == 1 else Scale()


def _x_axis(run: Scene, view: View) -> dict[str, Any]:
    names = run.problem.x_names
    title = text.plot(f"first principal component of {len(names)} inputs" if view.scattered else names[0])
    if _x_scale(run).is_log:
        return log_input_axis(title, _x_scale(run), view.positions) | {"hoverformat": ".4~g"}
    return scored.along(view.positions, title, run.problem.axes.x.log)


def _y_axis(run: Scene) -> dict[str, Any]:
    """Its range stays steady from step to step."""
    problem, pool = run.scaled, run.problem.pool
    title = text.plot(problem.y_name, 34)
    if pool and problem.families and not problem.labels:  # a family's band can be far wider than the table
        if problem.scaling.target.is_log and pool.y.min() > 0:  # a log axis would hide a row at 0 or below
            return style.log_axis(f"{title} (log scale)") | {"range": _with_room(np.log10(pool.y))}
        return style.axis(title, range=_with_room(pool.y))
    steady: dict[str, Any] = {
        "include": problem.shown_y(np.array([-0.05, 1.12] if problem.labels else [-2.2, 2.2]))
    }
    if problem.has_formulas and not problem.labels:  # a prior's band can be far wider than any answer
        seen = problem.shown_y(
            np.r_[-2.6, 2.6, 1.1 * run.study.y, 1.1 * problem.true_values * run.truth_shown]
        )
        steady |= {"clipmin": seen.min(), "clipmax": seen.max()}
    return style.axis(title, autorangeoptions=steady)


def _with_room(values: Array) -> list[float]:
    room = 0.25 * (np.ptp(values) or 1.0)
    return [values.min() - room, values.max() + room]


def _placed(score: Score, scale: Scale) -> Score:
    """With an x of 0 moved to where a log axis has it."""
    if not scale.zero:
        return score
    traces = [trace | {"x": scale.placed(trace["x"])} for trace in score.traces]
    return replace(score, traces=traces, best=scale.zero if score.best == 0 else score.best)


def apart(run: Scene) -> Figure:
    """A panel for each hypothesis, with nothing but its samples and the observations."""
    problem, traces, notes = run.problem, [], []
    x = problem.shown_x(samples.POINTS[:, 0])
    each = zip(_names(run), beliefs.pens(run), samples.samples(run), strict=True)
    for index, (name, pen, drawn) in enumerate(each):
        lines = style.thin_lines(x, problem.shown_y(drawn), name, pen, 0.9, **style.panel(index))
        lines["line"]["width"] = 2
        traces += [lines, _observations(run) | style.panel(index)]
        notes.append(style.heading(f"<b>{name}</b>", index) | {"font": {"size": 16}})
    y_axis = style.axis(text.plot(problem.y_name, 34), range=problem.shown_y(np.array([-3.2, 3.2])), nticks=4)
    x_axis = scored.along(x, text.plot(problem.x_names[0]), problem.axes.x.log)
    panels = style.stacked(x_axis, [y_axis] * len(notes), [1] * len(notes), 0.07)
    return style.figure(traces, "apart", **panels, annotations=notes, showlegend=False)


def _names(run: Scene) -> list[str]:
    return [text.plot(name) for name in run.problem.names]


def _view(run: Scene) -> View:
    problem, study, pool = run.scaled, run.study, run.problem.pool
    if not pool:
        x = problem.shown_x(study.candidates)[:, 0]
        return View(
            study, x, x, shown_y=problem.shown_y, x_name=problem.axes.x.name, x_unit=problem.axes.x.unit
        )
    if len(pool.x_names) == 1:
        grid = np.linspace(0, 1, 201)[:, None]
        x = _x_scale(run).placed(problem.shown_x(grid)[:, 0])
        return View(study, pool.position, x, grid, problem.shown_y, is_table=True)
    rows = slice(None, None, len(pool.y) // 500 + 1)
    return View(study, pool.position, pool.position[rows], study.candidates[rows], problem.shown_y)


def _with_queries(score: Score, rival: Run | None) -> Score:
    if rival is None:
        return score
    asked = rival.problem.shown_x(np.array([seen.x[0] for seen in rival.queries])).tolist()
    marks = style.dots(asked, [0] * len(asked), "queries", style.Pen("black", symbol="triangle-up"), 11)
    heading = f"{score.heading} · ▲ from the start, its {len(asked)} queries visit {len(set(asked))} x"
    return replace(score, heading=heading, traces=[*score.traces, marks])


def _samples(run: Scene) -> list[Trace]:
    """One trace a hypothesis."""
    problem, traces = run.problem, []
    if not (run.show_samples and problem.is_curve) or run.view == "race":
        return []
    x = problem.shown_x(samples.POINTS[:, 0])
    for name, pen, curves in zip(_names(run), beliefs.pens(run), samples.samples(run), strict=True):
        hidden = {"legendgroup": name, "showlegend": False}
        traces.append(style.thin_lines(x, problem.shown_y(curves), f"samples of {name}", pen, 0.45, **hidden))
    return [*traces, style.line([None], [None], "sample curves", style.Pen(style.GREY), 1)]


def _truth(run: Scene, x: Array) -> list[Trace]:
    pool = run.problem.pool
    if not run.truth_shown:
        return []
    if not pool:
        return [style.line(x, run.problem.shown_y(run.problem.true_values), "truth", style.TRUTH, 2)]
    x, y = _rows(run, some(np.flatnonzero(run.study.available)))
    return [style.dots(x, y, "unrevealed rows", style.Pen(style.GREY), 5, 0.45)]


def _rows(run: Scene, rows: Any) -> tuple[Array, Array]:
    """Where these rows of the table are drawn."""
    pool = run.problem.pool
    assert pool
    return _x_scale(run).placed(pool.position[rows]), pool.y[rows]


def _slips(run: Scene) -> list[Trace]:
    """A cross over each observation that is left out."""
    if not run.slips:
        return []
    return [style.dots(*_rows(run, run.slips), "slip, left out", style.SUSPECT, 17, hoverinfo="skip")]


def _observations(run: Scene) -> Trace:
    problem, study = run.problem, run.study
    observations = run.queries if problem.pool else study.observations
    if problem.pool:
        x, y = _rows(run, [seen.index for seen in observations])
    else:
        x, y = problem.shown_x(study.x)[:, 0], problem.shown_y(study.y)
    return style.dots(
        x,
        y,
        "observations",
        style.INK,
        [9] * (len(observations) - 1) + [13],
        showlegend=False,  # each is numbered
        mode="markers+text",
        text=["start"] * len(problem.start) + [str(number) for number in range(1, run.count + 1)],
        textposition="top center",
        textfont={"size": 12},
        customdata=[text.plot(title_of(seen.by)) for seen in observations],
        hovertemplate="%{text}: (%{x:.4g}, %{y:.4g})<br>%{customdata}<extra></extra>",
    )
