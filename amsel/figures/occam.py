"""Occam's razor: each log evidence as a bar that runs out to the fit, and back by the complexity."""

import numpy as np

from amsel.belief import RULED_OUT
from amsel.figures import beliefs, placeholders, style, text
from amsel.figures.style import Figure
from amsel.simulation import evidence
from amsel.simulation.scene import Scene

ROW = 50  # pixels


def height(run: Scene) -> int:
    return 74 + ROW * len(run.problem.names)


def bars(run: Scene) -> Figure:
    if not run.study.log_evidence.any():
        return placeholders.figure("Each hypothesis's fit and complexity will be drawn here, step by step.")
    fits, complexities = evidence.parts(run)
    is_defined = run.study.log_evidence > RULED_OUT
    sums = [
        _sum(fit, complexity) if defined else "undefined here"
        for fit, complexity, defined in zip(fits, complexities, is_defined, strict=True)
    ]
    fits, complexities = (np.where(is_defined, each, np.nan) for each in (fits, complexities))
    rows, colours = np.arange(len(fits)), [pen.colour for pen in beliefs.pens(run)]
    bar = {"type": "bar", "orientation": "h", "width": 0.22, "hoverinfo": "skip", "showlegend": False}
    hatched = {"color": "white", "line": {"color": colours, "width": 1}, "pattern": _hatching(colours)}
    traces = [
        bar | {"name": "fit", "x": fits, "y": rows + 0.5, "marker": {"color": colours}},
        bar | {"name": "complexity", "base": fits, "x": -complexities, "y": rows + 0.75, "marker": hatched},
        style.dots(fits - complexities, rows + 0.75, "log evidence", style.Pen("black", symbol="diamond"), 12)
        | {"showlegend": False, "cliponaxis": False, "hoverinfo": "skip"},
    ]
    notes = []
    for row, name, written in zip(rows, run.problem.names, sums, strict=True):
        notes.append(style.note(text.plot(name, 18), 0, row + 0.2, yref="y", xanchor="left", borderpad=0))
        notes.append(style.note(written, 1, row + 0.2, yref="y", xanchor="right", borderpad=0))
    key = f"■ fit − ▨ {text.term('complexity')} = ◆ {text.term('log evidence')}"
    return style.figure(
        traces,
        xaxis=style.axis(
            text.term("nats"), fixedrange=True, zeroline=True, zerolinecolor=style.GREY, nticks=6
        ),
        yaxis={"visible": False, "range": [len(rows), 0], "fixedrange": True},
        annotations=[*notes, style.heading(key, 0)],
        barmode="overlay",
        margin={"l": 14, "r": 12, "t": 30, "b": 44},
    )


def _hatching(colours: list[str]) -> dict[str, object]:
    return {"shape": "/", "fgcolor": colours, "bgcolor": "white", "size": 5, "solidity": 0.35}


def _sum(fit: float, complexity: float) -> str:
    """Where the rounded numbers do not add up, it says so by its sign."""
    first, second, total = (
        f"{each:.1f}" if abs(each) < 1e4 else f"{each:.3g}" for each in (fit, complexity, fit - complexity)
    )
    equals = "=" if abs(float(first) - float(second) - float(total)) < 0.01 else "≈"
    second = second.replace("-0.0", "0.0") if float(second) >= 0 else f"({second})"
    return f"{first} - {second} {equals} <b>{total}</b>".replace("-", "−")
