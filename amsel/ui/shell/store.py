"""A page's state, and what the page can do with it: edit it, open another, undo, save and load."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from amsel._util import documents
from amsel._util.states import State
from amsel._util.words import counted
from amsel.ui.shell import keeping
from amsel.ui.shell.keeping import KEPT, Identity, Personal
from amsel.ui.shell.links import IN_BROWSER
from amsel.ui.shell.notices import Notice
from amsel.ui.shell.slot import Slot
from amsel.ui.shell.visit import Waiting, current

T = TypeVar("T", bound=State)

NEW_STUDY = "A new study has begun."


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

    def change(self, change: Callable[[T], T], replaces: bool = False, label: str | None = None) -> None:
        """An edit of this study. One that `replaces` its steps says so if typed values go with them. `label`
        defaults to the control's."""
        slot = self.slot
        held, before = self.held(slot.value), slot.about
        value = change(held)
        slot.error = None
        if value in (held, slot.value):
            return
        after = self.describe(value) if replaces else before
        dropped = before.typed - (after.typed if after else 0) if before else 0
        slot.record(value, label, Identity() if dropped > 0 and not after else None)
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
        self.slot.notice = Notice(said, "Begin a new study instead", begin_anew) if said else None

    def part(self, other: T, said: str, instead: T) -> None:
        """Begin an `other` study, after an edit that may have been meant to go on with this one `instead`."""
        identity = self.slot.identity
        self.open(lambda _: other, said=said)
        if notice := self.slot.notice:
            offer = "It is the same: keep my values"
            self.slot.notice = Notice(notice.words, offer, lambda: self.slot.record(instead, None, identity))

    def open(self, other: Callable[[T], T], label: str | None = None, said: str = NEW_STUDY) -> None:
        """Go on with another study. What was typed for this one stays with it, and the page says where."""
        slot = self.slot
        value, before = other(slot.value), slot.about
        slot.error = slot.notice = None
        if value != slot.value:
            slot.record(value, label, Identity())
            if before:
                slot.notice = Notice(f"{said} {_whereabouts(before)}".strip())

    def bookmark(self) -> Callable[[], None]:
        """A way back from another study to this one, as it is now."""
        value, identity = copy(self.value), self.slot.identity
        return lambda: self.slot.record(value, None, identity)

    def look(self, **fields: Any) -> None:
        """Show the same study in another way. There is nothing to undo."""
        self.slot.become(self.value.but(**fields))

    def undo(self) -> None:
        slot = self.slot
        if slot.history.past:
            change, slot.history = slot.history.past[-1], slot.history.undone()
            slot.travel(change.after, change.before, change.identities and change.identities[0])

    def redo(self) -> None:
        slot = self.slot
        if slot.history.future:
            change, slot.history = slot.history.future[-1], slot.history.redone()
            slot.travel(change.before, change.after, change.identities and change.identities[1])

    def save(self) -> bytes:
        """As a study file."""
        self.slot.filed = self.slot.digest
        return documents.dump(self.name, self.value)

    def load(self, data: bytes) -> None:
        """From a study file."""
        self.open(lambda _: self.read(data, "study file"), "opening the file", said="")
        self.slot.filed = self.slot.digest

    def reopen(self, document: str) -> None:
        """One of the browser's entries."""
        text = document.encode()
        self.slot.record(self.read(text, "kept study"), "opening the study", Identity(), text)

    def forget(self) -> None:
        """Drop the user's own data and the history that holds it."""
        visit = current()
        slot = visit.slots[self.name]
        if slot.about:
            visit.links.pop(self.name, None)
        # A copy, since after an Undo an example shares its memo with the user's study.
        visit.slots[self.name] = Slot(self, self.default() if slot.about else copy(slot.value))

    def describe(self, value: T) -> Personal | None:
        return self.personal(value) if self.personal else None

    def read(self, data: bytes, what: str) -> T:
        try:
            return checked(documents.load(self.name, self.cls, data))
        except ValueError as error:
            raise ValueError(f"This {what} cannot be opened. {error}") from None

    def _from_link(self, token: str | None) -> Slot[T]:
        if token is None or token == IN_BROWSER:
            return Slot(self, self.default(), awaited=bool(token or self.personal))
        if token in self.named:
            return Slot(self, self.named[token]())
        try:
            slot = Slot(self, checked(documents.unpack(self.name, self.cls, token)))
        except ValueError as error:
            message = f"This link cannot be opened, so here is the usual example. {error}"
            return Slot(self, self.default(), message)
        slot.recognise(documents.unpacked(token))
        return slot


def _whereabouts(study: Personal) -> str:
    return f"The earlier study, “{study.title}”, is under “{KEPT}” in the sidebar, and Undo returns to it."


def checked(value: T) -> T:
    value.check()
    return value
