"""One colour code and one look for every figure. A figure is Plotly's JSON, as plain dicts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import cycle
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from amsel import strategies
from amsel._util.checks import Array

Figure = dict[str, Any]
Trace = dict[str, Any]

PLOTLY_JS = str(files("plotly") / "package_data" / "plotly.min.js")

FAINT = "rgba(128,128,128,0.18)"
GREY = "#8A8A8A"


@dataclass(frozen=True)
class Pen:
    colour: str
    dash: str = "solid"
    symbol: str = "circle"

    def tint(self, opacity: float) -> str:
        red, green, blue = bytes.fromhex(self.colour[1:])
        return f"rgba({red},{green},{blue},{opacity})"


# Okabe and Ito's palette for hypotheses and classes, and Tol's for strategies: both are colour-blind safe.
HYPOTHESES = [
    Pen("#1F83C4"),
    Pen("#E69F00", "dash", "square"),
    Pen("#009E73", "dashdot", "diamond"),
    Pen("#D55E00", "longdash", "triangle-up"),
    Pen("#CC79A7", "longdashdot", "triangle-down"),
    Pen("#56B4E9", "3px,3px", "cross"),
    Pen("#B5A900", "12px,3px,3px,3px,3px,3px", "x"),
    Pen(GREY, "7px,7px", "star"),
]
_FOR_STRATEGIES = [
    Pen("#EE3377"),
    Pen("#009988", "dash", "square"),
    Pen("#8866DD", "dashdot", "diamond"),
    Pen("#33BBEE", "longdash", "triangle-up"),
    Pen("#EE7733", "longdashdot", "triangle-down"),
    Pen(GREY, "dot", "x"),
    Pen("#999933", "7px,7px", "star"),
    Pen("#AA4499", "3px,3px", "circle-open"),
    Pen("#CC3311", "12px,3px,3px,3px,3px,3px", "square-open"),
    Pen("#4477CC", "9px,3px", "hexagon"),
    Pen("#44AA55", "2px,5px", "pentagon"),
    Pen("#B8860B", "14px,4px", "diamond-open"),
    Pen("#CC6677", "5px,2px", "cross"),
]
STRATEGIES = dict(zip(strategies.STRATEGIES, cycle(_FOR_STRATEGIES)))  # in the catalogue's order
# The lecture's methods. Those on one page differ; a method that is also a strategy keeps its pen.
_SPARE = [
    Pen("#CC6677"),
    Pen("#44AA99", "dash", "square"),
    Pen("#8877CC", "dashdot", "diamond"),
    Pen("#C49A2A", "longdash", "triangle-up"),
    Pen("#4A9BD4", "longdashdot", "triangle-down"),
]
METHODS = STRATEGIES | {
    name: pen
    for page in (
        ("least-confident", "margin", "label-entropy", "variance"),
        ("version-space", "speculative", "specific-general", "vote-entropy", "kl-to-mean"),
        ("d-optimal", "a-optimal", "information-ratio"),
        ("ei", "pi", "lcb"),
        ("preselection", "generation-control", "cma", "lq-cma"),
    )
    for name, pen in zip(page, _SPARE, strict=False)
}
INK = Pen("black")  # the chart swaps black and white for the theme's text and background colours
TRUTH = Pen("black", "dot")
SUSPECT = Pen(HYPOTHESES[3].colour, symbol="x")


def figure(traces: Sequence[Trace], revision: str = "", **layout: Any) -> Figure:
    """The visitor's zoom is kept for as long as `revision` stays the same."""
    base = {
        "font": {"color": "black", "size": 14},
        "paper_bgcolor": "white",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 68, "r": 12, "t": 30, "b": 44},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "font": {"size": 13},
            "tracegroupgap": 0,
        },
        "modebar": {"bgcolor": "white", "color": GREY, "activecolor": "black", "orientation": "v"},
        "hovermode": "closest",
        "uirevision": revision or "kept",
    }
    return {"data": list(traces), "layout": base | layout}


def to_json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=lambda array: array.tolist()).decode()


def to_script(value: object) -> str:
    """JSON that cannot end the script element that it stands in."""
    return to_json(value).replace("<", "\\u003c")


def page(template: Path, **parts: str) -> str:
    """A file with each /*NAME*/ filled in, in one pass, and Plotly's script for /*PLOTLY*/."""

    def part(match: re.Match[str]) -> str:
        return Path(PLOTLY_JS).read_text(encoding="utf-8") if match[1] == "PLOTLY" else parts[match[1]]

    return re.sub(r"/\*([A-Z]+)\*/", part, template.read_text(encoding="utf-8"))


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 6, "font": {"size": 14}},
        "gridcolor": FAINT,
        "linecolor": GREY,
        "showline": True,
        "zeroline": False,
        "exponentformat": "e",
        "minexponent": 4,
        "hoverformat": more.get("tickformat", ",.4~g"),  # Plotly formats listed ticks by this too
        "tickfont": {"size": 12},
        **more,
    }


