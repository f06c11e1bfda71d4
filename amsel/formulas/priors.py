"""A parameter's prior. The sampler needs only its quantile function."""

import re
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from amsel._util import checks
from amsel._util.checks import Array
from amsel._util.words import multiple_of_pi

WIDER = 5  # the factor by which a range is widened, to see whether a verdict rests on it


@dataclass(frozen=True)
class Interval:
    """Uniform from `low` to `high`, or in the logarithm of the size. With equal ends, the value is fixed."""

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        for end in ("low", "high"):
            object.__setattr__(
                self, end, checks.within(getattr(self, end), "An end", -checks.LARGEST, checks.LARGEST)
            )
        if self.low > self.high:
            raise ValueError(
                f"The range runs from {self.low:g} down to {self.high:g}. Put the lower end first."
            )
        if self.log and max(self.low, -self.high) < 1 / checks.LARGEST:
            raise ValueError(f"A log range cannot start at {self.low:g}. Start it above 0, or end it below.")

    def __str__(self) -> str:
        return (
            f"{self.low:g}"
            if self.low == self.high
            else f"{self.low:g}..{self.high:g}{':log' if self.log else ''}"
        )

    def quantile(self, share: Array) -> Array:
        return (
            self.low * (self.high / self.low) ** share
            if self.log
            else self.low + (self.high - self.low) * share
        )

    def widened(self) -> "Interval":
        """It keeps to the side of 0 that it is on."""
        if self.log and self.low < self.high:
            factor = WIDER if self.low > 0 else 1 / WIDER
            return Interval(self.low / factor, self.high * factor, True)
        more = (self.high - self.low) * (WIDER - 1) / 2
        shift = (
            max(more - self.low, 0) if self.low >= 0 else -max(more + self.high, 0) if self.high <= 0 else 0
        )
        return Interval(self.low - more + shift, self.high + more + shift)


@dataclass(frozen=True)
class Distribution:
    """A frozen SciPy distribution, which is compared and stored by its name and arguments."""

    name: str
    arguments: tuple[tuple[str, float], ...]
    frozen: Any = field(compare=False, repr=False)

    def quantile(self, share: Array) -> Array:
        return self.frozen.ppf(share)


Prior = Interval | Distribution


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
        if (
            isinstance(given, tuple | list | np.ndarray)
            and len(given) > 1
            and list(given[2:]) in ([], ["log"])
        ):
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
    if family.name == "uniform" or (
        family.name in ("loguniform", "reciprocal") and len(frozen.args) == 2 and not frozen.kwds
    ):
        low, high = frozen.support()
        return Interval(low, high, family.name != "uniform")
    names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
    arguments = dict(zip(names, frozen.args, strict=False)) | frozen.kwds
    return Distribution(
        family.name, tuple(sorted((key, float(value)) for key, value in arguments.items())), frozen
    )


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
