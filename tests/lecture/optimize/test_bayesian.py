import json
import re

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import differential_evolution

from amsel._util import documents
from amsel.belief import Forecast
from amsel.lecture import lesson
from amsel.lecture.optimize import acquisition, narration
from amsel.lecture.optimize.bayesian import Optimising
from amsel.lecture.optimize.functions import OBJECTIVES
from amsel.lecture.optimize.loop import AVOIDED, START, Evaluation
from amsel.tables import ranges
from amsel.tables.ranges import Range
from amsel.tables.renaming import Renaming
from tests.support import SAMPLES, after


def test_the_three_rules_match_monte_carlo_under_a_mixture():
    rng, weights = np.random.default_rng(0), np.array([0.7, 0.3])
    mean, sd = rng.normal(size=(2, 6)), 0.3 + rng.random((2, 6))
    which = rng.choice(2, 400_000, p=weights)
    f, forecast = rng.normal(mean[which], sd[which]), Forecast(np.log(weights), mean, sd + 1, sd)
    simulated = {
        "ei": np.maximum(0.1 - f, 0).mean(axis=0),
        "pi": (f < 0.1).mean(axis=0),
        "lcb": f.mean(axis=0) - 2 * f.std(axis=0),
    }
    for name, expected in simulated.items():
        assert acquisition.shown(name, acquisition.scores(name, forecast, 0.3, 2, 0.2)) == pytest.approx(
            expected, abs=0.008
        )


@pytest.mark.parametrize(
    "score", [acquisition.log_expected_improvement, acquisition.log_probability_of_improvement]
)
def test_far_tails_and_certainty_are_finite_and_ranked(score):
    tail = score(np.r_[-3, 0, np.geomspace(0.5, 1e12, 300)], np.ones(302), 0)
    assert np.isfinite(tail).all() and (np.diff(tail) < 0).all()
    sure = score(np.array([-2.0, 0, 1, 5]), np.zeros(4), 0)
    assert np.isfinite(sure).all() and (np.diff(sure) < 0).all()
    assert np.exp(sure) == pytest.approx([2 if score is acquisition.log_expected_improvement else 1, 0, 0, 0])


@pytest.mark.parametrize("z", [0.9, 1.1, 8, 60])
def test_the_tail_of_ei_matches_quadrature(z):
    scaled = quad(lambda gain: gain * np.exp(-z * gain - gain**2 / 2), 0, 40 / z)[0]
    expected = np.log(scaled) - z**2 / 2 - np.log(2 * np.pi) / 2
    assert acquisition.log_expected_improvement(np.array([z]), np.ones(1), 0)[0] == pytest.approx(
        expected, abs=1e-7
    )


@pytest.mark.parametrize("objective", OBJECTIVES.values(), ids=OBJECTIVES)
def test_the_stated_minima(objective):
    box = [(each.low, each.high) for each in objective.ranges]
    found = differential_evolution(lambda x: objective.function(x[None])[0], box, seed=0, tol=1e-10)
    assert [found.fun, *objective.function(np.array(objective.minimisers))] == pytest.approx(
        [objective.minimum] * (1 + len(objective.minimisers)), abs=1e-8
    )


def test_the_median_regret_on_branin():
    setup = Optimising("branin"), 40 - START[2]
    assert np.median([lesson.trial(setup, "ei", seed)["regret"][-1] for seed in range(20)]) < 0.01


@pytest.mark.parametrize("example", ["forrester", "camel"])
def test_each_pick_is_refined_beyond_the_grid(example):
    run = after(Optimising(example, noise=0.05), 6)
    gains = [
        run.scores(run.picks[name][None])[name][0] - values.max() for name, values in run.scores().items()
    ]
    assert min(gains) > -1e-9 and max(gains) > 0


def test_a_failed_evaluation_does_not_end_the_run():
    run = Optimising("own", ranges=(Range("t", 10, 20),))
    for _ in range(10):
        (t,) = run.coming
        run = run.tell(np.nan if 16 < t < 18 else (t - 17) ** 2)
    failed = np.sort([step.x[0] for step in run.steps if step.y is None])
    assert len(failed) >= 2 and np.diff(failed).min() > 9.9 * AVOIDED


