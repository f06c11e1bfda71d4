"""Candidates, queries and observations, and reading their points from arrays, tables or mappings by name."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from amsel._util import checks
from amsel._util.checks import Array

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Query:
    """Where to measure next. `index` counts in the study's candidates, and `query[name]` is one input's value."""

    x: Array
    index: int
    by: str
    names: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> float:
        return float(self.x[self.names.index(checks.one_of(name, "input", self.names))])

    def keys(self) -> tuple[str, ...]:
        return self.names


@dataclass(frozen=True)
class Observation:
    """`by` records what chose x: a strategy's id, as "maxce" or "mix α=0.5", or "user".

    `index` is the candidate that it used up, in a study without repeats.
    """

    x: tuple[float, ...]
    y: float
    by: str = "user"
    index: int | None = None


def grid(**values: ArrayLike) -> "pd.DataFrame":
    """Every combination of the inputs' values, as candidates. The last input varies fastest."""
    import pandas as pd

    axes = [checks.points(np.atleast_1d(each), name, 1)[:, 0] for name, each in values.items()]
    checks.whole(len(axes), "The number of inputs", 1, 32)
    checks.whole(math.prod(map(len, axes)), "The number of combinations", 1, 10_000_000)
    return pd.MultiIndex.from_product(axes, names=list(values)).to_frame(index=False)


def default_names(inputs: int) -> tuple[str, ...]:
    return ("x",) if inputs == 1 else tuple(f"x{number}" for number in range(1, inputs + 1))


def points_and_names(candidates: Any) -> tuple[Array, tuple[str, ...]]:
    """The points (N, D) and the inputs' names, from an array, a Series, a DataFrame or a mapping of columns."""
    if not _is_labelled(candidates) or np.ndim(candidates) == 1:
        points = checks.points(candidates, "candidates")
        name = getattr(candidates, "name", None)  # of a Series
        return points, (name,) if isinstance(name, str) else default_names(points.shape[1])
    names = tuple(map(str, candidates.keys()))
    if len(set(names)) < len(names):
        raise ValueError(f"The inputs are named {list(names)}. Give each its own name.")
    return checks.points(in_order(candidates, names), "candidates"), names


def in_order(values: Any, names: Sequence[str]) -> Any:
    """One point or many, with the inputs last and in the order of `names`.

    A mapping, Series or DataFrame is matched by its labels, and labels that are no input's name are ignored. If no
    label matches, and one side has only default names such as x1 or 0, the values are taken by position.
    """
    if not _is_labelled(values):
        return values
    labels = {str(label): label for label in values.keys()}  # noqa: SIM118
    if all(name in labels for name in names):
        columns = [checks.finite(values[labels[name]], name) for name in names]
        if len({column.shape for column in columns}) > 1:
            raise ValueError("The inputs differ in length. Pass columns of one length, or use amsel.grid.")
        return np.stack(columns, axis=-1) if columns else []
    nameless = tuple(names) == default_names(len(names)) or all(label.isdecimal() for label in labels)
    if np.ndim(values) and nameless and labels.keys().isdisjoint(names):
        return np.asarray(values)
    missing = next(name for name in names if name not in labels)
    raise ValueError(
        f"There is no value for the input {missing!r}. Give one for each of: {', '.join(names)}."
    )


def as_points(values: Any, names: Sequence[str], what: str) -> Array:
    """Points (N, D), from an array, a table, one labelled point such as a query, or a list of labelled points."""
    if isinstance(values, list) and values and _is_labelled(values[0]):
        values = [in_order(each, names) for each in values]
    ordered = in_order(values, names)
    is_one_point = _is_labelled(values) and len(names) > 1 and np.ndim(ordered) == 1
    return checks.points([ordered] if is_one_point else ordered, what, len(names))


def aligned(values: Any, rows: Any) -> Any:
    """A Series in the order of the DataFrame or Series `rows`. Anything else as it is."""
    if not (hasattr(values, "loc") and hasattr(rows, "loc")) or values.index.equals(rows.index):
        return values
    if not values.index.is_unique or set(values.index) != set(rows.index):
        raise ValueError("x and y have different row labels. Take both from one table, or pass y.to_numpy().")
    return values.loc[rows.index]


def _is_labelled(values: Any) -> bool:
    """A mapping, a Series or a DataFrame. Asking pandas would mean importing it."""
    return hasattr(values, "keys")
