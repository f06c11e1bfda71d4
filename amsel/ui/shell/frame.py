"""What surrounds every page."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from amsel.ui.shell import bridge, controls
from amsel.ui.shell.visit import Waiting, current, presenting

_HERE = Path(__file__).parent
_STYLE, _FORMS, _PRESENTER = (
    (_HERE / f"{name}.css").read_text(encoding="utf-8") for name in ("shell", "forms", "presenter")
)


def run(title: str, page: Callable[[], object], settings: bool = True) -> None:
    """Carry out the visitor's actions, then draw `page`. Without `settings` it has no sidebar."""
    st.set_page_config(f"{title} · amsel", str(_HERE / "logo.svg"), layout="wide")
    st.logo(str(_HERE / "wordmark.svg"), size="large")
    visit, hidden = current(), st.container(key="hidden")
    if visit.page != title:
        visit.page, visit.playing = title, False
    try:
        visit.acted = visit.acted or any(action.label for action in visit.inbox)
        with controls.working(visit.acted or not visit.links):
            visit.carry_out()
            _style()
            page()
        if settings or presenting():
            _presenter_switch()
    except Waiting:
        _style()
        st.markdown("Opening the study that this browser keeps…")
    except controls.Unasked:
        st.markdown("This link takes a while to compute.")
        controls.button("Compute it", "compute", lambda: None, type="primary")
    except Exception:
        with hidden:
            bridge.report(visit)
        raise
    with hidden:
        bridge.report(visit)


def apologise(_: Exception) -> bool:
    """Shown in place of a traceback, which goes to the terminal."""
    st.error("amsel met an error, and its terminal has the details. Your study is unchanged: try Undo.")
    return True


def _style() -> None:
    st.html(f"<style>{_STYLE}{_FORMS}{_PRESENTER if presenting() else ''}</style>")


def _presenter_switch() -> None:
    links = current().links
    if presenting():
        controls.button(
            "Leave presenter view", "leave", lambda: links.pop("presenter", None), type="tertiary"
        )
        return
    with st.sidebar:
        controls.button(
            "Presenter view",
            "present",
            lambda: links.update(presenter="1"),
            icon=":material/present_to_all:",
            type="tertiary",
            help="Large type and no settings. PageDown steps and PageUp undoes.",
        )
