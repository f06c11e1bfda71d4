"""What the browser keeps of a user's work."""

import json
import os
import random
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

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


def measuring(visitor, folder, values=(), name="table.csv"):
    (folder / name).write_text(partly_measured(8 + len(name) % 2))
    visitor.upload("Your table", folder / name)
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
    v.sees("442 read, 442 used")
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


def test_two_tabs_a_replaced_study_and_forgetting(visit, server, tmp_path):
    one = measuring(visit("/data"), tmp_path, ["1.5"])
    two = one.new_tab(server.url + "/data")
    two.press("Undo")
    two.type("y", "2.5")
    one.type("y", "3.5")
    for tab, values in ((one, ["1.5", "3.5"]), (two, ["2.5"])):
        tab.open(tab.page.url)
        assert typed(tab) == values

    measuring(one, tmp_path, name="other.csv").open(one.page.url)
    one.click("Kept in this browser")
    one.page.locator(".amsel-recent button", has_text="2 typed values").click()
    one.settle()
    assert typed(one) == ["1.5", "3.5"]

    one.field("y").fill("4.5")
    one.press("Forget my data")
    one.press("Yes, forget")
    expect(one.page.locator(".amsel-recent button")).to_have_count(0)
    assert "4.5" not in one.page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    one.open(server.url + "/data")
    one.sees("442 read")


def test_the_run_of_an_uploaded_table_survives(visit, server, tmp_path):
    (tmp_path / "table.csv").write_text(partly_measured(60))
    v = visit()
    v.click("Use your own table")
    v.upload("CSV", tmp_path / "table.csv")
    v.press("Step", 2)
    v = v.new_tab(server.url)
    v.sees("Query 2")
    v.click("Use your own table")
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


@pytest.mark.parametrize("version", [1, 2, 3])
def test_each_version_of_the_browsers_storage_opens(visit, server, version):
    stored = json.loads((SAMPLES / f"browser-v{version}.json").read_text())
    if version == 1:  # whose sample has only a measurement's draft
        stored["localStorage"]["amsel-draft 1811295010 y correction"] = "0.75"
    v = returning_with(stored, visit, server)
    assert (typed(v), v.field("y").input_value()) == (["0.5", "1.2"], "7.25")
    assert v.field("New value").input_value() == "0.75"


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
