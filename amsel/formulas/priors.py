"""A parameter's prior, as a map from a standard normal number z to the value at the same quantile, and back."""

import re
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from amsel._util import checks
from amsel._util.checks import Array
from amsel._util.words import multiple_of_pi


@dataclass(frozen=True)
class Interval:
    """Uniform from `low` to `high`, or with `log` log-uniform. With equal ends, the value is fixed."""

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        for end in ("low", "high"):
            value = checks.within(getattr(self, end), "An end", -checks.LARGEST, checks.LARGEST)
            object.__setattr__(self, end, value)
        if self.low > self.high:
            raise ValueError(
                f"The range runs from {self.low:g} down to {self.high:g}. Put the lower end first."
            )
        if self.log and max(self.low, -self.high) < 1 / checks.LARGEST:
            raise ValueError(f"A log range cannot start at {self.low:g}. Start it above 0, or end it below.")

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{self.low:g}"
        return f"{self.low:g}..{self.high:g}{':log' if self.log else ''}"

    def quantile(self, share: Array) -> Array:
        if self.log:
            return self.low * (self.high / self.low) ** share
        return self.low + (self.high - self.low) * share

    def share_below(self, value: Array) -> Array:
        """The inverse of `quantile`. It leaves 0 to 1, or is NaN, outside the range."""
        with np.errstate(all="ignore"):
            if self.log:
                return np.log(value / self.low) / np.log(self.high / self.low)
            return (value - self.low) / (self.high - self.low)

    def from_normal(self, z: Array) -> Array:
        return self.quantile(ndtr(z))

    def to_normal(self, value: Array) -> Array:
        return ndtri(self.share_below(value).clip(0, 1))

    def widened(self, factor: float, across_zero: bool = False) -> "Interval":
        """A log range reaches `factor` times as far at both ends. A uniform range becomes `factor` times as wide. It
        is shifted so as not to cross 0, unless `across_zero` allows that."""
        if self.log:
            factor = factor if self.low > 0 else 1 / factor
            return _bounded(self.low / factor, self.high * factor, True)
        more = (self.high - self.low) * (factor - 1) / 2
        shift = 0.0
        if self.low >= 0 and not across_zero:
            shift = max(more - self.low, 0)
        elif self.high <= 0 and not across_zero:
            shift = -max(more + self.high, 0)
        return _bounded(self.low - more + shift, self.high + more + shift)

    def holding(self, value: float) -> "Interval":
        """The range, extended if the value lies outside it. The new end is a round number. It puts the value in the
        middle of a uniform range, and a factor of 3 inside a log range."""
        if self.low <= value <= self.high:
            return self
        near, far = (self.low, self.high) if value < self.low else (self.high, self.low)
        if self.log:
            end = float(f"{value * (3 if value / near > 1 else 1 / 3):.1g}")
        else:  # rounded to two digits of the distance
            end = round(2 * value - far, 1 - int(np.log10(abs(value - far)) // 1))
            end = 0 if end * value < 0 else end
        return _bounded(min(end, far), max(end, far), self.log)


def _bounded(low: float, high: float, log: bool = False) -> Interval:
    """The interval, with its ends clipped to the sizes allowed."""
    sizes = np.abs([low, high]).clip(1 / checks.LARGEST if log else 0, checks.LARGEST)
    return Interval(np.copysign(sizes[0], low), np.copysign(sizes[1], high), log)


@dataclass(frozen=True)
class Distribution:
    """A frozen SciPy distribution, which is compared and stored by its name and arguments."""

    name: str
    arguments: tuple[tuple[str, float], ...]
    frozen: Any = field(compare=False, repr=False)

    def from_normal(self, z: Array) -> Array:
        """The far upper tail uses the survival function, since Φ(z) rounds to 1 there."""
        z = z.clip(-37, 37)
        values = self.frozen.ppf(ndtr(z))
        if (far := z > 3).any():
            values[far] = self.frozen.isf(ndtr(-z[far]))
        return values

    def to_normal(self, value: Array) -> Array:
        below = self.frozen.cdf(value)
        return np.where(below < 0.5, ndtri(below), -ndtri(self.frozen.sf(value)))


@dataclass(frozen=True)
class ZeroOr:
    """Exactly 0 or else from `interval`, with equal chances. It averages over a formula with and without a term."""

    interval: Interval

    def from_normal(self, z: Array) -> Array:
        return np.where(z > 0, self.interval.quantile(2 * ndtr(z) - 1), 0)

    def to_normal(self, value: Array) -> Array:
        """0 maps to the middle of its half of the prior, and any other value to the other half."""
        share = self.interval.share_below(value).clip(1e-3, 1)
        return ndtri(np.where(value == 0, 0.25, (1 + share) / 2))


Prior = Interval | Distribution | ZeroOr


def is_fixed(prior: Prior) -> bool:
    return isinstance(prior, Interval) and prior.low == prior.high


def read(given: Any, name: str, log: bool = False) -> Prior:
    """From a number, a pair, a pair with "log", or a frozen SciPy distribution. With `log`, a pair is log-uniform."""
    try:
        if isinstance(given, Prior):
            return given
        if isinstance(given, Real):
            return Interval(float(given), float(given))
        if hasattr(given, "ppf") and hasattr(given, "dist"):
            return _of_scipy(given)
        is_sequence = isinstance(given, tuple | list | np.ndarray)
        if is_sequence and len(given) > 1 and list(given[2:]) in ([], ["log"]):
            return Interval(given[0], given[1], log or len(given) == 3)
        raise ValueError(
            "Give a number, a pair (low, high), or a frozen SciPy distribution such as norm(0, 1)."
        )
    except ValueError as error:
        raise ValueError(f"The prior of {name!r} cannot be used. {error}") from None


def _of_scipy(frozen: Any) -> Prior:
    family = frozen.dist
    if np.ndim(middle := frozen.ppf(0.5)) or not np.isfinite(middle):
        raise ValueError("It has no single median. Check its arguments.")
    is_log_uniform = family.name in ("loguniform", "reciprocal") and len(frozen.args) == 2 and not frozen.kwds
    if family.name == "uniform" or is_log_uniform:
        low, high = frozen.support()
        return Interval(low, high, is_log_uniform)
    names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
    arguments = dict(zip(names, frozen.args, strict=False)) | frozen.kwds
    listed = sorted((key, float(value)) for key, value in arguments.items())
    return Distribution(family.name, tuple(listed), frozen)


def typed(text: str) -> Interval:
    """From `8`, `0.01..1`, `1 to 8`, `-pi..pi` or `0.01..1:log`."""
    ends, log = re.subn(r"[\s:]*log$", "", text.strip().lower().replace("−", "-"))
    parts = re.split(r"\.{2,}|…|\bto\b", ends.removeprefix("from "))
    try:
        numbers = [multiple_of_pi(part) or float(part) for part in parts]
        low, high = numbers * 2 if len(numbers) == 1 else numbers
    except ValueError:
        raise ValueError(
            f"“{text[:40]}” is no range. Write it as 1 to 8, as 0.01..1:log, or as one number."
        ) from None
    return Interval(low, high, bool(log))
