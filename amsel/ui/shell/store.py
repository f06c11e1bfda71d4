"""A page's state: one frozen value with a history, mirrored in the link and, if personal, in the browser."""

import secrets
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from amsel._util import documents
from amsel._util.states import State, Steppable
from amsel.ui.shell import keeping
from amsel.ui.shell.history import Change, History
from amsel.ui.shell.keeping import Order, Personal
from amsel.ui.shell.visit import Waiting, current

T = TypeVar("T", bound=State)

_IN_A_FILE = "file"  # stands in the link for a state that no link may hold
_NOT_HERE = "A link cannot hold your own data, and this browser keeps none. Load the study file to go on."


@dataclass
class Slot(Generic[T]):
    """A value, and what the visitor is doing with it."""

    store: "Store[T]"
    value: T
    error: str | None = None  # why the study that was asked for is not the one on show
    id: str = field(default_factory=secrets.token_hex)  # outlasts edits, but not the opening of another study
    cursor: int | None = None  # the step on show, if not the last
    history: History[T] = field(default_factory=History)
    awaited: bool = False  # whether the browser may keep a study that belongs here
    digest: str | None = None  # of the value, if it is personal
    filed: str | None = None  # the digest last saved to a study file, or loaded from one
    orders: list[Order] = field(default_factory=list)  # that the browser has not confirmed
    serial: int = 0  # of the last order


@dataclass(frozen=True)
class Store(Generic[T]):
    """`name` is the link's parameter and the document's kind.

    `named` holds short links. `looks` are the fields that say what is on show, which Undo leaves alone. `personal`
    describes a value that the browser should keep.
    """

    name: str
    cls: type[T]
    default: Callable[[], T]
    named: Mapping[str, Callable[[], T]] = field(default_factory=dict)
    looks: tuple[str, ...] = ()
    personal: Callable[[T], Personal | None] | None = None

    @property
    def slot(self) -> Slot[T]:
        visit = current()
        if self.name not in visit.slots:
            visit.slots[self.name] = self._from_link(visit.links.get(self.name))
        slot = visit.slots[self.name]
        if slot.awaited and visit.links.get(self.name) == _IN_A_FILE:
            raise Waiting
        return slot

    @property
    def value(self) -> T:
        return self.slot.value

    @property
    def version(self) -> str:
        """Tells the value from others, and is the same after a reload."""
        visit = current()
        return visit.slots[self.name].digest or keeping.digest(visit.links.get(self.name, self.name).encode())

    def change(
        self, change: Callable[[T], T], replaces: bool = False, label: str | None = None, opens: bool = False
    ) -> None:
        """A personal study that `change` `replaces` stays among the recent ones. `label` defaults to the control's."""
        slot = self.slot
        value = change(slot.value)
        if value != slot.value:
            made = Change(label or current().doing, slot.value, value, replaces, opens)
            slot.history = slot.history.then(made)
            if replaces or _steps(value) != _steps(slot.value):
                slot.cursor = None
            self._become(value, replaces, opens)
        slot.error = None

    def open(self, other: Callable[[T], T], label: str | None = None) -> None:
        """Go on with another study. What was typed for this one and not entered stays with this one."""
        self.change(other, replaces=True, label=label, opens=True)

    def set(self, **fields: Any) -> None:
        self.change(lambda value: value.but(**fields))

    def setter(self, name: str) -> Callable[[Any], object]:
        """For a control that sets one field."""
        return lambda new: self.set(**{name: new})

    def look(self, **fields: Any) -> None:
        """Show the same study in another way. There is nothing to undo."""
        self._become(self.value.but(**fields))

    def undo(self) -> None:
        slot = self.slot
        if slot.history.past:
            change, slot.history = slot.history.past[-1], slot.history.undone()
            self._travel(change.after, change.before, change)

    def redo(self) -> None:
        slot = self.slot
        if slot.history.future:
            change, slot.history = slot.history.future[-1], slot.history.redone()
            self._travel(change.before, change.after, change)

    def save(self) -> bytes:
        """As a study file."""
        self.slot.filed = self.slot.digest
        return documents.dump(self.name, self.value)

    def load(self, data: bytes) -> None:
        """From a study file."""
        self.open(lambda _: self._read(data, "study file"), "opening the file")
        self.slot.filed = self.slot.digest

    def reopen(self, document: str) -> None:
        """One of the browser's recent studies."""
        self.open(lambda _: self._read(document.encode(), "kept study"), "opening the study")

    def restore(self, document: str | None) -> None:
        """Take the browser's answer to `awaited`."""
        visit = current()
        slot = visit.slots[self.name]
        if not slot.awaited:
            return
        try:
            if document is not None:
                slot.value = self._read(document.encode(), "kept study")
                slot.id, slot.digest = secrets.token_hex(), keeping.digest(document.encode())
                visit.links[self.name] = self._token(slot.value)
            elif visit.links.pop(self.name, None):
                slot.error = _NOT_HERE
        except ValueError as error:
            slot.error = str(error)
        slot.awaited = False

    def forget(self) -> None:
        """Drop the user's own data and the history that holds it."""
        visit = current()
        slot = visit.slots[self.name]
        if slot.digest:
            visit.links.pop(self.name, None)
        visit.slots[self.name] = Slot(self, self.default() if slot.digest else slot.value, serial=slot.serial)

    def _travel(self, start: T, end: T, change: Change[T]) -> None:
        """Go to `end`, on show as the present value is, unless the change itself altered that."""
        kept = [name for name in self.looks if getattr(start, name) == getattr(end, name)]
        self.slot.cursor = None
        value = copy(end).sharing(self.value).but(**{name: getattr(self.value, name) for name in kept})
        self._become(value, change.replaces, change.opens)

    def _become(self, value: T, replaces: bool = False, opens: bool = False) -> None:
        slot, about = self.slot, self.personal and self.personal(value)
        document = documents.dump(self.name, value) if about else None
        if document or slot.digest:
            follows = (slot.digest,) if slot.digest and not replaces else ()
            slot.digest, slot.serial = keeping.digest(document) if document else None, slot.serial + 1
            order = Order(slot.serial, document.decode() if document else None, slot.digest, follows, about)
            slot.orders = keeping.queued(slot.orders, order)
        if opens:
            slot.id = secrets.token_hex()
        slot.value, slot.error, slot.awaited = value, None, False
        current().links[self.name] = self._token(value)

    def _token(self, value: T) -> str:
        return documents.pack(self.name, value) if value.linkable else _IN_A_FILE

    def _read(self, data: bytes, what: str) -> T:
        try:
            return checked(documents.load(self.name, self.cls, data))
        except ValueError as error:
            raise ValueError(f"This {what} cannot be opened. {error}") from None

    def _from_link(self, token: str | None) -> Slot[T]:
        if token is None or (token == _IN_A_FILE and self.personal):
            return Slot(self, self.default(), awaited=self.personal is not None)
        if token in self.named:
            return Slot(self, self.named[token]())
        try:
            value = checked(documents.unpack(self.name, self.cls, token))
        except ValueError as error:
            message = f"This link cannot be opened, so here is the usual example. {error}"
            return Slot(self, self.default(), message)
        personal = self.personal and self.personal(value)
        return Slot(
            self, value, digest=keeping.digest(documents.dump(self.name, value)) if personal else None
        )


def checked(value: T) -> T:
    value.check()
    return value


def _steps(value: State) -> int:
    return value.count if isinstance(value, Steppable) else 0
