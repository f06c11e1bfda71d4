"""Inputs given by name and range, with no table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import qmc

from amsel._util import checks
from amsel._util.checks import Array
from amsel.tables import cells

MOST_INPUTS = 20


@dataclass(frozen=True)
class Range:
    name: str
    low: float
    high: float

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise ValueError("An input has no name. Give each one.")
        checks.finite([self.low, self.high], f"The range of '{self.name}'")
        if not self.high - self.low > 1e-9 * abs(self.high):
            raise ValueError(
                f"'{self.name}' runs from {self.low:g} to {self.high:g}. Give the lower end first."
            )

    @classmethod
    def parse(cls, line: str) -> "Range":
        """From "temperature 20 80", "temperature: 20 to 80" or "temperature, 20, 80"."""
        words = [
            word
            for word in re.split(r"[\s;:]+", line.replace(", ", " ").strip())
            if word not in ("", "to", "from")
        ]
        words = words[0].split(",") if len(words) == 1 else words
        if len(words) < 3:
            raise ValueError(f"'{line[:60]}' is not a name and two numbers. Write it as: temperature 20 80")
        return cls(" ".join(words[:-2]), cells.typed_number(words[-2]), cells.typed_number(words[-1]))


def parse(lines: str) -> tuple[Range, ...]:
    listed = tuple(Range.parse(line) for line in lines.splitlines() if line.strip())
    if not listed:
        raise ValueError("No input is named. Write one on each line, as: temperature 20 80")
    return listed


def written(ranges: Sequence[Range]) -> str:
    return "\n".join(f"{each.name} {each.low:.15g} {each.high:.15g}" for each in ranges)


def check(ranges: Sequence[Range], target: str) -> None:
    checks.whole(len(ranges), "The number of inputs", 1, MOST_INPUTS)
    names = [name.strip().casefold() for name in (target, *(each.name for each in ranges))]
    if not names[0] or len(set(names)) < len(names):
        raise ValueError("The inputs and the target need different names. Give each its own.")


def ends(ranges: Sequence[Range]) -> Array:
    """The lower ends and the upper ends, shape (2, D)."""
    return np.array([[each.low, each.high] for each in ranges], dtype=float).T


def point(ranges: Sequence[Range], unit: Array, places: int = 3) -> Array:
    """From the unit cube to the ranges, rounded: by default to about a thousandth of each, which people can set."""
    low, high = ends(ranges)
    x = low + unit * (high - low)
    digits = places - np.floor(np.log10(high - low)).astype(int)
    rounded = np.stack([x[..., i].round(count) for i, count in enumerate(digits)], axis=-1)
    return np.clip(rounded, low, high) + 0.0


def candidates(ranges: Sequence[Range]) -> Array:
    """Sobol's points, and two corners so that they span the ranges exactly."""
    inside = point(ranges, qmc.Sobol(len(ranges), scramble=False).random_base2(9)[1:])
    return np.insert(ends(ranges), 1, inside, axis=0)
