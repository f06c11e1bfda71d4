"""The pages fit a projector and a phone."""

import pytest

from amsel.simulation import tour

PHONE = {"width": 390, "height": 844, "has_touch": True, "is_mobile": True}

# Texts of a figure that leave it, or that another label or the plot's buttons cover.
CLASHES = """chart => {
    const frame = chart.querySelector(".main-svg").getBoundingClientRect();
    const labels = ".annotation-text, .legendtext, .infolayer > g > text, .modebar-btn";
    const boxes = [...chart.querySelectorAll(labels + (chart.layout.barmode ? ", .textpoint text" : ""))]
        .map(each => ({ text: each.textContent, box: each.getBoundingClientRect() }))
        .filter(({ box }) => box.width);
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
    return boxes.filter(({ text, box }) => text ? box.left < frame.left - 1 || box.right > frame.right + 1
        || boxes.some(other => other.box !== box && meet(box, other.box)) : meet(box, frame)).map(({ text }) => text);
}"""


def each_chart(v, script):
    return v.page.locator(".amsel-chart").evaluate_all(f"charts => charts.map({script})")


def assert_fits(v):
    window = v.page.viewport_size["height"]
    assert window - 120 < max(each_chart(v, "chart => chart.getBoundingClientRect().bottom")) <= window
    assert not any(each_chart(v, CLASHES)), each_chart(v, CLASHES)


def swipe(v, start, end):
    touch = v.context.new_cdp_session(v.page)
    for i in range(9):
        x, y = (a + (b - a) * i / 8 for a, b in zip(start, end, strict=True))
        kind = "touchMove" if i else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_every_tour_stop_fits_the_projector_and_keeps_its_heights(visit):
    v = visit("/?run=tour-1&presenter=1")
    for stop in tour.STOPS:
        assert_fits(v)
        heights = each_chart(v, "chart => chart.offsetHeight")
        v.press("Step ×10", stop.steps // 10)
        v.press("Step", stop.steps % 10)
        v.sees("Answer:")
        assert_fits(v)
        assert each_chart(v, "chart => chart.offsetHeight") == heights
        if stop is not tour.STOPS[-1]:
            v.press("Next")


def test_plots_follow_the_window_and_a_typed_query_draws_once(visit):
    v = visit("/?presenter=1")
    for width, height in ((1920, 1080), (1280, 680)):
        v.page.set_viewport_size({"width": width, "height": height})
        v.settle()
        assert_fits(v)
    v.press("Type a query")
    draws = int(v.chart("curves").get_attribute("data-draws"))
    v.type("x", 0.25)
    v.sees("at x = 0.25")
    assert int(v.chart("curves").get_attribute("data-draws")) == draws + 1


@pytest.mark.parametrize("link", ["/data?presenter=1", "/bayesian?presenter=1", "/uncertainty"])
def test_other_pages_fit(visit, link):
    assert_fits(visit(link))


@pytest.mark.parametrize("example", ["features-2d", "features-3d"])
def test_a_race_of_maps_and_the_arithmetic_are_whole(visit, example):
    v = visit(f"/?run={example}")
    v.click("Race")
    assert_fits(v)
    v.click("Why here?")
    table = v.page.get_by_test_id("stTable").locator("table").first.bounding_box()
    assert table["x"] + table["width"] <= 1366 - 20


def test_long_names_stay_clear_of_their_percentages(visit):
    v = visit()
    v.click("More on the hypotheses")
    v.choose("Kernel", "rational quadratic")
    v.type("Noise (sd)", 0.123)
    v.type("Amplitude (sd)", 1.25)
    assert "…" not in v.chart("belief").text_content()
    assert_fits(v)


def test_a_phone_wraps_panels_and_is_offered_the_tour(visit):
    v = visit("/?run=features-2d", **PHONE)
    layout = v.chart("maps").evaluate("chart => chart.layout")
    assert layout["yaxis3"]["domain"][1] < layout["yaxis"]["domain"][0]
    assert max(each_chart(v, "chart => chart.getBoundingClientRect().left + chart.scrollWidth")) <= 390
    assert not any(each_chart(v, CLASHES))
    v.button("Take the guided tour").tap()
    v.sees("1 of 7")


def test_a_swipe_scrolls_and_the_zoom_button_zooms(visit):
    v = visit(**PHONE)
    assert v.page.evaluate("document.querySelector('[data-testid=stMain]').scrollWidth") <= 390
    chart = v.chart("curves")
    span = "(([low, high]) => high - low)(document.querySelector('.amsel-chart').layout.xaxis.range)"
    chart.locator('[data-title="Zoom"]').tap()
    v.settle()
    swipe(v, v.pixel("curves", 0.3, 1.5), v.pixel("curves", 0.6, -1))
    v.page.wait_for_function(f"{span} < 0.5")
    v.settle()
    at = v.pixel("curves", 0.45, 0)
    for _ in range(2):
        v.page.touchscreen.tap(*at)
    v.page.wait_for_function(f"{span} > 1")
    swipe(v, at, (at[0], at[1] - 200))
    v.page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 100")
    v.settle()
    v.sees("No query yet")
