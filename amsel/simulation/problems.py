"""A problem: rival hypotheses, and something that answers queries. That is a simulated truth or a table."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import ndtr

from amsel._util import checks, documents, keyed, spacing, words
from amsel._util.caching import Memo, cached
from amsel._util.checks import Array, Indices
from amsel._util.lattices import lattice
from amsel._util.states import Value
from amsel.candidates import Observation, Query
from amsel.formulas import Formula, priors
from amsel.gp.draws import Function
from amsel.hypothesis import AnyHypothesis, Hypothesis
from amsel.measurements import replay
from amsel.measurements.scales import Scale, Scaling
from amsel.simulation import naming, producing, truths, unknowns
from amsel.simulation.axes import PLAIN, Axes, unscaled
from amsel.simulation.choosers import GIVEN, is_typed
from amsel.simulation.pools import DATASETS, Pool
from amsel.simulation.settings import INPUTS, LETTERS, PARAMETERS, Settings
from amsel.simulation.truths import Truth
from amsel.simulation.unknowns import Unknown
from amsel.study import TASKS, Study

DECIMALS = 3  # of a simulated x; in one input, the truth is an exact draw at each such point
CANDIDATES = (20, 1000)
GRID = {1: 201, 2: 21}  # candidates along each input
LINEAR = Scaling((Scale(),))


class Problem(Value, ABC):
    """What a run needs of any problem. `seed` keys the truth's draw, the noise and the strategies' tie-breaks."""

    hypotheses: tuple[Settings, ...]
    seed: int
    # Each kind sets those of these that it has.
    truth: Truth | None = None
    start: tuple[Observation, ...] = ()
    inputs: int = 1
    unknown: tuple[Unknown, ...] = ()
    upload: Pool | None = None
    families: bool = False
    axes: Axes = PLAIN
    scaling: Scaling = LINEAR

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Problem":
        if not stored.get("truth"):
            return documents.convert(stored, TableProblem)
        return documents.convert(stored, GridProblem if stored.get("unknown") else SimulatedProblem)

    def __post_init__(self) -> None:
        fewest, most = (1, 1) if self.unknown else (2, len(LETTERS))
        checks.whole(len(self.hypotheses), "The number of hypotheses", fewest, most)
        checks.seed(self.seed)
        if len({each.slot for each in self.hypotheses}) < len(self.hypotheses):
            raise ValueError("Two hypotheses have the same letter. Give each its own.")
        for each in (*self.hypotheses, *(self.truth.hypotheses if self.truth else ())):
            for feature in each.features or ():
                checks.whole(feature, "An input's index", 0, self.inputs - 1)
            if (each.noise is None) != self.labels:
                raise ValueError("Some hypotheses are of labels and some of numbers. Choose one kind.")
            if each.formula and not self.is_curve:
                raise ValueError(
                    "Here a formula needs a simulated truth with one input. For a table, use Your data."
                )

    @property
    def labels(self) -> bool:
        return self.hypotheses[0].noise is None

    @property
    def pool(self) -> Pool | None:
        return None

    @property
    def is_curve(self) -> bool:
        """Whether it has a few hypotheses of a simulated truth along one input."""
        return self.truth is not None and self.inputs == 1 and not self.unknown

    @property
    def has_formulas(self) -> bool:
        return any(each.formula for each in self.hypotheses)

    @property
    def y_name(self) -> str:
        return "p(class 1)" if self.labels and self.axes.y.name == "y" else self.axes.y.title

    @cached
    def names(self) -> list[str]:
        """Of the study's hypotheses. Each says what it claims."""
        return naming.names(self.hypotheses, self.axes, self.families)

    @cached
    def details(self) -> list[str]:
        """What stands behind each name: a kernel and its values, or a formula."""
        return naming.details(self.hypotheses, self.axes, self.families)

    @cached
    def matches(self) -> list[bool]:
        """For each hypothesis of the study, whether it counts as the truth."""
        return [False] * len(self.hypotheses)

    @cached
    def can_produce(self) -> list[bool | None]:
        """For each hypothesis, whether it can produce the truth, or None where that is not known."""
        return [None] * len(self.hypotheses)

    def p_true(self, log_probabilities: Array) -> Array | None:
        """The probability of the truth's process, (..., M) → (...), or None if no hypothesis counts as it."""
        return np.exp(log_probabilities) @ np.array(self.matches, float) if any(self.matches) else None

    @cached
    def y_scale(self) -> tuple[float, float]:
        """The offset and unit of the study's y."""
        return self.axes.y_scale(self.labels)

    def shown_x(self, x: Array) -> Array:
        """Points (..., D) in the user's units."""
        return self.axes.x.shown(x)

    def scaled_x(self, shown: Array) -> Array:
        return self.axes.x.share(shown)

    def place(self, x: Array) -> str:
        """A point of the study, in words."""
        axis = self.axes.x
        if axis == PLAIN.x:
            return words.place(self.shown_x(x))
        return f"{axis.name} = {axis.shown(x)[0]:.4g} {axis.unit}".strip()

    def shown_y(self, y: Array) -> Array:
        return self.scaling.target.back(unscaled(y, *self.y_scale))

    def scaled_y(self, shown: Array) -> Array:
        offset, unit = self.y_scale
        return (self.scaling.target(shown) - offset) / unit

    def scaled_for(self, study: Study) -> "Problem":
        """This problem on the scales of one of its studies. Only a table's scales can change."""
        return self

    def slips(self, study: Study) -> list[int]:
        """The rows of a table that were revealed, and that the study leaves out."""
        return []

    def for_comparison(self) -> "Problem":
        return self.but(seed=0)

    @property
    @abstractmethod
    def x_names(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def study(self) -> Study:
        """Before any query."""

    @property
    @abstractmethod
    def true_values(self) -> Array:
        """The expected y at each candidate, in the study's units. For labels, the probability of class 1."""

    @abstractmethod
    def answer(self, study: Study, query: Query) -> Observation:
        """What measuring gives, as a run stores it."""

    @abstractmethod
    def told(self, study: Study, answers: tuple[Observation, ...]) -> Study: ...

    @abstractmethod
    def error(self, study: Study) -> float:
        """Of the averaged prediction, in the user's units."""


@dataclass(frozen=True)
class SimulatedProblem(Problem):
    """A `truth` on the unit cube of 1 to 3 `inputs`: a grid of candidates in one or two, and `candidates` random ones
    in three. `start` holds the observations before the first query; see `choosers` for their kinds."""

    hypotheses: tuple[Settings, ...]
    truth: Truth = field()
    start: tuple[Observation, ...] = ()
    seed: int = 0
    inputs: int = 1
    candidates: int = 343
    axes: Axes = PLAIN

    def __post_init__(self) -> None:
        checks.whole(len(self.start), "The number of starting points", 0, 20)
        checks.whole(self.inputs, "The number of inputs", 1, len(INPUTS))
        checks.whole(self.candidates, "The number of candidates", *CANDIDATES)
        super().__post_init__()
        if self.axes != PLAIN and not self.is_curve:
            raise ValueError("Names and ranges can be set for one input only. Choose another example.")

    @property
    def x_names(self) -> tuple[str, ...]:
        return INPUTS[: self.inputs] if self.inputs > 1 else (self.axes.x.title,)

    @property
    def rivals(self) -> tuple[Settings, ...]:
        """The settings of each hypothesis of the study."""
        return self.hypotheses

    @cached
    def study(self) -> Study:
        hypotheses = [
            each.hypothesis(name, self.axes) for each, name in zip(self.rivals, self.names, strict=True)
        ]
        study = Study(hypotheses, self._points, TASKS[self.labels], seed=self.seed, coarse=bool(self.unknown))
        for seen in self.start:
            stands = is_typed(seen) or seen in self._given
            study = study.extend(
                [seen if stands else self.answer(study, Query(np.array(seen.x), 0, seen.by))]
            )
        return study

    @property
    def _given(self) -> list[Observation]:
        """The starting points that the truth is conditioned on. Only a draw from a kernel can be."""
        is_drawn = self.true_settings and not self.true_settings.formula
        return [seen for seen in self.start if is_drawn and seen.by == GIVEN]

    @cached
    def _points(self) -> Array:
        if self.inputs in GRID:
            return lattice(GRID[self.inputs], self.inputs)
        rng = np.random.default_rng([self.seed, 0, keyed.CANDIDATES])
        return rng.random((self.candidates, self.inputs)).round(DECIMALS)

    @cached
    def true_settings(self) -> Settings | None:
        return self.truth.settings(self.seed)

    @cached
    def drawn_from(self) -> list[bool]:
        """For each hypothesis, whether the truth is a draw from it."""
        return [
            bool(self.true_settings and each.same_process(self.true_settings)) for each in self.hypotheses
        ]

    @cached
    def matches(self) -> list[bool]:
        """Those that the truth is drawn from, or else the simplest formulas that can produce it."""
        if any(self.drawn_from):
            return self.drawn_from
        freedom = {
            index: sum(not priors.is_fixed(interval) for _, interval in each.ranges)
            for index, each in enumerate(self.hypotheses)
            if each.formula and self.can_produce[index]
        }
        least = min(freedom.values(), default=0)
        return [freedom.get(index) == least for index in range(len(self.hypotheses))]

    @cached
    def can_produce(self) -> list[bool | None]:
        def judged(hypothesis: Hypothesis | Formula) -> bool | None:
            if isinstance(hypothesis, Formula):
                return producing.by_formula(hypothesis, self.labels, self._points, self.true_values)
            return producing.by_kernel(hypothesis, self._points, self.function(self._points))

        each = zip(self.hypotheses, self.names, self.drawn_from, strict=True)
        return [drawn or judged(settings.hypothesis(name, self.axes)) for settings, name, drawn in each]

    @cached
    def function(self) -> Function:
        """The noise-free truth."""
        if not self.true_settings:
            return truths.named(self.truth.function or "")
        true = self.true_settings.hypothesis("The truth", self.axes)
        return truths.from_hypothesis(true, self._points, ("x",), self.labels, self.seed, self._given)[0]

    @cached
    def true_values(self) -> Array:
        values = self.function(self._points)
        return ndtr(values / self.noise) if self.labels else values

    @property
    def noise(self) -> float:
        """A label is the sign of the function plus noise, whose sd is 1 under a probit model."""
        true = self.true_settings
        return ((true or self.truth).noise or 1.0) / (self.y_scale[1] if true and true.formula else 1)

    def answer(self, study: Study, query: Query) -> Observation:
        y = truths.measured(self.function(query.x[None])[0], self.noise, study, query.x)
        return Observation(tuple(query.x.tolist()), round(y, 6), query.by)

    def told(self, study: Study, answers: tuple[Observation, ...]) -> Study:
        return study.extend(answers)

    def error(self, study: Study) -> float:
        return truths.error(study.predict().average, self.true_values, self.labels) * self.y_scale[1] ** 2


@dataclass(frozen=True)
class GridProblem(SimulatedProblem):
    """The one hypothesis stands for a grid over its `unknown` parameters. The truth draws its own from their prior."""

    unknown: tuple[Unknown, ...] = ()

    def __post_init__(self) -> None:
        checks.whole(len(self.truth.hypotheses), "The number of true hypotheses", 1, 1)
        checks.whole(self.inputs, "The number of inputs", 1, 1)
        unknowns.check(self.unknown, self.hypotheses + self.truth.hypotheses)
        super().__post_init__()

    @cached
    def rivals(self) -> tuple[Settings, ...]:
        return unknowns.grid(self.unknown, self.hypotheses[0])

    @cached
    def names(self) -> list[str]:
        symbols = {each.name: PARAMETERS[each.name].symbol for each in self.unknown}
        return words.distinct(
            [
                ", ".join(f"{symbol} = {cell[name]:.3g}" for name, symbol in symbols.items())
                for cell in self.rivals
            ]
        )

    @cached
    def true_settings(self) -> Settings:
        return unknowns.draw(self.unknown, self.truth.hypotheses[0], self.seed)

    @cached
    def matches(self) -> list[bool]:
        return [unknowns.is_near(self.unknown, cell, self.true_settings) for cell in self.rivals]


@dataclass(frozen=True)
class TableProblem(Problem):
    """The rows of a built-in `dataset` or of an `upload` are the candidates, and a query reveals one's y.

    With `families`, each hypothesis stands for its kernel with any values, and the rows revealed so far decide on
    log scales and slips. Without, the values are fixed, and so are the scales that they refer to: all are linear,
    and every row counts. With `hold_out`, some rows only measure the error.
    """

    hypotheses: tuple[Settings, ...]
    dataset: str | None = None
    upload: Pool | None = None
    seed: int = 0
    hold_out: bool = False
    families: bool = False

    def __post_init__(self) -> None:
        if not self.upload:
            checks.one_of(self.dataset, "data set", DATASETS)
        super().__post_init__()
        if self.labels != bool(self.upload and self.upload.classes):
            raise ValueError("The hypotheses do not suit the table's kind of y. Upload it again.")

    @property
    def pool(self) -> Pool:
        return self.upload or DATASETS[self.dataset or ""]()

    @property
    def x_names(self) -> tuple[str, ...]:
        return self.pool.x_names

    @property
    def y_name(self) -> str:
        name, classes = self.pool.y_name, self.pool.classes
        return f"p({name} = {classes[1]})" if classes else name

    @cached
    def held_out(self) -> Indices:
        rng = np.random.default_rng([self.seed, 0, keyed.HELD_OUT])
        return self.pool.held_out(rng) if self.hold_out else np.arange(0)

    @cached
    def x_scale(self) -> tuple[Array, Array]:
        """The offset and span that take each input, on its scale, to 0–1."""
        ends = self.scaling(self.pool.ends)
        return ends[0], spacing.span_of(ends)

    @cached
    def y_scale(self) -> tuple[float, float]:
        """The mean and sd of the rows that are not held out. A family's probability depends on neither."""
        if self.labels:
            return 0.0, 1.0
        y = np.delete(self.pool.y, self.held_out)
        if self.scaling.target.is_log:
            y = np.log(y[y > 0])
        return float(y.mean()), float(y.std()) or 1.0

    def shown_x(self, x: Array) -> Array:
        offset, span = self.x_scale
        # On a log scale, the low end may stand for a 0.
        return np.where(x == 0, self.pool.ends[0], self.scaling.back(x * span + offset))

    def scaled_x(self, shown: Array) -> Array:
        offset, span = self.x_scale
        scaled = self.scaling(shown) - offset
        scaled /= span
        scaled.flags.writeable = False  # so that a study need not copy it
        return scaled

    def for_comparison(self) -> "Problem":
        return self.but(seed=0, hold_out=True)

    @cached
    def study(self) -> Study:
        named = zip(self.hypotheses, self.names, strict=True)
        hypotheses: list[AnyHypothesis] = [
            each.family(name) if self.families else each.hypothesis(name) for each, name in named
        ]
        points = self.scaled_x(self.pool.candidates)
        study = Study(hypotheses, points, TASKS[self.labels], repeats=False, seed=self.seed)
        unmeasured = range(len(self.pool.y), len(points))
        return study.skip([*self.held_out.tolist(), *unmeasured])

    @cached
    def true_values(self) -> Array:
        return self.scaled_y(self.pool.y)

    def answer(self, study: Study, query: Query) -> Observation:
        """The row's index and y, with no x."""
        return Observation((), float(self.pool.y[query.index]), query.by, query.index)

    def told(self, study: Study, answers: tuple[Observation, ...]) -> Study:
        """A new row can change the scales and the slips, so all rows are told afresh."""
        choosers = self._revealed(study)
        for seen in answers:
            row = checks.whole(seen.index, "A row's index", 0, len(self.pool.y) - 1)
            if row in choosers:
                raise ValueError("It reveals a row twice. Use an unchanged copy.")
            choosers[row] = seen.by
        problem, slips = self._decided(sorted(choosers))
        used = {row: by for row, by in choosers.items() if row not in slips}
        y = problem.scaled_y(self.pool.y[list(used)])
        return replay.revealed(problem.study, used, y).skip(slips)

    def scaled_for(self, study: Study) -> Problem:
        return self._decided(sorted(self._revealed(study)))[0]

    def slips(self, study: Study) -> list[int]:
        return sorted(row for row in {*study.skipped} - {*self.held_out.tolist()} if row < len(self.pool.y))

    def error(self, study: Study) -> float:
        """On the rows held out, if any are."""
        rows = self.held_out if self.hold_out else np.arange(len(self.pool.y))
        predicted = self.scaled_for(study).shown_y(study.predict().average[rows])
        return truths.error(predicted, self.pool.y[rows], self.labels)

    def _revealed(self, study: Study) -> dict[int, str]:
        """Each revealed row, with what chose it. Of a slip, the study does not know that."""
        used = {seen.index or 0: seen.by for seen in study.observations}
        return used | dict.fromkeys(self.slips(study), "")

    def _decided(self, rows: list[int]) -> tuple["TableProblem", list[int]]:
        """The problem on the scales that these ascending rows favour, and the slips among them."""
        if not self.families:
            return self, []
        found = self.pool.scaling(rows)
        slips = [rows[i] for i in found.slips]
        if found.has_linear_inputs and not found.target.is_log:
            return self, slips
        scaling = Scaling(found.inputs, found.target)

        def rescaled() -> TableProblem:
            fields = self.hypotheses, self.dataset, self.upload, self.seed, self.hold_out, self.families
            return LogTableProblem(*fields, scaling)

        return self._rescaled.get("problem", scaling, rescaled, most=4), slips

    @cached
    def _rescaled(self) -> Memo:
        """Keeps each rescaled problem's study, and so the fits that it remembers."""
        return Memo()


@dataclass(frozen=True)
class LogTableProblem(TableProblem):
    """A table with some columns on a log scale. It is never stored, since the revealed rows decide the `scaling`."""

    scaling: Scaling = LINEAR
