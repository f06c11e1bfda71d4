"""Tables on which a verdict could go wrong, and what they must be told."""

import re
from dataclasses import replace

import numpy as np
import pytest

from amsel.advisor import account, conclusion, doubts, effects
from amsel.cli import main
from amsel.figures import measurements, style
from amsel.formulas.posterior import FormulaPosterior
from tests.advisor.made_up import trial
from tests.advisor.truths import campaign, table
from tests.support import FAULTS, reference

NARROW = {case["name"]: case["hypotheses"] for case in reference("narrow")}


def options(*formulas, **ranges):
    """A formula is a name of the catalogue, a text with its name, or a reference's hypothesis."""
    listed = []
    for each in formulas:
        if isinstance(each, dict):
            ranges |= {
                name: f"{low}..{high} {' '.join(log)}"
                for name, (low, high, *log) in each["parameters"].items()
            }
        listed += ["--formula", f"{each['name']}: {each['formula']}" if isinstance(each, dict) else each]
    return listed + [word for name, typed in ranges.items() for word in ("--parameter", f"{name}={typed}")]


@pytest.fixture
def fault(suggest):
    def run(name, *formulas, more=(), **ranges):
        path = FAULTS / f"{name}.csv"
        target = path.read_text().splitlines()[0].split(",")[-1]
        return suggest(path, "--target", target, *options(*formulas, **ranges), *more)

    return run


def estimate(result, formula, name):
    return [result["parameters"][formula][name][key] for key in ("median", "low", "high")]


def is_withheld(result):
    return (
        result["verdict"] is None
        and result["stop"] != "threshold"
        and "You can stop" not in result["conclusion"]
    )


def rows(x, y):
    return "x,y\n" + "".join(f"{a:g},{b:.5g}\n" for a, b in zip(x, y, strict=True))


def with_formulas(text, *names, **changes):
    now = campaign(text, question="formula", **changes)
    return now.but(formulas=tuple(now.rivals.of_catalogue(name) for name in names))


@pytest.mark.parametrize(
    ("name", "winner", "lead"), [("three decays", "three", 101), ("two decays", "two", 19)]
)
def test_precise_decays(fault, name, winner, lead):
    result = fault(name.replace(" ", "-"), *NARROW[name])
    assert (result["verdict"], result["suspects"]) == (winner, [])
    # Proportional noise forgives the loser some of its misfit.
    assert 0.5 * lead < -np.log(min(result["probabilities"].values())) < lead + 1


def test_a_ridge(fault):
    result = fault("ridge", *NARROW["a ridge"], "Line")
    assert estimate(result, "law", "A") == pytest.approx([0.0201, 0.0186, 0.0216], abs=4e-4)
    assert (result["verdict"], estimate(result, "law", "noise")[0]) == ("law", pytest.approx(2, abs=0.3))


def test_a_narrow_peak(fault):
    result = fault("narrow-peak", *NARROW["a narrow peak"], "Line")
    assert estimate(result, "peak", "m") == pytest.approx([651.98, 651.90, 652.06], abs=0.015)
    assert result["verdict"] == "peak"


def test_six_parameters_fit_any_six_values(fault):
    formulas = "line: a+b*x", "quintic: a+b*x+c*x^2+d*x^3+e*x^4+f*x^5"
    result = fault("pure-noise", *formulas, more=["--noise", "0.05"], **dict.fromkeys("abcdef", "-50..50"))
    assert is_withheld(result) and "no better than the mean" in result["conclusion"]


def test_a_close_fit_can_lack_fit(fault):
    result = fault("parabola", "Line", "Exponential decay")
    assert is_withheld(result) and "follow x" in result["conclusion"]


def test_the_order_of_the_rows_changes_nothing(fault):
    first, second = (fault(name, "Michaelis-Menten", "Line") for name in ("order-a", "order-b"))
    assert (first["conclusion"], first["probabilities"]) == (second["conclusion"], second["probabilities"])
    # The curve misses the four values at S = 0.5 by ten times their sd.
    assert is_withheld(first) and "follow S" in first["conclusion"]


def test_a_constant_that_is_right_is_adequate(fault):
    assert fault("inactive", "flat: d", "Line", d="50..120")["verdict"] == "flat"


