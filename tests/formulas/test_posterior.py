"""The parts of a formula's posterior, against closed forms, quadrature and SciPy."""

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.optimize import approx_fprime
from scipy.special import expit, ndtr
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct
from sklearn.linear_model import Ridge

from amsel import Formula
from amsel.formulas import marginals, search
from amsel.formulas.laplace import Laplace
from amsel.formulas.likelihood import FormulaLikelihood
from amsel.formulas.priors import Interval, ZeroOr, read
from amsel.formulas.proposals import LinearProposal

# A line with normal priors is a Gaussian process, and its posterior is normal.
X = np.array([[-1.0], [0.0], [0.5], [2.0]])
Y = np.array([-1.2, 1.9, 1.6, 5.1])
NOISE = 0.6
LINE = Formula("line", "a + b * x", dict.fromkeys("ab", stats.norm(0, 1)), NOISE)
DESIGN = np.c_[np.ones(4), X]
COVARIANCE = np.linalg.inv(np.eye(2) + DESIGN.T @ DESIGN / NOISE**2)
MEAN = COVARIANCE @ DESIGN.T @ Y / NOISE**2
PROCESS = GaussianProcessRegressor(DotProduct(), alpha=NOISE**2, optimizer=None).fit(X, Y)


@pytest.fixture(scope="module")
def line():
    return LINE.condition(X, Y)


def test_a_lines_predictions_are_scikit_learns(line):
    points = np.array([[-2.0], [1.0], [3.0]])
    mean, covariance = PROCESS.predict(points, return_cov=True)
    predicted, variance, noise = line.predict(points)
    assert predicted == pytest.approx(mean, abs=0.1)
    assert variance == pytest.approx(covariance.diagonal(), rel=0.15)
    assert noise == pytest.approx(NOISE**2)
    assert line.between(points, points) == pytest.approx(covariance, rel=0.15, abs=0.03)


def test_a_lines_leverages_and_residuals_are_those_of_ridge_regression(line):
    smoothed = GaussianProcessRegressor(DotProduct(), alpha=NOISE**2, optimizer=None).fit(X, np.eye(4))
    assert line.leverages == pytest.approx(smoothed.predict(X).diagonal(), rel=0.15)
    assert line.residuals == pytest.approx((Y - PROCESS.predict(X)) / NOISE, abs=0.1)


def test_a_lines_mean_and_best_log_likelihood(line):
    drawn = np.random.default_rng(0).multivariate_normal(MEAN, COVARIANCE, 100_000)
    log_likelihoods = stats.norm.logpdf(Y, drawn @ DESIGN.T, NOISE).sum(axis=1)
    assert line.expected_log_likelihood == pytest.approx(log_likelihoods.mean(), abs=0.05)
    assert line.best_log_likelihood == pytest.approx(log_likelihoods.max(), abs=0.05)


def test_a_lines_estimates_are_the_normals_quantiles(line):
    for found, mean, variance in zip(
        marginals.estimates(line).values(), MEAN, COVARIANCE.diagonal(), strict=True
    ):
        assert found[:3] == pytest.approx(stats.norm.ppf([0.5, 0.025, 0.975], mean, variance**0.5), abs=0.03)


def test_the_search_finds_a_lines_mode_where_laplaces_method_is_exact(line):
    modes, _ = search.modes(line.likelihood, np.random.default_rng(0))
    assert modes.z == pytest.approx(MEAN[None], abs=0.03)
    assert modes.log_mass == pytest.approx([PROCESS.log_marginal_likelihood_value_], abs=0.01)


def test_with_more_parameters_than_values_the_mode_is_ridge_regressions():
    """The prior alone decides some directions, and in eight dimensions no start lies near the mode by chance."""
    text = " + ".join(f"a{i} * cos({i} * x)" for i in range(8))
    formula = Formula("f", text, {f"a{i}": stats.norm(0, 1) for i in range(8)}, NOISE)
    likelihood = FormulaLikelihood.of(formula.bind(["x"], labels=False), X, Y)
    modes, _ = search.modes(likelihood, np.random.default_rng(0))
    ridge = Ridge(alpha=NOISE**2, fit_intercept=False).fit(np.cos(X * np.arange(8)), Y)
    assert modes.z == pytest.approx(ridge.coef_[None], abs=0.05)


def test_the_linear_proposal_is_scipys_student_t(line):
    z = np.random.default_rng(0).normal(MEAN, 1, (5, 2))
    densities = LinearProposal(Laplace.at(line.likelihood, MEAN[None])).densities(z)
    assert densities[0] == pytest.approx(stats.multivariate_t(MEAN, COVARIANCE, df=5).pdf(z), rel=1e-4)


def test_the_chance_of_a_label_agrees_with_quadrature():
    x, y = np.array([1.0, -0.5]), np.array([1.0, 0.0])
    posterior = Formula("f", "1 / (1 + exp(-a * x))", {"a": (-6, 6)}).condition(x[:, None], y)

    def likelihood(a):
        return stats.bernoulli.pmf(y, expit(a * x)).prod()

    chance = (
        integrate.quad(lambda a: likelihood(a) * expit(3 * a), -6, 6)[0]
        / integrate.quad(likelihood, -6, 6)[0]
    )
    mean, variance, noise = posterior.predict(np.array([[3.0]]))
    assert ndtr(mean / np.sqrt(variance + noise)) == pytest.approx([chance], abs=0.015)


def test_the_score_and_the_noises_information_under_relative_noise():
    formula = Formula("f", "a * x", {"a": (0, 4)}, (0.1, 2), relative_noise=(0.1, 1)).bind(
        ["x"], labels=False
    )
    likelihood = FormulaLikelihood(formula, X, Y)
    z = np.array([[0.3, -0.2, 0.4]])
    parameters, curves = formula.parameters(z), likelihood.curves(z)

    def log_likelihood(y, curve, z):
        noise, relative = (formula.parameters(z)[name].item() for name in ("noise", "relative_noise"))
        return stats.norm.logpdf(y, curve, np.hypot(noise, relative * curve)).sum(axis=-1)

    slopes = approx_fprime(curves[0], lambda curve: log_likelihood(Y, curve, z))
    assert likelihood.score(parameters, curves)[0] == pytest.approx(slopes, abs=1e-5)
    # Fisher's information is the covariance of the score over simulated data.
    sd = np.sqrt(formula.noise_variance(parameters, curves))
    simulated = np.random.default_rng(0).normal(curves, sd, (100_000, 4))
    scores = approx_fprime(z[0], lambda z: log_likelihood(simulated, curves[0], z[None]))[:, 1:]
    assert likelihood.noise_information(z, curves)[0] == pytest.approx(np.cov(scores.T), rel=0.05)


def test_zero_or_a_range_is_half_zeros_and_half_log_uniform():
    values = ZeroOr(Interval(0.01, 1, log=True)).from_normal(np.random.default_rng(0).standard_normal(4000))
    assert np.mean(values == 0) == pytest.approx(0.5, abs=0.03)
    assert stats.kstest(values[values > 0], stats.loguniform(0.01, 1).cdf).pvalue > 0.01


@pytest.mark.parametrize(
    "given", [(-2, 5), (0.01, 3, "log"), stats.gamma(2)], ids=["uniform", "log", "gamma"]
)
def test_to_normal_undoes_from_normal(given):
    prior, z = read(given, "a"), np.linspace(-5, 5, 11)
    assert prior.to_normal(prior.from_normal(z)) == pytest.approx(z, abs=1e-6)
