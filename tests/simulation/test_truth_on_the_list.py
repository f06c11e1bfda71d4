"""A verdict says that the truth is off the list only when no hypothesis can produce it."""

import pytest

from amsel.formulas.priors import Interval
from amsel.simulation import edits, narration
from amsel.simulation.axes import Axes, Axis
from amsel.simulation.scene import Scene
from amsel.simulation.truths import Truth


def with_typed_truth(run, formula):
    """As the page makes it."""
    (own,) = edits.possible_truths(run.problem)["formula"][1].hypotheses
    return run.restarted(truth=Truth((edits.rewritten(run.problem, own, formula),)))


def said(run, leader):
    return narration.judgement(run.problem, leader, truth_shown=True)


@pytest.mark.parametrize(
    ("preset", "formula", "true"),
    [
        ("enzyme", "V * S^h / (K^h + S^h)", 1),
        ("enzyme", "V/(1+(K/x)^h)", 1),
        ("enzyme", "200 * S / (0.1 + S)", 0),
        ("enzyme", "300 * S / (1 + S)", 0),  # at the ends of both ranges
        ("enzyme", "120 / (1 + 0.05 / S + S / 2)", 2),
        ("reaction-order", "1 / 2^(t / 10)", 1),
        ("forgetting", "0.9 / sqrt(t + 1)", 0),
        ("occam", "(x + 1) / 2", 0),
        ("occam", "(x - 1) * (x + 0.5)", 1),
        ("occam", "x^3", 2),
    ],
)
def test_a_typed_truth_is_known_by_its_curve(preset, formula, true):
    run = with_typed_truth(Scene.of(preset), formula)
    assert run.problem.matches == [index == true for index in range(3)]
    assert said(run, true).endswith("and it is the true one.")


def test_the_run_that_was_reported():
    run = with_typed_truth(Scene.of("enzyme"), "V*S^h/(K^h+S^h)").after(12)
    assert narration.verdict(run) == "“Hill” has passed 95%, and it is the true one."
    assert edits.truth_kind(run.problem) == "formula"  # so its fields stay


@pytest.mark.parametrize(
    ("preset", "formula"),
    [
        ("enzyme", "400 * S / (0.1 + S)"),  # V is out of range
        ("enzyme", "100 + 50 * sin(9 * S)"),
        ("occam", "x^5"),
        ("misleading-start", "sin(60 * x)"),
    ],
)
def test_a_truth_that_none_can_produce(preset, formula):
    sentence = said(with_typed_truth(Scene.of(preset), formula), 0)
    assert "the truth is not on the list" in sentence
    assert ("within its parameters' ranges" in sentence) == (preset != "misleading-start")


def test_nothing_is_said_where_a_kernel_might_produce_it():
    run = Scene.of("periodic-or-not").on_axes(Axes(Axis("time", 0.0, 40.0, "h")))
    tides = with_typed_truth(run, "sin(2 * pi * time / 12)").after(10)
    assert narration.verdict(tides) == "“repeating” has passed 95%: the best on this list."


def test_a_larger_formula_that_holds_the_truth_is_not_called_wrong():
    run = Scene.of("occam")
    assert said(run, 2) == "“quartic” has passed 95%. It can produce the truth, as can “line”."
    narrow = run.problem.hypotheses[1].but(ranges=(*run.problem.hypotheses[0].ranges, ("c", Interval(1, 2))))
    assert said(run.but(problem=edits.with_hypothesis(run.problem, narrow)), 1).endswith("but it is wrong.")


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("preset", ["smooth-or-rough", "periodic-or-not", "labels", "features-2d"])
def test_a_kernel_is_never_ruled_out_by_a_draw_from_nearly_itself(preset, seed):
    problem = Scene.of(preset).seeded(seed).problem
    true = problem.matches.index(True)
    edited = edits.with_hypothesis(
        problem, problem.hypotheses[true].but(amplitude=1.001 * problem.true_settings.amplitude)
    )
    assert edited.can_produce[true] is None


@pytest.mark.parametrize("seed", range(10))
def test_the_example_of_a_truth_off_the_list_is_one(seed):
    assert Scene.of("not-on-the-list").seeded(seed).problem.can_produce == [False] * 3
