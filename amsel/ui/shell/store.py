"""A page's state: one frozen value with a history, mirrored in the link and, if personal, in the browser."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from amsel._util import documents
from amsel._util.states import State
from amsel._util.words import counted
from amsel.ui.shell import keeping
from amsel.ui.shell.history import Change, History
from amsel.ui.shell.keeping import KEPT, Identity, Order, Personal
from amsel.ui.shell.links import IN_BROWSER
from amsel.ui.shell.notices import Notice
from amsel.ui.shell.visit import Waiting, current

T = TypeVar("T", bound=State)

NEW_STUDY = "A new study has begun."

_NOT_HERE = (
    "A link cannot hold your own data or a long study, and this browser keeps none. Load the study file."
)
_MERGED = "Another tab has changed this study too. It now holds the work of both."
_PARTED = (
    f"Another tab has changed this study in a way that does not fit this one. Its version is under “{KEPT}”."
)


@dataclass
class Slot(Generic[T]):
    """A value, and what the visitor is doing with it."""

    store: "Store[T]"
    value: T
    error: str | None = None  # why the study that was asked for is not the one on show
    notice: Notice | None = None  # about the last change
    identity: Identity = field(default_factory=Identity)
    cursor: int | None = None  # the step on show, if not the last
    history: History[T] = field(default_factory=History)
    awaited: bool = False  # whether the browser may keep a study that belongs here
    about: Personal | None = None  # the value, if it is personal
    digest: str | None = None  # of the value, if the browser keeps it
    filed: str | None = None  # the digest last saved to a study file, or loaded from one


def _cannot_merge(ours: T, theirs: T, base: T) -> T:
    raise ValueError("Its versions cannot be merged.")


@dataclass(frozen=True)
class Store(Generic[T]):
    """`name` is the link's parameter and the document's kind.

    `named` holds short links. `looks` are the fields that say what is on show, which Undo leaves alone. `personal`
    describes a value that the browser should keep. `merged` joins this tab's value with another's, given the one that
    both came from, or raises a ValueError. `held` fixes what is on show and must outlast an edit.
    """

    name: str
    cls: type[T]
    default: Callable[[], T]
    named: Mapping[str, Callable[[], T]] = field(default_factory=dict)
    looks: tuple[str, ...] = ()
    personal: Callable[[T], Personal | None] | None = None
    merged: Callable[[T, T, T], T] = _cannot_merge
    held: Callable[[T], T] = lambda value: value

    @property
    def slot(self) -> Slot[T]:
        visit = current()
        if self.name not in visit.slots:
            visit.slots[self.name] = self._from_link(visit.links.get(self.name))
        slot = visit.slots[self.name]
        if slot.awaited and visit.links.get(self.name) == IN_BROWSER:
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

    # Edits

    def change(self, change: Callable[[T], T], replaces: bool = False, label: str | None = None) -> None:
        """An edit of this study. One that `replaces` its steps says so if typed values go with them. `label`
        defaults to the control's."""
        slot = self.slot
        held, before = self.held(slot.value), slot.about
        value = change(held)
        slot.error = None
        if value in (held, slot.value):
            return
        after = self._about(value) if replaces else before
        dropped = before.typed - (after.typed if after else 0) if before else 0
        self._record(value, label, Identity() if dropped > 0 and not after else None)
        if replaces:
            slot.cursor = None
        if before and dropped > 0:
            way_back = "Undo brings it all back." if after else _whereabouts(before)
            slot.notice = Notice(f"That dropped {counted(dropped, 'typed value')}. {way_back}")

    def set(self, **fields: Any) -> None:
        self.change(lambda value: value.but(**fields))

    def setter(self, name: str) -> Callable[[Any], object]:
        """For a control that sets one field."""
        return lambda new: self.set(**{name: new})

    def carry(self, value: T, said: str, instead: Callable[[], T]) -> None:
        """Go on with this study as `value`, after an edit that may have been meant to begin another `instead`."""
        before = copy(self.value)

        def begin_anew() -> None:
            other = instead()
            self.change(lambda _: before)
            self.open(lambda _: other)

        self.change(lambda _: value)
        self.slot.notice = Notice(said, begin_anew) if said else None

    def open(self, other: Callable[[T], T], label: str | None = None, said: str | None = NEW_STUDY) -> None:
        """Go on with another study. What was typed for this one stays with this one, and unless `said` is None, the
        page says where that is."""
        slot = self.slot
        value, before = other(slot.value), slot.about
        slot.error = slot.notice = None
        if value != slot.value:
            self._record(value, label, Identity())
            slot.notice = (
                Notice(f"{said} {_whereabouts(before)}".strip()) if before and said is not None else None
            )

    def bookmark(self) -> Callable[[], None]:
        """A way back from another study to this one, as it is now."""
        value, identity = copy(self.value), self.slot.identity
        return lambda: self._record(value, None, identity)

    def look(self, **fields: Any) -> None:
        """Show the same study in another way. There is nothing to undo."""
        self._become(self.value.but(**fields))

    def undo(self) -> None:
        slot = self.slot
        if slot.history.past:
            change, slot.history = slot.history.past[-1], slot.history.undone()
            self._travel(change.after, change.before, change.identities and change.identities[0])

    def redo(self) -> None:
        slot = self.slot
        if slot.history.future:
            change, slot.history = slot.history.future[-1], slot.history.redone()
            self._travel(change.before, change.after, change.identities and change.identities[1])

    # Study files

    def save(self) -> bytes:
        self.slot.filed = self.slot.digest
        return documents.dump(self.name, self.value)

    def load(self, data: bytes) -> None:
        self.open(lambda _: self._read(data, "study file"), "opening the file", said="")
        self.slot.filed = self.slot.digest

    # The browser's entries

    def keep(self, document: bytes) -> None:
        """Have the browser keep the present value, whose `document` this is."""
        slot = current().slots[self.name]
        slot.digest = keeping.digest(document)
        current().outbox.add(Order(self.name, document, slot.digest, slot.identity.versions, slot.about))
        slot.identity.versions = {slot.digest: copy(slot.value)}

    def reopen(self, document: str) -> None:
        """One of the browser's entries."""
        value = self._read(document.encode(), "kept study")
        self._record(value, "opening the study", Identity(), document.encode())

    def restore(self, document: str | None) -> None:
        """Take the browser's answer to `awaited`."""
        visit = current()
        slot = visit.slots[self.name]
        if not slot.awaited:
            return
        try:
            if document is not None:
                text = document.encode()
                value = self._read(text, "kept study")
                visit.slots[self.name], visit.links[self.name] = (
                    self._kept_as(value, text),
                    _token(value, text),
                )
            elif visit.links.pop(self.name, None):
                slot.error = _NOT_HERE
        except ValueError as error:
            slot.error = str(error)
        slot.awaited = False

    def merge(self, document: str, base: str) -> None:
        """The browser has refused an order: since the version with the digest `base`, another tab has changed the
        study to `document`."""
        visit, digest = current(), keeping.digest(document.encode())
        slot, order = visit.slots[self.name], visit.outbox.following(base)
        if not order or digest in order.follows:
            return
        try:
            if order.digest != slot.digest:
                raise ValueError("This tab has gone on to another study.")
            theirs = self._read(document.encode(), "kept study")
            value = checked(self.merged(slot.value, theirs, order.follows[base])).sharing(slot.value)
        except ValueError:
            visit.outbox.detach(order)
            slot.notice = Notice(_PARTED)
            return
        visit.outbox.orders.remove(order)
        slot.identity.versions = {**order.follows, digest: theirs}
        # As if this tab had caught up, and then made its last change.
        last = slot.history.past[-1].label if slot.history.past else "this tab's change"
        slot.history = History() if value == theirs else History[T]().then(Change(last, theirs, value))
        self._become(value)
        slot.cursor, slot.notice = None, Notice(_MERGED)

    def forget(self) -> None:
        """Drop the user's own data and the history that holds it."""
        visit = current()
        slot = visit.slots[self.name]
        if slot.about:
            visit.links.pop(self.name, None)
        visit.slots[self.name] = Slot(self, self.default() if slot.about else slot.value)
        visit.outbox.orders.clear()

    def _record(
        self, value: T, label: str | None, other: Identity | None = None, document: bytes | None = None
    ) -> None:
        """Make a change that can be undone. With the identity of an `other` study, it opens that one."""
        slot = self.slot
        identities = (slot.identity, other) if other else None
        change = Change(label or current().doing, slot.value, value, identities)
        self._become(value, other, document)
        slot.history = slot.history.then(change)
        if other or change.is_step:
            slot.cursor = None

    def _travel(self, start: T, end: T, identity: Identity | None) -> None:
        """Go to `end`, on show as the present value is, unless the change itself altered that."""
        kept = [name for name in self.looks if getattr(start, name) == getattr(end, name)]
        self.slot.cursor = None
        value = copy(end).sharing(self.value).but(**{name: getattr(self.value, name) for name in kept})
        self._become(value, identity)

    def _become(self, value: T, identity: Identity | None = None, document: bytes | None = None) -> None:
        slot, about = self.slot, self._about(value)
        document = document or (documents.dump(self.name, value) if about or value.linkable else b"")
        if len(document) > documents.MAX_BYTES:
            raise ValueError("This study would be too large to keep or to save. Keep fewer rows or columns.")
        slot.value, slot.about, slot.identity = value, about, identity or slot.identity
        slot.error, slot.notice, slot.awaited = None, None, False
        if about:
            self.keep(document)
        elif slot.digest:
            slot.digest = None
            current().outbox.add(Order(self.name))
        current().links[self.name] = _token(value, document)

    def _about(self, value: T) -> Personal | None:
        return self.personal(value) if self.personal else None

    def _read(self, data: bytes, what: str) -> T:
        try:
            return checked(documents.load(self.name, self.cls, data))
        except ValueError as error:
            raise ValueError(f"This {what} cannot be opened. {error}") from None

    def _kept_as(self, value: T, document: bytes) -> Slot[T]:
        digest = keeping.digest(document)
        return Slot(
            self,
            value,
            identity=Identity(versions={digest: copy(value)}),
            about=self._about(value),
            digest=digest,
        )

    def _from_link(self, token: str | None) -> Slot[T]:
        if token is None or token == IN_BROWSER:
            return Slot(self, self.default(), awaited=bool(token or self.personal))
        if token in self.named:
            return Slot(self, self.named[token]())
        try:
            value = checked(documents.unpack(self.name, self.cls, token))
        except ValueError as error:
            message = f"This link cannot be opened, so here is the usual example. {error}"
            return Slot(self, self.default(), message)
        if not self._about(value):
            return Slot(self, value)
        slot = self._kept_as(value, documents.unpacked(token))
        current().outbox.add(Order(self.name, None, slot.digest, slot.identity.versions))
        return slot


def _token(value: State, document: bytes) -> str:
    return documents.packed(document) if value.linkable else IN_BROWSER


def _whereabouts(study: Personal) -> str:
    return f"The earlier study, “{study.title}”, is under “{KEPT}” in the sidebar, and Undo returns to it."


def checked(value: T) -> T:
    value.check()
    return value
