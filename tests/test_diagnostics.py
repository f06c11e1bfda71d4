"""Adequacy and lack of fit: against real refits and SciPy's tests, and on tables whose residuals are built by hand."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import integrate, optimize, stats
from scipy.special import expit, softmax
from sklearn.dummy import DummyRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.metrics import r2_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from amsel import Formula, Hypothesis, Study, adequacy, diagnostics, input_families


@dataclass(frozen=True)
class KnownLine:
    """slope · x + level, with a noise sd of 1. It learns nothing, so that leaving a value out changes nothing."""

    slope: float
    level: float = 0.0
    name: str = "known line"
    prior: float = 1.0

    def condition(self, x, y):
        return SimpleNamespace(
            log_evidence=0.0, predict=lambda at: (self.slope * at[:, 0] + self.level, 0.0, 1.0)
        )


@dataclass(frozen=True)
class WithoutClosedForm:
    """A hypothesis as a user might write it, which must be refitted to leave a value out."""

    hypothesis: Hypothesis
    name: str
    prior: float = 1.0

    def condition(self, x, y):
        posterior = self.hypothesis.condition(x, y)
        return SimpleNamespace(log_evidence=posterior.log_evidence, predict=posterior.predict)


def told(hypotheses, x, y, **options):
    return Study(hypotheses, x, **options).tell_many(x, y)


def alternating(count):
    return (-1.0) ** np.arange(count)


# Leave-one-out predictions


@pytest.mark.parametrize("closed_form", [True, False])
def test_left_out_predictions_are_those_of_real_refits_with_new_weights(closed_form):
    rng = np.random.default_rng(0)
    x = rng.random((9, 1))
    y = np.sin(6 * x[:, 0]) + 0.2 * rng.standard_normal(9)
    scales = (0.05, 0.15, 0.4)
    refits = []
    for rest, one in LeaveOneOut().split(x):
        models = [GaussianProcessRegressor(RBF(scale), alpha=0.2**2, optimizer=None) for scale in scales]
        weights = softmax([model.fit(x[rest], y[rest]).log_marginal_likelihood() for model in models])
        mean, sd = np.squeeze([model.predict(x[one], return_std=True) for model in models]).T
        refits.append([weights @ mean, weights @ stats.norm.cdf(y[one], mean, np.hypot(sd, 0.2))])

    hypotheses = [Hypothesis(str(scale), RBF(scale), noise=0.2) for scale in scales]
    study = told(hypotheses if closed_form else [WithoutClosedForm(h, h.name) for h in hypotheses], x, y)
    assert study.probabilities.min() < 0.05, "an unlikely hypothesis must count too"
    assert np.transpose(diagnostics.left_out(study)) == pytest.approx(np.array(refits))


def test_adequacy_takes_three_values_that_differ():
    def fit(*y):
        return adequacy(told([KnownLine(1)], np.arange(len(y)), y))

    assert (fit(0, 1), fit(1, 1, 1), fit(0, 1, 2).count) == (None, None, 3)


# Beating the mean


def test_predictions_beat_the_mean_if_a_paired_t_statistic_exceeds_1():
    x = np.linspace(-1, 1, 12)
    statistics = []
    for seed in range(30):
        y = 0.6 * x + np.random.default_rng(seed).standard_normal(12)
        of_others = cross_val_predict(DummyRegressor(), x[:, None], y, cv=LeaveOneOut())
        t = stats.ttest_rel((y - of_others) ** 2, (y - 0.6 * x) ** 2).statistic
        fit = adequacy(told([KnownLine(0.6)], x, y))
        assert fit.explained == pytest.approx(r2_score(y, 0.6 * x))
        if fit.explained > 0:
            assert fit.beats_mean == (t > 1), seed
            statistics.append(t)
    assert np.histogram(statistics, [0, 1, 2])[0].all(), "the tables must lie on both sides of the limit"


def test_predictions_that_explain_nothing_do_not_beat_the_mean():
    """The mean of the others is 1/7 farther from each value than 0 is, so this line does do better than that."""
    fit = adequacy(told([KnownLine(0, level=0.01)], np.arange(8.0), alternating(8)))
    assert (fit.beats_mean, fit.adequate, "no better than the mean" in str(fit)) == (False, False, True)


@pytest.mark.parametrize(("formula", "adequate"), [("c", True), ("c + 0.001 * a", False)])
def test_only_a_formula_with_no_input_need_not_beat_the_mean(formula, adequate):
    x = {"a": np.arange(8.0), "b": np.arange(8.0) % 3}
    fit = adequacy(told([Formula("f", formula, {"c": (-5, 5)}, noise=1)], x, alternating(8)))
    assert (fit.beats_mean, fit.adequate) == (False, adequate)


# Coverage and heteroscedasticity


@pytest.mark.parametrize(("misses", "covers"), [(11, True), (12, False)])
def test_too_many_values_outside_their_intervals(misses, covers):
    """Of 100 values, 11 or more miss a 95% interval with a chance of 1.1%, and 12 or more with 0.4%."""
    x = np.arange(100.0)
    errors = 1.95 * alternating(100)
    errors[::8][:misses] = 1.97
    fit = adequacy(told([KnownLine(1)], x, x + errors))
    assert (fit.covered, fit.covers, fit.adequate) == (100 - misses, covers, covers)


def test_a_label_is_a_miss_if_it_had_under_5_percent_and_labels_are_never_heteroscedastic():
    x = stats.norm.ppf(np.linspace(0.5, 0.99, 50))  # class 1 has the chances 50%, 51%, …, 99%
    y = np.ones(50)
    y[[0, 44, 46]] = 0  # these had 50%, 6% and 4%
    fit = adequacy(told([KnownLine(1)], x, y, task="classification"))
    assert (fit.covered, fit.heteroscedastic_along) == (49, None)


@pytest.mark.parametrize(
    ("per_quarter", "ratio", "inputs", "found"),
    [
        (12, 3.5, "a", "a"),
        (12, 2.5, "a", None),  # significant, but too small to matter
        (6, 3.5, "a", None),  # Kruskal and Wallis's p is 0.004
        (8, 3.5, "a", "a"),  # p is 0.0006, which is under 0.001
        (8, 3.5, "ab", None),  # but not under half of it
    ],
)
def test_errors_that_are_larger_in_one_quarter_of_an_input(per_quarter, ratio, inputs, found):
    sizes = np.outer([1, 1, 1, ratio], np.linspace(0.4, 0.5, per_quarter)).ravel()
    a = np.arange(4.0 * per_quarter)
    x = {name: a if name == "a" else np.zeros(len(a)) for name in inputs}
    fit = adequacy(told([KnownLine(1)], x, a + sizes * alternating(len(a))))
    assert (fit.heteroscedastic_along, fit.adequate) == (found, found is None)


# Lack of fit


def lacks_fit_along(x, residuals):
    """Under a formula with no unknown, which leaves exactly these residuals."""
    return adequacy(told([Formula("zero", "0 * a", noise=1)], x, residuals)).lacks_fit_along


def residuals_with_odds(odds):
    """A wave in noise, just high enough for "Which inputs matter?" to give its input these odds."""
    a = np.arange(20.0)
    noise = np.random.default_rng(0).standard_normal(20)

    def excess(height):
        without, with_input = told(input_families("a"), a, height * np.sin(a / 3) + noise).log_evidence
        return with_input - without - np.log(odds)

    return a, optimize.brentq(excess, 0, 5, xtol=0.01) * np.sin(a / 3) + noise


@pytest.mark.parametrize(("odds", "found"), [(15, ()), (27, ("a",))])
def test_residuals_must_follow_an_input_by_20_to_1(odds, found):
    a, residuals = residuals_with_odds(odds)
    assert lacks_fit_along({"a": a}, residuals) == found


@pytest.mark.parametrize(("odds", "found"), [(70, False), (600, True)])
def test_the_strongest_6_of_60_inputs_need_ten_times_the_odds(odds, found):
    a, residuals = residuals_with_odds(odds)
    x = {"a": a} | {f"idle{i}": np.zeros(20) for i in range(59)}
    assert ("a" in lacks_fit_along(x, residuals)) == found


def test_a_bend_along_the_last_of_many_inputs_is_found():
    rng = np.random.default_rng(0)
    x = {name: rng.random(24) for name in "abcdefghi"} | {"last": np.linspace(-1, 1, 24)}
    assert lacks_fit_along(x, 9 * x["last"] ** 2 - 3 + 0.3 * rng.standard_normal(24)) == ("last",)


@pytest.mark.parametrize(("size", "found"), [(0.45, ()), (0.55, ("a",))])
def test_residuals_under_half_the_noise_pass_whatever_their_shape(size, found):
    a = np.arange(20.0)
    assert lacks_fit_along({"a": a}, size * stats.zscore(np.sin(a / 3))) == found


def test_a_wave_among_the_lowest_doses_of_a_dilution_series_is_found():
    step = np.arange(24.0)
    wave = 3 * np.sin(np.pi * step / 6) * (step < 12)
    assert lacks_fit_along({"a": 10**step}, wave + 0.3 * alternating(24)) == ("a",)


def test_only_the_leading_formula_is_judged():
    x = np.linspace(0, 3, 16)
    wrong = Formula("wrong", "3 * x", noise=0.1)
    right = Formula("right", "x^2", noise=0.1)
    y = x**2 + 0.1 * alternating(16)
    assert not adequacy(told([wrong], x, y)).adequate
    assert adequacy(told([wrong, right], x, y)).adequate


@pytest.mark.parametrize(("dip", "found"), [(0, ()), (0.7, ("x",))])
def test_labels_lack_fit_where_their_chance_dips(dip, found):
    x = np.linspace(-4, 8, 120)
    y = np.random.default_rng(0).random(120) < expit(x) - dip * (np.abs(x - 5) < 1.5)
    study = told([Formula("logistic", "1 / (1 + exp(-x))")], {"x": x}, y, task="classification")
    assert adequacy(study).lacks_fit_along == found


# Replicates that the curve misses

PLACES = np.repeat(np.arange(8.0), 4)
SCATTER = np.tile([-1.5, -0.5, 0.5, 1.5], 8)


def replicates_lack_fit(x, y, formula="10 * x", **ranges):
    return bool(adequacy(told([Formula("f", formula, ranges, noise=1)], x, y)).lacks_fit_along)


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize(("odds", "found"), [(120, False), (210, True)])
def test_replicates_need_20_to_1_for_each_place_to_have_a_mean_of_their_own(side, odds, found):
    """At 8 places that is 160 to 1. Their own mean is uniform over the values' range, and integrated numerically."""
    on_line = 10 * PLACES + SCATTER

    def excess(shift):
        def likelihood(mean):
            return stats.norm.pdf(SCATTER[:4] + shift, mean).prod()

        own_mean = integrate.quad(likelihood, shift - 5, shift + 5)[0] / np.ptp(on_line)
        return own_mean / likelihood(0) - odds

    shift = side * optimize.brentq(excess, 0, 4, xtol=1e-3)
    assert replicates_lack_fit(PLACES, on_line + shift * (PLACES == 3)) == found


def test_one_stray_value_is_no_group_of_replicates():
    assert not replicates_lack_fit(np.r_[PLACES, 3.5], np.r_[10 * PLACES + SCATTER, 35 + 5])


@pytest.mark.parametrize(("places", "found"), [(3, False), (4, True)])
def test_replicates_are_judged_only_if_the_other_places_test_the_curve(places, found):
    """A line passes through any two places, so of three it cannot tell which one is off."""
    x = np.repeat(np.arange(places), 2)
    y = 10 * x + 1.5 * alternating(len(x)) + 5 * (x == 1)
    assert replicates_lack_fit(x, y, "a + b * x", a=(-50, 50), b=(-50, 50)) == found
