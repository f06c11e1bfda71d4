"""The axis of a table's input on a log scale."""

from typing import Any

import numpy as np

from amsel._util.checks import Array
from amsel.figures import style
from amsel.measurements.scales import Scale


def log_input_axis(title: str, scale: Scale, values: Array) -> dict[str, Any]:
    """A zero control stands where the model has it, with a tick that says 0."""
    ticks = np.unique(
        [float(f"{each:.1g}") for each in np.geomspace(values[values > 0].min(), values.max(), 5)]
    )
    low, high = scale(np.array([values.min(), values.max()])) / np.log(10)
    if scale.zero:  # it stands at the low end, often too near the smallest value for both to have a tick
        ticks = np.r_[0, ticks[np.log10(ticks) > low + 0.15 * (high - low)]]
    ends = [low - 0.03 * (high - low), high + 0.03 * (high - low)]
    marks = {"tickvals": scale.placed(ticks), "ticktext": [f"{tick:g}" for tick in ticks]}
    return style.axis(f"{title} (log scale)", type="log", range=ends, **marks)
