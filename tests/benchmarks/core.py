"""One MaxCE query from a fresh study, against scikit-learn's fit and predict."""

from functools import partial

import numpy as np
from sklearn.gaussian_process.kernels import RBF
from threadpoolctl import threadpool_limits

from amsel import Hypothesis, Study
from tests.benchmarks.timing import SUBSETS, peak_megabytes, refit_seven, report, seconds


def ask(x, y, candidates):
    study = Study([Hypothesis(str(s), RBF(0.3), noise=0.15, features=s) for s in SUBSETS], candidates)
    for point, value in zip(x, y, strict=True):
        study = study.tell(point, value)
    return study.ask("maxce")


if __name__ == "__main__":
    threadpool_limits(1)
    rng = np.random.default_rng(0)
    x = rng.random((20, 3))
    # A flat y leaves all seven hypotheses in play, which is the slow case.
    for name, y in {"flat y": np.zeros(20), "y of two inputs": np.sin(4 * x[:, 0]) + x[:, 1]}.items():
        for count, repeats in [(1000, 41), (10_000, 7), (100_000, 3)]:
            data = x, y, rng.random((count, 3))
            ours, baseline = (seconds(partial(action, *data), repeats) for action in (ask, refit_seven))
            report(
                f"{name}, {count:,} candidates",
                ours,
                baseline,
                "at most 1" if count == 1000 else "time linear in candidates",
            )
        print(f"peak memory at 100,000: {peak_megabytes(partial(ask, *data)):.0f} MB (under 500)")
