"""The moments of many draws, against scikit-learn's prior and posterior."""

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from amsel import Hypothesis
from amsel.gp import draws
from amsel.gp.covariance import Covariance

KERNEL = 2 * RBF(0.3)
NOISE = 0.5
X = np.array([[0.2], [0.7]])
Y = np.array([1.5, -1.0])
POINTS = np.array([[0.0], [0.2], [0.33], [0.7], [1.0]])
COVARIANCE = Covariance(KERNEL, None, np.linspace(0, 1, 11)[:, None])
COUNT = 2000


def assert_moments(values, process):
    mean, covariance = process.predict(POINTS, return_cov=True)
    sd = np.sqrt(covariance.diagonal())
    assert (np.abs(np.mean(values, axis=0) - mean) < 4 * sd / np.sqrt(COUNT)).all()
    assert (
        np.abs(np.cov(values, rowvar=False) - covariance) < 4 * np.outer(sd, sd) * np.sqrt(2 / COUNT)
    ).all()


def test_functions_follow_the_prior_and_then_the_posterior():
    rng = np.random.default_rng(0)
    factor = draws.prior_factor(COVARIANCE, 2)
    functions = [draws.draw(COVARIANCE, factor, rng) for _ in range(COUNT)]
    process = GaussianProcessRegressor(KERNEL, alpha=NOISE**2, optimizer=None)
    assert_moments([function(POINTS) for function in functions], process)
    conditioned = [draws.conditioned(function, COVARIANCE, NOISE, X, Y, rng) for function in functions]
    assert_moments([function(POINTS) for function in conditioned], process.fit(X, Y))


def test_values_at_points_follow_the_posterior():
    values = draws.at_points(
        Hypothesis("h", KERNEL, NOISE).condition(X, Y), POINTS, COUNT, np.random.default_rng(0)
    )
    assert_moments(values, GaussianProcessRegressor(KERNEL, alpha=NOISE**2, optimizer=None).fit(X, Y))


def test_a_singular_covariance_gives_draws_in_its_range():
    first, second, third = draws.centred_normal(np.ones((3, 3)), 5, np.random.default_rng(0)).T
    assert first == pytest.approx(second, abs=1e-6) and first == pytest.approx(third, abs=1e-6)
