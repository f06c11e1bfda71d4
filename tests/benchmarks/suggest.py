"""A kernel suggestion, against fitting the same families with scikit-learn's optimiser and predicting.

Then both questions on many rows, against one eigendecomposition of that size.
"""

import warnings
from functools import partial

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct, Matern, WhiteKernel
from threadpoolctl import threadpool_limits

from amsel import Observation, Study, input_families, kernel_families
from tests.benchmarks.timing import peak_megabytes, report, seconds


def ours(x, y, candidates):
    study = Study(kernel_families(5), candidates, repeats=False)
    return study.extend(Observation(tuple(point), value) for point, value in zip(x, y, strict=True)).ask()


def theirs(x, y, candidates):
    for kernel in (DotProduct(), RBF(), Matern(nu=1.5), Matern(nu=0.5)):
        model = GaussianProcessRegressor(1.0 * kernel + WhiteKernel(), normalize_y=True)
        model.fit(x, y).predict(candidates, return_std=True)


def on_many_rows(what, families, rows, task, aim):
    rng = np.random.default_rng(0)
    x = rng.random((rows, 5))
    y = np.sin(3 * x[:, 0]) + x[:, 1] * x[:, 2] + 0.1 * rng.standard_normal(rows)
    if task == "classification":
        y = (y > np.median(y)) * 1.0
    study = Study(families, rng.random((200, 5)), task=task)
    taken = seconds(lambda: study.extend(map(Observation, map(tuple, x), y)).ask(), 1)
    baseline = seconds(partial(np.linalg.eigh, Matern(nu=2.5)(x)), 3)
    report(f"{what}, {rows:,} rows, {task}", taken, baseline, aim)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    rng = np.random.default_rng(0)
    x = rng.random((50, 5))
    y = np.sin(3 * x[:, 0]) + x[:, 1] * x[:, 2] + 0.1 * rng.standard_normal(50)
    for count, aim in [(2000, "at most 2"), (20_000, "at most ten times as long")]:
        data = x, y, rng.random((count, 5))
        report(
            f"{count:,} candidates", seconds(partial(ours, *data), 7), seconds(partial(theirs, *data), 7), aim
        )
        print(f"peak memory: {peak_megabytes(partial(ours, *data)):.0f} MB")
    on_many_rows("inputs", input_families("abcde"), 500, "regression", "at most 110")
    on_many_rows("inputs", input_families("abcde"), 500, "classification", "at most 380")
    on_many_rows("kernel", kernel_families(5), 2000, "regression", "at most 15")
