"""The numbers of a table, as a run stores them. `amsel.measurements` reads them, and decides scales and slips."""

from collections.abc import Callable, Collection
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
from amsel.measurements import dataset, replicates, scales, target
from amsel.measurements.dataset import Dataset
from amsel.measurements.replicates import Numbering
from amsel.measurements.scales import Scaling
from amsel.measurements.target import Target
from amsel.tables import Table

X_KINDS = ("number", "date")  # of a column that can be drawn along an axis
_DAYS = " (days since 1970)"  # ends the name of an input of dates


@dataclass(frozen=True, eq=False)
class Pool(Value):
    """`x` (N, D) and `y` (N,) are in the user's units. Hypotheses see them scaled.

    Rows with the same number in `groups`, such as one patient's, are held out together. With `classes`, y
    indexes them. The rows `bounded` give only a limit. `unmeasured` holds the x of further rows that have no y. Those
    cannot be revealed, but they count for the inputs' ranges and scales.
    """

    x_names: tuple[str, ...]
    y_name: str
    x: np.ndarray
    y: np.ndarray
    groups: np.ndarray | None = None
    classes: tuple[str, ...] | None = None
    bounded: tuple[int, ...] = ()
    unmeasured: np.ndarray | None = None

    def __post_init__(self) -> None:
        if self.x.ndim != 2 or self.x.shape != (len(self.y), len(self.x_names)) or self.y.ndim != 1:
            raise ValueError("The table's columns differ in length. Upload it again.")
        if self.groups is not None and self.groups.shape != self.y.shape:
            raise ValueError("The table has not one group for each row. Upload it again.")
        if self.unmeasured is not None and self.unmeasured.shape[1:] != self.x.shape[1:]:
            raise ValueError("The table's rows differ in length. Upload it again.")
        if self.classes is not None and (len(self.classes) != 2 or not np.isin(self.y, (0, 1)).all()):
            raise ValueError("The y column holds neither numbers nor two classes. Pick another.")
        if len(self.y) < 2 or not np.ptp(self.x, axis=0).any():
            raise ValueError(
                "The table needs at least two complete rows with different x. Pick other columns."
            )
        checks.within(np.abs(self.y).max(), "The largest y", 0, checks.LARGEST)
        checks.within(max(self.candidates.max(), -self.candidates.min()), "The largest x", 0, checks.LARGEST)

    @cached
    def candidates(self) -> Array:
        """`x`, followed by the unmeasured rows."""
        return self.x if self.unmeasured is None else np.vstack([self.x, self.unmeasured])

    @cached
    def ends(self) -> Array:
        """The lowest and the highest value of each input, shape (2, D)."""
        return np.array([self.candidates.min(axis=0), self.candidates.max(axis=0)])

    def scaling(self, revealed: Collection[int]) -> Scaling:
        """The scales that these rows favour. Its slips are indices into the sorted rows."""
        rows = sorted(revealed)

        def decide() -> Scaling:
            dates = tuple(name.endswith(_DAYS) for name in self.x_names)
            no_levels = ((),) * len(dates)
            data = Dataset(self.x_names, dates, no_levels, np.arange(len(self.y)), self.x, self.y, {}, {})
            measured = Target(self.y_name, self.y, self.classes, bounded=self.bounded)
            return scales.decide(data, measured, self.candidates, rows, chosen={})

        return self.memo.get("scaling", tuple(rows), decide, most=200)

    @cached
    def position(self) -> Array:
        """Where each candidate is drawn: at its only input, or on the first principal component of several."""
        if self.x.shape[1] == 1:
            return self.candidates[:, 0]
        components = PCA(1, svd_solver="full").fit(self._sample)
        direction = components.components_[0]
        low, span = self.ends[0], spacing.span_of(self.ends)
        return self.candidates @ (direction / span) - (low / span + components.mean_) @ direction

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
        """Up to 1,000 inputs from all over the table, scaled to 0–1."""
        return (self.x[spacing.subsample(len(self.x), 1000)] - self.ends[0]) / spacing.span_of(self.ends)


def from_table(table: Table, x_name: str, y_name: str) -> Pool:
    """As "Your data" reads the table with this target and this one input."""
    if not x_name:
        raise ValueError(f"No column of numbers looks like an input for '{y_name}'. Choose the x column.")
    numbering = Numbering(replicates.under_one_name(table, y_name))
    measured = target.read(table, numbering, typed={}, kind="auto", failed=())
    data = dataset.prepare(table, numbering, measured, [x_name], typed=())
    if data.factors:
        raise ValueError(f"Column '{x_name}' holds words. Choose an x column of numbers or dates.")
    has_y = ~np.isnan(data.y)
    return Pool(
        x_names=(x_name + _DAYS if data.dates[0] else x_name,),
        y_name=measured.name,
        x=data.x[has_y],
        y=data.y[has_y],
        classes=measured.classes,
        bounded=tuple(np.flatnonzero(np.isin(data.cells[has_y], measured.bounded)).tolist()),
        unmeasured=None if has_y.all() else data.x[~has_y],
    )


def likely_columns(table: Table) -> tuple[str, str]:
    """x and y, as "Your data" would guess them."""
    y_name = dataset.likely_target(table)
    return likely_input(table, y_name), y_name


def likely_input(table: Table, y_name: str) -> str:
    """The first input of numbers that "Your data" would use, or "" if there is none."""
    try:
        inputs = dataset.likely_inputs(table, replicates.under_one_name(table, y_name))
    except ValueError:  # the user can still choose one
        inputs = []
    return next((column.name for column in inputs if column.kind in X_KINDS), "")


@cache
def _diabetes_bmi() -> Pool:
    data = load_diabetes(scaled=False)
    return Pool(("body mass index (kg/m²)",), "disease progression (score)", data.data[:, [2]], data.target)


@cache
def _diabetes() -> Pool:
    data = load_diabetes(scaled=False)
    return Pool(tuple(data.feature_names), "disease progression (score)", data.data, data.target)


DATASETS: dict[str, Callable[[], Pool]] = {"diabetes-bmi": _diabetes_bmi, "diabetes": _diabetes}
