"""What a session and the process keep is bounded, and collections are rare."""

import gc
import threading
import weakref
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from streamlit.runtime.memory_session_storage import MemorySessionStorage

from amsel._util.caching import Shelf
from amsel.ui import sweeper
from amsel.ui.footprint import footprint
from amsel.ui.shell import history
from tests.support import partly_measured
from tests.ui.pages import control, open_page, press, set_control, upload, value


def test_a_footprint_counts_what_is_shared_once():
    numbers, counted = np.zeros(1_000_000, np.uint8), set()
    assert footprint({"a": [numbers[:1], numbers[1:]]}, counted) == pytest.approx(1e6, rel=0.01)
    assert footprint([numbers, footprint], counted) < 1000


def test_a_shelf_keeps_the_last_used_that_fit():
    shelf, made = Shelf(10), []
    for text in ("aaaa", "bbbb", "aaaa", "ccc", "aaaa", "bbbb", "too long to keep", "too long to keep"):
        assert shelf.get(text, lambda text=text: made.append(text[0]) or text.encode()) == text.encode()
    assert "".join(made) == "abcbtt"


@pytest.mark.parametrize(
    ("page", "name", "section", "box"),
    [
        ("data", "data", "Entered values and corrections", "own-file"),
        ("step", "run", "Truth, seed or your table", "table-file"),
    ],
)
def test_tables_beyond_the_bound_of_undo_are_freed_but_the_latest_change_stays(
    monkeypatch, page, name, section, box
):
    monkeypatch.setattr(history, "MOST_BYTES", 1)
    app, tables = open_page(page, (section,)), []

    def cells():
        now = value(app, name).upload
        return getattr(now, "source", now).packed

    for labelled in range(20, 24):
        upload(app, box, partly_measured(labelled).encode())
        tables.append(weakref.ref(cells()))
        app.session_state["visit"].outbox.orders.clear()  # as when the browser has stored the study
    gc.collect()
    assert [table() is not None for table in tables] == [False, False, True, True]
    press(app, "Undo")
    assert cells() is tables[2]()


def test_changes_that_share_a_table_larger_than_the_bound_can_all_be_undone(monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 50_000)
    unmeasured = "".join(f"{row / 5000},0.5,\n" for row in range(5000))
    app = upload(
        open_page("data", ("Strategy and stopping",)), "own-file", (partly_measured() + unmeasured).encode()
    )
    for alpha in (0.1, 0.2, 0.3):
        set_control(app, "slider", "alpha", alpha)
    for _ in range(3):
        press(app, "Undo")
    assert (value(app, "data").alpha, len(value(app, "data").table)) == (0.5, 5060)


def test_a_table_box_takes_100_megabytes():
    assert control(open_page("data"), "file_uploader", "own-file").proto.max_upload_size_mb == 100


@pytest.fixture
def room(monkeypatch):
    """A sweeper, among visitors who stay."""
    storage, room = MemorySessionStorage(), SimpleNamespace(collect=Mock(), resident=100)
    monkeypatch.setattr(sweeper, "_collect", room.collect)
    monkeypatch.setattr(sweeper, "_resident", lambda: room.resident)
    monkeypatch.setattr(sweeper, "_asking", set())
    manager = Mock(_session_storage=storage, list_sessions=storage.list, num_active_sessions=lambda: 99)
    room.storage, room.sweep = storage, sweeper.Sweeper(manager, level=room.resident).sweep
    return room


@pytest.mark.parametrize(("size", "collections"), [(100_000, 0), (sweeper.LARGE, 1)])
def test_a_session_ends_after_its_grace_and_only_a_large_one_costs_a_collection(room, size, collections):
    session = Mock(session_state={"visit": bytes(size)})
    room.storage.save(SimpleNamespace(session=session))
    cache = room.storage._cache
    saved = cache.timer()
    for seconds, ends in ((0, 0), (119, 0), (121, 1), (124, 1)):
        cache._timer = lambda seconds=seconds: saved + seconds
        room.sweep()
        assert (session.shutdown.call_count, room.collect.call_count) == (ends, ends * collections)


def test_growth_costs_one_collection(room):
    for resident, collections in ((140, 0), (160, 1), (200, 1)):
        room.resident = resident
        room.sweep()
        assert room.collect.call_count == collections


def test_a_collection_waits_for_the_end_of_the_run_that_asked_for_it(room):
    def run():
        sweeper.collect_after_this_run()
        room.sweep()

    (thread := threading.Thread(target=run)).start()
    thread.join()
    for collections in (0, 1, 1):
        assert room.collect.call_count == collections
        room.sweep()
