"""What the lecture's pages share: a state that steps, undoes and repeats over seeds."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from amsel._util import checks, progress, spacing
from amsel._util.checks import Array
from amsel._util.states import Steppable
from amsel.strategies import Method

History = tuple[list[int], list[dict[str, float]]]  # the labels spent, and the metrics at each


@dataclass(frozen=True)
class Example:
    """`about` describes the problem, in words that hold under each of the `methods`."""

    title: str
    about: str
    methods: tuple[str, ...]


RANDOM = Method("Random", "Ask anywhere: the baseline that a method has to beat.")
AT_RANDOM = "Ask at random, as a baseline."  # its headline


@dataclass(frozen=True)
class Lesson(Steppable):
    """Settings, a seed, and a record of each step, from which everything else is computed."""

    EXAMPLES: ClassVar[Mapping[str, Example]]
    METHODS: ClassVar[Mapping[str, Method]]
    MOST_STEPS: ClassVar[int] = 200
    # The lowest value shown, for each metric on a log axis.
    FLOORS: ClassVar[Mapping[str, float]] = {}

    example: str
    method: str
    steps: tuple[Any, ...] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        checks.one_of(self.example, "example", self.EXAMPLES)
        checks.one_of(self.method, "method", self.EXAMPLES[self.example].methods)
        checks.whole(self.count, "The number of steps", 0, self.MOST_STEPS)
        checks.seed(self.seed)

    @property
    @abstractmethod
    def headline(self) -> str:
        """The idea of these settings. Neither this nor `hint` may depend on the steps, which do not redraw them."""

    @property
    @abstractmethod
    def hint(self) -> str:
        """What to look at, among what is drawn under these settings."""

    @property
    @abstractmethod
    def metrics(self) -> dict[str, float]:
        """How well the learner is doing now."""

    @property
    @abstractmethod
    def story(self) -> str:
        """What the last step did."""

    @property
    def caveat(self) -> str:
        """What a reader of the comparison over many seeds must know about these settings, if anything."""
        return ""

    @property
    def count(self) -> int:
        return len(self.steps)

    @property
    def spent(self) -> int:
        """Labels or evaluations paid for."""
        return self.count

    @property
    def finished(self) -> str | None:
        return f"A run holds at most {self.MOST_STEPS} steps." if self.count >= self.MOST_STEPS else None

    def check(self) -> None:
        """Raise a ValueError if a state from outside cannot be computed."""
        try:
            _ = self.metrics, self.story
        except IndexError:
            raise ValueError("Its steps do not match its example. Use an unchanged copy.") from None

    def restarted(self, **changes: Any) -> Self:
        return self.but(steps=(), **changes)

    def on_example(self, example: str) -> Self:
        """The settings stay, as far as they apply to it."""
        methods = self.EXAMPLES[example].methods
        return self.restarted(example=example, method=self.method if self.method in methods else methods[0])

    def head(self, count: int) -> Self:
        return self.but(steps=self.steps[:count])

    def seeded(self, seed: int) -> Self:
        return self.restarted(seed=seed)

    def then(self, step: Any) -> Self:
        if self.finished:
            raise ValueError(f"{self.finished} Undo or reset to go on.")
        return self.but(steps=(*self.steps, step))

    def pick(self, scores: Array) -> int:
        """The index of the best score. Under the random method, all scores above −inf tie. The seed breaks ties."""
        ties = np.where(scores > -np.inf, 1.0, -np.inf)
        return spacing.pick(ties if self.method == "random" else scores, (self.seed, self.count))

    def history(self) -> History:
        """The labels spent, and the metrics, at the start and after each step that spent one."""
        heads = {head.spent: head for head in map(self.head, range(self.count + 1))}
        metrics: list[dict[str, float]] = []
        for head in heads.values():
            progress.report("Tracing the run", len(metrics) / len(heads))
            metrics.append(head.metrics)
        return list(heads), metrics


def trial(setup: tuple[Lesson, int], method: str, seed: int) -> dict[str, Array]:
    """The metrics after each label, up to a budget, and the labels `spent`. A run that ends early keeps its last."""
    start, most = setup
    lesson = start.restarted(method=method, seed=seed)
    rows = []
    for budget in range(1, most + 1):
        while lesson.spent < budget and not lesson.finished:
            lesson = lesson.step()
        rows.append(lesson.metrics | {"spent": lesson.spent})
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def while_running(trials: Sequence[Mapping[str, Array]]) -> list[dict[str, Array]]:
    """The metrics of one method's trials, up to the last label that any of them asked for."""
    last = max(int(each["spent"][-1]) for each in trials)
    return [{name: values[:last] for name, values in each.items() if name != "spent"} for each in trials]
