import re
from collections import Counter

import numpy as np
import pytest
from scipy.optimize import approx_fprime, curve_fit
from scipy.stats import bernoulli, norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, Matern

from amsel import Family, Hypothesis, Study
from amsel.figures import maps
from amsel.lecture.classic import fisher, learners
from amsel.lecture.classic.design import Designing
from tests.support import after, shared

CURVES = [
    (fisher.polynomial(0.3), [0.2, 1, -1]),
    (fisher.logistic(), [-1, 3]),
    (fisher.saturation(0.1), [2, 3]),
]


def test_variance_reduction_and_its_entropy_form_equal_refitting():
    rng, kernels = np.random.default_rng(0), [RBF(0.3), Matern(0.2)]
    x, candidates = rng.random((5, 2)), rng.random((12, 2))
    study = Study([Hypothesis(str(kernel), kernel, noise=0.2) for kernel in kernels], candidates)
    for point in x:
        study = study.tell(point, rng.normal())

    def variances(kernel, seen):
        model = GaussianProcessRegressor(kernel, alpha=0.04, optimizer=None).fit(seen, np.zeros(len(seen)))
        return model.predict(candidates, return_std=True)[1] ** 2

    forms = {
        "variance-reduction": lambda v: v,
        "expected-predictive-entropy": lambda v: norm(0, np.sqrt(v + 0.04)).entropy(),
    }
    for name, form in forms.items():
        falls = [
            [np.mean(form(variances(k, x)) - form(variances(k, np.vstack([x, c])))) for c in candidates]
            for k in kernels
        ]
        np.testing.assert_allclose(study.scores(name), study.probabilities @ falls, rtol=1e-7)
    with pytest.raises(ValueError, match="for numbers"):
        Study(study.hypotheses, candidates, task="classification").ask("variance-reduction")


def test_a_familys_covariance_has_its_variance_on_the_diagonal():
    study = Study([Family("line", "linear")], np.linspace(0, 1, 7))
    for x in np.linspace(0, 0.6, 30):
        study = study.tell(x, 2 * x + 0.1 * np.sin(50 * x))
    covariance = study.posteriors[0].between(study.candidates, study.candidates)
    assert covariance.diagonal() == pytest.approx(study.predict().function_sd[0] ** 2, rel=0.1)


@pytest.mark.parametrize(("curve", "theta"), CURVES)
def test_score_and_information_match_numerical_derivatives_and_simulation(curve, theta):
    theta, x, rng = np.array(theta, float), np.array([0.1, 0.4, 0.9]), np.random.default_rng(0)

    def law(theta):
        return (
            bernoulli(curve.mean(theta, x))
            if curve.noise is None
            else norm(curve.mean(theta, x), curve.noise)
        )

    y = law(theta).rvs((100_000, 3), random_state=rng)
    log_p = "logpmf" if curve.noise is None else "logpdf"
    slope = approx_fprime(theta, lambda t: getattr(law(t), log_p)(y[0]))
    np.testing.assert_allclose(curve.score(theta, x, y[0]), slope, atol=1e-4)
    np.testing.assert_allclose(
        np.cov(curve.score(theta, x, y).sum(axis=1).T), curve.information(theta, x), rtol=0.04
    )


@pytest.mark.parametrize(("curve", "theta"), CURVES)
def test_rank_one_updates_equal_recomputing(curve, theta):
    theta, rng = np.array(theta, float), np.random.default_rng(1)
    x, candidates, root = rng.random(5), rng.random(9), rng.normal(size=(len(theta), len(theta)))
    before, reference = curve.information(theta, x), root @ root.T
    each = np.array([curve.information(theta, np.r_[x, candidate]) for candidate in candidates])
    inverse, v = fisher.bound(before), curve.directions(theta, candidates)
    assert fisher.d_gain(inverse, v) == pytest.approx(np.log(np.linalg.det(each) / np.linalg.det(before)))
    falls = np.trace(reference @ (np.linalg.inv(before) - np.linalg.inv(each)), axis1=1, axis2=2)
    assert fisher.a_gain(inverse, v, reference) == pytest.approx(falls)


@pytest.mark.parametrize(("method", "shares"), [("d-optimal", [1 / 3] * 3), ("a-optimal", [0.25, 0.5, 0.25])])
def test_the_classic_designs_for_a_quadratic(method, shares):
    counts = Counter(after(Designing(method=method), 120).x.round(1))
    assert [counts[x] / 120 for x in (-1, 0, 1)] == pytest.approx(shares, abs=0.02)


def test_nists_certified_standard_deviations():
    text = shared("Misra1a.dat").read_text()
    theta, certified = np.array(re.findall(r"b\d = +\S+ +\S+ +(\S+) +(\S+)", text), float).T
    noise = float(re.search(r"Residual Standard Deviation: +(\S+)", text)[1])
    x = np.loadtxt(text.splitlines()[60:])[:, 1]
    bound = fisher.bound(fisher.saturation(noise).information(theta, x))
    assert np.sqrt(bound.diagonal()) == pytest.approx(certified, rel=1e-6)


def test_estimates_match_the_libraries():
    labels, curved = (after(Designing(name, "random"), 80) for name in ("logistic", "saturation"))
    theirs = learners.logistic_regression(1e9, tol=1e-9).fit(labels.x[:, None], labels.y)
    assert labels.curve.estimate(np.zeros(2), labels.x, labels.y, 0) == pytest.approx(
        [*theirs.intercept_, *theirs.coef_[0]], rel=1e-4
    )
    assert curved.estimate == pytest.approx(
        curve_fit(lambda x, a, b: -a * np.expm1(-b * x), curved.x, curved.y)[0], rel=0.01
    )


def test_the_ellipse_holds_about_95_percent_of_the_estimates():
    lesson = after(Designing(degree=1, method="random"), 10)

    def distance(points):
        return np.einsum(
            "ni,ij,nj->n", points - lesson.theta, np.linalg.inv(lesson.bound), points - lesson.theta
        )

    edge = distance(maps.ellipse(lesson.theta, lesson.bound))
    assert np.ptp(edge) < 1e-9
    assert np.mean(distance(lesson.simulated()) < edge[0]) == pytest.approx(0.95, abs=0.04)


@pytest.mark.parametrize("degree", [1, 2, 4])
def test_a_singular_start_is_left_in_as_few_steps_as_can_be(degree):
    lesson = Designing(method="information-ratio", degree=degree).click((0.3,)).click((0.3,))
    assert "no bound" in lesson.story
    assert after(lesson, degree).bound is not None