@pytest.mark.parametrize("rival", ["Hill", "Line"])
@pytest.mark.parametrize("given", ["0.1..1", "0.001..0.01:log", "5000..9000"])
def test_a_rival_whose_best_fit_is_out_of_range_is_named_with_a_range_that_holds_it(fault, given, rival):
    result = fault("far-range", rival, "MM: V*x/(Km+x)", V="0..500", Km=given)
    assert is_withheld(result)
    offered = result["conclusion"].partition("Try Km = ")[2].rstrip(".")
    again = fault("far-range", rival, "MM: V*x/(Km+x)", V="0..500", Km=offered)
    assert estimate(again, "MM", "Km")[0] == pytest.approx(22, abs=2)


@pytest.mark.parametrize("level", ["a", "c"])
def test_a_verdict_that_wider_ranges_would_change_is_withheld(suggest, level):
    x = np.arange(12.0)
    text = rows(x, 5 + 0.031 * x + 0.1 * np.sin(40 * x))

    def found(**ranges):
        rivals = options("flat: a", f"slope: {level} + b * x", **{"a": "4..6", level: "4..6"} | ranges)
        return suggest(text, "--target", "y", "--noise", "0.1", *rivals)

    result = found(b="-0.2..0.2")
    assert result["probabilities"]["slope"] > 0.95 and is_withheld(result)
    name, offered = re.search(r"try (\w) = (\S+) in “slope”", result["conclusion"]).groups()
    assert found(**{"b": "-0.2..0.2", name: offered})["probabilities"]["slope"] < 0.95


def test_the_one_point_on_a_peak_is_no_slip_but_is_measured_again(fault):
    formulas = "line: a+b*f", "peak: a+b*f+h*exp(-((f-c)/w)^2)"
    ranges = {"a": "0..3", "b": "0..0.2", "h": "2..15", "c": "40..60", "w": "1..15"}
    result = fault("one-row-peak", *formulas, **ranges)
    assert (result["suspects"], result["again"], is_withheld(result)) == ([], [10], True)
    assert fault("one-row-peak", *formulas, more=["--keep", "10"], **ranges)["verdict"] == "peak"


def test_the_first_point_of_a_steep_decay_is_no_slip(fault):
    result = fault("first-point", "Exponential decay", "Line")
    assert (result["verdict"], result["suspects"]) == ("Exponential decay", [])
    assert estimate(result, "Exponential decay", "a")[0] == pytest.approx(100.9, abs=0.3)


def test_a_slip_that_a_spare_term_can_fit_wins_it_no_verdict():
    x = np.arange(12.0)
    y = 50 * np.exp(-0.3 * x) + 0.2 * np.random.default_rng(0).standard_normal(12)
    now = with_formulas(rows(x, y * np.where(x == 0, 2, 1)), "Exponential decay", "Two decays")
    assert (conclusion.conclude(now).winner, conclusion.conclude(now).again) == (None, (0,))


def test_a_slip_is_named_and_withholds_only_a_verdict_that_rests_on_it():
    x = np.geomspace(0.1, 20, 24)
    y = 30 * x / (2 + x) + 0.05 * np.random.default_rng(0).standard_normal(24)
    y[12] += 3
    close, far = (with_formulas(rows(x, y), "Michaelis-Menten", rival) for rival in ("Hill", "Constant"))
    assert (close.slips, far.slips) == ([12], [12])
    assert conclusion.conclude(far).winner == "Michaelis-Menten"
    y[12] *= 10
    gross = with_formulas(rows(x, y), "Michaelis-Menten", "Hill")
    assert (conclusion.conclude(gross).winner, conclusion.conclude(gross).again) == (None, (12,))
    assert conclusion.conclude(gross.enter(12, None)).winner == "Michaelis-Menten"


def test_the_other_questions_pass_the_same_gate():
    now = campaign(table("one slip", 0), question="features", asked=("real",))
    assert now.study.input_probabilities[0] > 0.95
    assert (conclusion.conclude(now).winner, conclusion.conclude(now).again) == (None, tuple(now.slips))


def test_errors_that_could_change_a_verdict_withhold_it(monkeypatch):
    now = with_formulas((FAULTS / "batch-first.csv").read_text(), "Michaelis-Menten", "Hill", target="rate")
    assert doubts.about(now, 0) is None
    monkeypatch.setattr(FormulaPosterior, "error", 0.6)
    found = conclusion.conclude(replace(now))
    assert found.winner is None and "errors of the numerical integrals" in found.details[0]


