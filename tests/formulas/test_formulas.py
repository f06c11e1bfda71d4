import math

import numpy as np
import pytest
from scipy import integrate, stats
from sklearn.gaussian_process.kernels import RBF

import amsel
from amsel import Formula, Hypothesis, Study
from amsel.advisor.catalogue import CATALOGUE, Extent
from amsel.figures import latex, parameters, style
from amsel.formulas import expressions, marginals, priors
from amsel.strategies import usable
from tests.formulas.cases import GRID, RATE_LAWS, rate_laws, trial


def test_undefined_values_have_no_likelihood():
    study = Study(
        [Formula("root", "sqrt(x - c)", {"c": (0, 2)}, 0.2), Formula("log", "log(x)", noise=0.2)], [0, 1, 3]
    ).tell(1, 0.3)
    exact = integrate.quad(lambda c: stats.norm(math.sqrt(1 - c), 0.2).pdf(0.3) / 2, 0, 1)[0]
    assert study.log_evidence[0] == pytest.approx(np.log(exact), abs=0.05)
    assert np.isfinite(study.scores()).all()


def test_the_numbers_do_not_depend_on_the_way_there():
    x, y, blank = [0.1, 1.0, 0.02], [90, 160, 30], Study(rate_laws(), GRID)
    direct = blank.tell_many(x, y)
    other = Study(rate_laws(), GRID).tell(0.5, 1).undo().tell_many(x[::-1], y[::-1])
    assert direct.log_evidence.tolist() == other.log_evidence.tolist()
    assert Study.from_json(direct.to_json()).log_evidence.tolist() == direct.log_evidence.tolist()


def test_distributions_are_saved_and_functions_are_refused():
    priors = {"a": stats.truncnorm(-np.inf, 2, scale=3), "b": stats.loguniform(1, 2), "c": 3}
    study = Study([Formula("f", "a + b * x + c", priors, (0.1, 1))], [0, 1])
    assert Study.from_json(study.to_json()) == study
    own = Study([Formula("f", lambda t, a: a * t, {"a": (0, 1)}, 0.1)], [0, 1]).tell(1, 0.5)
    assert own.parameters("f").loc["a", "median"] == pytest.approx(0.5, abs=0.01)
    with pytest.raises(ValueError, match="as text"):
        own.to_json()


@pytest.mark.parametrize("strategy", usable(False))
def test_every_strategy_asks_beside_a_kernel(strategy):
    study = Study([*rate_laws(), Hypothesis("none of these", 100**2 * RBF(0.5), 8)], GRID).tell(0.1, 80)
    assert len({query.index for query in study.ask_batch(3, strategy)}) == 3


def test_a_posterior_at_the_end_of_its_range_is_named():
    x = np.linspace(1, 2, 8)
    study = Study([Formula("line", "a * x + b", {"a": (0, 2), "b": (-9, 9)}, 0.1)], x).tell_many(x, 2.3 * x)
    assert study.parameters("line")["piles_up"].to_dict() == {"a": True, "b": False}


@pytest.mark.slow
def test_maxce_needs_fewer_queries_than_random_on_truths_from_the_priors():
    runs = amsel.compare(rate_laws(), GRID, ["maxce", "random"], runs=6, queries=8)
    assert set(runs["truth"]) <= set(RATE_LAWS)
    assert runs.query("query == 8").groupby("strategy")["entropy"].mean().idxmin() == "maxce"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x^2 / 4", 2.25),
        ("-x**2", -9),
        ("2^x^2", 512),
        ("2^-x * 8", 1),
        ("10 - x - 1", 6),
        ("y = 12 / x / 2", 2),
        ("x² × 2 − 1e1", 8),
        ("max(cos(pi), ln(1)) + lambda + `dose (mg)`", 12),
    ],
)
def test_expressions(text, value):
    tree = expressions.parse(text)
    assert tree.evaluate({"x": 3.0, "lambda": 5, "dose (mg)": 7}) == pytest.approx(value)
    assert (written := latex.latex(tree)).count("{") == written.count("}")


