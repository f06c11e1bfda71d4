"""Lessons in a teacher's own units."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ExpSineSquared

from amsel._util import documents, keyed
from amsel.figures import export
from amsel.simulation import edits, samples, script
from amsel.simulation.axes import Axes, Axis
from amsel.simulation.lesson import LessonPlan
from amsel.simulation.scene import Scene
from amsel.simulation.truths import Truth
from tests.support import SAMPLES

LEVEL = Axis("level", -2.0, 6.0, "m")


@pytest.mark.parametrize("x", [Axis("time", -5.0, 40.0, "h"), Axis("dose", 0.1, 100.0, log=True)])
def test_the_script_gives_the_next_query_in_the_units_on_show(x, capsys):
    run = Scene.of("periodic-or-not").on_axes(Axes(x, LEVEL)).after(2)
    exec(script.script(run), {})
    printed = float(capsys.readouterr().out.split("Next query: x = ")[1])
    assert printed == pytest.approx(run.problem.shown_x(run.study.ask(run.strategy).x)[0], rel=1e-5)


def test_a_log_axis_from_zero_is_refused_in_plain_words():
    with pytest.raises(ValueError, match="A log axis cannot start at 0"):
        Axis("time", 0.0, 40.0, log=True)


def test_a_noise_outlasts_the_change_from_formula_to_kernel_and_back():
    problem = Scene.of("enzyme").problem
    kernel = edits.as_kind(problem, problem.hypotheses[0], "matern-32")
    assert edits.as_kind(problem, kernel, edits.FORMULA).noise == 8
    assert edits.possible_truths(problem)["formula"][1].hypotheses[0].noise == 8


def test_a_stored_lesson_with_formulas_opens():
    run = documents.unpack("run", Scene, (SAMPLES / "lesson-v2.link").read_text().strip())
    assert (run.lesson.answer, run.student, run.count) == ("Hill.", True, 3)
    assert run.problem == Scene.of("enzyme").problem


@pytest.mark.parametrize(("operation", "join"), [("+", np.add), ("×", np.multiply)])
def test_two_kernels_join_on_the_page_and_in_the_script(operation, join):
    problem, x, names = Scene.of().problem, np.linspace(0, 1, 5)[:, None], {}
    run = Scene(edits.with_hypothesis(problem, edits.joined(problem.hypotheses[0], operation)))
    exec(script.script(run), names)
    for study in (run.study, names["study"]):
        assert study.hypotheses[0].kernel(x) == pytest.approx(join(RBF(0.1)(x), ExpSineSquared(0.3, 0.3)(x)))


@pytest.mark.parametrize("preset", ["smooth-or-rough", "enzyme"])
def test_samples_meet_the_data_and_move_little_for_a_repeat(preset):
    run = Scene.of(preset).take(180)
    true, again = run.problem.matches.index(True), run.take(180)
    before, after = (samples.samples(each)[true] for each in (run, again))
    assert before[:, 90] == pytest.approx(run.study.y[0], abs=4 * run.problem.noise)
    assert np.abs(after - before).mean() < 0.5 * np.abs(before - before[[1, 2, 0]]).mean()


@pytest.mark.parametrize("preset", ["misleading-start", "smooth-or-rough", "periodic-or-not"])
def test_samples_are_draws_from_scikit_learns_posterior(preset):
    run = Scene.of(preset).after(4)
    for settings, curves in zip(run.problem.hypotheses, samples.samples(run), strict=True):
        process = GaussianProcessRegressor(settings.covariance(), alpha=settings.noise**2, optimizer=None)
        mean, covariance = process.fit(run.study.x, run.study.y).predict(samples.POINTS, return_cov=True)
        left, values, _ = np.linalg.svd(covariance)
        noise = np.random.default_rng([run.seed, settings.slot, keyed.SAMPLES]).standard_normal(curves.shape)
        assert curves == pytest.approx(mean + noise @ (left * np.sqrt(values)) @ left.T, abs=1e-4)


def test_recordings_hold_the_rival_and_the_inputs():
    assert "Random (rival)" in export.html(Scene.of().but(view="race").step())
    assert "p(input\\u003cbr>matters)" in export.html(Scene.of("features-2d").step())


TIDES = Axes(Axis("time", 0.0, 60.0, "h"), Axis("level", -2.0, 2.0, "m"))


def lesson(truth):
    """With a typed query at (20, 1.5), and two that are measured."""
    run = Scene.of().on_axes(TIDES)
    return run.restarted(truth=edits.possible_truths(run.problem)[truth][1]).query((20,), 1.5).after(2)


def shown(run):
    return np.c_[run.problem.shown_x(run.study.x), run.problem.shown_y(run.study.y)]


@pytest.mark.parametrize("truth", ["formula", "A", "sine"])
def test_keeping_queries_as_the_start_changes_neither_them_nor_the_truth(truth):
    run = lesson(truth)
    for _ in range(2):
        kept = run.started_here()
        assert (kept.count, shown(kept).tolist()) == (0, shown(run).tolist())
        assert kept.problem.true_values.tolist() == run.problem.true_values.tolist()
        run = kept.step()
    assert shown(run)[2] == pytest.approx([20, 1.5], rel=1e-12)


@pytest.mark.parametrize("truth", ["formula", "A", "sine"])
@pytest.mark.parametrize("as_start", [False, True])
def test_a_typed_query_keeps_its_numbers_on_other_axes_truths_and_seeds(truth, as_start):
    run = lesson(truth).started_here() if as_start else lesson(truth)
    wider = run.on_axes(Axes(Axis("t", 0.1, 90.0, log=True), Axis("level", 0.0, 10.0)))
    for each in (wider, wider.reseeded(), wider.restarted(truth=Truth(function="step"))):
        assert np.isclose(shown(each), [20, 1.5], rtol=1e-12).all(axis=1).sum() == 1
    with pytest.raises(ValueError, match="at time = 20 h, lies outside"):
        run.on_axes(replace(TIDES, x=Axis("time", 30.0, 60.0)))


def test_a_kept_start_is_measured_anew_on_another_truth():
    run = lesson("A").started_here().restarted(truth=Truth(function="line", noise=0.001))
    assert run.study.y[3:] == pytest.approx(2 * run.study.x[3:, 0] - 1, abs=0.005)


def test_a_true_formulas_values_stay_on_other_ranges():
    run = Scene.of("reaction-order").after(4)
    wider = run.on_axes(Axes(Axis("t", 0.0, 90.0), Axis("c", -1.0, 5.0)))
    assert shown(wider) == pytest.approx(shown(run), rel=1e-12)
    assert wider.problem.shown_y(wider.problem.function(wider.study.x)) == pytest.approx(
        shown(run)[:, 1], abs=0.12
    )


def test_a_hypothesis_keeps_its_name_as_a_formula_and_as_a_kernel():
    problem = Scene.of().problem
    formula = edits.as_kind(problem, problem.hypotheses[0].but(name="Tide"), edits.FORMULA)
    assert formula.name == edits.as_kind(problem, formula, "periodic").name == "Tide"


def test_two_tabs_lessons_merge_unless_their_queries_met_different_truths():
    base = Scene.of().but(lesson=LessonPlan("Tides"))
    ours = base.but(lesson=LessonPlan("Tides", "Why?")).query((0.1,), 1)
    named = edits.with_hypothesis(base.problem, base.problem.hypotheses[0].but(name="Short"))
    merged = ours.merged(base.but(lesson=LessonPlan("Waves"), problem=named).query((0.2,), 2), base)
    assert (merged.lesson, merged.problem, merged.study.y[2:].tolist()) == (
        LessonPlan("Waves", "Why?"),
        named,
        [2, 1],
    )
    with pytest.raises(ValueError, match="different truths"):
        ours.merged(base.reseeded(), base)
