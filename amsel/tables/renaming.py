"""Which input is which, after the user has edited the lines that name them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import TypeVar

from amsel.tables.ranges import Range

T = TypeVar("T")

LEAST_LIKENESS = 0.6  # of two spellings of one name
LEAST_OVERLAP = 0.5  # of two ranges of one input, as a share of the narrower


@dataclass(frozen=True)
class Renaming:
    """`sources` holds the position among `old` of each input of `new`."""

    old: tuple[Range, ...]
    new: tuple[Range, ...]
    sources: tuple[int, ...]

    @classmethod
    def between(cls, old: tuple[Range, ...], new: tuple[Range, ...]) -> "Renaming | None":
        """None if an input was added or removed."""
        pairs = _paired(old, new, _likeness)
        if not len(pairs) == len(old) == len(new):
            return None
        return cls(old, new, tuple(sorted(pairs, key=pairs.__getitem__)))

    @property
    def names(self) -> dict[str, str]:
        """Each input's new name, by its old one."""
        return {self.old[source].name: each.name for source, each in zip(self.sources, self.new, strict=True)}

    def doubts(self, points: Sequence[Sequence[float]]) -> list[tuple[str, str]]:
        """The old and new names on which these points depend, and that may mean two things. Any other level may,
        since levels often differ by a letter, as ethanol and methanol do."""
        found = []
        for source, new in zip(self.sources, self.new, strict=True):
            old, used = self.old[source], {x[source] for x in points}
            if used and not _is_same(old, new):
                found.append((old.name, new.name))
            levels = [(old.levels[i], new.levels[j]) for i, j in _levels(old, new).items() if i in used]
            found += [(before, after) for before, after in levels if before.casefold() != after.casefold()]
        return found

    def keeps(self, x: Sequence[float]) -> bool:
        """Whether the point's levels are all still listed."""
        return all(
            not new.levels or int(x[source]) in _levels(self.old[source], new)
            for source, new in zip(self.sources, self.new, strict=True)
        )

    def point(self, x: Sequence[float]) -> tuple[float, ...]:
        """A point that it `keeps`, in the new inputs."""
        return tuple(
            float(_levels(self.old[source], new)[int(x[source])]) if new.levels else x[source]
            for source, new in zip(self.sources, self.new, strict=True)
        )


def in_words(names: Mapping[str, str]) -> str:
    return "".join(f"“{before}” is now “{after}”. " for before, after in names.items() if before != after)


def _levels(old: Range, new: Range) -> dict[int, int]:
    return _paired(old.levels, new.levels, lambda before, after: 1 + _spelled_alike(before, after))


def _likeness(old: Range, new: Range) -> float:
    if bool(old.levels) != bool(new.levels):
        return 0
    return 1 + _spelled_alike(old.name, new.name) + 2 * _is_same(old, new) + 4 * (old.name == new.name)


def _paired(old: Sequence[T], new: Sequence[T], likeness: Callable[[T, T], float]) -> dict[int, int]:
    """New positions by old ones. The most alike pair up first, and of equals those nearest in position.
    Items whose `likeness` is 0 never do."""
    ranked = sorted((-likeness(a, b), abs(i - j), i, j) for i, a in enumerate(old) for j, b in enumerate(new))
    pairs: dict[int, int] = {}
    for negated_likeness, _, i, j in ranked:
        if negated_likeness and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def _is_same(old: Range, new: Range) -> bool:
    """Whether it has the same name, or the same range, or nearly both."""
    if old.name.casefold() == new.name.casefold() or replace(old, name=new.name) == new:
        return True
    common = min(old.high, new.high) - max(old.low, new.low)
    narrower = min(old.high - old.low, new.high - new.low)
    return _spelled_alike(old.name, new.name) >= LEAST_LIKENESS and common >= LEAST_OVERLAP * narrower


def _spelled_alike(old: str, new: str) -> float:
    """From 0 to 1. An abbreviation counts as alike."""
    short, long = sorted((old.casefold(), new.casefold()), key=len)
    return max(SequenceMatcher(None, short, long).ratio(), LEAST_LIKENESS * long.startswith(short))
