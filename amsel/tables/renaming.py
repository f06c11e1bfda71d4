"""Which input is which, after the user has edited the lines that name them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from amsel.tables.ranges import Range

Likeness = Callable[
    [int, int], float
]  # of an old and a new item, by their positions; 0 if they cannot be one

LEAST_LIKENESS = 0.6  # of two spellings of one name
LEAST_OVERLAP = 0.5  # of two ranges of one input, as a share of what they span together

WHAT_START_KEEPS = (
    "Start keeps your values through new names, another order or other ranges. Other inputs begin a new study, and "
    "this one stays in this browser."
)
OTHER_INPUTS = "Your values do not fit these inputs, so a new study has begun."


@dataclass(frozen=True)
class Renaming:
    """`sources` holds the position among `old` of each input of `new`."""

    old: tuple[Range, ...]
    new: tuple[Range, ...]
    sources: tuple[int, ...]

    @classmethod
    def between(cls, old: tuple[Range, ...], new: tuple[Range, ...]) -> "Renaming | None":
        """None if an input was added or removed. One with a new name must be spelled alike or lie alike."""

        def likeness(i: int, j: int) -> float:
            if bool(old[i].levels) != bool(new[j].levels):
                return 0
            if old[i].name == new[j].name:
                return 10
            return 2 * _spelled_alike(old[i].name, new[j].name) + _overlap(old[i], new[j])

        pairs = _paired(len(old), len(new), likeness)
        if not len(pairs) == len(old) == len(new):
            return None
        return cls(old, new, tuple(sorted(pairs, key=pairs.__getitem__)))

    @property
    def names(self) -> dict[str, str]:
        """Each input's new name, by its old one."""
        return {self.old[source].name: each.name for source, each in zip(self.sources, self.new, strict=True)}

    @property
    def changes(self) -> list[tuple[str, str]]:
        """The old and new name of each input or level that has another."""
        pairs = list(self.names.items())
        for source, new in zip(self.sources, self.new, strict=True):
            old = self.old[source]
            pairs += [(old.levels[i], new.levels[j]) for i, j in _levels(old, new).items()]
        return [(before, after) for before, after in pairs if before != after]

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


def in_words(changes: Iterable[tuple[str, str]]) -> str:
    return "".join(f"“{before}” is now “{after}”. " for before, after in changes)


def _levels(old: Range, new: Range) -> dict[int, int]:
    def likeness(i: int, j: int) -> float:
        return _spelled_alike(old.levels[i], new.levels[j])

    return _paired(len(old.levels), len(new.levels), likeness)


def _paired(old: int, new: int, likeness: Likeness) -> dict[int, int]:
    """New positions by old ones. The most alike pair up first, and of equals those nearest in position."""
    ranked = sorted((-likeness(i, j), abs(i - j), i, j) for i in range(old) for j in range(new))
    pairs: dict[int, int] = {}
    for negated_likeness, _, i, j in ranked:
        if negated_likeness and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def _spelled_alike(old: str, new: str) -> float:
    ratio = SequenceMatcher(None, old.casefold(), new.casefold()).ratio()
    return ratio if ratio >= LEAST_LIKENESS else 0


def _overlap(old: Range, new: Range) -> float:
    if old.levels:
        share = len({*old.levels} & {*new.levels}) / len({*old.levels, *new.levels})
    else:
        common = min(old.high, new.high) - max(old.low, new.low)
        share = common / (max(old.high, new.high) - min(old.low, new.low))
    return share if share >= LEAST_OVERLAP else 0
