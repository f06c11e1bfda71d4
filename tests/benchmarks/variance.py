"""Variance reduction in closed form, against refitting scikit-learn's regressor for each candidate."""

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from threadpoolctl import threadpool_limits

from amsel import Hypothesis
from amsel.gp import variance
from tests.benchmarks.timing import report, seconds

if __name__ == "__main__":
    threadpool_limits(1)
    x, candidates, reference = np.split(np.random.default_rng(0).random((1220, 2)), [20, 1020])

    def closed_form():
        posterior = Hypothesis("h", RBF(0.3), noise=0.1).condition(x, np.zeros(20))
        return variance.reduction(posterior, candidates, reference)

    def refit(candidate):
        model = GaussianProcessRegressor(RBF(0.3), alpha=0.01, optimizer=None)
        return model.fit(np.vstack([x, candidate]), np.zeros(21)).predict(reference, return_std=True)

    baseline = seconds(lambda: [refit(candidate) for candidate in candidates], 3)
    report("1,000 candidates, 200 reference points", seconds(closed_form), baseline, "at most 0.01")
