"""Bayesian optimisation, with amsel's belief over kernel families as the surrogate."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from amsel._util import checks, keyed, lattices, merging, spacing
from amsel._util.caching import cached
from amsel._util.checks import Array
from amsel._util.lattices import lattice
from amsel._util.words import coordinate
from amsel.candidates import Observation
from amsel.families import kernel_families
from amsel.lecture.lesson import RANDOM, Example, Lesson
from amsel.lecture.optimize import acquisition
from amsel.lecture.optimize.functions import OBJECTIVES, Objective
from amsel.study import Study, is_exploring
from amsel.tables import ranges as input_ranges
from amsel.tables.ranges import Range
from amsel.tables.renaming import Renaming

FAMILIES = [family for family in kernel_families(1) if family.kernel != "periodic"]
GRID = {1: 201, 2: 31}
START = {1: 3, 2: 5}  # points of a Latin hypercube before the first step
AVOIDED = 0.05  # the distance kept from a failed evaluation, in ranges
FLOOR = 1e-8  # of the regret
SAME = 5e-4  # points this near each other count as one, in ranges
SHORT = 0.02  # the longest step that can be part of a creep, in ranges
CREEP = 3  # so many short gains in a row are a creep
MOST_XI_SHARE = 10.0
OLD_DEFAULT_XI = 0.01  # in y's units

_ALL = (*acquisition.METHODS, "random")
EXAMPLES = {
    "forrester": Example("Forrester (1-D)", "Of two minima, the right one is far deeper.", _ALL),
    "branin": Example("Branin (2-D)", "The stars mark three minima that are equally deep.", _ALL),
    "camel": Example("Six-hump camel (2-D)", "The stars mark the deepest two of six minima.", _ALL),
    "own": Example("Your own function", "Evaluate it where amsel says, and type the value.", _ALL),
}


@dataclass(frozen=True)
class Evaluation:
    """A point and its value. y is None if the evaluation failed."""

    x: tuple[float, ...]
    y: float | None

    def __post_init__(self) -> None:
        checks.numbers((*self.x, self.y or 0.0), "An evaluation")


@dataclass(frozen=True)
class Optimising(Lesson):
    """The lesson on Bayesian optimisation.

    `noise` is in y's units, and ξ is `xi_share` times the sd of the values so far. `ranges` are those of the
    user's own function, whose typed values are `parked` while another example is open.

    Older links hold `xi`, in y's units. It is turned into a share as they open, and is None from then on.
    """

    EXAMPLES: ClassVar = EXAMPLES
    METHODS: ClassVar = acquisition.METHODS | {"random": RANDOM}
    MOST_STEPS: ClassVar = 100
    FLOORS: ClassVar = {"regret": FLOOR}

    example: str = "forrester"
    method: str = "ei"
    steps: tuple[Evaluation, ...] = ()
    kappa: float = 2.0
    xi_share: float = 0.001
    noise: float = 0.0
    ranges: tuple[Range, ...] = (Range("x", 0, 1),)
    parked: tuple[Evaluation, ...] = ()
    xi: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.within(self.kappa, "κ", 0, 10)
        checks.within(self.xi_share, "ξ", 0, MOST_XI_SHARE)
        checks.within(self.noise, "The noise", 0, 100)
        checks.whole(len(self.ranges), "The number of inputs", 1, 2)
        if not all(each.is_plain for each in self.ranges):
            raise ValueError("This page takes plain ranges only. Write each as: temperature 20 80")
        for step in self.steps:
            checks.whole(len(step.x), "The number of a point's inputs", len(self.box), len(self.box))
        checks.whole(len(self.parked), "The number of typed values", 0, self.MOST_STEPS)
        for step in self.parked:
            checks.whole(len(step.x), "The number of a point's inputs", len(self.ranges), len(self.ranges))
        if self.xi is not None:
            object.__setattr__(self, "xi_share", self._as_share(checks.within(self.xi, "ξ", 0, 1e6)))
            object.__setattr__(self, "xi", None)

    @property
    def headline(self) -> str:
        return "Where is the minimum?"

    @property
    def hint(self) -> str:
        if self.method == "random":
            return "Random points ignore the surrogate: they are the baseline to beat."
        said = "Each acquisition function weighs the surrogate's mean against its doubt."
        return f"{said} Step, or click the plot." if self.objective else said

    def on_example(self, example: str) -> Self:
        steps, parked = (self.entries, ()) if example == "own" else ((), self.entries)
        return super().on_example(example).but(steps=steps, parked=parked)

    def renamed(self, renaming: Renaming) -> Self:
        """With the user's inputs under other names, in another order or in other ranges."""
        entries = tuple(replace(each, x=renaming.point(each.x)) for each in self.entries)
        return self.but(ranges=renaming.new, **self._holding(entries))

    def merged(self, theirs: Self, base: Self) -> Self:
        """With what another tab has changed since `base`. Two values for one point both count, as a repeat does."""
        ranges = theirs.ranges if self.ranges == base.ranges else self.ranges
        runs: list[Self] = []
        for run in (self, theirs, base):
            if not (renaming := Renaming.between(run.ranges, ranges)):
                raise ValueError("The two have different inputs.")
            runs.append(run.renamed(renaming))
        ours, others, common = runs
        entries = merging.items(ours.entries, others.entries, common.entries)
        problem = {"example": self.example, "seed": self.seed, "noise": self.noise}
        return merging.by_field(ours, others, common, **self._holding(entries), **problem)

    def _holding(self, entries: tuple[Evaluation, ...]) -> dict[str, Any]:
        return (
            {"steps": self.steps, "parked": entries} if self.objective else {"steps": entries, "parked": ()}
        )

    @property
    def entries(self) -> tuple[Evaluation, ...]:
        """What the user typed."""
        return self.parked if self.objective else self.steps

    @property
    def listed(self) -> list[dict[str, str]]:
        """The typed values as a table's rows, with every digit. The inputs' names are the user's own text."""
        if self.objective:
            return []
        return [
            {
                "Number": str(number),
                "Point": self.named(step.x, 15),
                "Value": "failed" if step.y is None else f"{step.y:.15g}",
            }
            for number, step in enumerate(self.steps, 1)
        ]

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
        if not self.objective:
            return self.steps
        rng, count = np.random.default_rng([self.seed, 0, 30]), START[len(self.box)]
        unit = (
            np.array([rng.permutation(count) for _ in self.box]).T + rng.random((count, len(self.box)))
        ) / count
        return (*(self._evaluated(x, 0) for x in input_ranges.point(self.box, unit)), *self.steps)

    @cached
    def study(self) -> Study:
        seen = (Observation(each.x, each.y) for each in self.evaluations if each.y is not None)
        return Study(FAMILIES, self.grid, seed=self.seed).extend(seen)

    @cached
    def inside(self) -> list[Evaluation]:
        """Those with a value that lie in the ranges. Others, from before a range was narrowed, only inform the
        surrogate."""
        return [
            each for each in self.evaluations if each.y is not None and input_ranges.hold(self.box, each.x)
        ]

    @cached
    def incumbent(self) -> tuple[Array, float]:
        """The best point so far, and its value. Unless values are known to be exact, by the surrogate's mean. While
        no value lies in the ranges, it is the grid's best."""
        x = np.array([each.x for each in self.inside]) if self.inside else self.grid
        is_exact = (self.objective and not self.noise) or is_exploring(self.study)
        values = (
            np.array([each.y for each in self.inside])
            if is_exact and self.inside
            else self.study.predict(x).average
        )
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
        forecast, best = self.study.predict(points), self.incumbent[1] if len(self.study.y) else 0.0
        return {
            name: acquisition.scores(name, forecast, best, self.kappa, self.least_gain)
            for name in acquisition.METHODS
        }

    @cached
    def picks(self) -> dict[str, Array]:
        """Each method's next point: the best of the grid and the incumbent, each refined on ever finer grids."""
        (low, span), key = self.limits, (self.seed, self.count)
        picks = {"random": low + span * np.random.default_rng([*key, 1]).random(len(span))}
        if is_exploring(self.study):
            tried = np.reshape([each.x for each in self.evaluations], (-1, len(span)))
            return picks | dict.fromkeys(
                acquisition.METHODS, self.grid[spacing.pick(spacing.filling(self.grid, tried), key)]
            )
        on_grid = {name: self._allowed(self.grid, values) for name, values in self.scores().items()}
        # Ties are judged relative to the best score, so y's unit and offset are taken out first.
        on_grid["ei"] = on_grid["ei"] - np.log(self.spread)
        on_grid["lcb"] = on_grid["lcb"] + self.incumbent[1]
        centres = np.array(
            [[self.grid[spacing.pick(values, key)], self.incumbent[0]] for values in on_grid.values()]
        )

        def settable(points: Array) -> Array:
            """For typed values, a gain too near to be set would round back onto a measured point."""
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

    @property
    def converged(self) -> bool:
        """Whether the rule asks next for a point that has its value already, or all but so after gaining nothing."""
        if self.method == "random" or is_exploring(self.study):
            return False
        distance = self._distance(self.coming, self.study.x)
        return distance == 0 or (distance < SAME and not self._short_gains)

    @property
    def creeping(self) -> bool:
        """Whether the rule goes downhill in short steps, and asks next for another."""
        if self.method == "random" or is_exploring(self.study) or self._short_gains < CREEP:
            return False
        return self._distance(self.coming, self.study.x[-1:]) < SHORT

    @cached
    def _short_gains(self) -> int:
        """How many of the last values in a row each beat the best before them by more than ξ, from close by."""
        x, y, count = self.study.x, self.study.y, 0
        for index in range(len(y) - 1, 0, -1):
            best = int(y[:index].argmin())
            if y[index] >= y[best] - self.least_gain or self._distance(x[index], x[[best]]) >= SHORT:
                break
            count += 1
        return count

    def _distance(self, point: Iterable[float], others: Array) -> float:
        """To the nearest of the others, in ranges."""
        return math.sqrt(spacing.squared_distance(np.array([point]), others, self.limits[1])[0])

    def step(self) -> Self:
        return self.click(self.coming)

    def click(self, at: tuple[float, ...]) -> Self:
        if not self.objective:
            raise ValueError("amsel cannot evaluate your function. Type its value.")
        x = self._rounded(np.array(at))
        return self.then(self._evaluated(np.array(x), sum(each.x == x for each in self.evaluations)))

    def tell(self, y: float | None) -> Self:
        """The value at the next point. None, NaN or infinity is a failure."""
        return self.then(Evaluation(self.coming, _typed(y)))

    def corrected(self, number: int, y: float | None) -> Self:
        """The run with another value for typed point `number`, counted from 1. The later points stay."""
        if self.objective or not self.steps:
            raise ValueError("There is no typed value to correct. Record one for your own function first.")
        index = checks.whole(number, "The value's number", 1, self.count) - 1
        step = replace(self.steps[index], y=_typed(y))
        return self.but(steps=(*self.steps[:index], step, *self.steps[index + 1 :]))

    @property
    def metrics(self) -> dict[str, float]:
        """The regret is the noise-free value of the best point evaluated, above the minimum."""
        if not self.objective:
            return {"best": min((each.y or 0.0 for each in self.inside), default=np.nan)}
        values = self.objective.function(np.array([each.x for each in self.inside]))
        return {"regret": max(float(values.min()) - self.objective.minimum, FLOOR)}

    @property
    def story(self) -> str:
        said = (
            f"No step yet; the start has {len(self.evaluations)} points."
            if self.objective
            else "No value yet."
        )
        digits = (
            6 if self.objective else 12
        )  # a typed value may differ from the others in its last digits only
        if self.count:
            last = self.steps[-1]
            fate = (
                "failed, so its surroundings are avoided" if last.y is None else f"gave {last.y:.{digits}g}"
            )
            said = f"Step {self.count}, at {self.named(last.x)}, {fate}."
        if is_exploring(self.study):
            meanwhile = "" if self.method == "random" else " Until then, points fill the space."
            return f"{said} The surrogate needs three different values.{meanwhile}"
        if not self.inside:
            return f"{said} No value lies in the present ranges yet."
        lowest = min(self.inside, key=lambda each: each.y or 0.0)
        where = "seen" if len(self.inside) == len(self.study.y) else "in the present ranges"
        said += f" The lowest value {where} is {lowest.y:.{digits}g}, at {self.named(lowest.x)}."
        if self.objective and self.noise:
            said += f" Allowing for noise, the surrogate's best is {self.incumbent[1]:.4g}."
        setting = "κ" if self.method == "lcb" else "ξ"
        if self.converged:
            said += (
                " This rule has converged for now: its next point repeats an earlier one. To find a lower minimum"
                f" elsewhere, raise {setting} or change the strategy."
            )
        elif self.creeping:
            said += (
                " This rule is creeping: each step moves a little and gains a little."
                f" A larger {setting} helps it to take longer steps."
            )
        return said

    def named(self, x: Iterable[float], places: int = 4) -> str:
        """A point as text, to `places` digits of each input's range."""
        return ", ".join(
            f"{each.name} = {coordinate(value, each.high - each.low, places)}"
            for each, value in zip(self.box, x, strict=True)
        )

    def _as_share(self, xi: float) -> float:
        """An older link's ξ. One that nobody chose, or that has no values to go by, gives way to the default."""
        if xi == OLD_DEFAULT_XI or (xi and not self.spread):
            return self.xi_share
        return min(xi / self.spread, MOST_XI_SHARE) if xi else 0.0

    def _rounded(self, x: Array) -> tuple[float, ...]:
        low, span = self.limits
        unit = np.clip((x - low) / span, 0, 1)
        return tuple(input_ranges.point(self.box, unit, 6 if self.objective else 3).tolist())

    def _allowed(self, points: Array, scores: Array) -> Array:
        failed = np.reshape([each.x for each in self.steps if each.y is None], (-1, len(self.box)))
        near = spacing.squared_distance(points, failed, self.limits[1]) < AVOIDED**2
        return scores if near.all() else np.where(near, -np.inf, scores)

    def _evaluated(self, x: Array, repeat: int) -> Evaluation:
        assert self.objective
        y = float(self.objective.function(x[None])[0])
        y += self.noise * keyed.unit_noise(self.seed, x.tolist(), repeat) if self.noise else 0
        return Evaluation(tuple(x.tolist()), y if math.isfinite(y) else None)


def _typed(y: float | None) -> float | None:
    """A typed value, or None for a failure."""
    if y is None or (isinstance(y, Real) and not math.isfinite(y)):
        return None
    return checks.within(y, "The value", -1e30, 1e30)
