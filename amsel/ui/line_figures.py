"""A prediction over one input, and under it the scores on the same axis."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from amsel.checks import Array
from amsel.lesson import coordinate, decimals
from amsel.ui import style
from amsel.ui.style import Figure, Pen, Trace


@dataclass(frozen=True, eq=False)
class Score:
    """`best` is the x that it would ask for next; that of the `active` one is marked on the prediction too."""

    title: str
    values: Array
    pen: Pen
    best: float | None
    unit: str
    active: bool = True


def figure(
    x: Array,
    traces: list[Trace],
    scores: Sequence[Score],
    revision: str,
    names: tuple[str, str] = ("x", "y"),
    **y_axis: Any,
) -> Figure:
    axes, shapes, notes = [style.axis(names[1], **y_axis)], [], []
    span = float(np.ptp(x))
    for index, score in enumerate(scores, 1):
        traces = [
            *traces,
            style.line(x, score.values, score.title, score.pen, showlegend=False, **style.panel(index)),
        ]
        axes.append(style.axis(score.unit, nticks=4, rangemode="tozero"))
        coming = "" if score.best is None else f" · next x = {coordinate(score.best, span)}"
        notes.append(style.heading(score.title + coming, index))
        if score.best is not None:
            shapes.append(style.upright(score.best, index, score.pen))
            shapes += [style.upright(score.best, 0, score.pen) | {"opacity": 0.45}] * score.active
    margin = 0.015 * span
    x_axis = style.axis(names[0], range=[x[0] - margin, x[-1] + margin], hoverformat=hover_format(span))
    layout = style.stacked(x_axis, axes, [3.2] + [1] * len(scores), 0.065)
    return style.figure(traces, revision, **layout, shapes=shapes, annotations=notes)


def hover_format(span: float) -> str:
    """Plotly's format for a position in a range this wide."""
    return f".{max(decimals(span), 0)}~f"


def observations(x: Array, y: Array) -> Trace:
    """The last one is larger."""
    return style.dots(x, y, "observations", style.INK, [8] * (len(y) - 1) + [13])
