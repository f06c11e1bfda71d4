"""Undo and Redo, as moves along a list of frozen values."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from amsel._util.states import State, Steppable
from amsel.ui.footprint import footprint
from amsel.ui.shell.keeping import Identity

T = TypeVar("T", bound=State)

MOST_CHANGES = 300
MOST_BYTES = 100_000_000  # that only the changes before the latest hold


@dataclass(frozen=True)
class Change(Generic[T]):
    """A change that opens another study has the `identities` of the one before and the one after."""

    label: str
    before: T
    after: T
    identities: tuple[Identity, Identity] | None = None

    @property
    def is_step(self) -> bool:
        if self.identities or not (isinstance(self.before, Steppable) and isinstance(self.after, Steppable)):
            return False
        return self.before.count != self.after.count


@dataclass(frozen=True)
class History(Generic[T]):
    """The last of `past` is the next to undo, and the last of `future` the next to redo. A history is `sealed` if
    the steps before it are not this tab's to undo."""

    past: tuple[Change[T], ...] = ()
    future: tuple[Change[T], ...] = ()
    sealed: bool = False

    def then(self, change: Change[T]) -> "History[T]":
        """Steps are many and bring no new data, so the history is weighed only at other changes."""
        past = (*self.past, _bare(change))[-MOST_CHANGES:]
        return replace(self, past=past if change.is_step else _affordable(past), future=())

    def preceded_by(self, change: Change[T]) -> "History[T]":
        """With a change that was made before the history began."""
        return History((_bare(change), *self.past), self.future)

    def undone(self) -> "History[T]":
        return replace(self, past=self.past[:-1], future=(*self.future, self.past[-1]))

    def redone(self) -> "History[T]":
        return replace(self, past=(*self.past, self.future[-1]), future=self.future[:-1])


def _bare(change: Change[T]) -> Change[T]:
    """Without the fitted models that its values have cached, which can be large."""
    return replace(change, before=copy(change.before), after=copy(change.after))


def _affordable(past: tuple[Change[T], ...]) -> tuple[Change[T], ...]:
    """The latest change, however large, and those before it that fit in MOST_BYTES."""
    counted, total = set[int](), 0
    footprint(past[-1], counted)
    for index in reversed(range(len(past) - 1)):
        total += footprint(past[index], counted)
        if total > MOST_BYTES:
            return past[index + 1 :]
    return past
