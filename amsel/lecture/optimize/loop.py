"""The loop of Bayesian optimisation, with amsel's belief over kernel families as the surrogate."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.stats import qmc

from amsel._util import checks, keyed, lattices, spacing
from amsel._util.caching import cached
from amsel._util.checks import Array
from amsel._util.lattices import lattice
from amsel.candidates import Observation
from amsel.families import kernel_families
from amsel.lecture.lesson import Lesson
from amsel.lecture.optimize import acquisition
from amsel.lecture.optimize.functions import OBJECTIVES, Objective
from amsel.study import Study
from amsel.tables import ranges as input_ranges
from amsel.tables.ranges import Range

FAMILIES = [family for family in kernel_families(1) if family.kernel != "periodic"]
GRID = {1: 201, 2: 31}  # points along each input, by the number of inputs
START = {1: 3, 2: 5}  # points before the first step, likewise
AVOIDED = 0.05  # the distance kept from a failed evaluation, as a share of the ranges
FLOOR = 1e-8  # of the regret
MOST_XI_SHARE = 10.0


@dataclass(frozen=True)
class Evaluation:
    """A point and its value. y is None if the evaluation failed."""

    x: tuple[float, ...]
    y: float | None

    def __post_init__(self) -> None:
        checks.numbers((*self.x, self.y or 0.0), "An evaluation")


@dataclass(frozen=True)
class BayesianLoop(Lesson):
    """`noise` is in y's units, and ξ is `xi_share` times the sd of the values so far. `ranges` are those of the user's
    own function.

    A test function is first evaluated at the points of `start`, by default a Latin hypercube. They are stored, so
    that a link does not depend on SciPy's random numbers.
    """

    example: str = "forrester"
    method: str = "ei"
    steps: tuple[Evaluation, ...] = ()
    kappa: float = 2.0
    xi_share: float = 0.001
    noise: float = 0.0
    ranges: tuple[Range, ...] = (Range("x", 0, 1),)
    start: tuple[tuple[float, ...], ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.within(self.kappa, "κ", 0, 10)
        checks.within(self.xi_share, "ξ", 0, MOST_XI_SHARE)
        checks.within(self.noise, "The noise", 0, 100)
        checks.whole(len(self.ranges), "The number of inputs", 1, 2)
        if not all(each.is_plain for each in self.ranges):
            raise ValueError("This page takes plain ranges only. Write each as: temperature 20 80")
        inputs = len(self.box)
        count = START[inputs] if self.objective else 0
        if count and not self.start:
            unit = qmc.LatinHypercube(inputs, rng=np.random.default_rng([self.seed, 0, 30])).random(count)
            object.__setattr__(self, "start", tuple(map(tuple, input_ranges.point(self.box, unit).tolist())))
        checks.whole(len(self.start), "The number of starting points", count, count)
        for x in (*self.start, *(step.x for step in self.steps)):
            checks.whole(len(x), "The number of a point's inputs", inputs, inputs)
        if not all(input_ranges.hold(self.box, x) for x in self.start):
            raise ValueError("A starting point lies outside the ranges. Use an unchanged copy.")

    def restarted(self, **changes: Any) -> Self:
        return super().restarted(start=(), **changes)

    @property
    def objective(self) -> Objective | None:
        return OBJECTIVES.get(self.example)

    @property
    def box(self) -> tuple[Range, ...]:
        return self.objective.ranges if self.objective else self.ranges

    @cached
    def limits(self) -> tuple[Array, Array]:
        """The lower ends and the spans."""
        low, high = input_ranges.ends(self.box)
        return low, high - low

    @cached
    def grid(self) -> Array:
        return self.limits[0] + self.limits[1] * lattice(GRID[len(self.box)], len(self.box))

    @cached
    def evaluations(self) -> tuple[Evaluation, ...]:
        """The start's, then the steps'."""
        return (*(self._evaluated(np.array(x), 0) for x in self.start), *self.steps)

    @cached
    def study(self) -> Study:
        seen = (Observation(each.x, each.y) for each in self.evaluations if each.y is not None)
        return Study(FAMILIES, self.grid, seed=self.seed).extend(seen)

    @cached
    def inside(self) -> list[Evaluation]:
        """The evaluations that have a value and lie in the ranges. Those outside a narrowed range still inform the
        surrogate."""
        return [
            each for each in self.evaluations if each.y is not None and input_ranges.hold(self.box, each.x)
        ]

    @cached
    def incumbent(self) -> tuple[Array, float]:
        """The best point so far, and its value. If values may be noisy, the surrogate's mean judges them. If no value
        lies in the ranges, it is the best point of the grid."""
        x = np.array([each.x for each in self.inside]) if self.inside else self.grid
        is_exact = (self.objective and not self.noise) or self.study.in_initial_design
        if is_exact and self.inside:
            values = np.array([each.y for each in self.inside])
        else:
            values = self.study.predict(x).average
        return x[values.argmin()], float(values.min())

    @cached
    def spread(self) -> float:
        """The sd of the values so far."""
        values = [each.y for each in self.evaluations if each.y is not None]
        return float(np.std(values)) if len(set(values)) > 1 else 0.0

    @property
    def least_gain(self) -> float:
        """ξ in y's units."""
        return self.xi_share * self.spread

    def scores(self, points: Array | None = None) -> dict[str, Array]:
        """The scores of each acquisition function, at `points` or on the grid."""
        forecast = self.study.predict(points)
        best = self.incumbent[1] if len(self.study.y) else 0.0
        return {
            name: acquisition.scores(name, forecast, best, self.kappa, self.least_gain)
            for name in acquisition.METHODS
        }

    @cached
    def picks(self) -> dict[str, Array]:
        """Each method's next point. Ever finer grids refine the grid's best and the incumbent, and the better wins."""
        low, span = self.limits
        key = self.seed, self.count
        picks = {"random": low + span * np.random.default_rng([*key, 1]).random(len(span))}
        if self.study.in_initial_design:
            tried = np.reshape([each.x for each in self.evaluations], (-1, len(span)))
            farthest = self.grid[spacing.pick(spacing.maximin(self.grid, tried, self.grid), key)]
            return picks | dict.fromkeys(acquisition.METHODS, farthest)
        on_grid = {name: self._allowed(self.grid, values) for name, values in self.scores().items()}
        # Ties are judged relative to the best score, so y's unit and offset are taken out first.
        on_grid["ei"] = on_grid["ei"] - np.log(self.spread)
        on_grid["lcb"] = on_grid["lcb"] + self.incumbent[1]
        centres = np.array(
            [[self.grid[spacing.pick(values, key)], self.incumbent[0]] for values in on_grid.values()]
        )

        def settable(points: Array) -> Array:
            """Round as the user must. Otherwise the best point could round back onto a measured one."""
            points = np.clip(points, low, low + span)
            return points if self.objective else input_ranges.point(self.box, (points - low) / span)

        def scores(points: Array) -> Array:
            return np.array([self._allowed(points, values) for values in self.scores(points).values()])

        best = lattices.refine(scores, centres, span / (GRID[len(span)] - 1), settable)
        return picks | dict(zip(acquisition.METHODS, best, strict=True))

    @property
    def coming(self) -> tuple[float, ...]:
        return self.next_point(self.method)

    def next_point(self, method: str) -> tuple[float, ...]:
        """A method's pick, to a millionth of the range, or for the user to a thousandth."""
        return self._rounded(self.picks[method])

    def step(self) -> Self:
        return self.click(self.coming)

    def click(self, at: tuple[float, ...]) -> Self:
        if not self.objective:
            raise ValueError("amsel cannot evaluate your function. Type its value.")
        x = self._rounded(np.array(at))
        return self.then(self._evaluated(np.array(x), sum(each.x == x for each in self.evaluations)))

    @property
    def metrics(self) -> dict[str, float]:
        """The regret is the noise-free value of the best point evaluated, above the minimum."""
        if not self.objective:
            return {"best": min((each.y or 0.0 for each in self.inside), default=np.nan)}
        values = self.objective.function(np.array([each.x for each in self.inside]))
        return {"regret": max(float(values.min()) - self.objective.minimum, FLOOR)}

    def _rounded(self, x: Array) -> tuple[float, ...]:
        low, span = self.limits
        unit = np.clip((x - low) / span, 0, 1)
        return tuple(input_ranges.point(self.box, unit, 6 if self.objective else 3).tolist())

    def _allowed(self, points: Array, scores: Array) -> Array:
        """The scores, with −inf near failed evaluations."""
        failed = np.reshape([each.x for each in self.steps if each.y is None], (-1, len(self.box)))
        near = spacing.squared_distance(points, failed, self.limits[1]) < AVOIDED**2
        return scores if near.all() else np.where(near, -np.inf, scores)

    def _evaluated(self, x: Array, repeat: int) -> Evaluation:
        assert self.objective
        y = float(self.objective.function(x[None])[0])
        y += self.noise * keyed.unit_noise(self.seed, x.tolist(), repeat) if self.noise else 0
        return Evaluation(tuple(x.tolist()), y if math.isfinite(y) else None)
