"""A smoke test in Firefox, driven by its own WebDriver BiDi socket."""

import itertools
import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest
from websockets.sync.client import connect

from tests.browser.driver import free_port

RIGHT, ENTER = "\ue014", "\ue007"


class Firefox:
    def __init__(self, socket):
        self.socket, self.numbers = socket, itertools.count()
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self.socket.recv(60))).get("id") != number:
            pass
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url):
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def until(self, expression):
        for _ in range(600):
            found = self.call(
                "script.evaluate",
                expression=f"!!({expression})",
                target={"context": self.tab},
                awaitPromise=False,
            )
            if found.get("result", {}).get("value"):
                return
            time.sleep(0.1)
        pytest.fail(f"never true: {expression}")

    def sees(self, words):
        self.until(f"document.body.textContent.includes({words!r}) && document.body.dataset.amsel === 'idle'")

    def click(self, selector, words=""):
        found = (
            f"[...document.querySelectorAll({selector!r})].find(each => each.textContent.includes({words!r}))"
        )
        self.until(f"({found}.focus(), {found}.click(), true)")

    def type(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call(
            "input.performActions",
            context=self.tab,
            actions=[{"type": "key", "id": "keys", "actions": actions}],
        )


@contextmanager
def firefox(profile):
    program, port = shutil.which("firefox-esr") or shutil.which("firefox"), free_port()
    if not program:
        (pytest.fail if os.environ.get("AMSEL_NEED_BROWSER") else pytest.skip)("no Firefox on PATH")
    (profile / "user.js").write_text(
        'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'
    )
    command = [program, "--headless", "--no-remote", "--profile", profile, f"--remote-debugging-port={port}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("BiDi listening" in line for line in process.stderr)
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_firefox_steps_and_restores(server, tmp_path):
    with firefox(tmp_path) as browser:
        browser.open(server.url)
        browser.sees("No query yet")
        browser.until("document.querySelector('.amsel-chart[data-draws]')")
        browser.type(RIGHT * 5)
        browser.sees("Query 5 (MaxCE)")

        browser.open(server.url + "/data")
        browser.sees("50 read")
        browser.click("summary", "No table?")
        browser.click(".amsel-form button", "Start")
        browser.sees("Measure at")
        browser.click(".amsel-request input")
        browser.type("3.5" + ENTER)
        browser.sees("Last entry: row 1, 3.5")
        browser.open("about:blank")
        browser.open(server.url + "/data")
        browser.sees("Last entry: row 1, 3.5")
