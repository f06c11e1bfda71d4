"""A study: an immutable setup plus the observations so far. Everything else is computed from those.

The paper's loop is `query = study.ask()`, then `study = study.tell(query, y)`. Start reading at `Study.ask`.
"""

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
from amsel.batches import Batch
from amsel.belief import Forecast
from amsel.candidates import Observation, Query, aligned, as_points, in_order, points_and_names
from amsel.hypothesis import AnyHypothesis, Context, Posterior, PreparedHypothesis
from amsel.pruning import pruned_scores
from amsel.strategies import SPACE_FILLING, Choice, Situation, Strategy

if TYPE_CHECKING:
    import pandas as pd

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
    # These two are shared with every study that is made from this one, as by `tell` or `undo`.
    _prepared: tuple[PreparedHypothesis, ...]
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
        points, names = points_and_names(candidates)
        self._set(
            hypotheses=hypothesis.listed(hypotheses),
            candidates=points,
            names=names,
            task=checks.one_of(task, "task", TASKS),
            repeats=bool(repeats),
            seed=checks.seed(seed),
            coarse=bool(coarse),
            observations=(),
            skipped=(),
            _memo=Memo(),
        )
        context = Context(points, names, self.labels, self.seed, self.hypotheses, self._memo)
        self._set(_prepared=tuple(hypothesis.prepared(each, context) for each in self.hypotheses))

    # Asking

    def ask(self, strategy: Choice = "maxce", alpha: float = 0.5) -> Query:
        """The best candidate by `strategy`: an id, or a function of a Situation. Asking again gives the same."""
        self._check_available(1)
        chosen = self.acting_strategy(strategy)
        situation = self.situation(alpha)  # forecast: what does each hypothesis expect at each candidate?
        scores = pruned_scores(chosen, situation, self.available)  # score: Eq. 12, 14, 15 or another
        index = spacing.pick(scores, situation.key)  # pick: the argmax, or a seeded draw among ties
        return self._query(index, chosen, alpha)

    def ask_batch(self, count: int, strategy: Choice = "maxce", alpha: float = 0.5) -> list[Query]:
        """`count` distinct queries, to be measured together. The first is that of `ask`."""
        self._check_available(checks.whole(count, "The size of the batch", 1, len(self.candidates)))
        batch = Batch(self.acting_strategy(strategy), self.situation(alpha), self.available, count)
        picked = [self.ask(strategy, alpha).index]
        while len(picked) < count:
            index = batch.next(self.candidates[picked])
            if index is None:
                raise ValueError(f"Only {len(picked)} different candidates are left. Ask for that many.")
            picked.append(index)
        return [self._query(index, batch.strategy, alpha) for index in picked]

    def scores(self, strategy: Choice = "maxce", alpha: float = 0.5, at: Any = None) -> Array:
        """A score for each candidate, or for each point of `at`. Higher wins; a candidate that is used up has −inf.

        Under a very sure belief the scores can all underflow to 0. `ask` still ranks them: see `pruning`.
        """
        chosen = strategies.named(strategy, self.labels)
        scores = self.situation(alpha, at).scores(chosen)
        return np.where(self.available, scores, -np.inf) if at is None else scores

    def acting_strategy(self, strategy: Choice) -> Strategy:
        """What picks the next query: `strategy`, unless it must wait for the initial design to end."""
        chosen = strategies.named(strategy, self.labels)
        return SPACE_FILLING if chosen.needs_belief and self.in_initial_design else chosen

    @property
    def in_initial_design(self) -> bool:
        """Whether the observations are still too few to compare the hypotheses. Only families need any."""
        return not all(each.has_enough_data(self.y) for each in self._prepared)

    def situation(self, alpha: float, at: Any = None) -> Situation:
        """What a strategy gets to see, for scoring the candidates or the points `at`."""
        alpha = checks.within(alpha, "alpha", 0, 1)

        def build() -> Situation:
            return Situation(
                forecast=self.predict(at),
                points=self.candidates if at is None else as_points(at, self.names, "at"),
                candidates=self.candidates,
                x=self.x,
                y=self.y,
                posteriors=self.posteriors,
                alpha=alpha,
                key=(self.seed, len(self.observations)),
                coarse=self.coarse,
            )

        return self._memo.get("situation", (self._data_key, alpha), build, most=2) if at is None else build()

    def _query(self, index: int, strategy: Strategy, alpha: float) -> Query:
        if not self.repeats:  # of equal candidates, name the one that tell(x, y) would use up
            equal = spacing.equal_to(self.candidates, self.candidates[index])
            index = int(equal[self.available[equal]][0])
        return Query(self.candidates[index], index, strategies.label(strategy.id, alpha), self.names)

    def _check_available(self, count: int) -> None:
        left = self.available.sum()
        if not left:
            raise ValueError("Every candidate has been used. Add candidates, undo, or allow repeats.")
        if left < count:
            raise ValueError(f"Only {left} candidates are left. Ask for that many.")

    # Telling

    def tell(self, x: Any, y: float, by: str = "user") -> "Study":
        """The study with one more observation. `x` is a point, or a query, whose strategy then replaces `by`."""
        index = None
        if isinstance(x, Query):
            index, by, x = x.index, x.by, x.x
        point = checks.finite(in_order(x, self.names), "x")
        value = checks.finite(y, "y")
        if value.size != 1:
            raise ValueError(f"y has shape {value.shape}. Tell one value at a time, or use tell_many.")
        return self.extend([Observation(tuple(point.ravel().tolist()), value.item(), by, index)])

    def tell_many(self, x: Any, y: ArrayLike) -> "Study":
        """The study with a value `y` for each row of `x`, or for each of a list of queries."""
        rows = x if isinstance(x, list | tuple) else as_points(x, self.names, "x")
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
        added = []
        used = {seen.index for seen in self.observations}
        for seen in observations:
            x = checks.numbers(seen.x, "x")
            y = checks.numbers([seen.y], "y")[0]
            if len(x) != len(self.names):
                raise ValueError(
                    f"x has {len(x)} values, but the candidates have {len(self.names)}. "
                    "Tell one point, with one value for each input."
                )
            if self.labels and y not in (0, 1):
                raise ValueError(f"The label is {y:g}. Tell 0 or 1.")
            index = None if self.repeats else self._candidate_used_by(x, seen.index, used)
            used.add(index)
            added.append(Observation(x, y, str(seen.by), index))
        return self._with(observations=(*self.observations, *added))

    def _candidate_used_by(
        self, x: tuple[float, ...], asked: int | None, used: set[int | None]
    ) -> int | None:
        """The index of the candidate that an observation at `x` uses up, or None if no unused one lies there.

        Among equal candidates, the one that was `asked` for comes first, and those that are skipped come last.
        """
        is_index = isinstance(asked, int) and 0 <= asked < len(self.candidates)
        if is_index and asked not in used and tuple(self.candidates[asked].tolist()) == x:
            return asked  # the usual case, which needs no search
        equal = spacing.equal_to(self.candidates, np.array(x)).tolist()
        unused = [index for index in equal if index not in used]
        return min(unused, key=lambda index: (index != asked, index in self.skipped), default=None)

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

    # The belief and the predictions

    @cached
    def posteriors(self) -> tuple[Posterior, ...]:
        """Each hypothesis, conditioned on the observations."""

        def condition() -> tuple[Posterior, ...]:
            return tuple(each.condition(self.x, self.y) for each in self._prepared)

        return self._memo.get("posteriors", self._data_key, condition, most=2)

    @property
    def log_evidence(self) -> Array:
        """log p(D | M), the log marginal likelihood of each hypothesis. Shape (M,)."""
        return self._log_evidence_after(len(self.y))

    @cached
    def log_probabilities(self) -> Array:
        return frozen(belief.bayes_rule(self.hypotheses, self.log_evidence))

    @property
    def probabilities(self) -> Array:
        """p(M | D), the belief in each hypothesis. Shape (M,)."""
        return np.exp(self.log_probabilities)

    @property
    def entropy(self) -> float:
        """The entropy of `probabilities`, in nats."""
        return float(belief.entropy(self.log_probabilities))

    def predict(self, at: Any = None) -> Forecast:
        """What each hypothesis, and their average, predicts at the candidates or at the points `at`."""

        def forecast() -> Forecast:
            points = self.candidates if at is None else as_points(at, self.names, "at")
            return belief.forecast(self.log_probabilities, self.posteriors, points, self.labels)

        return self._memo.get("forecast", self._data_key, forecast, most=2) if at is None else forecast()

    def trace(self, counts: Iterable[int] | None = None) -> Array:
        """The log probabilities after each number of observations (default: 0 to n), shape (counts, M)."""
        last = len(self.y)
        listed = range(last + 1) if counts is None else [checks.whole(n, "A count", 0, last) for n in counts]
        return np.array([belief.bayes_rule(self.hypotheses, self._log_evidence_after(n)) for n in listed])

    def has_traced(self, count: int) -> bool:
        """Whether the belief after `count` observations is remembered, so that `trace` gets it at no cost."""
        return self._memo.has("evidence", self._digest(count))

    def _log_evidence_after(self, count: int) -> Array:
        def compute() -> Array:
            if count == len(self.y):
                posteriors = self.posteriors
            else:
                posteriors = tuple(each.condition(self.x[:count], self.y[:count]) for each in self._prepared)
            return frozen(belief.log_evidence(self.hypotheses, posteriors))

        return self._memo.get("evidence", self._digest(count), compute, most=5000)

    # Reports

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

    @property
    def input_probabilities(self) -> Array:
        """For each input, the probability of the hypotheses that use it, shape (D,)."""
        return np.minimum(self.probabilities @ self.uses, 1)

    @property
    def uses(self) -> Mask:
        """Whether each hypothesis uses each input, shape (M, D)."""
        return np.array([np.isin(range(len(self.names)), each.features) for each in self._prepared])

    def summary(self) -> "pd.DataFrame":
        """A row for each hypothesis, by name."""
        import pandas as pd

        priors = np.array([each.prior for each in self.hypotheses])
        names = [each.name for each in self.hypotheses]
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
        """Whether y is a class, 0 or 1, rather than a number."""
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

    # Storing and showing. `saving` knows every kind of hypothesis, so it is imported only when it is needed.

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

    # A study is frozen, and shares its work with its relatives

    def _set(self, **values: Any) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)

    def _with(self, **changes: Any) -> "Study":
        """A changed copy. It skips the checks of `__init__`, and keeps the memo."""
        study = object.__new__(Study)
        study._set(**{field.name: getattr(self, field.name) for field in fields(self)} | changes)
        return study

    def _digest(self, count: int) -> bytes:
        """A short key that stands for the first `count` observations in the memo."""
        return hashlib.sha1(self.x[:count].tobytes() + self.y[:count].tobytes()).digest()

    @cached
    def _data_key(self) -> bytes:
        """The key of all the observations."""
        return self._digest(len(self.y))


def _rebuilt(stored: dict[str, Any]) -> Study:
    """A study from its stored fields. Early files have no names for the inputs."""
    setup = {name: stored[name] for name in ("hypotheses", "task", "repeats", "seed", "coarse")}
    points = checks.points(stored["candidates"], "candidates", len(stored["names"]) or None)
    candidates = dict(zip(stored["names"], points.T, strict=False)) or points
    return Study(candidates=candidates, **setup).extend(stored["observations"]).skip(stored["skipped"])
