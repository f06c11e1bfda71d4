"""A message's remedy names only what its reader has: a flag on the command line, and a field on a page."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_on_page: ContextVar[bool] = ContextVar("on_page", default=False)


def remedy(command: str, page: str) -> str:
    return page if _on_page.get() else command


@contextmanager
def on_page() -> Iterator[None]:
    """Messages that are made inside, in this thread, are for a page."""
    token = _on_page.set(True)
    try:
        yield
    finally:
        _on_page.reset(token)
