"""`amsel.compare`: any strategies on any hypotheses, over paired runs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from amsel import strategies as catalogue
from amsel._util import checks
from amsel._util.checks import Array
from amsel._util.states import Value
from amsel.candidates import Query
from amsel.comparison import runner, trials
from amsel.comparison.runner import Outcome
from amsel.hypothesis import AnyHypothesis
from amsel.simulation import truths
from amsel.strategies import Choice
from amsel.study import Study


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
    alpha = checks.within(alpha, "alpha", 0, 1)
    setup = _Simulation(study, named, queries, alpha, _given(study, truth, noise))
    plan = runner.Plan(_trial, setup, tuple(named), runs, study.seed)
    results: runner.Results = {}
    list(runner.execute(plan, results, checks.whole(workers, "The number of workers", 1, 64)))
    metrics = ["entropy", "p_true", "accuracy" if study.labels else "mse"]
    tables = []
    for name, outcomes in plan.finished(results).items():
        for number, outcome in enumerate(outcomes, 1):
            true = study.hypotheses[_true_index(study, plan.seed_of(number - 1))]
            columns = {"strategy": name, "run": number, "query": np.arange(1, queries + 1)}
            columns |= {metric: outcome[metric] for metric in metrics}
            columns["truth"] = None if truth else true.name
            tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


@dataclass(frozen=True, eq=False)
class _TrueValues:
    """At each candidate: the function, which for labels is latent, and the noise's sd."""

    values: Array
    noise: Array


@dataclass(frozen=True, eq=False)
class _Simulation(Value):
    study: Study
    strategies: dict[str, Choice]
    queries: int
    alpha: float
    given_truth: _TrueValues | None


def _named(strategies: Iterable[Choice] | Mapping[str, Choice]) -> dict[str, Choice]:
    if isinstance(strategies, Mapping):
        return dict(strategies)
    if isinstance(strategies, str) or callable(strategies):
        strategies = [strategies]
    named: dict[str, Choice] = {}
    for choice in strategies:
        name = catalogue.named(choice).id if callable(choice) else choice
        named[f"{name} {len(named) + 1}" if name in named else name] = choice
    return named


def _given(
    study: Study, truth: Callable[[Array], ArrayLike] | None, noise: float | None
) -> _TrueValues | None:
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
        return _TrueValues(ndtri(values.clip(1e-15, 1 - 1e-15)), np.ones(len(values)))
    if noise is None:
        raise ValueError("truth= needs noise=, the sd of a measurement. Pass 0 for none.")
    return _TrueValues(values, np.full(len(values), checks.within(noise, "The noise", 0, checks.LARGEST)))


def _true_index(study: Study, seed: int) -> int:
    return truths.true_index([each.prior for each in study.hypotheses], seed)


def _drawn(study: Study, seed: int) -> _TrueValues:
    hypothesis = study.hypotheses[_true_index(study, seed)]
    function, noise_sd = truths.from_hypothesis(hypothesis, study.candidates, study.names, study.labels, seed)
    return _TrueValues(function(study.candidates), noise_sd(study.candidates))


def _trial(setup: _Simulation, name: str, seed: int) -> Outcome:
    blank = setup.study
    truth = setup.given_truth or setup.memo.get("truth", seed, lambda: _drawn(blank, seed))
    candidates = dict(zip(blank.names, blank.candidates.T, strict=True))
    study = Study(blank.hypotheses, candidates, blank.task, blank.repeats, seed, blank.coarse)
    expected = ndtr(truth.values / truth.noise) if study.labels else truth.values
    matches = np.zeros(len(study.hypotheses), bool)
    if not setup.given_truth:
        matches[_true_index(blank, seed)] = True

    def measure(study: Study, query: Query) -> Study:
        y = truths.measured(truth.values[query.index], truth.noise[query.index], study, query.x)
        return study.tell(query, y)

    def error(study: Study) -> float:
        return truths.error(study.predict().average, expected, study.labels)

    return trials.play(study, (setup.strategies[name], setup.alpha), setup.queries, measure, error, matches)
