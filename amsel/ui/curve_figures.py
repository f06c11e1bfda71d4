"""A run with one input: the hypotheses, and under them the objectives on the same x axis."""

from collections.abc import Mapping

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
    return list(
        dict.fromkeys(["entropy", *["entropy-equal"] * run.show_equal_weights, "maxce", run.strategy])
    )


def curves(run: Run, rivals: Mapping[str, Run] | None = None) -> Figure:
    """`rivals` are runs by other strategies, whose queries are marked under their objectives."""
    problem, study = run.problem, run.study
    grid = np.linspace(0, 1, 201)[:, None] if problem.pool else None
    x = problem.shown_x(study.candidates if grid is None else grid)[:, 0]
    traces = [*_hypotheses(run, x, grid), *_truth(run, x), _observations(run)]
    x_name, y_name = (problem.pool.x_names[0], problem.pool.y_name) if problem.pool else ("x", "y")
    steady = {"include": problem.shown_y(np.array([-2.2, 2.2]))}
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
            traces.append(style.line(x, scores, strategy.title, pen, showlegend=False, **where))
        label = f"<b>{strategy.title}</b>"
        if study.available.any():
            at = problem.shown_x(study.ask(name, run.alpha).x)[0]
            shapes.append(style.upright(at, index, pen))
            label += f" · {'best unrevealed row:' if problem.pool else 'next'} x = {at:.6g}"
            if name == run.strategy:
                shapes.append(style.upright(at, 0, pen) | {"opacity": 0.45})
        if rivals and name in rivals:
            asked = [seen.x[0] for seen in rivals[name].queries]
            mark = style.Pen("black", symbol="triangle-up")
            traces.append(style.dots(asked, [0] * len(asked), "queries", mark, 11, showlegend=False, **where))
            label += f" · ▲ from the start, its {len(asked)} queries visit {len(set(asked))} x"
        notes.append(
            style.note(
                label,
                0,
                1,
                "paper",
                f"{where['yaxis']} domain",
                xanchor="left",
                yanchor="bottom",
                borderpad=0,
            )
        )
    margin = 0.012 * np.ptp(x)
    x_axis = style.axis(text.plot(x_name), range=[x[0] - margin, x[-1] + margin])
    layout = style.stacked(x_axis, axes, [3.5] + [1] * (len(axes) - 1), 0.055)
    return style.figure(traces, f"{run.preset} {x_name} {y_name}", **layout, shapes=shapes, annotations=notes)


def _hypotheses(run: Run, x: Array, grid: Array | None) -> list[Trace]:
    problem, forecast = run.problem, run.study.predict(grid)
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
    if not run.show_truth:
        return []
    if not pool:
        return [style.line(x, run.problem.true_values, "truth", style.TRUTH, 2)]
    rows = _some(np.flatnonzero(run.study.available))
    return [style.dots(pool.x[rows, 0], pool.y[rows], "unrevealed rows", style.Pen(style.GREY), 5, 0.45)]


def _observations(run: Run) -> Trace:
    problem, study = run.problem, run.study
    count = len(study.observations)
    return style.dots(
        problem.shown_x(study.x)[:, 0],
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
    x = run.problem.shown_x(run.study.candidates[rows])[:, 0]
    return style.dots(
        x, run.study.scores("random")[rows], "Random", style.STRATEGIES["random"], 4, 0.8, showlegend=False
    )


def _some(rows: np.ndarray) -> np.ndarray:
    return rows[:: len(rows) // MOST_DOTS + 1]
