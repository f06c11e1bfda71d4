import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ExpSineSquared, Matern, WhiteKernel

from amsel import Hypothesis, Observation, Study
from amsel.gp import covariance
from amsel.kernels import GammaExponential, Periodic
from amsel.simulation.kernel_types import KERNELS

CATALOGUE = {name: entry.build(*[0.7] * len(entry.parameters)) for name, entry in KERNELS.items()}
COMPOSED = {"sum": 2 * RBF([0.3, 0.9]) + WhiteKernel(0.1), "product": Matern(0.5) * RBF(2) ** 2}


@pytest.mark.parametrize("name", [*CATALOGUE, *COMPOSED])
@pytest.mark.parametrize("most_cached", [0, covariance.MAX_CACHED_FLOATS])
def test_agrees_with_scikit_learn(name, most_cached, monkeypatch):
    monkeypatch.setattr(covariance, "MAX_CACHED_FLOATS", most_cached)
    rng, kernel = np.random.default_rng(0), (CATALOGUE | COMPOSED)[name]
    x, y, candidates = rng.random((15, 3)), rng.normal(size=15), rng.random((2500, 3))
    study = Study([Hypothesis(name, kernel, noise=0.1, features=[2, 0])], candidates)
    for point, value in zip(x, y, strict=True):
        study = study.tell(point, value)
        forecast = study.predict()
    theirs = GaussianProcessRegressor(kernel, alpha=0.01, optimizer=None).fit(x[:, [2, 0]], y)
    mean, sd = theirs.predict(candidates[:, [2, 0]], return_std=True)
    np.testing.assert_allclose(forecast.mean[0], mean, atol=1e-8, rtol=0)
    np.testing.assert_allclose(forecast.function_sd[0], sd, atol=1e-8, rtol=0)
    np.testing.assert_allclose(forecast.sd[0], np.hypot(sd, 0.1), atol=1e-8, rtol=0)
    assert study.log_evidence[0] == pytest.approx(theirs.log_marginal_likelihood_value_, abs=1e-8)


@pytest.mark.parametrize("name", CATALOGUE)
@pytest.mark.parametrize("inputs", [1, 2, 5])
def test_catalogue_is_positive_semidefinite(name, inputs):
    x = np.random.default_rng(inputs).uniform(0, 3, (80, inputs))
    gram = CATALOGUE[name](x)
    assert np.linalg.eigvalsh(gram).min() > -1e-10
    np.testing.assert_allclose(CATALOGUE[name].diag(x), gram.diagonal())


def test_own_kernels_meet_scikit_learns_where_they_coincide():
    x = np.random.default_rng(0).random((12, 3))
    np.testing.assert_allclose(GammaExponential(0.4, 1)(x), Matern(0.4, nu=0.5)(x))
    np.testing.assert_allclose(GammaExponential(0.4 * 2**0.5, 2)(x), RBF(0.4)(x))
    product = np.prod([ExpSineSquared(0.8, 0.3)(x[:, [i]]) for i in range(3)], axis=0)
    np.testing.assert_allclose(Periodic(0.8, 0.3)(x), product)


@pytest.mark.parametrize("kernel", [Periodic(1.2, 0.45), GammaExponential(0.5, 1.3)])
def test_own_kernels_gradients_match_finite_differences(kernel):
    x = np.random.default_rng(0).random((6, 2))
    numeric = approx_fprime(kernel.theta, lambda theta: kernel.clone_with_theta(theta)(x).ravel())
    np.testing.assert_allclose(kernel(x, eval_gradient=True)[1].reshape(-1, 2), numeric, atol=1e-5)


def test_a_kernel_that_is_not_positive_definite_is_named():
    x = np.random.default_rng(0).random((40, 2))
    study = Study([Hypothesis("h", ExpSineSquared(1, 0.3), noise=0.01)], x)
    with pytest.raises(ValueError, match="not positive definite"):
        study.extend(Observation(tuple(point), 0.0) for point in x).ask()
