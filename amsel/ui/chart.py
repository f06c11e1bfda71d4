"""Show a figure. st.plotly_chart is not used: it mounts anew on each change and reports clicks only on markers."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec
import streamlit as st

from amsel.ui import state
from amsel.ui.style import Figure

_SCRIPT = (Path(__file__).parent / "chart.js").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Click:
    x: float
    y: float
    panel: int  # counted from 0, by its x axis


def to_json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=lambda array: array.tolist()).decode()


def chart(
    figure: Figure, key: str, label: str, height: int, clicked: Callable[[Click], object] | None = None
) -> None:
    """`label` describes the figure to screen readers."""

    def report() -> None:
        click = st.session_state[key].get("click")
        if clicked and click:
            clicked(Click(float(click["x"]), float(click["y"]), int(click["axis"][1:] or 1) - 1))

    figure = {**figure, "layout": {**figure["layout"], "clickanywhere": clicked is not None}}
    st.components.v2.component("amsel_chart", js=_SCRIPT, isolate_styles=False)(
        key=key,
        data={"figure": to_json(figure), "height": height, "label": label, "large": state.presenting()},
        on_click_change=report,
    )
