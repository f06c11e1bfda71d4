"""Uncertainty sampling: for classes in three scenarios, and by variance for a curve."""

from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, Self

import numpy as np

from amsel._util import checks, keyed, lattices
from amsel._util.checks import Array
from amsel._util.lattices import lattice
from amsel._util.words import counted
from amsel.lecture.classic import learners, measures
from amsel.lecture.classic.labelling import Labelling, Look
from amsel.lecture.lesson import AT_RANDOM, RANDOM, Example
from amsel.strategies import Method

METHODS = {
    "least-confident": Method(
        "Least confident", "Ask where the likeliest class is least likely.", r"1 - P(\hat y_1 \mid x)"
    ),
    "margin": Method(
        "Margin",
        "Ask where the two likeliest classes are closest.",
        r"1 - \left( P(\hat y_1 \mid x) - P(\hat y_2 \mid x) \right)",
    ),
    "label-entropy": Method(
        "Label entropy",
        "Ask where all classes together are least decided.",
        r"-\sum_y P(y \mid x) \log P(y \mid x)",
    ),
    "variance": Method(
        "Variance",
        "Ask where the predicted number varies most. For a normal prediction that is also the highest entropy.",
        r"\operatorname{Var}(Y \mid x)",
    ),
}
SCENARIOS = {
    "pool": "Pool: pick the best",
    "stream": "Stream: query or discard",
    "synthesis": "Synthesis: make one up",
}
REGRESSORS = {"gp": learners.gaussian_process, "networks": learners.networks}
LINE = lattice(101, 1)
NOISE = 0.05
FIRST = (Look(20), Look(35))  # the start on a curve
MOST_ON_A_CURVE = 60

_OF_CLASSES = (*measures.UNCERTAINTY, "random")
EXAMPLES = {
    "three-classes": Example(
        "Three classes", "Each point has the class of the nearest of three centres.", _OF_CLASSES
    ),
    "iris": Example("Real pool: iris", "Fisher's irises, by two measurements of the petal.", _OF_CLASSES),
    "wine": Example(
        "Real pool: wine", "Three cultivars, by two results of a chemical analysis.", _OF_CLASSES
    ),
    "caveat": Example(
        "The caveat: a missed region",
        "The first labels miss the right triangle. Which strategies ever ask there?",
        _OF_CLASSES,
    ),
    "gp": Example(
        "A curve, with a GP",
        "For a number, uncertainty is variance. In a Gaussian process it grows away from the data.",
        ("variance", "random"),
    ),
    "networks": Example(
        "A curve, with neural networks",
        "Five small networks fit the same points. Their spread is the variance.",
        ("variance", "random"),
    ),
}


