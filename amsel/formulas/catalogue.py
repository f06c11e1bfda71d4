"""Formulas to start from, with ranges that follow from the data's scales."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from amsel._util.checks import Array
from amsel.formulas.priors import Interval


@dataclass(frozen=True)
class Extent:
    """The data's scales: x's ends, its smallest and largest size other than 0, and y's largest value, with its sign."""

    low: float
    high: float
    smallest: float
    largest: float
    y: float
    labels: bool

    @classmethod
    def of(cls, x: Array, y: Array, labels: bool) -> "Extent":
        sizes = np.abs(x[x != 0]) if x.any() else np.ones(1)
        top = y[np.abs(y).argmax()] if y.any() else 1.0
        return cls(x.min(), max(x.max(), x.min() + 1e-9 * sizes.max()), sizes.min(), sizes.max(), top, labels)

    @property
    def span(self) -> float:
        return self.high - self.low

    def height(self, most: float = 5) -> Interval:
        """Up to `most` times the largest value. A chance ends at 1."""
        if self.labels:
            return Interval(0, 1)
        return _rounded(min(0, most * self.y), max(0, most * self.y))

    def half_way(self) -> Interval:
        return _rounded(self.smallest / 10, 10 * self.largest, log=True)


def _rounded(low: float, high: float, log: bool = False) -> Interval:
    return Interval(float(f"{low:.2g}"), float(f"{high:.2g}"), log)


def _either_sign(size: float) -> Interval:
    return _rounded(-abs(size), abs(size))


def _power(e: Extent) -> dict[str, Interval]:
    """The factor reaches far enough to meet the largest value at either end of x, with any of the exponents."""
    factors = abs(e.y) / np.array([e.largest**3, e.largest**-0.1, e.smallest**-3, e.smallest**0.1])
    low, high = np.clip([factors.min() / 10, factors.max() * 10], 1e-50, 1e50)
    ends = (low, high) if e.y > 0 else (-high, -low)
    return {"a": _rounded(*ends, log=True), "b": Interval(-3, 3)}


@dataclass(frozen=True)
class Entry:
    text: str
    ranges: Callable[[Extent], dict[str, Interval]]


CATALOGUE = {
    "Line": Entry(
        "a + b * x",
        lambda e: {
            "a": _either_sign(2 * e.y * (1 + e.largest / e.span)),
            "b": _either_sign(3 * e.y / e.span),
        },
    ),
    "Power": Entry("a * x^b", _power),
    "Exponential decay": Entry(
        "a * exp(-k * x)",
        lambda e: {"a": e.height(), "k": _rounded(0.03 / e.largest, 10 / e.smallest, log=True)},
    ),
    "Michaelis-Menten": Entry("V * x / (K + x)", lambda e: {"V": e.height(10), "K": e.half_way()}),
    "Hill": Entry(
        "V * x^h / (K^h + x^h)", lambda e: {"V": e.height(10), "K": e.half_way(), "h": Interval(0.3, 6, True)}
    ),
    "Logistic": Entry(
        "L / (1 + exp(-k * (x - x0)))",
        lambda e: {
            "L": e.height(),
            "k": _either_sign(50 / e.span),
            "x0": Interval(e.low - e.span / 2, e.high + e.span / 2),
        },
    ),
}


def noise(extent: Extent) -> Interval:
    return _rounded(1e-4 * abs(extent.y), abs(extent.y), log=True)
