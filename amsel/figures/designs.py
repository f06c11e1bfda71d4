"""The figures of "Optimal design"."""

import numpy as np

from amsel.belief import Z95
from amsel.figures import maps, placeholders, scored, style
from amsel.figures.scored import Score
from amsel.figures.style import Figure
from amsel.lecture.classic.design import NAMES, Designing

PEN = style.HYPOTHESES[0]


def design(lesson: Designing) -> Figure:
    x, (name, gain), pen = lesson.candidates, lesson.criterion(), style.METHODS[lesson.method]
    traces = [
        style.line(x, lesson.truth, "truth", style.TRUTH, 2),
        scored.observations(lesson.x, lesson.y),
    ]
    if lesson.is_gp or lesson.bound is not None:
        traces.insert(0, style.line(x, lesson.predicted, "estimate", PEN))
    if lesson.is_gp:
        spread = Z95 * lesson.study.predict().function_sd[0]
        low, high = lesson.predicted - spread, lesson.predicted + spread
        traces.insert(0, style.band(x, low, high, PEN, name="95% band, without noise", showlegend=True))
    title, best = lesson.METHODS[lesson.method].title, None if lesson.finished else x[lesson.pick(gain)]
    scores = [Score.curve(f"<b>{title}</b>: {name}", x, gain, pen, best, "gain")]
    counts = np.bincount(lesson.steps, minlength=len(x))
    if lesson.count:
        bars = {"type": "bar", "x": x, "y": counts, "name": "design", "marker": {"color": "black"}}
        scores.append(Score("<b>The design</b>: queries at each x", [bars], style.INK, None, "queries"))
    steady = {"include": [lesson.truth.min() - 0.3, lesson.truth.max() + 0.3]}
    figure = scored.figure(
        traces, scores, scored.along(x), style.axis("y", autorangeoptions=steady), lesson.example
    )
    if lesson.count:
        figure["layout"]["yaxis3"] |= {"range": [0, max(counts.max(), 4)]}
    return figure


def ellipse(lesson: Designing) -> Figure:
    """The first and the last parameter. The frame stays fixed, so that the shrinking shows."""
    if (bound := lesson.bound) is None:
        return placeholders.figure(
            f"The ellipse appears once the queries pin down all {len(lesson.theta)} parameters."
        )
    pair = [0, len(lesson.theta) - 1]
    true = lesson.theta[pair]
    frames = {"polynomial": (0.9, 0.6 * 1.7**lesson.degree), "logistic": (3.5, 8), "saturation": (0.5, 2.2)}
    reach = frames[lesson.example]
    cloud, edge = lesson.simulated()[:, pair].round(4), maps.ellipse(true, bound[np.ix_(pair, pair)])
    traces = [
        style.dots(cloud[:, 0], cloud[:, 1], "simulated estimates", style.Pen(style.GREY), 4, 0.7),
        style.line(edge[:, 0], edge[:, 1], "95% Cramér-Rao", PEN),
        style.dots(true[:1], true[1:], "truth", style.Pen("black", symbol="star"), 11),
    ]
    beyond = int(np.any(np.abs(cloud - true) > reach, axis=1).sum())
    said = f"{beyond} of {len(cloud)} lie outside this frame"
    axes = {
        f"{letter}axis": style.axis(NAMES[i], range=[at - by, at + by], nticks=5)
        for letter, i, at, by in zip("xy", pair, true, reach, strict=True)
    }
    notes = [style.note(said, 1, 0, xanchor="right", yanchor="bottom", bgcolor="white")] if beyond else []
    return style.figure(traces, lesson.example + str(pair), **axes, annotations=notes, showlegend=True)
