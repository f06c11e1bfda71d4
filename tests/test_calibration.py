"""Verdicts above 95% must be right at least 95% of the time."""

from itertools import islice

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.gaussian_process.kernels import RBF, DotProduct, Matern

from amsel import Study, kernel_families

# Of 600 verdicts, 30 are wrong on average if 95% are right, and 60 if 90% are. The limit lies between.
VERDICTS = 600
MOST_WRONG = 43


def verdict_is_right(seed):
    """On 30 values from one of four kernels, with a random length scale and noise. None if there is no verdict."""
    rng = np.random.default_rng(seed)
    true = rng.integers(4)
    x = rng.random((30, 1))
    scale, noise = np.exp(rng.uniform(np.log([0.05, 0.01]), np.log([1, 0.5])))
    kernel = [DotProduct(), RBF(scale), Matern(scale, nu=1.5), Matern(scale, nu=0.5)][true]
    y = np.linalg.cholesky(kernel(x) + noise**2 * np.eye(30)) @ rng.standard_normal(30)
    probabilities = Study(kernel_families(1)[:4], x).tell_many(x, y).probabilities
    return probabilities.argmax() == true if probabilities.max() > 0.95 else None


@pytest.mark.slow
def test_confident_verdicts_on_the_kernel_are_right():
    assert binom.sf(MOST_WRONG, VERDICTS, 0.05) < 0.01, "a calibrated method must pass 99 times in 100"
    assert binom.cdf(MOST_WRONG, VERDICTS, 0.10) < 0.01, "a method with 90% right must fail 99 times in 100"
    outcomes = map(verdict_is_right, range(10 * VERDICTS))
    verdicts = list(islice((right for right in outcomes if right is not None), VERDICTS))
    assert len(verdicts) == VERDICTS
    assert verdicts.count(False) <= MOST_WRONG