def log_axis(title: str) -> dict[str, Any]:
    return axis(title, type="log", nticks=5, tickformat=",~g", minorloglabels="complete")


def panel(index: int, own_x: bool = False) -> dict[str, Any]:
    """Puts a trace in the panel with this index."""
    number = str(index + 1) if index else ""
    return {"xaxis": "x" + number * own_x, "yaxis": "y" + number}


def axis_name(letter: str, index: int) -> str:
    return f"{letter}axis{index + 1 if index else ''}"


def spans(sizes: Sequence[float], gap: float) -> list[list[float]]:
    """Divide 0–1 in proportion to `sizes`, with gaps."""
    lengths = np.array(sizes) / sum(sizes) * (1 - gap * (len(sizes) - 1))
    ends = np.cumsum(lengths + gap) - gap
    return np.clip(np.c_[ends - lengths, ends], 0, 1).tolist()


def stacked(
    x: dict[str, Any], ys: Sequence[dict[str, Any]], heights: Sequence[float], gap: float = 0.035
) -> dict[str, Any]:
    """The layout of panels that share one x axis, from the top down."""
    domains = spans(heights[::-1], gap)[::-1]
    layout = {axis_name("y", i): y | {"domain": domains[i]} for i, y in enumerate(ys)}
    return layout | {"xaxis": x | {"anchor": panel(len(ys) - 1)["yaxis"]}}


def line(x: Any, y: Any, name: str, pen: Pen, width: float = 2.5, **more: Any) -> Trace:
    style = {"color": pen.colour, "dash": pen.dash, "width": width}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": name, "line": style, **more}


def thin_lines(x: Array, curves: Array, name: str, pen: Pen, opacity: float, **more: Any) -> Trace:
    """Curves (K, N) as one trace, parted by gaps."""
    y = np.c_[curves, np.full(len(curves), np.nan)].ravel()
    across = np.tile(np.r_[x, np.nan], len(curves))
    return line(across, y, name, Pen(pen.colour), 1, opacity=opacity, hoverinfo="skip", **more)


def trail(x: Any, y: Any, name: str, pen: Pen, **more: Any) -> Trace:
    """A line by step. Markers show the steps while there are few."""
    marker = {"color": pen.colour, "symbol": pen.symbol, "size": 6}
    return line(
        x,
        y,
        name,
        pen,
        2,
        mode="lines+markers" if len(x) < 32 else "lines",
        marker=marker,
        cliponaxis=False,
        **more,
    )


def band(x: Array, low: Array, high: Array, pen: Pen, opacity: float = 0.15, **more: Any) -> Trace:
    outline = {"x": np.r_[x, x[::-1]], "y": np.r_[high, low[::-1]], "line": {"width": 0}, "mode": "lines"}
    fill = {"fill": "toself", "fillcolor": pen.tint(opacity)}
    return {"type": "scatter", "hoverinfo": "skip", "showlegend": False, **outline, **fill, **more}


def dots(x: Any, y: Any, name: str, pen: Pen, size: Any = 9, opacity: float = 1, **more: Any) -> Trace:
    marker = {"color": pen.colour, "symbol": pen.symbol, "size": size, "opacity": opacity}
    marker["line"] = {"color": "white", "width": 1 if opacity == 1 else 0}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name, "marker": marker, **more}


def upright(x: float, index: int, pen: Pen) -> dict[str, Any]:
    """A vertical line across a panel, for the layout's shapes."""
    axes, style = panel(index), {"color": pen.colour, "width": 2}
    span = {"x0": x, "x1": x, "y0": 0, "y1": 1}
    return {"type": "line", "xref": axes["xaxis"], "yref": f"{axes['yaxis']} domain", "line": style, **span}


def note(
    words: str, x: float, y: float, xref: str = "paper", yref: str = "paper", **more: Any
) -> dict[str, Any]:
    """For the layout's annotations."""
    place = {"x": x, "y": y, "xref": xref, "yref": yref}
    return {"text": words, "showarrow": False, "font": {"size": 13}, **place, **more}


def heading(words: str, index: int) -> dict[str, Any]:
    """Above the left end of a stacked panel."""
    return note(
        words, 0, 1, "paper", f"{panel(index)['yaxis']} domain", xanchor="left", yanchor="bottom", borderpad=0
    )


def step_axis(title: str, last: int, first: int = 0) -> dict[str, Any]:
    """An axis of whole steps, which does not stretch with each of the first few."""
    end = max(first + 8, last)
    ticks = {"dtick": 2} if end - first <= 12 else {"nticks": 7}
    return axis(title, range=[first, end], **ticks)
