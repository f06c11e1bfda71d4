"""A run: a problem, a strategy and the queries so far. It is what a link or a study file stores."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from amsel import checks, strategies
from amsel.caching import cached
from amsel.checks import Array
from amsel.observation import Observation, Query
from amsel.own.source import Source
from amsel.pools import Pool
from amsel.presets import PRESETS, TABLE_MODELS
from amsel.problems import DECIMALS, Problem
from amsel.study import Study
from amsel.truths import Truth

VIEWS = {"plots": "Plots", "why": "Why here?", "race": "Race"}
TOUR_STOPS = 6
MAX_QUERIES = 200
MAX_SAVED_CELLS = 3_500_000


@dataclass(frozen=True)
class Upload:
    """A user's whole table, and the columns that serve as x and y."""

    source: Source
    x: str
    y: str


@dataclass(frozen=True)
class Run:
    """`queries` leaves out the problem's starting points. A query of a table is stored as its row's index
    and y, with no x. `preset` names the example that the problem began as.

    "Why here?" looks at the point `probe` (default: the next query) and the answer `probe_y`. In a race the run
    meets the strategy `rival`; if `you_choose`, the truth and the objectives stay hidden until `revealed`. `tour`
    is the stop of the guided tour, from 1. `upload` is the file that the problem's table was taken from.
    """

    problem: Problem
    preset: str | None = None
    queries: tuple[Observation, ...] = ()
    strategy: str = "maxce"
    alpha: float = 0.5
    show_truth: bool = True
    show_equal_weights: bool = False
    show_objectives: bool = True
    view: str = "plots"
    probe: tuple[float, ...] | None = None
    probe_y: float | None = None
    rival: str = "random"
    you_choose: bool = False
    revealed: bool = False
    tour: int | None = None
    upload: Upload | None = None

    def __post_init__(self) -> None:
        strategies.named(self.strategy, self.problem.labels)
        strategies.named(self.rival, self.problem.labels)
        checks.one_of(self.view, "view", VIEWS)
        checks.whole(self.tour or 1, "The stop of the tour", 1, TOUR_STOPS)
        checks.within(self.probe_y or 0, "The imagined y", -1e9, 1e9)
        checks.within(self.alpha, "α", 0, 1)
        checks.whole(self.count, "The number of queries", 0, MAX_QUERIES)
        if self.preset is not None:
            checks.one_of(self.preset, "preset", PRESETS)

    @classmethod
    def of(cls, preset: str = "misleading-start") -> "Run":
        return cls(replace(PRESETS[preset].problem), preset)

    @cached
    def study(self) -> Study:
        problem, observations = self.problem, list(self.queries)
        if problem.pool:
            for i, seen in enumerate(self.queries):
                row = checks.whole(seen.index, "A row's index", 0, len(problem.pool.y) - 1)
                x = tuple(problem.study.candidates[row])
                observations[i] = Observation(x, problem.true_values[row], seen.by, row)
        return problem.study.extend(observations)

    @property
    def count(self) -> int:
        return len(self.queries)

    @property
    def finished(self) -> str | None:
        """Why no further query is possible, if so."""
        if not self.study.available.any():
            return "Every row has been revealed."
        return f"A run holds at most {MAX_QUERIES} queries." if self.count >= MAX_QUERIES else None

    @property
    def hint(self) -> str:
        """What to look at. An example's own hint holds only while its hypotheses and truth stand."""
        if self.preset:
            preset = PRESETS[self.preset]
            if replace(self.problem, seed=0) == preset.problem:
                return preset.hint
        return "Each query reveals one row." if self.problem.pool else "Press Step and watch the belief."

    def trace(self) -> tuple[Array, Array]:
        """Numbers of queries, and the log probabilities after each. Families and grids, being slow, may
        leave gaps."""
        first = len(self.problem.start)
        counts = self.study.milestones(
            12 if self.problem.families or self.problem.unknown else MAX_QUERIES * 10, first
        )
        return np.array(counts) - first, self.study.trace(counts)

    @property
    def blind(self) -> bool:
        return self.you_choose and not self.revealed

    @property
    def truth_shown(self) -> bool:
        return self.show_truth and not self.blind

    def by_hand(self) -> "Run":
        """The user against the rival, on a truth that they have not seen."""
        run, truth = self.reseeded(), self.problem.truth
        if truth and any(self.problem.matches) and not (self.problem.start or self.problem.unknown):
            run = run.restarted(truth=Truth(self.problem.models))
        return run.but(you_choose=True)

    def raced(self, earlier: "Run | None" = None) -> "Run":
        """The rival's run, with as many queries. An `earlier` one is gone on from, if it fits."""
        rival = Run(self.problem, strategy=self.rival, alpha=self.alpha)
        if earlier and (earlier.problem, earlier.strategy, earlier.alpha) == (
            self.problem,
            self.rival,
            self.alpha,
        ):
            rival = earlier.head(min(self.count, earlier.count))
        while rival.count < self.count:
            rival = rival.step()
        return rival.but(
            view=self.view, show_truth=self.show_truth, you_choose=self.you_choose, revealed=self.revealed
        )

    @property
    def linkable(self) -> bool:
        return self.problem.upload is None

    @property
    def savable(self) -> bool:
        """Whether a study file can hold the table."""
        return self.problem.upload is None or self.problem.upload.x.size <= MAX_SAVED_CELLS

    def check(self) -> None:
        """Raise a ValueError if a run from outside cannot be computed."""
        self.study.predict(None if self.probe is None else [self.probe])
        self.problem.true_values.sum()

    def step(self) -> "Run":
        return self._told(self.problem.measure(self.study, self.study.ask(self.strategy, self.alpha)))

    def take(self, index: int, by: str = "user") -> "Run":
        """Measure the candidate with this index."""
        return self._told(self.problem.measure(self.study, Query(self.study.candidates[index], index, by)))

    def reveal(self, row: float) -> "Run":
        """Measure a table's row, counted from 1."""
        index = int(checks.within(row, "The row", 1, len(self.study.candidates))) - 1
        if not self.study.available[index]:
            raise ValueError(f"Row {index + 1} is revealed already, or held out. Choose another.")
        return self.take(index)

    def query(self, x: tuple[float, ...], y: float | None = None) -> "Run":
        """Measure at `x`, given in the user's units, or record the user's own `y` there."""
        pool, point = self.problem.pool, checks.finite(x, "x")
        if pool:
            return self._told(self.problem.measure(self.study, pool.scaled_x(point)))
        point = np.array([round(checks.within(value, "x", 0, 1), DECIMALS) for value in point.tolist()])
        if y is None:
            return self._told(self.problem.measure(self.study, point))
        return self._told(self.study.tell(point, checks.within(y, "y", -1e6, 1e6), "typed"))

    def click(self, at: tuple[float, ...], columns: tuple[int, ...] = (0,)) -> "Run":
        """Measure at the allowed point that is drawn nearest to `at`, in a view of these input columns."""
        pool, study = self.problem.pool, self.study
        if not pool and self.problem.inputs == 1:
            return self.query(tuple(np.clip(at, 0, 1)))
        drawn = pool.position[:, None] if pool else study.candidates[:, columns]
        return self.take(int(np.where(study.available, ((drawn - at) ** 2).sum(axis=1), np.inf).argmin()))

    def head(self, count: int) -> "Run":
        study = self.study.head(len(self.problem.start) + count)
        return self._holding(study, queries=self.queries[:count], probe=None, probe_y=None)

    def reseeded(self) -> "Run":
        return self.restarted(seed=(self.problem.seed + 1) % 2**32)

    def but(self, **options: Any) -> "Run":
        """Another strategy, α or view of the same study."""
        return self._holding(self.study, **options)

    def restarted(self, **changes: Any) -> "Run":
        """Another world, of which the present queries say nothing."""
        return replace(
            self,
            problem=replace(self.problem, **changes),
            queries=(),
            probe=None,
            probe_y=None,
            revealed=False,
        )

    def on_preset(self, preset: str) -> "Run":
        run, kept = Run.of(preset), self._kept
        for name in ("strategy", "rival"):
            if kept[name] not in strategies.usable(run.problem.labels):
                del kept[name]
        return replace(run, **kept)

    def on_table(self, pool: Pool, upload: Upload | None = None) -> "Run":
        problem = Problem(TABLE_MODELS, upload=pool, seed=self.problem.seed, families=True)
        if self.problem.upload and len(self.problem.x_names) == 1:
            problem = replace(self.problem, upload=pool)
        return Run(problem, upload=upload, **self._kept)

    @property
    def _kept(self) -> dict[str, Any]:
        """The settings that outlast a change of example."""
        return {name: getattr(self, name) for name in ("strategy", "alpha", "view", "rival")}

    def _told(self, study: Study) -> "Run":
        if self.finished:
            raise ValueError(f"{self.finished} Undo or reset to go on.")
        seen, pool = study.observations[-1], self.problem.pool
        if pool and seen.index is not None:
            seen = replace(seen, x=(), y=float(pool.y[seen.index]))
        return self._holding(
            study, queries=(*self.queries, seen), show_objectives=True, probe=None, probe_y=None
        )

    def _holding(self, study: Study, **changes: Any) -> "Run":
        """A changed run whose study is known already, so that its work is not done again."""
        run = replace(self, **changes)
        vars(run)["study"] = study
        return run


@lru_cache(maxsize=16)
def rehearse(problem: Problem, strategy: str, queries: int) -> Run:
    """What `strategy` does with the problem from its start."""
    run = Run(problem, strategy=strategy)
    for _ in range(queries):
        run = run.step()
    return run
