"""Every keystroke counts once, with the browser's processor throttled and the server slowed. No test here waits for
the page between its keys."""

import csv

import pytest
from playwright.sync_api import expect

from amsel._util import documents
from amsel.advisor import advice, starts
from amsel.lecture.optimize.bayesian import Optimising
from amsel.tables.source import Source
from tests.support import partly_measured

VALUES = ["56.3", "42.2", "30.7", "38.9", "61.5", "47.1"]
PACES = [(10, 20, False), (4, 120, False), (6, 60, True), (1, 250, True)]  # throttle, ms a key, a slow server
PHONE = {"width": 390, "height": 844, "has_touch": True, "is_mobile": True}

# Where the field with the focus is at each key, for as long as its text grows.
NOTE_MOVES = """() => {
    window.moves = 0;
    let last = null;
    addEventListener('input', ({ target }) => {
        const top = Math.round(target.getBoundingClientRect().top);
        moves += target.value.length > 1 && (target !== last.target || top !== last.top);
        last = { target, top };
    });
}"""


def measuring(visitor, folder, batch):
    (folder / "table.csv").write_text(partly_measured())
    visitor.upload("Your table", folder / "table.csv")
    visitor.click("Save and share")
    visitor.click("Strategy and stopping")
    visitor.type("Batch size", batch)
    return visitor


def rows_asked_for(values, batch):
    """By a user who waits for the page after each value."""
    campaign, rows = starts.on_upload(Source.read(partly_measured().encode(), "")).but(batch=batch), []
    for value in values:
        proposals = advice.proposals(campaign)
        campaign = campaign.record(proposals, {0: value})
        rows.append(proposals[0].row)
    return rows


def downloaded_values(visitor, folder):
    with visitor.download("Download table", folder).open(encoding="utf-8-sig") as file:
        return {row: cells["y"] for row, cells in enumerate(csv.DictReader(file)) if row >= 8 and cells["y"]}


def type_across(visitor, first, *others):
    """With Tab between the fields, and no Enter."""
    visitor.page.keyboard.type(first, delay=40)
    for text in others:
        visitor.page.keyboard.press("Tab")
        visitor.page.keyboard.type(text, delay=40)


def reason_beside(visitor, control):
    """The reason must be on screen, and within two lines of the control."""
    reason = visitor.page.locator(".amsel-reason:visible")
    expect(reason).to_be_in_viewport(ratio=0.99)
    near, box = control.bounding_box(), reason.bounding_box()
    assert near["y"] - 70 < box["y"] < near["y"] + near["height"] + 70
    return reason.inner_text()


@pytest.mark.parametrize("batch", [4, 1])
@pytest.mark.parametrize(("throttle", "delay", "slow"), PACES)
def test_values_typed_down_a_batch_and_past_its_end(
    visit, server, slow_server, tmp_path, batch, throttle, delay, slow
):
    v = measuring(visit((slow_server if slow else server).url + "/data"), tmp_path, batch)
    v.throttle(throttle)
    v.page.evaluate(NOTE_MOVES)
    v.page.locator(".amsel-request input").first.click()
    v.page.keyboard.type("\n".join([*VALUES, ""]), delay=delay)
    assert downloaded_values(v, tmp_path) == dict(zip(rows_asked_for(VALUES, batch), VALUES, strict=True))
    assert v.page.evaluate("moves") == 0


@pytest.mark.parametrize(("throttle", "delay", "slow"), [PACES[0], PACES[2]])
def test_values_typed_for_ones_own_function(visit, server, slow_server, tmp_path, throttle, delay, slow):
    expected = Optimising().on_example("own")
    v = visit(
        f"{(slow_server if slow else server).url}/bayesian?bayesian={documents.pack('bayesian', expected)}"
    )
    v.click("Save and share")
    v.throttle(throttle)
    v.page.evaluate(NOTE_MOVES)
    v.field("Value").click()
    v.page.keyboard.type("\n".join([*VALUES, ""]), delay=delay)
    for value in VALUES:
        expected = expected.tell(float(value))
    assert documents.load("bayesian", Optimising, v.download("Save study", tmp_path).read_bytes()) == expected
    assert v.page.evaluate("moves") == 0


