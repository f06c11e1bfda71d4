"""Each condition for a verdict, from both sides of its limit, on tables whose odds are known by construction."""

import numpy as np
import pytest

from amsel import Study
from amsel.advisor.coverage import Coverage
from tests.advisor.test_verdicts import options, rows

X = np.arange(12.0)
SCATTER = (-1) ** X  # its mean is 0, and its sd is 1
ON_THE_LINE = 10 * X + SCATTER
PARALLEL = "low: 10 * x", "high: 10 * x + 1"


@pytest.fixture
def judge(suggest):
    """Compares formulas under a known noise of 1."""

    def run(text, *formulas, threshold=0.95, more=(), **ranges):
        settings = "--target", "y", "--noise", "1", "--threshold", str(threshold)
        return suggest(text, *settings, *options(*formulas, **ranges), *more)

    return run


def between_the_parallels(log_odds):
    """At a height h above the low line, each value favours that line by ((1 − h)² − h²) / 2 = ½ − h nats."""
    return rows(X, ON_THE_LINE + 0.5 - log_odds / len(X))


def offered_range(result, name):
    low, high = result["conclusion"].partition(f"Try {name} = ")[2].rstrip(".").split("..")
    return float(low), float(high)


def with_errors(monkeypatch, error):
    monkeypatch.setattr(Study, "errors", property(lambda study: np.full(len(study.hypotheses), error)))


# The threshold


@pytest.mark.parametrize(("threshold", "verdict"), [(0.89, "low"), (0.91, None)])
def test_a_hypothesis_must_pass_the_users_threshold(judge, threshold, verdict):
    result = judge(between_the_parallels(np.log(9)), *PARALLEL, threshold=threshold)
    assert (result["probabilities"]["low"], result["verdict"]) == (pytest.approx(0.9, abs=1e-3), verdict)


def three_inputs(weak=0.0):
    """y depends on a, on b by `weak`, and not on c."""
    rng = np.random.default_rng(0)
    x = 1 + rng.random((16, 3))
    y = 10 * x[:, 0] + weak * x[:, 1] + 0.5 * rng.standard_normal(16)
    return "a,b,c,y\n" + "".join(",".join(f"{value:.3f}" for value in row) + "\n" for row in np.c_[x, y])


def test_an_input_stays_open_until_it_passes_the_threshold_either_way(suggest):
    seen = []
    for weak in np.linspace(0, 6, 7):
        result = suggest(three_inputs(weak), "--target", "y", "--question", "features", "--ask", "a,b")
        p = result["inputs"]["b"]
        assert ("Open: b." in result["conclusion"]) == (0.05 <= p <= 0.95), p
        seen.append(p)
    assert np.histogram(seen, [0.05, 0.5, 0.95, 1])[0].all(), (
        "the tables must lie on each side of 50% and 95%"
    )


def test_a_verdict_on_inputs_is_as_strong_as_its_weakest_claim(suggest, monkeypatch):
    def found(threshold):
        return suggest(
            three_inputs(), "--target", "y", "--question", "features", "--threshold", str(threshold)
        )

    with_errors(monkeypatch, 0)
    result = found(0.95)
    weakest = 1 - max(result["inputs"]["b"], result["inputs"]["c"])
    threshold = (weakest + result["probabilities"]["a"]) / 2  # which each claim passes, but not all at once
    assert found(threshold)["verdict"] == "a"
    with_errors(monkeypatch, 0.3)  # too little to shake the claim that a matters
    assert "errors of the numerical integrals" in found(threshold)["conclusion"]


@pytest.mark.parametrize(("count", "verdict"), [(5, None), (6, "low")])
def test_no_odds_make_up_for_too_few_values(judge, count, verdict):
    result = judge(rows(X[:count], ON_THE_LINE[:count]), "low: 10 * x", "far: 10 * x + 9")
    assert result["verdict"] == verdict


# Doubts about a leader that has passed it


@pytest.mark.parametrize(("error", "verdict"), [(0.24, "low"), (0.26, None)])
def test_the_lead_must_outlast_two_errors_of_each_integral(judge, monkeypatch, error, verdict):
    """The leader has one nat to spare. It loses two errors, and its rival gains two."""
    with_errors(monkeypatch, error)
    assert judge(between_the_parallels(np.log(19) + 1), *PARALLEL)["verdict"] == verdict


