"""Lessons, and the exported page that computes, held to the Python core."""

import numpy as np
import pytest
from playwright.sync_api import expect

from amsel import belief
from amsel.cli import main
from amsel.figures import export
from amsel.simulation.scene import Scene
from amsel.strategies import STRATEGIES
from tests.support import reference


@pytest.fixture
def opened(browser):
    faults = []
    with browser.new_context(offline=True, viewport={"width": 1366, "height": 768}) as context:
        context.on("weberror", lambda error: faults.append(str(error.error)))

        def open_file(path):
            page = context.new_page()
            page.goto(path.as_uri())
            page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
            return page

        yield open_file
    assert faults == []


def click_at(page, x):
    box = page.locator("#curves").bounding_box()
    page.mouse.click(box["x"] + 66 + x * (box["width"] - 80), box["y"] + 60)


@pytest.mark.parametrize(
    "preset", ["misleading-start", "smooth-or-rough", "periodic-or-not", "not-on-the-list"]
)
def test_the_page_computes_as_the_core_does(opened, tmp_path, preset):
    run, rng = Scene.of(preset).step().query((0.123,)), np.random.default_rng(0)
    (path := tmp_path / "page.html").write_text(export.html(run), encoding="utf-8")
    assert path.stat().st_size < 8e6
    page = opened(path)
    page.click("#reset")
    page.click("#undo")
    for turn, strategy in enumerate(STRATEGIES):
        page.select_option("#strategy", strategy)
        run = run.but(strategy=strategy)
        scores = page.evaluate("name => study.scores(name, 0.5)", strategy)
        assert scores == pytest.approx(run.study.scores(strategy), rel=1e-6, abs=1e-9)
        page.click("#step")
        run = run.step()
        if turn % 4 == 0:
            click_at(page, x := rng.integers(201) / 200)
            run = run.click((x,))
        seen = page.evaluate("study.observations.map(seen => [setup.x[seen.index], seen.y])")
        assert np.array(seen) == pytest.approx(np.c_[run.study.x, run.study.y], abs=1e-9)
        assert np.exp(page.evaluate("study.logWeights")) == pytest.approx(run.study.probabilities, rel=1e-6)


def test_ties_fall_as_in_the_core_and_the_criteria_meet_the_reference(opened, tmp_path):
    path = tmp_path / "page.html"
    assert (
        main(
            [
                "export",
                "http://127.0.0.1:8501/?run=smooth-or-rough",
                "--out",
                str(path),
            ]
        )
        == 0
    )
    page = opened(path)
    assert page.evaluate("study.ask('maxce', 0.5)") == Scene.of("smooth-or-rough").study.ask().index
    names = {
        "information_gain": "entropy",
        "maxce": "maxce",
        "qbc": "qbc",
        "predictive_entropy": "uncertainty",
    }
    for case in reference("criteria"):
        for key, name in names.items():
            weights = belief.normalise(np.array(case["log_weights"]) * (key != "qbc"))
            found = page.evaluate(
                "([name, c]) => criteria.scores[name](criteria.normalise(c.log_weights), c.mean, c.sd)",
                [name, case],
            )
            assert abs(found - case[key]) <= 1e-6 * abs(case[key]) + 1e-9 * belief.entropy(weights), case[
                "name"
            ]


def test_a_lesson_from_its_making_to_its_answer(visit, opened, tmp_path):
    title, answer = "Tides <b>&</b> *moon*", "B: </script> it repeats."
    v = visit("/?run=periodic-or-not")
    v.click("Make a lesson")
    for label, words in (("Title", title), ("Question", "Does it repeat?"), ("Answer to reveal", answer)):
        v.type(label, words)
    for label, words in (("name", "time"), ("unit", "h"), ("from", "0"), ("to", "40")):
        v.field(f"Input {label}").fill(words)
    v.press("Set the input")
    v.click("More on the hypotheses")
    v.type("Name", "Tide")
    v.click("Truth, seed or your table")
    v.choose("The truth is", "a formula of your own")
    v.type("Formula", "sin(2 * pi * time / 12)")
    v.click_plot("curves", 10, 0)
    v.page.wait_for_timeout(400)
    v.settle()
    v.press("Keep as start")
    link, path = v.page.locator("code").inner_text(), v.download("Students' page, as one file", tmp_path)
    v.press("Preview as a student")
    assert not v.page.get_by_text("Make a lesson").count()
    v.press("Back to editing")
    expect(v.page.locator("code")).to_be_in_viewport()
    expect(v.button("Preview as a student")).to_be_focused()

    student = visit(link)
    student.sees(title)
    assert student.trace("curves", "observations")["text"] == ["start"]
    assert not student.trace("curves", "truth")
    assert not student.page.get_by_text("Back to editing").count()
    student.press("Step ×10")
    student.sees("“Tide” has passed 95%")
    student.press("Show the answer")
    student.page.get_by_text(answer).wait_for()

    page = opened(path)
    assert page.inner_text("h1") == title
    for _ in range(10):
        page.click("#step")
    told = page.inner_text("#story")
    assert "“Tide” has passed 95%" in told
    assert told.split("gave ")[1].split(". ")[0] in student.main.inner_text()
    assert "Tide" in page.inner_text("#bars") and "p = 12 h" in page.inner_text("#bars")
    page.get_by_text("Show the answer").click()
    assert page.inner_text("#answer-text") == answer


def test_the_page_says_when_the_truth_is_not_on_the_list(opened, tmp_path):
    (path := tmp_path / "page.html").write_text(export.html(Scene.of("not-on-the-list").after(10)), "utf-8")
    page = opened(path)
    assert page.inner_text("#story").endswith("but the truth is not on the list.")
    page.uncheck("#truth")
    assert page.inner_text("#story").endswith("the best on this list.")
