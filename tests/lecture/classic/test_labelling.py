from itertools import combinations, product

import numpy as np
import pytest
from scipy.stats import entropy

from amsel.lecture import lesson
from amsel.lecture.classic import measures, version_spaces
from amsel.lecture.classic.disagreement import Disagreeing
from amsel.lecture.classic.labelling import Look
from amsel.lecture.classic.uncertainty import Sampling
from tests.support import after


def test_the_measures_differ_with_three_classes_and_agree_with_two():
    p = np.array([[0.4, 0.3, 0.3], [0.5, 0.49, 0.01], [0.39, 0.38, 0.23]])
    assert [measure(p[:2]).argmax() for measure in measures.UNCERTAINTY.values()] == [0, 1, 0]
    assert [measure(p[::2]).argmax() for measure in measures.UNCERTAINTY.values()] == [1, 1, 0]
    two = np.random.default_rng(0).dirichlet([1, 1], 50)
    assert len({tuple(np.argsort(measure(two))) for measure in measures.UNCERTAINTY.values()}) == 1


def test_committee_measures_match_scipy():
    committee = np.random.default_rng(0).dirichlet([1, 1, 1], (5, 8))
    assert measures.kl_to_mean(committee) == pytest.approx(
        entropy(committee, committee.mean(axis=0), axis=-1).mean(axis=0)
    )
    assert measures.vote_entropy(committee) == pytest.approx(
        [entropy(np.bincount(votes)) for votes in committee.argmax(axis=-1).T]
    )


@pytest.mark.parametrize("seed", range(8))
def test_the_region_of_disagreement_matches_listing_every_box(seed):
    rng, points = np.random.default_rng(seed), np.array(list(product(range(6), repeat=2)), float)
    sides = list(combinations(np.arange(-0.5, 6), 2))
    boxes = np.array(
        [((points > [a, c]) & (points < [b, d])).all(axis=1) for (a, b), (c, d) in product(sides, sides)]
    )
    seen = rng.choice(36, 7, replace=False)
    labels = boxes[rng.integers(len(boxes)), seen] if seed % 4 else rng.random(7) < 0.5
    fitting, space = (
        boxes[(boxes[:, seen] == labels).all(axis=1)],
        version_spaces.consistent_with(points[seen], labels * 1),
    )
    assert space.empty == (not len(fitting))
    assert space.empty or (space.disagree(points) == (fitting.any(axis=0) & ~fitting.all(axis=0))).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_truth_stays_in_the_version_space(seed):
    line, box = Disagreeing("threshold", seed=seed), Disagreeing("boxes", seed=seed)
    low, _, high, *_ = box.data_set.outlines[0]
    while not box.finished:
        line, box = after(line, 1), box.step()
        assert line.version_space.low < line.data_set.outlines[0][0, 0] <= line.version_space.high
        space = box.version_space
        assert (low <= space.low).all() and (space.high <= high).all()
        assert not ((space.outside >= low) & (space.outside <= high)).all(axis=1).any()


def test_a_threshold_takes_logarithmically_many_labels():
    runs = [after(Disagreeing("threshold", seed=seed), 200) for seed in range(60)]
    labels = [
        np.mean([sum(s.asked and s.arrived <= n for s in run.steps) for run in runs]) for n in (20, 200, 2000)
    ]
    # Each side of the threshold sets a record 1/n of the time.
    assert np.diff(labels) == pytest.approx([2 * np.log(10)] * 2, abs=0.9)


def test_uncertainty_misses_the_region_that_others_find():
    def found(start, method):
        return np.mean([lesson.trial((start, 25), method, seed)["far"][-1] for seed in range(8)])

    assert found(Sampling("caveat"), "margin") < 0.2
    assert (
        min(found(Sampling("caveat"), "random"), found(Disagreeing("caveat", "random"), "specific-general"))
        > 0.45
    )


