"""The first screen, its terms, and the teaching guide by keys alone."""

import re

import pytest
from playwright.sync_api import expect

from amsel.figures.glossary import TERMS
from tests.support import ROOT

GUIDE = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
PLOTTING_AREAS = """charts => charts.flatMap(chart => Object.values(chart._fullLayout._plots)
    .filter(({ xaxis, yaxis }) => !yaxis.overlaying && xaxis.visible)
    .map(({ xaxis, yaxis }) => [xaxis._length, yaxis._length]))"""
FOCUS = """() => {
    const element = document.activeElement;
    return (element.ariaLabel || element.labels?.[0]?.innerText || element.innerText).trim();
}"""


@pytest.mark.parametrize(
    ("link", "width", "height"), [("/", 1366, 768), ("/", 1920, 1080), ("/?run=enzyme", 1366, 768)]
)
def test_the_hypotheses_plot_is_the_largest_thing(visit, link, width, height):
    v = visit(link, width=width, height=height)
    (across, down), *others = v.page.locator(".amsel-chart").evaluate_all(PLOTTING_AREAS)
    assert down >= 0.4 * height
    assert len(others) <= 4 and all(2.5 * a * b < across * down for a, b in others)
    expect(v.main.get_by_text("Take the guided tour").first).to_be_in_viewport()
    for label in ("Kernel or formula", "Strategy", "α of Mix"):
        expect(v.page.get_by_test_id("stSidebar").get_by_text(label).first).to_be_in_viewport()


def test_a_term_is_explained_by_a_hover_or_a_tap_and_takes_no_step(visit):
    v = visit()
    tip = v.page.locator("#amsel-tip")
    places = {
        "hypothesis": v.main.get_by_role("link", name="hypotheses"),
        "query": v.main.locator(".amsel-term").first,
        "MaxCE": v.chart("curves").locator("tspan[style*=help]", has_text="MaxCE"),
        "length scale": v.chart("belief").locator("tspan[style*=help]").first,
    }
    for term, place in places.items():
        v.page.mouse.move(*v.centre(place))
        expect(tip).to_have_text(TERMS[term])
    v.page.mouse.move(700, 400)
    expect(tip).to_be_hidden()

    v = visit(width=390, height=844, has_touch=True, is_mobile=True)
    address, tip = v.page.url, v.page.locator("#amsel-tip")
    for term, place in (
        ("hypothesis", 'a[href="#term"]'),
        ("entropy", '.st-key-curves tspan:text-is("Entropy")'),
    ):
        v.main.locator(place).last.scroll_into_view_if_needed()
        v.settle()
        v.page.touchscreen.tap(*v.centre(v.main.locator(place).last))
        expect(tip).to_have_text(TERMS[term])
        expect(tip).to_be_in_viewport(ratio=1)
    assert (v.steps(), v.page.url, len(v.context.pages)) == (0, address, 1)


def test_on_a_phone_a_note_has_no_buttons_until_its_plot_comes(visit):
    v = visit("/disagreement", width=390, height=844, has_touch=True, is_mobile=True)
    buttons = v.main.locator(".st-key-trace .modebar")
    expect(buttons).to_be_hidden()
    v.press("Step")
    expect(buttons).to_be_visible()


def test_the_sidebar_stops_following_the_students_link_once_the_teacher_goes_elsewhere(visit):
    v = visit()
    v.unfold("Make a lesson")
    v.press("Preview as a student")
    v.page.evaluate(
        """addEventListener('focusin', ({target}) => target.closest('[class*=st-key-preview]') && requestAnimationFrame(
            () => document.querySelector('[class*=st-key-preset] input').focus()))"""
    )
    v.press("Back to editing")
    example = v.page.get_by_role("combobox", name="Example")
    expect(example).to_be_focused()
    v.settle()
    expect(example).to_be_in_viewport()