def test_a_question_mark_holds_its_row_and_shifts_no_value(visit, slow_server, tmp_path):
    v = measuring(visit(slow_server.url + "/data"), tmp_path, 4)
    v.field("y 1").click()
    v.page.keyboard.type("1.5\n?\n3.5\n4.5\n")
    v.settle()
    assert "Is there a result" in reason_beside(v, v.field("y 2"))
    assert [v.field(f"y {i}").input_value() for i in range(1, 5)] == ["1.5", "?", "3.5", "4.5"]
    v.press("Skip")
    rows = rows_asked_for(VALUES[:4], 4)
    assert downloaded_values(v, tmp_path) == {rows[0]: "1.5", rows[2]: "3.5", rows[3]: "4.5"}


def test_values_typed_ahead_of_a_refusal_are_listed_and_not_recorded(visit, slow_server, tmp_path):
    v = measuring(visit(slow_server.url + "/data"), tmp_path, 1)
    v.field("y").evaluate("""field => {
        field.focus();
        for (const text of ['1.5', 'n/a', '3.5', '4.5']) {
            document.execCommand('insertText', false, text);
            field.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter' }));
        }
    }""")
    for _ in range(2):
        v.settle()
        v.sees("Not recorded: 3.5; 4.5.")
        v.sees("9 labelled")
        assert v.field("y").input_value() == "n/a"
        v.open(v.page.url)


@pytest.mark.parametrize(("batch", "clicks"), [(1, 1), (4, 2)])
def test_typing_goes_on_after_a_click_on_record(visit, slow_server, tmp_path, batch, clicks):
    v = measuring(visit(slow_server.url + "/data"), tmp_path, batch)
    v.page.locator(".amsel-request input").first.click()
    values = VALUES[:3]
    for value in values:
        v.page.keyboard.type(value, delay=40)
        v.button("Record").click(click_count=clicks)
    assert downloaded_values(v, tmp_path) == dict(zip(rows_asked_for(values, batch), values, strict=True))


def test_a_row_number_and_enter_erases_nothing(visit, slow_server, tmp_path):
    v = measuring(visit(slow_server.url + "/data"), tmp_path, 1)
    v.click("Entered values and corrections")
    old = [line.rpartition(",")[2] for line in partly_measured().splitlines()]
    v.field("Row").click()
    v.page.keyboard.type("3\n0.25\n4\n0.5\n5\n\n", delay=40)
    v.settle()
    assert "Type the new value" in reason_beside(v, v.field("New value"))
    v.type("New value", "n/a")
    assert "Skip" not in reason_beside(v, v.field("New value"))
    v.field("New value").fill("")
    v.press("Empty the row")
    v.sees(f"row 5, emptied (it was {old[5]})")
    table = v.download("Download table", tmp_path).read_text().splitlines()
    assert [line.rpartition(",")[2] for line in table[2:7]] == [old[2], "0.25", "0.5", "", old[6]]


def test_rows_stay_in_place_through_an_undo_and_a_pasted_column_fills_them(visit, tmp_path):
    def paste(text):
        v.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        v.key("Control+v")

    v = measuring(visit("/data", permissions=["clipboard-write"]), tmp_path, 4)
    second = v.centre(v.field("y 2"))
    v.field("y 1").click()
    v.page.keyboard.type("1.5\n25\n")
    v.press("Undo")
    v.page.mouse.click(*second)
    paste("98\n102\n110\n120\n")
    v.key("Enter")
    v.is_told("'98; 102; 110; 120' is not a number")
    v.page.mouse.click(*second)
    paste("2.5\r\n3.5\r\n4.5\r\n")
    v.key("Enter")
    values = ["1.5", "2.5", "3.5", "4.5"]
    assert downloaded_values(v, tmp_path) == dict(zip(rows_asked_for(values, 4), values, strict=True))