def test_a_stream_keeps_to_its_threshold_and_budget():
    run = after(Sampling(scenario="stream", threshold=0.5, budget=6), 300)
    assert (run.spent, run.finished, run.count > 6) == (6, "The budget of 6 labels is spent.", True)
    for count, look in enumerate(run.steps):
        assert look.asked == (run.head(count).learner(run.data_set.x[[look.row]]).max() <= 2 / 3)


def test_a_made_up_query_is_more_doubtful_than_any_in_the_pool():
    run = Sampling(scenario="synthesis")
    assert run.utility(np.array([run.coming().x]))[0] > run.utility(run.data_set.x).max()


@pytest.mark.parametrize("example", ["gp", "networks"])
def test_sampling_by_variance_learns_the_curve(example):
    errors = lesson.trial((Sampling(example, "variance"), 14), "variance", 0)["mse"]
    assert errors[-1] < 0.02 < errors[0]


def test_one_class_a_late_class_and_an_empty_pool():
    run = Sampling("iris", one_class=True)
    assert "Until two classes are seen" in run.story
    stories = " ".join((run := run.step()).story for _ in range(99))
    assert stories.count("That class is new") == 2
    assert (run.finished, run.metrics["accuracy"] > 0.9) == (
        "The pool is empty: every point has its label.",
        True,
    )
    with pytest.raises(ValueError, match="pool is empty"):
        run.step()


def test_an_empty_version_space_says_so():
    run = after(Disagreeing("threshold", "random", noise=0.3), 30).but(method="version-space")
    assert run.finished and "the version space is empty" in run.story
    assert np.isnan(run.metrics["region"])


def test_a_step_from_outside_is_checked():
    for damaged in (Sampling(steps=(Look(9999),)), Sampling("iris", steps=(Look(x=(0.5, 0.5)),))):
        with pytest.raises(ValueError, match="do not match"):
            damaged.check()


@pytest.mark.parametrize("seed", range(40))
def test_specific_and_general_ask_for_every_arrival_that_thresholds_disagree_on(seed):
    run = after(Disagreeing("threshold", "specific-general", seed=seed), 200)
    x, y = run.data_set.x[:, 0], run.data_set.y
    asked, low, high = {look.row for look in run.steps if look.asked}, 0, 1
    for row in range(len(x)):
        assert row in asked or not low < x[row] < high
        low, high = (low, min(high, x[row])) if y[row] else (max(low, x[row]), high)
    assert len(asked) < 40


@pytest.mark.parametrize("example", ["boxes", "caveat"])
def test_specific_and_general_keep_asking_in_the_plane(example):
    for seed in range(3):
        assert after(Disagreeing(example, "specific-general", seed=seed), 20).spent == 20


def test_label_noise_explains_why_the_regions_curve_ends():
    run = after(Disagreeing("threshold", "random", noise=0.3), 30)
    assert np.isnan(run.metrics["region"]) and "its curve ends" in run.story
    assert "empty" in run.restarted().caveat
    assert (
        Disagreeing().caveat == Disagreeing("caveat", "random", noise=0.3).caveat == Sampling().caveat == ""
    )


def test_an_arrival_is_told_by_the_strategy_that_judged_it():
    run = after(Sampling(method="margin", scenario="stream"), 4)
    second, first = np.sort(run.head(3).learner(run.data_set.x[[run.steps[-1].row]])[0])[-2:]
    assert f"utility {1 - (first - second):.2f}" in run.story
    assert {run.but(method=method).story for method in ("label-entropy", "random")} == {run.story}
    assert "(Margin)" in run.story


def test_an_arrival_of_an_unknown_strategy_gets_no_utility():
    run = Sampling(scenario="stream", steps=(Look(0, asked=False, arrived=1),))
    assert run.story.startswith("Arrival 1 was discarded.")
    with pytest.raises(ValueError, match="Unknown method"):
        run.but(steps=(Look(0, arrived=1, by="guess"), Look(1))).check()


def test_a_query_is_told_by_the_inputs_names():
    assert "at petal length (cm) = " in Sampling("iris").step().story
    assert "at x = " in Disagreeing("threshold").step().story


def test_random_sampling_is_not_said_to_discard():
    assert "discarded" not in Disagreeing("threshold", "random").step().story
