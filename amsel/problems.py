"""A problem: rival models, and a world that answers queries."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from amsel import checks, truths, unknowns
from amsel.caching import FieldsOnly, cached
from amsel.checks import Array, Indices
from amsel.kernels import KERNELS
from amsel.models import INPUTS, LETTERS, PARAMETERS, Model
from amsel.observation import Observation, Query
from amsel.pools import DATASETS, Pool
from amsel.study import TASKS, Study
from amsel.truths import Truth
from amsel.unknowns import Unknown

DECIMALS = 3  # of a simulated x; in one input, the truth is an exact draw at each such point
CANDIDATES = (20, 1000)
GRID = {1: 201, 2: 21}  # candidates along each input


@dataclass(frozen=True)
class Problem(FieldsOnly):
    """The world is one of: a simulated `truth` on the unit cube, a built-in `dataset`, or an `upload`.

    `start` holds observations that every truth is conditioned on. `seed` keys the truth's draw, the noise
    and the strategies' tie-breaks. A simulated world has 1 to 3 `inputs`: a grid of candidates in one or
    two, and `candidates` random ones in three. With `hold_out`, some of a table's rows only measure the error.
    With `families`, each model of a table stands for its kernel with any values. With `unknown`
    parameters, the one model stands for a grid over them, and the truth draws its own from their prior.
    """

    models: tuple[Model, ...]
    truth: Truth | None = None
    dataset: str | None = None
    upload: Pool | None = None
    start: tuple[Observation, ...] = ()
    seed: int = 0
    inputs: int = 1
    candidates: int = 343
    hold_out: bool = False
    families: bool = False
    unknown: tuple[Unknown, ...] = ()

    def __post_init__(self) -> None:
        checks.whole(
            len(self.models), "The number of hypotheses", *((1, 1) if self.unknown else (2, len(LETTERS)))
        )
        if self.unknown:
            checks.whole(len(self.truth.models) if self.truth else 0, "The number of true models", 1, 1)
            checks.whole(self.inputs, "The number of inputs", 1, 1)
            unknowns.check(self.unknown, self.models + (self.truth.models if self.truth else ()))
        checks.whole(len(self.start), "The number of starting points", 0, 0 if self.truth is None else 20)
        checks.seed(self.seed)
        if self.dataset is not None:
            checks.one_of(self.dataset, "data set", DATASETS)
        if [self.truth, self.dataset, self.upload].count(None) != 2:
            raise ValueError("A problem needs exactly one of a truth, a data set and a table. Choose one.")
        if len({model.slot for model in self.models}) < len(self.models):
            raise ValueError("Two hypotheses have the same letter. Give each its own.")
        if self.families and self.truth:
            raise ValueError("Families need a table. Choose fixed values for a simulated truth.")
        checks.whole(self.inputs, "The number of inputs", 1, 1 if self.truth is None else len(INPUTS))
        checks.whole(self.candidates, "The number of candidates", *CANDIDATES)
        for model in (*self.models, *(self.truth.models if self.truth else ())):
            for feature in model.features or ():
                checks.whole(feature, "An input's index", 0, self.inputs - 1)
            if (model.noise is None) != self.labels:
                raise ValueError("Some models are of labels and some of numbers. Choose one kind.")

    @property
    def labels(self) -> bool:
        return self.models[0].noise is None

    @property
    def x_names(self) -> tuple[str, ...]:
        return self.pool.x_names if self.pool else INPUTS[: self.inputs] if self.inputs > 1 else ("x",)

    @cached
    def held_out(self) -> Indices:
        if not self.pool or not self.hold_out:
            return np.arange(0)
        return self.pool.held_out(np.random.default_rng([self.seed, 0, truths.HELD_OUT]))

    @cached
    def y_scale(self) -> tuple[float, float]:
        """The offset and unit of the study's y. In a table: the mean and sd of the rows not held out."""
        if not self.pool:
            return 0.0, 1.0
        y = np.delete(self.pool.y, self.held_out)
        return float(y.mean()), float(y.std()) or 1.0

    @property
    def pool(self) -> Pool | None:
        return DATASETS[self.dataset]() if self.dataset else self.upload

    @cached
    def rivals(self) -> tuple[Model, ...]:
        """A model for each hypothesis."""
        return unknowns.grid(self.unknown, self.models[0]) if self.unknown else self.models

    @cached
    def names(self) -> list[str]:
        if self.unknown:
            symbols = {u.name: PARAMETERS[u.name].symbol for u in self.unknown}
            return [
                ", ".join(f"{s} = {getattr(m, name):.3g}" for name, s in symbols.items()) for m in self.rivals
            ]
        if self.families:
            return [f"{model.letter}: {KERNELS[model.kernel].title} family" for model in self.models]
        return [f"{model.letter}: {model.describe(self.models)}" for model in self.models]

    @cached
    def study(self) -> Study:
        """The study before any query."""
        made = Model.family if self.families else Model.hypothesis
        hypotheses = [made(model, name) for model, name in zip(self.rivals, self.names, strict=True)]
        if self.pool:
            study = Study(hypotheses, self.pool.scaled_x(self.pool.x), repeats=False, seed=self.seed)
            return study.skip(self.held_out.tolist())
        study = Study(hypotheses, self._points, TASKS[self.labels], seed=self.seed, coarse=bool(self.unknown))
        if self.true_model:
            return study.extend(self.start)
        for seen in self.start:  # a named function cannot be conditioned, so it is measured there
            study = self.measure(study, np.array(seen.x), seen.by)
        return study

    @cached
    def _points(self) -> Array:
        if self.inputs in GRID:
            return lattice(GRID[self.inputs], self.inputs)
        rng = np.random.default_rng([self.seed, 0, truths.CANDIDATES])
        return rng.random((self.candidates, self.inputs)).round(DECIMALS)

    @cached
    def true_model(self) -> Model | None:
        model = self.truth.model(self.seed) if self.truth else None
        return unknowns.draw(self.unknown, model, self.seed) if model and self.unknown else model

    @cached
    def function(self) -> truths.Function:
        """The noise-free truth of a simulated problem."""
        if self.true_model:
            anchors = lattice(10**DECIMALS + 1, 1) if self.inputs == 1 else self._points
            return truths.draw(self.true_model, anchors, self.seed, self.start)
        if not self.truth or not self.truth.function:
            raise ValueError("A table has no noise-free function. Use its rows.")
        return truths.named(self.truth.function)

    @cached
    def true_values(self) -> Array:
        """The expected y at each candidate, in the study's units. For labels, the probability of class 1."""
        if self.pool:
            return (self.pool.y - self.y_scale[0]) / self.y_scale[1]
        values = self.function(self._points)
        return ndtr(values / self._noise) if self.labels else values

    @property
    def _noise(self) -> float:
        """A label is the sign of the function plus noise, whose sd is 1 under a probit model."""
        source = self.true_model or self.truth
        return (source and source.noise) or 1.0

    def error(self, study: Study) -> float:
        """Of the averaged prediction, in the user's units: the mean squared error on the held-out rows, or
        else on all candidates. For labels, the share of candidates whose likelier class it names."""
        predicted, true = study.predict().average, self.true_values
        if self.labels:  # an even guess is half right
            return float(np.mean(1 + np.sign(predicted.round(12) - 0.5) * np.sign(true - 0.5)) / 2)
        rows = self.held_out if self.hold_out and self.pool else slice(None)
        return float(np.mean((predicted - true)[rows] ** 2)) * self.y_scale[1] ** 2

    @cached
    def matches(self) -> list[bool]:
        """For each hypothesis, whether it is the process that the truth was drawn from, or on a grid near it."""
        if self.unknown and self.true_model:
            return [unknowns.is_near(self.unknown, model, self.true_model) for model in self.rivals]
        return [bool(self.true_model and model.same_process(self.true_model)) for model in self.models]

    def p_true(self, log_probabilities: Array) -> Array | None:
        """The probability of the truth's process, (..., M) → (...), or None if it is not on the list."""
        return np.exp(log_probabilities) @ np.array(self.matches, float) if any(self.matches) else None

    def measure(self, study: Study, at: Query | Array, by: str = "user") -> Study:
        """Tell `study` the world's answer. In a table, a point stands for the nearest unused row."""
        if self.pool:
            if not isinstance(at, Query):
                if not study.available.any():
                    raise ValueError("Every row has been revealed. Undo or reset to go on.")
                distance = np.where(study.available, ((study.candidates - at) ** 2).sum(axis=1), np.inf)
                at = Query(study.candidates[distance.argmin()], int(distance.argmin()), by)
            return study.tell(at, self.true_values[at.index])
        x = at.x if isinstance(at, Query) else at
        repeat = sum(seen.x == tuple(x) for seen in study.observations)
        y = self.function(x[None])[0] + self._noise * truths.unit_noise(self.seed, x.tolist(), repeat)
        return study.tell(at, float(y > 0) if self.labels else round(y, 6), by)

    def shown_x(self, x: Array) -> Array:
        """Points (..., D) in the user's units."""
        return x * self.pool.x_scale[1] + self.pool.x_scale[0] if self.pool else x

    def shown_y(self, y: Array) -> Array:
        return y * self.y_scale[1] + self.y_scale[0]


def lattice(count: int, inputs: int) -> Array:
    """`count` even steps from 0 to 1 along each input; the first input varies fastest."""
    axes = np.meshgrid(*[np.linspace(0, 1, count).round(DECIMALS)] * inputs)
    return np.stack(axes, axis=-1).reshape(-1, inputs)