def test_two_slips_corrected_one_after_the_other(visit, slow_server, tmp_path):
    line = {row: round(10 + 0.3 * row + 0.05 * (row * 7 % 5), 2) for row in range(1, 31)}
    slipped = line | {6: 10 * line[6], 16: 10 * line[16]}
    (tmp_path / "slips.csv").write_text(
        "x,y\n" + "".join(f"{row * 1.5},{y:g}\n" for row, y in slipped.items())
    )
    v = visit(slow_server.url + "/data")
    v.upload("Your table", tmp_path / "slips.csv")
    v.click("Save and share")
    v.field("Right value of row 6").click()
    v.page.keyboard.type(f"{line[6]:g}\n{line[16]:g}\n", delay=150)
    table = v.download("Download table", tmp_path).read_text().split()[1:]
    assert [float(row.rpartition(",")[2]) for row in table] == list(line.values())


def test_what_is_typed_just_after_a_switch_is_for_the_hypothesis_switched_to(visit, slow_server):
    v = visit(slow_server.url)
    v.field("Length scale ℓ").fill("0.15")
    v.button("smooth").click()
    v.field("Length scale ℓ").click()
    v.page.keyboard.press("Control+a")
    v.page.keyboard.type("0.55\n", delay=300)
    v.sees("wigglysquared exponential, ℓ = 0.15smoothsquared exponential, ℓ = 0.55")


def test_refused_text_stays_with_its_hypothesis(visit, slow_server):
    def switch(letter):
        v.page.locator(f".st-key-edit-{letter} button").click()
        v.settle()
        return v.field("Noise (sd) in µM/min").input_value()

    v = visit(slow_server.url + "/?run=enzyme")
    v.click("More on the hypotheses")
    v.type("Noise (sd) in µM/min", "7x")
    assert [switch(letter) for letter in "BAC"] == ["8", "7x", "8"]

    v.field("Noise (sd) in µM/min").fill("9x")  # which the switch sends
    assert [switch(letter) for letter in "BA"] == ["8", "7x"]
    is_listed = v.page.get_by_text("Not recorded: 9x as “Noise (sd) in µM/min”").is_visible()
    assert switch("C") == ("8" if is_listed else "9x")


def test_refused_text_stays_with_its_formula(visit, tmp_path):
    v = measuring(visit("/data"), tmp_path, 1)
    v.choose("Question", "Which formula?")
    for _ in range(3):
        v.choose("Add a formula", "Your own")
    v.type("Formula", "(")
    v.choose("Edit", "Formula 2")
    v.type("Name", "Formula")
    v.press("Remove Formula 2")
    assert [v.field(label).input_value() for label in ("Name", "Formula")] == ["Formula 3", "("]
    v.choose("Edit", "Formula")
    assert v.field("Formula").input_value() != "("


@pytest.mark.parametrize("page", ["step", "data"])
def test_ranges_typed_into_the_last_formulas_fields_are_listed(visit, slow_server, tmp_path, page):
    if page == "step":
        v, formula = visit(slow_server.url + "/?run=enzyme"), "W * S / (Q + S)"
        v.click("More on the hypotheses")
    else:
        v, formula = measuring(visit(slow_server.url + "/data"), tmp_path, 1), "W * a / (Q + a)"
        v.choose("Question", "Which formula?")
        v.choose("Add a formula", "Your own")
    first, second = v.page.locator("label", has_text="Range of").all_inner_texts()
    v.page.evaluate(  # in one go, so that no redraw comes between
        """entries => entries.forEach(([field, text]) => {
            field.focus();
            field.select();
            document.execCommand('insertText', false, text);
            field.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter' }));
        })""",
        [
            [v.field(label).element_handle(), text]
            for label, text in {"Formula": formula, first: "10..200", second: "1..2"}.items()
        ],
    )
    expect(v.page.get_by_text(f"Not recorded: 10..200 as “{first}”; 1..2 as “{second}”")).to_be_visible()
    expect(v.field("Range of Q")).to_be_focused()


def test_a_value_for_a_table_that_was_replaced_comes_back_with_undo(visit, tmp_path):
    v = measuring(visit("/data"), tmp_path, 1)
    (tmp_path / "other.csv").write_text("x,y\n1,3\n2,5\n4,6\n7,\n")
    v.field("y").fill("7.5")
    v.upload("Your table", tmp_path / "other.csv")
    v.key("Enter")
    v.sees("Not recorded: 7.5")
    v.press("Undo")
    assert (v.field("y").input_value(), v.page.locator(".amsel-reason:visible").count()) == ("7.5", 0)


