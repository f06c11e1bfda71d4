"""Strategies compared over paired runs of the same loop that "Step through" uses."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from amsel import belief, strategies
from amsel.candidates import Query
from amsel.comparison.runner import Outcome, Plan
from amsel.comparison.summaries import estimate, stack, steps_until
from amsel.simulation.choosers import from_label, title_of
from amsel.simulation.problems import Problem
from amsel.simulation.scene import Scene
from amsel.simulation.unknowns import NEAR
from amsel.strategies import Choice
from amsel.study import Study

Finished = dict[str, list[Outcome]]


@dataclass(frozen=True)
class Setup:
    problem: Problem
    queries: int

    @property
    def error(self) -> str:
        """The name of the metric of prediction."""
        return "accuracy" if self.problem.labels else "mse"


def plan(setup: Setup, methods: tuple[str, ...], runs: int, seed: int) -> Plan:
    pool = setup.problem.pool
    for method in methods:
        strategies.named(from_label(method)[0], setup.problem.labels)
    if pool and setup.queries > (rows := len(pool.y) - pool.most_held_out):
        raise ValueError(
            f"The table has only {rows} rows to query beside those held out. Choose fewer queries."
        )
    large = pool is not None and pool.x.size > 2_000_000  # each worker holds a copy
    return Plan(trial, setup, methods, runs, seed, 64 if not large else 2 if setup.queries <= 50 else 1)


def trial(setup: Setup, method: str, seed: int) -> Outcome:
    """Every method meets the same truth and noise under one seed, and the same random first query unless
    the problem has starting points. p_true is NaN where the truth is not on the list."""
    problem = setup.problem.but(seed=seed)

    def measure(study: Study, query: Query) -> Study:
        return problem.told(study, (problem.answer(study, query),))

    matches = np.array(problem.matches)
    return play(problem.study, from_label(method), setup.queries, measure, problem.error, matches)


def play(
    study: Study,
    strategy: tuple[Choice, float],
    queries: int,
    measure: Callable[[Study, Query], Study],
    error: Callable[[Study], float],
    matches: np.ndarray,
) -> Outcome:
    """The metrics after each query by a `strategy` and its α. `matches` marks the true hypotheses."""
    rows = []
    for _ in range(queries):
        query = study.ask(*strategy) if study.observations else study.ask("random")
        study = measure(study, query)
        p_true = study.probabilities[matches].sum() if matches.any() else np.nan
        wrong = study.probabilities[~matches].max(initial=0) > belief.CONFIDENT
        rows.append([study.entropy, p_true, error(study), wrong, query.index])
    names = "entropy", "p_true", "accuracy" if study.labels else "mse", "wrong", "index"
    return dict(zip(names, np.array(rows).T, strict=True))


def reopen(plan: Plan, method: str, number: int, outcome: Outcome) -> Scene:
    """A finished run, as "Step through" holds one."""
    strategy, alpha = from_label(method)
    run = Scene(plan.setup.problem.but(seed=plan.seed_of(number)), strategy=strategy, alpha=alpha)
    for index in outcome["index"]:
        acting = run.study.acting_strategy(strategy if run.study.observations else "random")
        run = run.take(int(index), strategies.label(acting.id, alpha))
    return run


def described(problem: Problem) -> str:
    if not problem.unknown:
        said = [f"{name} ({more})" for name, more in zip(problem.names, problem.details, strict=True)]
        if problem.families:
            said.append("each run chooses log scales and leaves out slips by the rows that it has revealed")
        return "; ".join(said)
    learned = " and ".join(unknown.words for unknown in problem.unknown)
    return f"learning the {learned}; p(true) is the belief within {NEAR:.0%} of the log range from the truth"


def knows_truth(finished: Finished) -> bool:
    """Whether every run's truth is on the list."""
    return bool(finished) and not any(np.isnan(stack(runs, "p_true")).any() for runs in finished.values())


def table(setup: Setup, finished: Finished) -> list[dict[str, str]]:
    """A row for each method. ± is a 95% interval."""
    rows, with_truth = [], knows_truth(finished)
    for method, runs in finished.items():
        row = {"Strategy": title_of(method), "Runs": str(len(runs))}
        if with_truth:
            needed = steps_until(stack(runs, "p_true") > belief.CONFIDENT)
            row["Queries until p(true) > 0.95"] = (
                f"> {setup.queries}" if needed.min() > setup.queries else str(estimate(needed))
            )
            row["Runs that never pass"] = f"{np.mean(needed > setup.queries):.0%}"
            row["Ends confidently wrong"] = f"{stack(runs, 'wrong')[:, -1].mean():.0%}"
        row["Final entropy (nats)"] = str(estimate(stack(runs, "entropy")[:, -1]))
        name = "Final accuracy" if setup.problem.labels else "Final MSE"
        rows.append(row | {name: str(estimate(stack(runs, setup.error)[:, -1]))})
    return rows


def to_csv(setup: Setup, finished: Finished, alpha: float) -> str:
    """Runs and queries count from 1. Mix at `alpha` is called "mix"."""
    text, metrics = io.StringIO(), ("entropy", "p_true", setup.error)
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["strategy", "run", "query", *metrics])
    for method, runs in finished.items():
        name = "mix" if method == strategies.label("mix", alpha) else method.replace(" α=", "-")
        for number, outcome in enumerate(runs, 1):
            for query, values in enumerate(zip(*(outcome[metric] for metric in metrics), strict=True), 1):
                writer.writerow([name, number, query, *("" if np.isnan(v) else f"{v:.10g}" for v in values)])
    return text.getvalue()