def test_the_minimum_is_found_after_a_failure():
    run = Optimising("own", ranges=(Range("t", 10, 20),))
    for _ in range(14):
        (t,) = run.coming
        run = run.tell(np.nan if 14 < t < 15.5 else (t - 17) ** 2)
    assert run.steps[0].y is None
    assert run.incumbent[0] == pytest.approx([17], abs=0.1)
    assert "failed" in run.head(1).story


def test_typed_values_and_settings_outlast_other_examples():
    own = Optimising("own", xi_share=0.2, kappa=1).tell(3).tell(1.5)
    assert own.on_example("branin").step().on_example("camel").on_example("own") == own


def on_ranges(run, lines):
    return run.renamed(Renaming.between(run.ranges, ranges.parse(lines)))


def test_values_follow_inputs_that_are_renamed_and_swapped():
    run = Optimising("own", ranges=ranges.parse("tmep 20 80\npH 4 9"), steps=(Evaluation((30, 5), 1.5),))
    assert on_ranges(run, "pH 4 10\ntemp 20 80").listed[0]["Point"] == "pH = 5, temp = 30"


@pytest.mark.parametrize(("lines", "best"), [("x 0.45 1", 0.5), ("x 0.91 1", None)])
def test_after_a_range_is_narrowed_the_best_value_lies_inside_it(lines, best):
    run = on_ranges(
        Optimising("own", steps=tuple(Evaluation((x,), x) for x in (0.1, 0.3, 0.5, 0.7, 0.9))), lines
    )
    assert (f"is {best}, at x = {best}." if best else "No value lies in") in run.story
    assert run.metrics["best"] == pytest.approx(best or np.nan, nan_ok=True)
    assert min(run.incumbent[0][0], run.coming[0]) >= run.ranges[0].low
    assert run.count == 5


def test_two_tabs_values_all_count():
    base = Optimising("own").tell(3)
    theirs = on_ranges(base.corrected(1, 4).tell(2), "t 0 1").but(kappa=5).on_example("branin")
    merged = base.tell(1).merged(theirs, base)
    assert ([step.y for step in merged.steps], merged.kappa, merged.ranges[0].name) == ([4, 2, 1], 5, "t")


def typed(function, count, low=0, high=1, **settings):
    run = Optimising("own", ranges=(Range("t", low, high),), **settings)
    for _ in range(count):
        run = run.tell(function(*run.coming))
    return run


@pytest.mark.parametrize("method", acquisition.METHODS)
def test_the_unit_and_offset_of_y_do_not_change_the_queries(method):
    def queries(unit, offset):
        run = typed(lambda t: offset + unit * (np.sin(9 * t) + (t - 0.3) ** 2), 10, method=method)
        return [step.x for step in run.steps]

    assert queries(1, 0) == queries(1e-3, 0.002) == queries(1e6, 0) == queries(1, -1e6)


def reopened(run, xi):
    """From a link of the time when ξ was in y's units."""
    content = json.loads(documents.dump("bayesian", run))["content"] | {"xi": xi}
    del content["xi_share"]
    return documents.unpack("bayesian", Optimising, documents.pack("bayesian", content))


def test_an_older_links_xi_becomes_a_share():
    run = typed(lambda t: 40 * (t - 0.3) ** 2, 5)
    opened = reopened(run, 0.7)
    assert (opened.steps, opened.least_gain) == (run.steps, pytest.approx(0.7))
    assert documents.unpack("bayesian", Optimising, documents.pack("bayesian", opened)) == opened
    assert reopened(run, 0.01) == run
    assert reopened(run.head(1), 0.7) == run.head(1)
    assert reopened(run, 1e6).xi_share == 10
    assert reopened(run, 0).xi_share == reopened(run.head(1), 0).xi_share == 0


def sample(name):
    return documents.unpack("bayesian", Optimising, (SAMPLES / name).read_text().strip())


