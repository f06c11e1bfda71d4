"""Occam's razor: log evidence = fit − complexity. Each reference finds the fit and the KL divergence on its own."""

from itertools import product

import numpy as np
import pytest
from scipy.special import log_ndtr, logsumexp, softmax
from scipy.stats import norm
from sklearn.gaussian_process.kernels import RBF, Matern

from amsel import Family, Formula, Hypothesis, Study, input_families, kernel_families
from amsel.families import ard, members
from amsel.families.gaussian_likelihood import GaussianLikelihood
from amsel.families.probit_likelihood import AMPLITUDES, ProbitLikelihood

UNIT = np.linspace(0, 1, 11)


def split(hypothesis, x, y, task="regression"):
    study = Study([hypothesis], x, task).tell_many(x, y)
    return study.fits.item(), study.complexities.item()


def by_importance_sampling(log_likelihoods):
    """The fit and the KL divergence, from points that are equally likely under the prior."""
    log_posterior = log_likelihoods - logsumexp(log_likelihoods)
    posterior = np.exp(log_posterior)
    return posterior @ log_likelihoods, posterior @ (log_posterior + np.log(len(posterior)))


def midpoints(low, high, count):
    return low + (high - low) * (np.arange(count) + 0.5) / count


def root_of(gram):
    """R with R Rᵀ = gram, and a column for each direction in which the function can vary."""
    values, vectors = np.linalg.eigh(gram)
    kept = values > 1e-12 * values.max(initial=0)
    return vectors[:, kept] * np.sqrt(values[kept])


def linear_model(design, y, noise):
    """For y = design · w + noise with w ~ N(0, I): the fit by drawing w, and the KL divergence of two Gaussians."""
    size = design.shape[1]
    covariance = np.linalg.inv(np.eye(size) + design.T @ design / noise**2)
    mean = covariance @ design.T @ y / noise**2
    normals = np.random.default_rng(0).standard_normal((100_000, size))
    draws = mean + normals @ np.linalg.cholesky(covariance).T
    fit = norm.logpdf(y, draws @ design.T, noise).sum(axis=1).mean()
    return fit, (np.trace(covariance) + mean @ mean - size - np.linalg.slogdet(covariance)[1]) / 2


def probit_log_likelihoods(gram, y, count, rng):
    """Of `count` functions from the prior."""
    root = root_of(gram)
    functions = rng.standard_normal((count, root.shape[1])) @ root.T
    return log_ndtr(np.where(y, functions, -functions)).sum(axis=1)


# Fixed Gaussian processes


@pytest.mark.parametrize("noise", [2, 0.1, 1e-5])
@pytest.mark.parametrize("x", [[0.3], [0, 0.2, 0.5, 0.6, 1], [0.2] * 6 + [0.7] * 3], ids=len)
def test_a_gaussian_process_agrees_with_draws_and_the_gaussian_kl(x, noise):
    x = np.array(x)
    y = np.sin(5 * x) + noise * np.random.default_rng(1).standard_normal(len(x))
    kernel = 2 * Matern(0.3, nu=1.5)
    fit, complexity = split(Hypothesis("h", kernel, noise), x, y)
    wanted_fit, wanted_complexity = linear_model(root_of(kernel(x[:, None])), y, noise)
    assert fit == pytest.approx(wanted_fit, abs=0.02)
    assert complexity == pytest.approx(wanted_complexity, abs=1e-3)


def test_a_noise_below_rounding_still_costs_about_half_a_nat_a_point():
    """The function is then known to within the noise at each point, so each squared residual is σ² on average."""
    study = Study([Hypothesis("h", RBF(0.1), 1e-12)], UNIT).tell_many(UNIT, np.sin(5 * UNIT))
    noise = np.sqrt(study.posteriors[0].predict(study.x)[2])
    assert study.fits.item() == pytest.approx(norm.logpdf(noise, 0, noise).sum(), abs=1e-3)


LABELS = {
    "one": ([0.5], [1]),
    "separable": ([0, 0.2, 0.4, 0.6, 0.8, 1], [0, 0, 0, 1, 1, 1]),
    "one astray": ([0, 0.1, 0.2, 0.3, 0.4, 0.9, 1], [1, 1, 0, 1, 1, 0, 0]),
    "repeated": ([0.2] * 8 + [0.8] * 4, [1] * 6 + [0] * 6),
}


