"""The server's memory while visitors upload large tables, and after they have pressed Forget or left.

A number as the argument shortens the 120 s for which a session outlasts its connection.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.timing import resident_megabytes
from tests.browser.driver import Visitor, chromium, serving

GRACE = next((int(word) for word in sys.argv[1:] if word.isdecimal()), 120)
VISITORS, ROWS, COLUMNS = 2, 50_000, 30
WAIT = 15  # seconds, for the server to clean up


def table(folder, seed):
    values = np.random.default_rng(seed).normal(size=(ROWS, COLUMNS))
    values[:, -1] += np.sin(2 * values[:, 0])
    header = ",".join(f"c{number}" for number in range(COLUMNS))
    np.savetxt(path := Path(folder, f"{seed}.csv"), values, "%.6f", ",", header=header, comments="")
    return path


def uploading(browser, url, tables):
    """A visitor who has uploaded each table on both pages, and stepped on it."""
    v = Visitor(browser, url)
    v.click("Truth, seed or your table")
    for path in tables:
        v.upload("CSV", path)
        v.press("Step")
    v.click("Why here?")
    v.click("Your data")
    for path in tables:
        v.upload("Your table", path)
        v.press("Step")
    v.click("The table as read")
    return v


def forget(v):
    """The tab stays open."""
    v.unfold("Kept in this browser")
    v.press("Forget my data")
    v.press("Yes, forget")
    v.sees("50 read")


def leave(v):
    v.context.close()


def main(server, browser, tables):
    first = Visitor(browser, server.url)
    first.click("Your data")
    leave(first)
    start = resident_megabytes(server.pid)
    print(f"With both pages opened once: {start:.0f} MB", flush=True)
    for end, wait in ((forget, WAIT), (leave, GRACE + WAIT)):
        visitors = [uploading(browser, server.url, tables) for _ in range(VISITORS)]
        full = resident_megabytes(server.pid)
        for v in visitors:
            end(v)
        time.sleep(wait)
        after = resident_megabytes(server.pid)
        print(
            f"{end.__name__}: from {full:.0f} MB to {after:.0f} MB, ratio {after / start:.2f} (at most 1.5)",
            flush=True,
        )


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(env={"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": str(GRACE)}) as server,
        chromium() as browser,
    ):
        main(server, browser, [table(folder, seed) for seed in range(2)])
