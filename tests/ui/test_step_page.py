from dataclasses import replace

import plotly.graph_objects as go
import pytest

from amsel.figures import beliefs, run_curves, style, traces
from amsel.simulation import edits
from amsel.simulation.presets import PRESETS
from amsel.simulation.scene import Scene
from amsel.strategies import STRATEGIES
from amsel.ui import server
from tests.comparison.test_workers import until
from tests.ui.pages import (
    control,
    mounted,
    open_page,
    press,
    rerun,
    send,
    set_control,
    submit,
    upload,
    value,
    words,
)

SECTIONS = ("More on the hypotheses", "Truth, seed or your table")


def run(app):
    return value(app, "run")


def test_moving_alpha_selects_mix_in_mid_run():
    app = press(open_page("step"), "Step")
    press(set_control(app, "slider", "alpha", 0.2), "Step")
    assert control(app, "selectbox", "strategy").value == "mix"
    assert [seen.by for seen in run(app).queries] == ["maxce", "mix α=0.2"]


def test_editing_a_hypothesis_keeps_the_observations_and_the_truth():
    app = press(open_page("step", SECTIONS), "Step ×10")
    before = run(app)
    press(app, "smooth")
    submit(app, "model-length_scale", 0.5)
    assert run(app).queries == before.queries
    assert (run(app).problem.true_values == before.problem.true_values).all()
    assert "“smooth” has passed 95%: the best on this list" in words(app)
    assert control(app, "selectbox", "truth").value == "other"


def test_two_to_eight_hypotheses():
    app = open_page("step", SECTIONS)
    assert next(b for b in app.button if b.label == "Remove wiggly").disabled
    for _ in range(6):
        press(app, "Add")
    assert next(b for b in app.button if b.label == "Add").disabled
    send(send(app, "edit-C"), "step", "remove-2")
    assert [model.letter for model in run(app).problem.hypotheses] == list("ABDEFGH")
    assert len({model["length_scale"] for model in run(app).problem.hypotheses}) == 7


def test_a_change_that_drops_observations_can_be_undone():
    app = press(open_page("step", SECTIONS), "Step ×10")
    before = run(app)
    submit(set_control(app, "selectbox", "truth", "sine"), "seed", 4)
    assert run(app).count == 0
    assert run(send(app, "undo", "undo")) == before
    press(app, "Reset")
    assert len(run(app).study.observations) == 2
    assert run(press(app, "Undo")) == before


def test_the_history_slider_looks_back_and_stepping_there_branches():
    app = press(open_page("step"), "Step ×10")
    whole = run(app)
    send(app, ("history", 1))
    assert "Query 1 " in words(app)
    assert run(app) == whole
    assert run(press(app, "Step")) == whole.head(2)
    assert run(press(app, "Undo")) == whole


def test_typed_queries():
    app = open_page("step", SECTIONS)
    assert "Type a value for x" in words(submit(app, "typed", "", "3"))
    assert [(seen.x, seen.y) for seen in run(submit(app, "typed", "0,25", "3")).queries] == [((0.25,), 3.0)]


def test_why_here_can_be_moved_at_an_earlier_step():
    app = send(press(open_page("step"), "Step ×10"), ("history", 1))
    set_control(set_control(app, "button_group", "view", "why"), "slider", "probe-0", 0.25)
    set_control(app, "slider", "probe-y", -1.5)
    assert [control(app, "slider", key).value for key in ("probe-0", "probe-y")] == [0.25, -1.5]
    assert mounted(app, "bar")[0]["history"] == {"at": 1, "last": 10}


def test_you_choose_keeps_the_rival_and_ends_with_the_example():
    app = set_control(open_page("step"), "button_group", "view", "race")
    set_control(set_control(app, "selectbox", "rival", "qbc"), "toggle", "you", True)
    assert (run(app).rival, run(app).you_choose) == ("qbc", True)
    assert not run(set_control(app, "selectbox", "preset", "labels")).you_choose


