"""The lesson on Bayesian optimisation: its examples, the values that a user types, and its stored format."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from amsel._util import checks, documents, merging
from amsel._util.documents import Migrating
from amsel.lecture.lesson import RANDOM, Example
from amsel.lecture.optimize import acquisition, narration
from amsel.lecture.optimize.loop import FLOOR, MOST_XI_SHARE, START, BayesianLoop, Evaluation
from amsel.tables import ranges as input_ranges
from amsel.tables.renaming import Renaming

_ALL = (*acquisition.METHODS, "random")
EXAMPLES = {
    "forrester": Example("Forrester (1-D)", "Of two minima, the right one is far deeper.", _ALL),
    "branin": Example("Branin (2-D)", "The stars mark three minima that are equally deep.", _ALL),
    "camel": Example("Six-hump camel (2-D)", "The stars mark the deepest two of six minima.", _ALL),
    "own": Example("Your own function", "Evaluate it where amsel says, and type the value.", _ALL),
}


def _to_version_2(content: dict[str, Any]) -> dict[str, Any]:
    """Version 1 stores no start, so its own Latin hypercube is drawn again. It may also hold `xi`, in y's units."""
    run = documents.convert(content, Optimising)
    if run.objective:
        rng = np.random.default_rng([run.seed, 0, 30])
        count = START[len(run.box)]
        strata = np.array([rng.permutation(count) for _ in run.box]).T
        unit = (strata + rng.random(strata.shape)) / count
        content = content | {"start": input_ranges.point(run.box, unit).tolist()}
    if content.get("xi") in (None, 0.01):  # the old default gives way to the new one
        return content
    xi = checks.within(content["xi"], "ξ", 0, 1e6)
    if spread := documents.convert(content, Optimising).spread:
        return content | {"xi_share": min(xi / spread, MOST_XI_SHARE)}
    return content if xi else content | {"xi_share": 0.0}


@dataclass(frozen=True)
class Optimising(BayesianLoop, Migrating):
    """The values typed for the user's own function are `parked` while another example is open."""

    MIGRATIONS: ClassVar = (_to_version_2,)
    EXAMPLES: ClassVar = EXAMPLES
    METHODS: ClassVar = acquisition.METHODS | {"random": RANDOM}
    MOST_STEPS: ClassVar = 100
    FLOORS: ClassVar = {"regret": FLOOR}

    parked: tuple[Evaluation, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.whole(len(self.parked), "The number of typed values", 0, self.MOST_STEPS)
        for step in self.parked:
            checks.whole(len(step.x), "The number of a point's inputs", len(self.ranges), len(self.ranges))

    @property
    def headline(self) -> str:
        return "Where is the minimum?"

    @property
    def hint(self) -> str:
        if self.method == "random":
            return "Random points ignore the surrogate: they are the baseline to beat."
        said = "Each acquisition function weighs the surrogate's mean against its doubt."
        return f"{said} Step, or click the plot." if self.objective else said

    @property
    def story(self) -> str:
        return narration.story(self)

    def on_example(self, example: str) -> Self:
        steps, parked = (self.entries, ()) if example == "own" else ((), self.entries)
        return super().on_example(example).but(steps=steps, parked=parked)

    def renamed(self, renaming: Renaming) -> Self:
        """With the user's inputs under other names, in another order or in other ranges."""
        entries = tuple(replace(each, x=renaming.point(each.x)) for each in self.entries)
        return self.but(ranges=renaming.new, **self._holding(entries))

    def merged(self, theirs: Self, base: Self) -> Self:
        """With what another tab has changed since `base`. If both typed a value for one point, both values count."""
        ranges = theirs.ranges if self.ranges == base.ranges else self.ranges
        runs: list[Self] = []
        for run in (self, theirs, base):
            if not (renaming := Renaming.between(run.ranges, ranges)):
                raise ValueError("The two have different inputs.")
            runs.append(run.renamed(renaming))
        ours, others, common = runs
        entries = merging.items(ours.entries, others.entries, common.entries)
        problem = {"example": self.example, "seed": self.seed, "noise": self.noise, "start": self.start}
        return merging.by_field(ours, others, common, **self._holding(entries), **problem)

    def _holding(self, entries: tuple[Evaluation, ...]) -> dict[str, Any]:
        """The values of the fields that make these the typed entries."""
        if self.objective:
            return {"steps": self.steps, "parked": entries}
        return {"steps": entries, "parked": ()}

    @property
    def entries(self) -> tuple[Evaluation, ...]:
        """What the user typed."""
        return self.parked if self.objective else self.steps

    @property
    def listed(self) -> list[dict[str, str]]:
        """The typed values as a table's rows, with every digit. The inputs' names are not escaped."""
        if self.objective:
            return []
        return [
            {
                "Number": str(number),
                "Point": narration.named(self, step.x, 15),
                "Value": "failed" if step.y is None else f"{step.y:.15g}",
            }
            for number, step in enumerate(self.steps, 1)
        ]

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


def _typed(y: float | None) -> float | None:
    """A typed value, or None for a failure."""
    if y is None or (isinstance(y, Real) and not math.isfinite(y)):
        return None
    return checks.within(y, "The value", -1e30, 1e30)
