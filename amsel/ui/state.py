"""A page's state: one frozen value, kept in the visitor's session and mirrored in the link."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import streamlit as st

from amsel import documents
from amsel.ui import text

T = TypeVar("T")

_IN_A_FILE = "file"  # stands in the link for a state that holds an upload


@dataclass
class Slot(Generic[T]):
    """A value, and what the visitor is doing with it."""

    value: T
    error: str | None = None
    cursor: int | None = None  # the step on show, if not the last
    replaced: T | None = None  # what the last change that lost something replaced
    just_replaced: bool = False


@dataclass(frozen=True)
class Store(Generic[T]):
    """`name` is the link's parameter and the document's kind.

    A value may have `check()`, called on one from outside, and `linkable`, false to keep it out of the link.
    """

    name: str
    cls: type[T]
    default: Callable[[], T]
    named: Mapping[str, Callable[[], T]] = field(default_factory=dict)  # short links

    @property
    def slot(self) -> Slot[T]:
        slots = st.session_state.setdefault("slots", {})
        if self.name not in slots:
            slots[self.name] = self._from_link()
        return slots[self.name]

    @property
    def value(self) -> T:
        return self.slot.value

    def change(self, change: Callable[[T], T], loses: bool = False) -> bool:
        """Apply `change`, or note its ValueError and leave the value alone. If it `loses` something, the
        old value can be brought back."""
        slot = self.slot
        try:
            value = change(slot.value)
        except ValueError as error:
            slot.error = str(error)
            return False
        if loses and (slot.replaced is None or _work(slot.value) >= _work(slot.replaced)):
            slot.replaced, slot.just_replaced = slot.value, True
        elif not loses:
            slot.just_replaced = False
        if loses or getattr(value, "count", 0) != getattr(slot.value, "count", 0):
            slot.cursor = None
        slot.value, slot.error = value, None
        _links()[self.name] = documents.pack(self.name, value) if _linkable(value) else _IN_A_FILE
        _publish()
        return True

    def set(self: "Store[Any]", **fields: Any) -> None:
        """By the value's `but`, which keeps whatever work still holds."""
        self.change(lambda value: value.but(**fields))

    def setter(self, name: str) -> Callable[[Any], object]:
        """For a control that sets one field."""
        return lambda new: self.set(**{name: new})

    def bring_back(self) -> None:
        slot = self.slot
        old, slot.replaced = slot.replaced, None
        if old is not None:
            self.change(lambda _: old, loses=_work(slot.value) > 0)
            slot.cursor, slot.just_replaced = None, False

    def read(self, data: bytes) -> T:
        try:
            return _checked(documents.load(self.name, self.cls, data))
        except ValueError as error:
            raise ValueError(f"This study file cannot be opened. {error}") from None

    def load(self, data: bytes) -> None:
        self.change(lambda _: self.read(data), loses=True)

    def show_error(self) -> None:
        # Always a container, so that what follows keeps its place in the page and is not mounted again.
        with st.container(key=f"{self.name}-error"):
            if self.slot.error:
                st.error(text.markdown(self.slot.error))

    def _from_link(self) -> Slot[T]:
        token = _links().get(self.name)
        if token is None:
            return Slot(self.default())
        if token in self.named:
            return Slot(self.named[token]())
        if token == _IN_A_FILE:
            return Slot(self.default(), "A link cannot hold your own data. Load the study file to go on.")
        try:
            return Slot(_checked(documents.unpack(self.name, self.cls, token)))
        except ValueError as error:
            return Slot(self.default(), f"This link cannot be opened, so here is the usual example. {error}")


def arrive(page: str) -> None:
    """Call before each run of a page. Streamlit clears the link on a page switch; this restores it."""
    if st.session_state.get("page") != page:
        st.session_state.update(page=page, playing=False)
    _publish()


def presenting() -> bool:
    return _links().get("presenter") == "1"


def present(on: bool) -> None:
    _links().pop("presenter", None)
    _links().update({"presenter": "1"} if on else {})
    _publish()


def _links() -> dict[str, str]:
    """The link's parameters, for all pages. They are read once: later the browser's copy may lag behind."""
    if "links" not in st.session_state:
        st.session_state["links"] = st.query_params.to_dict()
    return st.session_state["links"]


def _publish() -> None:
    if st.query_params.to_dict() != _links():
        st.query_params.from_dict(_links())


def _work(value: object) -> int:
    """How much would be lost with it: typed values, steps, an upload, or nothing."""
    return (
        3 if getattr(value, "entries", ()) else 2 if getattr(value, "count", 1) else int(not _linkable(value))
    )


def _linkable(value: object) -> bool:
    return getattr(value, "linkable", True)


def _checked(value: T) -> T:
    getattr(value, "check", lambda: None)()
    return value
