import pytest

from tests.lessons import LESSONS


@pytest.mark.parametrize("page", LESSONS)
def test_step_undo_and_reload(visit, page):
    def shown(visitor):
        return visitor.chart("world").evaluate(
            "chart => JSON.stringify(chart.data.map(trace => [trace.x, trace.y]))"
        )

    v = visit(f"/{page}")
    for chart in v.page.locator(".amsel-chart").all():
        assert sum(chart.bounding_box()[side] for side in ("y", "height")) <= 768
    v.press("Step")
    first = shown(v)
    v.key("ArrowRight")
    assert shown(v) != first
    v.press("Undo")
    assert shown(v) == first
    v.open(v.page.url)
    assert shown(v) == first


def test_a_click_and_learning_curves(visit):
    v = visit("/design")
    v.click_plot("world", 0.5, 0)
    v.sees("at x = 0.5")
    v.click("Compare over many seeds")
    v.type("Runs", 3)
    v.button("Run").click()
    v.sees("Finished: 3 of 3")
    v.settle()
    assert len(v.trace("means", "Random")["y"]) == 30