@pytest.mark.parametrize(
    ("name", "start", "values", "xi"),
    [
        (
            "bayesian-v1.link",
            [(3.45, 10.38), (7.67, 13.64), (-4.57, 3.02), (6.98, 1.15), (-1.0, 6.89)],
            [70.2936, 161.7555, 176.3758, 17.365, 15.8782, 17.5083, 10.9609, 7.7232],
            0.06587,
        ),
        (
            "bayesian-v1-xi.link",
            [(0.999,), (0.612,), (0.262,)],
            [16.3559, -1.0403, -0.1917, 3.6635, 0.81],
            0.7,
        ),
        (
            "bayesian-v2.link",
            [(0.434, 0.454), (1.779, -0.921), (-1.228, 0.013), (0.108, -0.548), (-1.036, 0.927)],
            [0.2394, 0.0124, 2.3738, -0.7885, 0.9613, 5.775, 0.0623, 0.3854],
            0.097738,
        ),
    ],
)
def test_a_stored_run_opens_with_the_points_and_values_that_it_had(name, start, values, xi):
    run = sample(name)
    assert [each.x for each in run.evaluations[: len(start)]] == start
    assert [each.y for each in run.evaluations] == pytest.approx(values, abs=1e-4)
    assert run.least_gain == pytest.approx(xi, rel=1e-4)
    assert documents.load("bayesian", Optimising, documents.dump("bayesian", run)) == run
    assert run.head(0).start == run.merged(run.on_example("own"), run).start == run.start


def test_each_seed_and_example_starts_from_its_own_latin_hypercube():
    run = sample("bayesian-v1.link").seeded(8)
    assert run == Optimising("branin", seed=8) and run.start != run.seeded(9).start
    low, span = run.limits
    assert np.sort((run.start - low) // (span / 5), axis=0).T.tolist() == [[0, 1, 2, 3, 4]] * 2
    assert run.on_example("forrester") == Optimising(seed=8)


@pytest.mark.parametrize("start", [((0.5,),), ((0.1,), (0.5,), (2.0,)), ((0.1, 0.1),) * 3])
def test_a_start_that_does_not_suit_the_example_is_refused(start):
    with pytest.raises(ValueError, match="point"):
        Optimising(start=start)


def test_x_is_told_to_a_precision_that_follows_the_range():
    run = typed(lambda t: (t - 1550.38) ** 2, 9, 1550, 1551)
    assert float(re.search(r"seen is \S+ at t = ([\d.]+\d)", run.story)[1]) == pytest.approx(
        1550.38, abs=0.005
    )
    assert narration.named(Optimising("own", ranges=(Range("t", 0, 2e-9),)), [1.234e-9]) == "t = 1.234e-09"


@pytest.mark.parametrize("method", ["pi", "lcb"])
def test_a_rule_that_repeats_a_point_says_so(method):
    run = typed(lambda t: (t - 0.3) ** 2, 16, method=method, xi_share=0.02)
    repeats = [n for n in range(16) if run.steps[n].x in [step.x for step in run.steps[:n]]]
    assert repeats and repeats == [n for n in range(16) if "has converged" in run.head(n).story]
    assert "converged" not in run.but(method="random").story


def test_a_typed_value_is_listed_and_corrected():
    run = Optimising("own").tell(3).tell(None).tell(1550.3812)
    assert [(row["Number"], row["Value"]) for row in run.listed] == [
        ("1", "3"),
        ("2", "failed"),
        ("3", "1550.3812"),
    ]
    assert run.listed[0]["Point"] == f"x = {run.steps[0].x[0]:g}"
    mended = run.corrected(2, 7).corrected(1, None)
    assert [step.x for step in mended.steps] == [step.x for step in run.steps]
    assert mended.study.y.tolist() == [7, 1550.3812]
    for state, number, y, cause in [
        (run, 0, 1, "from 1 to 3"),
        (run, 4, 1, "from 1 to 3"),
        (run, 1, 1e99, "The value"),
        (run.head(0), 1, 1, "no typed value"),
        (Optimising().step(), 1, 1, "no typed value"),
    ]:
        with pytest.raises(ValueError, match=cause):
            state.corrected(number, y)


def test_a_rule_whose_steps_still_gain_is_creeping_and_a_larger_xi_helps():
    run = after(Optimising(method="pi"), 72)
    for count in (30, 70, 72):
        head = run.head(count)
        assert head.steps[-1].y < head.steps[-2].y < head.steps[-3].y
        assert "creeping" in head.story and "larger ξ" in head.story and "converged" not in head.story
    assert after(run.head(30).but(xi_share=0.3), 15).metrics["regret"] < run.head(45).metrics["regret"] / 2
    settled = after(Optimising(method="lcb"), 17).story
    assert "has converged" in settled and "creeping" not in settled


def test_random_points_are_not_said_to_fill_the_space():
    assert "fill the space" in Optimising("own").story
    assert "fill the space" not in Optimising("own", "random").story
