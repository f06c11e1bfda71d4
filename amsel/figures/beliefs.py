"""The belief: each hypothesis's probability now, and its entropy and p(true) by query."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np

from amsel import belief
from amsel._util.checks import Array
from amsel._util.words import percent
from amsel.families import Family
from amsel.figures import densities, style, text
from amsel.figures.style import Figure, Pen
from amsel.simulation.run import Run
from amsel.simulation.scene import Scene
from amsel.strategies import STRATEGIES
from amsel.study import Study

LINE = 16  # the height of a further line of a name


def bars(
    names: Sequence[str], probabilities: Array, pens: Sequence[Pen], title: str = "probability"
) -> Figure:
    """Each name stands above its bar, so that long names need no margin."""
    rows = np.arange(len(names))
    labels = [_wrapped(name) for name in names]
    unit = _row_height([""] * len(names)) / _row_height(labels)  # a bar's thickness ignores further lines
    bar = {"type": "bar", "orientation": "h", "hoverinfo": "skip"}
    bar_place = {"y": rows + 0.5 - 0.28 * unit, "width": 0.36 * unit}
    label = {
        "type": "scatter",
        "mode": "text",
        "y": rows - 0.22 * unit,
        "hoverinfo": "skip",
        "cliponaxis": False,
        "textfont": {"size": 13},
    }
    traces = [
        bar | bar_place | {"x": np.ones(len(rows)), "marker": {"color": style.FAINT}},
        bar
        | bar_place
        | {"x": probabilities, "marker": {"color": [pen.colour for pen in pens]}, "name": title},
        label | {"x": 0 * rows, "text": labels, "textposition": "middle right"},
        label
        | {
            "x": 0 * rows + 1,
            "text": [f"<b>{text.plot(percent(p))}</b>" for p in probabilities],
            "textposition": "middle left",
        },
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
        yaxis={"visible": False, "range": [len(rows) - 0.5, -0.5], "fixedrange": True},
        barmode="overlay",
        showlegend=False,
        margin={"l": 14, "r": 12, "t": 4, "b": 42},
    )


def _wrapped(name: str) -> str:
    """In lines that leave room for the percentage."""
    unbroken = name.replace(" = ", "\N{NBSP}=\N{NBSP}")
    lines = textwrap.wrap(unbroken, 38, max_lines=3, placeholder="…")
    return "<br>".join(text.plot(line.replace("\N{NBSP}", " ")) for line in lines)


def _row_height(labels: Sequence[str]) -> int:
    plain = 42 if len(labels) < 3 else 32 if len(labels) < 5 else 27
    return plain + LINE * max(label.count("<br>") for label in labels)


def bars_height(figure: Figure) -> int:
    """Of a figure made by `bars`."""
    labels = next(trace["text"] for trace in figure["data"] if "text" in trace)
    return 46 + len(labels) * _row_height(labels)


def pens(run: Scene) -> list[Pen]:
    return [style.HYPOTHESES[model.slot] for model in run.problem.hypotheses]


def probabilities(run: Scene, weights: Array | None = None) -> Figure:
    """The run's belief, or other `weights` over its hypotheses."""
    weights = run.study.probabilities if weights is None else weights
    if run.problem.unknown:
        return densities.density(run, weights)
    return bars(run.problem.names, weights, pens(run), "probability of each hypothesis")


def families(study: Study, title: str) -> Figure:
    names = [each.title if isinstance(each, Family) else each.name for each in study.hypotheses]
    return bars(names, study.probabilities, style.HYPOTHESES[: len(names)], title)


def height(run: Scene) -> int:
    """Of `probabilities`."""
    return 230 if run.problem.unknown else bars_height(probabilities(run))


def inputs(names: Sequence[str], probabilities: Array) -> Figure:
    return _strip(names, probabilities, "black", "inputs", "p(input<br>matters)")


def lettered(run: Scene) -> Figure:
    """The run's belief where there is no room for names, which then show on hovering."""
    letters, colours = [model.letter for model in run.problem.hypotheses], [pen.colour for pen in pens(run)]
    figure = _strip(letters, run.study.probabilities, colours, "belief", "belief")
    figure["data"][0] |= {"hoverinfo": "text", "hovertext": [text.plot(name) for name in run.problem.names]}
    figure["layout"]["margin"] |= {"l": 52, "r": 4}
    figure["layout"]["xaxis"] |= {"tickangle": 0, "tickfont": {"size": 11}}
    return figure


def _strip(
    names: Sequence[str], probabilities: Array, colour: str | list[str], name: str, title: str
) -> Figure:
    """Upright bars."""
    labels = [
        f"{text.plot(each, 16)}<br><b>{text.plot(percent(p))}</b>"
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


def traces(run: Scene, rivals: Mapping[str, Run] | None = None, own: str = "this run") -> Figure:
    """Entropy, and p(true) while the truth is shown and on the list. `rivals` are runs by other strategies."""
    rivals = rivals or {}
    with_truth = run.truth_shown and any(run.problem.matches)
    drawn = []
    entries = [(STRATEGIES[name].title, other, style.STRATEGIES[name]) for name, other in rivals.items()]
    for name, each, pen in [*entries, (text.plot(own), run, style.INK)]:
        steps, trace = each.trace()
        drawn.append(style.trail(steps, belief.entropy(trace.T), name, pen, legendgroup=name))
        if with_truth:
            p_true = each.problem.p_true(trace)
            drawn.append(
                style.trail(steps, p_true, name, pen, legendgroup=name, showlegend=False, **style.panel(1))
            )
    most = float(np.log(len(run.study.hypotheses)))
    axes = [style.axis("entropy<br>(nats)", range=[0, 1.05 * most], nticks=4)]
    if with_truth:
        axes.append(
            style.axis(
                "p(near<br>truth)" if run.problem.unknown else "p(true)",
                range=[0, 1.03],
                tickvals=[0, 0.5, 0.95],
                tickformat=".0%",
            )
        )
    last = max(each.count for each in [run, *rivals.values()])
    return style.figure(
        drawn,
        str(last),
        **style.stacked(style.step_axis("queries", last), axes, [1] * len(axes), 0.08),
        showlegend=bool(rivals),
        margin={"l": 62, "r": 14, "t": 10, "b": 44},
    )
