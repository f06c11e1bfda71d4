"""A family's covariance, and the error of its evidence."""

import numpy as np
import pytest
from scipy.special import logsumexp

from amsel import Family, Study, kernel_families
from amsel.families import grids, strengths

POINTS = np.linspace(0, 1, 9)[:, None]


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_between_and_predict_give_the_same_variance(task):
    x = np.random.default_rng(0).random(6)
    y = np.sin(7 * x) if task == "regression" else np.sin(7 * x) > 0
    for posterior in Study(kernel_families(1), POINTS, task).tell_many(x, y).posteriors:
        assert posterior.between(POINTS, POINTS).diagonal() == pytest.approx(
            posterior.predict(POINTS)[1], rel=1e-5
        )


def test_between_agrees_with_draws_from_the_mixture():
    """Each component is conditioned here as a plain Gaussian process, with a huge variance for its level."""
    rng = np.random.default_rng(0)
    x = np.sort(rng.random((7, 1)), axis=0)
    y = np.sin(7 * x[:, 0]) + 0.2 * rng.standard_normal(7)
    (posterior,) = Study([Family("f", "matern-32")], POINTS).tell_many(x, y).posteriors
    draws = []
    for weight, fit in zip(*posterior._fits, strict=True):
        prior = fit.member.between(*[np.vstack([x, POINTS])] * 2) + 1e3
        for share, ratio in zip(weight * fit.weights, fit.ratio[:, 0], strict=True):
            inverse = np.linalg.inv(prior[:7, :7] + ratio * np.eye(7))
            scale, gain = y @ inverse @ y / (7 - 3), prior[7:, :7] @ inverse
            covariance = scale * (prior[7:, 7:] - gain @ prior[:7, 7:])
            draws.append(
                rng.multivariate_normal(gain @ y, covariance, round(2e5 * share), check_valid="ignore")
            )
    wanted = np.cov(np.vstack(draws).T)
    assert posterior.between(POINTS, POINTS) == pytest.approx(wanted, abs=0.02 * wanted.max())


@pytest.mark.parametrize("width", [0.05, 0.3, 1, 3])
@pytest.mark.parametrize("peak", [0, 4.4, 9.5])
def test_a_grids_error_covers_its_miss(peak, width):
    def log_evidence(at):
        return -(((at - peak) / width) ** 2) / 2

    fine = (np.arange(90_000) + 0.5) / 10_000
    _, log_weights, error = grids.refine(np.arange(10.0), log_evidence)
    assert abs(logsumexp(log_weights) - logsumexp(log_evidence(fine), b=1 / len(fine))) < 2 * error + 0.02


def test_a_sampled_search_reports_its_error_and_a_whole_one_has_none():
    def log_evidence(setting):
        return float(np.sin(np.dot(setting, [1, 2.3, 3.1, 0.7, 5.2])))

    (_, exact, none), (_, sampled, error) = (
        strengths.integrate([(True,) * 5], log_evidence, effort)[0] for effort in (6000, 60)
    )
    assert none == 0 and abs(logsumexp(sampled) - logsumexp(exact)) < 2 * error < 0.5
    x = np.random.default_rng(0).random((8, 1))
    assert 0 < Study([Family("f")], x).tell_many(x, np.sin(7 * x)).summary()["error"].item() < 0.1
