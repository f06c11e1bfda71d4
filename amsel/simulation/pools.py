"""A table as the truth: its rows are the candidates, and measuring one reveals its y."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.datasets import load_diabetes
from sklearn.decomposition import PCA

from amsel._util import checks, spacing
from amsel._util.caching import cached
from amsel._util.checks import Array, Indices
from amsel._util.states import Value
from amsel.measurements.copies import copies
from amsel.tables import Table


@dataclass(frozen=True, eq=False)
class Pool(Value):
    """`x` (N, D) and `y` (N,) are in the user's units. Hypotheses see them scaled.

    Rows with the same number in `groups`, such as one patient's, are held out together.
    """

    x_names: tuple[str, ...]
    y_name: str
    x: np.ndarray
    y: np.ndarray
    groups: np.ndarray | None = None

    def __post_init__(self) -> None:
        if self.x.ndim != 2 or self.x.shape != (len(self.y), len(self.x_names)) or self.y.ndim != 1:
            raise ValueError("The table's columns differ in length. Upload it again.")
        if self.groups is not None and self.groups.shape != self.y.shape:
            raise ValueError("The table has not one group for each row. Upload it again.")
        if len(self.y) < 2 or not np.ptp(self.x, axis=0).any():
            raise ValueError(
                "The table needs at least two complete rows with different x. Pick other columns."
            )
        checks.within(np.abs(self.y).max(), "The largest y", 0, checks.LARGEST)
        checks.within(max(self.x.max(), -self.x.min()), "The largest x", 0, checks.LARGEST)

    @cached
    def x_scale(self) -> tuple[Array, Array]:
        """The offset and span that take each input to 0–1."""
        return self.x.min(axis=0), spacing.span_of(self.x)

    def scaled_x(self, x: Array) -> Array:
        scaled = np.asarray(x) - np.asarray(self.x_scale[0])
        scaled /= self.x_scale[1]
        scaled.flags.writeable = False  # so that a study need not copy it
        return scaled

    @cached
    def position(self) -> Array:
        """Where each row is drawn: at its only input, or on the first principal component of several."""
        if self.x.shape[1] == 1:
            return self.x[:, 0]
        components = PCA(1, svd_solver="full").fit(self._sample)
        direction = components.components_[0]
        return (
            self.x @ (direction / self.x_scale[1])
            - (self.x_scale[0] / self.x_scale[1] + components.mean_) @ direction
        )

    @cached
    def typical_distance(self) -> float:
        """The median distance between distinct scaled inputs."""
        distances = pdist(self._sample)
        return float(np.median(distances[distances > 0])) if distances.any() else 1.0

    def held_out(self, rng: np.random.Generator) -> Indices:
        """Whole groups, in random order, for as long as they fit in a quarter of the rows."""
        _, group, sizes = np.unique(self._groups, return_inverse=True, return_counts=True)
        chosen, room = [], self.most_held_out
        for each in rng.permutation(len(sizes)):
            if sizes[each] <= room:
                chosen.append(each)
                room -= sizes[each]
        return np.flatnonzero(np.isin(group, chosen))

    @property
    def most_held_out(self) -> int:
        return max(len(self.y) // 4, int(np.unique(self._groups, return_counts=True)[1].min()))

    @property
    def _groups(self) -> np.ndarray:
        return np.arange(len(self.y)) if self.groups is None else self.groups

    @property
    def _sample(self) -> Array:
        """Up to 1,000 scaled inputs from all over the table."""
        return self.scaled_x(self.x[spacing.subsample(len(self.x), 1000)])


def from_table(table: Table, x_name: str, y_name: str) -> Pool:
    """The rows that have both values. Copies count once."""
    if x_name == y_name:
        raise ValueError("x and y are the same column. Pick two different ones.")
    x, y = table.numbers(x_name), table.numbers(y_name)
    complete = ~np.isnan(x + y)
    complete[list(copies(table, [y_name], x[:, None], y, np.flatnonzero(complete)))] = False
    unit = " (days since 1970)" if table.column(x_name).kind == "date" else ""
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


@cache
def _diabetes() -> Pool:
    data = load_diabetes(scaled=False)
    return Pool(tuple(data.feature_names), "disease progression (score)", data.data, data.target)


DATASETS: dict[str, Callable[[], Pool]] = {"diabetes-bmi": _diabetes_bmi, "diabetes": _diabetes}
