"""Hypotheses are named by what they claim, with their values in the units on show."""

import html
import re

import numpy as np
import pytest

from amsel.figures import beliefs, equations, style
from amsel.formulas import expressions
from amsel.simulation import edits, naming, samples, units
from amsel.simulation.axes import PLAIN, Axes, Axis
from amsel.simulation.kernel_types import KERNELS
from amsel.simulation.presets import PRESETS, lettered
from amsel.simulation.scene import Scene
from amsel.simulation.settings import PARAMETERS, Settings
from tests.ui.pages import open_page, rows, send, submit, value, words

TIDES = Axes(Axis("time", 0.0, 40.0, "h"), Axis("level", -2.0, 6.0, "m"))


@pytest.mark.parametrize(
    ("preset", "names"),
    [
        ("misleading-start", ["wiggly", "smooth"]),
        ("smooth-or-rough", ["smooth", "bumpy", "rough"]),
        ("not-on-the-list", ["wiggly", "smooth", "straight"]),
        ("features-2d", ["x₁ only", "x₂ only", "x₁ and x₂"]),
    ],
)
def test_the_examples_names(preset, names):
    assert PRESETS[preset].problem.names == names


@pytest.mark.parametrize(
    ("preset", "calm_first"),
    [("misleading-start", ["smooth", "wiggly"]), ("smooth-or-rough", ["smooth", "bumpy", "rough"])],
)
def test_names_agree_with_how_often_the_samples_turn(preset, calm_first):
    run = Scene.of(preset)
    turns = [np.count_nonzero(np.diff(np.sign(np.diff(curves)))) for curves in samples.samples(run)]
    assert [run.problem.names[index] for index in np.argsort(turns)] == calm_first


def test_a_name_follows_an_edit_and_namesakes_say_what_differs():
    problem = Scene.of().problem
    edited = edits.with_hypothesis(problem, problem.hypotheses[0].but(length_scale=2.0))
    assert edited.names == ["smooth (ℓ = 2)", "smooth (ℓ = 0.4)"]


@pytest.mark.parametrize("seed", range(20))
def test_any_hypotheses_have_distinct_names(seed):
    rng = np.random.default_rng(seed)
    listed = lettered(
        *(
            Settings.of(
                str(rng.choice(list(KERNELS))),
                rng.choice([0.1, 0.4]),
                name=str(rng.choice(["", "", "smooth"])),
            )
            for _ in range(8)
        )
    )
    assert len(set(naming.names(listed, PLAIN))) == 8


def test_lengths_and_heights_are_in_the_lessons_units():
    problem = Scene.of("periodic-or-not").on_axes(TIDES).problem
    problem = edits.with_hypothesis(problem, problem.hypotheses[1].but(noise=0.25))
    assert problem.details[:2] == [
        "periodic, ℓ = 1, p = 12 h, noise = 0.1 m",
        "squared exponential, ℓ = 2 h, noise = 0.5 m",
    ]
    at_a_period = problem.study.hypotheses[0].kernel(problem.scaled_x(np.array([[5.0], [17.0]])))
    assert at_a_period == pytest.approx(np.ones((2, 2)))
    doses = Scene.of().on_axes(Axes(Axis("dose", 0.1, 100.0, log=True))).problem
    assert doses.details[0] == "squared exponential, ℓ = 0.3 decades"


def test_a_field_takes_and_shows_the_lessons_units():
    app = open_page("step", run="periodic-or-not")
    app.session_state["visit"].slots["run"].become(value(app, "run").on_axes(TIDES))
    field = rows(submit(send(app), "model-period", 12.42), "model-period")[0]["fields"][0]
    assert (field["label"], field["initial"]) == ("Period p in h", "12.42")
    assert value(app, "run").problem.hypotheses[0]["period"] == pytest.approx(12.42 / 40)


def test_a_value_for_a_hypothesis_just_switched_to_is_held_to_that_ones_limits():
    """The field on show is the periodic kernel's, where ℓ has no unit and 0.1 is allowed."""
    app = open_page("step", run="periodic-or-not")
    before = value(app, "run").on_axes(TIDES)
    app.session_state["visit"].slots["run"].become(before)
    name = rows(send(app), "model-length_scale")[0]["buttons"][0]["name"]
    send(app, ("edit-B", None), (name, ["0.1"]))
    assert value(app, "run").problem == before.problem
    assert "Length scale ℓ in h is 0.1" in words(app)


@pytest.mark.parametrize("seed", range(5))
def test_the_limits_on_show_are_taken_and_nothing_beyond_them(seed):
    axes = Axes(Axis("time", 0.0, 10 ** np.random.default_rng(seed).uniform(-3, 3), "h"))
    stored = PARAMETERS["length_scale"]
    shown = units.of("length_scale", Settings(), axes).applied_to(stored)
    ends = [units.with_value(Settings(), "length_scale", end, axes) for end in (shown.low, shown.high)]
    assert [each["length_scale"] for each in ends] == pytest.approx([stored.low, stored.high])
    for beyond in (0.99 * shown.low, 1.01 * shown.high):
        with pytest.raises(ValueError, match=f"in h is .* from {shown.low:g} to"):
            units.with_value(Settings(), "length_scale", beyond, axes)


def random_formula(rng, depth):
    if not depth:
        return str(rng.choice(["a", "b", "2", "x"]))
    left, right = random_formula(rng, depth - 1), random_formula(rng, rng.integers(depth))
    return str(
        rng.choice([*(f"({left}) {sign} ({right})" for sign in "+-*/^"), f"-({left})", f"sin({left})"])
    )


@pytest.mark.parametrize("seed", range(60))
def test_a_typeset_formula_reads_back_as_the_same_one(seed):
    formula = random_formula(np.random.default_rng(seed), 3)
    read = re.sub("</?i>", "", equations.typeset(formula)).replace("<sup>", "^(").replace("</sup>", ")")
    with np.errstate(all="ignore"):
        ours, theirs = (
            expressions.parse(each).evaluate({"a": 0.7, "b": 1.3, "x": 1.9}) for each in (read, formula)
        )
    assert ours == pytest.approx(theirs, nan_ok=True)


def test_a_formula_is_typeset_and_its_names_stay_text():
    assert equations.typeset("V * S^h / (Km + c0)") == (
        "<i>V</i>·<i>S</i><sup><i>h</i></sup> / (<i>K</i><sub>m</sub> + <i>c</i><sub>0</sub>)"
    )
    assert equations.typeset("`<a href=b>`") == f"<i>{html.escape('<a href=b>')}</i>"


@pytest.mark.parametrize("terms", range(4, 12))
def test_a_long_equation_is_not_broken_within_an_exponent(terms):
    written = equations.typeset("a + " * terms + "x^(b + c / 2 - d) + e")
    lines = beliefs.bars(["long"], np.ones(1), style.HYPOTHESES[:1], details=[written])["data"][2]["text"]
    assert " ".join(lines[1:]) == written
    assert all(line.count("<sup>") == line.count("</sup>") for line in lines)
