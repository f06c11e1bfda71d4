"""The names, units and ranges in which a simulated input and output are shown.

A study has x from 0 to 1, and y in the units of the kernels' amplitude: the shown range of y is −2 to 2 there.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from amsel._util import checks
from amsel._util.checks import Array
from amsel.candidates import Observation
from amsel.formulas import expressions, names

MOST_CHARACTERS = 40


def unscaled(scaled: Array, offset: float, unit: float) -> Array:
    """A 0 comes back as 0, and not as the rounding error of its scaling."""
    value = offset + unit * scaled
    return np.where(np.abs(value) < 1e-13 * abs(offset), 0.0, value)


@dataclass(frozen=True)
class Axis:
    name: str
    low: float
    high: float
    unit: str = ""
    log: bool = False

    def __post_init__(self) -> None:
        checks.text(self.name, "The name of an axis", MOST_CHARACTERS, empty=False)
        checks.text(self.unit, "The unit", MOST_CHARACTERS)
        if "`" in self.name:
            raise ValueError("The name of an axis holds a backtick. Leave it out.")
        if self.log and self.low <= 0:
            raise ValueError(f"A log axis cannot start at {self.low:g}. Let {self.name} start above 0.")
        checks.within(self.low, f"The start of {self.name}", 1e-12 if self.log else -1e12, 1e12)
        checks.within(self.high, f"The end of {self.name}", self.low + max(1e-12, 1e-6 * abs(self.low)), 2e12)

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def shown(self, share: Array) -> Array:
        if self.log:
            return self.low * (self.high / self.low) ** share
        return unscaled(share, self.low, self.high - self.low)

    def share(self, shown: Array) -> Array:
        """Of the way from `low` to `high`; a value beyond them counts as that end."""
        shown = np.clip(shown, self.low, self.high)
        if self.log:
            return np.log(shown / self.low) / np.log(self.high / self.low)
        return (shown - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Axes:
    x: Axis = Axis("x", 0.0, 1.0)
    y: Axis = Axis("y", -2.0, 2.0)

    def __post_init__(self) -> None:
        if self.y.log:
            raise ValueError("The output cannot have a log axis. Choose a linear one.")

    def y_scale(self, labels: bool) -> tuple[float, float]:
        """The offset and unit of a study's y."""
        return (0.0, 1.0) if labels else ((self.y.low + self.y.high) / 2, (self.y.high - self.y.low) / 4)

    def converted(self, seen: Observation, new: "Axes", labels: bool) -> Observation | None:
        """An observation that shows the same numbers on the `new` axes, or None if it lies beyond their input."""
        if (new.x.low, new.x.high, new.x.log) != (self.x.low, self.x.high, self.x.log):
            x = self.x.shown(np.array(seen.x))
            slack = 1e-12 * (self.x.high - self.x.low)  # for rounding, at an end of the range
            if not new.x.low - slack <= x[0] <= new.x.high + slack:
                return None
            seen = replace(seen, x=tuple(new.x.share(x).tolist()))
        (offset, unit), (new_offset, new_unit) = self.y_scale(labels), new.y_scale(labels)
        return replace(seen, y=seen.y * (unit / new_unit) + (offset - new_offset) / new_unit)

    def inputs(self, formula: str, ranged: Collection[str] = ()) -> dict[str, str]:
        """Those of its names that stand for the input, each with the input's title. x and the input's name always do.
        So does that name with its unit added or left out, unless it is `ranged`, and so a parameter."""
        written = expressions.parse(formula).names
        spellings = {self.x.title, names.without_unit(self.x.name)} - set(ranged) | {"x", self.x.name}
        return {name: self.x.title for name in written if name in spellings}

    def parameters(self, formula: str, ranged: Collection[str] = ()) -> list[str]:
        inputs = self.inputs(formula, ranged)
        return [name for name in expressions.parse(formula).names if name not in inputs]

    def in_x(self, formula: str, x: str = "x", ranged: Collection[str] = ()) -> str:
        return expressions.substituted(formula, dict.fromkeys(self.inputs(formula, ranged), x))

    def scaled(self, formula: str, labels: bool, ranged: Collection[str] = ()) -> str:
        """A formula in the shown units, rewritten in a study's."""
        low, high, (offset, unit) = self.x.low, self.x.high, self.y_scale(labels)
        shown = f"({low!r} * {high / low!r}^x)" if self.x.log else f"({low!r} + {high - low!r} * x)"
        return f"({self.in_x(formula, shown, ranged)} - {offset!r}) / {unit!r}"


PLAIN = Axes()
