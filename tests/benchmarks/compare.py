"""The paper's two synthetic experiments on two workers, the page's first curves, and a full-size CT pool."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from amsel.comparison import runner
from amsel.comparison.experiments import Comparison
from tests.benchmarks.timing import refit_seven, report, resident_megabytes, seconds
from tests.browser.driver import Visitor, chromium, serving
from tests.support import made_up_slices


def seconds_a_step(experiment):
    plan, start = Comparison().on(experiment).plan(), time.perf_counter()
    list(runner.execute(plan, {}, 2))
    return (time.perf_counter() - start) / (len(plan.cells) * plan.setup.queries)


def experiments():
    rng = np.random.default_rng(0)
    x, y, candidates = rng.random((50, 3)), rng.random(50), rng.random((343, 3))
    with threadpool_limits(1):
        baseline = seconds(lambda: [refit_seven(x[:n], y[:n], candidates) for n in range(1, 51)], 7) / 50
    regression = seconds_a_step("regression")
    report("a step of regression", regression, baseline, "at most 0.5")
    report("a step of classification", seconds_a_step("classification"), regression, "at most 4")


def first_curves():
    with serving() as server, chromium() as browser:
        visitor = Visitor(browser, server.url + "/compare")
        time.sleep(3)  # reading the page
        visitor.button("Run").click()
        start = time.perf_counter()
        visitor.page.wait_for_function(
            "document.querySelector('.amsel-chart').data.some(trace => trace.x.length)"
        )
        print(f"first curves: {time.perf_counter() - start:.1f} s (about 3)")


def slices():
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "slices.csv").write_bytes(made_up_slices(53_500))
        command = ["compare", "ct-slices", "--runs", "1", "--data", str(path)]
        process, peak = (
            subprocess.Popen([sys.executable, "-m", "amsel", *command], stdout=subprocess.DEVNULL),
            0,
        )
        while process.poll() is None:
            peak = max(peak, resident_megabytes(process.pid))
            time.sleep(0.05)
    print(f"53,500 slices: {peak:.0f} MB at peak, workers included (under 2,000)")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["first_curves", "slices", "experiments"]:
        globals()[part]()
