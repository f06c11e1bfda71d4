"""The figures of "Uncertainty sampling" and "Disagreement"."""

from dataclasses import replace

import numpy as np

from amsel._util.checks import Array
from amsel._util.lattices import lattice
from amsel.belief import Z95
from amsel.figures import maps, scored, style
from amsel.figures.maps import Panel
from amsel.figures.style import Figure, Pen, Trace
from amsel.lecture.classic import data_sets, measures, uncertainty
from amsel.lecture.classic.disagreement import COMMITTEE, Disagreeing
from amsel.lecture.classic.labelling import Labelling
from amsel.lecture.classic.learners import Classifier
from amsel.lecture.classic.uncertainty import LINE, Sampling
from amsel.lecture.classic.version_spaces import Boxes, Thresholds

PLANE = lattice(51, 2)
CORNERS = np.array([[0, 0], [1, 0], [0.5, 0.866]])
_WHO = {"version-space": "Boxes that fit", "specific-general": "The two learners"}
SPECK = Pen(style.GREY)


def sampling(lesson: Sampling) -> Figure:
    data_set, pen = lesson.data_set, style.METHODS[lesson.method]
    marks = [*_pool(lesson), *_labels(lesson)]
    if not lesson.finished:
        look = lesson.coming()
        point = np.array(look.x) if look.row is None else data_set.x[look.row]
        marks.append(maps.ring(data_set.shown(point), "next arrival" if look.arrived else "next query"))
    panels = [_panel(lesson, "<b>Decision regions</b>", [_regions(lesson), *_truth(lesson), *marks])]
    if lesson.has_utility:
        utility = maps.heat(
            data_set.shown(PLANE), lesson.utility(PLANE), "utility", maps.shades(pen), (0, 1.25)
        )
        title = f"<b>{lesson.METHODS[lesson.method].title}</b>: utility, 0 to 1"
        panels.append(_panel(lesson, title, [utility, *marks]))
    return maps.figure([panels], lesson.example)


def ternaries(lesson: Sampling) -> Figure:
    """A point's place in the triangle is its three probabilities; a corner is certainty. Only a pool has
    points to draw there, and to pick from."""
    plane = lattice(61, 2)
    inside = np.c_[plane, np.ones(len(plane))] @ np.linalg.inv(np.c_[CORNERS, np.ones(3)])
    p = lesson.learner(lesson.data_set.x)[lesson.unlabelled & (lesson.scenario == "pool")]
    spots, panels = (p @ CORNERS).round(3), []
    corners = CORNERS + np.array([[0.06, -0.07], [-0.06, -0.07], [0, 0.06]])
    for name, measure in measures.UNCERTAINTY.items():
        values = np.where(inside.min(axis=1) > -0.005, measures.scaled(name, inside.clip(0, 1)), np.nan)
        traces = [
            maps.heat(plane, values.round(2), name, maps.shades(style.METHODS[name]), (0, 1.15))
            | {"zsmooth": False},
            style.line(CORNERS[[0, 1, 2, 0], 0], CORNERS[[0, 1, 2, 0], 1], "", SPECK, 1.5),
            style.dots(spots[:, 0], spots[:, 1], "pool", style.INK, 4, 0.6),
            style.dots(
                corners[:, 0],
                corners[:, 1],
                "",
                style.INK,
                mode="text",
                text=lesson.data_set.classes,
                cliponaxis=False,
            ),
            *([maps.ring(spots[measure(p).argmax()])] if len(p) else []),
        ]
        traces = [trace | {"showlegend": False, "hoverinfo": "skip", "hovertemplate": ""} for trace in traces]
        panels.append(
            Panel(
                f"<b>{lesson.METHODS[name].title}</b>", traces, ranges=((-0.15, 1.15), (-0.14, 1)), bare=True
            )
        )
    return maps.figure([panels])


