"""Seeded abuse of every control. AMSEL_WALK sets the number of actions a page, and AMSEL_WALK_SEED the seed."""

import os
import random

import pytest

from tests.support import ROOT
from tests.ui.pages import mounted, open_page, rerun, send

ACTIONS = int(os.environ.get("AMSEL_WALK", 25))
PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py") if path.stem != "method")
SECTIONS = (
    *(
        "Hypotheses",
        "Truth and seed",
        "Type a query",
        "Save and share",
        "Compare over many seeds",
        "Formulas",
    ),
    *("Columns", "Strategy and stopping", "No table? Name the inputs", "Entered values and corrections"),
)
# One asks another machine, and one needs the navigation, which the browser tests have.
LEFT_ALONE = ("Download from UCI", "Use the downloaded copy", "Open in Step through")
TEXTS = [
    "",
    "0",
    "1",
    "-3.5",
    "2,25",
    "1e25",
    "1e-25",
    "nan",
    "yes",
    "**<b>=x",
    "a 0 1",
    "a -1e9 1e9\nb 1e-9 2e-9",
    "a 2 1",
]
KINDS = (
    "button",
    "selectbox",
    "multiselect",
    "slider",
    "toggle",
    "button_group",
)


def act(control, kind, rng):
    if kind == "button":
        control.click()
    elif kind in ("selectbox", "button_group"):
        control.set_value(rng.choice(ids(control)))
    elif kind == "multiselect":
        most = min(len(control.options), control.proto.max_selections or 99)
        control.set_value(rng.sample(ids(control), rng.randint(0, most)))
    elif kind == "toggle":
        control.set_value(not control.value)
    else:
        low, high = (
            -1e15 if control.min is None else control.min,
            1e15 if control.max is None else control.max,
        )
        low, high = max(low, -1e15), min(high, 1e15)
        value = rng.choice([low, high, rng.uniform(low, high), min(max(rng.random(), low), high)])
        control.set_value(int(value) if control.proto.data_type == 0 else value)
    return f"{kind} {control.label!r}"


def texts_for(field, rng):
    low, high, step = field["limits"] or (0, 1, 0.1)
    numbers = [type(step)(each) for each in (low, high, rng.uniform(low, min(high, 10 * low + 1)))]
    return str(rng.choice([field["initial"] or "1", rng.choice(TEXTS), rng.choice(numbers)]))


def queued_presses(app, rng):
    """One of each that the page's scripts can send."""
    for bar in mounted(app, "bar"):
        yield from ((button["name"], None) for button in bar["buttons"])
        yield from [("step", None)] * 3 + [("history", rng.randint(0, 5))] if "history" in bar else []
    for row in (row for form in mounted(app, "form") for row in form["rows"]):
        yield rng.choice(row["buttons"])["name"], [texts_for(field, rng) for field in row["fields"]]
    for form in mounted(app, "measurements"):
        for request in form["requests"][:1] * 4:
            yield rng.choice(form["buttons"])["name"], {"id": request["id"], "text": rng.choice(TEXTS)}


def ids(control):
    """The values behind a control's titles, which the test harness does not keep."""
    return OFFERED[control.key or control.label]


OFFERED = {}


@pytest.fixture(autouse=True)
def remember_options(monkeypatch):
    import streamlit as st

    for name in ("selectbox", "multiselect", "segmented_control"):

        def spy(label, options, *more, _real=getattr(st, name), **named):  # noqa: B008
            OFFERED[named.get("key") or label] = list(options)
            return _real(label, options, *more, **named)

        monkeypatch.setattr(st, name, spy)


@pytest.mark.parametrize("page", PAGES)
def test_no_control_raises(page):
    rng, app, done = (
        random.Random(f"{page} {os.environ.get('AMSEL_WALK_SEED', 0)}"),
        open_page(page, SECTIONS),
        [],
    )
    while len(done) < ACTIONS:
        controls = [
            (c, kind) for kind in KINDS for c in app.get(kind) if not c.disabled and c.label not in LEFT_ALONE
        ]
        if rng.random() < 0.5:
            done.append(rng.choice(list(queued_presses(app, rng))))
            print(done[-1])
            send(app, done[-1])
        else:
            weights = [4 if control.label == "Example" else 1 for control, _ in controls]
            done.append(act(*rng.choices(controls, weights)[0], rng))
            print(done[-1])
            rerun(app)
        for bench in app.session_state["visit"].memory.get("benches", {}).values():
            if bench.job:
                bench.job.stop()
                assert "terminal" not in (bench.job.error or "")
