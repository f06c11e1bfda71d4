"""Worker processes that several jobs share. Each worker has an executor of its own, so one that is killed takes no
other's run with it."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import BrokenExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil
from joblib.externals.loky import ProcessPoolExecutor

PATIENCE = 2.0  # seconds that a run may take before it must make way
IDLE = 300  # seconds after which a worker ends
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(eq=False)
class Job:
    """Calls to make, by key. They run on at most `most_workers` at a time, while the job is `wanted`."""

    calls: deque[tuple[Any, Callable[[], Any]]]
    results: dict[Any, Any]
    most_workers: int
    wanted: Callable[[], bool] = lambda: True
    error: Exception | None = None  # a BrokenExecutor if a worker was killed, as when memory runs out
    stopped: bool = False
    under_way: int = 0
    served: float = 0.0  # the seconds that it has had of the workers

    def __post_init__(self) -> None:
        self._due = deque(key for key, _ in self.calls)
        self._early: dict[Hashable, Any] = {}

    def deliver(self, key: Hashable, result: Any) -> None:
        """`results` fill in the order of the calls, so that a comparison stays paired wherever it stops."""
        self._early[key] = result
        while self._due and self._due[0] in self._early:
            due = self._due.popleft()
            self.results[due] = self._early.pop(due)

    @property
    def running(self) -> bool:
        self.stopped = self.stopped or not self.wanted()
        return not self.stopped and bool(self.calls or self.under_way)


class Workers:
    """The next call comes from the job with the fewest workers, and among those from the one that has had least."""

    def __init__(self, count: int) -> None:
        self._jobs: list[Job] = []
        self._changed, self._closed = threading.Condition(), False
        self._threads = [threading.Thread(target=self._serve, daemon=True) for _ in range(count)]
        for thread in self._threads:
            thread.start()

    def add(self, job: Job) -> None:
        with self._changed:
            job.served = min((other.served for other in self._jobs), default=0.0)
            self._jobs.append(job)
            self._changed.notify_all()

    def runs(self, job: Job) -> bool:
        with self._changed:
            return job.running

    def close(self) -> None:
        """End every worker, at once."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _serve(self) -> None:
        executor = None
        while taken := self._take():
            executor = executor or ProcessPoolExecutor(
                1, timeout=IDLE, initializer=_stand_back, initargs=(os.getpid(),), env=_ONE_THREAD
            )
            if not self._call(executor, *taken):
                executor = executor.shutdown(kill_workers=True)
            del taken
        if executor:
            executor.shutdown(kill_workers=True)

    def _take(self) -> tuple[Job, Hashable, Callable[[], Any]] | None:
        with self._changed:
            while not self._closed:
                self._jobs = [job for job in self._jobs if job.running]
                if ready := [job for job in self._jobs if job.calls and job.under_way < job.most_workers]:
                    job = min(ready, key=lambda each: (each.under_way, each.served))
                    key, call = job.calls.popleft()
                    job.under_way += 1
                    return job, key, call
                self._changed.wait()
        return None

    def _call(self, executor: ProcessPoolExecutor, job: Job, key: Hashable, call: Callable[[], Any]) -> bool:
        """Gives whether the worker can be used again."""
        start, usable = time.monotonic(), True
        try:
            future = executor.submit(call)
            while not wait([future], 0.1).done:
                with self._changed:
                    if self._closed or (time.monotonic() > start + PATIENCE and self._must_make_way(job)):
                        job.calls.appendleft((key, call))
                        self._release(job, start)
                        return False
            result = future.result()
            with self._changed:
                job.deliver(key, result)
        except Exception as error:
            job.error, job.stopped = error, True
            usable = not isinstance(error, BrokenExecutor)
        self._release(job, start)
        return usable

    def _must_make_way(self, job: Job) -> bool:
        """Whether it has stopped, or has a second worker while another job has none."""
        starved = any(other.running and not other.under_way for other in self._jobs)
        return not job.running or (starved and job.under_way > 1)

    def _release(self, job: Job, start: float) -> None:
        with self._changed:
            job.served += time.monotonic() - start
            job.under_way -= 1
            self._changed.notify_all()


def _stand_back(parent_id: int) -> None:
    """A worker leaves Ctrl-C to its parent and the processor to the dashboard, and does not outlive its parent."""

    def follow() -> None:
        # os.getppid never changes on Windows. psutil also tells the parent from a later process with its id.
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)
