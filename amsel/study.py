"""A study: an immutable setup plus the observations so far. Everything else is computed from those."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import takewhile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from amsel import belief, checks, learning, saving, spacing, strategies
from amsel.belief import Forecast
from amsel.caching import cached
from amsel.checks import Array
from amsel.families import Family, mixture
from amsel.hypothesis import Hypothesis, Posterior
from amsel.observation import Observation, Query

TASKS = ("regression", "classification")


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Study:
    """Rival hypotheses, the candidates that may be measured, and what has been seen.

    `candidates` has shape (N, D), or (N,) for one input. With `repeats=False` each is asked for once at
    most. `seed` keys the tie-breaks and the random strategy. `coarse` scores by an integral that is
    good to about 1%, and far quicker with dozens of hypotheses. No method changes a study.
    """

    hypotheses: learning.Hypotheses
    candidates: Array
    task: str
    repeats: bool
    seed: int
    coarse: bool
    observations: tuple[Observation, ...]
    skipped: tuple[int, ...]
    # Work handed on to the studies made from this one.
    _learn: learning.Learn
    _beliefs: dict[int, Array]

    def __init__(
        self,
        hypotheses: Iterable[Hypothesis | Family],
        candidates: ArrayLike,
        task: str = "regression",
        repeats: bool = True,
        seed: int = 0,
        coarse: bool = False,
    ) -> None:
        points = checks.points(candidates, "candidates")
        listed = learning.checked(hypotheses, points.shape[1])
        vars(self).update(
            hypotheses=listed,
            candidates=points,
            task=checks.one_of(task, "task", TASKS),
            repeats=bool(repeats),
            seed=checks.seed(seed),
            coarse=bool(coarse),
            observations=(),
            skipped=(),
            _learn=learning.learner(listed, points, task == "classification"),
            _beliefs={},
        )

    def ask(self, strategy: str = "maxce", alpha: float = 0.5) -> Query:
        """The best candidate by `strategy`. Asking again gives the same answer."""
        scores = self.ranking(strategy, alpha)
        if not self.available.any():
            raise ValueError("Every candidate has been used. Add candidates, undo, or allow repeats.")
        index = strategies.pick(np.where(self.available, scores, -np.inf), self._key)
        if not self.repeats:  # of equal candidates, name the one that tell(x, y) would use up
            index = int(self._unused_at(self.candidates[index], self.available)[0])
        return Query(self.candidates[index], index, self.chooser(strategy, alpha))

    def ranking(self, strategy: str, alpha: float, at: ArrayLike | None = None) -> Array:
        """What `ask` maximises: the scores, kept from underflow, or while `exploring` a distance."""
        chosen, situation = strategies.named(strategy, self.labels), self._situation(alpha, at)
        if self.chooser(strategy, alpha) == strategies.FILLING and at is None:
            return spacing.filling(self.candidates, self.x)
        lifted = strategies.lifted(chosen, situation)
        return chosen.score(lifted or situation) if lifted or at is not None else self.scores(strategy, alpha)

    def chooser(self, strategy: str, alpha: float) -> str:
        """What the next query will record as its `by`."""
        return (
            strategies.FILLING
            if self.exploring and strategy != "random"
            else strategies.label(strategy, alpha)
        )

    @property
    def exploring(self) -> bool:
        """Families say nothing until there are three observations that are not all equal."""
        return isinstance(self.hypotheses[0], Family) and not mixture.informative(self.y)

    def tell(self, x: Query | ArrayLike, y: float, by: str = "user") -> "Study":
        """The study with one more observation. `x` is any point, or a query, which records its strategy."""
        index = None
        if isinstance(x, Query):
            index, by, x = x.index, x.by, x.x
        point, value = checks.finite(x, "x"), checks.finite(y, "y")
        if value.size != 1:
            raise ValueError(f"y has shape {value.shape}. Tell one value at a time.")
        return self.extend([Observation(tuple(point.ravel().tolist()), value.item(), by, index)])

    def extend(self, observations: Iterable[Observation]) -> "Study":
        """The study with these observations added, in order."""
        added, available = [], self.available.copy()
        for seen in observations:
            x, y = checks.finite(seen.x, "x"), checks.finite(seen.y, "y").item()
            if x.shape != self.candidates.shape[1:]:
                raise ValueError(
                    f"x has {x.size} values, but the candidates have {self.candidates.shape[1]}. "
                    "Tell one point, with one value for each input."
                )
            if self.labels and y not in (0, 1):
                raise ValueError(f"The label is {y:g}. Tell 0 or 1.")
            index = None
            if not self.repeats and len(unused := self._unused_at(x, available)):
                index = int(seen.index if seen.index is not None and seen.index in unused else unused[0])
                available[index] = False
            added.append(Observation(tuple(x.tolist()), y, str(seen.by), index))
        return self._with((*self.observations, *added))

    def skip(self, indices: Iterable[int]) -> "Study":
        """The study in which these candidates are never asked for."""
        listed = {
            checks.whole(index, "A candidate's index", 0, len(self.candidates) - 1) for index in indices
        }
        study = self._with(self.observations)
        vars(study).update(skipped=tuple(sorted({*self.skipped, *listed})))
        return study.reusing(self)

    def undo(self) -> "Study":
        """The study without its last observation."""
        if not self.observations:
            raise ValueError("There is no observation to undo. Tell one first.")
        return self.head(len(self.observations) - 1)

    def head(self, count: int) -> "Study":
        """The study as it was after its first `count` observations."""
        count = checks.whole(count, "The number of observations", 0, len(self.observations))
        return self if count == len(self.observations) else self._with(self.observations[:count])

    def scores(self, strategy: str = "maxce", alpha: float = 0.5, at: ArrayLike | None = None) -> Array:
        """A score for each candidate, or for each point of `at`. Higher wins; one used up has −inf."""
        chosen, situation = strategies.named(strategy, self.labels), self._situation(alpha, at)
        if at is not None:
            return chosen.score(situation)
        known, label = vars(self).setdefault("_scores", {}), (strategy, alpha * (strategy == "mix"))
        if label not in known:
            known[label] = chosen.score(situation)
        return np.where(self.available, known[label], -np.inf)

    def predict(self, at: ArrayLike | None = None) -> Forecast:
        """What each hypothesis, and their average, predicts at the candidates or at the points `at`."""
        if at is None:
            return self._forecast
        points = checks.points(at, "at", self.candidates.shape[1])
        return belief.forecast(self.log_probabilities, self.posteriors, points, self.labels)

    @property
    def labels(self) -> bool:
        return self.task == "classification"

    @property
    def input_probabilities(self) -> Array:
        """For each input, the probability of the hypotheses that use it, shape (D,)."""
        features = [hypothesis.features for hypothesis in self.hypotheses]
        return belief.input_probabilities(self.probabilities, features, self.candidates.shape[1])

    @property
    def probabilities(self) -> Array:
        """p(hypothesis | observations), shape (M,)."""
        return np.exp(self.log_probabilities)

    @property
    def log_probabilities(self) -> Array:
        count = len(self.observations)
        if count not in self._beliefs:
            log_weights = belief.normalise(np.log([h.prior for h in self.hypotheses]) + self.log_evidence)
            log_weights.flags.writeable = False
            self._beliefs[count] = log_weights
        return self._beliefs[count]

    @property
    def log_evidence(self) -> Array:
        """log p(observations | hypothesis), shape (M,)."""
        return np.array([posterior.log_evidence for posterior in self.posteriors])

    @property
    def entropy(self) -> float:
        """The entropy of `probabilities`, in nats."""
        return float(belief.entropy(self.log_probabilities))

    def trace(self, counts: Iterable[int] | None = None) -> Array:
        """The log probabilities after each number of observations (default: 0 to n), shape (counts, M)."""
        counts = range(len(self.observations) + 1) if counts is None else list(counts)
        for count in counts:
            if count not in self._beliefs:
                self._beliefs[count] = self.head(count).log_probabilities
        return np.array([self._beliefs[count] for count in counts])

    def milestones(self, most: int, first: int = 0) -> list[int]:
        """Counts for an affordable `trace`: those known already, and enough to leave no wide gap."""
        last = len(self.observations)
        if last - first <= most:
            return list(range(first, last + 1))
        spaced = np.geomspace(first + 1, last + 1, most).round().astype(int) - 1
        known = sorted({first, last, *(count for count in self._beliefs if count >= first)})
        gaps = [int(count) for count in spaced if min(abs(count - k) for k in known) > count / most / 2]
        return sorted({*known, *gaps})

    def reusing(self, other: "Study") -> "Study":
        """This study, with whatever work of `other` still holds."""
        same = (self.hypotheses, self.task) == (other.hypotheses, other.task)
        if same and np.array_equal(self.candidates, other.candidates):
            pairs = zip(self.observations, other.observations, strict=False)
            shared = sum(
                1 for _ in takewhile(lambda pair: (pair[0].x, pair[0].y) == (pair[1].x, pair[1].y), pairs)
            )
            self._beliefs.update({count: known for count, known in other._beliefs.items() if count <= shared})
            if shared == len(self.observations) == len(other.observations):
                vars(self).update(
                    {name: vars(other)[name] for name in ("posteriors", "_forecast") if name in vars(other)}
                )
        return self

    @cached
    def x(self) -> Array:
        """The observed points, shape (n, D)."""
        return np.array([seen.x for seen in self.observations]).reshape(-1, self.candidates.shape[1])

    @cached
    def y(self) -> Array:
        return np.array([seen.y for seen in self.observations], dtype=float)

    @cached
    def available(self) -> NDArray[np.bool_]:
        """Which candidates may still be asked for, shape (N,)."""
        available = np.ones(len(self.candidates), dtype=bool)
        available[[seen.index for seen in self.observations if seen.index is not None]] = False
        available[list(self.skipped)] = False
        return available

    @cached
    def posteriors(self) -> tuple[Posterior, ...]:
        return self._learn(self.x, self.y)

    def to_json(self) -> str:
        return saving.dump_study(**{f.name: getattr(self, f.name) for f in fields(self) if f.name[0] != "_"})

    @classmethod
    def from_json(cls, text: str | bytes) -> "Study":
        setup = saving.load_study(text)
        observations, skipped = setup.pop("observations"), setup.pop("skipped")
        return cls(**setup).extend(observations).skip(skipped)

    def __eq__(self, other: object) -> bool:
        names = [f.name for f in fields(self) if f.name[0] != "_" and f.name != "candidates"]
        return (
            isinstance(other, Study)
            and np.array_equal(self.candidates, other.candidates)
            and all(getattr(self, name) == getattr(other, name) for name in names)
        )

    def __repr__(self) -> str:
        return (
            f"Study({len(self.hypotheses)} hypotheses, {len(self.candidates)} candidates, "
            f"{len(self.observations)} observations)"
        )

    @cached
    def _forecast(self) -> Forecast:
        return belief.forecast(self.log_probabilities, self.posteriors, self.candidates, self.labels)

    def _situation(self, alpha: float, at: ArrayLike | None) -> strategies.Situation:
        alpha = checks.within(alpha, "alpha", 0, 1)
        points = self.candidates if at is None else checks.points(at, "at", self.candidates.shape[1])
        forecast = self.predict(at)
        return strategies.Situation(
            forecast, alpha, self._key, self.coarse, self.posteriors, points, self.candidates
        )

    @property
    def _key(self) -> tuple[int, int]:
        return self.seed, len(self.observations)

    def _unused_at(self, x: Array, available: NDArray[np.bool_]) -> checks.Indices:
        near = np.flatnonzero(available)
        for column, value in enumerate(x):
            near = near[self.candidates[near, column] == value]
        return near

    def _with(self, observations: tuple[Observation, ...]) -> "Study":
        """This setup with `observations`, which extend or shorten the present ones."""
        study = object.__new__(Study)
        vars(study).update(
            {f.name: getattr(self, f.name) for f in fields(self)},
            observations=observations,
            _beliefs={count: known for count, known in self._beliefs.items() if count <= len(observations)},
        )
        return study
