"""Seeded abuse of every control. AMSEL_WALK sets the number of actions a page, and AMSEL_WALK_SEED the seed."""

import os
import random
import re
from collections import Counter

import pytest

from amsel._util import documents
from amsel.advisor.starts import on_ranges, on_upload
from amsel.lecture.optimize.bayesian import Optimising
from amsel.simulation.lesson import LessonPlan
from amsel.simulation.scene import Scene
from amsel.tables.source import Source
from amsel.ui.shell.keeping import KEPT
from tests.support import ROOT, partly_measured
from tests.ui.pages import mounted, open_page, rerun, send, upload, value

ACTIONS = int(os.environ.get("AMSEL_WALK", 25))
PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py") if path.stem != "method")
SECTIONS = (
    *(
        "More on the hypotheses",
        "Truth, seed or your table",
        "Truth and seed",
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
# What a field is likely to be edited to, by the end of its id.
EDITS = {
    ("ranges", "box"): [
        "temp 20 80\npH 4 9",
        "pH 4 9\ntmep 20 80",
        "temp 40 70\npH 4 6",
        "temp 20 80",
        "p 1 2\npH 4 9",
    ],
    ("measured",): ["y", "yield"],
    (" from",): ["-5", "0", "0.1"],
    (" to",): ["10", "100"],
}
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
    for endings, likely in EDITS.items():
        if field["id"].endswith(endings) and rng.random() < 0.8:
            return rng.choice(likely)
    low, high, step = field["limits"] or (0, 1, 0.1)
    numbers = [type(step)(each) for each in (low, high, rng.uniform(low, min(high, 10 * low + 1)))]
    return str(rng.choice([field["initial"] or "1", rng.choice(TEXTS), rng.choice(numbers)]))


def queued_presses(app, rng):
    """One of each that the page's scripts can send."""
    for bar in mounted(app, "bar"):
        yield from ((button["name"], None) for button in bar["buttons"])
        yield from [("step", None)] * 3 + [("history", rng.randint(0, 5))] if "history" in bar else []
    for row in (row for form in mounted(app, "form") for row in form["rows"]):
        for _ in range(4 if row["fields"][-1]["id"].endswith(sum(EDITS, ())) else 1):
            yield rng.choice(row["buttons"])["name"], [texts_for(field, rng) for field in row["fields"]]
    yield from ((name, None) for notice in mounted(app, "notice") for name in notice["buttons"])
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


def move(app, rng, uploads=()):
    """Works one control at random, and says which."""
    controls = [
        (c, kind) for kind in KINDS for c in app.get(kind) if not c.disabled and c.label not in LEFT_ALONE
    ]
    chance = rng.random()
    if uploads and chance < 0.12:
        upload(app, "own-file", rng.choice(uploads).encode())
        return "upload"
    if chance < 0.5:
        press = rng.choice(list(queued_presses(app, rng)))
        send(app, press)
        return repr(press)
    weights = [4 if control.label == "Example" else 1 for control, _ in controls]
    done = act(*rng.choices(controls, weights)[0], rng)
    rerun(app)
    return done


def seeded(name):
    return random.Random(f"{name} {os.environ.get('AMSEL_WALK_SEED', 0)}")


def stop_jobs(app):
    for bench in app.session_state["visit"].memory.get("benches", {}).values():
        if bench.job:
            bench.job.stop()
            assert "terminal" not in (bench.job.error or "")


@pytest.mark.parametrize("page", PAGES)
def test_no_control_raises(page):
    rng, app = seeded(page), open_page(page, SECTIONS)
    for _ in range(ACTIONS):
        print(move(app, rng))
        stop_jobs(app)


def rounded(numbers):
    """In any order, since inputs may change places."""
    return tuple(sorted(f"{float(number):.9g}" for number in numbers))


def typed_on_your_data(now):
    cells = [now.table.names.index(name) for name in "ab"] if now.upload else range(len(now.ranges))
    latest = {(entry.target, entry.row): entry.value for entry in now.entries}
    return [(rounded(now.table.cells[row, i] for i in cells), text) for (_, row), text in latest.items()]


def typed_in_a_lesson(run):
    problem, study = run.problem, run.study
    points = zip(study.observations, problem.shown_x(study.x), problem.shown_y(study.y), strict=True)
    return [(rounded(x), rounded([y])) for seen, x, y in points if "typed" in seen.by]


def typed_for_ones_own_function(now):
    return [(rounded(each.x), each.y) for each in now.entries]


HEADER, *ROWS = partly_measured().splitlines()
UPLOADS = ["\n".join([HEADER, *rows]) for rows in ([*ROWS, "2,2,"], ["2,2,", "3,3,", *ROWS[::-1]], ROWS[5:])]


def with_values():
    table = on_upload(Source.read(partly_measured().encode(), "a.csv")).enter(20, "0.5").enter(30, "-1")
    points = on_ranges("tmep 20 80\npH 4 9", "y").enter(None, "3", (30, 5)).enter(None, "4", (60, 8))
    own = Optimising("own", ranges=points.ranges).tell(3).tell(-1.5)
    yield "data", "data", table.but(batch=3), typed_on_your_data
    yield "data", "data", points, typed_on_your_data
    yield "bayesian", "bayesian", own, typed_for_ones_own_function
    for preset, x in (("reaction-order", 20), ("periodic-or-not", 0.7)):
        yield (
            "step",
            "run",
            Scene.of(preset).query((x,), 1.5).step().but(lesson=LessonPlan("Tides")),
            typed_in_a_lesson,
        )


# These ask for a value to change.
MEANT = re.compile(r"'(undo|redo)'|'fix |'slips |'(Use|Keep all) ")


@pytest.mark.parametrize(("page", "kind", "start", "typed"), list(with_values()), ids=range(5))
def test_after_any_edit_each_typed_value_is_there_or_the_page_says_where_it_is(page, kind, start, typed):
    rng, app = seeded(start.count), open_page(page, (*SECTIONS, "Make a lesson", "Scales", KEPT))
    for _ in range(2 * ACTIONS):
        if not typed(value(app, kind)):
            send(app, ("reopen", documents.dump(kind, start).decode()))
        before = Counter(typed(value(app, kind)))
        print(done := move(app, rng, UPLOADS if page == "data" else ()))
        stop_jobs(app)
        if before - Counter(typed(value(app, kind))) and not MEANT.search(done):
            (notice,) = mounted(app, "notice") or [{"words": ""}]
            assert "Undo" in notice["words"]
            assert not before - Counter(typed(value(send(app, "undo"), kind)))
