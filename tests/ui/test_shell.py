"""What all pages share: stale events, the order of actions, live parts, and text that stays text."""

import ast
import json
from dataclasses import replace

import pytest

from amsel._util import documents
from amsel.advisor import starts
from amsel.simulation.lesson import LessonPlan
from amsel.simulation.presets import PRESETS
from amsel.simulation.scene import VIEWS, Scene
from amsel.ui.shell import bridge, controls, prose, scripts, stepping
from amsel.ui.shell.visit import Press, Visit
from tests.lessons import LESSONS
from tests.support import ROOT
from tests.ui.pages import mounted, open_page, parts, send, set_control, submit, value, words

HOSTILE = "![](a.png) [b](b) <a href='c'>$d$</a>"


def test_a_widget_that_is_replaced_or_unmoved_does_nothing(monkeypatch):
    visit, session = Visit({}), {}
    monkeypatch.setattr(controls.st, "session_state", session)

    def bound(shown):
        with visit.attended():
            return controls._bound("α", "alpha", shown, lambda new: None)

    def fires(widget, new):
        session[widget["key"]], before = new, len(visit.moves)
        widget["on_change"]()
        return len(visit.moves) > before

    old, new = bound(0.5), bound(0.7)
    assert [fires(old, 0.5), fires(old, 0.9), fires(new, 0.7)] == [False, False, False]
    assert [fires(new, 0.9), fires(new, 0.9)] == [True, False]


@pytest.mark.parametrize(("first", "order"), [(True, ["press", "move"]), (False, ["move", "press"])])
def test_a_press_and_a_move_that_arrive_together_keep_their_order(first, order):
    visit, done = Visit({}), []
    visit.on("act", "", done.append)
    visit.post("", lambda: done.append("move"), "widget")
    presses = [{"number": 1, "page": "", "name": "act", "detail": "press"}]
    bridge.deliver(visit, {"presses": presses, "first": first, "settled": 0, "obeyed": 0, "kept": {}})
    visit.take_moves()
    visit.carry_out()
    assert done == order


def test_what_was_typed_ahead_of_a_refusal_is_refused():
    visit, done = Visit({}), []
    visit.on("enter", "", lambda text: done.append(float(text)))
    for number, (text, after) in enumerate(
        [("1", None), ("2", 1), ("x", 1), ("4", 1), ("5", None), ("6", 5)], 1
    ):
        visit.receive(Press(number, "", "enter", text, after))
    visit.carry_out()
    assert (done, list(visit.answers)) == ([1, 2, 5, 6], [3, 4])


def test_two_settings_that_arrive_together_both_count():
    app = set_control(open_page("step", ("Truth, seed or your table",)), "selectbox", "truth", "other")
    names = {
        row["fields"][0]["id"]: row["buttons"][0]["name"]
        for form in mounted(app, "form")
        for row in form["rows"]
    }
    send(app, (names["truth-model-length_scale"], ["0.25"]), (names["truth-model-noise"], ["0,2"]))
    (truth,) = value(app, "run").problem.truth.hypotheses
    assert (truth["length_scale"], truth.noise) == (0.25, 0.2)
    assert "whole number" in words(submit(app, "seed", "1.5"))


def all_but_the_scripts(app):
    kinds = ("markdown", "caption", "button", "selectbox", "slider", "toggle", "button_group", "table")
    return [str(each.proto) for kind in kinds for each in app.get(kind)]


PLACES = [("step", {"run": name}) for name in (*PRESETS, "tour-1")] + [(page, {}) for page in LESSONS]
PLACES += [
    ("step", {"run": documents.pack("run", Scene.of().but(view=view))})
    for view in ("evidence", "race", "why")
]


@pytest.mark.parametrize(("page", "link"), PLACES, ids=range(len(PLACES)))
def test_the_live_parts_after_a_step_are_all_that_the_whole_page_changes(page, link):
    app = open_page(page, **link)
    visit, drawn, rest = app.session_state["visit"], parts(app), all_but_the_scripts(app)
    if visit.redraws_all:
        assert mounted(app, "bridge")[0]["steps"] == []
        return
    with visit.attended():
        visit.receive(Press(1, visit.page, "step"))
        visit.carry_out()
        updates = json.loads(scripts.to_json(scripts.updates(stepping.shown(visit.slots[visit.store].store))))
    updated = {key: data for (_, key), data in drawn.items()} | {
        part["key"]: part["data"] for part in updates
    }
    for (script, key), data in parts(send(app)).items():
        if script not in ("bridge", "form"):  # those hold the number of the last press
            assert data == updated[key], key
    assert all_but_the_scripts(app) == rest


def test_only_prose_hands_words_to_streamlit():
    """The Method page and its entries show the catalogues, and nothing that is stored."""
    layout = {"columns", "container", "empty", "fragment", "rerun", "sidebar", "context"}
    takes_fixed_words = {"popover", "tabs", "expander"}
    own_words = {"method.py", "reference.py", "server.py"}
    for path in [*(ROOT / "pages").glob("*.py"), *(ROOT / "amsel" / "ui").rglob("*.py")]:
        calls = [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Call)]
        for call in calls:
            name = ast.unparse(call.func)
            if name.rpartition(".")[2] == "markup" or name.removeprefix("st.") in takes_fixed_words:
                if path.name != "controls.py":
                    ast.literal_eval(call.args[0])
            elif name.startswith("st.") and name.count(".") == 1 and path.parent.name != "shell":
                escapes = name in ("st.code", "st.dataframe") or "prose.escaped" in ast.unparse(call)
                assert name[3:] in layout or escapes or path.name in own_words, (path, name)
            assert not name.endswith("Markup") or path.name == "prose.py"


def test_markup_escapes_its_values_once():
    inner = prose.bold("a*b")
    assert prose.markup("- {} {}", inner, "[c]") == r"- **a\*b** \[c\]"
    assert prose.escaped(f"{inner}!").startswith(r"\*\*")


def assert_stays_text(app):
    markdown = [each.value for kind in ("markdown", "caption", "error") for each in app.get(kind)]
    markdown += [each.label for kind in ("button", "slider", "selectbox", "toggle") for each in app.get(kind)]
    assert not any("![" in each or "<a" in each.replace("\\<", "") for each in markdown)
    for chart in mounted(app, "chart"):
        del chart["figure"]["layout"]["uirevision"]  # which is never drawn
        assert "<a href" not in json.dumps(chart["figure"])


@pytest.mark.parametrize("view", VIEWS)
def test_every_stored_string_of_a_run_stays_text(view):
    run = Scene.of().after(2)
    axes = run.problem.axes
    named = {"name": HOSTILE[:20], "unit": HOSTILE[18:]}
    run = run.on_axes(replace(axes, x=replace(axes.x, **named), y=replace(axes.y, **named)))
    run = run.but(
        problem=run.problem.but(hypotheses=tuple(each.but(name=HOSTILE) for each in run.problem.hypotheses)),
        queries=tuple(replace(seen, by=f"maxce {HOSTILE}") for seen in run.queries),
        lesson=LessonPlan(HOSTILE, HOSTILE, HOSTILE),
        view=view,
    )
    app = open_page(
        "step", ("More on the hypotheses", "Truth, seed or your table"), run=documents.pack("run", run)
    )
    assert value(app, "run") == run
    assert_stays_text(app)


def test_a_replays_choosers_stay_text():
    now = starts.example()
    now = now.but(choosers=(f"maxce {HOSTILE}",) * len(now.choosers))
    app = open_page("data", data=documents.pack("data", now))
    assert value(app, "data") == now
    assert_stays_text(app)
