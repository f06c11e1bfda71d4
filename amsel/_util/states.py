"""The contract of everything that a page keeps, steps and stores. Each is a frozen dataclass."""

from abc import ABC, abstractmethod
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, Self

from amsel._util import progress
from amsel._util.caching import Memo, cached


class Value:
    """A frozen dataclass whose changed copies share its `memo`."""

    @cached
    def memo(self) -> Memo:
        return Memo()

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes).sharing(self)  # type: ignore[type-var]

    def sharing(self, other: "Value") -> Self:
        """This value, which from now on uses the other's memo."""
        object.__setattr__(self, "memo", other.memo)
        return self

    def __getstate__(self: Any) -> dict[str, Any]:
        """A copy, or a worker, gets the fields without the cached work."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


class State(Value):
    """What a link or a study file holds."""

    @property
    def linkable(self) -> bool:
        """Whether a link may hold it."""
        return True

    def check(self) -> None:
        """Raise a ValueError if a state from outside cannot be computed."""


class Steppable(State, ABC):
    """Settings, a seed and the steps so far. Everything else is computed from those."""

    @property
    @abstractmethod
    def count(self) -> int:
        """The steps taken."""

    @property
    @abstractmethod
    def finished(self) -> str | None:
        """Why no further step is possible, if so."""

    @abstractmethod
    def step(self) -> Self:
        """After the step that its strategy chooses."""

    @abstractmethod
    def head(self, count: int) -> Self:
        """As it was after its first `count` steps."""

    @abstractmethod
    def seeded(self, seed: int) -> Self:
        """From the start, under another seed."""

    if TYPE_CHECKING:

        @property
        def seed(self) -> int: ...

    def reseeded(self) -> Self:
        return self.seeded((self.seed + 1) % 2**32)

    def after(self, steps: int) -> Self:
        """After that many more steps, or at its end."""
        state = self
        for done in range(steps):
            progress.report("Stepping", done / steps)
            state = state if state.finished else state.step()
        return state
