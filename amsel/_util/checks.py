"""Argument checks. Each raises a ValueError that gives the cause, then the remedy."""

import reprlib
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

# Squares of ratios of such numbers still fit in a float.
LARGEST = 1e60


def finite(values: Any, what: str, copy: bool = True) -> Array:
    """`values` as an array of finite floats."""
    try:
        array = np.asarray(values).astype(
            float, casting="unsafe" if np.isrealobj(values) else "safe", copy=copy
        )
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{what} is not an array of numbers. Pass numbers, in rows of one length.") from None
    if array.size and not (array.min() >= -LARGEST and array.max() <= LARGEST):
        raise ValueError(
            f"{what} holds NaN, infinity or a value beyond ±{LARGEST:g}. Remove or replace that value."
        )
    return array


def numbers(values: Any, what: str) -> tuple[float, ...]:
    """A few finite floats. Plain ones pass without the cost of an array."""
    if type(values) in (tuple, list) and all(
        type(value) is float and abs(value) <= LARGEST for value in values
    ):
        return tuple(values)
    return tuple(finite(values, what).ravel().tolist())


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


def points(values: Any, what: str, inputs: int | None = None) -> Array:
    """`values` as a read-only (N, D) array. A flat list is N points with one input."""
    safe = isinstance(values, np.ndarray) and values.flags.owndata and not values.flags.writeable
    array = finite(values, what, copy=not safe)
    if array.ndim == 1:
        array = array[:, None]
    if array.ndim != 2 or 0 in array.shape or inputs not in (None, array.shape[1]):
        raise ValueError(
            f"{what} has shape {np.shape(values)}. Pass at least one point, as an array of shape "
            f"(points, {inputs or 'inputs'})."
        )
    return frozen(array)


def columns(features: Any, fewest: int = 0) -> tuple[int, ...]:
    listed = tuple(
        whole(column, "A feature's column number", 0, 10**6) for column in np.ravel(features).tolist()
    )
    if len(set(listed)) < len(listed):
        raise ValueError(f"The features are {list(listed)}. List each column once.")
    if len(listed) < fewest:
        raise ValueError("features is empty. List at least one column, or pass None.")
    return listed


def within(value: Any, what: str, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= _plain(value) <= high:
        raise ValueError(f"{what} is {reprlib.repr(value)}. Choose a number from {low:g} to {high:g}.")
    return float(value)


def positive(value: Any, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not _plain(value) > 0:
        raise ValueError(f"{what} is {reprlib.repr(value)}, but must be positive. Pass a number above 0.")
    return within(value, what, 1 / LARGEST, LARGEST)


def whole(value: Any, what: str, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(f"{what} is {reprlib.repr(value)}. Choose a whole number from {low:,} to {high:,}.")
    return int(value)


def one_of(value: Any, what: str, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"Unknown {what} {reprlib.repr(value)}. Choose one of: {', '.join(options)}.")
    return value


def text(value: Any, what: str, most: int, empty: bool = True) -> str:
    if not isinstance(value, str) or len(value) > most or not (empty or value.strip()):
        raise ValueError(
            f"{what} is {reprlib.repr(value)}. Write {0 if empty else 1} to {most:,} characters."
        )
    return value


def seed(value: Any) -> int:
    return whole(value, "The seed", 0, 2**32 - 1)


def _plain(value: Real) -> float:
    """A whole number stays one, since it may be too large for a float."""
    return int(value) if isinstance(value, Integral) else float(value)