@pytest.mark.parametrize("amplitude", [0.3, 3, 10])
@pytest.mark.parametrize("case", LABELS)
def test_a_classifier_agrees_with_importance_sampling(case, amplitude):
    x, y = map(np.array, LABELS[case])
    kernel = amplitude**2 * RBF(0.4)
    wanted = by_importance_sampling(
        probit_log_likelihoods(kernel(x[:, None]), y, 400_000, np.random.default_rng(0))
    )
    assert split(Hypothesis("h", kernel), x, y, "classification") == pytest.approx(wanted, abs=0.15)


@pytest.mark.parametrize("amplitude", [0.01, 1, 1000])
def test_one_label_is_exact_at_any_amplitude(amplitude):
    f = norm.ppf(midpoints(0, 1, 1_000_000), scale=amplitude)
    found = split(Hypothesis("h", amplitude**2 * RBF()), [0.5], [1], "classification")
    assert found == pytest.approx(by_importance_sampling(log_ndtr(f)), abs=1e-5)


# Formulas


def polynomial(degree, noise):
    text = " + ".join(["c0", *(f"c{power} * x^{power}" for power in range(1, degree + 1))])
    return Formula(f"degree {degree}", text, {f"c{power}": norm() for power in range(degree + 1)}, noise)


@pytest.mark.parametrize("noise", [0.3, 1e-4])
def test_nested_polynomials_agree_with_linear_algebra_and_the_larger_pays_more(noise):
    x = np.repeat(np.linspace(-2, 2, 7), 2)
    y = 0.5 - 0.8 * x + noise * np.random.default_rng(2).standard_normal(len(x))
    study = Study([polynomial(degree, noise) for degree in (1, 2, 4)], x).tell_many(x, y)
    fits, complexities = np.transpose([linear_model(np.vander(x, size), y, noise) for size in (2, 3, 5)])
    assert study.fits == pytest.approx(fits, abs=0.1)
    assert study.complexities == pytest.approx(complexities, abs=0.1)
    assert (np.diff(study.complexities) > 1).all()


def test_a_formula_with_unknown_noise_agrees_with_a_grid():
    x = np.array([0.05, 0.1, 0.1, 0.3, 0.6, 1, 2])
    y = 2 * x / (0.3 + x) + 0.15 * np.random.default_rng(3).standard_normal(len(x))
    formula = Formula("f", "V * x / (K + x)", {"V": (1, 4), "K": (0.05, 2, "log")}, noise=(0.03, 1))
    axes = midpoints(1, 4, 120), np.exp(midpoints(*np.log([0.05, 2]), 100)), np.geomspace(0.03, 1, 81)[1::2]
    v, k, noise = (each.reshape(-1, 1) for each in np.meshgrid(*axes))
    wanted = by_importance_sampling(norm.logpdf(y, v * x / (k + x), noise).sum(axis=1))
    assert split(formula, x, y) == pytest.approx(wanted, abs=0.1)


def test_a_formula_for_labels_agrees_with_a_grid():
    x = np.repeat(UNIT, 3)
    y = np.random.default_rng(4).random(len(x)) < x
    formula = Formula("f", "1 / (1 + exp(-k * (x - c)))", {"k": (0, 20), "c": (0, 1)})
    k, c = (each.reshape(-1, 1) for each in np.meshgrid(midpoints(0, 20, 200), midpoints(0, 1, 200)))
    wanted = by_importance_sampling(-np.logaddexp(0, np.where(y, -1, 1) * k * (x - c)).sum(axis=1))
    assert split(formula, x, y, "classification") == pytest.approx(wanted, abs=0.1)


def test_a_formula_pays_for_the_part_of_its_range_where_it_is_undefined():
    """The noise is so large that nothing else is learnt, and a quarter of the range remains."""
    found = split(Formula("f", "sqrt(a - x)", {"a": (0, 4)}, noise=1000), [3.0], [0.5])
    assert found == pytest.approx((norm.logpdf(0, scale=1000), np.log(4)), abs=0.1)


def test_a_formula_with_nothing_to_learn_has_no_complexity():
    y = np.sin(UNIT)
    fit, complexity = split(Formula("f", "a * x", {"a": 0.9}, noise=0.1), UNIT, y)
    assert (fit, complexity) == (pytest.approx(norm.logpdf(y, 0.9 * UNIT, 0.1).sum()), 0)


@pytest.mark.parametrize("a", [1, (1, 2)])
def test_an_undefined_formula_is_ruled_out_by_its_fit(a):
    study = Study([Formula("log", "log(a * x)", {"a": a}, 0.1), polynomial(1, 0.1)], UNIT).tell(-1, 0.5)
    row = study.summary().loc["log"]
    assert (row["fit"], row["complexity"], row["probability"]) == (row["log_evidence"], 0, 0)


# Families