def test_a_formula_sees_the_inputs_as_they_were_given(fault):
    result = fault("root", "root: a*sqrt(x-5)", "line: a*x", a="0..5", more=["--noise", "0.1"])
    assert (result["scales"]["x"], result["verdict"], result["proportional_noise"]) == ("log", "root", None)


def test_noise_in_proportion(fault):
    result = fault("relative-noise", "Power", "Exponential decay")
    assert estimate(result, "Power", "b") == pytest.approx([-1.483, -1.506, -1.460], abs=0.005)
    assert result["proportional_noise"] > 0.99 and "in proportion" in result["notes"][0]


def test_a_hill_curve_that_falls(fault):
    result = fault("falling-dose", "Hill", "Exponential decay")
    assert result["probabilities"]["Hill"] > 0.5 > result["proportional_noise"]
    assert estimate(result, "Hill", "K")[0] == pytest.approx(0.060, abs=0.002)
    assert result["effects"]["dose"]["size"] == pytest.approx(-100, abs=5)


def test_a_decay_by_year(fault):
    result = fault("decay-by-year", "Exponential decay", "Line", "Logistic")
    assert result["verdict"] == "Exponential decay"
    assert estimate(result, "Exponential decay", "k") == pytest.approx([0.118, 0.115, 0.121], abs=0.001)


def test_x_is_the_input_that_the_target_depends_on(fault):
    result = fault("batch-first", "Michaelis-Menten", "Hill")
    assert (result["verdict"], list(result["effects"])) == ("Michaelis-Menten", ["S"])


def test_errors_that_follow_an_input_that_no_formula_uses(fault):
    result = fault("unused-factor", "Michaelis-Menten", "Line")
    assert is_withheld(result) and "enzyme" not in result["effects"]
    assert "follow enzyme. Add a formula that uses enzyme," in result["conclusion"]


def test_an_effect_is_taken_over_the_whole_range(fault):
    result = fault("sine", "sine: A*sin(w*x+p)", "Line", A="0..5", w="0.1..10", p="-3.15..3.15")
    assert result["effects"]["t"]["size"] == pytest.approx(4.02, abs=0.03)


def test_a_falling_effect_reads_as_falling_under_families_too():
    x = np.arange(12.0)
    now = campaign(rows(x, 20 - x + 0.1 * np.sin(40 * x)))
    assert list(account.effect_row(now, effects.effects(now)[0]).values())[1:3] == ["0 → 11", "-11"]


def test_an_undefined_formula_is_named_and_gets_no_estimates(fault, capsys):
    result = fault("log-dose", "Hill", "Logistic")
    assert result["parameters"]["Hill"] == {}
    assert "“Hill” is undefined at the measured points (such as logM = -9)" in result["notes"][0]
    assert "Every formula is undefined" in fault("log-dose", "Hill", "Power")
    main(["suggest", str(FAULTS / "log-dose.csv"), "--target", "viability", *options("Hill", "Logistic")])
    assert "Hill, all: undefined" in capsys.readouterr().out


def test_a_special_case_that_the_data_cannot_part_from_its_rival_is_a_reason_to_stop(suggest, fault):
    x = np.tile(np.geomspace(0.3, 30, 10), 2)
    text = rows(x, 50 * x / (3 + x) + 3 * np.random.default_rng(0).standard_normal(20)) + "0.7,\n7.1,\n"
    result = suggest(text, "--target", "y", *options("Hill", "Michaelis-Menten", h="0.8..1.25"))
    assert (result["verdict"], result["stop"]) == (None, "indistinguishable")
    assert "“Michaelis-Menten” is a special case of “Hill”" in result["conclusion"]
    close = fault("falling-dose", "Hill", "Exponential decay")
    assert close["verdict"] is None and "special case" not in close["conclusion"]


@pytest.mark.parametrize("seed", range(4))
def test_a_formula_that_only_imitates_a_line_is_no_verdict(seed):
    x = np.arange(1.0, 9)
    now = with_formulas(rows(x, np.random.default_rng(seed).normal(2 * x, 0.6)), "Line", "Michaelis-Menten")
    assert now.study.probabilities[1] > 0.5 and conclusion.conclude(now).winner is None


