"""Show a figure. st.plotly_chart is not used: it mounts anew on each change and reports clicks only on markers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from amsel.figures.style import Figure
from amsel.ui.shell import scripts
from amsel.ui.shell.visit import current, presenting


@dataclass(frozen=True)
class Click:
    x: float
    y: float
    panel: int  # counted from 0, by its x axis


def chart(
    figure: Figure | msgspec.Raw,
    key: str,
    label: str,
    height: int,
    clicked: Callable[[Click], object] | None = None,
    fixed: bool = False,
) -> None:
    """`label` describes the figure to screen readers. A click may take a step, but changes no setting.

    `height` suits a window 768 px high. In a page's first row of columns it is the chart's share of the room that
    the window leaves, unless it is `fixed`.
    """

    def handle(click: dict[str, Any]) -> object:
        return clicked and clicked(Click(float(click["x"]), float(click["y"]), int(click["panel"])))

    name = f"{key}-click"
    current().on(name, "click", handle, beside=key, only_steps=True)
    data = {
        "figure": figure,
        "height": height,
        "fixed": fixed,
        "label": label,
        "large": presenting(),
    }
    scripts.mount("chart", key, data | {"click": name if clicked else None})
