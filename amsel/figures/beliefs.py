"""The belief now: each hypothesis's probability."""

import re
from collections.abc import Sequence

import numpy as np

from amsel._util.checks import Array
from amsel._util.words import percent
from amsel.families import Family
from amsel.figures import densities, equations, style, text
from amsel.figures.style import Figure, Pen
from amsel.simulation.scene import Scene
from amsel.study import Study

LINE, BAR, AXIS = 17, 11, 46  # heights in pixels


def bars(
    names: Sequence[str],
    probabilities: Array,
    pens: Sequence[Pen],
    title: str = "probability",
    details: Sequence[str] = (),
) -> Figure:
    """Each name stands above its bar, so that long names need no margin. Under it stand its `details`, which are
    written for Plotly already. The y axis counts pixels from the top."""
    gap = 12 if len(names) < 3 else 6 if len(names) < 5 else 4
    lines: list[str] = []
    levels, tops, middles, height = [], [], [], 0.0
    for name, detail in zip(names, details or [""] * len(names), strict=True):
        own = [f"<b>{line}</b>" if details else line for line in _wrapped(text.plot(name, 200), 36)]
        own += _wrapped(detail, 44)
        lines += own
        levels += [height + LINE * (number + 0.5) for number in range(len(own))]
        tops.append(height + LINE / 2)
        height += LINE * len(own)
        middles.append(height + 2 + BAR / 2)
        height += 2 + BAR + gap
    bar = {"type": "bar", "orientation": "h", "hoverinfo": "skip", "y": middles, "width": BAR}
    label = {
        "type": "scatter",
        "mode": "text",
        "hoverinfo": "skip",
        "cliponaxis": False,
        "textfont": {"size": 13},
    }
    percents = [f"<b>{text.plot(percent(p))}</b>" for p in probabilities]
    traces = [
        bar | {"x": [1] * len(names), "marker": {"color": style.FAINT}},
        bar | {"x": probabilities, "marker": {"color": [pen.colour for pen in pens]}, "name": title},
        label | {"x": [0] * len(lines), "y": levels, "text": lines, "textposition": "middle right"},
        label | {"x": [1] * len(names), "y": tops, "text": percents, "textposition": "middle left"},
    ]
    return style.figure(
        traces,
        xaxis=style.axis(
            title,
            range=[0, 1],
            tickformat=".0%",
            tickvals=[0, 0.5, 0.95],
            fixedrange=True,
            showgrid=False,
            ticks="outside",
        ),
        yaxis={"visible": False, "range": [height, 0], "fixedrange": True},
        barmode="overlay",
        showlegend=False,
        margin={"l": 14, "r": 12, "t": 4, "b": 42},
    )


def _wrapped(written: str, width: int) -> list[str]:
    """In at most three lines, of which tags take no room. A value stays with its symbol."""
    lines: list[str] = []
    for word in re.findall(r"(?:<[^>]*>| = |[^ ])+", written):
        if lines and len(re.sub("<[^>]*>", "", f"{lines[-1]} {word}")) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines if len(lines) <= 3 else [*lines[:2], f"{lines[2]} …"]


def bars_height(figure: Figure) -> int:
    """Of a figure made by `bars`."""
    return AXIS + round(figure["layout"]["yaxis"]["range"][0])


def pens(run: Scene) -> list[Pen]:
    return [style.HYPOTHESES[model.slot] for model in run.problem.hypotheses]


def probabilities(run: Scene, weights: Array | None = None) -> Figure:
    """The run's belief, or other `weights` over its hypotheses."""
    weights = run.study.probabilities if weights is None else weights
    if run.problem.unknown:
        return densities.density(run, weights)
    return bars(run.problem.names, weights, pens(run), "probability of each hypothesis", _details(run))


def _details(run: Scene) -> list[str]:
    """A formula is typeset. Nothing is said of a kernel that all share, or where there is no room."""
    problem = run.problem
    is_crowded = not run.shows_plots or (run.shows_evidence and len(problem.names) > 3)
    if is_crowded or len(set(problem.details)) == 1:
        return []
    return [
        equations.typeset(each.formula) if each.formula else text.plot(more, 200).replace("ℓ", text.term("ℓ"))
        for each, more in zip(problem.hypotheses, problem.details, strict=True)
    ]


def families(study: Study, title: str) -> Figure:
    """The `title` says "kernel" once for all, so that each name fits on one line."""
    names = [
        each.title.replace(" kernel)", ")") if isinstance(each, Family) else each.name
        for each in study.hypotheses
    ]
    return bars(names, study.probabilities, style.HYPOTHESES[: len(names)], title)


def height(run: Scene) -> int:
    """Of `probabilities`."""
    return 230 if run.problem.unknown else bars_height(probabilities(run))


def inputs(names: Sequence[str], probabilities: Array) -> Figure:
    return _strip(names, probabilities, "black", "inputs", "p(input<br>matters)")


def compact(run: Scene) -> Figure:
    """The run's belief where there is little room. Names are cut short, and show whole on hovering."""
    names, colours = run.problem.names, [pen.colour for pen in pens(run)]
    short = [re.sub(r", | and | only", "", name) if run.problem.inputs > 1 else name for name in names]
    figure = _strip(short, run.study.probabilities, colours, "belief", "belief")
    figure["data"][0] |= {"hoverinfo": "text", "hovertext": [text.plot(name) for name in run.problem.names]}
    figure["layout"]["margin"] |= {"l": 52, "r": 4}
    figure["layout"]["xaxis"] |= {"tickangle": 0, "tickfont": {"size": 11}}
    return figure


def _strip(
    names: Sequence[str], probabilities: Array, colour: str | list[str], name: str, title: str
) -> Figure:
    """Upright bars."""
    labels = [
        f"{text.plot(each, 48 // len(names))}<br><b>{text.plot(percent(p))}</b>"
        for each, p in zip(names, probabilities, strict=True)
    ]
    bar = {"type": "bar", "x": np.arange(len(names)), "width": 0.5, "hoverinfo": "skip"}
    return style.figure(
        [
            bar | {"y": np.ones(len(names)), "marker": {"color": style.FAINT}},
            bar | {"y": probabilities, "marker": {"color": colour}, "name": name},
        ],
        xaxis=style.axis("", tickvals=bar["x"], ticktext=labels, fixedrange=True),
        yaxis=style.axis(title, range=[0, 1], tickvals=[0, 1], tickformat=".0%", fixedrange=True),
        barmode="overlay",
        showlegend=False,
        margin={"l": 72, "r": 14, "t": 10, "b": 36},
    )
