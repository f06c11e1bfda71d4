"""The shortcuts for many observations, against the plain way."""

from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from amsel import input_families, kernel_families
from amsel._util import progress
from amsel.families import grids, learning, likelihoods, members, strengths, tridiagonal
from amsel.families.family import STATIONARY
from amsel.simulation.kernel_types import KERNELS
from tests.families.test_families import told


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
    x, _ = table(50)
    gram, shifts = members.Stationary("matern-52", np.ones(3)).between(x, x), np.array([1e-6, 0.1, 50])
    for shift, products, log_det in zip(shifts, *tridiagonal.shifted(gram, x, shifts), strict=True):
        dense = gram + shift * np.eye(50)
        np.testing.assert_allclose(products, x.T @ np.linalg.solve(dense, x), rtol=1e-6)
        assert log_det == pytest.approx(np.linalg.slogdet(dense)[1])


@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize("families", [kernel_families(3), input_families("abc")], ids=["kernel", "inputs"])
def test_the_shortcuts_change_no_answer(families, task, monkeypatch):
    x, y = table(130, task)
    monkeypatch.setattr(learning, "MANY", 100)
    quick = told(families, x, y, task=task).probabilities
    changed = told(families, 5 - 1e3 * x[::-1], 1 - y[::-1], task=task).probabilities
    np.testing.assert_allclose(changed, quick, atol=1e-4)
    monkeypatch.setattr(learning, "MANY", 1000)
    monkeypatch.setattr(likelihoods, "FEW", 1000)
    np.testing.assert_allclose(quick, told(families, x, y, task=task).probabilities, atol=0.015)


def test_a_search_with_small_samples_agrees_with_trying_all():
    likelihood, subsets = likelihoods.Numbers(*table(130)), list(product([False, True], repeat=3))

    def weigh(setting):
        return likelihood.weigh(members.Stationary("matern-52", 1 / strengths.LENGTH_SCALES[list(setting)]))

    some, every = (
        softmax([logsumexp(weights) for _, weights, _ in strengths.integrate(subsets, weigh, effort, 0.15)])
        for effort in (100, 20_000)
    )
    np.testing.assert_allclose(some, every, atol=0.06)


def test_a_sparing_grid_finds_the_peak():
    for centre in np.linspace(-7, 7, 15):
        _, log_weights, _ = grids.refine(
            np.linspace(-8, 8, 10), lambda at, c=centre: -50 * (at - c) ** 2, True
        )
        assert logsumexp(log_weights) == pytest.approx(np.log(np.sqrt(np.pi / 50) / 16), abs=0.35)


def test_progress_is_reported_while_weighing_and_fitting():
    heard = set()
    with progress.listening(lambda what, share: heard.add(what.split(":")[0])):
        told(kernel_families(3), *table(130)).ask()
    assert {"Weighing the families", "Fitting", "Predicting"} <= heard
