"""Any study along one axis: its hypotheses' predictions, and its strategies' scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from amsel import strategies
from amsel._util import checks, spacing
from amsel._util.checks import Array
from amsel._util.words import coordinate
from amsel.belief import Z95
from amsel.figures import scored, style, text
from amsel.figures.scored import Score
from amsel.figures.style import Pen, Trace
from amsel.strategies import Choice
from amsel.study import Study

if TYPE_CHECKING:
    import plotly.graph_objects as go

MOST_DOTS = 2000
_HEADINGS = {
    "entropy": f"<b>{text.term('Entropy')}</b>: expected fall in doubt",
    "maxce": f"<b>{text.term('MaxCE')}</b>: expected change of belief",
}


@dataclass(frozen=True, eq=False)
class View:
    """How a study is laid along an axis. Its candidates stand at `positions`. Predictions are made at `points` (None:
    the candidates), and drawn at `x`: as lines for one input, and as dots for several."""

    study: Study
    positions: Array
    x: Array
    points: Array | None = None
    shown_y: Callable[[Array], Array] = lambda y: y
    x_name: str = "x"
    x_unit: str = ""
    is_table: bool = False  # if so, nothing can be measured between the candidates

    @property
    def scattered(self) -> bool:
        return len(self.study.names) > 1

    def draw(self, values: Array, name: str, pen: Pen, **more: Any) -> Trace:
        if self.scattered:
            return style.dots(self.x, values, name, pen, 4, 0.8, **more)
        return style.line(self.x, values, name, pen, **more)

    def hypotheses(self, names: Sequence[str], pens: Sequence[Pen]) -> list[Trace]:
        """Each one's expected y, and for numbers along one input its band."""
        forecast = self.study.predict(self.points)
        each = list(zip(names, pens, forecast.expected, forecast.sd, strict=True))
        means = [self.draw(self.shown_y(mean), name, pen, legendgroup=name) for name, pen, mean, _ in each]
        if forecast.labels or self.scattered:
            return means
        opacity = 0.16 if len(names) < 4 else 0.08
        bands = [
            style.band(
                self.x,
                self.shown_y(mean - Z95 * sd),
                self.shown_y(mean + Z95 * sd),
                pen,
                opacity,
                legendgroup=name,
            )
            for name, pen, mean, sd in each
        ]
        key = style.dots([None], [None], "95% band, with noise", Pen(style.GREY, symbol="square"), 14, 0.35)
        return [*bands, *means, key]

    def average(self) -> list[Trace]:
        """For hypotheses that are too many to draw."""
        forecast, pen = self.study.predict(self.points), style.HYPOTHESES[0]
        mean = self.draw(self.shown_y(forecast.average), "averaged prediction", pen)
        if forecast.labels or self.scattered:
            return [mean]
        low, high = map(self.shown_y, forecast.interval())
        return [style.band(self.x, low, high, pen, 0.2, name="95% band, with noise", showlegend=True), mean]

    def score(self, choice: Choice, alpha: float, active: bool, when: str = "next") -> Score:
        study, strategy = self.study, strategies.named(choice)
        pen, title = style.STRATEGIES.get(str(choice), style.INK), text.plot(strategy.title)
        rows = some(np.flatnonzero(study.available))
        if not strategy.needs_belief:  # it may have no value between the candidates
            trace = style.dots(self.positions[rows], study.scores(choice, alpha)[rows], title, pen, 4, 0.8)
        elif self.is_table:
            scores = study.scores(choice, alpha, at=study.candidates[rows])
            trace = style.dots(self.positions[rows], scores, title, pen, 7, 0.8)
        else:
            trace = self.draw(study.scores(choice, alpha, at=self.points), title, pen)
        heading, best = _HEADINGS.get(str(choice), f"<b>{title}</b>"), None
        if study.available.any():
            best = self.positions[index := study.ask(choice, alpha).index]
            at = coordinate(best, min(abs(best), np.ptp(self.positions)) or 1, 3)
            heading += (
                f" · {when}: row {index + 1}"
                if self.scattered
                else f" · {when} {text.plot(self.x_name, 20)} = {at} {text.plot(self.x_unit, 20)}".rstrip()
            )
        unit = text.term("nats") if strategy.unit == "nats" else strategy.unit
        return Score(heading, [trace], pen, best, unit, active, choice not in ("mix", "uncertainty"))


def some(rows: np.ndarray) -> np.ndarray:
    return rows[spacing.subsample(len(rows), MOST_DOTS)]


def plot(
    study: Study, strategy: Choice = "maxce", alpha: float = 0.5, along: str | None = None
) -> "go.Figure":
    """The dashboard's main figure: the hypotheses and observations, and under them the objectives.

    With several inputs, each candidate is a dot `along` one of them (default: the first).
    """
    import plotly.graph_objects as go

    if not isinstance(study, Study):
        raise ValueError(f"{type(study).__name__} is not a study. Pass a Study.")
    column = study.names.index(checks.one_of(along or study.names[0], "input", study.names))
    positions = study.candidates[:, column]
    rows = some(np.argsort(positions))
    view = View(study, positions, positions[rows], study.candidates[rows])
    names = [text.plot(each.name) for each in study.hypotheses]
    few = len(names) <= len(style.HYPOTHESES)
    traces = view.hypotheses(names, style.HYPOTHESES[: len(names)]) if few else view.average()
    traces.append(scored.observations(study.x[:, column], study.y))
    scores = [
        view.score(each, alpha, each == strategy) for each in dict.fromkeys(["entropy", "maxce", strategy])
    ]
    x_axis = scored.along(np.r_[positions, study.x[:, column]], text.plot(study.names[column]))
    y_axis = style.axis("p(class 1)" if study.labels else "y")
    return go.Figure(scored.figure(traces, scores, x_axis, y_axis, "", height=600, template="none"))
