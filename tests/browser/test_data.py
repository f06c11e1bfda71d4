from tests.support import partly_measured


def suggestion(visitor):
    return visitor.page.locator(".amsel-request p").first.inner_text()


def test_measure_save_and_go_on_in_another_browser(visit, tmp_path):
    (table := tmp_path / "table.csv").write_text(partly_measured())
    v, asked = visit("/data"), set()
    v.upload("Your table", table)
    for value in ("0.5", "1,2", "-0.3"):
        asked.add(suggestion(v))
        v.type("y", value)
    v.sees("11 labelled")
    assert len(asked | {suggestion(v)}) == 4

    before = suggestion(v)
    table.write_bytes(b"a,y\n1.5,2\nx,3\n4,5\n6,7\n")
    v.upload("Your table", table)
    v.sees("Row 2, column 'a'")
    v.press("Undo")
    assert suggestion(v) == before

    v.click("Save and share")
    saved = v.download("Save study", tmp_path)
    assert ",1.2\n" in v.download("Download table", tmp_path).read_text()
    other = visit(v.page.url)
    other.sees("Load the study file")
    other.sees("442 read")
    other.click("Save and share")
    other.upload("Load a study file", saved)
    assert suggestion(other) == before


def test_replay_and_no_table(visit):
    v = visit("/data")
    v.press("Reset")
    v.press("Step", 5)
    v.press("Undo")
    assert (v.trace("trace", "random order")["x"], v.trace("trace", "MaxCE")["x"]) == (
        [0, 1, 2, 3, 4],
        [3, 4],
    )
    v.click("No table? Name the inputs")
    v.press("Start")
    v.sees("Measure at temperature = 50, pH = 6.5")
    v.type("yield", 3)
    v.press("Skip")
    v.sees(" 1 labelled")


def test_names_and_labels_stay_text(visit, tmp_path):
    picture, link = "![](http://127.0.0.1:1/a.png)", "<a href='/b'>www.a.test</a>"
    rows = [f"{i / 7},{i * i % 5},{[picture, link][i > 9] if i % 3 else ''}" for i in range(20)]
    (path := tmp_path / "table.csv").write_text("\n".join([f"{picture},{link},{picture}2", *rows]))
    v = visit("/data")
    v.page.on("request", lambda request: "a.png" in request.url and v.faults.append(request.url))
    v.upload("Your table", path)
    v.choose("Target", f"{picture}2")
    v.choose("Question", "Which inputs matter?")
    v.press("Skip")
    v.click("Entered values and corrections")
    v.sees("Measure row")
    assert (
        v.page.locator('a[href*="a.test"], a[href="/b"], .amsel-chart text a, img[src*="a.png"]').count() == 0
    )
