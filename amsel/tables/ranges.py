"""Inputs given by name and range, with no table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import qmc

from amsel._util import checks
from amsel._util.checks import Array
from amsel._util.lattices import lattice
from amsel._util.words import decimals
from amsel.tables import cells

MOST_INPUTS, MOST_LEVELS, MOST_CHARACTERS = 20, 50, 10_000


@dataclass(frozen=True)
class Range:
    """Its numbers may be spread on a `log` scale, be `whole`, or be just these `values`. With `levels` it is a factor,
    whose numbers index them."""

    name: str
    low: float
    high: float
    log: bool = False
    whole: bool = False
    values: tuple[float, ...] = ()
    levels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise ValueError("An input has no name. Give each one.")
        for text in (self.name, *self.levels):
            checks.text(text, "The name of an input or a level", MOST_CHARACTERS)
        checks.whole(len(self.values) + len(self.levels), "The number of levels", 0, MOST_LEVELS)
        checks.finite([self.low, self.high], f"The range of '{self.name}'")
        for value in self.values:
            checks.within(value, f"A value of '{self.name}'", self.low, self.high)
        if not self.high - self.low > 1e-9 * abs(self.high):
            raise ValueError(
                f"'{self.name}' runs from {self.low:g} to {self.high:g}. Give the lower end first."
            )
        if self.log and self.low <= 0:
            raise ValueError(f"'{self.name}' starts at {self.low:g}, which a log scale lacks. Start above 0.")
        if self.whole and (self.low % 1 or self.high % 1):
            raise ValueError(f"'{self.name}' is of whole numbers, but its ends are not. Round them.")
        if self.levels and (self.low, self.high) != (0, len(self.levels) - 1):
            raise ValueError(f"The levels of '{self.name}' do not match its range. Use an unchanged copy.")

    @property
    def options(self) -> tuple[float, ...]:
        """All its values, if it lists them."""
        return self.values or tuple(map(float, range(len(self.levels))))

    @property
    def is_plain(self) -> bool:
        return not (self.log or self.whole or self.options)

    def at(self, unit: Array, places: int) -> Array:
        """The values at shares of the range, rounded to `places` digits of it."""
        if options := self.options:
            return np.array(options)[np.clip(unit * len(options), 0, len(options) - 1).astype(int)]
        if self.log:
            x = self.low * (self.high / self.low) ** unit
            x = np.reshape([float(f"{value:.{places}g}") for value in x.ravel()], x.shape)
        else:
            x = (self.low + unit * (self.high - self.low)).round(decimals(self.high - self.low, places))
        return np.clip(x.round() if self.whole else x, self.low, self.high) + 0.0

    def share(self, x: float) -> float:
        if options := self.options:
            return (options.index(x) + 0.5) / len(options)
        return (
            np.log(x / self.low) / np.log(self.high / self.low)
            if self.log
            else (x - self.low) / (self.high - self.low)
        )

    def typed(self, text: str) -> float:
        """A value that the user typed."""
        if not self.levels:
            return cells.typed_number(text)
        spelled = {level.casefold(): level for level in self.levels}.get(text.casefold(), text)
        return float(self.levels.index(checks.one_of(spelled, self.name, self.levels)))

    def written(self, x: float) -> str:
        return (
            self.levels[checks.whole(int(x), "A level", 0, len(self.levels) - 1)]
            if self.levels
            else f"{x:.15g}"
        )

    def __str__(self) -> str:
        if self.options:
            return f"{self.name} = {'; '.join(map(self.written, self.options))}"
        kinds = [word for word, meant in (("log", self.log), ("whole", self.whole)) if meant]
        return " ".join([self.name, f"{self.low:.15g}", f"{self.high:.15g}", *kinds])

    @classmethod
    def of_list(cls, name: str, items: Sequence[str]) -> "Range":
        checks.whole(len(items), f"The number of levels of '{name}'", 2, MOST_LEVELS)
        if len({item.casefold() for item in items}) < len(items):
            raise ValueError(f"'{name}' lists a level twice. List each once.")
        if not all(map(cells.is_number, items)):
            return cls(name, 0, len(items) - 1, levels=tuple(items))
        values = tuple(sorted(map(cells.typed_number, items)))
        return cls(name, values[0], values[-1], values=values)

    @classmethod
    def parse(cls, line: str) -> "Range":
        """From "temperature 20 80", "temperature: 20 to 80", "temperature 20..80" or "temperature, 20, 80", perhaps
        followed by "log" or "whole"; or from a list, as "solvent = water, ethanol"."""
        name, *listed = re.split("[=:]", line, maxsplit=1)
        items = [
            item.strip() for item in re.split(";" if ";" in line else ",", "".join(listed)) if item.strip()
        ]
        if len(items) > 1 and ("=" in line or len(items) > 2 or not re.search(r"\d", items[0])):
            return cls.of_list(name.strip(), items)
        words = [
            word
            for word in re.split(r"[\s;:=]+|\.{2,}", line.replace(", ", " ").strip())
            if word not in ("", "to", "from")
        ]
        words = words[0].split(",") if len(words) == 1 else words
        kinds = set()
        while len(words) > 3 and words[-1].lower() in ("log", "whole"):
            kinds.add(words.pop().lower())
        if len(words) < 3:
            raise ValueError(f"'{line[:60]}' is not a name and two numbers. Write it as: temperature 20 80")
        return cls(
            " ".join(words[:-2]),
            cells.typed_number(words[-2]),
            cells.typed_number(words[-1]),
            "log" in kinds,
            "whole" in kinds,
        )


def parse(lines: str) -> tuple[Range, ...]:
    listed = tuple(Range.parse(line) for line in lines.splitlines() if line.strip())
    if not listed:
        raise ValueError("No input is named. Write one on each line, as: temperature 20 80")
    for name, count in Counter(each.name.casefold() for each in listed).items():
        if count > 1:
            raise ValueError(f"Two inputs are named '{name[:60]}'. Give each its own name.")
    return listed


def written(ranges: Sequence[Range]) -> str:
    return "\n".join(map(str, ranges))


def check(ranges: Sequence[Range], target: str) -> None:
    checks.whole(len(ranges), "The number of inputs", 1, MOST_INPUTS)
    names = [name.strip().casefold() for name in (target, *(each.name for each in ranges))]
    if not names[0] or len(set(names)) < len(names):
        raise ValueError("The inputs and the target need different names. Give each its own.")


def hold(ranges: Sequence[Range], x: Sequence[float]) -> bool:
    """Whether the point lies in them."""
    return all(each.low <= value <= each.high for each, value in zip(ranges, x, strict=True))


def ends(ranges: Sequence[Range]) -> Array:
    """The lower ends and the upper ends, shape (2, D)."""
    return np.array([[each.low, each.high] for each in ranges], dtype=float).T


def point(ranges: Sequence[Range], unit: Array, places: int = 3) -> Array:
    """From the unit cube to the ranges, rounded: by default to about a thousandth of each, which people can set."""
    return np.stack([each.at(unit[..., i], places) for i, each in enumerate(ranges)], axis=-1)


def unit(ranges: Sequence[Range], x: Array) -> Array:
    return np.array([each.share(value) for each, value in zip(ranges, x.tolist(), strict=True)])


def candidates(ranges: Sequence[Range]) -> Array:
    """The corners, or of many a sample, and Sobol's points."""
    inside = qmc.Sobol(len(ranges), scramble=False).random_base2(9)
    corners = (
        np.vstack([inside[:64].round(), np.ones(len(ranges))]) if len(ranges) > 4 else lattice(2, len(ranges))
    )
    exact = np.where(corners, *ends(ranges)[::-1])
    return np.unique(np.vstack([exact, point(ranges, inside[1:])]), axis=0)