def about_measures(lesson: Sampling) -> str:
    """How to read `ternaries`, or why there are none."""
    if len(lesson.data_set.classes) == 2:
        return "With two classes, the three measures rank all points alike."
    said = "In a triangle's corner, one class is certain."
    if lesson.scenario == "pool":
        return f"{said} A dot is a pool point, and a ring is that measure's pick."
    return f"{said} In the middle, all three are equally likely."


def curve(lesson: Sampling) -> Figure:
    x, (mean, variance, members), (seen_x, seen_y) = LINE[:, 0], lesson.fitted, lesson.observed
    pen, spread = style.HYPOTHESES[0], Z95 * np.sqrt(variance)
    traces = [
        style.band(x, mean - spread, mean + spread, pen, name="± 1.96 sd, without noise", showlegend=True),
        *(
            style.line(x, member, "networks", SPECK, 1, showlegend=not i, legendgroup="nets")
            for i, member in enumerate(members)
        ),
        style.line(x, mean, "prediction", pen),
        style.line(x, uncertainty.curve(LINE), "truth", style.TRUTH, 2),
        scored.observations(seen_x[:, 0], seen_y),
    ]
    coming = None if lesson.finished else float(x[lesson.coming().row or 0])
    title = "<b>Variance</b>" if lesson.has_utility else "<b>Variance</b>, which Random ignores"
    score = scored.Score.curve(title, x, variance, style.METHODS["variance"], coming, "y²")
    return scored.figure(traces, [score], scored.along(x), style.axis("y"), lesson.example)


def disagreement(lesson: Disagreeing) -> Figure:
    if lesson.example == "threshold":
        return _on_a_line(lesson)
    pen, utility, space = style.METHODS[lesson.method], lesson.disagreement(PLANE), lesson.version_space
    title, traces = "<b>Decision regions</b>", [_regions(lesson)]
    if utility is not None:
        shades = [[0, pen.tint(0)], [1, pen.tint(0.55)]]
        traces = [maps.heat(PLANE, utility, "disagreement", shades, (0, max(utility.max(), 1e-9)))]
        title = (
            f"<b>Disagreement</b> up to {utility.max():.2g} nats"
            if lesson.method in COMMITTEE
            else f"<b>{_WHO[lesson.method]}</b> disagree here"
        )
    if lesson.method == "version-space" and isinstance(space, Boxes) and np.isfinite(space.low).all():
        box = data_sets.outline(space.low, space.high)
        traces.append(style.line(box[:, 0], box[:, 1], "tightest box", style.HYPOTHESES[1]))
    traces += [maps.border(PLANE, member(PLANE)[:, 1], name, ink) for member, name, ink in _members(lesson)]
    marks = [*_truth(lesson), *_pool(lesson), *_labels(lesson)]
    panels = [_panel(lesson, title, traces + marks)]
    if lesson.example == "caveat":
        rival = lesson.uncertain()
        own = f"<b>{lesson.METHODS[lesson.method].title}</b>"
        panels = [
            replace(panels[0], title=own),
            _panel(
                rival,
                "<b>Uncertainty</b>: least confident",
                [_regions(rival), *_truth(rival), *_labels(rival)],
            ),
        ]
    elif utility is not None and lesson.can_fit:
        panels.append(
            _panel(
                lesson,
                "<b>A learner on these labels</b>",
                [_regions(lesson), *_truth(lesson), *_labels(lesson)],
            )
        )
    return maps.figure([panels], lesson.example)


