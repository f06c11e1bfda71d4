"""Gives back the memory of visitors who have gone, and of data that was dropped.

Left alone, Streamlit ends an expired session only when another visitor leaves, a state and its memo keep each other
alive until a full collection, and the allocator keeps what is freed. A full collection makes every visitor wait, so
there is one only for a reason.
"""

import asyncio
import gc
import threading
import traceback
from dataclasses import dataclass, field
from typing import Any

import psutil
from streamlit import runtime
from streamlit.runtime.state import SessionState

from amsel.ui import allocator
from amsel.ui.footprint import footprint

PAUSE = 3.0  # seconds between sweeps
LARGE = 50_000_000  # bytes, in ended sessions
GROWTH = 1.5  # of the process, since the last collection

_asking: set[threading.Thread] = set()


def collect_after_this_run() -> None:
    """For a page that has dropped data. Its run may refer to that until its thread ends."""
    _asking.add(threading.current_thread())


def _resident() -> int:
    return psutil.Process().memory_info().rss


@dataclass
class Sweeper:
    manager: Any  # of Streamlit's sessions
    sessions: set[Any] = field(default_factory=set)  # at the last sweep
    garbage: int = 0  # bytes in those that have ended since the last collection
    level: int = field(default_factory=_resident)  # after the last collection

    def sweep(self) -> None:
        self._end_sessions()
        asked = {thread for thread in _asking.copy() if not thread.is_alive()}
        worthwhile = LARGE if self.manager.num_active_sessions() else 0
        if asked or self.garbage > worthwhile or _resident() > GROWTH * self.level:
            _asking.difference_update(asked)
            _collect()
            self.garbage, self.level = 0, _resident()

    def _end_sessions(self) -> None:
        """Those whose grace after a lost connection is over."""
        self.manager._session_storage._cache.expire()
        before, self.sessions = self.sessions, {each.session for each in self.manager.list_sessions()}
        for session in before - self.sessions:
            self.garbage += footprint(session.session_state)
            session.shutdown()
            # Streamlit's main loop still refers to the last session that it served.
            session._session_state = SessionState()
            session._fragment_storage.clear()


def _collect() -> None:
    gc.collect()
    allocator.trim()


async def keep_sweeping() -> None:
    """Run it on the server's event loop, which owns the sessions."""
    allocator.keep_little()
    sweeper = Sweeper(runtime.get_instance()._session_mgr)
    while True:
        await asyncio.sleep(PAUSE)
        try:
            sweeper.sweep()
        except Exception:  # which would end the task without a word
            traceback.print_exc()
