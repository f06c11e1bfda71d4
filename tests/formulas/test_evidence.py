"""Evidences, their errors and the parameters, against values that were computed in other ways."""

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import logsumexp

from amsel import Formula, Study, diagnostics
from tests.formulas.cases import nist_study
from tests.support import reference, shared

BROAD, NARROW, NIST = map(reference, ("formulas", "narrow", "nist"))
ROUNDING = 0.005  # of the references
TWO_DECAYS = "a * exp(-k * x) + b * exp(-l * x)"
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 5))]
RATES = dict.fromkeys("kl", (0.01, 10, "log"))


def solved(case, seed=0):
    x, y = (
        np.loadtxt(shared("Misra1a.dat"), skiprows=60).T[::-1] if "data" in case else (case["x"], case["y"])
    )
    rivals = [Formula(h["name"], h["formula"], h["parameters"], case["noise"]) for h in case["hypotheses"]]
    return Study(rivals, x, case["task"], seed=seed).tell_many(x, y)


def fitted(text, ranges, x, y, seed=0, **noise):
    return Study([Formula("f", text, ranges, **noise)], x, seed=seed).tell_many(x, y)


def noisy(y, sd):
    return y + sd * np.random.default_rng(0).standard_normal(len(y))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("case", BROAD + NARROW, ids=lambda case: case["name"])
def test_evidences_agree_with_the_references_within_their_errors(case, seed):
    found = solved(case, seed).summary()
    miss = np.abs(found["log_evidence"] - [h["log_evidence"] for h in case["hypotheses"]])
    assert (miss < 0.1).all()
    assert (miss < 2.5 * found["error"] + ROUNDING).all()
    assert found["error"].between(0, 0.1, "right").all()
    if case in BROAD:
        assert found["probability"].tolist() == pytest.approx(
            [h["probability"] for h in case["hypotheses"]], abs=0.025
        )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("case", NIST, ids=lambda case: case["file"])
def test_nists_certified_fits_are_found_with_no_starting_values(case, seed):
    study = nist_study(case, seed)
    assert study.log_evidence[0] >= case["at_least"]
    assert 1 / 1.5 < study.parameters("f").loc["noise", "median"] / case["certified_noise"] < 1.5


def test_parameters_agree_with_nists_certified_values():
    found = solved(BROAD[-1]).parameters("Misra1a")
    for name, value, sd in (("b1", 238.94212918, 2.7070075241), ("b2", 5.5015643181e-4, 7.2668688436e-6)):
        assert found.loc[name, "median"] == pytest.approx(value, abs=0.1 * sd)
        width = found.loc[name, "high"] - found.loc[name, "low"]
        assert width == pytest.approx(2 * stats.t(12).ppf(0.975) * sd, rel=0.08)
    assert not found["piles_up"].any()


@pytest.mark.parametrize(
    ("sd", "offset"), [(0.05, 0), (1e-4, 0), (0.05, 30)], ids=["broad", "precise", "far tail"]
)
def test_eight_parameters_with_no_bounds_agree_with_the_closed_form_of_a_linear_model(sd, offset):
    x = np.linspace(-1, 1, 30)
    design, y = np.vander(x, 8, increasing=True), offset + np.sin(3 * x)
    text = " + ".join(f"a{i} * x^{i}" for i in range(8))
    study = fitted(text, {f"a{i}": stats.norm(0, 2) for i in range(8)}, x, y, noise=sd)
    covariance = 4 * design @ design.T + sd**2 * np.eye(30)
    exact = -(y @ np.linalg.solve(covariance, y) + np.linalg.slogdet(2 * np.pi * covariance)[1]) / 2
    assert study.log_evidence[0] == pytest.approx(exact, abs=0.1)
    assert study.predict().average == pytest.approx(
        4 * design @ design.T @ np.linalg.solve(covariance, y), abs=0.01
    )


@pytest.mark.parametrize("sd", [pytest.param(1, marks=pytest.mark.slow), 0.01])
def test_a_term_to_spare_leaves_ridges_that_cross_and_an_error_that_says_so(sd):
    """The amplitudes are integrated exactly, and the rates on a grid that is finest at the true one."""
    x = np.linspace(0, 8, 20)
    y = noisy(80 * np.exp(-0.7 * x), sd)
    edges = np.log(0.7) + 1e-5 * np.sinh(np.linspace(*np.arcsinh(1e5 * np.log([0.01 / 0.7, 10 / 0.7])), 401))
    widths, terms = (
        np.diff(edges) / np.log(1000),
        100 / sd * np.exp(-np.outer(np.exp(edges[1:] + edges[:-1]) ** 0.5, x)),
    )
    rows = np.zeros((400, 400, 22, 3))
    rows[:, :, :20, 0], rows[:, :, :20, 1], rows[:, :, :20, 2], rows[:, :, 20:, :2] = (
        terms[:, None],
        terms,
        y / sd,
        np.eye(2),
    )
    first, second, rest = np.abs(np.linalg.qr(rows, "r").diagonal(axis1=2, axis2=3)).T
    exact = logsumexp(-(rest**2) / 2, b=np.outer(widths, widths) / first / second) + 20 * stats.norm(
        0, sd
    ).logpdf(0)
    ranges = RATES | dict.fromkeys("ab", stats.norm(0, 100))
    found = [fitted(TWO_DECAYS, ranges, x, y, seed, noise=sd).summary().iloc[0] for seed in range(3)]
    assert all(abs(each["log_evidence"] - exact) < min(3 * each["error"], 0.7) for each in found)


