"""A prediction along one input, and under it the scores on the same axis. Every such figure is built here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from amsel._util.checks import Array
from amsel._util.words import coordinate, decimals
from amsel.figures import style
from amsel.figures.style import Figure, Pen, Trace


@dataclass(frozen=True, eq=False)
class Score:
    """A panel under the prediction. `best` is the x that it would ask for next; that of an `active` one is marked on
    the prediction too."""

    heading: str
    traces: Sequence[Trace]
    pen: Pen
    best: Any
    unit: str
    active: bool = True
    from_zero: bool = True

    @classmethod
    def curve(
        cls,
        title: str,
        x: Array,
        values: Array,
        pen: Pen,
        best: float | None,
        unit: str,
        active: bool = True,
        input_name: str = "x",
    ) -> "Score":
        coming = "" if best is None else f" · next {input_name} = {coordinate(best, float(np.ptp(x)))}"
        return cls(title + coming, [style.line(x, values, title, pen)], pen, best, unit, active)


def figure(
    traces: Sequence[Trace],
    scores: Sequence[Score],
    x_axis: dict[str, Any],
    y_axis: dict[str, Any],
    revision: str,
    gap: float = 0.065,
    share: float | None = None,
    **layout: Any,
) -> Figure:
    """The prediction takes this `share` of the height, if it is given. Otherwise more scores leave it less."""
    drawn, axes, shapes, notes = list(traces), [y_axis], [], []
    for index, score in enumerate(scores, 1):
        drawn += [trace | {"showlegend": False} | style.panel(index) for trace in score.traces]
        scale = {"nticks": 4, "rangemode": "tozero"} if score.from_zero else {"nticks": 5}
        axes.append(style.axis(score.unit, **scale))
        notes.append(style.heading(score.heading, index))
        if score.best is not None:
            shapes.append(style.upright(score.best, index, score.pen))
            if score.active:
                shapes.append(style.upright(score.best, 0, score.pen) | {"opacity": 0.45})
    top = share * len(scores) / (1 - share - gap * len(scores)) if share and scores else 3.4
    panels = style.stacked(x_axis, axes, [top] + [1] * len(scores), gap)
    return style.figure(drawn, revision, **panels, shapes=shapes, annotations=notes, **layout)


def along(x: Array, title: str = "x", log: bool = False) -> dict[str, Any]:
    """An axis that holds `x`, with a little room at both ends."""
    if log:
        return style.log_axis(f"{title}, log scale") | {
            "range": along(np.log10(x))["range"],
            "hoverformat": ".4~g",
        }
    span = float(np.ptp(x)) or 1.0
    ends = [x.min() - 0.014 * span, x.max() + 0.014 * span]
    return style.axis(title, range=ends, hoverformat=hover_format(span))


def hover_format(span: float) -> str:
    """Plotly's format for a position in a range this wide."""
    return f".{max(decimals(span), 0)}~f"


def observations(x: Array, y: Array) -> Trace:
    """The last one is larger."""
    return style.dots(x, y, "observations", style.INK, [8] * (len(y) - 1) + [13])
