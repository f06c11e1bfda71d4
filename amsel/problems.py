"""A problem: rival models, and a world that answers queries."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from amsel import checks, truths
from amsel.checks import Array
from amsel.models import LETTERS, Model
from amsel.observation import Observation, Query
from amsel.pools import DATASETS, Pool
from amsel.study import Study
from amsel.truths import Truth

DECIMALS = 3  # of a simulated x; in one input, the truth is an exact draw at each such point
_SPARE_SCALES = (0.2, 0.8, 0.05, 0.3, 0.15, 0.6, 1.5, 0.1, 0.4)


@dataclass(frozen=True)
class Problem:
    """The world is one of: a simulated `truth` on the unit interval, a built-in `dataset`, or an `upload`.

    `start` holds observations that every truth is conditioned on. `seed` keys the truth's draw, the noise
    and the strategies' tie-breaks.
    """

    models: tuple[Model, ...]
    truth: Truth | None = None
    dataset: str | None = None
    upload: Pool | None = None
    start: tuple[Observation, ...] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        checks.whole(len(self.models), "The number of hypotheses", 2, len(LETTERS))
        checks.whole(len(self.start), "The number of starting points", 0, 0 if self.truth is None else 20)
        checks.seed(self.seed)
        if self.dataset is not None:
            checks.one_of(self.dataset, "data set", DATASETS)
        if [self.truth, self.dataset, self.upload].count(None) != 2:
            raise ValueError("A problem needs exactly one of a truth, a data set and a table. Choose one.")
        if len({model.slot for model in self.models}) < len(self.models):
            raise ValueError("Two hypotheses have the same letter. Give each its own.")

    @property
    def pool(self) -> Pool | None:
        return DATASETS[self.dataset]() if self.dataset else self.upload

    @cached_property
    def names(self) -> list[str]:
        return [f"{model.letter}: {model.describe(self.models)}" for model in self.models]

    @cached_property
    def study(self) -> Study:
        """The study before any query."""
        hypotheses = [model.hypothesis(name) for model, name in zip(self.models, self.names, strict=True)]
        if self.pool:
            return Study(hypotheses, self.pool.scaled_x(self.pool.x), repeats=False, seed=self.seed)
        study = Study(hypotheses, _interval(201), seed=self.seed)
        if self.true_model:
            return study.extend(self.start)
        for seen in self.start:  # a named function cannot be conditioned, so it is measured there
            study = self.measure(study, np.array(seen.x), seen.by)
        return study

    @cached_property
    def true_model(self) -> Model | None:
        return self.truth.model(self.seed) if self.truth else None

    @cached_property
    def function(self) -> truths.Function:
        """The noise-free truth of a simulated problem."""
        if self.true_model:
            return truths.draw(self.true_model, _interval(10**DECIMALS + 1), self.seed, self.start)
        if not self.truth or not self.truth.function:
            raise ValueError("A table has no noise-free function. Use its rows.")
        return truths.named(self.truth.function)

    @cached_property
    def true_values(self) -> Array:
        """The truth at each candidate, in the study's units."""
        return self.pool.scaled_y(self.pool.y) if self.pool else self.function(self.study.candidates)

    @cached_property
    def matches(self) -> list[bool]:
        """For each hypothesis, whether it is the process that the truth was drawn from."""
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
        source = self.true_model or self.truth
        assert source is not None
        repeat = sum(seen.x == tuple(x) for seen in study.observations)
        y = self.function(x[None])[0] + source.noise * truths.unit_noise(self.seed, x.tolist(), repeat)
        return study.tell(at, round(y, 6), by)

    def shown_x(self, x: Array) -> Array:
        """Points (..., D) in the user's units."""
        return x * self.pool.x_scale[1] + self.pool.x_scale[0] if self.pool else x

    def shown_y(self, y: Array) -> Array:
        return y * self.pool.y_scale[1] + self.pool.y_scale[0] if self.pool else y

    def possible_truths(self) -> dict[str, tuple[str, Truth]]:
        """Id → title and truth, for each that the user may choose."""
        options = {m.letter: (f"a draw from hypothesis {m.letter}", Truth((m,))) for m in self.models}
        options["any"] = "a draw from any hypothesis", Truth(self.models)
        others = (Model("matern-32", scale / 100) for scale in range(15, 30))
        other = next(model for model in others if not any(map(model.same_process, self.models)))
        options["other"] = "a draw from another kernel", Truth((other,))
        return options | {name: (f"the function “{name}”", Truth(function=name)) for name in truths.FUNCTIONS}

    def truth_kind(self) -> str:
        """Which of `possible_truths` describes the present one."""
        assert self.truth is not None
        if len(self.truth.models) != 1:
            return self.truth.function or "any"
        return self.models[self.matches.index(True)].letter if any(self.matches) else "other"

    def with_model(self, model: Model) -> "Problem":
        """`model` in its slot, whether or not one was there. The truth stays as it is."""
        others = [other for other in self.models if other.slot != model.slot]
        return replace(self, models=tuple(sorted([*others, model], key=lambda each: each.slot)))

    def with_another_model(self) -> "Problem":
        """With a hypothesis that differs from all present ones."""
        slot = min(set(range(len(LETTERS) + 1)) - {model.slot for model in self.models})
        last = replace(self.models[-1], slot=slot, prior=1.0)
        kernel = "squared-exponential" if last.kernel == "linear" else last.kernel
        options = (replace(last, kernel=kernel, length_scale=scale) for scale in _SPARE_SCALES)
        return self.with_model(next(new for new in options if not any(map(new.same_process, self.models))))

    def without_model(self, slot: int) -> "Problem":
        return replace(self, models=tuple(model for model in self.models if model.slot != slot))


def _interval(count: int) -> Array:
    return np.linspace(0, 1, count).round(DECIMALS)[:, None]
