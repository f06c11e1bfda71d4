"""A formula's prior as curves, and its parameters' posterior as histograms."""

from typing import Any

import numpy as np

from amsel._util.checks import Array
from amsel.figures import style, text
from amsel.figures.style import Figure, Pen
from amsel.formulas import Formula, marginals
from amsel.formulas.posterior import FormulaPosterior
from amsel.formulas.priors import Interval

CURVES = 30


def prior_curves(
    formula: Formula,
    inputs: tuple[str, ...],
    points: Array,
    x_axis: dict[str, Any],
    y_axis: dict[str, Any],
    pen: Pen,
    along: int = 0,
) -> Figure:
    """Along one column of `points`. The curves keep their random numbers while the ranges change."""
    model = formula.bind(inputs, formula.noise is None)
    z = np.random.default_rng(0).standard_normal((CURVES, len(model.unknown)))
    curves = model.curves(model.parameters(z), points)
    lines = style.thin_lines(points[:, along], curves, "prior", pen, 0.5)
    ticks = {"dtick": 1} if x_axis.get("type") == "log" else {"nticks": 4}
    return style.figure(
        [lines],
        xaxis=x_axis | ticks,
        yaxis=y_axis,
        showlegend=False,
        margin={"l": 48, "r": 4, "t": 4, "b": 40},
    )


def posterior(fit: FormulaPosterior, name: str, pen: Pen) -> Figure:
    sample = marginals.shown(fit, name)
    prior, values = fit.formula.priors[name], fit.formula.parameters(sample.z)[name][:, 0]
    low, high = np.quantile(values, [0.001, 0.999], weights=sample.weights, method="inverted_cdf")
    log = isinstance(prior, Interval) and prior.log and 0 < 10 * low < high
    edges = (np.geomspace if log else np.linspace)(low, high, 21)
    mass = np.histogram(values, edges, weights=sample.weights)[0]
    steps = style.line(
        edges, np.r_[mass, mass[-1]], "posterior", Pen(pen.colour), fill="tozeroy", fillcolor=pen.tint(0.3)
    )
    steps["line"]["shape"] = "hv"
    return style.figure(
        [steps],
        xaxis=(style.log_axis if log else style.axis)(text.plot(name, 24)),
        yaxis=style.axis("probability", tickformat=".0%", nticks=3),
        showlegend=False,
        margin={"l": 56, "r": 12, "t": 4, "b": 40},
    )
