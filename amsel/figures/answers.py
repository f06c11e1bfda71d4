"""The figure of "Why here?": four panels over the answers that a query could get."""

from typing import Any

import numpy as np

from amsel.figures import beliefs, style, text
from amsel.figures.style import Figure, Pen, Trace
from amsel.simulation import why
from amsel.simulation.scene import Scene
from amsel.strategies import STRATEGIES

_DIRECTIONS = {"entropy": "(after ‖ before)", "maxce": "(before ‖ after)"}


def answers(run: Scene, y: float, ends: tuple[float, float]) -> Figure:
    """`y` is the imagined answer, and `ends` are those of the axis."""
    problem, every, at = run.problem, why.every_answer(run), why.point(run)

    def drawn(values: Any, name: str, pen: Pen, index: int, **more: Any) -> Trace:
        shared = {"legendgroup": name, "showlegend": not index, **style.panel(index)}
        if problem.labels:
            return {
                "type": "bar",
                "x": every.y,
                "y": values,
                "name": name,
                "marker": {"color": pen.colour},
                **shared,
            }
        return style.line(every.y, values, name, pen, 2, **shared, **more)

    log_after = every.log_after
    if problem.labels:
        log_after = np.hstack([why.told(run, label).log_after for label in (0.0, 1.0)])
    traces = []
    for i, name, pen in _shown(run):
        traces += [
            drawn(np.exp(every.log_density[i]), name, pen, 0),
            drawn(np.exp(log_after[i]), name, pen, 1),
        ]
    traces.append(drawn(every.averaged, "averaged, q", style.TRUTH, 0))
    titles = [
        "" if problem.unknown or len(problem.names) > 5 else "Predictions",  # a long legend needs its room
        "The belief that each answer would leave" + (" (3 typical cells)" if problem.unknown else ""),
    ]
    if problem.families or problem.has_formulas:
        titles[1] = "Belief after each answer. Lines: the scores' one-Gaussian approximation. Dots: real"
        traces += _real_belief(run)
    for index, (name, values) in enumerate(every.integrands.items(), 2):
        pen, score = style.STRATEGIES[name], run.study.scores(name, at=[at])[0]
        traces.append(
            drawn(
                values,
                STRATEGIES[name].title,
                Pen(pen.colour),
                index,
                fill="tozeroy",
                fillcolor=pen.tint(0.3),
            )
        )
        total = "sum" if problem.labels else "area"
        integrand = f"q × {text.term('KL')}{_DIRECTIONS[name]}"
        titles.append(f"<b>{text.term(STRATEGIES[name].title)}</b>: {integrand}, {total} = {score:.3g} nats")
    is_log = run.scaled.scaling.target.is_log
    if problem.labels:
        units = ["chance", "belief", "nats", "nats"]
    else:
        per_y = "nats / ln y" if is_log else "nats / y"
        units = ["density", "belief", per_y, per_y]
    axes = [style.axis(unit, nticks=3, rangemode="tozero") for unit in units]
    name = "y" if problem.labels else text.plot(problem.y_name)
    title = f"the answer {name} at {text.plot(why.where(run))}"
    if problem.labels:
        x_axis = style.axis(title, tickvals=[0, 1])
    elif is_log:
        x_axis = style.log_axis(f"{title} (log scale)") | {"range": np.log10(ends)}
    else:
        x_axis = style.axis(title, range=ends)
    return style.figure(
        traces,
        str(at),
        **style.stacked(x_axis, axes, [1.3, 1.3, 1, 1], 0.075),
        shapes=[style.upright(y, index, style.INK) | {"opacity": 0.5} for index in range(4)],
        annotations=[style.heading(title, index) for index, title in enumerate(titles)],
        margin={"l": 68, "r": 12, "t": 26, "b": 44},
        legend={
            "orientation": "h",
            "x": 1,
            "xanchor": "right",
            "y": 1,
            "yanchor": "bottom",
            "tracegroupgap": 0,
        },
    )


def _real_belief(run: Scene) -> list[Trace]:
    """A dot for each hypothesis, at the imagined answer."""
    answer = why.imagined(run)
    shared = {"showlegend": False, "cliponaxis": False, **style.panel(1)}
    return [
        style.dots(answer.y, np.exp(answer.log_after[i]), f"{name}, real", pen, legendgroup=name, **shared)
        for i, name, pen in _shown(run)
    ]


def _shown(run: Scene) -> list[tuple[int, str, Pen]]:
    """Every hypothesis, or of a grid those at the posterior's 10%, 50% and 90%."""
    problem = run.problem
    if not problem.unknown:
        return [(i, text.plot(problem.names[i], 24), pen) for i, pen in enumerate(beliefs.pens(run))]
    cells = np.unique(np.searchsorted(np.cumsum(run.study.probabilities), [0.1, 0.5, 0.9]))
    return [(int(i), problem.names[i], pen) for i, pen in zip(cells, style.HYPOTHESES, strict=False)]
