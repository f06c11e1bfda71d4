"""The figures of "Your data"."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from amsel import belief
from amsel._util.checks import Array, Indices
from amsel._util.spacing import subsample
from amsel.advisor import conclusion, specs
from amsel.advisor.campaign import Campaign
from amsel.advisor.entries import Proposal
from amsel.advisor.estimates import fits
from amsel.figures import beliefs, maps, parameters, placeholders, scored, style, text
from amsel.figures.log_axes import log_input_axis
from amsel.figures.style import SUSPECT, Figure, Pen, Trace
from amsel.simulation.choosers import from_label, title_of
from amsel.simulation.milestones import milestones
from amsel.strategies import STRATEGIES
from amsel.study import Study
from amsel.tables.cells import date_texts

MOST_DOTS = 600
PREDICTION = style.HYPOTHESES[0]


def probabilities(campaign: Campaign) -> Figure:
    if campaign.question == "features":
        each = conclusion.input_probabilities(campaign)
        pens = style.HYPOTHESES[: len(each)]
        return beliefs.bars(
            list(each), np.array([*each.values()]), pens, "probability that each input matters"
        )
    kind = "formula" if campaign.question == "formula" else text.term("kernel family")
    return beliefs.families(campaign.study, f"probability of each {kind}")


def trace(campaign: Campaign, at_random: Study | None = None) -> Figure:
    """The entropy by the number of values. In a replay each stretch is named by what chose its rows."""
    study = campaign.study
    if not len(study.y):
        return placeholders.figure("The entropy, or doubt, will be traced here, value by value.")
    drawn = (
        [_stretch(at_random, 0, len(at_random.y), "one random order", style.STRATEGIES["random"])]
        if at_random
        else []
    )
    start, named = 0, set[str]()
    for by, rows in groupby(campaign.chosen_by):
        end, name = start + len(list(rows)), text.plot(title_of(by)) if by else "entropy"
        pen = style.STRATEGIES.get(from_label(by)[0], style.INK)
        drawn.append(
            _stretch(study, start, end, name, pen) | {"legendgroup": name, "showlegend": name not in named}
        )
        start, named = end, named | {name}
    return style.figure(
        drawn,
        str(start),
        xaxis=style.step_axis("measured values", start),
        yaxis=style.axis(
            f"{text.term('entropy')} ({text.term('nats')})",
            range=[0, 1.05 * np.log(len(study.hypotheses))],
            nticks=4,
        ),
        showlegend=campaign.replay,
        margin={"l": 56, "r": 14, "t": 24, "b": 44},
    )


def _stretch(study: Study, start: int, end: int, name: str, pen: Pen) -> Trace:
    slow = len(study.hypotheses) > 8 or len(study.y) > 200 or fits(study)
    affordable = milestones(len(study.y), 6 if slow else 12, study.has_traced)
    counts = sorted({start, end, *(count for count in affordable if start < count < end)})
    return style.trail(counts, belief.entropy(study.trace(counts).T), name, pen)


def positions(campaign: Campaign, column: int, x: Array) -> Any:
    """Where values of an input are drawn."""
    return date_texts(x) if campaign.data.dates[column] else campaign.scaling.inputs[column].placed(x)


def input_axis(campaign: Campaign, column: int) -> dict[str, Any]:
    data, scale = campaign.data, campaign.scaling.inputs[column]
    title, values = text.plot(data.inputs[column]), campaign.candidates[:, column]
    if levels := data.levels[column]:
        names = [text.plot(level, 16) for level in levels]
        return style.axis(
            title, tickvals=list(range(len(levels))), ticktext=names, range=[-0.5, len(levels) - 0.5]
        )
    if data.dates[column]:
        return style.axis(title, hoverformat="")
    if not scale.is_log:
        return style.axis(title, autorangeoptions={"include": maps.extent(values)})
    return log_input_axis(title, scale, values)


def target_axis(campaign: Campaign, kind: str = "") -> dict[str, Any]:
    target, scale = campaign.measured, campaign.scaling.target
    title = f"{kind} {text.plot(target.name, 30)}".strip()
    if target.classes is not None:
        names = [text.plot(name, 12) for name in (*target.classes, "?", "?")]
        return style.axis(
            title, tickvals=[0, 0.5, 1], ticktext=[names[0], "50%", names[1]], range=[-0.08, 1.08]
        )
    title += " (hours)" if target.times else ""
    return style.log_axis(f"{title} (log scale)") if scale.is_log and not scale.zero else style.axis(title)


def prior_curves(campaign: Campaign, spec: specs.FormulaSpec, rows: list[int], pen: Pen) -> Figure:
    """Along its first input, with the others at their medians, and under the values of these `rows`."""
    data, rivals = campaign.data, campaign.rivals
    formula = spec.formula(rivals.extents(rows), rivals.noise_prior(rows))
    along = next(map(data.inputs.index, spec.inputs(data.inputs).values()), data.first_number)
    scale, values = campaign.scaling.inputs[along], campaign.candidates[:, along]
    values = values[values > 0] if scale.is_log else values
    points = _line_through(campaign, along, scale.grid(values, 60))
    x_axis = scored.along(values, text.plot(data.inputs[along], 20), scale.is_log)
    figure = parameters.prior_curves(formula, data.inputs, points, x_axis, target_axis(campaign), pen, along)
    figure["data"].append(style.dots(data.x[rows, along], data.y[rows], "measured", style.INK, 5))
    return figure


def _line_through(campaign: Campaign, along: int, values: Array) -> Array:
    """Points with these values of one input, and the others at their medians."""
    points = np.tile(np.median(campaign.candidates, axis=0), (len(values), 1))
    points[:, along] = values
    return points


def first_shown(campaign: Campaign) -> int:
    """The input to plot along: the first of numbers, or the first such that a formula uses."""
    data = campaign.data
    return next((i for i in campaign.used_columns if i not in data.factors), data.first_number)


def predictions(campaign: Campaign, along: int, batch: Sequence[Proposal]) -> Figure:
    """The averaged prediction and the candidates' scores, along one input, in the user's units."""
    study, data, pen = campaign.study, campaign.data, style.STRATEGIES[campaign.strategy]

    def at(points: Array) -> Any:
        return positions(campaign, along, points[:, along])

    rows = np.flatnonzero(study.available) if study.available.any() else np.arange(len(study.candidates))
    rows = rows[_spread(study.candidates[rows, along], MOST_DOTS)]
    if study.in_initial_design:
        traces = []
    elif campaign.used_columns in ([], [along]) and along not in data.factors:
        scale, count = campaign.scaling.inputs[along], 300 if len(study.y) < 300 else 900
        grid = _line_through(campaign, along, scale.grid(campaign.candidates[:, along], count))
        traces = _curve(campaign, campaign.points(grid), at(grid))
    else:
        some = rows[_spread(study.candidates[rows, along], 150)]
        traces = [_whiskers(campaign, study.candidates[some], at(campaign.candidates[some]))]
    used, slips = [campaign.used[i] for i in subsample(len(campaign.used), 1000)], campaign.slips
    traces.append(
        style.dots(at(data.x[used]), data.y[used], "measured", style.INK, 8 if len(used) < 100 else 4)
    )
    if slips:
        traces.append(style.dots(at(data.x[slips]), data.y[slips], "suspect", SUSPECT, 11))
    panels = []
    if study.available.any():
        traces.append(style.line([None], [None], "next", Pen(pen.colour), 2, opacity=0.4))
        if not campaign.planned(1).fills_space:
            strategy, scores = STRATEGIES[campaign.strategy], study.scores(campaign.strategy, campaign.alpha)
            best = np.union1d(rows, [scores.argmax()])
            dots = style.dots(at(campaign.candidates[best]), scores[best], strategy.title, pen, 5, 0.7)
            heading = f"<b>{strategy.title}</b> score of each candidate"
            panels.append(scored.Score(heading, [dots], pen, None, strategy.unit, from_zero=False))
    axes = input_axis(campaign, along), target_axis(campaign)
    revision = " ".join(axis["title"]["text"] for axis in axes)
    figure = scored.figure(traces, panels, *axes, revision, 0.08, showlegend=True)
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


def _curve(campaign: Campaign, grid: Array, x: Any) -> list[Trace]:
    forecast, back = campaign.study.predict(grid), campaign.scaling.target.back
    line = style.line(x, back(forecast.average), _name(campaign.study), PREDICTION)
    if forecast.labels:
        return [line]
    low, high = map(back, forecast.interval())
    return [style.band(np.array(x), low, high, PREDICTION), line]


def _whiskers(campaign: Campaign, points: Array, x: Any) -> Trace:
    forecast, back = campaign.study.predict(points), campaign.scaling.target.back
    middle = back(forecast.average)
    dots = style.dots(x, middle, _name(campaign.study), Pen(PREDICTION.colour), 5, 0.7)
    if forecast.labels:
        return dots
    low, high = map(back, forecast.interval())
    bars = {"array": high - middle, "arrayminus": middle - low, "symmetric": False}
    return dots | {"error_y": bars | {"width": 0, "thickness": 1, "color": PREDICTION.tint(0.16)}}
