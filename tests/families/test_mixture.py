"""A family's predictions against brute force, and the error of its evidence."""

from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import norm, sem
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from amsel import Family, Study, kernel_families
from amsel.families import ard, quadrature
from amsel.families.probit_likelihood import AMPLITUDES
from tests.families.test_families import over_logs

POINTS = np.linspace(0, 1, 9)[:, None]


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_between_and_predict_give_the_same_variance(task):
    x = np.random.default_rng(0).random(6)
    y = np.sin(7 * x) if task == "regression" else np.sin(7 * x) > 0
    for posterior in Study(kernel_families(1), POINTS, task).tell_many(x, y).posteriors:
        assert posterior.between(POINTS, POINTS).diagonal() == pytest.approx(
            posterior.predict(POINTS)[1], rel=1e-5
        )


def test_predictions_have_the_moments_of_draws_from_the_mixture():
    """Each component is a scikit-learn process, with a huge variance for its level."""
    rng = np.random.default_rng(0)
    x = np.sort(rng.random((7, 1)), axis=0)
    y = np.sin(7 * x[:, 0]) + 0.2 * rng.standard_normal(7)
    (posterior,) = Study([Family("f", "matern-32")], POINTS).tell_many(x, y).posteriors
    functions, noises = [], []
    for weight, each in zip(*posterior._posteriors, strict=True):
        kernel = Matern(1 / each.member.inverse_length_scales[0], nu=1.5) + 1e4
        for share, ratio in zip(weight * each.weights, each.kriging.noise_ratios, strict=True):
            model = GaussianProcessRegressor(kernel, alpha=ratio, optimizer=None).fit(x, y)
            mean, covariance = model.predict(POINTS, return_cov=True)
            count = round(4e5 * share)
            scales = np.sqrt(y @ model.alpha_ / rng.chisquare(7 - 1, (count, 1)))
            unit = rng.multivariate_normal(np.zeros(len(POINTS)), covariance, count, check_valid="ignore")
            functions.append(mean + scales * unit)
            noises.append(scales[:, 0] * rng.normal(0, np.sqrt(ratio), count))
    functions = np.vstack(functions)
    mean, variance, noise_variance = posterior.predict(POINTS)
    assert mean == pytest.approx(functions.mean(axis=0), abs=0.01)
    assert variance == pytest.approx(functions.var(axis=0), rel=0.03)
    assert noise_variance == pytest.approx(np.concatenate(noises).var(), rel=0.05)
    assert posterior.between(POINTS, POINTS) == pytest.approx(np.cov(functions.T), abs=0.02 * variance.max())


def test_predictions_for_labels_agree_with_importance_sampling():
    """The linear family has one member, so its latent function is an offset plus a slope."""
    x = np.array([0.1, 0.2, 0.3, 0.45, 0.5, 0.6])
    y = np.array([0, 0, 0, 1, 0, 1])
    rng = np.random.default_rng(0)
    offset = rng.standard_normal((200_000, 1))
    slope = np.sqrt(12) * rng.choice(AMPLITUDES, offset.shape) * rng.standard_normal(offset.shape)
    weights = softmax(norm.logcdf((2 * y - 1) * (offset + slope * (x - 0.5))).sum(axis=1))
    latent = offset + slope * (POINTS[:, 0] - 0.5)
    study = Study([Family("f", "linear")], POINTS, "classification").tell_many(x, y)
    assert study.predict().average == pytest.approx(weights @ norm.cdf(latent), abs=0.02)


def test_left_out_values_come_in_the_order_told():
    rng = np.random.default_rng(0)
    x = rng.random(12)
    y = 3 * x + 0.01 * rng.standard_normal(12)
    left_out = Study([Family("f", "linear")], POINTS).tell_many(x, y).posteriors[0].left_out()
    assert left_out.weights @ left_out.expected == pytest.approx(y, abs=0.05)


def test_thinning_keeps_the_distribution():
    weights = np.r_[0.6, np.full(40, 0.01)]
    kept, thinned = quadrature.thin(weights, 10)
    cumulative = np.cumsum(np.bincount(kept, thinned, len(weights)))
    assert len(kept) <= 10
    assert cumulative == pytest.approx(np.cumsum(weights), abs=0.051)


def test_the_relative_standard_error_is_scipys():
    values = np.random.default_rng(0).lognormal(size=9)
    assert quadrature.relative_standard_error(np.log(values)) == pytest.approx(sem(values) / values.mean())


def test_a_sampled_search_gives_each_subset_its_whole_prior():
    for _, log_weights, _ in ard.integrate([(True, True, True), (True, False, True)], lambda _: 0.0, 20, 0.6):
        assert logsumexp(log_weights) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("width", [0.05, 0.3, 1, 3])
@pytest.mark.parametrize("peak", [0, 4.4, 9.5])
def test_a_grids_error_covers_its_miss(peak, width):
    def log_evidence(at):
        return -(((at - peak) / width) ** 2) / 2

    fine = (np.arange(90_000) + 0.5) / 10_000
    _, log_weights, error = over_logs(np.arange(10.0), log_evidence)
    assert abs(logsumexp(log_weights) - logsumexp(log_evidence(fine), b=1 / len(fine))) < 2 * error + 0.02


def test_a_sampled_search_reports_its_error_and_a_whole_one_has_none():
    def log_evidence(setting):
        return float(np.sin(np.dot(setting, [1, 2.3, 3.1, 0.7, 5.2])))

    exact = np.log(np.mean([np.exp(log_evidence(each)) for each in product(range(1, 6), repeat=5)]))
    ((_, sampled, error),) = ard.integrate([(True,) * 5], log_evidence, 60, 0.6)
    assert abs(logsumexp(sampled) - exact) < 2 * error < 0.5
    ((_, _, error),) = ard.integrate([(True, False, True, False, False)], log_evidence, 60, 0.6)
    assert error == 0
    x = np.random.default_rng(0).random((8, 1))
    assert 0 < Study([Family("f")], x).tell_many(x, np.sin(7 * x)).summary()["error"].item() < 0.1
