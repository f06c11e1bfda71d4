"""The course of a run's belief: its entropy and p(true) by query."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from amsel import belief
from amsel.figures import placeholders, style, text
from amsel.figures.style import Figure, Pen
from amsel.simulation.run import Run
from amsel.simulation.scene import Scene
from amsel.strategies import STRATEGIES

MARGIN = {"l": 62, "r": 14, "t": 10, "b": 44}


def course(run: Scene) -> Figure:
    """Both in one panel: the entropy on the left axis, and p(true) on the right, in the true hypothesis's colour.
    It begins before the starting points, to show what they did."""
    steps, trace = run.trace()
    if len(steps) < 2:
        return _before_any(run)
    problem, first = run.problem, int(steps[0])
    drawn = [style.trail(steps, belief.entropy(trace.T), "entropy", style.INK)]
    layout: dict[str, Any] = {
        "xaxis": _queries(run.count),
        "yaxis": _entropy_axis(run, "● {} ({})"),
    }
    if _knows_truth(run):
        slot = 0 if problem.unknown else problem.hypotheses[problem.matches.index(True)].slot
        pen = Pen(style.HYPOTHESES[slot].colour, "dash", "square")
        drawn.append(style.trail(steps, problem.p_true(trace), "p(true)", pen, yaxis="y2"))
        beside = {"overlaying": "y", "side": "right", "showgrid": False, "linecolor": pen.colour}
        layout["yaxis2"] = _p_true_axis(run, f'<span style="color:{pen.colour}">■</span> ') | beside
    if first:
        layout["xaxis"] |= _from_start(first, run.count)
        shade = {"type": "rect", "x0": first, "x1": 0, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
        layout["shapes"] = [shade | {"fillcolor": style.FAINT, "line": {"width": 0}, "opacity": 0.6}]
    margin = MARGIN | {"l": 50, "t": 20, "r": 54 if _knows_truth(run) else 14}
    return style.figure(drawn, str(run.count), **layout, showlegend=False, margin=margin)


def compared(run: Scene, rivals: Mapping[str, Run], own: str = "this run") -> Figure:
    """Beside `rivals`, which are runs by other strategies, with a panel for each quantity."""
    last = max(each.count for each in [run, *rivals.values()])
    if not last:
        return _before_any(run)
    drawn = []
    entries = [(STRATEGIES[name].title, other, style.STRATEGIES[name]) for name, other in rivals.items()]
    for name, each, pen in [*entries, (text.plot(own), run, style.INK)]:
        steps, trace = each.trace()
        steps, trace = steps[steps >= 0], trace[steps >= 0]
        drawn.append(style.trail(steps, belief.entropy(trace.T), name, pen, legendgroup=name))
        if _knows_truth(run):
            below = {"legendgroup": name, "showlegend": False, **style.panel(1)}
            drawn.append(style.trail(steps, each.problem.p_true(trace), name, pen, **below))
    axes = [_entropy_axis(run, "{}<br>({})")]
    if _knows_truth(run):
        axes.append(_p_true_axis(run))
    panels = style.stacked(_queries(last), axes, [1] * len(axes), 0.08)
    return style.figure(drawn, str(last), **panels, showlegend=True, margin=MARGIN)


def _before_any(run: Scene) -> Figure:
    now = f"The entropy, or doubt, is {run.study.entropy:.2f} nats."
    return placeholders.figure(f"{now} Its trace begins with the first query.")


def _knows_truth(run: Scene) -> bool:
    return run.truth_shown and any(run.problem.matches)


def _queries(last: int) -> dict[str, Any]:
    return style.step_axis("queries", last)


def _from_start(first: int, last: int) -> dict[str, Any]:
    """The starting points, which begin at the negative number `first`, have one label, and the queries round ones."""
    end = max(last, 8)
    gap = next(gap for gap in (4, 10, 20, 50) if end - first <= 5 * gap)
    numbers = list(range(gap, end + 1, gap))
    return {
        "range": [first, end],
        "tickvals": [first / 2, *numbers],
        "ticktext": ["start", *map(str, numbers)],
    }


def _entropy_axis(run: Scene, title: str) -> dict[str, Any]:
    """`title` has places for the quantity and its unit."""
    most = float(np.log(len(run.study.hypotheses)))
    return style.axis(title.format(text.term("entropy"), text.term("nats")), range=[0, 1.05 * most], nticks=4)


def _p_true_axis(run: Scene, key: str = "") -> dict[str, Any]:
    name = "p(near truth)" if run.problem.unknown else text.term("p(true)")
    return style.axis(key + name, range=[0, 1.05], tickvals=[0, 0.5, 0.95], tickformat=".0%")
