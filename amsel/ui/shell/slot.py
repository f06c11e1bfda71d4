"""A visitor's value of one page's state. Each change goes to its history, the link and, if personal, the browser."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from amsel._util import documents
from amsel._util.states import State
from amsel.ui.shell import keeping
from amsel.ui.shell.history import Change, History
from amsel.ui.shell.keeping import KEPT, Identity, Order, Personal
from amsel.ui.shell.links import IN_BROWSER
from amsel.ui.shell.notices import Notice
from amsel.ui.shell.visit import current

T = TypeVar("T", bound=State)

_NOT_HERE = (
    "A link cannot hold your own data or a long study, and this browser keeps none. Load the study file."
)
_MERGED = "Another tab has changed this study too. Both tabs' changes now count."
_PARTED = (
    f"Another tab has changed this study in a way that does not fit this one. Its version is under “{KEPT}”."
)


class Owner(Protocol[T]):
    """What a slot needs of its `Store`."""

    @property
    def name(self) -> str: ...

    @property
    def looks(self) -> tuple[str, ...]: ...

    @property
    def version(self) -> str: ...

    @property
    def merged(self) -> Callable[[T, T, T], T]: ...

    def describe(self, value: T) -> Personal | None: ...

    def read(self, data: bytes, what: str) -> T: ...


@dataclass
class Slot(Generic[T]):
    """A value, and what the visitor is doing with it."""

    store: Owner[T]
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

    def record(
        self, value: T, label: str | None = None, other: Identity | None = None, document: bytes | None = None
    ) -> None:
        """Make a change that can be undone. With the identity of an `other` study, it opens that one."""
        change = Change(
            label or current().doing, self.value, value, (self.identity, other) if other else None
        )
        self.become(value, other, document)
        self.history = self.history.then(change)
        if other or change.is_step:
            self.cursor = None

    def travel(self, start: T, end: T, identity: Identity | None) -> None:
        """Go to `end`, on show as the present value is, unless the change itself altered that."""
        looks = [name for name in self.store.looks if getattr(start, name) == getattr(end, name)]
        self.cursor = None
        self.become(copy(end).sharing(self.value).but(**{n: getattr(self.value, n) for n in looks}), identity)

    def become(self, value: T, identity: Identity | None = None, document: bytes | None = None) -> None:
        """A value that came from a `document` keeps that text, by whose digest the browser knows it."""
        about = self.store.describe(value)
        document = document or (documents.dump(self.store.name, value) if about or value.linkable else b"")
        if len(document) > documents.MAX_BYTES:
            raise ValueError("This study would be too large to keep or to save. Keep fewer rows or columns.")
        self.value, self.about, self.identity = value, about, identity or self.identity
        self.error, self.notice, self.awaited = None, None, False
        if about:
            self.keep(document)
        elif self.digest:
            self.digest = None
            current().outbox.add(Order(self.store.name))
        self._link(document)

    def keep(self, document: bytes) -> None:
        """Have the browser keep the value, whose `document` this is."""
        earlier = self.identity.versions
        self._know_as(document)
        current().outbox.add(Order(self.store.name, document, self.digest, earlier, self.about))

    def recognise(self, document: bytes) -> None:
        """The value came from a link. If it is personal, the browser may have an entry for it."""
        self.about = self.store.describe(self.value)
        if self.about:
            self._know_as(document)
            current().outbox.add(Order(self.store.name, None, self.digest, self.identity.versions))

    def restore(self, document: bytes | None) -> None:
        """Take the browser's answer to `awaited`."""
        if not self.awaited:
            return
        try:
            if document is not None:
                self.value, self.identity = self.store.read(document, "kept study"), Identity()
                self.about = self.store.describe(self.value)
                self._know_as(document)
                self._link(document)
            elif current().links.pop(self.store.name, None):
                self.error = _NOT_HERE
        except ValueError as error:
            self.error = str(error)
        self.awaited = False

    def merge(self, document: bytes, base: str) -> None:
        """The browser has refused an order: since the version with the digest `base`, another tab has changed the
        study to `document`."""
        outbox, digest = current().outbox, keeping.digest(document)
        order = outbox.following(base)
        if not order or digest in order.follows:  # the browser has asked twice
            return
        try:
            if order.digest != self.digest:
                raise ValueError("This tab has gone on to another study.")
            theirs = self.store.read(document, "kept study")
            value = self.store.merged(self.value, theirs, order.follows[base]).sharing(self.value)
            value.check()
        except ValueError:
            outbox.detach(order)
            self.notice = Notice(_PARTED)
            return
        outbox.orders.remove(order)
        self.identity.versions = {**order.follows, digest: theirs}
        # As if this tab had caught up, and then made its last change.
        last = self.history.past[-1].label if self.history.past else "this tab's change"
        history = History[T](sealed=True)
        self.history = history if value == theirs else history.then(Change(last, theirs, value))
        self.become(value)
        self.cursor, self.notice = None, Notice(_MERGED)

    def _know_as(self, document: bytes) -> None:
        self.digest = keeping.digest(document)
        self.identity.versions = {self.digest: copy(self.value)}

    def _link(self, document: bytes) -> None:
        current().links[self.store.name] = documents.packed(document) if self.value.linkable else IN_BROWSER
