"""Comparisons that run behind the dashboard, on workers that all visitors share."""

import logging
import threading
import weakref
from collections import deque
from collections.abc import Callable

from amsel.comparison import runner
from amsel.comparison.runner import Plan, Results
from amsel.comparison.workers import Job, Workers

_shared: list[Workers] = []
_starting = threading.Lock()


class Running:
    """A plan being carried out. It stops when it is no longer `wanted`, or when nothing refers to it any more."""

    def __init__(self, plan: Plan, results: Results, wanted: Callable[[], bool] = lambda: True) -> None:
        self.plan, self.results, self._job = plan, results, runner.job(plan, results, wanted)
        self._logged = False
        workers().add(self._job)
        weakref.finalize(self, setattr, self._job, "stopped", True)

    @property
    def running(self) -> bool:
        return workers().runs(self._job)

    @property
    def error(self) -> str | None:
        error = self._job.error
        if error is None or isinstance(error, ValueError):
            return str(error) if error else None
        if not self._logged:
            logging.getLogger("amsel").error("A run failed.", exc_info=error)
            self._logged = True
        return "A run failed, and the terminal has the details. Finished runs are kept: press Run."

    def stop(self) -> None:
        """Keep what is finished, and take nothing more."""
        self._job.stopped, self.results = True, dict(self.results)


def workers() -> Workers:
    """They start on first use, and load their libraries at once, so that the first results come sooner."""
    with _starting:
        if not _shared:
            count = runner.usual_workers()
            _shared.append(Workers(count))
            _shared[0].add(Job(deque((number, _load) for number in range(count)), {}, count))
        return _shared[0]


def close() -> None:
    with _starting:
        while _shared:
            _shared.pop().close()


def _load() -> None:
    import amsel.comparison.trials  # noqa: F401
