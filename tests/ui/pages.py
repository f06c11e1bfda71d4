"""Run a page without a browser."""

import json

from streamlit.testing.v1 import AppTest

from amsel.ui.shell import bridge
from tests.support import ROOT


def _script(path):
    import runpy

    from amsel.ui.shell import frame

    frame.run(path, lambda: runpy.run_path(path))


def open_page(name, sections=(), **link):
    app = AppTest.from_function(_script, args=(str(ROOT / "pages" / f"{name}.py"),), default_timeout=120)
    app.query_params.update(link)
    app.sections = sections
    return rerun(app)


def rerun(app):
    for label in app.sections:
        app.session_state[f"section-{label}"] = True
    app.run()
    assert not app.exception, app.exception[0].stack_trace
    return app


def button(app, label):
    """Undo and Redo go on to say what they will do."""
    return next(each for each in app.button if each.label.partition(" *")[0] == label)


def press(app, label):
    button(app, label).click()
    return rerun(app)


def control(app, kind, key):
    return next(each for each in app.get(kind) if (each.key or "").partition("--")[0] == key)


def set_control(app, kind, key, value):
    control(app, kind, key).set_value(value)
    return rerun(app)


def send(app, *presses, first=None, kept=None):
    """As the browser's queue does. A press is a name, or a name and its detail."""
    visit = app.session_state["visit"]
    pairs = [(each, None) if isinstance(each, str) else each for each in presses]
    listed = [
        {"number": number, "page": visit.page, "name": name, "detail": detail}
        for number, (name, detail) in enumerate(pairs, first or visit.received + 1)
    ]
    bridge.deliver(visit, {"presses": listed, "obeyed": {}, "kept": kept or {}})
    return rerun(app)


def submit(app, form, *texts):
    return send(app, (form, {"texts": dict(enumerate(texts))}))


def upload(app, key, content, name="table.csv"):
    return set_control(app, "file_uploader", key, (name, content, "text/plain"))


def value(app, name):
    return app.session_state["visit"].slots[name].value


def words(app):
    return " ".join(
        each.value for kind in ("markdown", "caption", "error") for each in app.get(kind)
    ).replace("\\", "")


def mounted(app, script):
    """The data of each part of the page that this script draws."""
    parts = [
        each.proto for each in app.get("bidi_component") if each.proto.component_name == f"amsel_{script}"
    ]
    return [json.loads(part.json) for part in parts]


def entry(app, text, button="Record", row=0):
    """The press that enters `text` beside a measurement that is asked for."""
    rows = next(form["rows"] for form in mounted(app, "form") if form["name"] == "entry")
    field = rows[row]["fields"][0]["id"]
    return "entry", {"button": button, "field": field, "texts": {field: text}}
