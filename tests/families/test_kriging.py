"""The closed forms of ordinary kriging, against scikit-learn and against refits."""

import numpy as np
import pytest
from scipy.stats import t
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct

from amsel.families import members
from amsel.families.gaussian_likelihood import GaussianLikelihood, GaussianMemberPosterior
from amsel.families.kriging import Kriging

RATIO = 0.05
X = np.random.default_rng(1).random((9, 1))
Y = 7 + np.sin(6 * X[:, 0]) + 0.2 * np.random.default_rng(2).standard_normal(9)
MEMBERS = {
    "full rank": (members.Stationary("squared-exponential", np.array([4.0])), RBF(0.25)),
    "low rank": (members.linear([0]), 12 * DotProduct(0, "fixed")),
}
each_member = pytest.mark.parametrize(("member", "kernel"), MEMBERS.values(), ids=MEMBERS)


def kriging(member, x, y):
    return Kriging(*member.eigendecomposition(x), y, np.array([RATIO]))


def predictive(kernel, x, y, at):
    """Student's t for a noisy y, and the mean of s². A huge constant stands for the level's flat prior."""
    model = GaussianProcessRegressor(kernel + 1e7, alpha=RATIO, optimizer=None).fit(x - 0.5, y)
    mean, sd = model.predict(at - 0.5, return_std=True)
    freedom = len(y) - 1
    sum_of_squares = y @ model.alpha_
    return t(freedom, mean, np.sqrt(sum_of_squares / freedom * (sd**2 + RATIO))), sum_of_squares / (
        freedom - 2
    )


@each_member
def test_predictions_match_scikit_learn(member, kernel):
    at = np.linspace(-0.5, 1.5, 5)[:, None]
    mean, variance, noise = GaussianMemberPosterior(member, X, kriging(member, X, Y), np.ones(1)).predict(at)
    theirs, signal_variance = predictive(kernel, X, Y, at)
    assert mean[0] == pytest.approx(theirs.mean(), rel=1e-5)
    assert variance[0] + noise[0] == pytest.approx(theirs.var(), rel=1e-4)
    assert noise[0] == pytest.approx(RATIO * signal_variance, rel=1e-4)


@each_member
def test_left_out_values_match_refits(member, kernel):
    ours = GaussianMemberPosterior(member, X, kriging(member, X, Y), np.ones(1)).left_out()
    for i, value in enumerate(Y):
        theirs, _ = predictive(kernel, np.delete(X, i, 0), np.delete(Y, i), X[[i]])
        found = ours.expected[0, i], ours.log_density[0, i], ours.quantile[0, i]
        assert found == pytest.approx(
            np.ravel([theirs.mean(), theirs.logpdf(value), theirs.cdf(value)]), abs=1e-4
        )


@each_member
def test_the_evidence_of_the_others_matches_refits(member, kernel):
    refits = [kriging(member, np.delete(X, i, 0), np.delete(Y, i)).log_evidence[0] for i in range(len(Y))]
    assert kriging(member, X, Y).others_log_evidence[0] == pytest.approx(refits)


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_an_extreme_unit_only_shifts_the_evidence(unit):
    member, _ = MEMBERS["full rank"]
    plain, scaled = (GaussianLikelihood(X, each * Y).log_marginal_likelihood(member) for each in (1, unit))
    assert scaled == pytest.approx(plain - (len(Y) - 1) * np.log(unit))
