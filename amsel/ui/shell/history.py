"""Undo and Redo, as moves along a list of frozen values."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from amsel._util.states import State
from amsel.ui.shell.keeping import Identity

T = TypeVar("T", bound=State)

MOST_CHANGES = 300


@dataclass(frozen=True)
class Change(Generic[T]):
    """A change that opens another study has the `identities` of the one before and the one after."""

    label: str
    before: T
    after: T
    identities: tuple[Identity, Identity] | None = None


@dataclass(frozen=True)
class History(Generic[T]):
    """The last of `past` is the next to undo, and the last of `future` the next to redo."""

    past: tuple[Change[T], ...] = ()
    future: tuple[Change[T], ...] = ()

    def then(self, change: Change[T]) -> "History[T]":
        return History((*self.past, _bare(change))[-MOST_CHANGES:])

    def preceded_by(self, change: Change[T]) -> "History[T]":
        """With a change that was made before the history began."""
        return History((_bare(change), *self.past), self.future)

    def undone(self) -> "History[T]":
        return History(self.past[:-1], (*self.future, self.past[-1]))

    def redone(self) -> "History[T]":
        return History((*self.past, self.future[-1]), self.future[:-1])


def _bare(change: Change[T]) -> Change[T]:
    """Without the fitted models that its values have cached, which can be large."""
    return replace(change, before=copy(change.before), after=copy(change.after))