class Teacher:
    """Has the guide's links, and a keyboard."""

    def __init__(self, visit):
        self.visit, self.v = visit, None

    def follow(self, title):
        link = re.search(rf"\[{re.escape(title)}]\(http://127.0.0.1:8501(\S+presenter=1)\)", GUIDE)[1]
        if self.v:
            self.v.context.close()
        self.v = self.visit(link)
        return self.v

    def reach(self, label, key="Tab", most=30):
        """`label` is a pattern."""
        for _ in range(most + 1):
            if re.fullmatch(label, self.v.page.evaluate(FOCUS).split("\n")[0]):
                return
            self.v.page.keyboard.press(key)
        pytest.fail(f"“{label}” is more than {most} presses of {key} away")

    def press(self, label, key="Tab"):
        self.reach(label, key)
        self.v.key("Enter")

    def pick(self, other, label, key="Tab"):
        """In the row of options that holds `other` too."""
        self.reach(f"{re.escape(other)}|{re.escape(label)}", key)
        self.reach(re.escape(label), "ArrowRight" if key == "Tab" else "ArrowLeft", 3)
        self.v.key("Space")

    def step(self, times):
        self.v.keys(["PageDown"] * times, 30)
        self.v.settle()

    def query(self, *texts, key="Tab"):
        self.press("Type a query", key)
        expect(self.v.field("x")).to_be_focused()
        for text in texts:
            self.v.page.keyboard.type(text)
            self.v.page.keyboard.press("Enter" if text is texts[-1] else "Tab")
        self.v.settle()
        self.v.key("Escape")
        assert self.v.page.evaluate(FOCUS).startswith("Type a query")


def test_the_guides_first_twenty_minutes_by_keys(visit):
    teacher = Teacher(visit)
    v = teacher.follow("The tour, on the projector")
    for other, guess in (("yes", "no"), ("wiggly", "smooth"), ("elsewhere", "whole periods away")):
        teacher.pick(other, guess, "Tab" if other == "yes" else "Shift+Tab")
        teacher.step(1)
        v.sees(f"You were right: {guess}")
        teacher.press("Next")

    v.sees("4 of 7")
    teacher.step(1)
    teacher.pick("Plots", "Why here?")
    before = v.trace("after", "probability of each hypothesis")["x"]
    teacher.reach("Imagined y")
    v.key("Home")
    assert v.trace("after", "probability of each hypothesis")["x"][0] > 0.99 > before[0]

    v = teacher.follow("misleading start")
    teacher.query("0.55", "0.6")
    v.sees("38.9%")
    teacher.pick("Plots", "Why here?")
    teacher.pick("If y were that", "The last real query")
    expect(v.page.locator("table:visible")).to_contain_text(re.compile(r"0\.43.*3\.245", re.DOTALL))
    teacher.pick("Why here?", "Plots", "Shift+Tab")
    teacher.press("Reset", "Shift+Tab")
    teacher.query("0.525")
    teacher.press("Reset", "Shift+Tab")
    v.sees("next x = 0.93")
    teacher.step(1)
    v.sees("rose from 0.28 to 0.68 nats")


def test_the_rest_of_the_guide_by_keys(visit):
    teacher = Teacher(visit)
    v = teacher.follow("Smooth or rough?")
    teacher.pick("Plots", "Race")
    teacher.reach("Rival")
    v.page.keyboard.press("Control+a")
    v.page.keyboard.type("Rival: MaxCE")
    v.key("Enter")
    teacher.reach("You choose")
    v.key("Space")
    teacher.query("0.3", key="Shift+Tab")
    teacher.press("Reveal")
    v.sees("for MaxCE")

    v = teacher.follow("A misleading start")
    for steps, seen in ((8, "Query 8"), (10, "Answer: Mix"), (10, "Answer: line")):
        teacher.step(steps)
        v.sees(seen)
        if "line" not in seen:
            teacher.press("Next")

    for title, steps, seen in [
        ("Periodic or not?", 2, "“repeating” rose"),
        ("The truth is not on the list", 10, "but the truth is not on the list"),
        ("Occam's razor", 10, "− 11.7"),
        ("Learn a period", 2, "With 90% probability the period"),
    ]:
        v = teacher.follow(title)
        teacher.step(steps)
        v.sees(seen)

    v = teacher.follow("Compare strategies")
    teacher.reach("Run")
    v.page.keyboard.press("Enter")
    v.sees("The paper's claims")
    teacher.reach("Stop")
    v.key("Enter")
    teacher.pick("Summary", "The paper's claims")
    expect(v.page.locator("table:visible")).to_contain_text("MaxCE")
