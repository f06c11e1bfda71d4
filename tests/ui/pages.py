"""Run a page without a browser."""

from streamlit.testing.v1 import AppTest

from tests.support import ROOT


def _script(path):
    import runpy

    from amsel.ui import state

    state.arrive(path)
    runpy.run_path(path)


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


def press(app, label):
    next(button for button in app.button if button.label == label).click()
    return rerun(app)


def set_control(app, kind, key, value):
    getattr(app, kind)(key=key).set_value(value)
    return rerun(app)


def value(app, name):
    return app.session_state["slots"][name].value


def words(app):
    return " ".join(
        each.value for kind in ("markdown", "caption", "error") for each in app.get(kind)
    ).replace("\\", "")
