"""The figures of "Compare strategies"."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from amsel import compare, strategies
from amsel.compare import Finished, Setup
from amsel.narration import chooser
from amsel.summaries import estimate, stack
from amsel.ui import many_runs, style
from amsel.ui.style import Figure


def by_query(setup: Setup, finished: Finished) -> Figure:
    looks = {method: (chooser(method), _pen(method, finished)) for method in finished}
    axes = {"entropy": style.axis("model entropy (nats)", range=[0, 1.03 * np.log(len(setup.problem.names))])}
    if compare.knows_truth(finished) or (not finished and any(setup.problem.matches)):
        axes["p_true"] = style.axis("p(true)", range=[0, 1.02], tickformat=".0%")
    if setup.problem.labels:
        axes["accuracy"] = style.axis("accuracy", range=[0.4, 1])
    else:
        axes["mse"] = style.log_axis("MSE (y's unit², log scale)")
    return many_runs.curves(finished, looks, axes, "queries", setup.queries)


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
        traces.append(style.dots([x.mean], [y.mean], chooser(method), mark, 14) | bars)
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
    strategy = strategies.from_label(method)[0]
    alike = [each for each in methods if strategies.from_label(each)[0] == strategy]
    pen = style.STRATEGIES[strategy]
    return pen if len(alike) == 1 else replace(style.HYPOTHESES[alike.index(method)], colour=pen.colour)
