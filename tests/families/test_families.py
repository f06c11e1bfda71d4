import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal, norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from amsel import Family, Hypothesis, Observation, Study, adequacy, criteria, input_families, kernel_families
from amsel.families import ard, members, quadrature
from amsel.families.gaussian_likelihood import GaussianLikelihood
from amsel.families.probit_likelihood import AMPLITUDES, ProbitLikelihood
from amsel.kernels import Periodic
from amsel.strategies import usable
from tests.support import SAMPLES


def told(families, x, y, candidates=None, **options):
    study = Study(families, x if candidates is None else candidates, **options)
    return study.extend(Observation(tuple(point), value) for point, value in zip(x, y, strict=True))


def over_logs(grid, log_evidence, skip_hopeless=False):
    """The adaptive integral under a uniform prior, with numbers in the place of members."""
    return quadrature.adaptive_trapezoid(np.exp(grid), np.log, log_evidence, skip_hopeless)


@pytest.mark.parametrize("seed", range(5))
def test_a_weak_input_is_found_and_an_unused_one_is_not(seed):
    rng = np.random.default_rng(seed)
    x = rng.random((40, 3))
    y = np.sin(3 * x[:, 0]) + 0.15 * x[:, 1] + 0.03 * rng.standard_normal(40)
    a, b, c = told(input_families("abc"), x, y).input_probabilities
    assert (a > 0.99, b > 0.9, c < 0.3) == (True, True, True)


MEMBERS = [
    members.Stationary("matern-32", np.array([3.0])),
    members.linear([0]),
    members.periodic(0, 2.5, 1.0),
]


@pytest.mark.parametrize("member", MEMBERS)
def test_the_evidence_matches_quadrature_over_mean_scale_and_noise(member):
    rng = np.random.default_rng(0)
    x, y = rng.random((7, 1)), 3 + 2 * rng.standard_normal(7)
    likelihood, terms = GaussianLikelihood(x, y), []
    t, log_s = np.linspace(-12, 12, 121), np.linspace(-4, 14, 181)
    for ratio, log_prior in zip(*likelihood.noise_prior, strict=True):
        normal = multivariate_normal(cov=member.between(x, x) + ratio * np.eye(7))
        unit = np.linalg.solve(normal.cov, np.ones(7))
        s = np.exp(log_s)[:, None]
        mu = (unit @ y + s * t * np.sqrt(unit.sum())) / unit.sum()
        density = normal.logpdf((y - mu[..., None]) / s[..., None]) - 7 * np.log(s)
        terms.append(log_prior + logsumexp(density + np.log(0.1 * (mu[:, [1]] - mu[:, [0]]))))
    assert likelihood.log_marginal_likelihood(member) == pytest.approx(logsumexp(terms), abs=1e-3)


def test_the_fourier_series_is_the_periodic_kernel():
    x = np.random.default_rng(0).random((9, 1))
    ours, theirs = members.periodic(0, 4, 0.6).between(x, x), Periodic(0.6, 0.25)(x)
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] == pytest.approx(1, abs=1e-8)


@pytest.mark.parametrize("width", [1, 0.1, 0.003])
def test_a_refined_grid_finds_a_narrow_peak(width):
    for centre in np.random.default_rng(0).uniform(-3, 3, 20):
        _, log_weights, _ = over_logs(np.linspace(-8, 8, 10), norm(centre, width).logpdf)
        assert logsumexp(log_weights) == pytest.approx(-np.log(16), abs=0.35)


@pytest.mark.parametrize("rows", [8, 40])
def test_the_search_over_length_scales_agrees_with_trying_all(rows):
    rng = np.random.default_rng(rows)
    x = rng.random((rows, 4))
    likelihood = GaussianLikelihood(x, np.sin(4 * x[:, 0]) + 0.2 * x[:, 1] + 0.1 * rng.standard_normal(rows))
    subsets = [tuple(bool(n >> i & 1) for i in range(4)) for n in range(16)]

    def log_evidence(setting):
        return likelihood.log_marginal_likelihood(
            members.Stationary("matern-52", 1 / ard.LENGTH_SCALES[list(setting)])
        )

    some, every = (
        softmax([logsumexp(weights) for _, weights, _ in ard.integrate(subsets, log_evidence, budget, 0.6)])
        @ np.array(subsets)
        for budget in (400, 20_000)
    )
    np.testing.assert_allclose(some, every, atol=0.06)


@pytest.mark.parametrize("families", [kernel_families(2), input_families("ab")], ids=["kernel", "features"])
@pytest.mark.parametrize("task", ["regression", "classification"])
def test_units_offsets_and_order_change_nothing(families, task):
    rng = np.random.default_rng(2)
    x, order = rng.random((20, 2)), rng.permutation(20)
    y = np.sin(5 * x[:, 0]) + 0.3 * rng.standard_normal(20)
    y, other = ((y > 0) * 1.0, (y <= 0) * 1.0) if task == "classification" else (y, 5e4 - 1e-3 * y)
    plain = told(families, x, y, task=task)
    changed = told(families, (x * [1e6, -0.01] + [1e9, 3])[order], other[order], task=task)
    np.testing.assert_allclose(changed.probabilities, plain.probabilities, atol=1e-4)
    assert adequacy(changed).adequate == adequacy(plain).adequate
    assert Study.from_json(plain.to_json()) == plain
    assert all(np.isfinite(plain.scores(name)).all() for name in usable(plain.labels))


