"""Panels over a plane, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from amsel._util.checks import Array
from amsel.figures import style
from amsel.figures.style import Figure, Pen, Trace

# Both read in grey scale and with colour blindness. Their light end is clear, to suit either theme.
DIVERGING = [[0, "rgba(33,102,172,1)"], [0.5, "rgba(200,200,200,0.25)"], [1, "rgba(230,110,0,1)"]]


@dataclass(frozen=True)
class Panel:
    title: str
    traces: Sequence[Trace]
    names: tuple[str, str] = ("x₁", "x₂")
    ranges: Sequence[Sequence[float]] = ((-0.04, 1.04), (-0.04, 1.04))
    bare: bool = False  # no axes


def shades(pen: Pen) -> list[list[Any]]:
    return [[0, pen.tint(0.06)], [1, pen.tint(1)]]


def heat(points: Array, values: Array, name: str, scale: Any, limits: Sequence[float] | None = None) -> Trace:
    """`points` is a square lattice whose first input varies fastest."""
    side = round(len(points) ** 0.5)
    low, high = limits or extent(values)
    return {
        "type": "heatmap",
        "name": name,
        "x": points[:side, 0],
        "y": points[::side, 1],
        "z": np.round(values.reshape(side, side), 4 - int(np.log10(max(high - low, 1e-290)))),
        "colorscale": scale,
        "zmin": low,
        "zmax": high,
        "zsmooth": "fast",
        "showscale": False,
        "hovertemplate": "(%{x:.3g}, %{y:.3g}): %{z:.3g}<extra></extra>",
    }


def cloud(
    points: Array, values: Array, name: str, scale: Any, limits: Sequence[float] | None = None
) -> Trace:
    """Dots coloured by value, the highest on top."""
    order, (low, high) = np.argsort(values), limits or extent(values)
    marker = {"color": values[order], "colorscale": scale, "cmin": low, "cmax": high, "size": 7}
    hover = "(%{x:.3g}, %{y:.3g}): %{marker.color:.3g}<extra></extra>"
    x, y = points[order].T
    return style.dots(x, y, name, style.INK, showlegend=False, hovertemplate=hover) | {"marker": marker}


def extent(values: Array) -> tuple[float, float]:
    """Limits for a colour scale. Values that differ by rounding alone all get its low end."""
    low, high = float(values.min()), float(values.max())
    return low, high if high - low > 1e-9 * abs(high) else low + max(abs(low), 1)


def keyed(trace: Trace, title: str) -> Trace:
    """The trace with a colour bar along the right edge."""
    bar = {
        "title": {"text": title, "side": "right"},
        "thickness": 10,
        "outlinewidth": 0,
        "tickfont": {"size": 12},
    }
    shown = {"showscale": True, "colorbar": bar}
    return trace | ({"marker": trace["marker"] | shown} if "marker" in trace else shown)


def border(points: Array, values: Array, name: str, pen: Pen) -> Trace:
    """Where `values` pass one half, on a lattice as for `heat`."""
    drawn = {
        key: value
        for key, value in heat(points, values, name, None, (0, 1)).items()
        if key in ("x", "y", "z", "name")
    }
    level = {"coloring": "none", "start": 0.5, "end": 0.5, "size": 1}
    line = {"color": pen.colour, "dash": pen.dash, "width": 2}
    return drawn | {
        "type": "contour",
        "contours": level,
        "line": line,
        "hoverinfo": "skip",
        "showlegend": True,
    }


def relief(points: Array, values: Array, like: Array, name: str) -> Trace:
    """Contours at quantiles of `like`, so that two maps with the same `like` can be compared. Blue is low."""
    shares = np.linspace(0, 1, 21) ** 1.5
    level = np.interp(values, np.quantile(like, shares), np.linspace(0, 1, 21))
    drawn = heat(points, level, name, [[0, "rgba(31,131,196,0.75)"], [1, "rgba(31,131,196,0.03)"]], (0, 1))
    del drawn["zsmooth"], drawn["hovertemplate"]
    lines = {
        "contours": {"start": 0.1, "end": 0.9, "size": 0.1, "coloring": "heatmap"},
        "line": {"color": style.GREY, "width": 0.6},
    }
    return drawn | lines | {"type": "contour", "hoverinfo": "none"}


def ellipse(centre: Array, covariance: Array) -> Array:
    """The outline that holds 95% of a normal distribution in the plane, shape (61, 2)."""
    (values, vectors), angle = np.linalg.eigh(covariance), np.linspace(0, 2 * np.pi, 61)
    return (
        centre + np.c_[np.cos(angle), np.sin(angle)] * np.sqrt(-2 * np.log(0.05) * values.clip(0)) @ vectors.T
    )


def ring(point: Array, name: str = "next query") -> Trace:
    marker = {"symbol": "circle-open", "size": 15, "color": "black", "line": {"width": 2.5}}
    return style.dots(point[:1], point[1:], name, style.INK, hoverinfo="skip", cliponaxis=False) | {
        "marker": marker
    }


def figure(rows: Sequence[Sequence[Panel]], revision: str = "") -> Figure:
    """Panels count along the rows. Each name appears once in the legend.

    The page's chart fits the gaps and labels to its size (`panels.js`). Those set here serve the exported page.
    """
    traces: list[Trace] = []
    layout: dict[str, Any] = {"annotations": [], "meta": {"names": [p.names for row in rows for p in row]}}
    named, index = set(), 0
    columns = max(map(len, rows))
    across = style.spans([1] * columns, 0.03 if len({p.names for row in rows for p in row}) == 1 else 0.085)
    down = (0.95 * np.array(style.spans([1] * len(rows), 0.09)[::-1])).tolist()  # headings go above
    for r, row in enumerate(rows):
        for c, panel in enumerate(row):
            where = style.panel(index, own_x=True)
            for trace in panel.traces:
                first = trace.get("showlegend", trace["type"] == "scatter") and trace["name"] not in named
                traces.append(trace | where | {"showlegend": first, "legendgroup": trace.get("name")})
                named |= {trace["name"]} if first else set()
            lowest = all(len(below) <= c for below in rows[r + 1 :])
            leftmost = not c or row[c - 1].names != panel.names
            for letter, k, domain, labelled in (("x", 0, across[c], lowest), ("y", 1, down[r], leftmost)):
                layout[style.axis_name(letter, index)] = style.axis(
                    (panel.names[k] if labelled else ""),
                    domain=domain,
                    range=list(panel.ranges[k]),
                    anchor=where["xaxis" if k else "yaxis"],
                    showticklabels=labelled,
                    showgrid=False,
                    mirror=True,
                    visible=not panel.bare,
                    nticks=4,
                )
            refs = (f"{axis} domain" for axis in where.values())
            layout["annotations"].append(
                style.note(panel.title, 0, 1, *refs, xanchor="left", yanchor="bottom")
            )
            index += 1
    margin = {"l": 8, "r": 8, "t": 4, "b": 4} if rows[0][0].bare else {"l": 52, "r": 12, "t": 30, "b": 44}
    return style.figure(traces, revision, **layout, margin=margin)
