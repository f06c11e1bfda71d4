"""Strategies compared over paired runs of the same loop that "Step through" uses."""

import csv
import io
from dataclasses import dataclass, replace

import numpy as np

from amsel import belief, strategies
from amsel.batch import Outcome, Plan
from amsel.narration import chooser
from amsel.problems import Problem
from amsel.run import Run
from amsel.summaries import estimate, stack, steps_until
from amsel.unknowns import NEAR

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
        strategies.named(strategies.from_label(method)[0], setup.problem.labels)
    if pool and setup.queries > (rows := len(pool.y) - pool.most_held_out):
        raise ValueError(
            f"The table has only {rows} rows to query beside those held out. Choose fewer queries."
        )
    large = pool is not None and pool.x.size > 2_000_000  # each worker holds a copy
    return Plan(trial, setup, methods, runs, seed, 64 if not large else 2 if setup.queries <= 50 else 1)


def trial(setup: Setup, method: str, seed: int) -> Outcome:
    """Every method meets the same truth and noise under one seed, and the same random first query unless
    the problem has starting points. p_true is NaN where the truth is not on the list."""
    run, rows = _start(setup, method, seed), []
    problem, rivals = run.problem, ~np.array(run.problem.matches)
    for step in range(setup.queries):
        query = run.study.ask(*strategies.from_label(_chooser(problem, method, step)))
        run = run.take(query.index, query.by)
        study = run.study
        p_true = problem.p_true(study.log_probabilities)
        wrong = study.probabilities[rivals].max(initial=0) > belief.CONFIDENT
        rows.append(
            [study.entropy, np.nan if p_true is None else p_true, problem.error(study), wrong, query.index]
        )
    return dict(zip(("entropy", "p_true", setup.error, "wrong", "index"), np.array(rows).T, strict=True))


def reopen(plan: Plan, method: str, number: int, outcome: Outcome) -> Run:
    """A finished run, as "Step through" holds one."""
    run = _start(plan.setup, method, plan.seed_of(number))
    for step, index in enumerate(outcome["index"]):
        run = run.take(
            int(index), run.study.chooser(*strategies.from_label(_chooser(run.problem, method, step)))
        )
    return run


def described(problem: Problem) -> str:
    if not problem.unknown:
        return "; ".join(problem.names)
    learned = " and ".join(unknown.words for unknown in problem.unknown)
    return f"learning the {learned}; p(true) is the belief within {NEAR:.0%} of the log range from the truth"


def knows_truth(finished: Finished) -> bool:
    """Whether every run's truth is on the list."""
    return bool(finished) and not any(np.isnan(stack(runs, "p_true")).any() for runs in finished.values())


def table(setup: Setup, finished: Finished) -> list[dict[str, str]]:
    """A row for each method. ± is a 95% interval."""
    rows, with_truth = [], knows_truth(finished)
    for method, runs in finished.items():
        row = {"Strategy": chooser(method), "Runs": str(len(runs))}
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


def _start(setup: Setup, method: str, seed: int) -> Run:
    strategy, alpha = strategies.from_label(method)
    return Run(replace(setup.problem, seed=seed), strategy=strategy, alpha=alpha)


def _chooser(problem: Problem, method: str, step: int) -> str:
    return method if step or problem.start else "random"
