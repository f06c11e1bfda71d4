"""`amsel.compare`: any strategies on any hypotheses, over paired runs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from amsel import strategies as catalogue
from amsel._util import checks, keyed
from amsel._util.checks import Array
from amsel._util.states import Value
from amsel.candidates import Query
from amsel.comparison import runner, trials
from amsel.comparison.runner import Outcome
from amsel.formulas import Formula
from amsel.gp import draws
from amsel.gp.covariance import Covariance
from amsel.hypothesis import AnyHypothesis, Hypothesis
from amsel.simulation import truths
from amsel.strategies import Choice
from amsel.study import Study

MOST_ANCHORS = 1000  # candidates at which a Gaussian process's draw is exact
MOST_IMAGINED = 100  # observations that pin down a draw from any other hypothesis


def compare(
    hypotheses: Iterable[AnyHypothesis],
    candidates: Any,
    strategies: Iterable[Choice] | Mapping[str, Choice] = ("maxce", "entropy", "random"),
    runs: int = 50,
    queries: int = 20,
    *,
    alpha: float = 0.5,
    truth: Callable[[Array], ArrayLike] | None = None,
    noise: float | None = None,
    workers: int = 1,
    **options: Any,
) -> pd.DataFrame:
    """A row for each strategy, run and query. In a run, all strategies meet the same truth, noise and first query.

    Each run draws its truth from a hypothesis, picked by the priors. Or `truth` is a function of the points (N, D),
    measured with the sd `noise`; for labels it gives the chance of class 1. `options` are those of Study.
    """
    study = Study(hypotheses, candidates, **options)
    checks.whole(queries, "The number of queries", 1, 10_000 if study.repeats else len(study.candidates))
    named = _named(strategies)
    for choice in named.values():
        catalogue.named(choice, study.labels)
    setup = _Setup(study, named, queries, checks.within(alpha, "alpha", 0, 1), _given(study, truth, noise))
    plan = runner.Plan(_trial, setup, tuple(named), runs, study.seed)
    results: runner.Results = {}
    list(runner.execute(plan, results, checks.whole(workers, "The number of workers", 1, 64)))
    metrics = ["entropy", "p_true", "accuracy" if study.labels else "mse"]
    tables = []
    for name, outcomes in plan.finished(results).items():
        for number, outcome in enumerate(outcomes, 1):
            true = _true_index(study, plan.seed_of(number - 1))
            which = {"strategy": name, "run": number, "query": np.arange(1, queries + 1)}
            true_name = {"truth": None if truth else study.hypotheses[true].name}
            tables.append(pd.DataFrame(which | {metric: outcome[metric] for metric in metrics} | true_name))
    return pd.concat(tables, ignore_index=True)


@dataclass(frozen=True, eq=False)
class _World:
    """At each candidate: the function, which for labels is latent, and the noise's sd."""

    values: Array
    noise: Array


@dataclass(frozen=True, eq=False)
class _Setup(Value):
    study: Study
    strategies: dict[str, Choice]
    queries: int
    alpha: float
    world: _World | None


def _named(strategies: Iterable[Choice] | Mapping[str, Choice]) -> dict[str, Choice]:
    if isinstance(strategies, Mapping):
        return dict(strategies)
    named: dict[str, Choice] = {}
    for choice in [strategies] if isinstance(strategies, str) or callable(strategies) else strategies:
        name = catalogue.label(choice, 0) if callable(choice) else choice
        named[f"{name} {len(named) + 1}" if name in named else name] = choice
    return named


def _given(study: Study, truth: Callable[[Array], ArrayLike] | None, noise: float | None) -> _World | None:
    if truth is None:
        if noise is not None:
            raise ValueError("noise= belongs to a truth of your own. Pass truth= too, or leave it out.")
        return None
    values = checks.finite(truth(study.candidates), "The truth").ravel()
    if len(values) != len(study.candidates):
        raise ValueError(
            f"The truth gave {len(values)} values. Give one for each of {len(study.candidates)} points."
        )
    if study.labels:
        if values.min() < 0 or values.max() > 1:
            raise ValueError("The truth leaves 0 to 1. For labels, give the chance of class 1.")
        return _World(ndtri(values.clip(1e-15, 1 - 1e-15)), np.ones(len(values)))
    if noise is None:
        raise ValueError("truth= needs noise=, the sd of a measurement. Pass 0 for none.")
    return _World(values, np.full(len(values), checks.within(noise, "The noise", 0, checks.LARGEST)))


def _true_index(study: Study, seed: int) -> int:
    return truths.by_lot([each.prior for each in study.hypotheses], seed)


def _drawn(study: Study, seed: int) -> _World:
    hypothesis, points = study.hypotheses[_true_index(study, seed)], study.candidates
    rng = np.random.default_rng([seed, 1, keyed.DRAW])
    if isinstance(hypothesis, Hypothesis):
        covariance = Covariance(
            hypothesis.kernel, hypothesis.features, rng.permutation(points)[:MOST_ANCHORS]
        )
        factor = draws.prior_factor(covariance, covariance.diagonal(points).max())
        noise = 1.0 if study.labels else hypothesis.noise
        return _World(draws.draw(covariance, factor, rng)(points), np.full(len(points), noise))
    if isinstance(hypothesis, Formula):
        function, sd = truths.draw_formula(hypothesis.model(study.names, study.labels), points, rng)
        return _World(function(points), sd)
    # Any hypothesis can imagine observations one by one, each given the earlier ones.
    alone = Study([hypothesis], dict(zip(study.names, points.T, strict=True)), study.task)
    for x in np.resize(rng.permutation(points), (MOST_IMAGINED, points.shape[1])):
        forecast = alone.predict([x])
        y = rng.normal(forecast.mean.item(), forecast.sd.item())
        alone = alone.tell(x, y > 0 if study.labels else y)
    mean, _, noise_variance = np.broadcast_arrays(*alone.posteriors[0].predict(points), points[:, 0])[:3]
    return _World(mean, np.sqrt(noise_variance))


def _trial(setup: _Setup, name: str, seed: int) -> Outcome:
    given = setup.study
    world = setup.world or setup.memo.get("world", seed, lambda: _drawn(given, seed))
    candidates = dict(zip(given.names, given.candidates.T, strict=True))
    study = Study(given.hypotheses, candidates, given.task, given.repeats, seed, given.coarse)
    expected = ndtr(world.values / world.noise) if study.labels else world.values
    matches = (np.arange(len(study.hypotheses)) == _true_index(given, seed)) & (setup.world is None)

    def measure(study: Study, query: Query) -> Study:
        return study.tell(
            query, truths.measured(world.values[query.index], world.noise[query.index], study, query.x)
        )

    choice = setup.strategies[name], setup.alpha
    return trials.play(
        study, choice, setup.queries, measure, lambda each: truths.error(each, expected), matches
    )
