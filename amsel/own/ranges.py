"""Inputs given by name and range, with no table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import qmc

from amsel import checks
from amsel.checks import Array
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
        ends = [
            set(cells.readings(word)[0].values()) if "," in word else {cells.readings(word)[0].get(".")}
            for word in words[-2:]
        ]
        if len(words) < 3 or any(len(end) != 1 or None in end for end in ends):
            raise ValueError(
                f"'{line[:60]}' is not a name and two plain numbers. Write it as: temperature 20 80"
            )
        low, high = (end.pop() or 0.0 for end in ends)
        return cls(" ".join(words[:-2]), low, high)


def check(ranges: Sequence[Range], target: str) -> None:
    checks.whole(len(ranges), "The number of inputs", 1, MOST_INPUTS)
    names = [name.strip().casefold() for name in (target, *(each.name for each in ranges))]
    if not names[0] or len(set(names)) < len(names):
        raise ValueError("The inputs and the target need different names. Give each its own.")


def point(ranges: Sequence[Range], unit: Array) -> Array:
    """From the unit cube to the ranges, rounded to about a thousandth of each, which people can set."""
    low, high = np.array([[each.low, each.high] for each in ranges]).T
    x = low + unit * (high - low)
    digits = 3 - np.floor(np.log10(high - low)).astype(int)
    rounded = np.stack([x[..., i].round(places) for i, places in enumerate(digits)], axis=-1)
    return np.clip(rounded, low, high) + 0.0


def candidates(ranges: Sequence[Range]) -> Array:
    """Sobol's points, and two corners so that they span the ranges exactly."""
    inside = point(ranges, qmc.Sobol(len(ranges), scramble=False).random_base2(9)[1:])
    return np.vstack([[each.low for each in ranges], inside, [each.high for each in ranges]])