def test_three_places_cannot_refute_three_parameters():
    x = np.repeat([1.0, 10, 100], 4)
    y = np.random.default_rng(0).normal(100 * x / (10 + x), 1)
    found = conclusion.conclude(with_formulas(rows(x, y), "Michaelis-Menten", "Decay to a plateau"))
    assert found.winner is None and "3 places" in found.details[0]


def test_noise_in_proportion_hides_no_bend_at_the_high_end():
    x = np.repeat([0.0, 1, 2, 5, 10, 20, 50, 100], 2)
    y = np.random.default_rng(0).normal(0.02 + np.minimum(x, 88) / 100, 0.004)
    assert conclusion.conclude(with_formulas(rows(x, y), "Line", "Constant")).fit.lacks_fit_along == ("x",)


def test_one_label_rules_out_no_formula():
    x = np.repeat([0.0, 1, 2, 4, 8, 16, 32], 20)
    y = np.random.default_rng(0).random(len(x)) < x**2 / (36 + x**2)
    now = with_formulas(rows(x, np.r_[1, y[1:]]), "Hill", "Logistic", "Michaelis-Menten")
    assert conclusion.conclude(now).winner in (None, "Hill") and np.isfinite(now.study.log_evidence).all()
    assert now.study.parameters("Hill").loc["K", "median"] == pytest.approx(6, abs=1.5)


def test_the_simpler_formula_is_not_advised_against_the_data():
    x = np.geomspace(0.1, 10, 16)
    y = 100 / (1 + x**-1.25) + np.random.default_rng(1).normal(0, 3, 16)
    found = conclusion.conclude(with_formulas(rows(x, y), "Hill", "Michaelis-Menten"))
    assert "“Hill” leads" in found.headline and "special case" not in " ".join(found.details)


@pytest.mark.parametrize(
    "curve", [lambda x: 2 * x + 1, lambda x: np.round(x / 3 + 1, 2)], ids=["exact", "rounded"]
)
def test_values_with_no_noise_fit(curve):
    x = np.arange(1.0, 15)
    assert conclusion.conclude(with_formulas(rows(x, curve(x)), "Line", "Power")).winner == "Line"


@pytest.mark.parametrize(("bump", "adequate"), [(0, True), (0.6, False)])
def test_labels_can_lack_fit(bump, adequate):
    x, rng = np.linspace(0, 10, 300), np.random.default_rng(0)
    chance = 1 / (1 + np.exp(4 - 1.5 * x)) - bump * np.exp(-((x - 7) ** 2))
    now = with_formulas(rows(x, rng.random(300) < chance), "Logistic", "Constant")
    assert conclusion.conclude(now).fit.adequate == adequate


def test_on_made_up_tables_verdicts_are_given_and_right():
    outcomes = [trial(seed)["outcome"] for seed in range(1, 17) if seed % 4]
    assert "wrong" not in outcomes and outcomes.count("right") >= 4


def test_curves_are_drawn_with_a_zero_on_a_log_scale_and_an_unused_input():
    doses = np.r_[0, np.geomspace(0.01, 100, 9)]
    text = "shelf,dose,y\n" + "".join(
        f"{i % 3},{x:g},{9 * x / (1 + x) + i % 2 / 9}\n" for i, x in enumerate(doses)
    )
    now = with_formulas(text, "Michaelis-Menten", "Line", scales=(("dose", "log"),))
    prior = measurements.prior_curves(now, now.formulas[0], now.used, style.HYPOTHESES[0])
    assert prior["layout"]["xaxis"]["range"] == pytest.approx([-2, 2], abs=0.3)
    curve = measurements.predictions(now, measurements.first_shown(now), [])["data"][1]
    assert (curve["mode"], curve["y"][-1]) == ("lines", pytest.approx(9, abs=0.2))


@pytest.mark.parametrize("row", [0, 5, 10, 11])
def test_a_misplaced_decimal_point_is_found_even_where_the_curve_can_bend_to_it(row):
    x = np.geomspace(0.3, 50, 12)
    y = np.random.default_rng(1).normal(50 * x / (3 + x), 1)
    y[row] *= 10
    assert with_formulas(rows(x, y), "Michaelis-Menten", "Line").slips == [row]
