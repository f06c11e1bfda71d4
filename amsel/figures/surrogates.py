"""The figures of "Bayesian optimisation"."""

import numpy as np

from amsel._util.checks import Array
from amsel.belief import Z95
from amsel.figures import maps, placeholders, scored, style, text
from amsel.figures.maps import Panel
from amsel.figures.scored import Score
from amsel.figures.style import Figure, Pen, Trace
from amsel.lecture.optimize import acquisition
from amsel.lecture.optimize.bayesian import Optimising

SURROGATE, FAILED = style.HYPOTHESES[0], Pen(style.HYPOTHESES[3].colour, "dot", "x")
SHORT = {"ei": "EI", "pi": "PI", "lcb": "LCB"}


def main_plot(lesson: Optimising) -> Figure:
    if not len(lesson.study.y):
        return placeholders.figure("Your values will be plotted here. Type the first one above.")
    return _line(lesson) if len(lesson.box) == 1 else _plane(lesson)


def _line(lesson: Optimising) -> Figure:
    study, x, traces, scores = lesson.study, lesson.grid[:, 0], [], []
    if not study.in_initial_design:
        mean, sd = acquisition.moments(study.predict())
        traces += [
            style.band(
                x,
                mean - Z95 * sd,
                mean + Z95 * sd,
                SURROGATE,
                name="± 1.96 sd, without noise",
                showlegend=True,
            ),
            style.line(x, mean, "surrogate", SURROGATE),
        ]
        for name, values in lesson.scores().items():
            title = f"<b>{acquisition.METHODS[name].title}</b>" + (" (lowest wins)" if name == "lcb" else "")
            unit, best = {"ei": "gain in y", "pi": "chance", "lcb": "y"}[name], lesson.next_point(name)[0]
            scores.append(
                Score.curve(
                    title,
                    x,
                    acquisition.shown(name, values),
                    style.METHODS[name],
                    best,
                    unit,
                    name == lesson.method,
                    text.plot(lesson.box[0].name, 20),
                )
            )
    if lesson.objective:
        traces.append(style.line(x, lesson.objective.function(lesson.grid), "truth", style.TRUTH, 2))
    traces.append(scored.observations(study.x[:, 0], study.y))
    figure = scored.figure(
        traces, scores, scored.along(x, text.plot(lesson.box[0].name)), style.axis("y"), str(lesson.box)
    )
    failed = [step.x[0] for step in lesson.steps if step.y is None]
    if failed:
        figure["data"].append(style.line([None], [None], "failed", FAILED, 2))
    figure["layout"]["shapes"] += [
        style.upright(at, 0, FAILED) | {"line": {"color": FAILED.colour, "dash": "dot"}} for at in failed
    ]
    return figure


def _plane(lesson: Optimising) -> Figure:
    study, grid, objective = lesson.study, lesson.grid, lesson.objective
    names, (low, span) = (text.plot(lesson.box[0].name, 20), text.plot(lesson.box[1].name, 20)), lesson.limits

    def panel(title: str, *traces: Trace) -> Panel:
        drawn = [trace | _hover(trace, span) for trace in (*traces, *marks)]
        return Panel(title, drawn, names, np.c_[low - 0.03 * span, low + 1.03 * span].tolist())

    failed = np.reshape([step.x for step in lesson.steps if step.y is None], (-1, 2))
    marks = [
        style.dots(study.x[:, 0], study.x[:, 1], "evaluated", style.INK, [7] * (len(study.y) - 1) + [12])
    ]
    if len(failed):
        marks.append(style.dots(failed[:, 0], failed[:, 1], "failed", FAILED))
    if study.in_initial_design:
        return maps.figure([[panel("", maps.ring(np.array(lesson.coming)))]], str(lesson.box))
    mean, sd = acquisition.moments(study.predict())
    truth = objective.function(grid) if objective else mean
    top = [
        panel("<b>Surrogate</b> mean", maps.relief(grid, mean, truth, "surrogate")),
        panel(
            f"<b>Surrogate</b> sd, up to {sd.max():.3g}",
            maps.heat(grid, sd, "sd", maps.shades(Pen(style.GREY))),
        ),
    ]
    if objective:
        minima = np.array(objective.minimisers)
        stars = style.dots(
            minima[:, 0], minima[:, 1], "minimum", Pen(style.HYPOTHESES[1].colour, symbol="star"), 14
        )
        top.insert(0, panel("<b>Truth</b>, blue is low", maps.relief(grid, truth, truth, "truth"), stars))
    below = []
    for name, scores in lesson.scores().items():
        values = acquisition.shown(name, scores)
        heat = maps.heat(grid, values, name, maps.shades(style.METHODS[name]))
        if name == "lcb":
            heat |= {"reversescale": True, "zmax": max(np.quantile(values, 0.4), heat["zmin"] + 1e-12)}
        best = f"down to {values.min():.3g}" if name == "lcb" else f"up to {values.max():.3g}"
        below.append(
            panel(
                f"<b>{SHORT[name]}</b> {best}" + (" (in use)" if name == lesson.method else ""),
                heat,
                maps.ring(lesson.picks[name], "its next point"),
            )
        )
    return maps.figure([top, below], str(lesson.box))


def _hover(trace: Trace, span: Array) -> Trace:
    """A label that gives the position to a precision that follows the ranges, for a trace that has one."""
    if "hoverinfo" in trace:
        return {}
    x, y = map(scored.hover_format, span)
    value = ": %{z:.3g}" if "z" in trace else ""
    return {"hovertemplate": f"(%{{x:{x}}}, %{{y:{y}}}){value}<extra>{trace['name']}</extra>"}
