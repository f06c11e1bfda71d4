"""A class on one machine: few open files, closed tabs, a stop in mid-run, and nginx in front."""

import asyncio
import os
import re
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, ExitStack

import psutil
import pytest

from amsel._util import documents
from amsel.comparison.experiments import Comparison
from tests.benchmarks.classroom import session
from tests.browser.driver import HOST_NAME, free_port, serving
from tests.browser.test_server import status
from tests.comparison.test_workers import until
from tests.support import ROOT

AMSEL = [sys.executable, "-m", "amsel", "--no-browser"]
pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and ulimit")


def test_a_hundred_visitors_under_a_soft_limit_of_256_open_files():
    async def room(url):
        async with AsyncExitStack() as stack:
            presses = [await stack.enter_async_context(session(url)) for _ in range(100)]
            return len([await press("step") for press in presses])

    with (
        serving(["sh", "-c", 'ulimit -Sn 256 && exec "$@"', "sh", *AMSEL, "--port"]) as server,
        ThreadPoolExecutor(1) as apart,
    ):
        assert (
            apart.submit(asyncio.run, room(server.url)).result() == 100
        )  # Playwright holds this thread's loop


def is_busy(server):
    def spent():
        return sum(child.cpu_times().user for child in psutil.Process(server.pid).children())

    before = spent()
    time.sleep(1)
    return spent() != before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_work_ends_with_its_tab_and_the_server_stops_quietly(visit, capfd, stop):
    with serving() as server:
        link = f"{server.url}/compare?compare={documents.pack('compare', Comparison(runs=1000))}"
        for closes in (True, False):
            v = visit(link)
            v.button("Run").click()
            v.sees("Runs that never pass")
            if closes:
                v.page.close()
                until(lambda: not is_busy(server))
        children = psutil.Process(server.pid).children()
        server.send_signal(stop)
        server.wait(30)
        v.page.close()
    until(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in children))
    assert not re.search("Traceback|Warning", capfd.readouterr().err)


def test_two_replicas_behind_nginx_as_the_guide_sets_it_up(visit, tmp_path):
    if not (nginx := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")):
        (pytest.fail if os.environ.get("AMSEL_NEED_BROWSER") else pytest.skip)("no nginx: install it")
    guide = re.search(
        r"```nginx\n(.*?)```", (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8"), re.DOTALL
    )[1]
    port = free_port()
    url = f"http://{HOST_NAME}:{port}/amsel"
    with ExitStack() as stack:
        replicas = [stack.enter_context(serving([*AMSEL, "--public-url", url, "--port"])) for _ in range(2)]
        for number, replica in enumerate(replicas):
            guide = guide.replace(f"127.0.0.1:850{number + 1};", replica.url.removeprefix("http://") + ";")
        paths = "".join(
            f"{each}_temp_path {tmp_path};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (settings := tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ {paths} "
            f"log_format replica $upstream_addr; access_log {tmp_path}/log replica; "
            f"{guide.replace('listen 80;', f'listen 127.0.0.1:{port};')} }}"
        )
        proxy = stack.enter_context(serving(["sh", "-c", f"exec {nginx} -e stderr -c {settings}"], port))
        assert status(proxy, "/amsel/", Host="other.test") == 400
        (table := tmp_path / "a.csv").write_text("x,y\n1,2\n2,3\n3,5\n4,\n")
        for path in ("", "/", "/?run=misleading-start"):
            v = visit(url + path)
            v.press("Step")
            assert v.page.url.startswith(url)
            v.open(v.page.url)
            assert v.trace("curves", "observations")["x"][-1] == 0.525
            v.click("Make a lesson")
            assert v.page.locator("code").inner_text().startswith(url)
            v.open(f"{url}/data")
            v.upload("Your table", table)
            v.click("Save and share")
            assert "3,5" in v.download("Download table", tmp_path).read_text()
            v.page.close()
        assert {status(proxy, "/amsel/", Host=HOST_NAME) for _ in range(30)} == {200}
        assert set((tmp_path / "log").read_text().split()) >= {
            each.url.removeprefix("http://") for each in replicas
        }