def test_every_alias_of_a_wave_counts_and_one_is_shown():
    x, w = np.arange(12) / 4, np.linspace(1, 100, 200_001)
    y = noisy(np.sin(3.3 * x), 0.02)
    exact = logsumexp(stats.norm.logpdf(y, np.sin(np.outer(w, x)), 0.02).sum(axis=1)) - np.log(len(w))
    study = fitted("sin(w * x)", {"w": (1, 100)}, x, y, noise=0.02)
    shown = study.parameters("f").loc["w"]
    assert study.log_evidence[0] == pytest.approx(exact, abs=0.05)
    assert np.sin(np.outer(shown[["median", "low", "high"]].astype(float), x)) == pytest.approx(
        np.tile(y, (3, 1)), abs=0.1
    )
    assert shown["remark"] == "one of several solutions"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("sd", [0.02, 2])
def test_twins_count_twice_and_one_of_them_is_shown(sd, seed):
    x = np.geomspace(0.05, 30, 30)
    y, amplitudes = noisy(60 * np.exp(-2 * x) + 30 * np.exp(-0.1 * x), sd), dict.fromkeys("ab", (0, 200))
    both = fitted(TWO_DECAYS, amplitudes | RATES, x, y, seed, noise=sd)
    # A third of each rate's range, which holds one twin.
    one = fitted(
        TWO_DECAYS, amplitudes | {"k": (1, 10, "log"), "l": (0.03, 0.3, "log")}, x, y, seed, noise=sd
    )
    assert both.log_evidence[0] - one.log_evidence[0] == pytest.approx(np.log(2 / 9), abs=0.1)
    shown = both.parameters("f")["median"]
    assert sorted([(shown["a"], shown["k"]), (shown["b"], shown["l"])])[1] == pytest.approx((60, 2), rel=0.15)
    assert not both.parameters("f")["remark"].any()


def test_parameters_that_act_only_together_or_not_at_all_get_no_estimate():
    x = np.linspace(1, 5, 10)
    found = fitted(
        "a * b * x + c + exp(-d * x)",
        {"a": (0.5, 9), "b": (0.5, 9), "c": (-9, 9), "d": (20, 90)},
        x,
        noisy(6 * x, 0.1),
        noise=0.1,
    ).parameters("f")
    assert found["determined"].to_dict() == {"a": False, "b": False, "c": True, "d": False}
    assert found["remark"].tolist()[:2] == ["acts only together with b", "acts only together with a"]


def test_noise_that_grows_with_the_value_agrees_with_a_grid():
    x = np.geomspace(0.1, 100, 12)
    y = 3 * x + np.hypot(0.2, 0.3 * x) * np.random.default_rng(0).standard_normal(12)
    middles = (np.arange(80) + 0.5) / 80
    a, even, relative = np.meshgrid(2 + 2 * middles, 0.1 * 50**middles, 0.01 * 100**middles, sparse=True)
    variance = even[..., None] ** 2 + (relative * a)[..., None] ** 2 * x**2
    grid = stats.norm.logpdf(y, a[..., None] * x, np.sqrt(variance)).sum(axis=-1)
    study = fitted("a * x", {"a": (2, 4)}, x, y, noise=(0.1, 5), relative_noise=(0.01, 1))
    assert study.log_evidence[0] == pytest.approx(logsumexp(grid) - np.log(grid.size), abs=0.05)
    forecast, weights = study.predict(), np.exp(grid - logsumexp(grid))
    assert (forecast.sd**2 - forecast.function_sd**2)[0] == pytest.approx(
        np.tensordot(weights, variance, 3), rel=0.15
    )
    assert Study.from_json(study.to_json()) == study


def test_a_left_out_value_is_really_left_out():
    """The last value alone decides the slope. Least squares on the others gives Student's t for each."""
    x = np.r_[np.linspace(0, 1, 7), 30]
    y = noisy(1 + 2 * x, 0.3) + 9 * (x == 30)
    study = fitted("a + b * x", dict.fromkeys("ab", (-50, 50)), x, y, noise=(0.001, 100))
    expected, quantiles = diagnostics.left_out(study)
    for i in range(8):
        (a, b), covariance = optimize.curve_fit(lambda x, a, b: a + b * x, np.delete(x, i), np.delete(y, i))
        variance = (np.delete(y - a - b * x, i) ** 2).sum() / 5 + [1, x[i]] @ covariance @ [1, x[i]]
        predictive = stats.t(5, a + b * x[i], np.sqrt(variance))
        assert predictive.cdf([expected[i], y[i]]) == pytest.approx([0.5, quantiles[i]], abs=0.06)


def test_an_undefined_formula_says_so_and_has_no_estimates():
    study = Study(
        [Formula("root", "a * sqrt(x)", {"a": (0, 2)}, 1), Formula("line", "x", noise=1)], [-1, 1]
    ).tell(-1, 0)
    assert study.probabilities.tolist() == [0, 1]
    with pytest.raises(ValueError, match="undefined at the measured points"):
        study.parameters("root")