def test_a_period_is_found():
    rng = np.random.default_rng(0)
    x = rng.random((30, 1))
    assert (
        told(kernel_families(1), x, np.sin(70 * x[:, 0]) + 0.05 * rng.standard_normal(30)).probabilities[4]
        > 0.99
    )


def test_a_start_fills_the_space_and_says_nothing():
    study = Study(kernel_families(1), np.linspace(10, 20, 11))
    for y in (4.0, 4.0, 4.0, 4.0):
        assert (study.probabilities, adequacy(study)) == (pytest.approx([0.2] * 5), None)
        study = study.tell(study.ask(), y)
    assert sorted(study.x[:3, 0]) == [10, 15, 20]
    assert {seen.by for seen in study.observations} == {"space-filling"}


@pytest.mark.slow
def test_noise_is_not_an_adequate_fit_and_a_signal_is():
    studies = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x, noise = rng.random((30, 2)), rng.standard_normal(30)
        studies.append(
            [adequacy(told(kernel_families(2), x, y)).adequate for y in (noise, 9 * x[:, 0] + noise)]
        )
    of_noise, of_signal = np.sum(studies, axis=0)
    assert (of_noise <= 2, of_signal >= 19) == (True, True)


def test_intervals_that_cover_too_few_are_not_adequate():
    rng = np.random.default_rng(0)
    x = rng.random((300, 1))
    noise = np.where(rng.random(300) < 0.15, rng.choice([-1, 1], 300), 0.02 * rng.standard_normal(300))
    fit = adequacy(told(kernel_families(1)[:2], x, 5 * x[:, 0] + noise))
    assert (fit.beats_mean, fit.adequate, "too few" in str(fit)) == (True, False, True)


def test_the_interval_is_that_of_the_mixture():
    forecast = told(kernel_families(1), np.array([[0], [0.3], [0.5], [1]]), [0, 2, 1, 4]).predict([0.8])
    rng = np.random.default_rng(0)
    which = rng.choice(5, 200_000, p=np.exp(forecast.log_weights))
    draws = rng.normal(forecast.mean[which, 0], forecast.sd[which, 0])
    assert np.ravel(forecast.interval()) == pytest.approx(np.quantile(draws, [0.025, 0.975]), abs=0.05)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Family("f", "cubic"), "Unknown kernel family 'cubic'. Choose one of: linear"),
        (lambda: input_families("abcdefg"), "inputs in question is 7. .* from 1 to 6"),
        (lambda: Study([Family("f", "periodic")], np.eye(2)), "periodic family 'f' takes one input"),
        (
            lambda: Study([Family("f"), Hypothesis("h", RBF(), noise=1)], [0, 1]),
            "cannot be compared .* Use families alone",
        ),
    ],
)
def test_bad_arguments(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_version_1_study_of_families_opens():
    study = Study.from_json((SAMPLES / "families-v1.json").read_bytes())
    assert (list(study.hypotheses), study.labels, study.coarse) == (input_families("ab"), True, True)
    assert study.available.tolist() == [True, False, True, False]


@pytest.mark.parametrize("rows", [6, 15, 40])
@pytest.mark.slow
def test_the_coarse_integral_serves_the_inputs_question(rows):
    rng = np.random.default_rng(rows)
    x = rng.random((rows, 5))
    y = np.sin(4 * x[:, 0]) + 0.3 * x[:, 1] + 0.05 * rng.standard_normal(rows)
    study = told(input_families("abcde"), x, y, rng.random((40, 5)), coarse=True)
    forecast = study.predict()
    exact = criteria.information_gain(forecast.log_weights, forecast.mean, forecast.sd)
    assert np.abs(study.scores("entropy") - exact).max() <= 0.01 * exact.max()


def test_the_latent_covariance_is_that_of_a_regression_on_the_sites():
    rng = np.random.default_rng(0)
    x, at = rng.random((15, 1)), rng.random((4, 1))
    y = (x[:, 0] + 0.2 * rng.standard_normal(15) > 0.5) * 1.0
    fit = ProbitLikelihood(x, y).condition(members.Stationary("squared-exponential", np.array([4.0])))
    theirs = [
        GaussianProcessRegressor(
            amplitude**2 * RBF(0.25) + 1.0, alpha=sites.sqrt_precision**-2, optimizer=None
        )
        .fit(x, y)
        .predict(at, return_cov=True)[1]
        for amplitude, sites in zip(AMPLITUDES, fit.sites, strict=True)
    ]
    np.testing.assert_allclose(fit.between(at, at), np.average(theirs, 0, fit.weights), atol=1e-8)
    for rows in (1, 15):
        posterior = told([Family("f")], x[:rows], y[:rows], x, task="classification").posteriors[0]
        assert posterior.between(at, at[:2]).shape == (4, 2)
