"""Every press counts once, with the browser's processor throttled and the server slowed. No test here waits for the
page between its inputs."""

import os
import random

import pytest

from amsel._util import documents
from amsel.simulation.scene import Scene
from tests.browser.driver import STEPPING

NOTE_REMOVALS = """() => {
    window.removed = [];
    new MutationObserver(changes => changes.flatMap(change => [...change.removedNodes]).forEach(node => {
        if (node.matches?.('input, button') || node.querySelector?.('input, button')) removed.push(node.outerHTML);
    })).observe(document.querySelector('[data-testid=stApp]'), { childList: true, subtree: true });
}"""


def run_in_link(visitor):
    return documents.unpack("run", Scene, visitor.page.url.partition("run=")[2].partition("&")[0])


def focus(visitor):
    return visitor.page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.innerText")


def test_the_home_page_ends_with_exactly_the_queries_pressed(visit):
    v, rng = visit(slowdown=10), random.Random(os.environ.get("AMSEL_WALK_SEED", 0))
    for burst in range(1, 3):
        v.keys(["ArrowRight"] * 12, gap := rng.randint(180, 600))
        assert v.steps() == 12 * burst, gap
    run = run_in_link(v)
    assert [seen.x for seen in run.queries] == [tuple(run.head(n).study.ask().x) for n in range(24)]


@pytest.mark.parametrize("page", STEPPING)
def test_bursts_on_a_slow_server(visit, slow_server, page):
    v = visit(slow_server.url + STEPPING[page], slowdown=6)
    start, step, undo = v.steps(), v.centre(v.button("Step")), v.centre(v.button("Undo"))
    v.keys(["ArrowRight"] * 4, 180)
    for place in (step, undo, undo, step):
        v.page.mouse.click(*place)
    v.keys(["PageDown", "ArrowLeft", "Control+y", "PageUp", "ArrowRight", "ArrowRight"], 400)
    assert v.steps() == start + 6


def test_a_step_replaces_no_control_and_redraws_every_plot(visit):
    v = visit()
    v.page.evaluate(NOTE_REMOVALS)
    v.keys(["ArrowRight"] * 3, 100)
    assert (v.steps(), v.page.evaluate("removed")) == (3, [])
    shown = v.main.inner_text()
    v.page.emulate_media(color_scheme="dark")  # Streamlit then repeats the data of its last whole page
    v.settle()
    assert v.main.inner_text() == shown == visit(v.page.url).main.inner_text()
    v.press("Reset")
    v.sees("No query yet")


def test_history_and_a_setting_keep_their_place_among_the_steps(visit, slow_server):
    v = visit(slow_server.url, slowdown=6)
    v.press("Step ×10")
    slider, strategy = v.page.get_by_label("History"), v.centre(v.page.locator('[class*="st-key-alpha--"]'))
    slider.focus()
    v.keys(["ArrowLeft"] * 7 + ["PageDown"] * 3, 50)
    v.page.mouse.click(strategy[0] - 60, strategy[1] + 8)
    assert v.steps() == 6
    v.keys(["ArrowRight"], 0)
    assert v.steps() == 7
    assert [seen.by.split()[0] for seen in run_in_link(v).queries] == ["maxce"] * 6 + ["mix"]


def test_arrows_belong_to_the_control_with_the_focus_and_page_keys_always_step(visit):
    v = visit("/?run=tour-1&presenter=1")
    v.page.get_by_role("radio", name="yes", exact=True).focus()
    v.key("ArrowRight")
    assert (v.steps(), focus(v)) == (0, "no")
    v.key("PageDown")
    assert v.steps() == 1

    v = visit()
    v.page.get_by_role("combobox", name="Strategy").focus()
    v.keys(["ArrowRight", "PageDown", "PageDown", "ArrowLeft", "PageDown", "PageUp"], 30)
    assert (v.steps(), focus(v)) == (2, "Strategy")


def test_the_focus_stays_after_a_press(visit, slow_server):
    v = visit(slow_server.url + "/?run=tour-1", slowdown=6)
    v.button("Next").focus()
    v.keys(["Enter", "PageDown", "Enter", "PageDown", "Enter"], 700)
    v.sees("4 of 7")
    v.settle()
    assert focus(v) == "Next"
    v.button("Undo").focus()
    v.keys(["Enter"] * 6, 100)  # the last one leaves nothing to undo
    v.settle()
    assert focus(v).startswith("Undo")


def test_a_select_keeps_the_focus_when_its_widget_is_replaced(visit):
    v = visit()
    v.choose("Strategy", "Entropy")
    v.page.get_by_role("combobox", name="Strategy").focus()
    v.key("Control+z")
    assert (focus(v), v.page.evaluate("document.activeElement.value")) == ("Strategy", "MaxCE")


def test_a_press_on_a_button_that_the_press_before_it_enables(visit, slow_server):
    v = visit(slow_server.url + "/?run=tour-1")
    forth, back = v.centre(v.button("Next")), v.centre(v.button("Back"))
    for place in (forth, forth, back):
        v.page.mouse.click(*place)
    v.settle()
    v.sees("2 of 7")
