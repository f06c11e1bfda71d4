"""The figures of "Your data"."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from amsel import belief
from amsel._util.checks import Array, Indices
from amsel.advisor import advice
from amsel.advisor.campaign import Campaign, Proposal
from amsel.diagnostics import milestones
from amsel.figures import beliefs, maps, scored, style, text
from amsel.figures.style import Figure, Pen, Trace
from amsel.strategies import STRATEGIES, from_label, title_of
from amsel.study import Study, is_exploring
from amsel.tables.cells import date_texts

MOST_DOTS = 600
PREDICTION = style.HYPOTHESES[0]


def probabilities(campaign: Campaign) -> Figure:
    if campaign.question == "features":
        each = advice.input_probabilities(campaign)
        pens = style.HYPOTHESES[: len(each)]
        return beliefs.bars(
            list(each), np.array([*each.values()]), pens, "probability that each input matters"
        )
    return beliefs.families(campaign.study, "probability of each family")


def trace(campaign: Campaign, at_random: Study | None) -> Figure:
    """The entropy by the number of values. In a replay each stretch is named by what chose its rows."""
    study = campaign.study
    drawn = (
        [_stretch(at_random, 0, len(at_random.y), "random order", style.STRATEGIES["random"])]
        if at_random
        else []
    )
    start, named = 0, set[str]()
    for by, rows in groupby(campaign.chosen_by if campaign.replay else [""] * len(study.y)):
        end, name = start + len(list(rows)), title_of(by) if by else "entropy"
        pen = style.STRATEGIES.get(from_label(by)[0], style.INK)
        drawn.append(
            _stretch(study, start, end, name, pen) | {"legendgroup": name, "showlegend": name not in named}
        )
        start, named = end, named | {name}
    return style.figure(
        drawn,
        str(start),
        xaxis=style.step_axis("measured values", start),
        yaxis=style.axis("entropy (nats)", range=[0, 1.05 * np.log(len(study.hypotheses))], nticks=4),
        showlegend=campaign.replay,
        margin={"l": 56, "r": 14, "t": 24, "b": 44},
    )


def _stretch(study: Study, start: int, end: int, name: str, pen: Pen) -> Trace:
    affordable = milestones(study, 6 if len(study.hypotheses) > 8 or len(study.y) > 200 else 12)
    counts = sorted({start, end, *(count for count in affordable if start < count < end)})
    return style.trail(counts, belief.entropy(study.trace(counts).T), name, pen)


def predictions(campaign: Campaign, along: int, batch: Sequence[Proposal]) -> Figure:
    """The averaged prediction and the candidates' scores, along one input, in the user's units."""
    study, data, target = campaign.study, campaign.data, campaign.measured

    def at(points: Array) -> Any:
        return date_texts(points[:, along]) if data.dates[along] else points[:, along]

    rows = np.flatnonzero(study.available) if study.available.any() else np.arange(len(study.candidates))
    rows = rows[_spread(study.candidates[rows, along], MOST_DOTS)]
    points = study.candidates[rows]
    if is_exploring(study):
        traces = []
    elif len(data.inputs) == 1:
        grid = np.linspace(
            study.candidates.min(), study.candidates.max(), 300 if len(study.y) < 300 else 900
        )[:, None]
        traces = _curve(study, grid, at(grid))
    else:
        some = points[_spread(points[:, along], 150)]
        traces = [_whiskers(study, some, at(some))]
    every = len(study.y) // 1000 + 1
    traces.append(
        style.dots(
            at(study.x[::every]), study.y[::every], "measured", style.INK, 8 if len(study.y) < 100 else 4
        )
    )
    y_axis = style.axis(text.plot(target.name, 40))
    if target.classes is not None:
        names = [text.plot(name, 12) for name in (*target.classes, "?", "?")]
        y_axis |= {"tickvals": [0, 0.5, 1], "ticktext": [names[0], "50%", names[1]], "range": [-0.08, 1.08]}
    panels, pen = [], style.STRATEGIES[campaign.strategy]
    if study.available.any():
        traces.append(style.line([None], [None], "next", Pen(pen.colour), 2, opacity=0.4))
        if not is_exploring(study):
            strategy, scores = STRATEGIES[campaign.strategy], study.scores(campaign.strategy, campaign.alpha)
            best = np.union1d(rows, [scores.argmax()])
            dots = style.dots(at(study.candidates[best]), scores[best], strategy.title, pen, 5, 0.7)
            heading = f"<b>{strategy.title}</b> score of each candidate"
            panels.append(scored.Score(heading, [dots], pen, None, strategy.unit, from_zero=False))
    x_axis = style.axis(text.plot(data.inputs[along]), hoverformat="")
    if is_exploring(study) and not data.dates[along]:
        x_axis["autorangeoptions"] = {"include": maps.extent(study.candidates[:, along])}
    figure = scored.figure(
        traces, panels, x_axis, y_axis, f"{data.inputs[along]} {target.name}", showlegend=True
    )
    figure["layout"]["shapes"] += [
        style.upright(at(np.array([each.x]))[0], 0, pen) | {"opacity": 0.4, "layer": "below"}
        for each in batch
    ]
    return figure


def _spread(values: Array, most: int) -> Indices:
    """The positions of up to `most` values, evenly by rank from the lowest to the highest.

    A stride through the rows would fall in step with a pattern in their order, as Sobol's points have.
    """
    shuffled = np.random.default_rng(0).permutation(len(values))  # so that ties follow no pattern either
    ranked = shuffled[np.argsort(values[shuffled], kind="stable")]
    return np.sort(ranked[np.linspace(0, len(values) - 1, min(most, len(values))).round().astype(int)])


def _name(study: Study) -> str:
    return "predicted probability" if study.labels else "prediction, 95% with noise"


def _curve(study: Study, grid: Array, x: Any) -> list[Trace]:
    forecast = study.predict(grid)
    line = style.line(x, forecast.average, _name(study), PREDICTION)
    return [line] if study.labels else [style.band(np.array(x), *forecast.interval(), PREDICTION), line]


def _whiskers(study: Study, points: Array, x: Any) -> Trace:
    forecast = study.predict(points)
    dots = style.dots(x, forecast.average, _name(study), Pen(PREDICTION.colour), 5, 0.7)
    if study.labels:
        return dots
    low, high = forecast.interval()
    bars = {"array": high - forecast.average, "arrayminus": forecast.average - low, "symmetric": False}
    return dots | {"error_y": bars | {"width": 0, "thickness": 1, "color": PREDICTION.tint(0.16)}}