def test_limits_withhold_no_verdict_that_the_exact_values_give_too(judge):
    text = rows(X, ON_THE_LINE) + "13,>120\n14,>120\n15,>120\n"
    assert judge(text, "plateau: 5 * (x + 12 - abs(x - 12))", "line: 9 * x")["verdict"] == "plateau"


@pytest.mark.parametrize(("odds", "verdict"), [(80, None), (115, "shifted")])
def test_the_lead_must_outlast_ranges_five_times_as_wide(judge, odds, verdict):
    """That takes odds of 5 × 19 = 95. A shift gains n·shift²/2 nats, and its Occam factor is √(2π/n) / width."""
    shift = np.sqrt(np.log(odds * 10 / np.sqrt(2 * np.pi / 12)) / 6)
    result = judge(rows(X, ON_THE_LINE + shift), "plain: 10 * x", "shifted: 10 * x + c", c="-5..5")
    assert result["probabilities"]["shifted"] == pytest.approx(odds / (odds + 1), abs=1e-3)
    assert result["verdict"] == verdict


@pytest.mark.parametrize("given", ["9..9.7", "1..1.05", "-2..-1"], ids=["near", "far", "across zero"])
def test_a_rival_that_would_win_outside_its_range_is_offered_one_that_holds_its_best_fit(judge, given):
    result = judge(rows(X, ON_THE_LINE), "high: 10 * x + 1.2", "slope: b * x", b=given)
    low, high = offered_range(result, "b")
    assert result["probabilities"]["high"] > 0.95 and result["verdict"] is None and low < 10 < high


@pytest.mark.parametrize(("bend", "blamed"), [(0, True), (1, False)])
def test_a_bad_fit_is_blamed_on_a_range_only_if_a_wider_one_mends_it(judge, bend, blamed):
    y = ON_THE_LINE + bend * (X - 5.5) ** 2
    result = judge(rows(X, y), "slope: b * x", "zero: 0 * x", b="7..8")
    assert (result["adequate"], "outside its range" in result["conclusion"]) == (False, blamed)


@pytest.mark.parametrize(("lead", "verdict"), [(2.7, None), (3.3, "low")])
def test_a_leader_with_a_loose_parameter_must_fit_better_by_3_nats(judge, lead, verdict):
    formulas = "low: 10 * x + c / 1000", PARALLEL[1]
    result = judge(between_the_parallels(lead), *formulas, threshold=0.9, c="-1..1")
    assert (result["verdict"], "do not pin down" in result["conclusion"]) == (verdict, not verdict)


@pytest.mark.parametrize(
    ("height", "more", "verdict"), [(7, [], None), (7, ["--keep", "12"], "hook"), (3, [], "hook")]
)
def test_one_row_decides_no_verdict_if_the_rival_takes_it_for_a_slip(judge, height, more, verdict):
    """The hook differs from the line by `height` in the last row. A miss of 3 sd is no slip."""
    y = ON_THE_LINE + (height + 1) * (X == 11)
    formulas = f"hook: 10 * x - 0.2 + {height} * exp(9 * (x - 11))", "line: 10 * x"
    assert judge(rows(X, y), *formulas, more=more)["verdict"] == verdict


# Reasons to stop without a verdict


@pytest.mark.parametrize(("gap", "stop"), [(0.08, "indistinguishable"), (0.1, None)])
def test_measuring_on_is_futile_under_a_thousandth_of_a_nat(judge, gap, stop):
    """At even odds, a value has gap²/8 nats of information: here 0.0008 or 0.00125."""
    result = judge(rows(X, ON_THE_LINE + gap / 2) + "5.5,\n", "low: 10 * x", f"high: 10 * x + {gap}")
    assert result["stop"] == stop


@pytest.mark.parametrize(
    ("rivals", "b", "nested"),
    [
        (["rival: 10 * x + b"], "-0.5..0.5", True),
        (["rival: 10 * x + b", "hopeless: 5 * x"], "-0.5..0.5", True),
        (["rival: 10 * x + b"], "0.1..0.5", False),  # its range leaves out b = 0
        (["rival: 10 * x + b * exp(9 * (x - 12))"], "-9..9", False),  # the open row would part them
        (["rival: 10 * x + b", "twin: x * 10"], "-0.5..0.5", False),  # the twin has no parameter to spare
    ],
)
def test_formulas_are_called_nested_only_if_they_are_and_no_row_can_part_them(judge, rivals, b, nested):
    result = judge(rows(X, ON_THE_LINE) + "12,\n", "plain: 10 * x", *rivals, b=b)
    assert ("special case" in result["conclusion"]) == nested
    assert ("“plain” is a special case of “rival”," in result["conclusion"]) == nested


