"""What the browser keeps of a user's work."""

import json
import os
import random
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from amsel._util import documents
from amsel.lecture.optimize.evolution import Evolving
from amsel.simulation.scene import Scene
from tests.browser.driver import free_port, serving
from tests.support import SAMPLES, partly_measured, shared

REFUSE = """for (const name of ['indexedDB', 'localStorage', 'sessionStorage'])
    if (name === 'indexedDB') indexedDB.open = () => { throw new DOMException('refused', 'SecurityError'); };
    else Storage.prototype.setItem = function (key) {
        if (key.startsWith('amsel')) throw new DOMException('full', 'QuotaExceededError');
    };"""
NOTE_SOCKETS = """window.WebSocket = class extends WebSocket {
    constructor(...all) { super(...all); window.socket = this; }
};"""


def measuring(visitor, folder, values=()):
    (folder / "table.csv").write_text(partly_measured(9))
    visitor.upload("Your table", folder / "table.csv")
    for value in values:
        visitor.type("y", value)
    return visitor


def typed(visitor):
    visitor.unfold("Entered values and corrections")
    return visitor.entered()


def would_warn(visitor):
    return visitor.page.evaluate("!window.dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def test_a_reload_a_closed_tab_and_a_link_to_another_study(visit, server, tmp_path):
    v = measuring(visit("/data"), tmp_path, ["0.5", "1,2"])
    assert not would_warn(v)
    v.open(v.page.url)
    assert typed(v) == ["0.5", "1.2"]
    v.page.close()
    v = v.new_tab(server.url + "/data")
    assert typed(v) == ["0.5", "1.2"]

    stranger = visit("/data")
    stranger.press("Reset")
    v.open(stranger.page.url)
    v.sees("50 read, 50 used")
    v.open(server.url + "/data")
    assert typed(v) == ["0.5", "1.2"]


def test_a_batchs_drafts_survive_a_page_switch_and_a_reload(visit, tmp_path):
    v = measuring(visit("/data"), tmp_path)
    v.click("Strategy and stopping")
    v.type("Batch size", 3)
    v.field("y 1").fill("0.1")
    v.field("y 3").fill("0.3")
    v.click("Step through")
    v.click("Your data")
    v.open(v.page.url)
    assert [v.field(f"y {i}").input_value() for i in (1, 2, 3)] == ["0.1", "", "0.3"]
    v.press("Record")
    assert (typed(v), v.field("y 2").input_value()) == (["0.1", "0.3"], "")


def test_a_draft_stays_with_the_measurement_that_it_was_typed_for(visit, tmp_path):
    v = measuring(visit("/data"), tmp_path, ["12x"])
    v.sees("is not a number")
    v.field("y").fill("12")
    v.click("Strategy and stopping")
    v.choose("Strategy", "Random")
    v.sees("Not recorded: 12")
    assert v.field("y").input_value() == ""
    v.press("Undo")
    assert v.field("y").input_value() == "12"

    v.type("Batch size", 3)
    rows = v.page.locator(".amsel-request p").all_inner_texts()
    v.field("y 1").press("Enter")
    v.page.keyboard.type("0.123456", delay=100)
    v.settle()
    assert v.page.locator(".amsel-request p").all_inner_texts() == rows
    assert [v.field(f"y {i}").input_value() for i in (1, 2, 3)] == ["12", "0.123456", ""]


def entries(visitor):
    visitor.unfold("Kept in this browser")
    visitor.page.get_by_text("after seven days").wait_for()
    return visitor.page.locator(".amsel-recent button")


def test_two_tabs_values_are_merged_and_a_conflict_is_asked_about(visit, server, tmp_path):
    one = measuring(visit("/data"), tmp_path, ["1.5"])
    two = one.new_tab(server.url + "/data")
    one.type("y", "0.5")
    one.type("y", "0.75")
    two.type("y", "0.25")
    two.sees("Another tab has changed")
    two.press("Undo")
    assert (typed(two), two.button("Undo").is_disabled()) == (["1.5", "0.5", "0.75"], True)
    two.press("Redo")
    for tab in (one, two):
        tab.page.close()
    v = one.new_tab(server.url + "/data")
    v.sees("is 0.25 here, and 0.5 in another tab")
    assert sorted(typed(v)) == ["0.25", "0.75", "1.5"]
    v.press("Use 0.5")
    assert (typed(v), "another tab" in v.main.inner_text()) == (["1.5", "0.75", "0.5"], False)
    expect(entries(v)).to_have_text([re.compile("table.csv: y12 measurements, 3 typed values")])


def test_two_tabs_on_the_link_of_ones_own_function(visit):
    one = visit("/bayesian")
    one.choose("Example", "Your own function")
    one.type("Value", 3)
    two = one.new_tab(one.page.url)
    one.type("Value", 4)
    two.type("Value", 5)
    one.open(one.page.url)
    assert sorted(typed(one)) == ["3", "4", "5"]
    one.choose("Example", "Branin (2-D)")
    expect(entries(one)).to_have_count(1)


def test_tabs_that_cannot_be_merged_keep_an_entry_each(visit):
    one = visit("/?run=smooth-or-rough")
    one.unfold("Make a lesson")
    one.type("Title", "Tides")
    two = one.new_tab(one.page.url)
    one.press("New draw")
    two.press("Step")
    two.sees("Its version is under")
    expect(entries(two)).to_have_text([re.compile("Tides1 measurement"), re.compile("Tides(?!1 m)")])


def test_a_lesson_has_one_entry_and_no_upload_displaces_it(visit, server, tmp_path):
    v = visit("/?run=enzyme")
    v.unfold("Make a lesson")
    v.type("Title", "Tides")
    for x in (0.2, 0.6):
        v.click_plot("curves", x, 100)
        v.press("Keep as start")
        v.press("New draw")
        v = v.new_tab(v.page.url)
        v.unfold("Make a lesson")
    v.press("Preview as a student")
    v.press("Back to editing")
    expect(entries(v)).to_have_text([re.compile("Lesson: Tides2 measurements")])
    v.choose("Example", "Periodic or not?")
    v.sees("The earlier study, “Lesson: Tides”, is under")
    v.unfold("Truth, seed or your table")
    for number in range(10):
        (table := tmp_path / f"{number}.csv").write_text(partly_measured(20 + number))
        v.upload("CSV", table)
    expect(entries(v)).to_have_count(10)
    expect(entries(v).last).to_contain_text("Tides")


def test_a_longer_table_goes_on_with_the_study_unless_the_user_begins_anew(visit, tmp_path):
    v = measuring(visit("/data"), tmp_path, ["0.5", "1.5"])
    header, *rows = partly_measured(9).splitlines()
    (longer := tmp_path / "longer.csv").write_text("\n".join([header, "2,2,", *rows]))
    v.field("y").fill("7.5")
    asked = v.page.locator(".amsel-request span").inner_text()
    v.upload("Your table", longer)
    assert (v.page.locator(".amsel-request span").inner_text(), v.field("y").input_value()) == (asked, "7.5")
    v.press("Undo")
    assert v.field("y").input_value() == "7.5"
    v.upload("Your table", longer)
    reloaded = v.new_tab(v.page.url)
    assert reloaded.field("y").input_value() == "7.5"
    reloaded.page.close()
    v.sees("rows and 1 more. The study goes on with your 2 typed values")
    assert typed(v) == ["0.5", "1.5"]
    expect(entries(v)).to_have_text([re.compile("longer.csv")])
    v.press("Begin a new study instead")
    assert typed(v) == []
    expect(entries(v)).to_have_text([re.compile("longer.csv"), re.compile("table.csv.*2 typed")])


def test_a_table_past_streamlits_usual_limits_comes_back(visit, server, tmp_path):
    """Its notes hardly compress, so that its study has more than 25 MB."""
    rng = random.Random(0)
    rows = (f"{i % 97},{i if i < 5 else ''},n{rng.randbytes(2500).hex()}\n" for i in range(8000))
    (table := tmp_path / "large.csv").write_text("".join(["x,y,notes\n", *rows]))
    v = visit("/data")
    v.upload("Your table", table)
    v.type("y", "2.5")
    v.page.close()
    v = v.new_tab(server.url + "/data")
    assert typed(v) == ["2.5"]
    v.unfold("Save and share")
    saved = v.download("Save study", tmp_path)
    assert 26e6 < saved.stat().st_size < table.stat().st_size
    other = visit("/data")
    other.upload("Your table", saved)
    assert typed(other) == ["2.5"]


def test_the_link_stays_short_and_what_it_leaves_out_comes_back(visit, server):
    evolving = Evolving(extended=200).after(5)
    long_link = f"/evolution?evolution={documents.pack('evolution', evolving.after(15))}"
    v = visit(long_link)
    v.sees("too long for a link")
    v.press("Step")
    v.open(v.page.url)
    assert (len(long_link) > 16_384, v.steps(), len(v.page.url) < 8000) == (True, 21, True)

    run = Scene.of().after(200)
    v.open(
        f"{server.url}/?run={documents.pack('run', run)}&evolution={documents.pack('evolution', evolving)}"
    )
    v.sees("no room for all pages")
    v.open(v.page.url)
    assert (v.steps(), len(v.page.url) < 8000) == (200, True)
    v.click("Optimisation")
    v.click("Surrogate-assisted evolution")
    assert (v.steps(), len(v.page.url) < 8000) == (5, True)
    assert visit(v.page.url).steps() == 5


def test_the_browser_is_asked_to_keep_typed_work_for_good(visit, tmp_path):
    granting = """Object.assign(navigator.storage ?? {}, {
        persist: async () => (window.asked = true), persisted: async () => window.asked });"""
    v = measuring(visit("/data", script=granting), tmp_path)
    entries(v)
    expect(v.page.get_by_text("short of space")).to_be_visible()
    v.type("y", "1")
    expect(v.page.get_by_text("has agreed to keep them")).to_be_visible()


def test_a_replaced_study_and_forgetting(visit, server, tmp_path):
    one = measuring(visit("/data"), tmp_path, ["1.5", "3.5"])
    (other := tmp_path / "other.csv").write_text("p,q\n1.5,2\n3,\n")
    one.upload("Your table", other)
    one.sees("a new study has begun. The earlier study, “table.csv: y”, is under")
    one.open(one.page.url)
    entries(one).filter(has_text="2 typed values").click()
    one.settle()
    assert typed(one) == ["1.5", "3.5"]

    one.field("y").fill("4.5")
    one.press("Forget my data")
    one.press("Yes, forget")
    expect(one.page.locator(".amsel-recent button")).to_have_count(0)
    assert "4.5" not in one.page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    one.open(server.url + "/data")
    one.sees("50 read")


def test_the_run_of_an_uploaded_table_survives(visit, server, tmp_path):
    (tmp_path / "table.csv").write_text(partly_measured(60))
    v = visit()
    v.click("Truth, seed or your table")
    v.upload("CSV", tmp_path / "table.csv")
    v.press("Step", 2)
    v = v.new_tab(server.url)
    v.sees("Query 2")
    v.click("Truth, seed or your table")
    v.choose("x column", "b")
    v.sees("No query yet")


def test_a_browser_that_refuses_says_so_and_warns_until_the_study_is_saved(visit, tmp_path):
    v = measuring(visit("/data", script=REFUSE), tmp_path, ["0.5"])
    expect(v.page.get_by_text("This browser refuses to store your data")).to_be_visible()
    v.click("Save and share")
    v.download("Download table", tmp_path)
    assert would_warn(v)
    v.download("Save study", tmp_path)
    assert not would_warn(v)
    v.field("y").fill("7")
    assert would_warn(v)


def test_a_connection_that_is_cut_for_longer_than_the_session_lasts(visit, tmp_path):
    with serving(env={"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}) as server:
        v = measuring(visit(server.url + "/data", script=NOTE_SOCKETS), tmp_path, ["0.5", "1.5"])
        session = v.page.locator('[class*="st-key-target--"]').get_attribute("class")
        v.context.set_offline(True)
        v.page.evaluate("socket.close()")
        v.page.wait_for_timeout(2500)
        v.context.set_offline(False)
        expect(v.page.locator('[class*="st-key-target--"]')).not_to_have_class(session)
        v.settle()
        v.click("Save and share")
        saved = json.loads(v.download("Save study", tmp_path).read_text())
        assert [entry["value"] for entry in saved["content"]["entries"]] == ["0.5", "1.5"]
        v.page.goto("about:blank")


def returning_with(stored, visit, server):
    v = visit("/method")
    v.page.evaluate(
        """async ({ database, studies, documents, localStorage: drafts }) => {
            Object.assign(localStorage, drafts);
            const opening = indexedDB.open(database.name, database.version);
            opening.onupgradeneeded = () => {
                const records = opening.result.createObjectStore('studies', { keyPath: 'id' });
                const texts = opening.result.createObjectStore('documents');
                studies.forEach(study => records.put(study));
                Object.entries(documents).forEach(([id, text]) => texts.put(text, id));
            };
            await new Promise(resolve => opening.onsuccess = resolve);
            opening.result.close();
        }""",
        stored,
    )
    v.open(server.url + "/data")
    return v


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_each_version_of_the_browsers_storage_opens(visit, server, version):
    stored = json.loads((SAMPLES / f"browser-v{version}.json").read_text())
    if version == 1:  # whose sample has only a measurement's draft
        stored["localStorage"]["amsel-draft 1811295010 y correction"] = "0.75"
    v = returning_with(stored, visit, server)
    assert (typed(v), v.field("y").input_value()) == (["0.5", "1.2"], "7.25")
    assert v.field("New value").input_value() == "0.75"


def test_the_copies_that_version_3_made_all_open_and_an_edit_adds_none(visit, server):
    stored = json.loads((SAMPLES / "browser-v3-copies.json").read_text())
    v = returning_with(stored, visit, server)
    assert typed(v) == ["0.5", "1.2"]
    entries(v).last.click()
    v.settle()
    v.type("y", "3")
    assert typed(v) == ["0.5", "2.5", "3"]
    expect(entries(v)).to_have_count(2)
    v.open(server.url + "/bayesian")
    assert typed(v) == ["3"]
    v.open(f"{server.url}/?{stored['link']}")
    v.unfold("Make a lesson")
    assert v.field("Input name").input_value() == "hours"
    v.press("Set the input")
    expect(entries(v)).to_have_count(2)


@pytest.mark.parametrize("sample", ["browser-v2-formula.json", "browser-v3.json"])
def test_a_stored_draft_of_a_formula_opens(visit, server, sample):
    v = returning_with(json.loads((SAMPLES / sample).read_text()), visit, server)
    assert v.field("Formula").input_value() == "c * sin(w * a"
    v.choose("Edit", "Formula 2")
    assert v.field("Formula").input_value() != "c * sin(w * a"


def test_a_random_walk_with_reloads_and_restarts_loses_no_typed_value(visit, tmp_path):
    """A value is entered, and the next thing happens at once. It must end up recorded once, or be back in its field."""
    header, *rows = shared("mcycle.csv").read_text().splitlines()
    halved = [row if i % 2 else row.rpartition(",")[0] + "," for i, row in enumerate(rows)]
    (table := tmp_path / "mcycle.csv").write_text("\n".join([header, *halved]))
    rng, port, values = random.Random(os.environ.get("AMSEL_WALK_SEED", 0)), free_port(), []
    with ExitStack() as running:
        server = running.enter_context(serving(port=port))
        v = visit(server.url + "/data")
        v.upload("Your table", table)

        def restart():
            server.kill()
            running.close()
            return running.enter_context(serving(port=port))

        events = [
            "nothing",
            "undo and redo",
            "reload",
            "reload",
            "new tab",
            "other page",
            "restart",
            "restart",
        ]
        for event in rng.sample(events, len(events)) * (
            1 + int(os.environ.get("AMSEL_WALK", 0)) // len(events)
        ):
            values.append(f"{rng.uniform(-50, 20):.2f}".rstrip("0").rstrip("."))
            v.field("accel").fill(values[-1])
            v.page.keyboard.press("Enter")
            v.page.wait_for_timeout(rng.choice([0, 30, 150, 400]))
            if event == "undo and redo":
                for name in ("Undo", "Redo"):
                    v.page.mouse.click(*v.centre(v.button(name)))
            elif event == "reload":
                v.open(v.page.url)
            elif event == "new tab":
                v.page.close()
                v = v.new_tab(server.url + "/data")
            elif event == "other page":
                v.click("Step through")
                v.click("Your data")
            elif event == "restart":
                server = restart()
                v.await_session()
            v.settle()
            if v.field("accel").input_value():
                assert (event in ("reload", "new tab"), v.field("accel").input_value()) == (True, values[-1])
                v.press("Record")
            assert typed(v) == values, event
        v.page.goto("about:blank")
