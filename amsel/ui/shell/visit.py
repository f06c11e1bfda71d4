"""One browser tab's session: its pages' states, and the actions that wait to be carried out."""

import secrets
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from amsel.ui.shell.keeping import Outbox

Handler = Callable[[Any], object]  # takes what the browser sent with a press; a download's gives a File


class Waiting(Exception):
    """A page cannot be drawn until the browser has sent the study that it keeps."""


@dataclass(frozen=True)
class File:
    name: str
    content: bytes


@dataclass(frozen=True)
class Press:
    """From the browser's queue, which numbers them. `after` is the number of an earlier press whose answer the user
    had not seen: if that one or any since was refused, so is this one."""

    number: int
    page: str
    name: str
    detail: Any = None
    after: int | None = None


@dataclass(frozen=True)
class Action:
    """`label` is what Undo will call it. A refusal is shown `beside` the element with that key; a form shows its own.
    An action that `only_steps` changes the steps taken or on show, and no setting."""

    label: str
    handler: Handler
    beside: str | None = None
    only_steps: bool = False
    press: Press | None = None


@dataclass
class Visit:
    """`links` holds the link's parameters for all pages. They are read once: later the browser's copy may lag."""

    links: dict[str, str]
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    page: str = ""
    store: str | None = None  # the name of the present page's
    going_to: str | None = None  # the file of a page that an action leads to
    playing: bool = False
    acted: bool = False  # whether the visitor has done anything but open a link
    slots: dict[str, Any] = field(default_factory=dict)  # by store
    outbox: Outbox = field(default_factory=Outbox)
    controls: dict[str, Any] = field(default_factory=dict)  # by key
    memory: dict[str, Any] = field(default_factory=dict)  # what a page remembers beside its state

    live: list[Callable[[Any], object]] = field(
        default_factory=list
    )  # what draws the parts that a step changes
    redraws_all: bool = False  # whether a step may change more of the page than those
    updates: list[dict[str, Any]] | None = None  # their data, while it is being collected
    updated: int = 0  # how often it has been

    actions: dict[tuple[str, str], Action] = field(default_factory=dict)  # of presses, by page and name
    moves: list[Action] = field(default_factory=list)  # of Streamlit's widgets, not yet in the inbox
    inbox: deque[Action] = field(default_factory=deque)
    doing: str = ""  # the label of the action under way
    received: int = 0  # the number of the last press posted
    done: int = 0  # of the last one carried out
    last_refused: int = 0  # and of the last one refused
    answers: dict[int, str | File] = field(default_factory=dict)  # reasons and files, by the press's number
    refusal: tuple[str, str] | None = None  # the latest: the key that it stands beside, and the reason

    def on(
        self, name: str, label: str, handler: Handler, beside: str | None = None, only_steps: bool = False
    ) -> None:
        """Say what a press of this name does on the present page."""
        self.actions[self.page, name] = Action(label, handler, beside, only_steps)

    def post(self, label: str, run: Callable[[], object], beside: str) -> None:
        """For a widget's callback."""
        self.moves.append(Action(label, lambda _: run(), beside))

    def take_moves(self) -> None:
        self.inbox.extend(self.moves)
        self.moves.clear()

    def receive(self, press: Press) -> None:
        """The browser repeats each press until it hears that it is done."""
        if press.number > self.received:
            self.received = press.number
            action = self.actions.get((press.page, press.name), Action("", _unknown))
            self.inbox.append(replace(action, press=press))

    @contextmanager
    def attended(self) -> Iterator[None]:
        """Inside, `current` needs no look at the session, which is slow, and where Streamlit may interrupt a run."""
        token = _attended.set(self)
        try:
            yield
        finally:
            _attended.reset(token)

    def carry_out(self) -> None:
        """Each action once, in order. Call it while `attended`.

        Streamlit interrupts a run at any of its calls. So an action makes none after it has changed something, and
        leaves the inbox only when it is over: an interrupted one starts again.
        """
        if self.refusal and any(not each.only_steps or each.beside == self.refusal[0] for each in self.inbox):
            self.refusal = None
        while self.inbox:
            try:
                result = self._run(self.inbox[0])
            except Waiting:
                raise
            except ValueError as error:
                self._finish(str(error))
            except Exception:
                self._finish("amsel could not do this.")
                raise
            else:
                self._finish(result if isinstance(result, File) else None)

    def _run(self, action: Action) -> object:
        press, self.doing = action.press, action.label
        if press and press.after and press.after <= self.last_refused:
            raise ValueError("It was typed after something that was refused.")
        return action.handler(press.detail if press else None)

    def _finish(self, answer: str | File | None) -> None:
        action = self.inbox.popleft()
        if action.beside and isinstance(answer, str):
            self.refusal = action.beside, answer
        if action.press:
            self.done = action.press.number
            if answer is not None:
                self.answers[self.done] = answer
            if isinstance(answer, str):
                self.last_refused = self.done


def _unknown(_: object) -> None:
    """After a restart of the server, a press can name a control that the new session has not drawn."""
    raise ValueError("The page was not ready for this. Try again.")


_attended: ContextVar[Visit | None] = ContextVar("attended", default=None)


def current() -> Visit:
    if visit := _attended.get():
        return visit
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit(st.query_params.to_dict())
    return st.session_state["visit"]


def presenting() -> bool:
    return current().links.get("presenter") == "1"
