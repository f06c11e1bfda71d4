"""What surrounds every page."""

from pathlib import Path

import streamlit as st

from amsel.ui import state

_HERE = Path(__file__).parent
_STYLE = f"<style>{(_HERE / 'shell.css').read_text(encoding='utf-8')}</style>"


def frame(title: str) -> None:
    st.set_page_config(f"{title} · amsel", str(_HERE / "logo.svg"), layout="wide")
    st.logo(str(_HERE / "wordmark.svg"), size="large")
    st.html(_STYLE)
    state.arrive(title)


def apologise(_: Exception) -> bool:
    """Shown in place of a traceback, which goes to the terminal."""
    st.error("amsel met an error, and its terminal has the details. Your study is unchanged: try Undo.")
    return True
