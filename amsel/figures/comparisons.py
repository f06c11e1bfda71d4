"""The figures of "Compare strategies"."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from amsel.comparison import trials
from amsel.comparison.runner import Outcome
from amsel.comparison.summaries import estimate, stack
from amsel.comparison.trials import Finished, Setup
from amsel.figures import placeholders, style, text
from amsel.figures.style import Figure, Pen
from amsel.simulation.choosers import from_label, title_of


def by_query(setup: Setup, finished: Finished) -> Figure:
    if not finished:
        return placeholders.figure("Each strategy's curves will be drawn here as its runs finish.")
    looks = {method: (title_of(method), _pen(method, finished)) for method in finished}
    axes = {
        "entropy": style.axis(
            f"model {text.term('entropy')} ({text.term('nats')})",
            range=[0, 1.03 * np.log(len(setup.problem.names))],
        )
    }
    if trials.knows_truth(finished):
        axes["p_true"] = style.axis(text.term("p(true)"), range=[0, 1.02], tickformat=".0%")
    if setup.problem.labels:
        axes["accuracy"] = style.axis("accuracy", range=[0.4, 1])
    else:
        axes["mse"] = style.log_axis(text.term("MSE") + " (y's unit², log scale)")
    return curves(finished, looks, axes, "queries", setup.queries)


def sweep(setup: Setup, finished: Finished) -> Figure:
    """Identification against prediction, for Mix at each α."""
    traces, means = [], []
    for (method, runs), pen in zip(finished.items(), style.HYPOTHESES, strict=False):
        x, y = (estimate(stack(runs, metric).mean(axis=1)) for metric in ("entropy", setup.error))
        bars = {
            f"error_{k}": {"array": np.nan_to_num([e.margin]), "thickness": 1}
            for k, e in (("x", x), ("y", y))
        }
        mark = style.Pen(style.STRATEGIES["mix"].colour, symbol=pen.symbol)
        traces.append(style.dots([x.mean], [y.mean], title_of(method), mark, 14) | bars)
        means.append([x.mean, y.mean])
    error = "accuracy (higher is better)" if setup.problem.labels else "MSE (lower is better)"
    floor = {"autorangeoptions": {"clipmin": 0}}
    return style.figure(
        [
            style.line(
                [m[0] for m in means],
                [m[1] for m in means],
                "Mix",
                style.STRATEGIES["mix"],
                1,
                showlegend=False,
            ),
            *traces,
        ],
        xaxis=style.axis("identification: mean model entropy (nats, lower is better)", **floor),
        yaxis=style.axis(f"mean {error}", **floor),
    )


def _pen(method: str, methods: Iterable[str]) -> style.Pen:
    """Mix at several α keeps its colour, and differs by dash."""
    strategy = from_label(method)[0]
    alike = [each for each in methods if from_label(each)[0] == strategy]
    pen = style.STRATEGIES[strategy]
    return pen if len(alike) == 1 else replace(style.HYPOTHESES[alike.index(method)], colour=pen.colour)


def curves(
    finished: Mapping[str, Sequence[Outcome]],
    looks: Mapping[str, tuple[str, Pen]],
    axes: Mapping[str, dict[str, Any]],
    steps: str,
    last: int,
    stride: int = 1,
) -> Figure:
    """A panel for each metric of `axes`: each method's mean, and its 95% interval, up to step `last`. Values are
    `stride` steps apart."""
    traces, layout = [], {}
    x_axis = style.step_axis(steps, last, 1) | {"range": [1, max(last, 2)]}
    if last <= 6:
        x_axis["dtick"] = 1
    for index, (metric, span) in enumerate(zip(axes, style.spans([1] * len(axes), 0.08), strict=True)):
        where = style.panel(index, own_x=True)
        traces.append(
            style.line([], [], "", style.INK, showlegend=False, **where)
        )  # draws the axes while empty
        for method, runs in finished.items():
            (name, pen), mean = looks[method], estimate(stack(runs, metric))
            x, shared = np.arange(1.0, len(mean.mean) + 1) * stride, {"legendgroup": method, **where}
            if mean.runs > 1:
                floor = mean.mean / 5 if axes[metric].get("type") == "log" else min(mean.mean.min(), 0)
                known = np.isfinite(mean.high)
                traces.append(
                    style.band(x[known], np.maximum(mean.low, floor)[known], mean.high[known], pen, **shared)
                )
            drawn = style.trail if len(x) == 1 else style.line
            traces.append(drawn(x, mean.mean, name, pen, showlegend=not index, **shared))
        layout[style.axis_name("x", index)] = x_axis | {"domain": span, "anchor": where["yaxis"]}
        layout[style.axis_name("y", index)] = axes[metric] | {"anchor": where["xaxis"]}
    return style.figure(traces, f"{list(axes)} {last}", **layout)
