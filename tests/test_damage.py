"""Damaged documents and formulas open, or give a ValueError with a message. Nothing else comes out."""

import base64
import json
import os
import random
import zlib

import pytest

from amsel import Formula, Study
from amsel._util import documents
from amsel.advisor.campaign import Campaign
from amsel.advisor.starts import on_ranges, on_upload
from amsel.comparison.experiments import Comparison
from amsel.figures import latex
from amsel.formulas import expressions
from amsel.simulation.scene import Scene
from amsel.tables.source import Source
from tests.formulas.cases import GRID, rate_laws
from tests.lessons import LESSONS
from tests.measurements.tables import POWER_LAW, run_on
from tests.support import ROOT, misleading_start
from tests.ui.pages import open_page, press, words

ROUNDS = int(os.environ.get("AMSEL_DAMAGE_ROUNDS", 40))
ODD = [
    -1,
    0,
    1,
    7,
    10**9,
    10**30,
    -0.5,
    1e-300,
    1e300,
    "",
    "x",
    "mix α=x",
    None,
    True,
    [],
    [-1],
    [[]],
    {},
    [0] * 300,
]


def damaged(text, rng):
    document, places = json.loads(text), []

    def collect(value):
        for key in value if isinstance(value, dict) else range(min(len(value), 3)):
            places.append((value, key))
            if isinstance(value[key], dict | list):
                collect(value[key])

    collect(document["content"])
    holder, key = rng.choice(places)
    if rng.random() < 0.1:
        del holder[key]
    else:
        holder[key] = rng.choice(ODD)
    return json.dumps(document), (key, holder)


def states():
    table = on_upload(Source.read(b"x,y\n1,2\n2,4.1\n3,5.8\n4,\n5,\n", "a.csv")).enter(3, "8")
    ranged = on_ranges("a 1 9 log\nb = u, v", "y").enter(None, "3", (2.0, 0.0))
    formulas = tuple(table.rivals.of_catalogue(name) for name in ("Line", "Power"))
    yield from (("data", each) for each in (table, ranged, table.but(question="formula", formulas=formulas)))
    for preset in ("misleading-start", "enzyme", "features-2d-labels", "length-scale", "diabetes"):
        yield "run", Scene.of(preset).for_students().after(2)
    yield "run", run_on(POWER_LAW).after(5)
    yield from ((page, cls().after(2)) for page, cls in LESSONS.items())
    yield "compare", Comparison()


@pytest.mark.parametrize(
    ("kind", "state"), list(states()), ids=lambda each: each if isinstance(each, str) else ""
)
def test_a_damaged_state_is_refused_or_goes_on(kind, state):
    rng, text, refused = random.Random(0), documents.dump(kind, state), 0
    for _ in range(ROUNDS):
        broken, where = damaged(text, rng)
        try:
            value = documents.load(kind, type(state), broken)
            value.check()
            if kind == "data":
                _ = value.to_csv() and value.study.predict()
            else:
                _ = value.plan() if kind == "compare" else value.after(1)
        except ValueError as error:
            refused += 1
            assert str(error).endswith("."), (where, error)
        except Exception as error:
            pytest.fail(f"{error!r} at {str(where)[:300]}")
    assert refused


@pytest.mark.parametrize(
    ("kind", "state", "path", "value"),
    [
        ("uncertainty", LESSONS["uncertainty"](scenario="stream").after(2), ("steps", 0, "arrived"), 10**9),
        ("disagreement", LESSONS["disagreement"]().after(2), ("steps", 0, "arrived"), 50_000),
        ("disagreement", LESSONS["disagreement"]().after(2), ("steps", 0, "row"), -1),
        ("bayesian", LESSONS["bayesian"](), ("parked",), [{"x": [], "y": 1}]),
        ("data", on_ranges("a 1 9", "y").enter(None, "3", (2.0,)), ("target",), "z"),
        ("data", on_ranges("a 1 9", "y"), ("ranges", 0, "values"), [-1]),
        ("data", Campaign(), ("revealed",), [-1]),
        ("run", Scene.of().after(1), ("queries", 0, "by"), "x" * 50_000),
        ("compare", Comparison(), ("strategies",), ["maxce"] * 1500),
    ],
    ids=lambda each: each[:12] if isinstance(each, str) else "",
)
def test_a_link_with_one_field_past_its_bound_is_refused(kind, state, path, value):
    document = json.loads(documents.dump(kind, state))
    holder = document["content"]
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    token = base64.urlsafe_b64encode(zlib.compress(json.dumps(document).encode())).decode()
    assert "This link cannot be opened" in words(open_page({"run": "step"}.get(kind, kind), **{kind: token}))


@pytest.mark.parametrize("study", [misleading_start(), Study(rate_laws(), GRID).tell(1, 99)])
def test_a_damaged_study_is_refused_or_asks(study):
    rng, refused = random.Random(0), 0
    for _ in range(3 * ROUNDS):
        broken, where = damaged(study.to_json(), rng)
        try:
            Study.from_json(broken).ask()
        except ValueError as error:
            refused += 1
            assert str(error).endswith("."), (where, error)
    assert refused


def test_a_damaged_formula_is_refused_or_evaluated():
    rng, refused = random.Random(0), 0
    for _ in range(20 * ROUNDS):
        text = list("a * exp(-x^2 / 3) + max(a, `x`)")
        for _ in range(rng.randint(1, 3)):
            text[rng.randrange(len(text))] = rng.choice(
                ["", "(", ")", ",", "^", "-", "1e999", "0", "²", "`", "=", "\\", "é", "\0"]
            )
        try:
            assert latex.latex(expressions.parse("".join(text)))
            Study([Formula("f", "".join(text), {"a": (-1, 1)}, 1)], [0, 1]).tell(1, 0).ask()
        except ValueError as error:
            refused += 1
            assert str(error).endswith("."), text
    assert 0 < refused < 20 * ROUNDS


@pytest.mark.parametrize(
    ("name", "page"), [("wide-table", "data"), ("large-grid", "step"), ("negative-step", "design")]
)
def test_links_past_a_bound_are_refused(name, page):
    key, token = (ROOT / "tests" / "faults" / f"{name}.link").read_text().strip().split("?")[1].split("=")
    assert "This link cannot be opened" in words(open_page(page, **{key: token}))


@pytest.mark.parametrize(
    "cells", [b"[" + b'["a"],' * 10**6, b'[["a"' + b',""' * 10**6 + b"]]"], ids=["wide", "long"]
)
def test_a_stored_table_past_the_limits_is_refused(cells):
    upload = {"name": "a", "header": ["a"], "packed": base64.b64encode(zlib.compress(cells)).decode()}
    with pytest.raises(ValueError, match="table is damaged"):
        documents.load(
            "data",
            Campaign,
            json.dumps({"format": "amsel-data", "version": 1, "content": {"upload": upload}}),
        )


def test_a_link_starts_no_long_work_unasked(monkeypatch):
    monkeypatch.setattr("amsel.ui.shell.waiting.UNASKED", 0)
    app = open_page("step", run=documents.pack("run", Scene.of().after(5).but(view="race")))
    assert "takes a while" in words(app)
    assert "A race" in words(press(app, "Compute it"))
