import os
import signal
import subprocess
import sys
import time
from collections import deque
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from functools import partial

import psutil
import pytest

from amsel.comparison.workers import Job, Workers


@pytest.fixture
def workers():
    shared = Workers(2)
    yield shared
    shared.close()


def added(workers, *calls, **more):
    workers.add(job := Job(deque(enumerate(calls)), {}, 2, **more))
    return job


def until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("It never came about.")


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_job_of_endless_runs_starves_no_other_and_ends_when_it_is_not_wanted(workers):
    wanted = [True]
    long = added(workers, *[partial(time.sleep, 3600)] * 3, wanted=lambda: bool(wanted))
    until(lambda: long.under_way == 2)
    short = added(workers, partial(pow, 2, 3), partial(pow, 3, 2))
    until(lambda: not workers.runs(short))
    assert (short.results, long.error) == ({0: 8, 1: 9}, None)
    wanted.clear()
    until(lambda: not long.under_way)


@pytest.mark.parametrize(
    ("call", "error"), [(partial(divmod, 1, 0), ZeroDivisionError), (partial(os._exit, 9), BrokenExecutor)]
)
def test_a_failure_stays_with_its_job(workers, call, error):
    good, bad = added(workers, *[partial(time.sleep, 0.1)] * 20), added(workers, call)
    until(lambda: not workers.runs(good) and not workers.runs(bad))
    assert (len(good.results), good.error) == (20, None)
    assert isinstance(bad.error, error)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("victim", ["command", "worker"])
def test_an_interrupted_comparison_keeps_its_runs_and_goes_on(tmp_path, victim):
    command = [sys.executable, "-m", "amsel", "compare", "regression", "--runs", "30", "--queries", "12"]
    command += ["--strategies", "maxce,random", "--out"]
    out, whole, journal = tmp_path / "out.csv", tmp_path / "whole.csv", tmp_path / "out.csv.unfinished"
    if victim == "command":
        out.write_text("an earlier result")
    with subprocess.Popen(
        [*command, out], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        until(lambda: journal.exists() and journal.read_text().count("\n") > 6)
        children = psutil.Process(process.pid).children()
        if victim == "command":
            process.send_signal(signal.SIGTERM)
        else:
            max(children, key=lambda child: child.memory_info().rss).kill()
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    until(lambda: all(map(has_ended, children)))
    if victim == "command":
        assert out.read_text() == "an earlier result"
    else:
        assert 12 < len(out.read_text().splitlines()) < 60 * 12
    assert "Going on" in subprocess.run([*command, out], capture_output=True, text=True, check=True).stderr
    subprocess.run([*command, whole], capture_output=True, check=True)
    assert (out.read_text(), journal.exists()) == (whole.read_text(), False)


PARENT = """
import os, time
from collections import deque
from amsel.comparison import workers

def start(*arguments, start=workers._stand_back):
    os.getppid = lambda parent=os.getppid(): parent  # as on Windows
    start(*arguments)

workers._stand_back = start
workers.Workers(1).add(job := workers.Job(deque([(0, os.getpid), (1, lambda: time.sleep(600))]), {}, 1))
while not job.results:
    time.sleep(0.05)
print(job.results[0], flush=True)
time.sleep(600)
"""


@pytest.mark.parametrize("reaped", [True, False])
def test_a_worker_ends_with_its_killed_parent_where_getppid_never_changes(reaped):
    with subprocess.Popen(
        [sys.executable, "-c", PARENT], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        if reaped:
            parent.wait()
        try:
            until(lambda: has_ended(worker))
        finally:
            with suppress(psutil.NoSuchProcess):
                worker.kill()


def test_a_closed_pipe_prints_no_traceback(tmp_path):
    (table := tmp_path / "a.csv").write_text("x,y\n1,2\n2,\n3,5\n")
    command = [sys.executable, "-m", "amsel", "suggest", table, "--target", "y"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_results_come_in_order(workers):
    job = added(workers, partial(time.sleep, 1), *[partial(pow, 2, 2)] * 5)
    until(lambda: not workers.runs(job))
    assert list(job.results) == list(range(6))
