"""The shortcuts for many observations, against the plain way."""

from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from amsel import input_families, kernel_families
from amsel._util import progress
from amsel.families import ard, gaussian_likelihood, kriging, length_scales, members, probit_likelihood
from amsel.families.gaussian_likelihood import GaussianLikelihood
from amsel.families.members import STATIONARY
from amsel.simulation.kernel_types import KERNELS
from tests.families.test_families import over_logs, told


def table(rows, task="regression"):
    rng = np.random.default_rng(0)
    x = rng.random((rows, 3))
    y = np.sin(4 * x[:, 0]) + 0.15 * x[:, 1] + 0.3 * rng.standard_normal(rows)
    return x, (y > 0.4) * 1.0 if task == "classification" else y


@pytest.mark.parametrize("kernel", STATIONARY)
def test_the_kernels_are_scikit_learns(kernel):
    x, _ = table(200)
    ours = members.Stationary(kernel, np.full(3, 4.0)).between(x, x[:90])
    np.testing.assert_allclose(ours, KERNELS[kernel].build(0.25)(x, x[:90]), atol=1e-12)


def test_the_tridiagonal_reduction_matches_dense_solves():
    x, y = table(50)
    gram = members.Stationary("matern-52", np.ones(3)).between(x, x)
    ratios = np.array([1e-6, 0.1, 50])
    ours = kriging.estimate_by_tridiagonal(gram, y, ratios)
    for i, ratio in enumerate(ratios):
        factor = np.linalg.cholesky(gram + ratio * np.eye(50))
        ones, whitened = np.linalg.solve(factor, np.c_[np.ones(50), y]).T
        level, sum_of_squares, _, _ = np.linalg.lstsq(ones[:, None], whitened)
        assert ours.level[i] + y.mean() == pytest.approx(level.item(), rel=1e-5)
        assert ours.sum_of_squares[i] == pytest.approx(sum_of_squares.item(), rel=1e-5)
        assert ours.log_det[i] == pytest.approx(np.log(factor.diagonal() ** 2).sum() + np.log(ones @ ones))


@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize("families", [kernel_families(3), input_families("abc")], ids=["kernel", "inputs"])
def test_the_shortcuts_change_no_answer(families, task, monkeypatch):
    x, y = table(130, task)
    monkeypatch.setattr(length_scales, "MANY_OBSERVATIONS", 100)
    quick = told(families, x, y, task=task).probabilities
    changed = told(families, 5 - 1e3 * x[::-1], 1 - y[::-1], task=task).probabilities
    np.testing.assert_allclose(changed, quick, atol=1e-4)
    if not families[0].separate:  # the next test is for a search's smaller sample, which has a sampling error
        monkeypatch.setattr(length_scales, "MANY_OBSERVATIONS", 1000)
    monkeypatch.setattr(gaussian_likelihood, "TRIDIAGONAL_ABOVE", 1000)
    monkeypatch.setattr(probit_likelihood, "WARM_START_ABOVE", 1000)
    np.testing.assert_allclose(quick, told(families, x, y, task=task).probabilities, atol=0.015)


def test_a_search_with_small_samples_agrees_with_trying_all():
    likelihood, subsets = GaussianLikelihood(*table(130)), list(product([False, True], repeat=3))

    def log_evidence(setting):
        return likelihood.log_marginal_likelihood(
            members.Stationary("matern-52", 1 / ard.LENGTH_SCALES[list(setting)])
        )

    some, every = (
        softmax([logsumexp(weights) for _, weights, _ in ard.integrate(subsets, log_evidence, budget, 0.15)])
        for budget in (100, 20_000)
    )
    np.testing.assert_allclose(some, every, atol=0.06)


def test_a_grid_that_skips_hopeless_nodes_finds_the_peak():
    for centre in np.linspace(-7, 7, 15):
        _, log_weights, _ = over_logs(np.linspace(-8, 8, 10), lambda at, c=centre: -50 * (at - c) ** 2, True)
        assert logsumexp(log_weights) == pytest.approx(np.log(np.sqrt(np.pi / 50) / 16), abs=0.35)


def test_progress_is_reported_while_weighing_and_fitting():
    heard = set()
    with progress.listening(lambda what, share: heard.add(what.split(":")[0])):
        told(kernel_families(3), *table(130)).ask()
    assert {"Weighing the families", "Fitting", "Predicting"} <= heard
