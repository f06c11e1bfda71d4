"""These also run against the installed wheel."""

import http.client
import re
import sys

import pytest

from tests.browser.driver import serving
from tests.support import ROOT

PAGES = re.findall(r'"pages/(\w+)\.py",\s*title="([^"]+)"', (ROOT / "app.py").read_text(encoding="utf-8"))


def status(server, path, **headers):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
    try:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_deep_links_into_a_fresh_server(visit):
    assert {name for name, _ in PAGES} == {path.stem for path in (ROOT / "pages").glob("*.py")}
    with serving() as fresh:
        for name, title in reversed(PAGES):
            v = visit(f"{fresh.url}/{'' if name == 'step' else name}")
            assert v.page.title() == f"{title} · amsel"
            assert len(v.main.inner_text()) > 200
            v.page.goto("about:blank")
            assert not v.faults


@pytest.mark.parametrize("path", ["/", "/_stcore/health", "/amsel/plotly.min.js"])
def test_other_host_headers_are_refused(server, path):
    assert status(server, path) == 200
    assert status(server, path, Host="localhost") == 200
    assert status(server, path, Host="other.test") == 400


def test_streamlit_run_serves_the_same_app(visit):
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
    with serving(
        [*command, "--server.headless=true", "--server.address=127.0.0.1", "--server.port"]
    ) as plain:
        v = visit(plain.url)
        v.press("Step")
        v.sees("at x = 0.525")
        assert status(plain, "/", Host="other.test") == 400
        v.page.goto("about:blank")
