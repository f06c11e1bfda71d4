"""Remake the pictures in docs/pictures from the running app."""

from tests.browser.driver import Visitor, chromium, serving
from tests.support import ROOT

PICTURES = ROOT / "docs" / "pictures"


def save(visitor, name, **options):
    visitor.page.mouse.move(0, 0)
    visitor.page.screenshot(path=PICTURES / f"{name}.png", **options)


if __name__ == "__main__":
    with serving() as server, chromium() as browser:
        v = Visitor(browser, server.url)
        v.press("Step")
        save(v, "step")
