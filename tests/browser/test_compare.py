import csv
import re

import pytest

from tests.support import made_up_slices


def test_run_stop_download_and_open_a_run(visit, tmp_path):
    v = visit("/compare")
    v.type("Runs", 1000)
    v.type("Queries", 6)
    v.button("Run").click()
    v.sees(re.compile(r"Running: ([2-9]|\d\d+) of"))
    v.button("Stop").click()
    v.sees("Stopped")
    v.type("Seed", 5)
    v.sees("The settings have changed")
    with v.download("Download CSV", tmp_path).open() as file:
        rows = list(csv.DictReader(file))
    runs = int(rows[-1]["run"])
    assert (len(rows), runs < 1000) == (runs * 6 * 6, True)
    last = [float(row["entropy"]) for row in rows if (row["strategy"], row["query"]) == ("maxce", "6")]
    assert v.trace("means", "MaxCE")["y"][-1] == pytest.approx(sum(last) / runs)
    v.click("The paper's claims")
    v.sees("MaxCE − Entropy")
    v.click("Open one run")
    v.press("Open in Step through")
    v.sees("Query 6 (MaxCE)")
    assert v.trace("trace", "entropy")["y"][-1] == pytest.approx(last[0])


def test_a_run_opens_while_the_others_are_still_being_made(visit):
    v = visit("/compare")
    v.type("Runs", 1000)
    v.type("Queries", 3)
    v.button("Run").click()
    v.page.get_by_text("Open one run").click(timeout=60_000)
    v.page.get_by_role("combobox", name="Strategy", exact=True).click()
    v.page.get_by_role("option", name="Random").click()
    v.button("Open in Step through").click()
    v.sees("Query 3 (Random)")


def test_uploaded_slices_and_the_equal_weights_switch(visit, tmp_path):
    (path := tmp_path / "slices.csv").write_bytes(made_up_slices(60))
    v = visit("/compare")
    v.choose("Experiment", "CT slices (Fig. 5)")
    v.upload("CT slices", path)
    v.type("Runs", 2)
    v.type("Queries", 3)
    v.button("Run").click()
    v.sees("Finished: 2 of 2")
    v.sees("60 of 53,500 CT slices")
    v.click("Add the equal-weights variants")
    v.sees("Entropy, equal weights")


def test_a_click_on_a_map_queries_that_point(visit):
    v = visit()
    v.choose("Example", "Which of 2 inputs?")
    v.click_plot("maps", 0.21, 0.79)
    v.sees("at x = (0.2, 0.8)")
