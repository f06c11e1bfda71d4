from unittest.mock import Mock

import pytest

from amsel._util import documents
from amsel.lecture import lesson
from amsel.lecture.classic.uncertainty import Sampling
from amsel.lecture.optimize import evolution
from amsel.ui.lecture import lesson_page
from tests.lessons import LESSONS
from tests.support import SAMPLES
from tests.ui.pages import open_page, press, send, set_control, value, words

CASES = [(page, example) for page, cls in LESSONS.items() for example in cls.EXAMPLES if example != "own"]


@pytest.mark.parametrize(("page", "example"), CASES)
def test_every_method_steps_undoes_reopens_and_repeats_over_seeds(page, example):
    app = open_page(page, ("Truth and seed", "Formulas"))
    set_control(app, "selectbox", f"{page}-example", example)
    for method in LESSONS[page].EXAMPLES[example].methods:
        before = value(set_control(app, "selectbox", f"{page}-method", method), page)
        stepped = value(press(app, "Step"), page)
        assert (stepped.count, stepped.story in words(app)) == (before.count + 1, True)
        assert before.step() == stepped
        assert {len(curve) for curve in lesson.trial((stepped, 3), method, 1).values()} == {3}
    assert value(press(app, "Undo"), page) == before
    assert value(press(app, "Step"), page) == stepped
    assert value(open_page(page, **app.query_params), page) == stepped


@pytest.mark.parametrize("page", LESSONS)
def test_version_1_links_open(page):
    opened = documents.unpack(page, LESSONS[page], (SAMPLES / f"{page}-v1.link").read_text().strip())
    opened.check()
    assert (opened.count, opened.seed, opened.example) == (3, 7, list(opened.EXAMPLES)[1])


@pytest.mark.parametrize(
    ("page", "tuned"),
    [
        ("bayesian", {"xi_share": 0.2, "kappa": 5}),
        ("uncertainty", {"scenario": "stream", "threshold": 0.7, "one_class": True}),
        ("disagreement", {"noise": 0.1}),
        ("design", {"degree": 4}),
        ("evolution", {"offspring": 8}),
    ],
)
def test_tuned_settings_outlast_each_change_of_example(page, tuned):
    start = LESSONS[page](**tuned)
    app = open_page(page, **{page: documents.pack(page, start)})
    for example in start.EXAMPLES:
        now = value(send(set_control(app, "selectbox", f"{page}-example", example), "step"), page)
        applies = {name for name, setting in tuned.items() if name != "scenario" or setting in now.scenarios}
        assert all(getattr(now, name) == tuned[name] for name in applies), example


def test_a_version_2_evolution_link_opens_when_cma_fails(monkeypatch):
    (key,) = press(open_page("evolution"), "Step").query_params
    monkeypatch.setattr(evolution, "_replay", Mock(side_effect=RuntimeError))
    link = (SAMPLES / "evolution-v2.link").read_text().strip()
    app = open_page("evolution", **{key: link})
    opened = value(app, "evolution")
    assert (opened.count, opened.seed, opened.example, opened.spent) == (3, 7, "sphere", 18)
    assert "does not reproduce this run" in words(app)
    assert value(press(app, "Reset"), "evolution").count == 0


def test_the_method_page_lists_every_method():
    said = words(open_page("method"))
    for cls in LESSONS.values():
        assert all(
            method.idea.replace("\\", "") in said for name, method in cls.METHODS.items() if name != "random"
        )


@pytest.mark.parametrize(("threshold", "lengths"), [(0.4, [3] * 4), (1.0, [3])])
def test_a_comparisons_curves_end_where_its_runs_do(threshold, lengths):
    start = Sampling(scenario="stream", budget=3, threshold=threshold)
    finished = {
        method: [lesson.trial((start, 30), method, seed) for seed in range(2)]
        for method in start.EXAMPLES[start.example].methods
    }
    figure = lesson_page.means(start, finished, "queries")
    assert [len(trace["y"]) for trace in figure["data"] if trace.get("name")] == lengths
    assert figure["layout"]["xaxis"]["range"] == [1, 3]
    assert "budget of 3 labels" in start.caveat


def test_a_trace_does_not_pass_its_floor_off_as_a_value():
    run = evolution.Evolving("sphere", "lq-cma").after(10)
    figure = lesson_page.trace([run], "true evaluations")
    assert figure["data"][0]["text"][-1] == "1e-12 or less"
    assert "cut off at 1e-12" in figure["layout"]["yaxis"]["title"]["text"]
    assert "cut off" not in str(lesson_page.trace([run.head(1)], "true evaluations"))
