import re

import numpy as np
import pytest

from amsel.tables.examples import EXAMPLES
from tests.support import FAULTS, partly_measured, shared


def suggestion(visitor):
    return visitor.page.locator(".amsel-request p").first.inner_text()


def comparing(visitor, table, *formulas):
    visitor.upload("Your table", table)
    visitor.choose("Question", "Which formula?")
    for name in formulas:
        visitor.choose("Add a formula", name)
    return visitor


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
    other.sees("50 read")
    other.click("Save and share")
    other.upload("Load a study file", saved)
    assert suggestion(other) == before


@pytest.mark.parametrize("width", [1366, 390])
def test_the_sample_file_is_measured_to_a_verdict_and_the_field_stays(visit, tmp_path, width):
    v = visit("/data")
    v.upload("Your table", v.download("Sample file", tmp_path))
    v.unfold("Strategy and stopping")
    v.type("Threshold for a verdict", 0.7)
    v.page.set_viewport_size({"width": width, "height": 768})
    v.sees("What should you measure next?")
    v.settle()
    areas, places = EXAMPLES["nuclei"].table.numbers("area"), set()
    for _ in range(4):
        places.add(v.field("area").bounding_box()["y"])
        v.type("area", areas[int(re.search(r"row (\d+)", suggestion(v))[1]) - 1])
    v.sees("Your data give a verdict.")
    assert places == {v.field("area").bounding_box()["y"]}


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


def test_a_replicated_dose_response_with_a_factor_from_upload_to_report(visit, browser, tmp_path):
    rng, rows = np.random.default_rng(0), []
    for line, top in (("wild type", 100), ("mutant", 45)):
        for dose in np.repeat([0, 0.01, 0.1, 1, 10, 100], 3):
            rows.append([line, dose, round(8 + top * dose / (dose + 1) + rng.normal(0, 2))])
    rows[10][2] *= 10
    rows += [["mutant", 3, "pending"], ["wild type", 0.3, "pending"]]
    (path := tmp_path / "assay.csv").write_text(
        "line,dose,response\n" + "\n".join(",".join(map(str, row)) for row in rows)
    )
    v = visit("/data")
    v.upload("Your table", path)
    v.press("It means: still to measure")
    v.choose("Question", "Which inputs matter?")
    v.sees("Row 11 looks like a slip")
    v.type("Right value of row 11", rows[10][2] // 10)
    for words in (
        "Verdict: line, dose matter.",
        "On a log scale: dose",
        "38 read, 38 used, 36 labelled",
        ": line = ",
    ):
        v.sees(words)
    v.click("How much each input matters")
    v.sees("mutant → wild type")
    v.click("Save and share")
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(v.download("Download report", tmp_path).as_uri())
        assert "Verdict: line, dose matter." in page.inner_text("body")
        assert page.locator(".plot:has(.main-svg)").count() == 6


def test_two_typed_formulas_on_misra1a(visit, tmp_path):
    y, x = np.loadtxt(shared("Misra1a.dat"), skiprows=60).T
    np.savetxt(path := tmp_path / "misra.csv", np.c_[x, y], "%g", ",", header="p (mmHg),volume", comments="")
    v = comparing(visit("/data"), path)
    for name, formula in (
        ("A", "b1 * (1 - exp(-b2 * x))"),
        ("C", "b1 * (1 - (1 + 2 * b2 * `p (mmHg)`)^-0.5)"),
    ):
        v.choose("Add a formula", "Your own")
        v.type("Name", name)
        v.type("Formula", formula)
        v.type("Range of b1", "100..1000")
        v.type("Range of b2", "1e-5..0.01:log")
    v.sees("“C” is the best on this list, with > 99.9%")
    v.type("Noise (sd)", 0.1)  # NIST's fit takes the noise to be even
    v.click("The formulas' parameters")
    median = v.main.locator("tbody tr").first.locator("td").nth(2).inner_text()
    assert abs(float(median) - 238.94) < 0.5  # NIST's certified value


def test_x_is_shown_and_changed_and_a_verdict_asks_for_no_more(visit, tmp_path):
    (path := tmp_path / "rates.csv").write_text((FAULTS / "batch-first.csv").read_text() + "1,3,\n")
    v = comparing(visit("/data"), path, "Michaelis-Menten", "Line")
    v.sees("You can stop")
    assert (
        suggestion(v).startswith("If you go on, row 25") and v.field("Formula").input_value() == "a + b * S"
    )
    v.choose("x is", "batch")
    v.sees("No formula uses S")
    assert suggestion(v).startswith("Measure row 25") and v.field("Formula").input_value() == "a + b * batch"


def test_the_row_that_decides_a_verdict_is_corrected(visit, tmp_path):
    x = np.arange(12)
    y = 50 * np.exp(-0.3 * x) + 0.2 * np.random.default_rng(0).standard_normal(12)
    np.savetxt(
        path := tmp_path / "decay.csv", np.c_[x, np.r_[100, y[1:]]], "%g", ",", header="t,y", comments=""
    )
    v = comparing(visit("/data"), path, "Exponential decay", "Two decays")
    v.sees("Row 1 holds 100, which decides the verdict.")
    v.type("Right value of row 1", 50)
    v.sees("“Exponential decay” is the best on this list")


def test_replicates_side_by_side_are_measured_in_their_own_cells(visit, tmp_path):
    rows = ["1.5,3.1,2.9", "3,6.2,5.8", "4,8.1,7.7", "6,,", "9,18.3,17.6"]
    (table := tmp_path / "table.csv").write_text("\n".join(["dose,rep1,rep2", *rows]))
    v = visit("/data")
    v.upload("Your table", table)
    v.press("Use rep2 as replicates of rep1")
    v.sees("Measure row 4, rep1")
    v.type("rep1, rep2", 12.1)
    v.sees("row 4, rep2")
    v.type("rep1, rep2", 11.9)
    v.sees("10 values in 2 columns")
    v.click("Save and share")
    assert "\n6,12.1,11.9\n" in v.download("Download table", tmp_path).read_text()
