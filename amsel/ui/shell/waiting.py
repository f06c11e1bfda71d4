"""What a visitor sees of long work."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from amsel._util import progress
from amsel.ui.shell import prose

UNASKED = 3.0  # the seconds of processor time that opening a link may take


class Unasked(Exception):
    """A link needs long work, which the visitor has not asked for yet."""


@contextmanager
def progress_bar(key: str, asked: bool) -> Iterator[None]:
    """Shown if the work inside takes more than a moment. Drawing it is also where Streamlit ends the work of a closed
    tab. Long work that was not `asked` for raises Unasked."""
    due, limit = time.monotonic() + 0.7, None
    place, bar = st.empty(), None

    def listen(what: str, share: float) -> None:
        nonlocal due, limit, bar
        limit = limit or time.thread_time() + UNASKED
        if not asked and time.thread_time() > limit:
            raise Unasked
        if time.monotonic() > due:
            bar = bar or place.container(key=f"working-{key}").empty()
            bar.progress(share, prose.escaped(what))
            due = time.monotonic() + 0.25

    try:
        with progress.listening(listen):
            yield
    finally:
        if bar:
            bar.empty()