@pytest.mark.parametrize(("shift", "nested"), [(0.5, True), (0.6, False)])
def test_the_simpler_formula_is_advised_only_while_it_trails_by_under_3_to_1(judge, shift, nested):
    result = judge(rows(X, ON_THE_LINE + shift), "plain: 10 * x", "rival: 10 * x + b", b="-0.1..0.5")
    assert (result["probabilities"]["plain"] > 1 / 4, "special case" in result["conclusion"]) == (
        nested,
        nested,
    )


@pytest.mark.parametrize(("places", "nested"), [(2, False), (3, True)])
def test_a_rival_with_a_parameter_for_each_place_is_not_called_nested(judge, places, nested):
    x = np.repeat(np.arange(1.0, places + 1), 4)
    text = rows(x, 10 * x + np.resize([-1.2, -0.6, 0.6, 1.2], len(x)))
    result = judge(text, "plain: 10 * x", "rival: a + b * x", a="-0.5..0.5", b="9.7..10.3")
    assert ("special case" in result["conclusion"]) == nested


# Whether the values could have refuted the leader


def coverage(seen, unmeasured, factors=()):
    candidates = np.vstack([np.c_[seen], np.c_[unmeasured]]).astype(float)
    return Coverage(candidates, np.arange(len(candidates)) >= len(seen), candidates[: len(seen)], factors)


@pytest.mark.parametrize(("inputs", "needed"), [(1, 6), (2, 8), (8, 18), (25, 30)])
def test_the_number_of_values_that_a_verdict_needs(inputs, needed):
    x = np.random.default_rng(0).random((needed, inputs))
    assert [coverage(seen, x[:0]).could_refute for seen in (x[1:], x)] == [False, True]


@pytest.mark.parametrize(
    ("places", "unmeasured", "enough"),
    [
        ([0, 5, 10], 6, False),
        ([0, 4, 7, 10], 6, True),
        ([0, 5, 10], 5, True),  # there is no other place to measure
    ],
)
def test_one_input_needs_four_places(places, unmeasured, enough):
    assert coverage(np.repeat(places, 2), [unmeasured]).could_refute == enough


@pytest.mark.parametrize("inputs", [1, 2])
@pytest.mark.parametrize(("gap", "enough"), [(0.34, True), (0.36, False)])
def test_no_candidate_may_lie_far_from_all_values(inputs, gap, enough):
    """The candidate is in the middle of a unit box, and the nearest values lie `gap` of its diagonal away."""
    along_the_diagonal = np.array([0, 0.05, 0.5 - gap, 0.5 + gap, 0.95, 1])
    seen = np.vstack([np.outer(along_the_diagonal, np.ones(inputs)), np.eye(inputs)])
    assert coverage(seen, np.full((1, inputs), 0.5)).could_refute == enough


@pytest.mark.parametrize(("aside", "enough"), [(0.1, True), (0.15, False)])
def test_a_plane_through_the_values_must_be_known_at_every_candidate(aside, enough):
    """Ten values lie 0.03 to either side of a diagonal. A point `aside` of it has a leverage of
    0.1 + (aside / 0.03)² / 10, which is 1.2 or 2.6."""
    along = np.repeat(np.linspace(0, 1, 5), 2)
    across = np.resize([-0.03, 0.03], 10)
    assert (
        coverage(np.c_[along + across, along - across], [[0.5 + aside, 0.5 - aside]]).could_refute == enough
    )


def test_the_start_takes_two_points_for_each_input_and_one_more_off_any_line():
    square = [[0, 0], [0, 1], [1, 0], [1, 1], [0.5, 0.5]]
    diagonal = [[each, each] for each in (0, 0.25, 0.5, 0.75, 1)]
    started = [coverage(np.array(seen), [[0.2, 0.9]]).has_started for seen in (square[:4], square, diagonal)]
    assert started == [False, True, False]


@pytest.mark.parametrize(("level", "started"), [(0, True), (1, False)])
def test_the_start_leaves_out_no_level_of_a_factor(level, started):
    assert coverage([0, 0, 2, 2], [level], factors=[0]).has_started == started
