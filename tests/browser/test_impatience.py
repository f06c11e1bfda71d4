"""No test here waits for the page between its inputs."""

import pytest

from tests.browser.driver import STEPPING


def burst(visitor, action, times, gap):
    for _ in range(times):
        action()
        visitor.page.wait_for_timeout(gap)


# The lessons share one step bar, so one stands for all.
@pytest.mark.parametrize("page", ["step", "data", "evolution"])
def test_bursts_a_held_key_and_double_clicks(visit, page):
    v = visit(STEPPING[page])
    keys, mouse, start = v.page.keyboard, v.page.mouse, v.steps()
    step, undo = v.centre(v.button("Step")), v.centre(v.button("Undo"))
    burst(v, lambda: keys.press("ArrowRight"), 4, 30)
    burst(v, lambda: mouse.click(*step), 3, 150)
    burst(v, lambda: mouse.click(*undo), 2, 30)
    burst(v, lambda: keys.press("ArrowRight"), 2, 400)
    mouse.dblclick(*step)
    assert v.steps() == start + 9

    burst(v, lambda: keys.down("ArrowRight"), 45, 30)
    keys.up("ArrowRight")
    at_release = int(v.page.locator(".amsel-history input").first.input_value())
    assert start + 9 < v.steps() <= at_release + 1


@pytest.mark.parametrize("gap", [30, 150, 400])
def test_clicks_on_the_plot_and_keys_keep_their_order(visit, gap):
    v = visit()
    for at in [v.pixel("curves", x, 1) for x in (0.1, 0.2, 0.85)]:
        burst(v, lambda at=at: v.page.mouse.click(*at), 1, gap)
    burst(v, lambda: v.page.keyboard.press("ArrowRight"), 10, gap)
    v.page.get_by_text("Show the truth").click()
    assert v.steps() == 13
    seen = v.trace("curves", "observations")
    assert seen["customdata"][2:] == ["your choice"] * 3 + ["MaxCE"] * 10
    assert seen["x"][2:5] == pytest.approx([0.1, 0.2, 0.85], abs=0.004)
    assert v.trace("curves", "truth") is None


def test_a_clicker_and_the_tours_buttons(visit):
    v = visit("/?run=tour-6&presenter=1")
    burst(v, lambda: v.page.keyboard.press("PageDown"), 10, 400)
    assert v.steps() == 10
    v.button("Back").dblclick()
    v.sees("4 of 7")


def test_taps_count_once_and_a_double_tap_adds_no_query(visit):
    v = visit(width=390, height=800, has_touch=True, is_mobile=True)
    tap, step = v.page.touchscreen.tap, v.centre(v.button("Step"))
    places = [v.pixel("curves", x, 1.5) for x in (0.1, 0.5, 0.9)]
    burst(v, lambda: tap(*places[0]), 1, 0)
    burst(v, lambda: tap(*places[1]), 2, 0)
    burst(v, lambda: tap(*places[2]), 1, 0)
    burst(v, lambda: tap(*step), 3, 150)
    assert v.steps() == 5
    assert v.trace("curves", "observations")["x"][2:4] == pytest.approx([0.1, 0.9], abs=0.01)


def test_a_double_click_or_enter_enters_one_value(visit):
    v = visit("/data")
    v.click("No table? Name the inputs")
    v.press("Start")
    v.click("Entered values and corrections")
    v.field("yield").fill("3")
    v.button("Record").dblclick()
    v.settle()
    v.field("yield").fill("4")
    burst(v, lambda: v.page.keyboard.press("Enter"), 2, 100)
    v.settle()
    v.button("Skip").dblclick(delay=60)
    for label, text in {"temperature": "30", "pH": "5", "yield there": "6"}.items():
        v.field(label).fill(text)
    v.button("Add my own point").dblclick()
    v.settle()
    assert v.entered() == ["3", "4", "skipped", "6"]
    assert v.page.locator(".amsel-reason:visible").count() == 0

    v = visit("/bayesian")
    v.choose("Example", "Your own function")
    v.click("Entered values and corrections")
    v.field("Value").fill("3")
    v.button("Record").dblclick(delay=60)
    v.settle()
    v.button("It failed").dblclick(delay=60)
    v.settle()
    assert v.entered()[::-1] == ["3", "failed"]


def test_a_refused_value_goes_back_into_its_field_and_a_typed_query_leaves_it(visit):
    v = visit("/?run=tour-4&presenter=1")
    v.press("Type a query")
    v.field("x").fill("1.55")
    v.type("y", 0.6)
    v.is_told("from 0 to 1")
    v.type("x", 0.55)
    v.sees("38.9%")
    v.type("x", 0.2)
    v.sees("Query 2 (your choice)")
