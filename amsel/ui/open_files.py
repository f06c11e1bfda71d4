"""Room for a class within a small limit on open files, such as macOS's 256."""

import asyncio
import contextlib
import selectors
import sys


class _QuietLoop(asyncio.SelectorEventLoop):
    """Streamlit gives each session an event loop, which would hold three files. amsel's pages never run one."""

    def __init__(self) -> None:
        super().__init__(selectors.SelectSelector())

    def _make_self_pipe(self) -> None:
        self._csock = None

    def _close_self_pipe(self) -> None:
        pass


def make_room() -> None:
    """Call once the server's own event loop runs."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (max(soft, 8192 if hard < 0 else min(hard, 8192)), hard)
            )
        asyncio.new_event_loop = _QuietLoop
