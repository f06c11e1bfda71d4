"""The figures of "Compare strategies"."""

import numpy as np

from amsel import compare, strategies
from amsel.compare import Finished, Setup
from amsel.narration import chooser
from amsel.summaries import estimate, stack
from amsel.ui import many_runs, style
from amsel.ui.style import Figure


def by_query(setup: Setup, finished: Finished) -> Figure:
    looks = {
        method: (chooser(method), style.STRATEGIES[strategies.from_label(method)[0]]) for method in finished
    }
    axes = {"entropy": style.axis("model entropy (nats)", range=[0, 1.03 * np.log(len(setup.problem.names))])}
    if compare.knows_truth(finished) or (not finished and any(setup.problem.matches)):
        axes["p_true"] = style.axis("p(true)", range=[0, 1.02], tickformat=".0%")
    if setup.problem.labels:
        axes["accuracy"] = style.axis("accuracy", range=[0.4, 1], tickformat=".0%")
    else:
        axes["mse"] = style.axis(
            "MSE (y's unit², log scale)", type="log", dtick="D2", minorloglabels="complete", minexponent=6
        )
    return many_runs.curves(finished, looks, axes, "queries", setup.queries)


def sweep(setup: Setup, finished: Finished) -> Figure:
    """Identification against prediction, for Mix at each α."""
    x, y = (
        [estimate(stack(runs, m).mean(axis=1)) for runs in finished.values()]
        for m in ("entropy", setup.error)
    )
    bars = {
        f"error_{letter}": {"array": np.nan_to_num([e.margin for e in each]), "thickness": 1}
        for letter, each in (("x", x), ("y", y))
    }
    trail = style.trail([e.mean for e in x], [e.mean for e in y], "Mix", style.STRATEGIES["mix"], **bars)
    names = [f"α = {strategies.from_label(method)[1]:g} " for method in finished]
    error = "accuracy (higher is better)" if setup.problem.labels else "MSE (lower is better)"
    return style.figure(
        [trail | {"mode": "lines+markers+text", "text": names, "textposition": "top right"}],
        xaxis=style.axis("identification: mean model entropy (nats, lower is better)"),
        yaxis=style.axis(f"mean {error}"),
    )