def on_a_grid(grams, y):
    """The fit and the KL divergence of a family of numbers whose equally likely members have these `grams`.

    A grid over the member, λ, log s and μ gives their posterior. For draws from it, the function is drawn too, along
    the Gram matrix's eigenvectors, where its parts are independent. The flat priors have a density of 1.
    """
    rng = np.random.default_rng(0)
    log_ratios = np.arange(-18, 6.01, 0.5)
    log_ratio_prior = np.log(softmax(norm.logpdf(log_ratios, np.log(0.01), 4)))
    log_scales = np.log(y.std()) + np.arange(-5, 9, 0.25)
    steps = np.arange(-5, 5.1)
    values, vectors = np.linalg.eigh(grams)
    # Axes: member, λ, s, μ, eigenvector.
    rotated_y, rotated_ones = ((side @ vectors)[:, None, None, None] for side in (y, np.ones(len(y))))
    scale = np.exp(2 * log_scales)[:, None, None]
    signal = scale * values.clip(1e-14)[:, None, None, None]
    noise = scale * np.exp(log_ratios)[:, None, None, None]
    total = signal + noise
    # The grid of μ follows its peak, whose width varies by orders of magnitude.
    width = (rotated_ones**2 / total).sum(axis=-1, keepdims=True) ** -0.5
    peak = (rotated_ones * rotated_y / total).sum(axis=-1, keepdims=True) * width**2
    centred = rotated_y - (peak + width * steps[:, None]) * rotated_ones
    log_prior = log_ratio_prior[:, None, None] + np.log(0.25 * width[..., 0] / len(grams))
    log_joint = log_prior - (centred**2 / total + np.log(2 * np.pi * total)).sum(axis=-1) / 2
    log_posterior = log_joint - logsumexp(log_joint)

    cells = rng.choice(log_joint.size, 100_000, p=np.exp(log_posterior).ravel())
    at = np.unravel_index(cells, log_joint.shape)
    signal, noise, centred = (np.broadcast_to(each, centred.shape)[at] for each in (signal, noise, centred))
    mean = centred * signal / (signal + noise)
    sd = np.sqrt(signal * noise / (signal + noise))
    f = rng.normal(mean, sd)
    fit = norm.logpdf(centred, f, np.sqrt(noise)).sum(axis=1).mean()
    kl_of_function = (norm.logpdf(f, mean, sd) - norm.logpdf(f, 0, np.sqrt(signal))).sum(axis=1).mean()
    return fit, (log_posterior - log_prior)[at].mean() + kl_of_function


def wave(noise):
    """Two of the points are measured twice."""
    x = np.array([0, 0.15, 0.15, 0.4, 0.55, 0.8, 0.8, 1])[:, None]
    return x, 30 + 4 * np.sin(5 * x[:, 0]) + noise * np.random.default_rng(5).standard_normal(len(x))


def length_scales(count):
    """Equally likely under the prior of a family of one input."""
    return np.exp(midpoints(*np.log([0.004, 4]), count))


@pytest.mark.parametrize("noise", [1, 0.01])
def test_a_smooth_family_agrees_with_a_grid(noise):
    x, y = wave(noise)
    wanted = on_a_grid([Matern(scale, nu=1.5)(x) for scale in length_scales(20)], y)
    assert split(Family("f", "matern-32"), x, y) == pytest.approx(wanted, abs=0.1)


def test_the_linear_family_agrees_with_a_grid():
    x, y = wave(1)
    wanted = on_a_grid([12 * (x - 0.5) @ (x - 0.5).T], y)
    assert split(Family("f", "linear"), x, y) == pytest.approx(wanted, abs=0.03)


def test_families_with_separate_length_scales_agree_with_a_grid():
    rng = np.random.default_rng(6)
    x = np.vstack([[0, 0], [1, 1], rng.random((5, 2))])
    y = np.sin(3 * x[:, 0]) + 0.1 * rng.standard_normal(len(x))
    study = Study(input_families("ab"), x).tell_many(x, y)
    scales = ard.LENGTH_SCALES[1:]
    grams = {
        "(none)": [np.zeros((len(x), len(x)))],
        "a": [Matern(scale, nu=2.5)(x[:, :1]) for scale in scales],
        "a + b": [Matern(pair, nu=2.5)(x) for pair in product(scales, scales)],
    }
    for name, each in grams.items():
        found = study.summary().loc[name, ["fit", "complexity"]].tolist()
        assert found == pytest.approx(on_a_grid(each, y), abs=0.05)


