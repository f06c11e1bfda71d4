"""A run with two inputs as maps, and one with three as pairwise views of the candidates."""

from collections.abc import Mapping

import numpy as np

from amsel._util.checks import Array
from amsel.figures import maps, style, text
from amsel.figures.maps import Panel
from amsel.figures.run_curves import apart, curves, objectives
from amsel.figures.style import Figure, Trace
from amsel.simulation.run import Run
from amsel.simulation.scene import Scene
from amsel.simulation.settings import INPUTS
from amsel.strategies import STRATEGIES

PAIRS = [(0, 1), (0, 2), (1, 2)]


def columns(run: Scene, panel: int) -> tuple[int, int]:
    """The inputs along a panel's axes."""
    return PAIRS[panel % 3 if run.problem.inputs == 3 else 0]


def main_plot(run: Scene, rivals: Mapping[str, Run] | None = None) -> Figure:
    """A run's main figure, whatever its number of inputs."""
    if run.stop_has("apart") and run.problem.is_curve:
        return apart(run)
    if run.problem.inputs == 1:
        return curves(run, rivals)
    rows = _planes(run) if run.problem.inputs == 2 else _pairs(run)
    return maps.figure(rows, f"{run.preset} {[len(row) for row in rows]}")


def _planes(run: Scene) -> list[list[Panel]]:
    study, points = run.study, run.study.candidates
    seen, (key, limits) = _observations(run, PAIRS[0]), _scale(run)
    expected = zip(run.problem.names, study.predict().expected, strict=True)
    surfaces = {f"<b>{text.plot(name)}</b> predicts": values for name, values in expected}
    top = [
        Panel(title, [maps.heat(points, values, title, maps.DIVERGING, limits), *seen])
        for title, values in surfaces.items()
    ]
    if run.view != "race":  # which has no room for a colour bar
        top[0] = Panel(top[0].title, [maps.keyed(top[0].traces[0], key), *seen])
    below = []
    for name in objectives(run):
        scores = study.scores(name, run.alpha)
        heat = maps.heat(points, scores, STRATEGIES[name].title, maps.shades(style.STRATEGIES[name]))
        below.append(Panel(_title(name, scores), [heat, *seen, maps.ring(study.ask(name, run.alpha).x)]))
    if run.truth_shown:
        truth = maps.heat(points, run.problem.true_values, "truth", maps.DIVERGING, limits)
        (top if len(below) > 2 else below).append(Panel("<b>Truth</b>", [truth, *seen]))
    return [top[i : i + 5] for i in range(0, len(top), 5)] + ([below] if below else [])


def _pairs(run: Scene) -> list[list[Panel]]:
    study, (key, limits) = run.study, _scale(run)
    layers: list[tuple[str, Array, object, tuple[float, float] | None, Array | None]] = [
        ("<b>Averaged prediction</b>", study.predict().average, maps.DIVERGING, limits, None)
    ]
    if run.truth_shown:
        layers.insert(0, ("<b>Truth</b>", run.problem.true_values, maps.DIVERGING, limits, None))
    for name in objectives(run):
        scores, shades = study.scores(name, run.alpha), maps.shades(style.STRATEGIES[name])
        layers.append((_title(name, scores), scores, shades, None, study.ask(name, run.alpha).x))
    rows: list[list[Panel]] = []
    for title, values, scale, bounds, best in layers:
        row: list[Panel] = []
        for pair in PAIRS:
            cloud = maps.cloud(study.candidates[:, pair], values, title, scale, bounds)
            marks = _observations(run, pair) if best is None else [maps.ring(best[list(pair)])]
            traces = [cloud if rows or row or run.view == "race" else maps.keyed(cloud, key), *marks]
            row.append(Panel("" if row else title, traces, (INPUTS[pair[0]], INPUTS[pair[1]])))
        rows.append(row)
    return rows


def _scale(run: Scene) -> tuple[str, tuple[float, float]]:
    if run.problem.labels:
        return "p(class 1)", (0, 1)
    reach = 2 * max(model.amplitude for model in run.problem.hypotheses)
    return "expected y", (-reach, reach)


def _title(strategy: str, scores: Array) -> str:
    best = "" if strategy == "random" else f" up to {scores.max():.2g} {STRATEGIES[strategy].unit}"
    return f"<b>{STRATEGIES[strategy].title}</b>{best}"


def _observations(run: Scene, pair: tuple[int, int]) -> list[Trace]:
    study, numbers = run.study, np.arange(1, len(run.study.y) + 1)
    kinds = {"observations": (numbers > 0, "circle")}
    if run.problem.labels:
        kinds = {"class 0": (study.y == 0, "x"), "class 1": (study.y == 1, "circle")}
    return [
        style.dots(
            study.x[rows, pair[0]],
            study.x[rows, pair[1]],
            name,
            style.Pen("black", symbol=symbol),
            size=np.where(numbers[rows] == len(numbers), 12, 8),
            customdata=np.c_[numbers, study.y][rows],
            hovertemplate="query %{customdata[0]}: y = %{customdata[1]:.3g}<extra></extra>",
        )
        for name, (rows, symbol) in kinds.items()
    ]
