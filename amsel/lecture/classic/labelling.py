"""What the two lessons on classes share: labelled points, the learner fitted to them, and its accuracy."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from scipy.special import ndtr

from amsel._util import checks, keyed
from amsel._util.caching import cached
from amsel._util.checks import Array, Indices
from amsel._util.words import place
from amsel.lecture.classic import learners, worlds
from amsel.lecture.classic.worlds import World
from amsel.lecture.lesson import Lesson


@dataclass(frozen=True)
class Look:
    """A step. It `asked` for the label of the pool's `row`, or of a made-up point `x`, or let the row pass.
    `arrived` counts the stream's rows so far, and `by` is the method whose utility judged the arrival, if known."""

    row: int | None = None
    x: tuple[float, ...] = ()
    asked: bool = True
    arrived: int = 0
    by: str = ""


@dataclass(frozen=True)
class Labelling(Lesson):
    """`noise` is the chance that a label is flipped. With `one_class`, only the first class is among the start."""

    steps: tuple[Look, ...] = ()
    one_class: bool = False
    noise: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.within(self.noise, "The label noise", 0, 0.3)

    @property
    def world(self) -> World:
        return worlds.world(self.example, self.seed)

    @cached
    def asked(self) -> tuple[Look, ...]:
        """The start's rows, then the queries."""
        world = self.world
        start = [row for row in world.start if not self.one_class or world.y[row] == 0]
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
        return ~np.isin(
            np.arange(len(self.world.y)), [look.row for look in self.asked if look.row is not None]
        )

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
        low, high = np.array(self.world.limits)[: len(at)].T
        distance = ((self.world.x - (at - low) / (high - low)) ** 2).sum(axis=1)
        return self.then(Look(int(np.where(self.unlabelled, distance, np.inf).argmin())))

    @property
    def no_query(self) -> str:
        given = len(self.asked)
        return f"No query yet; the start has {given or 'no'} label{'s' * (given != 1)}."

    @property
    def last_label(self) -> str:
        x, y = self.labelled
        return (
            f"Query {self.spent}, at {place(self.world.shown(x[-1]), 3)}, is “{self.world.classes[y[-1]]}”."
        )

    @property
    def missing_classes(self) -> str:
        classes, y = self.world.classes, self.labelled[1].tolist()
        unseen = [f"“{name}”" for i, name in enumerate(classes) if i not in y]
        if len(classes) - len(unseen) < 2:
            return " Until two classes are seen, no learner can be fitted and every point looks as doubtful."
        if self.count and self.steps[-1].asked and y.count(y[-1]) == 1:
            return " That class is new to the learner."
        return f" The learner has not met class {unseen[0]} yet, and gives it no chance." if unseen else ""


def _labelled(example: str, seed: int, noise: float, asked: tuple[Look, ...]) -> tuple[Array, Indices]:
    world = worlds.world(example, seed)
    if any(look.row is None and (not world.oracle or len(look.x) != world.x.shape[1]) for look in asked):
        raise IndexError("a made-up point that the world cannot label")
    x = checks.finite([look.x if look.row is None else world.x[look.row] for look in asked], "A point")
    x = x.reshape(-1, world.x.shape[1])
    y = world.oracle(x) if world.oracle else world.y[[look.row or 0 for look in asked]]
    if noise:
        flipped = np.array(
            [ndtr(keyed.unit_noise(seed, point.tolist(), 0)) < noise for point in x], dtype=np.intp
        )
        y = (y + flipped) % len(world.classes)
    return x, y


@lru_cache(maxsize=256)
def _learner(example: str, seed: int, noise: float, asked: tuple[Look, ...]) -> learners.Classifier:
    return learners.classifier(worlds.world(example, seed), *_labelled(example, seed, noise, asked))


@lru_cache(maxsize=8192)
def _metrics(example: str, seed: int, noise: float, asked: tuple[Look, ...]) -> dict[str, float]:
    world = worlds.world(example, seed)
    right = _learner(example, seed, noise, asked)(world.test_x).argmax(axis=1) == world.test_y
    far = {"far": float(right[worlds.in_triangle(world.test_x, 1)].mean())} if example == "caveat" else {}
    return {"accuracy": float(right.mean()), **far}
