"""One browser tab's session: its pages' states, and the actions that wait to be carried out."""

import secrets
from collections import deque
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

Handler = Callable[[Any], object]  # takes what the browser sent with a press, and gives False to refuse it


class Waiting(Exception):
    """A page cannot be drawn until the browser has sent the study that it keeps."""


@dataclass(frozen=True)
class Action:
    """`label` is what Undo will call it. `number` counts the presses that the browser has queued."""

    label: str
    run: Callable[[], object]
    number: int | None = None


@dataclass
class Visit:
    """`links` holds the link's parameters for all pages. They are read once: later the browser's copy may lag."""

    links: dict[str, str]
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    page: str = ""
    playing: bool = False
    acted: bool = False  # whether the visitor has done anything but open a link
    slots: dict[str, Any] = field(default_factory=dict)  # by store
    controls: dict[str, Any] = field(default_factory=dict)  # by key
    memory: dict[str, Any] = field(default_factory=dict)  # what a page remembers beside its state

    inbox: deque[Action] = field(default_factory=deque)
    handlers: dict[tuple[str, str], tuple[str, Handler]] = field(default_factory=dict)  # by page and name
    doing: str = ""  # the label of the action under way
    received: int = 0  # the number of the last press posted
    done: int = 0  # and of the last one carried out
    refused: list[int] = field(default_factory=list)

    def post(self, label: str, run: Callable[[], object]) -> None:
        self.inbox.append(Action(label, run))

    def on(self, name: str, label: str, handler: Handler | None) -> None:
        """Say what a press of this name does on the present page. With None it does nothing."""
        self.handlers[self.page, name] = label, handler or (lambda _: False)

    def receive(self, number: int, page: str, name: str, detail: Any) -> None:
        """Post a press. The browser repeats each until it hears that it is done."""
        if number > self.received:
            self.received = number
            label, handler = self.handlers.get((page, name), ("", lambda _: False))
            self.inbox.append(Action(label, lambda: handler(detail), number))

    def carry_out(self) -> None:
        """Each action once, in order.

        Streamlit interrupts a run at any of its calls, even a look at the session. So an action makes none after it
        has changed something, and leaves the inbox only when it is over: an interrupted one starts again.
        """
        token = _acting.set(self)
        try:
            while self.inbox:
                action = self.inbox[0]
                self.doing = action.label
                try:
                    accepted = action.run() is not False
                except Waiting:
                    raise
                except Exception:
                    self._finish(action, accepted=False)
                    raise
                self._finish(action, accepted)
        finally:
            _acting.reset(token)

    def _finish(self, action: Action, accepted: bool) -> None:
        self.inbox.popleft()
        if action.number is not None:
            self.done = action.number
            if not accepted:
                self.refused.append(action.number)


_acting: ContextVar[Visit | None] = ContextVar("acting", default=None)


def current() -> Visit:
    if visit := _acting.get():
        return visit
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit(st.query_params.to_dict())
    return st.session_state["visit"]


def presenting() -> bool:
    return current().links.get("presenter") == "1"
