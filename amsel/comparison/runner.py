"""The many-seed runner: every method on the same seeds, in worker processes."""

import os
import signal
import threading
import weakref
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from amsel._util import checks
from amsel._util.checks import Array

MAX_RUNS = 1000

CLOSING = threading.Event()  # set when the server shuts down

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


def execute(
    plan: Plan, results: Results, workers: int | None = None, stop: threading.Event | None = None
) -> Generator[tuple[str, int], None, None]:
    """Fill in what `results` lacks, in order, and yield each cell as it arrives.

    `stop` ends the supply of work. Nothing is aborted, since other visitors share the workers.
    """
    missing = [cell for cell in plan.cells if cell not in results]
    tasks = (
        joblib.delayed(_play)(plan.trial, plan.setup, method, plan.seed_of(run))
        for method, run in takewhile(lambda _: not (CLOSING.is_set() or (stop and stop.is_set())), missing)
    )
    for index, outcome in enumerate(_parallel(workers or _workers(), plan.most_workers)(tasks)):
        results[missing[index]] = outcome
        yield missing[index]


@dataclass(eq=False)
class Job:
    """A plan being carried out in the background. It stops when nothing refers to it any more."""

    plan: Plan
    results: Results = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.errors: list[str] = []
        self._stop = threading.Event()
        arguments = self.plan, self.results, self._stop, self.errors
        self._thread = threading.Thread(target=_work, args=arguments, daemon=True)
        self._thread.start()
        weakref.finalize(self, self._stop.set)

    @property
    def running(self) -> bool:
        return self._thread.is_alive() and not self._stop.is_set()

    def stop(self) -> None:
        """Keep what is finished, and take nothing more."""
        self._stop.set()
        self.results = dict(self.results)

    def wait(self) -> None:
        self._thread.join()


def warm_up() -> None:
    """Start the workers, so that the first results come sooner."""
    plan = Plan(_idle, None, ("",), _workers())
    threading.Thread(target=_work, args=(plan, {}, threading.Event(), []), daemon=True).start()


def _work(plan: Plan, results: Results, stop: threading.Event, errors: list[str]) -> None:
    try:
        for _ in execute(plan, results, stop=stop):
            pass
    except ValueError as error:
        errors.append(str(error))
    except Exception:
        errors.append("A run failed, and the terminal has the details. Finished runs are kept: press Run.")
        if not CLOSING.is_set():
            raise


def _workers() -> int:
    return max(2, min(joblib.cpu_count(), 4))  # each holds about 220 MB


def _parallel(workers: int, most: int) -> joblib.Parallel:
    """Only a few tasks wait at a time, so visitors' comparisons take turns."""
    if workers == 1:
        return joblib.Parallel(1, return_as="generator")
    with joblib.parallel_config("loky", inner_max_num_threads=1, initializer=_stand_back):
        return joblib.Parallel(
            min(workers, most),
            return_as="generator",
            batch_size=1,
            pre_dispatch="n_jobs+1",
            max_nbytes=None,  # or a large table would reach the workers through a file
        )


def _stand_back() -> None:
    """A worker leaves Ctrl-C to its parent, and the processor to the dashboard."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)


def _play(trial: Callable[[Any, str, int], Outcome], setup: Any, method: str, seed: int) -> Outcome:
    with threadpool_limits(1):
        return trial(setup, method, seed)


def _idle(*_: Any) -> Outcome:
    import amsel.comparison.trials  # noqa: F401

    return {}
