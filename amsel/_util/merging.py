"""Three-way merges, for two copies of a frozen value that have each been changed since their common `base`."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

T = TypeVar("T")
H = TypeVar("H", bound=Hashable)


def by_field(ours: T, theirs: T, base: T, **settled: Any) -> T:
    """A dataclass with each side's changes. Where both changed a field, ours counts, unless it is `settled`."""
    names = [field.name for field in fields(ours)]  # type: ignore[arg-type]
    taken = {name: getattr(theirs, name) for name in names if getattr(ours, name) == getattr(base, name)}
    return replace(ours, **taken | settled)  # type: ignore[type-var]


def items(ours: Sequence[H], theirs: Sequence[H], base: Sequence[H]) -> tuple[H, ...]:
    """Their list, without what we removed, and then what only we added."""
    kept = without(theirs, without(base, ours))
    return (*kept, *without(without(ours, base), without(theirs, base)))


def without(listed: Sequence[H], others: Sequence[H]) -> list[H]:
    """Each of the `others` takes away one equal item."""
    spare, left = Counter(others), []
    for item in listed:
        if spare[item]:
            spare[item] -= 1
        else:
            left.append(item)
    return left
