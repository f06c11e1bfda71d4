"""A real server lets go of a visitor's data."""

import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.benchmarks.memory import forget
from tests.browser.driver import serving
from tests.comparison.test_workers import until
from tests.support import partly_measured

WATCHED = [sys.executable, str(Path(__file__).with_name("watched_server.py")), "--no-browser", "--port"]


def keeps_files(server):
    metrics = build_opener(ProxyHandler({})).open(f"{server.url}/_stcore/metrics?families=cache_memory_bytes")
    with metrics:
        return b"UploadedFileManager" in metrics.read()


@pytest.mark.parametrize("end", [forget, lambda v: v.page.close()], ids=["forget", "leave"])
def test_no_table_outlasts_its_visitor_or_forget(visit, tmp_path, end):
    (table := tmp_path / "table.csv").write_text(partly_measured(60))
    (alive := tmp_path / "alive").mkdir()
    with serving(
        WATCHED, env={"WATCHED": str(alive), "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}
    ) as server:
        v = visit(server.url)
        v.click("Truth, seed or your table")
        v.upload("CSV", table)
        v.press("Step")
        v.click("Why here?")
        v.click("Your data")
        v.upload("Your table", table)
        v.click("Entered values and corrections")
        v.press("Undo")
        assert any(alive.glob("Cells-*"))
        assert any(alive.glob("Pool-*"))
        assert not any(alive.glob("UploadedFile-*"))
        assert not keeps_files(server)
        end(v)
        until(lambda: not any(alive.iterdir()))
        v.page.close()
