"""A study: an immutable setup plus the observations so far. Everything else is computed from those."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from amsel import belief, hypothesis, strategies
from amsel._util import checks, spacing
from amsel._util.caching import Memo, cached
from amsel._util.checks import Array, Mask, frozen
from amsel.belief import Forecast
from amsel.candidates import Observation, Query, aligned, in_order, named
from amsel.hypothesis import AnyHypothesis, Context, Learner, Posterior
from amsel.strategies import Choice, Situation

if TYPE_CHECKING:
    import pandas as pd

    from amsel.criteria.batches import Batch

TASKS = ("regression", "classification")


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Study:
    """Rival hypotheses, the candidates that may be measured, and what has been seen.

    `candidates` has shape (N, D), or (N,) for one input; a DataFrame or a mapping of columns names the inputs. With
    `repeats=False` each is asked for once at most. `seed` keys the tie-breaks and the random strategy. `coarse`
    scores by an integral that is good to about 1%, and far quicker with dozens of hypotheses. No method changes a
    study.
    """

    hypotheses: tuple[AnyHypothesis, ...]
    candidates: Array
    names: tuple[str, ...]
    task: str
    repeats: bool
    seed: int
    coarse: bool
    observations: tuple[Observation, ...]
    skipped: tuple[int, ...]
    # Shared by all studies that are made from one another.
    _learners: tuple[Learner, ...]
    _memo: Memo

    def __init__(
        self,
        hypotheses: Iterable[AnyHypothesis],
        candidates: Any,
        task: str = "regression",
        repeats: bool = True,
        seed: int = 0,
        coarse: bool = False,
    ) -> None:
        (points, names), rivals = named(candidates), hypothesis.listed(hypotheses)
        self._set(hypotheses=rivals, candidates=points, names=names, task=checks.one_of(task, "task", TASKS))
        self._set(
            repeats=bool(repeats), seed=checks.seed(seed), coarse=bool(coarse), observations=(), skipped=()
        )
        context = Context(points, names, self.labels, self.seed, rivals, Memo())
        self._set(_learners=tuple(hypothesis.learner(each, context) for each in rivals), _memo=context.memo)

    # Asking

    def ask(self, strategy: Choice = "maxce", alpha: float = 0.5) -> Query:
        """The best candidate by `strategy`: an id, or a function of a Situation. Asking again gives the same."""
        self._check_available(1)
        if self._fills_space(strategy):
            scores = spacing.filling(self.candidates, self.x)
        elif (
            self._memo.has("scores", (self._data, self._strategy(strategy), alpha)) and self.entropy > 1e-200
        ):
            scores = self.scores(strategy, alpha)
        else:  # as `scores`, but skipping the candidates that cannot win
            scores = strategies.contest(self._strategy(strategy), self._situation(alpha), self.available)
        return self._query(
            spacing.pick(np.where(self.available, scores, -np.inf), self._key), strategy, alpha
        )

    def ask_batch(self, count: int, strategy: Choice = "maxce", alpha: float = 0.5) -> list[Query]:
        """`count` distinct queries, to be measured together."""
        self._check_available(checks.whole(count, "The size of the batch", 1, len(self.candidates)))
        batch, picked = plan_batch(self, count, strategy, alpha), list[int]()
        while len(picked) < count:
            if (index := batch.next(self.candidates[picked])) is None:
                raise ValueError(f"Only {len(picked)} different candidates are left. Ask for that many.")
            picked.append(index)
        return [self._query(index, strategy, alpha) for index in picked]

    def scores(self, strategy: Choice = "maxce", alpha: float = 0.5, at: Any = None) -> Array:
        """A score for each candidate, or for each point of `at`. Higher wins; one used up has −inf."""
        chosen, situation = self._strategy(strategy), self._situation(alpha, at)
        if at is not None:
            return chosen.score(situation)
        scores = self._memo.get(
            "scores", (self._data, chosen, alpha), lambda: chosen.score(situation), most=8
        )
        return np.where(self.available, scores, -np.inf)

    # Telling

    def tell(self, x: Any, y: float, by: str = "user") -> "Study":
        """The study with one more observation. `x` is any point, or a query, which records its strategy."""
        index = None
        if isinstance(x, Query):
            index, by, x = x.index, x.by, x.x
        point, value = checks.finite(in_order(x, self.names), "x"), checks.finite(y, "y")
        if value.size != 1:
            raise ValueError(f"y has shape {value.shape}. Tell one value at a time, or use tell_many.")
        return self.extend([Observation(tuple(point.ravel().tolist()), value.item(), by, index)])

    def tell_many(self, x: Any, y: ArrayLike) -> "Study":
        """The study with a value `y` for each row of `x`, or for each of a list of queries."""
        rows = x if isinstance(x, list | tuple) else self._points(x, "x")
        values = checks.finite(aligned(y, x), "y").ravel()
        if len(values) != len(rows):
            raise ValueError(
                f"There are {len(rows)} points and {len(values)} values. Pass one y for each point."
            )
        study = self
        for row, value in zip(rows, values, strict=True):
            study = study.tell(row, value)
        return study

    def extend(self, observations: Iterable[Observation]) -> "Study":
        """The study with these observations added, in order."""
        added, used = [], {seen.index for seen in self.observations}
        for seen in observations:
            x, y = checks.numbers(seen.x, "x"), checks.numbers([seen.y], "y")[0]
            if len(x) != len(self.names):
                raise ValueError(
                    f"x has {len(x)} values, but the candidates have {len(self.names)}. "
                    "Tell one point, with one value for each input."
                )
            if self.labels and y not in (0, 1):
                raise ValueError(f"The label is {y:g}. Tell 0 or 1.")
            used.add(index := None if self.repeats else self._unused_at(x, used, seen.index))
            added.append(Observation(x, y, str(seen.by), index))
        return self._with(observations=(*self.observations, *added))

    def skip(self, indices: Iterable[int]) -> "Study":
        """The study in which these candidates are never asked for."""
        listed = {
            checks.whole(index, "A candidate's index", 0, len(self.candidates) - 1) for index in indices
        }
        return self._with(skipped=tuple(sorted({*self.skipped, *listed})))

    def undo(self) -> "Study":
        """The study without its last observation."""
        if not self.observations:
            raise ValueError("There is no observation to undo. Tell one first.")
        return self.head(len(self.observations) - 1)

    def head(self, count: int) -> "Study":
        """The study as it was after its first `count` observations."""
        count = checks.whole(count, "The number of observations", 0, len(self.observations))
        return self if count == len(self.observations) else self._with(observations=self.observations[:count])

    # The belief

    @cached
    def posteriors(self) -> tuple[Posterior, ...]:
        return self._memo.get("posteriors", self._data, lambda: self._condition(len(self.y)), most=2)

    @property
    def log_evidence(self) -> Array:
        """log p(observations | hypothesis), shape (M,)."""
        return self._log_evidence(len(self.y))

    @property
    def errors(self) -> Array:
        """How far a numerical integral may have moved each log evidence, in nats, shape (M,). It is 0 with none."""
        return np.array([getattr(each, "error", 0.0) for each in self.posteriors])

    @property
    def fits(self) -> Array:
        """E[log likelihood] over each posterior, in nats, shape (M,). It is NaN for one that does not offer it."""
        expected = [getattr(each, "expected_log_likelihood", np.nan) for each in self.posteriors]
        return np.maximum(expected, belief.RULED_OUT)

    @property
    def complexities(self) -> Array:
        """KL(posterior ‖ prior), in nats, shape (M,). Occam's razor: log evidence = fit − complexity."""
        return self.fits - self.log_evidence

    @cached
    def log_probabilities(self) -> Array:
        return frozen(self.trace([len(self.y)])[0])

    @property
    def probabilities(self) -> Array:
        """p(hypothesis | observations), shape (M,)."""
        return np.exp(self.log_probabilities)

    @property
    def entropy(self) -> float:
        """The entropy of `probabilities`, in nats."""
        return float(belief.entropy(self.log_probabilities))

    @property
    def input_probabilities(self) -> Array:
        """For each input, the probability of the hypotheses that use it, shape (D,)."""
        return np.minimum(self.probabilities @ self.uses, 1)

    @property
    def uses(self) -> Mask:
        """Whether each hypothesis uses each input, shape (M, D)."""
        return np.array([np.isin(range(len(self.names)), each.features) for each in self._learners])

    def trace(self, counts: Iterable[int] | None = None) -> Array:
        """The log probabilities after each number of observations (default: 0 to n), shape (counts, M)."""
        last = len(self.y)
        listed = range(last + 1) if counts is None else [checks.whole(n, "A count", 0, last) for n in counts]
        log_prior = np.log([each.prior for each in self.hypotheses])
        # Bayes' rule: p(m | D) ∝ p(m) p(D | m).
        return belief.normalise(np.array([log_prior + self._log_evidence(count) for count in listed]).T).T

    def predict(self, at: Any = None) -> Forecast:
        """What each hypothesis, and their average, predicts at the candidates or at the points `at`."""

        def forecast(points: Array) -> Forecast:
            return belief.forecast(self.log_probabilities, self.posteriors, points, self.labels)

        if at is not None:
            return forecast(self._points(at, "at"))
        return self._memo.get("forecast", self._data, lambda: forecast(self.candidates), most=2)

    def summary(self) -> "pd.DataFrame":
        """A row for each hypothesis, by name."""
        import pandas as pd

        priors, names = (
            np.array([each.prior for each in self.hypotheses]),
            [each.name for each in self.hypotheses],
        )
        columns = {
            "prior": priors / priors.sum(),
            "log_evidence": self.log_evidence,
            "error": self.errors,
            "probability": self.probabilities,
            "fit": self.fits,
            "complexity": self.complexities,
        }
        return pd.DataFrame(columns, pd.Index(names, name="hypothesis"))

    def parameters(self, name: str) -> "pd.DataFrame":
        """For each parameter of the formula `name`: its median, its 95% interval, and whether it piles up."""
        names = [each.name for each in self.hypotheses]
        index = names.index(checks.one_of(name, "hypothesis", names))
        parameter_table = getattr(self.hypotheses[index], "parameter_table", None)
        if parameter_table is None:
            raise ValueError(f"{name!r} has no named parameters. Name a Formula.")
        return parameter_table(self.posteriors[index])

    # What has been seen

    @property
    def labels(self) -> bool:
        return self.task == "classification"

    @cached
    def x(self) -> Array:
        """The observed points, shape (n, D)."""
        return frozen(np.array([seen.x for seen in self.observations]).reshape(-1, len(self.names)))

    @cached
    def y(self) -> Array:
        return frozen(np.array([seen.y for seen in self.observations], dtype=float))

    @cached
    def available(self) -> Mask:
        """Which candidates may still be asked for, shape (N,)."""
        available = np.ones(len(self.candidates), dtype=bool)
        available[[seen.index for seen in self.observations if seen.index is not None]] = False
        available[list(self.skipped)] = False
        return frozen(available)

    # Storing and showing

    def to_json(self) -> str:
        from amsel import saving

        return saving.dump_study(self._stored)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Study":
        from amsel import saving

        return _rebuilt(saving.load_study(text))

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self._stored,)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Study)
            and np.array_equal(self.candidates, other.candidates)
            and self._stored | {"candidates": None} == other._stored | {"candidates": None}
        )

    def __repr__(self) -> str:
        return (
            f"Study({len(self.hypotheses)} hypotheses, {len(self.candidates)} candidates, "
            f"{len(self.observations)} observations)"
        )

    def _repr_html_(self) -> str:
        return f"<p>{self!r}</p>{self.summary().to_html()}"

    @property
    def _stored(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name[0] != "_"}

    def _set(self, **values: Any) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def _with(self, **changes: Any) -> "Study":
        study = object.__new__(Study)
        study._set(**{field.name: getattr(self, field.name) for field in fields(self)} | changes)
        return study

    def _condition(self, count: int) -> tuple[Posterior, ...]:
        return tuple(each.condition(self.x[:count], self.y[:count]) for each in self._learners)

    def _log_evidence(self, count: int) -> Array:
        def compute() -> Array:
            posteriors = self.posteriors if count == len(self.y) else self._condition(count)
            return frozen(belief.log_evidence(self.hypotheses, posteriors))

        return self._memo.get("evidence", self._digest(count), compute, most=5000)

    def _digest(self, count: int) -> bytes:
        """Stands for the first `count` observations in the memo."""
        return hashlib.sha1(self.x[:count].tobytes() + self.y[:count].tobytes()).digest()

    @cached
    def _data(self) -> bytes:
        return self._digest(len(self.y))

    @property
    def _key(self) -> tuple[int, int]:
        return self.seed, len(self.observations)

    def _strategy(self, strategy: Choice) -> strategies.Strategy:
        return strategies.named(strategy, self.labels)

    def _fills_space(self, strategy: Choice) -> bool:
        return self._strategy(strategy).needs_belief and is_exploring(self)

    def _situation(self, alpha: float, at: Any = None) -> Situation:
        points = self.candidates if at is None else self._points(at, "at")
        settings = checks.within(alpha, "alpha", 0, 1), self._key, self.coarse
        return Situation(
            self.predict(at), points, self.candidates, self.x, self.y, self.posteriors, *settings
        )

    def _points(self, values: Any, what: str) -> Array:
        """From an array, a table, one labelled point such as a query, or a list of those."""
        if isinstance(values, list) and values and hasattr(values[0], "keys"):
            values = [in_order(each, self.names) for each in values]
        ordered = in_order(values, self.names)
        single = ordered is not values and len(self.names) > 1 and np.ndim(ordered) == 1
        return checks.points([ordered] if single else ordered, what, len(self.names))

    def _query(self, index: int, strategy: Choice, alpha: float) -> Query:
        if not self.repeats:  # of equal candidates, name the one that tell(x, y) would use up
            equal = spacing.equal_to(self.candidates, self.candidates[index])
            index = int(equal[self.available[equal]][0])
        by = strategies.FILLING if self._fills_space(strategy) else strategies.label(strategy, alpha)
        return Query(self.candidates[index], index, by, self.names)

    def _check_available(self, count: int) -> None:
        if not (left := self.available.sum()):
            raise ValueError("Every candidate has been used. Add candidates, undo, or allow repeats.")
        if left < count:
            raise ValueError(f"Only {left} candidates are left. Ask for that many.")

    def _unused_at(self, x: tuple[float, ...], used: set[int | None], wanted: int | None) -> int | None:
        """The candidate that an observation at `x` uses up: the `wanted` one, or else rather one not skipped."""
        in_range = isinstance(wanted, int) and 0 <= wanted < len(self.candidates)
        if in_range and wanted not in used and tuple(self.candidates[wanted].tolist()) == x:
            return wanted
        unused = [
            index for index in spacing.equal_to(self.candidates, np.array(x)).tolist() if index not in used
        ]
        return min(unused, key=lambda index: (index != wanted, index in self.skipped), default=None)


def is_exploring(study: Study) -> bool:
    """Whether some hypothesis cannot judge the observations yet, so that queries fill the space."""
    return not all(each.can_judge(study.y) for each in study._learners)


def is_known(study: Study, count: int) -> bool:
    """Whether the belief after `count` observations has been computed."""
    return study._memo.has("evidence", study._digest(count))


def plan_batch(study: Study, size: int, strategy: Choice, alpha: float) -> "Batch":
    from amsel.criteria.batches import Batch

    def rank(points: Array | None) -> Array:
        return strategies.ranking(study._strategy(strategy), study._situation(alpha, points))

    ranked = None if study._fills_space(strategy) else rank
    return Batch(study.candidates, study.available, study.x, ranked, size, study._key)


def _rebuilt(stored: dict[str, Any]) -> Study:
    setup = {name: stored[name] for name in ("hypotheses", "task", "repeats", "seed", "coarse")}
    points = checks.points(stored["candidates"], "candidates", len(stored["names"]) or None)
    candidates = dict(zip(stored["names"], points.T, strict=False)) or points
    return Study(candidates=candidates, **setup).extend(stored["observations"]).skip(stored["skipped"])
