"""A run along one axis: the hypotheses, and under them the objectives.

A table with several inputs is drawn as dots along their first principal component.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from amsel.belief import Z95
from amsel.checks import Array
from amsel.narration import chooser
from amsel.run import Run
from amsel.strategies import STRATEGIES
from amsel.ui import belief_figures, style, text
from amsel.ui.style import Figure, Trace

MOST_DOTS = 2000


def objectives(run: Run) -> list[str]:
    """The strategies whose scores are drawn."""
    if run.blind or not run.show_objectives:
        return []
    if run.view == "race":
        return [run.strategy]
    return list(
        dict.fromkeys(["entropy", *["entropy-equal"] * run.show_equal_weights, "maxce", run.strategy])
    )


def curves(run: Run, rivals: Mapping[str, Run] | None = None) -> Figure:
    """`rivals` are runs by other strategies, whose queries are marked under their objectives."""
    problem, study = run.problem, run.study
    x, grid = _axis(run)
    scattered = len(problem.x_names) > 1
    traces = [*_hypotheses(run, x, grid), *_truth(run, x), _observations(run)]
    x_name = (
        f"first principal component of {len(problem.x_names)} inputs" if scattered else problem.x_names[0]
    )
    y_name = problem.pool.y_name if problem.pool else "p(class 1)" if problem.labels else "y"
    steady = {"include": problem.shown_y(np.array([-0.05, 1.12] if problem.labels else [-2.2, 2.2]))}
    axes, shapes, notes = [style.axis(text.plot(y_name, 34), autorangeoptions=steady)], [], []
    for index, name in enumerate(objectives(run), 1):
        strategy, pen, where = STRATEGIES[name], style.STRATEGIES[name], style.panel(index)
        axes.append(
            style.axis(
                strategy.unit, nticks=4, rangemode="normal" if name in ("mix", "uncertainty") else "tozero"
            )
        )
        if name == "random":
            traces.append(_random_scores(run) | where)
        else:
            scores = study.scores(name, run.alpha, at=grid)
            draw = _specks if scattered else style.line
            traces.append(draw(x, scores, strategy.title, pen, showlegend=False, **where))
        label = f"<b>{strategy.title}</b>"
        if study.available.any():
            at = _positions(run)[best := study.ask(name, run.alpha).index]
            shapes.append(style.upright(at, index, pen))
            label += f" · next: row {best + 1}" if scattered else f" · next x = {at:.6g}"
            if name == run.strategy:
                shapes.append(style.upright(at, 0, pen) | {"opacity": 0.45})
        if rivals and name in rivals:
            asked = [seen.x[0] for seen in rivals[name].queries]
            mark = style.Pen("black", symbol="triangle-up")
            traces.append(style.dots(asked, [0] * len(asked), "queries", mark, 11, showlegend=False, **where))
            label += f" · ▲ from the start, its {len(asked)} queries visit {len(set(asked))} x"
        notes.append(style.heading(label, index))
    margin = 0.012 * np.ptp(x)
    x_axis = style.axis(
        text.plot(x_name), range=[_positions(run).min() - margin, _positions(run).max() + margin]
    )
    gap = 0.13 if run.view == "race" else 0.065 if len(axes) > 2 else 0.08
    layout = style.stacked(x_axis, axes, [3.5] + [1] * (len(axes) - 1), gap)
    layout["showlegend"] = run.view != "race"  # the bars below give the colours
    if run.view == "race":
        layout["margin"] = {"l": 68, "r": 12, "t": 4, "b": 40}
    return style.figure(traces, f"{run.preset} {x_name} {y_name}", **layout, shapes=shapes, annotations=notes)


def _axis(run: Run) -> tuple[Array, Array | None]:
    """Where to draw, and the points to predict at there (None: the candidates)."""
    problem = run.problem
    if not problem.pool:
        return _positions(run), None
    if len(problem.x_names) == 1:
        grid = np.linspace(0, 1, 201)[:, None]
        return problem.shown_x(grid)[:, 0], grid
    rows = slice(None, None, len(problem.pool.y) // 500 + 1)
    return _positions(run)[rows], run.study.candidates[rows]


def _positions(run: Run) -> Array:
    """Of the candidates."""
    return run.problem.pool.position if run.problem.pool else run.study.candidates[:, 0]


def _specks(x: Array, y: Array, name: str, pen: style.Pen, **more: Any) -> Trace:
    return style.dots(x, y, name, pen, 4, 0.8, **more)


def _hypotheses(run: Run, x: Array, grid: Array | None) -> list[Trace]:
    problem, forecast = run.problem, run.study.predict(grid)
    if problem.unknown:
        pen = style.HYPOTHESES[0]
        band = style.band(x, *forecast.interval(), pen, 0.2, name="95% band, with noise", showlegend=True)
        return [band, style.line(x, forecast.average, "averaged prediction", pen)]
    if problem.labels or len(problem.x_names) > 1:
        draw = style.line if problem.labels else _specks
        each = zip(problem.models, belief_figures.pens(run), problem.shown_y(forecast.expected), strict=True)
        return [draw(x, expected, model.letter, pen) for model, pen, expected in each]
    bands, means = [], []
    for model, pen, mean, sd in zip(
        problem.models, belief_figures.pens(run), forecast.mean, forecast.sd, strict=True
    ):
        low, high = problem.shown_y(mean - Z95 * sd), problem.shown_y(mean + Z95 * sd)
        bands.append(
            style.band(x, low, high, pen, 0.16 if len(problem.models) < 4 else 0.08, legendgroup=model.letter)
        )
        means.append(style.line(x, problem.shown_y(mean), model.letter, pen, legendgroup=model.letter))
    key = style.dots([None], [None], "95% band, with noise", style.Pen(style.GREY, symbol="square"), 14, 0.35)
    return [*bands, *means, key]


def _truth(run: Run, x: Array) -> list[Trace]:
    pool = run.problem.pool
    if not run.truth_shown:
        return []
    if not pool:
        return [style.line(x, run.problem.true_values, "truth", style.TRUTH, 2)]
    rows = _some(np.flatnonzero(run.study.available))
    return [style.dots(pool.position[rows], pool.y[rows], "unrevealed rows", style.Pen(style.GREY), 5, 0.45)]


def _observations(run: Run) -> Trace:
    problem, study = run.problem, run.study
    count = len(study.observations)
    return style.dots(
        problem.pool.position[[seen.index or 0 for seen in study.observations]]
        if problem.pool
        else study.x[:, 0],
        problem.shown_y(study.y),
        "observations",
        style.INK,
        [9] * (count - 1) + [13],
        mode="markers+text",
        text=["start"] * len(problem.start) + [str(number) for number in range(1, run.count + 1)],
        textposition="top center",
        textfont={"size": 12},
        customdata=[text.plot(chooser(seen.by)) for seen in study.observations],
        hovertemplate="%{text}: (%{x:.4g}, %{y:.4g})<br>%{customdata}<extra></extra>",
    )


def _random_scores(run: Run) -> Trace:
    rows = _some(np.flatnonzero(run.study.available))
    scores = run.study.scores("random")[rows]
    return _specks(_positions(run)[rows], scores, "Random", style.STRATEGIES["random"], showlegend=False)


def _some(rows: np.ndarray) -> np.ndarray:
    return rows[:: len(rows) // MOST_DOTS + 1]
