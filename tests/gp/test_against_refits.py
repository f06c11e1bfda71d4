"""Closed forms that spare a refit, against the refit."""

import numpy as np
import pytest
from scipy.stats import bernoulli, norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.metrics import r2_score

from amsel import Hypothesis, Study, adequacy
from amsel.gp import classification
from amsel.gp.covariance import Covariance

NOISE = 0.2
POINTS = np.linspace(0, 1, 7)[:, None]


def data(count):
    rng = np.random.default_rng(0)
    x = rng.random((count, 1))
    return x, np.sin(6 * x[:, 0]) + NOISE * rng.standard_normal(count)


def refit(x, y, points, scale=0.3):
    model = GaussianProcessRegressor(RBF(scale), alpha=NOISE**2, optimizer=None)
    return model.fit(x, y).predict(points, return_std=True)


def study_of(x, y, *scales):
    hypotheses = [Hypothesis(str(scale), RBF(scale), noise=NOISE) for scale in scales]
    return Study(hypotheses, POINTS).tell_many(x, y)


def test_left_out_values_and_adequacy():
    x, y = data(80)
    refits = [refit(np.delete(x, i, 0), np.delete(y, i), x[[i]]) for i in range(len(y))]
    mean, sd = np.squeeze(refits).T
    z, study = (y - mean) / np.hypot(sd, NOISE), study_of(x, y, 0.3)
    assert study.posteriors[0].left_out().quantile[0] == pytest.approx(norm.cdf(z))
    log_density = norm.logpdf(y, mean, np.hypot(sd, NOISE))
    assert study.posteriors[0].left_out().log_density[0] == pytest.approx(log_density)
    assert adequacy(study).covered == (np.abs(z) <= norm.ppf(0.975)).sum()
    assert adequacy(study).explained == pytest.approx(r2_score(y, mean))


def test_a_left_out_label():
    """The cavity only approximates a refit: the other sites have seen the label."""
    x, y = data(12)
    y, covariance = (y > 0).astype(float), Covariance(4 * RBF(0.3), None, POINTS)
    left_out = classification.condition(covariance, x, y).left_out()
    for i in range(len(y)):
        others = classification.condition(covariance, np.delete(x, i, 0), np.delete(y, i))
        mean, spread, noise = others.predict(x[[i]])
        chance = norm.cdf(mean / np.sqrt(spread + noise))[0]
        assert left_out.expected[0, i] == pytest.approx(chance, abs=0.04)
        assert np.exp(left_out.log_density[0, i]) == pytest.approx(bernoulli.pmf(y[i], chance), abs=0.04)
