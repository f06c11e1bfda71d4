"""The many-seed runner: every method on the same seeds, in worker processes."""

import time
from collections import deque
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from typing import Any

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from amsel._util import checks
from amsel._util.checks import Array
from amsel.comparison.workers import Job, Workers

MAX_RUNS = 1000

Outcome = dict[str, Array]  # a metric's name → its value after each step
Results = dict[tuple[str, int], Outcome]  # by method and run; runs count from 0


@dataclass(frozen=True)
class Plan:
    """`trial(setup, method, seed)` plays one run. It must be a module's own function, for workers to find."""

    trial: Callable[[Any, str, int], Outcome]
    setup: Any
    methods: tuple[str, ...]
    runs: int
    seed: int = 0
    most_workers: int = 64

    def __post_init__(self) -> None:
        checks.whole(self.runs, "The number of runs", 1, MAX_RUNS)
        checks.seed(self.seed)
        if not self.methods:
            raise ValueError("There is nothing to compare. Choose at least one strategy.")

    @property
    def cells(self) -> list[tuple[str, int]]:
        return [(method, run) for run in range(self.runs) for method in self.methods]

    def seed_of(self, run: int) -> int:
        """Runs under neighbouring seeds share nothing."""
        return int(np.random.SeedSequence([self.seed, run]).generate_state(1)[0])

    def shares_results(self, other: "Plan") -> bool:
        return (self.trial, self.setup, self.seed) == (other.trial, other.setup, other.seed)

    def finished(self, results: Results) -> dict[str, list[Outcome]]:
        """Each method's runs from the first on. A last run that only some methods have is left out."""
        counts = [
            next((run for run in range(self.runs) if (method, run) not in results), self.runs)
            for method in self.methods
        ]
        if 0 < min(counts) == max(counts) - 1:
            counts = [min(counts)] * len(counts)
        pairs = zip(self.methods, counts, strict=True)
        return {method: [results[method, run] for run in range(count)] for method, count in pairs if count}


def job(plan: Plan, results: Results, wanted: Callable[[], bool] = lambda: True) -> Job:
    """The runs that `results` lacks, in order."""
    calls = deque(
        ((method, run), partial(_play, plan, method, run))
        for method, run in plan.cells
        if (method, run) not in results
    )
    return Job(calls, results, plan.most_workers, wanted)  # type: ignore[arg-type]


def execute(
    plan: Plan, results: Results, workers: int | None = None
) -> Generator[tuple[str, int], None, None]:
    """Fill in what `results` lacks, and yield each cell as it arrives. The workers end with the generator."""
    work, known = job(plan, results), len(results)
    if workers == 1:
        for cell, call in work.calls:
            results[cell] = call()
            yield cell
        return
    own = Workers(workers or usual_workers())
    try:
        own.add(work)
        running = True
        while running:
            time.sleep(0.02)
            running, arrived = own.runs(work), list(results)[known:]
            known += len(arrived)
            yield from arrived
    finally:
        own.close()
    if work.error:
        raise work.error


def usual_workers() -> int:
    return max(2, min(joblib.cpu_count(), 4))  # each holds about 220 MB


def _play(plan: Plan, method: str, run: int) -> Outcome:
    with threadpool_limits(1):
        return plan.trial(plan.setup, method, plan.seed_of(run))
