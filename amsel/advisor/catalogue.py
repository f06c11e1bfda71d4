"""Formulas to start from, with ranges that follow from the data's scales."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from amsel._util.checks import Array
from amsel.formulas.priors import Interval, ZeroOr

RELATIVE_NOISE = ZeroOr(Interval(1e-4, 1, log=True))  # even and proportional noise, with equal chances


@dataclass(frozen=True, eq=False)
class Extent:
    """The values of one input and of the target, whose scales set the ranges."""

    x: Array
    y: Array
    labels: bool

    @property
    def span(self) -> float:
        return max(np.ptp(self.x), 1e-9 * self.sizes.max())

    @property
    def sizes(self) -> Array:
        """Of x, other than 0."""
        return np.abs(self.x[self.x != 0]) if self.x.any() else np.ones(1)

    @property
    def top(self) -> float:
        """The size of the largest y, with the sign that the large ones mostly have."""
        if not self.y.any():
            return 1.0
        return float(np.copysign(np.abs(self.y).max(), np.cbrt(self.y).sum()))

    @property
    def head_start(self) -> float:
        """By what factor a decay may have fallen between x = 0 and the first x."""
        return float(np.exp(6 * np.clip(self.x.min() / self.span, 0, 1)))

    def height(self, most: float = 5) -> Interval:
        """Up to `most` times the largest value. A chance ends at 1."""
        return Interval(0, 1) if self.labels else _rounded(min(0, most * self.top), max(0, most * self.top))

    def level(self) -> Interval:
        """Of either sign. All ranges of heights share one scale, so that no formula starts ahead."""
        return Interval(0, 1) if self.labels else _either_sign(3 * self.top)

    def change(self) -> Interval:
        """A rise or a fall, from x = 0."""
        return _either_sign(1 if self.labels else 5 * self.top * self.head_start)

    def half_way(self) -> Interval:
        return _rounded(self.sizes.min() / 10, 10 * self.sizes.max(), log=True)

    def middle(self) -> Interval:
        return Interval(self.x.min() - self.span / 2, self.x.max() + self.span / 2)

    def rate(self) -> Interval:
        return _rounded(0.03 / self.sizes.max(), 10 / self.sizes.min(), log=True)


def _rounded(low: float, high: float, log: bool = False) -> Interval:
    return Interval(float(f"{low:.2g}"), float(f"{high:.2g}"), log)


def _either_sign(size: float) -> Interval:
    return _rounded(-abs(size), abs(size))


def _power(e: Extent) -> dict[str, Interval]:
    """The factor reaches far enough to meet the largest value at the high end of a steep curve (b = ±3), or at
    either end of a nearly flat one (b = ±0.1)."""
    smallest, largest = e.sizes.min(), e.sizes.max()
    factors = abs(e.top) / np.array([largest**3, largest**-0.1, smallest**-3, smallest**0.1])
    low, high = np.clip([factors.min() / 10, factors.max() * 10], 1e-50, 1e50)
    ends = (low, high) if e.top > 0 else (-high, -low)
    return {"a": _rounded(*ends, log=True), "b": Interval(-3, 3)}


def _line(e: Extent) -> dict[str, Interval]:
    return {
        "a": _either_sign(2 * e.top * (1 + e.sizes.max() / e.span)),
        "b": _either_sign(3 * e.top / e.span),
    }


def _decays(e: Extent) -> dict[str, Interval]:
    return dict.fromkeys("ab", e.height(5 * e.head_start)) | dict.fromkeys("kl", e.rate())


def _four_parameters(e: Extent) -> dict[str, Interval]:
    by_dose = {"K": e.half_way(), "h": Interval(0.2, 10, log=True)}
    by_log_dose = {"x0": e.middle(), "k": _rounded(1 / e.span, 100 / e.span, log=True)}
    return dict.fromkeys("AB", e.level()) | by_dose | by_log_dose


@dataclass(frozen=True)
class Template:
    """A formula whose 0 of x is arbitrary `shifts` to where x starts, if that is far from 0. `with_negatives` takes
    the place of `text` for an x that goes below 0, as the logarithm of a dose does."""

    text: str
    ranges: Callable[[Extent], dict[str, Interval]]
    shifts: bool = False
    with_negatives: str | None = None

    @property
    def ranged(self) -> list[str]:
        """The names that it gives a range. They are the same for any data."""
        values = np.array([1.0, 2.0])
        return list(self.ranges(Extent(values, values, labels=False)))


CATALOGUE = {
    "Constant": Template("c", lambda e: {"c": e.level()}),
    "Line": Template("a + b * x", _line, shifts=True),
    "Power": Template("a * x^b", _power),
    "Exponential decay": Template("a * exp(-k * x)", _decays, shifts=True),
    "Decay to a plateau": Template(
        "c + a * exp(-k * x)", lambda e: {"c": e.level(), "a": e.change(), "k": e.rate()}, shifts=True
    ),
    "Two decays": Template("a * exp(-k * x) + b * exp(-l * x)", _decays, shifts=True),
    "Michaelis-Menten": Template("V * x / (K + x)", lambda e: {"V": e.height(10), "K": e.half_way()}),
    "Hill": Template(
        "V / (1 + (K / x)^h)", lambda e: {"V": e.height(10), "K": e.half_way(), "h": Interval(-6, 6)}
    ),
    "Logistic": Template(
        "L / (1 + exp(-k * (x - x0)))",
        lambda e: {"L": e.height(), "k": _either_sign(50 / e.span), "x0": e.middle()},
    ),
    "Four-parameter logistic": Template(
        "A + (B - A) / (1 + (K / x)^h)",
        _four_parameters,
        with_negatives="A + (B - A) / (1 + exp(-k * (x - x0)))",
    ),
}


def origin(x: Array) -> float:
    """Where x starts, if it is never positive, or lies farther from 0 than it is wide, as years do. Else 0."""
    return float(x.min()) if x.min() > np.ptp(x) > 0 or x.max() <= 0 else 0.0


def noise(y: Array) -> Interval:
    """Up to the largest value, and down to what rounding leaves: else a reading of exactly 0 would pass for
    infinitely precise."""
    sizes = np.abs(y[y != 0]) if y.any() else np.ones(1)
    last_digit = min(int(Decimal(repr(size)).normalize().as_tuple().exponent) for size in sizes.tolist())
    finest = max(1e-5 * min(sizes.min(), np.ptp(sizes) or np.inf), 1e-12 * sizes.max(), 1e-60)
    low = max(min(10.0**last_digit / 4, sizes.max() / 1000), finest)
    return _rounded(low, max(sizes.max(), 10 * low), log=True)
