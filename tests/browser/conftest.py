import os
import sys
from pathlib import Path

import pytest

from tests.browser.driver import Visitor, chromium, find_chromium, serving


@pytest.fixture(scope="session")
def server():
    with serving() as process:
        yield process


@pytest.fixture(scope="session")
def slow_server():
    script = Path(__file__).with_name("slow_server.py")
    with serving([sys.executable, str(script), "--no-browser", "--port"]) as process:
        yield process


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        reason = "no Chromium on PATH: install it, or set AMSEL_CHROMIUM to a browser's path"
        (pytest.fail if os.environ.get("AMSEL_NEED_BROWSER") else pytest.skip)(reason)
    with chromium() as opened:
        yield opened


@pytest.fixture
def visit(browser, server):
    """Opens a path or a link as a new visitor. No page may fail, or ask another machine for anything."""
    visitors = []

    def opened(link="", **options):
        visitors.append(Visitor(browser, link if link.startswith("http") else server.url + link, **options))
        return visitors[-1]

    yield opened
    for visitor in visitors:
        assert not any(page.get_by_text("amsel met an error").count() for page in visitor.context.pages)
        assert visitor.faults == []
        visitor.context.close()
