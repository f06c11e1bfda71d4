"""Lessons in a teacher's own units."""

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ExpSineSquared

from amsel._util import documents, keyed
from amsel.figures import export
from amsel.simulation import edits, samples, script
from amsel.simulation.axes import Axes, Axis
from amsel.simulation.scene import Scene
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


def test_a_kernels_numbers_are_explained_in_the_units_on_show():
    said = Axes(Axis("time", 0.0, 40.0, "h"), LEVEL).kernel_units(False)
    assert "time: 40 h." in said and said.endswith("is 2 m.")


def test_a_formula_that_becomes_a_kernel_has_a_readable_noise():
    problem = Scene.of("enzyme").problem
    assert edits.as_kind(problem, problem.hypotheses[0], "matern-32").noise == 0.114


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
