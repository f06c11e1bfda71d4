"""The posterior over one or two continuous hyperparameters."""

from typing import Any

import numpy as np

from amsel.figures import maps, style
from amsel.figures.style import Figure
from amsel.simulation import unknowns
from amsel.simulation.problems import GridProblem
from amsel.simulation.scene import Scene
from amsel.simulation.settings import PARAMETERS
from amsel.simulation.unknowns import Unknown

PEN = style.HYPOTHESES[0]


def density(run: Scene, probabilities: np.ndarray) -> Figure:
    problem, unknown = run.problem, run.problem.unknown
    assert isinstance(problem, GridProblem)
    masses = unknowns.marginals(unknown, probabilities)
    bounds = [each.interval(mass) for each, mass in zip(unknown, masses, strict=True)]
    true = [problem.true_settings[each.name] for each in unknown]
    if len(unknown) == 1:
        x, height = unknown[0].values, unknown[0].density(masses[0])
        top = 1.1 * height.max()
        traces = [
            style.band(
                bounds[0], np.zeros(2), np.full(2, top), PEN, 0.18, name="90% interval", showlegend=True
            ),
            style.line(x, height, "posterior", PEN),
            *([style.line(true * 2, [0, top], "truth", style.TRUTH, 2)] if run.truth_shown else []),
        ]
        y_axis = style.axis("density", range=[0, top], nticks=4)
    else:
        edges = [each.at(np.linspace(0, 1, each.cells + 1)) for each in unknown]
        joint = probabilities.reshape(unknown[0].cells, -1).T
        heat = {
            "type": "heatmap",
            "x": edges[0],
            "y": edges[1],
            "z": joint,
            "zmin": 0,
            "zmax": joint.max(),
            "name": "posterior",
        }
        traces = [
            heat | {"colorscale": maps.shades(PEN), "showscale": False},
            style.line(
                bounds[0][[0, 1, 1, 0, 0]], bounds[1][[0, 0, 1, 1, 0]], "90% intervals", style.INK, 1.5
            ),
            *(
                [style.dots(true[:1], true[1:], "truth", style.Pen("black", symbol="star"), 13)]
                if run.truth_shown
                else []
            ),
        ]
        y_axis = _axis(unknown[1])
    margin = {"l": 62, "r": 14, "t": 28, "b": 44}
    return style.figure(
        traces, str(unknown), xaxis=_axis(unknown[0]), yaxis=y_axis, margin=margin, showlegend=True
    )


def _axis(unknown: Unknown) -> dict[str, Any]:
    ticks = sorted({float(f"{value:.1g}") for value in np.geomspace(unknown.low, unknown.high, 5)})
    return style.axis(
        PARAMETERS[unknown.name].title,
        type="log",
        range=np.log10([unknown.low, unknown.high]),
        tickvals=ticks,
    )
