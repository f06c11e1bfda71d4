"""Lessons in a teacher's own units."""

import pytest

from amsel.simulation import edits, script
from amsel.simulation.axes import Axes, Axis
from amsel.simulation.scene import Scene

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
