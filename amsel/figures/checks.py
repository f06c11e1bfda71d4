"""The figures that show how far a study of one's own data can be trusted: effects, and residuals."""

from collections.abc import Sequence

import numpy as np

from amsel.advisor.campaign import Campaign
from amsel.advisor.effects import Effect, Residuals
from amsel.figures import style, text
from amsel.figures.measurements import PREDICTION, input_axis, positions, target_axis
from amsel.figures.style import SUSPECT, Figure


def effect(campaign: Campaign, shown: Effect, among: Sequence[Effect]) -> Figure:
    """On the same vertical scale as those it stands `among`."""
    x, (low, middle, high) = positions(campaign, shown.column, shown.x), shown.curves
    if shown.column in campaign.data.factors:
        bars = {
            "array": high - middle,
            "arrayminus": middle - low,
            "symmetric": False,
            "color": PREDICTION.colour,
        }
        traces = [style.dots(x, middle, "prediction, 95%", PREDICTION) | {"error_y": bars}]
    else:
        traces = [
            style.band(np.array(x), low, high, PREDICTION),
            style.line(x, middle, "prediction, 95%", PREDICTION),
        ]
    ends = [min(each.curves.min() for each in among), max(each.curves.max() for each in among)]
    y_axis = target_axis(campaign)
    traces.append(style.dots([x[0]] * 2, ends, "", PREDICTION, opacity=0, hoverinfo="skip"))
    margin = {"l": 68, "r": 12, "t": 8, "b": 44}
    return style.figure(
        traces, xaxis=input_axis(campaign, shown.column), yaxis=y_axis, showlegend=False, margin=margin
    )


def against_measured(campaign: Campaign, found: Residuals) -> Figure:
    ends = np.array([found.measured.min(), found.measured.max()])
    traces = [
        style.line(ends, ends, "equal", style.TRUTH, 1.5),
        *_rows(found, found.measured, found.predicted),
    ]
    x_axis, y_axis = target_axis(campaign, "measured"), target_axis(campaign, "predicted")
    return style.figure(traces, xaxis=x_axis, yaxis=y_axis, showlegend=True)


def residuals(campaign: Campaign, found: Residuals) -> Figure:
    name = text.plot(campaign.measured.name, 24)
    if campaign.scaling.target.is_log:
        measured = campaign.scaling.target.back(campaign.scaling.target(found.measured))
        miss, y_axis = measured / found.predicted, style.log_axis("measured ÷ predicted")
    else:
        miss, y_axis = (
            found.measured - found.predicted,
            style.axis(f"measured − predicted {name}", zeroline=True),
        )
    traces = _rows(found, found.predicted, miss)
    return style.figure(traces, xaxis=target_axis(campaign, "predicted"), yaxis=y_axis, showlegend=True)


def _rows(found: Residuals, x: np.ndarray, y: np.ndarray) -> list[style.Trace]:
    kinds = [
        ("each row, predicted from the others", ~found.suspect, PREDICTION, 7),
        ("suspect", found.suspect, SUSPECT, 12),
    ]
    hover = "row %{customdata}: (%{x:.4g}, %{y:.4g})<extra></extra>"
    return [
        style.dots(x[rows], y[rows], name, pen, size, customdata=found.rows[rows], hovertemplate=hover)
        for name, rows, pen, size in kinds
        if rows.any()
    ]