def test_a_seasonal_member_agrees_with_a_grid():
    x, y = wave(0.3)
    member = members.trend_plus_season(members.linear([0]), members.periodic(0, 2.2, 1.0), 0.5)
    wanted = on_a_grid([member.between(x, x)], y)[0]
    assert GaussianLikelihood(x, y).expected_log_likelihood(member) == pytest.approx(wanted, abs=0.03)


@pytest.mark.parametrize("kernel", ["periodic", "linear + periodic", "smooth + periodic"])
def test_a_seasonal_family_counts_its_many_light_members(kernel):
    rng = np.random.default_rng(7)
    x = rng.random((12, 1))
    y = np.sin(20 * x[:, 0]) + 0.3 * rng.standard_normal(len(x))
    study = Study([Family("f", kernel)], x).tell_many(x, y)
    (posterior,) = study.posteriors
    every = [posterior.likelihood.expected_log_likelihood(each) for each in posterior.weighted.members]
    assert study.fits.item() == pytest.approx(softmax(posterior.weighted.log_weights) @ every, abs=0.03)


def test_a_change_of_unit_moves_every_familys_complexity_alike():
    x, y = wave(0.3)
    metres, millimetres = (Study(kernel_families(1), x).tell_many(x, each) for each in (y, 1000 * y - 7))
    assert millimetres.fits == pytest.approx(metres.fits - len(y) * np.log(1000))
    assert millimetres.complexities == pytest.approx(metres.complexities - np.log(1000))


@pytest.mark.parametrize("case", ["separable", "one astray"])
def test_a_family_for_labels_agrees_with_importance_sampling(case):
    x, y = map(np.array, LABELS[case])
    rng = np.random.default_rng(0)
    grams = [a**2 * RBF(scale)(x[:, None]) + 1 for a, scale in product(AMPLITUDES, length_scales(30))]
    wanted = by_importance_sampling(
        np.concatenate([probit_log_likelihoods(gram, y, 10_000, rng) for gram in grams])
    )
    assert split(Family("f"), x, y, "classification") == pytest.approx(wanted, abs=0.1)


def test_a_line_through_many_labels_agrees_with_a_grid():
    """With so many, EP starts from another amplitude's sites."""
    rng = np.random.default_rng(8)
    x = np.linspace(0, 1, 150)
    y = 4 * (x - 0.4) + rng.standard_normal(len(x)) > 0
    normals = norm.ppf(midpoints(0, 1, 200))
    offset, slope = (each.reshape(-1, 1) for each in np.meshgrid(normals, normals))
    lines = (offset + a * slope * np.sqrt(12) * (x - 0.5) for a in AMPLITUDES)
    wanted = by_importance_sampling(np.concatenate([log_ndtr(np.where(y, f, -f)).sum(axis=1) for f in lines]))
    assert split(Family("f", "linear"), x, y, "classification") == pytest.approx(wanted, abs=0.1)


@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize("y", [[0, 1], [1, 1, 1, 1]])
def test_families_have_neither_until_the_observations_count(task, y):
    study = Study(kernel_families(1), UNIT, task).tell_many(UNIT[: len(y)], y)
    assert not study.summary()[["fit", "complexity", "log_evidence"]].to_numpy().any()


# The study


@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize(
    "hypothesis",
    [Hypothesis("h", RBF(), 0.1), Formula("f", "a * x", {"a": (0, 1)}, (0.1, 1)), Family("f")],
    ids=lambda each: type(each).__name__,
)
def test_both_are_zero_with_no_data(hypothesis, task):
    study = Study([hypothesis], UNIT, task)
    assert (study.fits.tolist(), study.complexities.tolist()) == ([0], [0])


def test_a_hypothesis_of_ones_own_may_offer_its_fit():
    class Silent:
        name, prior, log_evidence = "silent", 1.0, -3.0

        def condition(self, x, y):
            return self

    class Offering(Silent):
        name, expected_log_likelihood = "offering", -1.0

    summary = Study([Silent(), Offering()], UNIT).tell(0, 1).summary()
    np.testing.assert_array_equal(summary[["fit", "complexity"]], [[np.nan, np.nan], [-1, 2]])


@pytest.mark.parametrize(
    ("task", "likelihood"), [("regression", GaussianLikelihood), ("classification", ProbitLikelihood)]
)
def test_a_step_does_not_compute_a_familys_fit(task, likelihood, monkeypatch):
    monkeypatch.delattr(likelihood, "expected_log_likelihood")
    study = Study(kernel_families(1)[:2], UNIT, task).tell_many(UNIT[:4], [0, 1, 1, 0])
    assert study.tell(study.ask(), 1).probabilities.sum() == pytest.approx(1)