def test_the_race_says_who_won_and_by_how_much():
    app = set_control(open_page("step", run="features-3d"), "button_group", "view", "race")
    assert "No winner yet" in words(app)
    own = run(send(app, "step-10", "step-10", "step-10"))
    ours, theirs = (
        next(n for n in range(31) if each.head(n).study.probabilities[own.problem.matches.index(True)] > 0.95)
        for each in (own, own.raced())
    )
    assert (
        f"MaxCE won by {theirs - ours} queries: p(true) passed 95% at query {ours}, against {theirs}"
        in words(app)
    )
    assert "MaxCE won by at least 1 query" in words(send(app, ("history", ours)))


def test_the_sweep_alone_shows_its_results():
    app = set_control(open_page("compare"), "multiselect", "strategies", [])
    for key, number in (("runs", 2), ("queries", 3)):
        submit(app, key, number)
    press(set_control(app, "toggle", "sweep", True), "Run")
    until(lambda: not app.session_state["visit"].memory["benches"]["compare"].job.running)
    curves, trade = mounted(rerun(app), "chart")
    assert "Mix α=0.25" in str(curves["figure"]) and "Mix α=0.25" in str(trade["figure"])


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_steps_and_reopens_from_its_link(preset):
    app = press(set_control(open_page("step", SECTIONS), "selectbox", "preset", preset), "Step ×10")
    assert run(app).count == 10
    assert run(open_page("step", **app.query_params)) == run(app)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_figures_are_valid_plotly_and_mark_each_next_query(strategy):
    shown = Scene.of().but(strategy=strategy).step()
    figure = go.Figure(run_curves.curves(shown))
    marked = {(shape.line.color, shape.x0) for shape in figure.layout.shapes}
    names = {"entropy", "maxce", strategy}
    assert marked == {(style.STRATEGIES[name].colour, shown.study.ask(name).x[0]) for name in names}
    assert go.Figure(beliefs.probabilities(shown)).data[1].x == pytest.approx(shown.study.probabilities)


def test_p_true_shows_only_while_a_hypothesis_matches_the_truth():
    shown = Scene.of()
    edited = replace(
        shown, problem=edits.with_hypothesis(shown.problem, replace(shown.problem.hypotheses[1], noise=0.1))
    )
    assert [len(go.Figure(traces.course(each)).data) for each in (shown, edited)] == [2, 1]


def test_the_method_page_lists_the_catalogue():
    app = open_page("method")
    assert all(strategy.source in words(app) for strategy in STRATEGIES.values())
    assert all(any(s.formula in latex.value for latex in app.latex) for s in STRATEGIES.values())


@pytest.mark.parametrize(
    ("host", "origin", "served", "welcome"),
    [
        ("localhost:8501", "http://localhost:8501", "127.0.0.1", True),
        ("[::1]:8501", None, "::1", True),
        ("other.test:8501", None, "127.0.0.1", False),
        ("127.0.0.1:8501", "http://other.test", "127.0.0.1", False),
        ("192.0.2.7:8501", None, "127.0.0.1", False),
        ("192.0.2.7:8501", "http://192.0.2.7:8501", "0.0.0.0", True),
        ("other.test:8501", "http://other.test:8501", "0.0.0.0", False),
        ("[", None, "127.0.0.1", False),
    ],
)
def test_who_is_answered(host, origin, served, welcome):
    assert server.is_welcome(host, origin, served) == welcome


def test_a_refused_choice_of_columns_does_not_outlast_the_study_that_it_was_made_in():
    app = open_page("step", SECTIONS)
    rows = "".join(f"{2 * i},{i * i}\n" for i in range(9))
    upload(app, "table-file", f"hour,cells\n{rows}".encode())
    set_control(app, "selectbox", "table-x", "cells")
    assert control(app, "selectbox", "table-x").value == "cells"
    send(app, "step")
    assert (control(app, "selectbox", "table-x").value, value(app, "run").count) == ("hour", 1)


def test_choosing_y_finds_an_x_where_there_was_none():
    app = open_page("step", SECTIONS)
    rows = "".join(f"{'ab'[i > 4]},{5 * i + 5}\n" for i in range(12))
    upload(app, "table-file", f"survived,dose\n{rows}".encode())
    set_control(app, "selectbox", "table-y", "survived")
    assert value(app, "run").problem.x_names == ("dose",)
