"""A table as the truth: its rows are the candidates, and measuring one reveals its y."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from sklearn.datasets import load_diabetes

from amsel import checks
from amsel.checks import Array
from amsel.tables import Table


@dataclass(frozen=True, eq=False)
class Pool:
    """`x` (N, D) and `y` (N,) are in the user's units. Hypotheses see them scaled."""

    x_names: tuple[str, ...]
    y_name: str
    x: np.ndarray
    y: np.ndarray

    def __post_init__(self) -> None:
        if self.x.ndim != 2 or self.x.shape != (len(self.y), len(self.x_names)) or self.y.ndim != 1:
            raise ValueError("The table's columns differ in length. Upload it again.")
        if len(self.y) < 2 or not np.ptp(self.x, axis=0).any():
            raise ValueError(
                "The table needs at least two complete rows with different x. Pick other columns."
            )
        checks.within(np.abs(self.y).max(), "The largest y", 0, checks.LARGEST)
        checks.within(max(self.x.max(), -self.x.min()), "The largest x", 0, checks.LARGEST)

    @cached_property
    def x_scale(self) -> tuple[Array, Array]:
        """The offset and span that take each input to 0–1."""
        span = np.ptp(self.x, axis=0)
        return self.x.min(axis=0), np.where(span > 0, span, 1.0)

    @cached_property
    def y_scale(self) -> tuple[float, float]:
        """The mean and standard deviation of the whole column."""
        return float(self.y.mean()), float(self.y.std()) or 1.0

    def scaled_x(self, x: Array) -> Array:
        return (x - self.x_scale[0]) / self.x_scale[1]

    def scaled_y(self, y: Array) -> Array:
        return (y - self.y_scale[0]) / self.y_scale[1]


def from_table(table: Table, x_name: str, y_name: str) -> Pool:
    """The rows that have both values."""
    if x_name == y_name:
        raise ValueError("x and y are the same column. Pick two different ones.")
    x, y = table.numbers(x_name), table.numbers(y_name)
    complete = ~np.isnan(x + y)
    unit = " (days since 1970)" * (table.column(x_name).kind == "date")
    return Pool((x_name + unit,), y_name, x[complete, None], y[complete])


def likely_columns(table: Table) -> tuple[str, str]:
    """A first guess at x and y: the first and last columns of numbers that take many values."""
    numeric = [column for column in table.columns if column.kind in ("number", "date")]
    if len(numeric) < 2:
        raise ValueError("The table has fewer than two columns of numbers. It needs one for x and one for y.")
    varied = [column for column in numeric if not column.counts_rows]
    rich = [column for column in varied if len(np.unique(column.values)) > min(len(table) / 10, 100)]
    chosen = next(columns for columns in (rich, varied, numeric) if len(columns) >= 2)
    return chosen[0].name, chosen[-1].name


@cache
def _diabetes_bmi() -> Pool:
    data = load_diabetes(scaled=False)
    return Pool(("body mass index (kg/m²)",), "disease progression (score)", data.data[:, [2]], data.target)


DATASETS: dict[str, Callable[[], Pool]] = {"diabetes-bmi": _diabetes_bmi}