@pytest.mark.parametrize(
    ("text", "ranges", "message"),
    [
        ("2x", {}, "2▶x"),
        ("a (x)", {"a": 1}, "'a' is no function"),
        ("(x + 1", {}, "closing bracket"),
        ("x +", {}, "a number, a name"),
        ("x.real", {}, "x▶.real"),
        ("__import__('os')", {}, "no function"),
        ("(" * 99 + "x" + ")" * 99, {}, "deep"),
        ("+".join("x" * 99), {}, "deep"),
        ("x" * 2000, {}, "characters"),
        ("K * x", {}, "'K', which is no input and has no range"),
        ("x", {"K": (0, 1)}, "'K' has a range"),
        ("K * x", {"K": (1, 0)}, "lower end first"),
        ("K * x", {"K": (0, 1, "log")}, "above 0"),
        ("+".join("abcdefghi"), dict.fromkeys("abcdefghi", (0, 1)), "at most 8"),
    ],
)
def test_faults_are_pointed_at(text, ranges, message):
    with pytest.raises(ValueError, match=message):
        Study([Formula("f", text, ranges, 1)], [0, 1])


@pytest.mark.slow
def test_verdicts_and_intervals_are_calibrated():
    needed, wrong, covered = np.transpose([trial(seed, "maxce", 10) for seed in range(30)])
    assert stats.binomtest(int(wrong.sum()), int((needed <= 10).sum()), 0.05, "greater").pvalue > 0.05
    assert covered.mean() > 0.87


def test_the_catalogues_power_law_fits_a_negative_target():
    x = np.arange(1.0, 7)
    y = -2 * x**2
    ranges = CATALOGUE["Power"].ranges(Extent(x, y, False))
    fit = Formula("Power", CATALOGUE["Power"].text, ranges, noise=0.3).condition(x[:, None], y)
    assert marginals.estimates(fit)["a"].median == pytest.approx(-2, abs=0.1)
    assert parameters.posterior(fit, "a", style.HYPOTHESES[0])["layout"]["xaxis"].get("type") != "log"
    assert priors.typed("-10..-1:log").widened(5) == priors.typed("-50..-0.2:log")


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("0...5", "0..5"),
        ("1..10 LOG", "1..10:log"),
        ("1 to 8", "1..8"),
        ("From -2 to 1e3", "-2..1000"),
        ("-pi..pi", "-3.14159..3.14159"),
        ("π/2 to 2*pi", "1.5708..6.28319"),
    ],
)
def test_a_range_is_read_as_it_was_meant(typed, read):
    assert str(priors.typed(typed)) == read


@pytest.mark.parametrize("typed", ["1-8", "1 to", "1..2..3", "0..pi/0", ""])
def test_a_doubtful_range_is_refused(typed):
    with pytest.raises(ValueError, match="is no range"):
        priors.typed(typed)


def test_a_function_may_take_spare_arguments_but_must_return_values():
    assert Formula("f", lambda x, a, **_: a * x, {"a": (0, 1)}).inputs == ("x",)
    with pytest.raises(ValueError, match="returns nothing"):
        Formula("f", lambda x: None, noise=1).condition(np.ones((1, 1)), np.ones(1))


@pytest.mark.parametrize(("curvature", "adequate"), [(0, True), (1, False)])
def test_an_unknown_noise_does_not_hide_a_wrong_shape(curvature, adequate):
    x = np.linspace(0, 3, 16)
    y = x + curvature * x**2 + 0.2 * np.random.default_rng(0).standard_normal(16)
    study = Study([Formula("line", "a * x + b", {"a": (-9, 9), "b": (-9, 9)}, (0.01, 9))], x).tell_many(x, y)
    assert amsel.adequacy(study).adequate == adequate


def test_an_input_takes_the_place_of_an_arguments_default():
    law = Formula("f", lambda x, heat=25: x * heat, noise=1)
    assert Study([law], {"x": [2], "heat": [10]}).predict().average == pytest.approx([20])
    assert Study([law], {"x": [2], "other": [10]}).predict().average == pytest.approx([50])
