"""What the two lessons on classes share: labelled points, the learner fitted to them, and its accuracy."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from scipy.special import ndtr

from amsel._util import checks, keyed
from amsel._util.caching import cached
from amsel._util.checks import Array, Indices
from amsel.lecture.classic import data_sets, learners
from amsel.lecture.classic.data_sets import DataSet
from amsel.lecture.lesson import Lesson

MOST_ROWS = 100_000


@dataclass(frozen=True)
class Look:
    """A step, which looks at the pool's `row` or at a made-up point `x`. If it has not `asked` for the label, it has
    discarded the point.

    In a stream, `arrived` counts the rows so far, and `by` names the method whose utility decided, if any did.
    """

    row: int | None = None
    x: tuple[float, ...] = ()
    asked: bool = True
    arrived: int = 0
    by: str = ""

    def __post_init__(self) -> None:
        checks.whole(self.row or 0, "A step's row", 0, MOST_ROWS)
        checks.whole(self.arrived, "The number of arrivals", 0, MOST_ROWS)
        checks.whole(len(self.x), "The number of a point's inputs", 0, 2)
        for value in self.x:
            checks.within(value, "A point's input", 0, 1)
        checks.text(self.by, "A step's method", 100)


@dataclass(frozen=True)
class Labelling(Lesson):
    """A lesson in which a classifier asks for labels.

    `noise` is the chance that a label is flipped. With `one_class`, only the first class is among the start.
    """

    steps: tuple[Look, ...] = ()
    one_class: bool = False
    noise: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.within(self.noise, "The label noise", 0, 0.3)

    def check(self) -> None:
        for look in self.steps:
            if look.arrived and not (look.row == look.arrived - 1 < len(self.data_set.y)):
                raise ValueError("Its arrivals do not match its example. Use an unchanged copy.")
        super().check()

    @property
    def data_set(self) -> DataSet:
        return data_sets.data_set(self.example, self.seed)

    @cached
    def asked(self) -> tuple[Look, ...]:
        """The start's rows, then the queries."""
        data_set = self.data_set
        start = [row for row in data_set.start if not self.one_class or data_set.y[row] == 0]
        return (*map(Look, start), *(look for look in self.steps if look.asked))

    @property
    def spent(self) -> int:
        return sum(look.asked for look in self.steps)

    @property
    def arrived(self) -> int:
        return max((look.arrived for look in self.steps), default=0)

    @cached
    def labelled(self) -> tuple[Array, Indices]:
        return _labelled(self.example, self.seed, self.noise, self.asked)

    @cached
    def unlabelled(self) -> np.ndarray:
        rows = [look.row for look in self.asked if look.row is not None]
        return ~np.isin(np.arange(len(self.data_set.y)), rows)

    @property
    def can_fit(self) -> bool:
        """Whether two classes are seen, as a learner needs."""
        return len(np.unique(self.labelled[1])) > 1

    @property
    def learner(self) -> learners.Classifier:
        return _learner(self.example, self.seed, self.noise, self.asked)

    @property
    def metrics(self) -> dict[str, float]:
        return _metrics(self.example, self.seed, self.noise, self.asked)

    @property
    def finished(self) -> str | None:
        return super().finished if self.unlabelled.any() else "The pool is empty: every point has its label."

    def best_row(self, utility: Array) -> int:
        return self.pick(np.where(self.unlabelled, utility, -np.inf))

    def click(self, at: tuple[float, ...]) -> Self:
        """Label the nearest point of the pool. `at` is in the plot's units."""
        low, high = np.array(self.data_set.limits)[: len(at)].T
        distance = ((self.data_set.x - (at - low) / (high - low)) ** 2).sum(axis=1)
        return self.then(Look(int(np.where(self.unlabelled, distance, np.inf).argmin())))

    @property
    def no_query(self) -> str:
        given = len(self.asked)
        return f"No query yet; the start has {given or 'no'} label{'' if given == 1 else 's'}."

    @property
    def last_label(self) -> str:
        x, y = self.labelled
        return f"Query {self.spent}, at {self.data_set.named(x[-1])}, is “{self.data_set.classes[y[-1]]}”."

    @property
    def missing_classes(self) -> str:
        y = self.labelled[1].tolist()
        unseen = [f"“{name}”" for i, name in enumerate(self.data_set.classes) if i not in y]
        if not self.can_fit:
            return " Until two classes are seen, no learner can be fitted and every point looks as doubtful."
        if self.count and self.steps[-1].asked and y.count(y[-1]) == 1:
            return " That class is new to the learner."
        return f" The learner has not met class {unseen[0]} yet, and gives it no chance." if unseen else ""


def _labelled(example: str, seed: int, noise: float, asked: tuple[Look, ...]) -> tuple[Array, Indices]:
    data_set = data_sets.data_set(example, seed)
    if any(
        look.row is None and (not data_set.oracle or len(look.x) != data_set.x.shape[1]) for look in asked
    ):
        raise IndexError("a made-up point that the data set cannot label")
    x = checks.finite([look.x if look.row is None else data_set.x[look.row] for look in asked], "A point")
    x = x.reshape(-1, data_set.x.shape[1])
    y = data_set.oracle(x) if data_set.oracle else data_set.y[[look.row or 0 for look in asked]]
    if noise:
        flipped = np.array([ndtr(keyed.unit_noise(seed, point, 0)) < noise for point in x.tolist()], bool)
        y = (y + flipped) % len(data_set.classes)
    return x, y


@lru_cache(maxsize=256)
def _learner(example: str, seed: int, noise: float, asked: tuple[Look, ...]) -> learners.Classifier:
    return learners.classifier(data_sets.data_set(example, seed), *_labelled(example, seed, noise, asked))


@lru_cache(maxsize=8192)
def _metrics(example: str, seed: int, noise: float, asked: tuple[Look, ...]) -> dict[str, float]:
    data_set = data_sets.data_set(example, seed)
    right = _learner(example, seed, noise, asked)(data_set.test_x).argmax(axis=1) == data_set.test_y
    metrics = {"accuracy": float(right.mean())}
    if example == "caveat":
        metrics["far"] = float(right[data_sets.in_triangle(data_set.test_x, 1)].mean())
    return metrics
