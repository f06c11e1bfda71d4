from amsel._util import documents
from amsel.simulation.lesson import PLOTS, LessonPlan
from amsel.simulation.scene import Scene
from tests.support import ROOT


def names(visitor, key):
    return visitor.chart(key).evaluate("chart => chart.data.map(trace => trace.name)")


def test_an_imagined_answer_moves_the_belief(visit):
    v = visit()
    v.click("Why here?")
    leaders = []
    for y in (-1, 0.45):
        v.click_plot("answers", y, 1)
        leaders.append(v.trace("after", "probability of each hypothesis")["x"][0])
    assert leaders[0] > 0.99 > 0.7 > leaders[1]
    v.sees("No query yet")


def test_you_choose_hides_the_truth_and_the_objectives_until_revealed(visit):
    v = visit()
    v.click("Race")
    v.click("You choose")
    v.click_plot("race-own", 0.9, 0)
    v.click_plot("race-own", 0.1, 0)
    assert v.button("Step").is_disabled()
    assert len(v.trace("race-rival", "observations")["x"]) == 4
    assert not {"truth", "MaxCE", "Random"} & {*names(v, "race-own"), *names(v, "race-rival")}
    assert "true" not in v.main.inner_text().replace("Find the true", "")
    v.click("Plots")
    assert "truth" not in names(v, "curves")
    v.click("Race")
    v.press("Reveal")
    assert {"truth", "MaxCE"} <= set(names(v, "race-own"))


def test_a_students_race_holds_only_what_the_lesson_offers(visit):
    run = (
        Scene.of().but(show_truth=False, lesson=LessonPlan(offered=("views", "click", *PLOTS))).for_students()
    )
    v = visit(f"/?run={documents.pack('run', run)}")
    v.sees("Which measurement best tells")
    v.click("Race")
    assert "You choose" not in v.main.inner_text()
    assert not run.but(lesson=LessonPlan(offered=("views",))).offers("views")


def test_a_lesson_outlasts_a_reload_of_its_preview(visit):
    v = visit()
    v.unfold("Make a lesson")
    v.type("Title", "Tides")
    v.press("Preview as a student")
    v.open(v.page.url)
    v.unfold("Kept in this browser")
    v.page.get_by_text("Lesson: Tides").first.click(timeout=5000)
    v.page.get_by_text("Make a lesson").wait_for(timeout=5000)


def test_the_tour_in_presenter_view(visit):
    v = visit()
    v.press("Take the guided tour")
    v.click("no")
    v.press("Presenter view")
    v = visit(v.page.url)
    assert not v.page.get_by_test_id("stSidebar").is_visible()
    v.click("no")
    v.key("PageDown")
    v.sees("You were right")
    v.key("PageUp")
    v.sees("No query yet")
    v.press("Next")
    v.sees("2 of 7: Evidence")


def test_exports(visit, browser, tmp_path):
    v = visit()
    v.press("Step", 2)
    v.chart("curves").hover()
    for kind, start in [("SVG", b"<svg"), ("PNG", b"\x89PNG")]:
        with v.page.expect_download() as event:
            v.chart("curves").locator(f'[data-title="Save as {kind}"]').click()
        assert event.value.path().read_bytes().startswith(start)
    v.click("Save and share")
    assert "study.tell([0.525]" in v.download("Python script", tmp_path).read_text()
    v.click("Race")
    path = v.download("Page that plays offline", tmp_path)
    with browser.new_context(offline=True) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
        page.goto(path.as_uri())
        page.get_by_role("button", name="Play").click()
        page.get_by_text("step 2 of 2").wait_for()
        page.get_by_label("Step").fill("1")
        assert "No winner yet" in page.inner_text("#story")
        assert page.locator("h4").all_inner_texts() == ["MaxCE", "Random (rival)"]
        assert (page.locator("section:has(.scatterlayer .trace)").count(), faults) == (2, [])


def test_a_choosers_name_in_a_link_stays_text_in_the_race(visit):
    v = visit((ROOT / "tests" / "faults" / "markdown.link").read_text().strip())
    v.sees("![")
    assert v.main.locator("img, .katex, .amsel-sentence a, [data-testid=stMarkdown] a, text a").count() == 0