@dataclass(frozen=True)
class Sampling(Labelling):
    """The lesson on uncertainty sampling.

    In a stream, an arrival is queried if its utility reaches `threshold`, until `budget` labels are spent.
    """

    EXAMPLES: ClassVar = EXAMPLES
    METHODS: ClassVar = METHODS | {"random": RANDOM}
    MOST_STEPS: ClassVar = 300

    example: str = "three-classes"
    method: str = "least-confident"
    scenario: str = "pool"
    threshold: float = 0.4
    budget: int = 30

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.one_of(self.scenario, "scenario", self.scenarios)
        checks.within(self.threshold, "The threshold", 0, 1)
        checks.whole(self.budget, "The budget", 1, 300)

    @property
    def is_curve(self) -> bool:
        return self.example in REGRESSORS

    @property
    def scenarios(self) -> list[str]:
        """Synthesis needs an oracle: nobody can label a made-up flower or wine."""
        if self.is_curve:
            return ["pool"]
        return list(SCENARIOS) if self.data_set.oracle else ["pool", "stream"]

    @property
    def has_utility(self) -> bool:
        """Whether the method prefers some points to others."""
        return self.method != "random"

    @property
    def headline(self) -> str:
        if not self.has_utility:
            return AT_RANDOM
        if self.scenario == "stream":
            return "Ask whenever the learner is unsure."
        return "Ask where the learner is least sure."

    @property
    def hint(self) -> str:
        if self.is_curve:
            return "The upright line marks where the next step asks."
        if self.scenario == "stream":
            fate = "It is discarded unless its utility reaches the threshold."
            return (
                f"The ring marks the next arrival. {fate if self.has_utility else 'Each one gets a label.'}"
            )
        point = "pool point" if self.scenario == "pool" else "made-up point"
        which = f"the {point} of highest utility" if self.has_utility else f"any {point}"
        return f"The ring marks the next query: {which}."

    def on_example(self, example: str) -> Self:
        pooled = Labelling.on_example(self.restarted(scenario="pool"), example)
        return pooled.but(scenario=self.scenario) if self.scenario in pooled.scenarios else pooled

    def utility(self, points: Array) -> Array:
        """From 0 to 1."""
        if not self.has_utility:
            return np.ones(len(points))
        return measures.scaled(self.method, self.learner(points))

    def coming(self) -> Look:
        """The next step."""
        if self.is_curve:
            return Look(self.pick(self.fitted[1]))
        if self.scenario == "pool":
            return Look(self.best_row(self.utility(self.data_set.x)))
        if self.scenario == "stream":
            row = self.arrived + int(self.unlabelled[self.arrived :].argmax())
            asked = bool(self.utility(self.data_set.x[[row]])[0] >= self.threshold)
            return Look(row, asked=asked, arrived=row + 1, by=self.method)
        plane = lattice(41, 2)
        start = plane[self.pick(self.utility(plane))]
        (best,) = lattices.refine(
            lambda x: self.utility(x)[None],
            start[None, None],
            np.full(2, 1 / 40),
            lambda x: x.clip(0, 1).round(3),
        )
        return Look(x=tuple(best.tolist()))

    def step(self) -> Self:
        return self.then(self.coming())

    def click(self, at: tuple[float, ...]) -> Self:
        if self.is_curve:
            return self.then(Look(int(np.abs(LINE[:, 0] - at[0]).argmin())))
        if self.scenario == "synthesis":
            return self.then(Look(x=tuple(np.clip(at, 0, 1).round(3).tolist())))
        return super().click(at)

    @property
    def finished(self) -> str | None:
        if self.is_curve:
            return (
                f"A run holds at most {MOST_ON_A_CURVE} queries." if self.count >= MOST_ON_A_CURVE else None
            )
        if self.scenario == "stream" and self.spent >= self.budget:
            return f"The budget of {counted(self.budget, 'label')} is spent."
        if self.scenario == "stream" and not self.unlabelled[self.arrived :].any():
            return "The stream has ended."
        return super().finished

    @property
    def observed(self) -> tuple[Array, Array]:
        return _observed(self.seed, self.steps)

    @property
    def fitted(self) -> tuple[Array, Array, Array]:
        """On a curve: the mean, the variance and any members' curves, along LINE."""
        return _fitted(self.example, self.seed, self.steps)

    @property
    def metrics(self) -> dict[str, float]:
        if self.is_curve:
            return {"mse": float(np.mean((self.fitted[0] - curve(LINE)) ** 2))}
        return super().metrics

    @property
    def story(self) -> str:
        if self.is_curve:
            x, y = self.observed
            said = "No query yet."
            if self.count:
                said = f"Query {self.count} gave y = {y[-1]:.3g} at x = {x[-1, 0]:g}."
            return f"{said} The mean squared error is {self.metrics['mse']:.2g}."
        said = self.last_label if self.count else self.no_query
        if self.count and (look := self.steps[-1]).arrived:
            fate = f"was queried. {said}" if look.asked else "was discarded."
            if look.by not in ("", "random"):
                judge = self.head(self.count - 1).but(method=look.by)
                utility = judge.utility(self.data_set.x[[look.row or 0]])[0]
                fate = f"had utility {utility:.2f} ({self.METHODS[look.by].title}), and {fate}"
            said = f"Arrival {look.arrived} {fate}"
        return f"{said} Accuracy is {self.metrics['accuracy']:.1%}.{self.missing_classes}"

    @property
    def caveat(self) -> str:
        if self.scenario != "stream":
            return ""
        return f"A run ends with its stream, or with the budget of {counted(self.budget, 'label')}."

    def check(self) -> None:
        for look in self.steps:
            checks.one_of(look.by or self.method, "method", self.EXAMPLES[self.example].methods)
        super().check()


def curve(points: Array) -> Array:
    return 2 * np.exp(-(((points[:, 0] - 0.6) / 0.15) ** 2)) - 0.5


def _observed(seed: int, steps: tuple[Look, ...]) -> tuple[Array, Array]:
    rows = [look.row or 0 for look in (*FIRST, *steps)]
    noise = [keyed.unit_noise(seed, [row], rows[:i].count(row)) for i, row in enumerate(rows)]
    return LINE[rows], curve(LINE[rows]) + NOISE * np.array(noise)


@lru_cache(maxsize=2048)
def _fitted(example: str, seed: int, steps: tuple[Look, ...]) -> tuple[Array, Array, Array]:
    return REGRESSORS[example](*_observed(seed, steps), LINE, NOISE)