def test_refused_text_stays_in_its_field_with_the_reason(visit, tmp_path):
    v = measuring(visit("/data"), tmp_path, 1)
    v.choose("Question", "Which formula?")
    for _ in range(2):
        v.choose("Add a formula", "Your own")
    refused = {"Formula": "c * sin(w * a + phi", "Name": "Formula", "Batch size": "51", "Noise (sd)": "1-8"}
    for label, text in refused.items():
        v.type(label, text)
        assert (v.field(label).input_value(), "--" in reason_beside(v, v.field(label))) == (text, False)
        v.field(label).press("Escape")

    v.type("Formula", refused["Formula"])
    v.open(v.page.url)
    v.choose("Edit", "Formula 2")
    v.field("Formula").press("End")
    v.page.keyboard.type(")\n")
    v.settle()
    v.click("Save and share")
    v.button("Download report").click()
    assert "range" in reason_beside(v, v.button("Download report"))
    v.field("Range of c").click()
    type_across(v, "0..3", "1 to 8", "-pi..pi")
    assert "c * sin(w * a + phi)" in v.download("Download report", tmp_path).read_text()
    assert [v.field(f"Range of {name}").input_value() for name in ("w", "phi")] == [
        "1..8",
        "-3.14159..3.14159",
    ]


def test_on_a_phone_a_refusal_is_in_the_sidebar(visit, tmp_path):
    (tmp_path / "one.csv").write_text("y\n1\n2\n")
    v = visit("/data", **PHONE)
    v.page.get_by_test_id("stExpandSidebarButton").tap()
    v.upload("Your table", tmp_path / "one.csv")
    reason = reason_beside(v, v.page.get_by_test_id("stFileUploader"))
    assert "Only one column" in reason and "--" not in reason
    v.click("No table? Name the inputs")
    v.page.get_by_label("Each input").fill("temperature 20")
    v.press("Start")
    assert "not a name and two numbers" in reason_beside(v, v.button("Start"))
    assert v.page.get_by_label("Each input").input_value() == "temperature 20"


@pytest.mark.parametrize("slow", [False, True])
def test_a_download_holds_the_last_thing_typed(visit, server, slow_server, tmp_path, slow):
    v = visit((slow_server if slow else server).url)
    v.click("Make a lesson")
    v.throttle(6)
    v.field("Title").click()
    type_across(v, "Tides", "Does it repeat?", "Often")
    for answer in ("Twice a day", "Every 12 hours", "With the moon"):
        v.field("Answer to reveal").fill(answer)
        page = v.download("Students' page, as one file", tmp_path).read_text()
        assert all(words in page for words in ("Tides", "Does it repeat?", answer))
    assert v.field("Question").input_value() == "Does it repeat?"

    v.field("Title").fill("T" * 101)
    v.button("Students' page, as one file").click()
    expect(v.page.get_by_text("No file was made")).to_be_visible()
    assert v.field("Title").input_value() == "T" * 101


def test_a_draft_belongs_to_its_study(visit):
    def draft():
        v.unfold("Make a lesson")
        return v.field("Input from").input_value()

    v = visit()
    draft()
    v.field("Input from").fill("-10")
    v.type("Title", "Tides")
    v.press("Step")
    v.open(v.page.url)
    assert draft() == "-10"
    v.choose("Example", "Smooth or rough?")
    assert draft() == "0"
    v.press("Undo")
    assert draft() == "-10"
    v.open(v.page.url.partition("?")[0] + "?run=misleading-start")
    assert draft() == "0"


def test_a_numbers_buttons_and_a_run_that_follows_at_once(visit, slow_server):
    v = visit(slow_server.url + "/compare")
    v.field("Queries").fill("2")
    v.page.keyboard.press("ArrowUp")
    v.field("Runs").fill("22")
    v.page.locator(".st-key-runs").get_by_role("button", name="Less").dblclick()
    v.button("Run").click()
    v.sees("Finished: 2 of 2")
    v.settle()
    assert len(v.trace("means", "MaxCE")["y"]) == 7
