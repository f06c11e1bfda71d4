import numpy as np
import pytest
from scipy.special import logsumexp
from sklearn.gaussian_process.kernels import RBF

from amsel import Family, Study, kernel_families
from amsel.families import members, periods
from amsel.families.gaussian_likelihood import GaussianLikelihood
from tests.families.test_families import told
from tests.support import shared

FAMILIES = kernel_families(1, sums=True)


@pytest.mark.slow
def test_carbon_dioxide_is_a_trend_plus_a_year():
    table = np.loadtxt(shared("co2_mm_mlo.txt"))
    table = table[table[:, 3] > 0]
    study = told(FAMILIES, table[:, [2]], table[:, 3])
    assert study.probabilities[-1] > 0.99
    assert study.posteriors[-1].period == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize(("slope", "winner"), [(0, "periodic"), (0.01, "linear + periodic")])
def test_a_week_is_found_in_two_years_of_days(slope, winner):
    x = np.arange(730.0)
    y = slope * x + np.sin(2 * np.pi * x / 7) + 0.3 * np.random.default_rng(0).standard_normal(730)
    assert Family("f", winner).condition(x[:, None], y).period == pytest.approx(7, abs=0.01)


def test_the_longest_alias_is_the_period_in_any_unit_and_order():
    rng, x = np.random.default_rng(0), np.arange(21.0)[:, None]
    y = np.sin(2 * np.pi * x[:, 0] / 5) + 0.1 * rng.standard_normal(21)
    plain, changed = told(FAMILIES, x, y), told(FAMILIES, 7 - 60 * x[::-1], 3 - 1e3 * y[::-1])
    assert [each.period for each in plain.posteriors] == [None] * 4 + [pytest.approx(5, abs=0.1)] * 3
    assert changed.posteriors[-1].period == pytest.approx(60 * plain.posteriors[-1].period)
    np.testing.assert_allclose(changed.probabilities, plain.probabilities, atol=1e-4)
    assert Study.from_json(plain.to_json()) == plain


@pytest.mark.parametrize("season", [0, 0.3])
def test_the_peaks_agree_with_a_dense_grid(season):
    rng = np.random.default_rng(0)
    x = rng.random((30, 1))
    y = 2 * x[:, 0] + season * np.sin(40 * x[:, 0]) + 0.1 * rng.standard_normal(30)
    log_evidence, line = GaussianLikelihood(x, y).log_marginal_likelihood, members.linear([0])
    every = [
        log_evidence(members.trend_plus_season(line, members.periodic(0, cycles, 1.0), share))
        for share in periods.AMPLITUDE_RATIOS
        for cycles in np.geomspace(1.5, 50, 1000)
    ]
    ours = logsumexp(periods.with_trend(False, 0, x, y, log_evidence)[1])
    assert ours == pytest.approx(logsumexp(every) - np.log(len(every)), abs=0.5)


@pytest.mark.parametrize("scale", periods.TREND_LENGTH_SCALES)
def test_the_smooth_trend_is_the_squared_exponential(scale):
    x = np.linspace(0, 1, 40)[:, None]
    np.testing.assert_allclose(members.smooth(0, scale, 1).between(x, x), RBF(scale)(x), atol=1e-4)


@pytest.mark.parametrize("truth", [lambda x: x, lambda x: x / (x + 0.1), lambda x: x > 0.4, lambda x: 0 * x])
@pytest.mark.slow
def test_data_with_no_period_get_no_verdict_for_one(truth):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        x = rng.random((25, 1))
        y = truth(x[:, 0]) + 0.05 * rng.standard_normal(25)
        assert told(FAMILIES, x, y).probabilities[5:].sum() < 0.8


@pytest.mark.parametrize("ratio", periods.AMPLITUDE_RATIOS)
def test_a_trend_plus_a_season_has_unit_variance(ratio):
    member = members.trend_plus_season(members.smooth(0, 0.3, 1), members.periodic(0, 4, 1.0), ratio)
    assert member.diagonal(np.linspace(0, 1, 5)[:, None]) == pytest.approx(1)


@pytest.mark.parametrize("task", ["regression", pytest.param("classification", marks=pytest.mark.slow)])
@pytest.mark.parametrize("x", [[0, 0, 0, 0], [0, 1, 0, 1], [0, 0.5, 0.51, 9]])
def test_few_distinct_points(x, task):
    study = told(FAMILIES, np.array(x)[:, None], [0, 1, 1, 0], np.linspace(0, 1, 5), task=task)
    assert np.isfinite(study.scores("entropy")).all()


@pytest.mark.parametrize("rows", [12, 20, 30])
def test_a_single_peak_on_even_steps_is_no_fast_oscillation(rows):
    x = np.arange(rows, dtype=float)
    y = 10 * np.exp(-0.5 * ((x / x[-1] - 0.55) / 0.12) ** 2) + np.random.default_rng(0).normal(0, 0.2, rows)
    study = Study(FAMILIES, x).tell_many(x, y)
    assert study.summary().loc["periodic", "probability"] < 0.5
    assert study.posteriors[4].period >= 2


def test_a_period_that_other_candidates_could_show_stays_in_play():
    x = np.arange(12.0)
    study = Study([Family("f", "periodic")], np.linspace(0, 11, 201)).tell_many(
        x, np.sin(2 * np.pi * x / 1.1)
    )
    assert study.posteriors[0].period < 2
