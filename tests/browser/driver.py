"""A real server on a loopback address, and a visitor who uses it through Chromium."""

import copy
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
HOST_NAME = "class.test"  # which the browser finds on this machine


STEPPING = {"step": "/"} | {
    page: f"/{page}" for page in ("data", "uncertainty", "disagreement", "design", "bayesian", "evolution")
}


def find_chromium():
    names = [os.environ.get("AMSEL_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(),
            args=[*QUIET, f"--host-resolver-rules=MAP {HOST_NAME} 127.0.0.1", "--no-proxy-server"],
        )
        yield browser
        browser.close()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(command=None, port=None, env=None):
    """Yields the server's process, with its `url`. AMSEL_COMMAND names an installed amsel to test instead."""
    port = port or free_port()
    amsel = (
        [os.environ["AMSEL_COMMAND"]] if "AMSEL_COMMAND" in os.environ else [sys.executable, "-m", "amsel"]
    )
    command = command or [*amsel, "--no-browser", "--port"]
    with tempfile.TemporaryDirectory() as elsewhere:
        process = subprocess.Popen([*command, str(port)], cwd=elsewhere, env=os.environ | (env or {}))
        try:
            for _ in range(600):
                assert process.poll() is None, "the server ended"
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.1)
            process.url = f"http://127.0.0.1:{port}"
            yield process
        finally:
            process.terminate()
            try:
                process.wait(15)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


class Visitor:
    def __init__(self, browser, url, width=1366, height=768, script=None, slowdown=1, **options):
        """`script` runs before each page's own. Once the page is open, the processor has a `slowdown`."""
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        self.faults = []
        if script:
            self.context.add_init_script(script)
        self.context.on("weberror", lambda error: self.faults.append(str(error.error)))
        self.context.on("request", self._stay_home)
        self.page = self.context.new_page()
        self.open(url)
        if slowdown > 1:
            self.throttle(slowdown)

    def throttle(self, slowdown):
        self.context.new_cdp_session(self.page).send("Emulation.setCPUThrottlingRate", {"rate": slowdown})

    def new_tab(self, url):
        """The same visitor, in another tab."""
        other = copy.copy(self)
        other.page = self.context.new_page()
        other.open(url)
        return other

    def _stay_home(self, request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1", HOST_NAME):
            self.faults.append(f"requested {request.url}")

    def open(self, url):
        self.page.goto(url)
        self.page.wait_for_selector('[data-testid="stMainBlockContainer"] [data-testid="stMarkdown"]')
        self.settle()

    def settle(self):
        """Wait until the script has run and the charts have drawn, for some frames on end."""
        self.page.evaluate("window.calm = 0")
        self.page.wait_for_function(
            """() => {
                const busy = !document.querySelector('[data-test-script-state="notRunning"]')
                    || document.querySelector('[data-testid="stSkeleton"]')
                    || document.body.dataset.amsel !== 'idle'
                    || [...document.querySelectorAll('.amsel-chart')].some(chart => !chart.dataset.draws);
                window.calm = busy ? 0 : window.calm + 1;
                return window.calm > 5;
            }""",
            polling=40,
            timeout=120_000,
        )

    def await_session(self):
        """Wait until a server that was restarted has drawn the page."""
        old = self.page.evaluate("document.querySelector('[class*=st-key-][class*=\"--\"]').className")
        self.page.wait_for_function(
            """old => ![undefined, old].includes(document.querySelector('[class*=st-key-][class*="--"]')?.className)""",
            arg=old,
            timeout=120_000,
        )

    def centre(self, element):
        box = element.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def unfold(self, section):
        if not self.page.locator("details[open]", has_text=section).count():
            self.click(section)

    def entered(self):
        """The last column of the table of typed values, from the bottom up."""
        return [text.strip() for text in self.main.locator("tbody td:last-child").all_inner_texts()][::-1]

    def button(self, label):
        if label in ("Undo", "Redo"):  # these go on to say what they will do
            return self.page.locator(f'.amsel-bar [name="{label.lower()}"]')
        buttons = self.page.locator('button:visible:not([name="undo"], [name="redo"])')
        named = self.page.get_by_role("button", name=label, exact=True)
        return buttons.filter(has=self.page.get_by_text(label, exact=True)).or_(named).first

    def press(self, label, times=1):
        for _ in range(times):
            self.button(label).click()
            self.settle()

    def key(self, name):
        self.page.keyboard.press(name)
        self.settle()

    def keys(self, names, gap):
        """`gap` ms apart, whatever the page is doing."""
        for name in names:
            self.page.keyboard.press(name)
            self.page.wait_for_timeout(gap)

    def steps(self):
        self.settle()
        return int(self.page.get_by_label("History").input_value())

    def click(self, words):
        """An expander, a tab, a switch or a link."""
        self.page.get_by_text(words, exact=True).locator("visible=true").first.click()
        self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()

    def field(self, label):
        return self.page.get_by_label(label, exact=True).and_(self.page.locator("input")).first

    def type(self, label, value):
        field = self.field(label)
        field.fill(str(value))
        field.press("Enter")
        self.settle()

    def upload(self, label, path):
        uploader = self.page.get_by_test_id("stFileUploader").filter(has_text=label)
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            uploader.locator("input").set_input_files(path)
        self.settle()

    def download(self, label, folder):
        with self.page.expect_download(timeout=60_000) as event:
            self.button(label).click()
        path = folder / event.value.suggested_filename
        event.value.save_as(path)
        self.settle()
        return path

    def chart(self, key):
        return self.page.locator(f".st-key-{key} .amsel-chart")

    def trace(self, key, name):
        return self.chart(key).evaluate(
            "(chart, name) => chart.data.find(trace => trace.name === name)", name
        )

    def pixel(self, key, x, y):
        return self.chart(key).evaluate(
            """(chart, [x, y]) => {
                const box = chart.getBoundingClientRect(), {xaxis, yaxis} = chart._fullLayout;
                return [box.left + xaxis._offset + xaxis.d2p(x), box.top + yaxis._offset + yaxis.d2p(y)];
            }""",
            [x, y],
        )

    def click_plot(self, key, x, y):
        self.page.mouse.click(*self.pixel(key, x, y))
        self.settle()

    @property
    def main(self):
        return self.page.get_by_test_id("stMainBlockContainer")

    def is_told(self, reason):
        """Of a refusal."""
        expect(self.page.locator(".amsel-reason", has_text=reason)).to_be_in_viewport()

    def sees(self, words):
        expect(self.main).to_contain_text(words)
