"""What a newcomer meets on "Your data"."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from amsel._util import documents
from amsel.advisor import conclusion, starts
from amsel.advisor.campaign import Campaign
from amsel.figures import glossary
from amsel.tables.source import Source
from amsel.ui.data.entry import last_entry
from amsel.ui.data.headline import _standing
from tests.support import FAULTS, SAMPLES
from tests.ui.pages import (
    control,
    download,
    entry,
    mounted,
    open_page,
    press,
    send,
    set_control,
    submit,
    upload,
    value,
    words,
)


def headline(app):
    """Its two lines."""
    lead, _, rest = app.main.markdown[0].value.replace("\\", "").partition("  \n")
    return lead.strip("*"), rest


def curve(measured, open_rows=0):
    x = np.linspace(1, 3, measured)
    y = 5 + np.sin(2 * x) + 0.01 * np.random.default_rng(0).standard_normal(measured)
    rows = [f"{a:.3f},{b:.3f}" for a, b in zip(x, y, strict=True)] + [f"2.{i}1," for i in range(open_rows)]
    return "\n".join(["dose,y", *rows]).encode()


def test_it_opens_on_a_curve_along_one_input():
    app = open_page("data")
    now = value(app, "data")
    assert np.c_[now.data.x, now.data.y].tolist() == load_breast_cancer().data[:50, [0, 3]].tolist()
    prediction = next(
        each for each in mounted(app, "chart")[0]["figure"]["data"][1:] if "95%" in each["name"]
    )
    assert prediction["mode"] == "lines"
    assert "Street, Wolberg and Mangasarian" in words(app)


@pytest.mark.parametrize(
    ("name", "rows", "revealed", "credit"), [("diabetes", 442, 20, "Efron"), ("nuclei", 50, 6, "Wolberg")]
)
def test_a_link_opens_on_the_example_that_it_was_made_on(name, rows, revealed, credit):
    app = open_page("data", data=(SAMPLES / f"data-v3-{name}.link").read_text().strip())
    now = value(app, "data")
    assert (now.source_name, len(now.table), len(now.study.y)) == (name, rows, revealed)
    assert credit in words(app)


def test_a_study_file_with_no_table_and_no_example_is_on_diabetes():
    content = '{"entries": [{"target": "progression", "row": 400, "value": "7"}]}'
    document = f'{{"format": "amsel-data", "version": 3, "content": {content}}}'
    now = documents.load("data", Campaign, document)
    assert (now.data.inputs[1], now.data.y[[0, 400]].tolist()) == ("bmi", [151, 7])
    with pytest.raises(ValueError, match="example"):
        documents.load("data", Campaign, document.replace('"entries"', '"example": "other", "entries"'))


def test_the_sample_file_shows_what_to_measure_next():
    app = open_page("data")
    content, name = download(app, "Sample file")
    upload(app, "own-file", content, name)
    asked = mounted(app, "measurements")[0]["requests"][0]
    row = int(asked["id"].split()[-1])
    assert content.decode().splitlines()[row + 1] == asked["where"].removeprefix("radius = ") + ","
    assert headline(app)[0] == "What should you measure next?"


def test_with_no_table_the_first_point_is_the_middle_of_the_ranges():
    app = open_page("data", ("No table? Name the inputs",))
    submit(app, "ranges", "temperature 20 80\npH 4 9", "yield")
    assert "temperature = 50, pH = 6.5" in mounted(app, "measurements")[0]["requests"][0]["where"]
    send(app, entry(app, "3"))
    assert " 1 labelled" in words(send(app, entry(app, None)))


def test_target_and_kernel_family_are_explained():
    app = open_page("data")
    assert all(f"[{term}](#term)" in headline(app)[1] for term in ("target", "kernel family"))
    assert glossary.TERMS["target"] in control(app, "selectbox", "target").help
    assert glossary.TERMS["kernel family"] in control(app, "selectbox", "question").help


def test_the_headline_follows_what_was_done():
    app = open_page("data", ("No table? Name the inputs",))
    examples = [headline(app), headline(press(app, "Step ×10"))]
    assert [lead for lead, _ in examples] == ["Try it on an example.", "The example has reached a verdict."]
    assert all("upload" in rest for _, rest in examples)

    seen = [
        headline(upload(app, "own-file", curve(4, open_rows=3))),
        headline(upload(app, "own-file", curve(5))),
        headline(set_control(app, "toggle", "replay", True)),
        headline(set_control(app, "selectbox", "question", "formula")),
        headline(upload(app, "own-file", curve(24))),
        headline(submit(app, "ranges", "t 0 1", "y")),
    ]
    assert [lead for lead, _ in seen] == [
        "What should you measure next?",
        "No row of your table is left to measure.",
        "A replay of your table.",
        "One thing to settle first.",
        "Your data give a verdict.",
        "Where should you measure next?",
    ]
    assert ["Step" in rest for _, rest in seen] == [False, False, True, False, False, False]
    assert not any("upload" in f"{lead} {rest}".lower() for lead, rest in seen)


def test_the_headline_asks_for_a_value_that_the_verdict_waits_for():
    now = starts.on_upload(Source.read(curve(5), "table.csv"))
    waiting = replace(conclusion.conclude(now), again=(3,))
    assert _standing(now, waiting) == "A value needs to be measured again."


def test_an_entry_changes_only_the_headlines_first_line():
    app = upload(open_page("data", ("Strategy and stopping",)), "own-file", curve(3, open_rows=2))
    seen = [headline(submit(app, "budget", 4))]
    seen += [headline(send(app, entry(app, typed))) for typed in ("4.2", "4.1")]
    assert [lead for lead, _ in seen[1:]] == [
        "You can stop measuring.",
        "No row of your table is left to measure.",
    ]
    assert len({rest for _, rest in seen}) == 1


def test_a_random_order_is_fitted_only_in_the_section_on_the_gain():
    def random_orders(app):
        traces = [trace for chart in mounted(app, "chart") for trace in chart["figure"]["data"]]
        return [trace["x"] for trace in traces if trace.get("name") == "one random order"]

    link = documents.pack("data", Campaign(replay=True).after(4))
    assert random_orders(open_page("data", data=link)) == []
    assert random_orders(open_page("data", ("The gain over random sampling",), data=link)) == [
        [0, 1, 2, 3, 4]
    ]


def test_replicates_are_chosen_and_corrected_by_row_and_column():
    app = upload(
        open_page("data", ["Entered values and corrections"]),
        "own-file",
        (FAULTS / "replicate-columns.csv").read_bytes(),
    )
    assert "add them under “Replicates”" in words(app)
    app = set_control(app, "multiselect", "replicates", ["rep2", "rep3"])
    assert "24 values in 3 columns" in words(app)
    assert "column first: rep1, rep2, rep3" in words(submit(app, "fix", 2, "", 6.5))
    app = submit(app, "fix", 2, "Rep3", 6.5)
    assert value(app, "data").entered == {("rep3", 1): "6.5"}
    assert "row 2 (rep3), 6.5 (it was 7.37)" in last_entry(value(app, "data"))


def test_another_table_of_the_sheet_is_chosen():
    app = upload(open_page("data"), "own-file", (FAULTS / "two-blocks.csv").read_bytes())
    app = set_control(app, "selectbox", "sheet", "Fluorescence")
    assert value(app, "data").data.y[:2].tolist() == [54, 91]
