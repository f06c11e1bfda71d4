"""Remake the pictures in docs/pictures from the running app."""

import io
import sys

from PIL import Image

from amsel._util import documents
from amsel.comparison.experiments import Comparison
from tests.browser.driver import Visitor, chromium, serving
from tests.support import ROOT

PICTURES = ROOT / "docs" / "pictures"


def save(visitor, name, **options):
    visitor.page.mouse.move(0, 0)
    visitor.page.screenshot(path=PICTURES / f"{name}.png", **options)


def step(browser, url):
    v, frames = Visitor(browser, url), []
    for action in [None, "Step", "Step", "Step", "Why here?", "occam"]:
        if action == "occam":
            v.open(f"{url}/?run=occam")
            v.press("Step", 6)
        elif action:
            (v.press if action == "Step" else v.click)(action)
        v.page.mouse.move(0, 0)
        frames.append(Image.open(io.BytesIO(v.page.screenshot())).convert("RGB").quantize(128))
    frames[0].save(PICTURES / "step.gif", save_all=True, append_images=frames[1:], duration=1800, loop=0)


def others(browser, url):
    for name, presses in {"data": 0, "uncertainty": 4, "evolution": 5}.items():
        v = Visitor(browser, f"{url}/{name}")
        v.press("Step", presses)
        save(v, name)


def replication(browser, url):
    """The full-size experiments, which take several minutes. Their tables are printed."""
    for name in ("misleading-start", "regression", "classification"):
        comparison = Comparison(equal_weights=True).on(name)
        v = Visitor(browser, f"{url}/compare?compare={documents.pack('compare', comparison)}", width=1600)
        v.button("Run").click()
        v.page.get_by_text("Finished").wait_for(timeout=1_800_000)
        v.settle()
        v.page.mouse.move(0, 0)
        v.chart("means").screenshot(path=PICTURES / f"{name}.png")
        for tab in ("Summary", "The paper's claims"):
            v.click(tab)
            print(
                *(" ".join(row.split()) for row in v.page.locator("tr:visible").all_inner_texts()), sep="\n"
            )
        v.context.close()


if __name__ == "__main__":
    with serving() as server, chromium() as browser:
        for part in sys.argv[1:] or ["step", "others"]:
            globals()[part](browser, server.url)
