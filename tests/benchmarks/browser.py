"""A step in Chromium, from the click to the last chart drawn, against a redraw with no computation."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from amsel.figures import export
from amsel.simulation.scene import Scene
from tests.benchmarks.timing import report
from tests.browser.driver import Visitor, chromium, serving
from tests.lessons import LESSONS
from tests.support import ROOT

# The home page itself, with each step and each figure taken from a cache after its first use.
REDRAW = """
import functools, runpy
import streamlit as st
from amsel.simulation.scene import Scene
from amsel.figures import beliefs, run_maps, traces
from amsel.ui import server
from amsel.ui.shell import frame


Scene.step = functools.cache(Scene.step)
for module, name in [(run_maps, "main_plot"), (beliefs, "probabilities"), (traces, "course")]:
    cached = functools.cache(getattr(module, name))
    setattr(module, name, functools.wraps(cached)(lambda run, *_, cached=cached: cached(run)))

def main():
    frame.run("Step through", lambda: runpy.run_path({page!r}))

app = st.App(main, routes=server.ROUTES)
"""

OTHERS = {name: f"/?run={name}" for name in ("length-scale", "period", "length-scale-and-noise", "enzyme")}

OTHERS |= {page: f"/{page}" for page in LESSONS}

TIME_A_STEP = """async () => {
    const charts = [...document.querySelectorAll('.amsel-chart')], before = charts.map(c => c.dataset.draws);
    const frame = () => new Promise(requestAnimationFrame), start = performance.now();
    document.querySelector('.amsel-bar [name=step]').click();
    while (!charts.some((c, i) => c.dataset.draws !== before[i])
        || !document.querySelector('[data-test-script-state="notRunning"]')) await frame();
    await frame();
    return (performance.now() - start) / 1000;
}"""


def step_seconds(visitor, steps=8, rounds=3):
    times = []
    for _ in range(rounds + 1):
        for _ in range(steps):
            times.append(visitor.page.evaluate(TIME_A_STEP))
            visitor.settle()
        visitor.press("Reset")
    return float(np.median(times[steps:]))


TIME_THE_PLAYER = """async () => {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    document.getElementById('step').click();
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    return (performance.now() - start) / 1000;
}"""


def player_seconds(browser):
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.set_content(export.html(Scene.of()))
        return float(np.median([page.evaluate(TIME_THE_PLAYER) for _ in range(16)]))


def redraw_seconds(browser):
    with tempfile.TemporaryDirectory() as folder:
        app = Path(folder) / "redraw.py"
        app.write_text(REDRAW.format(page=str(ROOT / "pages" / "step.py")), encoding="utf-8")
        options = ["--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
        options += [
            "--server.fileWatcherType=none",
            "--logger.hideWelcomeMessage=true",
            "--runner.postScriptGC=false",
            "--runner.fastReruns=false",
        ]
        with serving(
            [sys.executable, "-m", "streamlit", "run", str(app), *options, "--server.port"]
        ) as server:
            return step_seconds(Visitor(browser, server.url))


if __name__ == "__main__":
    with chromium() as browser:
        redraw = redraw_seconds(browser)
        with serving() as server:
            home = step_seconds(Visitor(browser, server.url))
            report("Step through", home, redraw, "at most 1.3")
            report("The exported page", player_seconds(browser), home, "at most 0.2")
            for name, link in OTHERS.items():
                visitor = Visitor(browser, server.url + link)
                report(name, step_seconds(visitor, rounds=1), home, "at most 2")
                visitor.context.close()
