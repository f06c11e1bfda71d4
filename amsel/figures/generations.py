"""The figure of "Surrogate-assisted evolution"."""

import numpy as np

from amsel._util.lattices import lattice
from amsel.figures import maps, placeholders, style
from amsel.figures.maps import Panel
from amsel.figures.style import Figure, Pen, Trace
from amsel.lecture.optimize.evolution import Evolving
from amsel.lecture.optimize.functions import LANDSCAPES
from amsel.lecture.optimize.strategy import Generation, first_distribution

WHOLE = 5.0
KEPT = style.HYPOTHESES[3].colour


def landscapes(lesson: Evolving) -> Figure:
    """The truth beside the surrogate that this generation was judged by. A strategy's surrogate keeps its place
    through the generations that have none."""
    (function, best), last = LANDSCAPES[lesson.example], lesson.last
    mean, covariance = (last.mean, last.covariance) if last else first_distribution(2, lesson.seed)
    edge = maps.ellipse(mean, covariance)
    centre, reach = np.zeros(2), np.full(2, WHOLE)
    if lesson.follow and last:
        centre, reach = mean, np.full(2, 1.25 * np.abs(np.vstack([edge, last.points]) - mean).max())
    grid = centre + reach * (2 * lattice(41, 2) - 1)
    truth, limits = function(grid), np.c_[centre - reach, centre + reach].tolist()
    marks = [
        style.line(edge[:, 0], edge[:, 1], "search ellipse (95%)", style.INK, 2),
        style.dots([best], [best], "minimum", Pen(style.HYPOTHESES[1].colour, symbol="star"), 15),
        *(_offspring(last) if last else []),
    ]
    panels = [
        Panel("<b>Truth</b>, blue is low", [maps.relief(grid, truth, truth, "truth"), *marks], ranges=limits)
    ]
    if last and last.surrogate:
        guess, known = -last.surrogate.scorer("mean")(grid), last.surrogate.x
        surrogate = [
            maps.relief(grid, guess, truth, "surrogate"),
            style.dots(known[:, 0], known[:, 1], "training points", style.INK, 4, 0.7),
        ]
        panels.append(Panel("<b>Surrogate</b>, on the same levels", [*surrogate, *marks], ranges=limits))
    elif last and last.model:
        model = maps.relief(grid, last.model(grid), truth, "surrogate")
        panels.append(
            Panel("<b>Linear-quadratic surrogate</b>, on the same levels", [model, *marks], ranges=limits)
        )
    elif lesson.uses_surrogate:
        unused = "No surrogate in this generation: all offspring are evaluated."
        awaited = "The surrogate appears here once it has true values to learn from."
        panels.append(placeholders.panel(unused if last else awaited))
    figure = maps.figure([panels], f"{lesson.example} {limits}")
    figure["layout"]["margin"] |= {"l": 68}
    return figure


def _offspring(generation: Generation) -> list[Trace]:
    kept, evaluated = generation.kept, generation.evaluated
    groups = {
        "discarded": (~kept, Pen("black", symbol="x-thin-open"), 6),
        "ranked by the surrogate": (kept & ~evaluated, Pen(KEPT, symbol="diamond-open"), 9),
        "evaluated" if kept.all() else "pre-selected, evaluated": (evaluated, Pen(KEPT), 10),
        "parents": (generation.parents, Pen("black", symbol="circle-open"), 17),
    }
    points = generation.points
    return [
        style.dots(points[rows, 0], points[rows, 1], name, pen, size)
        for name, (rows, pen, size) in groups.items()
        if rows.any()
    ]