def _on_a_line(lesson: Disagreeing) -> Figure:
    """Above, the labels and hypotheses. Below, once a method has sifted some of the stream, its arrivals."""
    (x, y), data_set, points = lesson.labelled, lesson.data_set, lattice(501, 1)
    pen, space, true = style.METHODS[lesson.method], lesson.version_space, lesson.data_set.outlines[0][0, 0]
    traces = []
    if (utility := lesson.disagreement(points)) is not None:
        height = utility / max(utility.max(), 1e-9)
        traces.append(
            style.band(points[:, 0], 0 * height, height, pen, 0.3, name="disagreement", showlegend=True)
        )
    if lesson.method == "version-space" and isinstance(space, Thresholds) and not space.empty:
        for i, cut in enumerate(np.linspace(space.low, space.high, 9)):
            traces.append(
                style.line(
                    [0, cut, cut, 1], [0, 0, 1, 1], "some consistent thresholds", SPECK, 1, showlegend=not i
                )
            )
    for i, (member, name, ink) in enumerate(_members(lesson)):
        traces.append(
            style.line(
                points[:, 0], member(points)[:, 1], name, ink, 1.5, showlegend=i < 2 - (name == "committee")
            )
        )
    traces += [
        style.line([0, true, true, 1], [0, 0, 1, 1], "truth", style.TRUTH, 2),
        scored.observations(x[:, 0], y.astype(float)),
    ]
    axes = [style.axis("p(above)", range=[-0.08, 1.15], tickvals=[0, 1])]
    if lesson.discards and lesson.arrived:
        rows, below = np.arange(lesson.arrived), style.panel(1)
        passed, asked = rows[lesson.unlabelled[rows]], rows[~lesson.unlabelled[rows]]
        traces += [
            style.dots(data_set.x[passed, 0].round(4), passed + 1, "discarded", SPECK, 4, 0.5, **below),
            style.dots(data_set.x[asked, 0], asked + 1, "queried", style.INK, 8, showlegend=False, **below),
        ]
        axes.append(style.log_axis("arrival") | {"range": [3.4, -0.15]})
    layout = style.stacked(style.axis("x", range=[-0.01, 1.01]), axes, [1] * len(axes))
    return style.figure(traces, "line", **layout)


def _members(lesson: Disagreeing) -> list[tuple[Classifier, str, Pen]]:
    if lesson.method in COMMITTEE:
        return [(member, "committee", SPECK) for member in lesson.members if lesson.can_fit]
    names = (
        ("specific", "general")
        if lesson.method == "specific-general"
        else ("last as negative", "last as positive")
    )
    return list(zip(lesson.members, names, style.HYPOTHESES[2:], strict=False))


def _panel(lesson: Labelling, title: str, traces: list[Trace]) -> Panel:
    return Panel(
        title,
        traces,
        lesson.data_set.names,
        lesson.data_set.shown(np.array([[-0.03] * 2, [1.03] * 2])).T.tolist(),
    )


def _regions(lesson: Labelling) -> Trace:
    p, count = lesson.learner(PLANE), len(lesson.data_set.classes)
    scale = [[(i + edge) / count, style.HYPOTHESES[i].tint(0.22)] for i in range(count) for edge in (0, 1)]
    winner = np.where(np.ptp(p, axis=1) > 0, p.argmax(axis=1), np.nan)
    drawn = maps.heat(lesson.data_set.shown(PLANE), winner, "regions", scale, (-0.5, count - 0.5))
    return drawn | {"hovertemplate": "", "hoverinfo": "none"}


def _truth(lesson: Labelling) -> list[Trace]:
    return [style.line(each[:, 0], each[:, 1], "truth", style.TRUTH, 2) for each in lesson.data_set.outlines]


def _pool(lesson: Sampling | Disagreeing) -> list[Trace]:
    """The unlabelled points; of a stream, those that have passed."""
    stream = lesson.scenario == "stream"
    if lesson.scenario == "synthesis":
        return []
    rows = np.flatnonzero(lesson.unlabelled[: lesson.arrived if stream else None])
    x: Array = lesson.data_set.shown(lesson.data_set.x[rows]).round(3)
    return [
        style.dots(
            x[:, 0], x[:, 1], "discarded" if stream else "unlabelled", SPECK, 4 if len(x) < 400 else 3, 0.7
        )
    ]


def _labels(lesson: Labelling) -> list[Trace]:
    x, y = lesson.labelled
    x, sizes = (
        lesson.data_set.shown(x),
        np.where(np.arange(len(y)) == len(y) - 1, 14 if lesson.spent else 9, 9),
    )
    return [
        style.dots(x[y == i, 0], x[y == i, 1], name, style.HYPOTHESES[i], sizes[y == i])
        for i, name in enumerate(lesson.data_set.classes)
    ]
