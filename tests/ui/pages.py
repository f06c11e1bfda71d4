"""Run a page without a browser."""

import base64
import json
import re
from types import SimpleNamespace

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
    """Of the step bar, or of Streamlit's."""
    in_bar = [SimpleNamespace(**each) for bar in mounted(app, "bar") for each in bar["buttons"]]
    return next(each for each in [*in_bar, *app.button] if each.label.replace("\\", "") == label)


def press(app, label):
    found = button(app, label)
    return send(app, found.name if isinstance(found, SimpleNamespace) else found.key)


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
    message = {"presses": listed, "obeyed": 0, "kept": kept or {}, "settled": visit.done, "first": False}
    bridge.deliver(visit, message)
    return rerun(app)


def rows(app, form):
    return next(each["rows"] for each in mounted(app, "form") if each["key"].endswith(f" {form}"))


def submit(app, form, *texts, button=0):
    """Types into a form's first row, and presses one of its buttons."""
    return send(app, (rows(app, form)[0]["buttons"][button]["name"], list(map(str, texts))))


def upload(app, key, content, name="table.csv"):
    return set_control(app, "file_uploader", key, (name, content, "text/plain"))


def download(app, label):
    """The file's content and its name."""
    (answer,) = mounted(send(app, f"download {label}"), "bridge")[0]["answers"].values()
    return base64.b64decode(answer["file"]["base64"]), answer["file"]["name"]


def value(app, name):
    return app.session_state["visit"].slots[name].value


def words(app):
    """On the page, with the reasons for the last presses' refusals."""
    (report,) = mounted(app, "bridge")
    said = [each.value for kind in ("markdown", "caption", "error") for each in app.get(kind)]
    for sentence in mounted(app, "sentence"):
        before, after = ("".join(text for text, _ in sentence[part]) for part in ("before", "after"))
        said += [before, sentence["bold"], after]
    said += [notice["words"] for notice in mounted(app, "notice")]
    said += [answer.get("refusal", "") for answer in report["answers"].values()] + (report["refusal"] or [])[
        1:
    ]
    return re.sub(r"\[([^]]+)]\(#term\)", r"\1", " ".join(said)).replace("\\", "").replace("\u2060", "")


def parts(app):
    """The data of each part of the page that a script draws, by the script and the key."""
    found = [(each.proto.component_name, json.loads(each.proto.bytes)) for each in app.get("bidi_component")]
    return {(name.removeprefix("amsel_"), part["key"]): part["data"] for name, part in found}


def mounted(app, script):
    return [data for (name, _), data in parts(app).items() if name == script]


def charts(app):
    """The figures, by their keys."""
    return {key: data["figure"] for (script, key), data in parts(app).items() if script == "chart"}


def entry(app, text, row=0):
    """The press that enters `text` beside a measurement that is asked for. None says that it cannot be made."""
    id = mounted(app, "measurements")[0]["requests"][row]["id"]
    return "no-entry" if text is None else "entry", {"id": id, "text": text or ""}
