import pytest

from tests.measurements.tables import DILUTION, SLIP
from tests.support import shared


def seen(visitor):
    points = visitor.trace("curves", "observations")
    return list(zip(points["x"], points["y"], strict=True))


def belief(visitor):
    return visitor.trace("belief", "probability of each hypothesis")["x"]


def test_step_undo_click_and_reload(visit):
    v = visit()
    assert belief(v) == pytest.approx([0.9213, 0.0787], abs=1e-4)
    for key in ("curves", "trace"):
        box = v.chart(key).bounding_box()
        assert box["y"] + box["height"] <= 768
    for _ in range(8):
        v.press("Step")
        if belief(v)[1] > 0.95:
            break
    v.sees("“smooth” has passed 95%, and it is the true one")
    before = seen(v)
    assert before[2][0] == 0.525
    v.key("ArrowLeft")
    assert seen(v) == before[:-1]
    v.key("ArrowRight")
    assert seen(v) == before
    v.press("Undo")
    v.click_plot("curves", 0.123, 1)
    assert seen(v)[-1][0] == pytest.approx(0.123, abs=0.004)
    v.sees("your choice")

    study = seen(v), belief(v)
    v.click("Reference")
    v.click("Method")
    v.open(v.page.url)
    v.click("Step through")
    assert (seen(v), belief(v)) == study
    other = visit(v.page.url, color_scheme="dark")
    assert (seen(other), belief(other)) == study


def test_plots_update_in_place_and_keep_their_zoom(visit):
    v = visit()
    v.page.mouse.move(*v.pixel("curves", 0.3, 1.5))
    v.page.mouse.down()
    v.page.mouse.move(*v.pixel("curves", 0.8, -1), steps=5)
    v.page.mouse.up()
    v.page.evaluate("""() => {
        window.blank = 0;
        const look = () => {
            window.blank += !document.querySelector('.st-key-curves .scatterlayer .trace');
            requestAnimationFrame(look);
        };
        look();
    }""")
    v.press("Step", 3)
    v.press("Reset")
    assert v.page.evaluate("window.blank") == 0
    zoom = v.chart("curves").evaluate("chart => chart._fullLayout.xaxis.range")
    assert zoom == pytest.approx([0.3, 0.8], abs=0.01)
    assert len(seen(v)) == 2


def test_play_and_pause(visit):
    v = visit()
    v.button("Play").click()
    v.sees("Query 3")
    v.press("Pause")
    count = len(seen(v))
    v.page.wait_for_timeout(1500)
    assert len(seen(v)) == count


def test_one_click_shows_entropy_getting_stuck(visit):
    v = visit()
    v.click("Entropy getting stuck")
    v.sees("Entropy, equal weights · next x = 0.7 ")
    v.sees("Entropy: expected fall in doubt · next x = 0.93")
    assert v.trace("trace", "Entropy")["y"][-1] < 0.05 < v.trace("trace", "Entropy, equal weights")["y"][-1]


def test_twenty_queries_on_the_motorcycle_table(visit, tmp_path):
    path, v = shared("mcycle.csv"), visit()
    v.click("Truth, seed or your table")
    v.upload("CSV", path)
    v.press("Step ×10", 2)
    rows = {tuple(map(float, line.split(",")[1:])) for line in path.read_text().splitlines()[1:]}
    points = seen(v)
    assert len(points) == 20
    assert {(round(x, 6), round(y, 6)) for x, y in points} <= rows
    v.sees("The link cannot hold your table")

    v.click("Save and share")
    saved, other = v.download("Save study", tmp_path), visit(v.page.url)
    other.sees("Load the study file")
    other.click("Save and share")
    other.upload("Load a study file", saved)
    assert seen(other) == points
    saved.write_bytes(saved.read_bytes()[:-30])
    other.upload("Load a study file", saved)
    other.is_told("This study file cannot be opened")
    assert seen(other) == points


def test_column_names_stay_text(visit, tmp_path):
    picture, link = "![](http://127.0.0.1:1/a.png)", "<a href='/b'>b</a> www.a.test"
    path = tmp_path / "table.csv"
    path.write_text(f"{picture},{link}\n" + "\n".join(f"{i / 7},{i % 5}" for i in range(20)))
    v = visit()
    v.page.on("request", lambda request: "a.png" in request.url and v.faults.append(request.url))
    v.click("Truth, seed or your table")
    v.upload("CSV", path)
    v.click("Type a query")
    v.press("Step")
    v.sees(link)
    assert v.page.locator('a[href*="a.test"], .amsel-chart .ytitle a, img[src*="a.png"]').count() == 0


def test_a_damaged_link_says_so(visit):
    v = visit()
    v.press("Step")
    damaged = visit(v.page.url[:-9])
    damaged.sees("This link cannot be opened")
    assert len(seen(damaged)) == 2


def test_arrow_keys_step_after_using_a_control(visit):
    v = visit()
    v.choose("Strategy", "Entropy")
    v.key("ArrowRight")
    v.sees("Query 1 (Entropy)")
    v.click("Show the truth")
    v.key("ArrowRight")
    v.sees("Query 2 (Entropy)")
    v.page.locator('[class*="st-key-alpha--"]').click(position={"x": 40, "y": 45})
    v.settle()
    v.key("ArrowRight")
    v.sees("Query 3 (Mix")
    assert v.page.evaluate("history.length") <= 2


def test_a_tables_log_axis_takes_clicks_and_its_slip_is_named(visit):
    v = visit()
    v.click("Truth, seed or your table")
    v.upload("CSV", DILUTION)
    v.click_plot("curves", 0.4, 50)
    v.sees("at x = 1. Families say nothing")
    v.sees("On a log scale: dose.")
    v.upload("CSV", SLIP)
    v.press("Step ×10", 2)
    v.sees("Left out as a likely slip: y = 340 at x = 30.")
    assert v.trace("curves", "slip, left out")["y"] == [340]
    v.press("Undo", 2)
    assert v.trace("curves", "slip, left out") is None
