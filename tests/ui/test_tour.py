"""Each stop of the tour teaches one thing."""

import json
import re
from decimal import Decimal

import pytest
from scipy.stats import norm

from amsel.figures import occam
from amsel.simulation import tour
from amsel.simulation.axes import Axes, Axis
from amsel.simulation.scene import Scene
from tests.ui.pages import charts, open_page, press, send, set_control, submit, words


def all_text(app):
    return words(app) + json.dumps(charts(app), ensure_ascii=False)


def test_later_stops_add_the_plots():
    shown = [set(charts(open_page("step", run=f"tour-{number}"))) for number in (1, 2, 5, 7)]
    assert shown == [
        {"curves"},
        {"curves", "belief"},
        {"curves", "belief", "trace"},
        {"curves", "belief", "evidence"},
    ]


@pytest.mark.parametrize("number", range(1, len(tour.STOPS) + 1))
def test_no_stop_needs_an_unexplained_symbol(number):
    app = open_page("step", run=f"tour-{number}")
    text = all_text(app) + all_text(send(app, *["step"] * tour.STOPS[number - 1].steps))
    assert "Answer:" in text
    assert not re.search(r"KL|MSE|ℓ(?!</span>)", text)
    assert ("nats" in text) == (number in (3, 4, 5, 7))


def test_a_stop_says_nothing_of_a_strategy_that_has_been_changed():
    app = open_page("step", run="tour-5")
    assert "The strategy is now" in words(app)
    assert "The strategy is now" not in words(set_control(app, "selectbox", "strategy", "maxce"))


def test_the_evidence_view_names_priors_that_differ():
    app = open_page("step", ("More on the hypotheses",), run="occam")
    assert "prior weight" not in words(app)
    assert "prior weight" in words(submit(app, "model-prior", 1000))


def test_the_first_stop_shows_and_names_the_rough_one():
    app = open_page("step", run="tour-1")
    assert "“rough” is jagged" in words(app)
    headings = [note["text"] for note in charts(app)["curves"]["layout"]["annotations"]]
    assert headings == ["<b>smooth</b>", "<b>bumpy</b>", "<b>rough</b>"]


def test_the_fourth_stop_says_why_and_stays_on_its_query():
    app, forecast = open_page("step", run="tour-4"), Scene.of().study.predict([0.525])
    low, high = norm.interval(0.95, forecast.mean[1, 0], forecast.sd[1, 0])
    assert f"Before x = 0.525 is measured, “smooth” bets on y from {low:.1f} to {high:.1f}" in words(app)
    before = charts(app)["curves"]
    after = charts(press(app, "Step"))["curves"]
    assert {shape["x0"] for shape in after["layout"]["shapes"]} == {0.525}
    assert after["data"][-1]["y"] == before["data"][-1]["y"]
    why = charts(set_control(app, "button_group", "view", "why"))
    assert why["answers"]["layout"]["xaxis"]["title"]["text"].endswith("at x = 0.525")
    assert why["after"]["data"][1]["x"] == pytest.approx(Scene.of().step().study.probabilities)


@pytest.mark.parametrize("seed", range(5))
def test_the_line_beats_the_quartic_by_its_complexity(seed):
    summary = Scene.of("occam").seeded(seed).after(10).study.summary()
    line, quartic = summary.loc["line"], summary.loc["quartic"]
    assert line["probability"] > quartic["probability"]
    assert quartic["complexity"] - line["complexity"] > abs(quartic["fit"] - line["fit"])


@pytest.mark.parametrize("steps", range(1, 11))
def test_a_sum_beside_a_bar_adds_up_or_says_that_it_is_rounded(steps):
    for note in occam.bars(Scene.of("occam").after(steps))["layout"]["annotations"][1:-1:2]:
        fit, _, complexity, sign, total = re.sub("</?b>", "", note["text"]).replace("−", "-").split()
        miss = abs(Decimal(fit) - Decimal(complexity) - Decimal(total))
        assert (sign, miss) in (("=", 0), ("≈", Decimal("0.1")))


def test_the_evidence_bars_run_out_to_the_fit_and_back_in_the_units_on_show():
    """A formula with no unknown has no complexity, and its fit is its plain log likelihood."""
    run = Scene.of("occam").on_axes(Axes(Axis("x", -1.0, 1.0), Axis("y", -30.0, 50.0)))
    known = run.problem.hypotheses[0].but(formula="1 + x", ranges=())
    run = run.but(problem=run.problem.but(hypotheses=(known, *run.problem.hypotheses[1:])))
    fit, complexity, evidence = occam.bars(run.query((0.5,), 1.4).query((-0.5,), 0.55))["data"]
    assert fit["x"][0] == pytest.approx(norm.logpdf([1.4, 0.55], [1.5, 0.5], 0.1).sum())
    assert complexity["x"][0] == pytest.approx(0) and complexity["x"][2] < complexity["x"][0]
    assert complexity["base"] + complexity["x"] == pytest.approx(evidence["x"])
