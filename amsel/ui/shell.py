"""What surrounds every page."""

from pathlib import Path

import streamlit as st

from amsel.ui import state

_HERE = Path(__file__).parent
_STYLE, _PRESENTER = ((_HERE / name).read_text(encoding="utf-8") for name in ("shell.css", "presenter.css"))


def frame(title: str) -> None:
    st.set_page_config(f"{title} · amsel", str(_HERE / "logo.svg"), layout="wide")
    st.logo(str(_HERE / "wordmark.svg"), size="large")
    state.arrive(title)
    st.html(f"<style>{_STYLE}{_PRESENTER * state.presenting()}</style>")


def footer() -> None:
    if state.presenting():
        with st.container(key="leave"):
            st.button("Leave presenter view", on_click=state.present, args=(False,), type="tertiary")
    else:
        hint = "Large type and no settings. PageDown steps and PageUp undoes."
        st.sidebar.button(
            "Presenter view",
            on_click=state.present,
            args=(True,),
            icon=":material/present_to_all:",
            type="tertiary",
            help=hint,
        )


def apologise(_: Exception) -> bool:
    """Shown in place of a traceback, which goes to the terminal."""
    st.error("amsel met an error, and its terminal has the details. Your study is unchanged: try Undo.")
    return True
