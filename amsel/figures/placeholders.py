"""What stands in the place of a plot that has nothing to show yet: a short note, and no frame."""

import textwrap

from amsel.figures import maps, style
from amsel.figures.style import Figure, Trace

WIDTH = 30  # characters; Plotly does not wrap a note, and this fits the narrowest column


def figure(words: str) -> Figure:
    hidden, margin = {"visible": False}, dict.fromkeys("lrtb", 4)
    return style.figure([_note(words)], words, xaxis=hidden, yaxis=hidden, margin=margin)


def panel(words: str) -> maps.Panel:
    return maps.Panel("", [_note(words)], names=("", ""), bare=True)


def _note(words: str) -> Trace:
    lines = "<br>".join(textwrap.wrap(words, WIDTH))
    inert = {"hoverinfo": "skip", "showlegend": False, "cliponaxis": False}
    return style.dots([0.5], [0.5], "note", style.INK, mode="text", text=[lines]) | inert | {"opacity": 0.7}
