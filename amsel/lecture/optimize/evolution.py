"""Surrogate-assisted evolution: the lesson's state, and the comparison by true evaluations."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any, ClassVar, Self

import msgspec
import numpy as np

from amsel._util import checks, documents
from amsel._util.caching import cached
from amsel._util.checks import Array
from amsel._util.documents import Migrating
from amsel.lecture.lesson import Example, History, Lesson
from amsel.lecture.optimize import records, strategy
from amsel.lecture.optimize.functions import LANDSCAPES
from amsel.lecture.optimize.records import Record
from amsel.lecture.optimize.strategy import CmaSettings, Generation
from amsel.strategies import Method

TARGET = 1e-6
FLOOR = 1e-12  # of the best value on a plot
BUDGETS = {2: 1000, 5: 4000}  # true evaluations, by dimension
MARKS = 200  # points on a curve

METHODS = {
    "preselection": Method(
        "Pre-selection",
        "Draw λ_pre offspring, let the surrogate keep λ, evaluate those, and keep the best μ (individual control).",
        r"\lambda_{\mathrm{pre}} \xrightarrow{\ \text{surrogate}\ } \lambda \xrightarrow{\ f\ } \mu",
        "Emmerich (2002), as given by Repický (2017)",
    ),
    "generation-control": Method(
        "Generation control",
        "Evaluate one whole generation truly, then run the next few on the surrogate's mean alone.",
        r"f,\ \hat f,\ \hat f,\ \hat f,\ f,\ \hat f, \dots",
        "Jin (2002), as given by Repický (2017)",
    ),
    "cma": Method(
        "Plain CMA-ES",
        "Draw λ offspring from a normal distribution, evaluate all, and move and reshape it towards the best μ.",
        r"x_i \sim \mathcal N(m,\, \sigma^2 C)",
        "The cma library",
    ),
    "lq-cma": Method(
        "lq-CMA-ES",
        "Evaluate offspring only until a linear-quadratic model ranks them well, and inject that model's minimum.",
        r"\hat f(x) = a + b^\top x + x^\top H x",
        "The cma library",
    ),
}
CRITERIA = {
    "mean": "Mean",
    "lcb": "Lower confidence bound",
    "pi": "Probability of improvement",
    "ei": "Expected improvement",
}
HINTS = {
    "preselection": "A step is one generation. The surrogate picks the offspring to evaluate.",
    "generation-control": "A step is one generation. Between true ones, the surrogate alone ranks the offspring.",
    "cma": "A step is one generation, in which all offspring are evaluated.",
    "lq-cma": "A step is one generation. Offspring are evaluated only until the surrogate ranks them well.",
}
EXAMPLES = {
    "rosenbrock": Example("Rosenbrock", "Watch the ellipse line up with the curved valley.", tuple(METHODS)),
    "sphere": Example(
        "Sphere", "The easiest case: all that is to learn is how fast to shrink.", tuple(METHODS)
    ),
    "ellipsoid": Example(
        "Ellipsoid", "One direction is a thousand times steeper. The ellipse must learn that.", tuple(METHODS)
    ),
}


def _to_version_2(content: dict[str, Any]) -> dict[str, Any]:
    """Version 1 stores only a count for each generation, so the generations are run again."""
    start = documents.convert(content | {"steps": []}, Evolving)
    count = len(content.get("steps", []))
    checks.whole(count, "The number of steps", 0, Evolving.MOST_STEPS)
    return content | {"steps": msgspec.to_builtins(start.after(count).steps)}


def _metrics(best: float) -> dict[str, float]:
    return {"lowest": float(np.maximum(best, FLOOR))}


@dataclass(frozen=True)
class Evolving(Lesson, Migrating):
    """The lesson on surrogate-assisted evolution. A step is the record of one generation.

    What is shown comes from the records alone. To go on, cma runs again from the settings and the seed.
    """

    MIGRATIONS: ClassVar = (_to_version_2,)
    EXAMPLES: ClassVar = EXAMPLES
    METHODS: ClassVar = METHODS
    MOST_STEPS: ClassVar = 300
    FLOORS: ClassVar = {"lowest": FLOOR}

    example: str = "rosenbrock"
    method: str = "preselection"
    steps: tuple[Record, ...] = ()
    parents: int = 3
    offspring: int = 6
    extended: int = 30
    criterion: str = "mean"
    modelled: int = 3
    follow: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.whole(self.offspring, "λ", 4, 40)
        checks.whole(self.parents, "The number of parents (at most half of λ)", 2, self.offspring // 2)
        checks.whole(self.extended, "The number drawn (at least λ)", self.offspring, 200)
        checks.whole(self.modelled, "The number of surrogate generations", 1, 10)
        checks.one_of(self.criterion, "criterion", CRITERIA)

    @property
    def settings(self) -> CmaSettings:
        return CmaSettings(self.parents, self.offspring, self.extended, self.criterion, self.modelled)

    @property
    def uses_surrogate(self) -> bool:
        return self.method != "cma"

    @property
    def headline(self) -> str:
        if self.uses_surrogate:
            return "Can a surrogate save evaluations?"
        return "How many evaluations does CMA-ES need on its own?"

    @property
    def hint(self) -> str:
        return HINTS[self.method]

    def with_offspring(self, offspring: int) -> Self:
        """The lesson restarted with another λ. μ and λ_pre give way if they must."""
        return self.restarted(
            offspring=offspring,
            parents=min(self.parents, offspring // 2),
            extended=max(self.extended, offspring),
        )

    def rival_history(self) -> History:
        """The history of plain CMA-ES from the same start, with as many true evaluations."""
        bests = [np.nan, *(best for record in self.steps for best in record.rival)]
        return [self.offspring * number for number in range(len(bests))], [_metrics(best) for best in bests]

    @cached
    def last(self) -> Generation | None:
        return records.last_generation(self.steps, LANDSCAPES[self.example][0]) if self.steps else None

    @property
    def spent(self) -> int:
        return self.steps[-1].spent if self.steps else 0

    @property
    def metrics(self) -> dict[str, float]:
        return _metrics(self.steps[-1].best if self.steps else np.nan)

    @property
    def finished(self) -> str | None:
        if self.metrics["lowest"] <= TARGET:
            return "The target of 1e-6 is reached."
        if full := super().finished:
            return full
        if not self.steps:
            return None
        if not self._is_reproduced():
            return (
                "The cma library here does not reproduce this run, so it can be viewed but not continued. "
                "Press Reset to run it afresh."
            )
        return None if self._replayed(self.method, self.count + 1) else "CMA-ES has stopped by its own rules."

    def step(self) -> Self:
        if self.finished:
            raise ValueError(f"{self.finished} Undo or reset to go on.")
        coming = self._replayed(self.method, self.count + 1)
        assert coming
        return self.then(Record.of(coming, self._rival_until(len(coming.values))))

    def _replayed(self, method: str, number: int) -> Generation | None:
        """A generation as the installed cma runs it, counted from 1. None if CMA-ES has stopped before it."""
        return _replay(self.example, method, self.settings, self.seed).at(number)

    def _is_reproduced(self) -> bool:
        try:
            replayed = self._replayed(self.method, self.count)
        except Exception:  # however the library fails, the stored run can still be shown
            return False
        return replayed is not None and self.steps[-1].matches(replayed)

    def _rival_until(self, spent: int) -> list[float]:
        """Run plain CMA-ES on until it has `spent` as many evaluations, or ends. Gives its new best values."""
        if not self.uses_surrogate:
            return []
        bests = [best for record in self.steps for best in record.rival]
        stored = len(bests)
        while len(bests) * self.offspring < spent and min(bests, default=np.inf) > TARGET:
            if not (generation := self._replayed("cma", len(bests) + 1)):
                break
            bests.append(float(generation.values.min()))
        return bests[stored:]

    @property
    def story(self) -> str:
        if not (last := self.last):
            return "No generation yet. The first offspring are drawn from the ellipse."
        drawn, kept, evaluated = len(last.points), int(last.kept.sum()), int(last.evaluated.sum())
        chosen = f", {kept} pre-selected" if kept < drawn else ""
        return (
            f"Generation {self.count}: {drawn} offspring{chosen}, {evaluated or 'none'} truly evaluated. "
            f"After {self.spent} evaluations the best value is {self.steps[-1].best:.3g}."
        )


@dataclass(eq=False)
class _Replay:
    """A search that has been run as far as anyone has asked."""

    source: Iterator[Generation]
    known: list[Generation] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def at(self, number: int) -> Generation | None:
        with self.lock:
            self.known += islice(self.source, max(number - len(self.known), 0))
        return self.known[number - 1] if number <= len(self.known) else None


@lru_cache(maxsize=64)
def _replay(example: str, method: str, settings: CmaSettings, seed: int) -> _Replay:
    return _Replay(strategy.generations(LANDSCAPES[example][0], 2, method, settings, seed))


def trial(setup: tuple[str, int, CmaSettings], method: str, seed: int) -> dict[str, Array]:
    """The calls of the objective until one gives TARGET, and log₁₀ of the best value along the budget. A run that
    never gets there counts as the budget + 1."""
    example, inputs, settings = setup
    budget = BUDGETS[inputs]
    for generation in strategy.generations(LANDSCAPES[example][0], inputs, method, settings, seed):
        if len(generation.values) >= budget or generation.values.min() <= TARGET:
            break
    best = np.minimum.accumulate(generation.values[:budget])
    needed = (best > TARGET).sum() + 1 if best[-1] <= TARGET else budget + 1
    marks = np.minimum(np.arange(1, MARKS + 1) * (budget // MARKS), len(best)) - 1
    return {"log_best": np.log10(np.maximum(best[marks], TARGET)), "evaluations": np.array([float(needed)])}


def table(inputs: int, finished: Mapping[str, Sequence[dict[str, Array]]]) -> list[dict[str, str]]:
    needed = {method: np.array([run["evaluations"][0] for run in runs]) for method, runs in finished.items()}
    budget = BUDGETS[inputs]
    plain = np.median(needed.get("cma", [np.inf]))
    rows = []
    for method, counts in needed.items():
        median = np.median(counts)
        rows.append(
            {
                "Strategy": METHODS[method].title,
                "Runs": str(len(counts)),
                "Median true evaluations to 1e-6": f"{median:g}" if median <= budget else f"> {budget}",
                "Against plain CMA-ES": f"{median / plain:.2f}×" if max(median, plain) <= budget else "",
                "Runs that get there": f"{np.mean(counts <= budget):.0%}",
            }
        )
    return rows
