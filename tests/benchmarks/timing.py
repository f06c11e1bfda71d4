"""Benchmarks print ratios to a baseline measured in the same run. They assert nothing."""

import contextlib
import itertools
import time
import tracemalloc

import numpy as np
import psutil
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

SUBSETS = [list(subset) for size in (1, 2, 3) for subset in itertools.combinations(range(3), size)]


def seconds(action, repeats=15):
    """The median."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def peak_megabytes(action):
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def refit_seven(x, y, candidates):
    for subset in SUBSETS:
        model = GaussianProcessRegressor(RBF(0.3), alpha=0.15**2, optimizer=None).fit(x[:, subset], y)
        model.predict(candidates[:, subset], return_std=True)


def report(what, ours, baseline, limit):
    print(
        f"{what}: {1e3 * ours:.4g} ms, baseline {1e3 * baseline:.4g} ms, ratio {ours / baseline:.3g} ({limit})"
    )


def resident_megabytes(pid):
    """Of a process and its children."""
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]) / 1e6
    return 0
