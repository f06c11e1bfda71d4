"""A run: a problem, a strategy and the queries so far."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np

from amsel import strategies
from amsel._util import checks, progress
from amsel._util.caching import cached
from amsel._util.checks import Array
from amsel._util.states import Steppable
from amsel.candidates import Observation, Query
from amsel.simulation.choosers import TYPED, is_typed
from amsel.simulation.milestones import milestones
from amsel.simulation.problems import DECIMALS, Problem
from amsel.study import Study

MAX_QUERIES = 200
MAX_SAVED_CELLS = 3_500_000
SLOW_TRACE = 12  # points that a trace computes at once, where each is costly


@dataclass(frozen=True)
class Run(Steppable):
    """`queries` leaves out the problem's starting points."""

    problem: Problem
    queries: tuple[Observation, ...] = ()
    strategy: str = "maxce"
    alpha: float = 0.5

    def __post_init__(self) -> None:
        strategies.named(self.strategy, self.problem.labels)
        checks.within(self.alpha, "α", 0, 1)
        checks.whole(self.count, "The number of queries", 0, MAX_QUERIES)
        for seen in (*self.problem.start, *self.queries):
            if len(seen.by) > 100 or not 0 <= (seen.index or 0) < 10**7:
                raise ValueError("A query in it is damaged. Use an unchanged copy.")

    @cached
    def study(self) -> Study:
        return self.problem.told(self.problem.study, self.queries)

    @cached
    def scaled(self) -> Problem:
        """The problem on the study's present scales. It converts between the study's units and the user's."""
        return self.problem.scaled_for(self.study)

    @cached
    def slips(self) -> list[int]:
        """The revealed rows of a table that are left out."""
        return self.problem.slips(self.study)

    @property
    def seed(self) -> int:
        return self.problem.seed

    @property
    def count(self) -> int:
        return len(self.queries)

    @property
    def typed(self) -> list[Observation]:
        """The starting points and queries whose y the user gave."""
        return list(filter(is_typed, (*self.problem.start, *self.queries)))

    @property
    def finished(self) -> str | None:
        if not self.study.available.any():
            return "Every row has been revealed."
        return f"A run holds at most {MAX_QUERIES} queries." if self.count >= MAX_QUERIES else None

    @property
    def linkable(self) -> bool:
        return self.problem.upload is None

    @property
    def savable(self) -> bool:
        """Whether a study file can hold the table."""
        return self.problem.upload is None or self.problem.upload.candidates.size <= MAX_SAVED_CELLS

    def check(self) -> None:
        self.study.predict()
        self.problem.true_values.sum()

    def trace(self) -> tuple[Array, Array]:
        """Numbers of queries, and the log probabilities after each. Negative numbers count up through the starting
        points. Families, grids and formulas, being slow, may leave gaps."""
        if self.problem.families:
            return self._trace_on_changing_scales()
        first = len(self.problem.start)
        most = SLOW_TRACE if self.problem.unknown or self.problem.has_formulas else MAX_QUERIES
        counts = [*range(first), *milestones(len(self.study.y), most, self.study.has_traced, first)]
        for count in counts:
            if not self.study.has_traced(count):
                progress.report("Tracing the run", count / max(counts[-1], 1))
                self.study.trace([count])
        return np.array(counts) - first, self.study.trace(counts)

    def _trace_on_changing_scales(self) -> tuple[Array, Array]:
        """Each belief is the one of its time, with the scales and slips that the rows revealed by then gave."""
        beliefs = self.memo.get("beliefs", self.problem, dict[tuple[Observation, ...], Array])
        counts = milestones(self.count, SLOW_TRACE, lambda count: self.queries[:count] in beliefs)
        for count in counts:
            if self.queries[:count] not in beliefs:
                progress.report("Tracing the run", count / max(self.count, 1))
                beliefs[self.queries[:count]] = self.head(count).study.log_probabilities
        return np.array(counts), np.array([beliefs[self.queries[:count]] for count in counts])

    def step(self) -> Self:
        self._check_open()
        return self.then(self.problem.answer(self.study, self.study.ask(self.strategy, self.alpha)))

    def take(self, index: int, by: str = "user") -> Self:
        """Measure the candidate with this index."""
        return self.then(self.problem.answer(self.study, Query(self.study.candidates[index], index, by)))

    def reveal(self, row: float) -> Self:
        """Measure a table's row, counted from 1."""
        index = int(checks.within(row, "The row", 1, len(self.study.candidates))) - 1
        if not self.study.available[index]:
            raise ValueError(f"Row {index + 1} is revealed already, or held out. Choose another.")
        return self.take(index)

    def query(self, x: tuple[float, ...], y: float | None = None) -> Self:
        """Measure at `x`, given in the user's units, or record the user's own `y` there. In a table, `x` stands for
        the nearest unused row."""
        point = checks.finite(x, "x")
        if pool := self.problem.pool:
            return self._take_nearest(self.study.candidates, self.scaled.scaled_x(point.clip(*pool.ends)))
        axis, (offset, unit) = self.problem.axes.x, self.problem.y_scale
        for value in point.tolist():
            checks.within(value, axis.name, axis.low, axis.high)
        shares = axis.share(point)
        if y is None:
            rounded = np.array([round(share, DECIMALS) for share in shares.tolist()])
            return self.then(self.problem.answer(self.study, Query(rounded, 0, "user")))
        y = checks.within(y, "y", offset - 1e6 * unit, offset + 1e6 * unit)
        return self.then(self.study.tell(shares, (y - offset) / unit, TYPED).observations[-1])

    def click(self, at: tuple[float, ...], columns: tuple[int, ...] = (0,)) -> Self:
        """Measure at the allowed point that is drawn nearest to `at`, in a view of these input columns."""
        pool = self.problem.pool
        if pool and len(pool.x_names) == 1:
            return self.query(at)
        if not pool and self.problem.inputs == 1:
            return self.query(tuple(np.clip(at, self.problem.axes.x.low, self.problem.axes.x.high)))
        return self._take_nearest(
            pool.position[:, None] if pool else self.study.candidates[:, columns], np.array(at)
        )

    def then(self, answer: Observation) -> Self:
        self._check_open()
        return self.with_queries((*self.queries, answer))

    def head(self, count: int) -> Self:
        return self.with_queries(self.queries[:count])

    def with_queries(self, queries: tuple[Observation, ...]) -> Self:
        return self.but(queries=queries)

    def seeded(self, seed: int) -> Self:
        return self.restarted(seed=seed)

    def restarted(self, **changes: Any) -> Self:
        """On a changed problem, of which the simulated answers so far say nothing. Typed ones stay."""
        return self.with_queries(tuple(filter(is_typed, self.queries))).but(
            problem=self.problem.but(**changes)
        )

    def _take_nearest(self, points: Array, to: Array) -> Self:
        return self.take(
            int(np.where(self.study.available, ((points - to) ** 2).sum(axis=1), np.inf).argmin())
        )

    def _check_open(self) -> None:
        if self.finished:
            raise ValueError(f"{self.finished} Undo or reset to go on.")


@lru_cache(maxsize=16)
def rehearse(problem: Problem, strategy: str, queries: int) -> Run:
    """What `strategy` does with the problem from its start."""
    return Run(problem, strategy=strategy).after(queries)
