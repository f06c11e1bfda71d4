"""These also run against the installed wheel."""

import http.client
import re
import socket
import sys
import time
from urllib.parse import urlsplit

import pytest

from tests.browser.driver import serving
from tests.support import ROOT

PAGES = re.findall(r'"pages/(\w+)\.py",\s*title="([^"]+)"', (ROOT / "app.py").read_text(encoding="utf-8"))
STREAMLIT_RUN = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
STREAMLIT_RUN += ["--server.headless=true", "--server.address=127.0.0.1", "--server.port"]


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
    with serving(STREAMLIT_RUN) as plain:
        v = visit(plain.url)
        v.press("Step")
        v.sees("at x = 0.525")
        assert status(plain, "/", Host="other.test") == 400
        v.page.goto("about:blank")


def is_served_in_pieces(server, path):
    """As a network delivers a request."""
    request = f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=60) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            for start in range(0, len(request), 1400):
                connection.sendall(request[start : start + 1400])
                time.sleep(0.02)
            return connection.recv(100).startswith(b"HTTP/1.1 200")
        except ConnectionError:
            return False


@pytest.mark.parametrize("command", [None, STREAMLIT_RUN], ids=["amsel", "streamlit run"])
def test_a_long_link_may_arrive_in_pieces_but_not_an_endless_one(command):
    with serving(command) as fresh:
        assert status(fresh, "/") == 200
        assert is_served_in_pieces(fresh, "/evolution?evolution=" + "a" * 60_000)
        assert not is_served_in_pieces(fresh, "/evolution?evolution=" + "a" * 200_000)
