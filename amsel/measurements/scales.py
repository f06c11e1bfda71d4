"""Which columns are on a log scale, and which values are slips. Both are decided by the evidence."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from amsel._util import progress
from amsel._util.checks import Array
from amsel.families.learning import has_enough_data
from amsel.measurements.dataset import Dataset
from amsel.measurements.screening import Option, Screening, screen
from amsel.measurements.target import Target

SCALES = ("linear", "log")
FOLD = 10  # the least ratio of a column's largest to its smallest positive value, for a log scale to be tried
ODDS = np.log(4)  # log prior odds for the scale on which the values lie more evenly
MOST_ROWS = 150  # screened at once
MOST_SLIPS = 3  # among those
# A slip misses its prediction by at least this many sd of the other values. The bar is higher when a large table is
# screened in parts, since a part predicts less well than the whole.
GROSS, GROSS_IN_A_PART = 0.5, 5.0


@dataclass(frozen=True)
class Scale:
    """On a log scale, the small positive number `zero` stands in for 0. It is 0 if the column has no zeros."""

    is_log: bool = False
    zero: float = 0.0

    @property
    def name(self) -> str:
        return SCALES[self.is_log]

    def __call__(self, values: Array) -> Array:
        return np.log(self.placed(values)) if self.is_log else values

    def placed(self, values: Array) -> Array:
        """Where values stand on an axis with this scale. A log axis has no 0."""
        return np.where(values == 0, self.zero, values)

    def back(self, values: Array) -> Array:
        return np.exp(np.clip(values, -300, 300)) if self.is_log else values

    def grid(self, values: Array, count: int) -> Array:
        """Evenly spaced on this scale, from exactly the lowest of the values to exactly the highest."""
        low, high = self(np.array([values.min(), values.max()]))
        return np.r_[values.min(), self.back(np.linspace(low, high, count)[1:-1]), values.max()]


@dataclass(frozen=True)
class Scaling:
    """The scale of each input and of the target, and the indices of the observations that are slips."""

    inputs: tuple[Scale, ...]
    target: Scale = Scale()
    slips: tuple[int, ...] = ()

    def __call__(self, x: Array) -> Array:
        """Points (..., D) as the families see them."""
        if self.has_linear_inputs:
            return x
        return np.stack([scale(x[..., i]) for i, scale in enumerate(self.inputs)], axis=-1)

    def back(self, points: Array) -> Array:
        if self.has_linear_inputs:
            return points
        return np.stack([scale.back(points[..., i]) for i, scale in enumerate(self.inputs)], axis=-1)

    @property
    def has_linear_inputs(self) -> bool:
        return not any(scale.is_log for scale in self.inputs)


def _for_input(name: str, values: Array, chosen: str | None) -> dict[Scale, float]:
    """The scales to try, with their log priors. A zero control goes one step below the smallest positive value."""
    positive = np.unique(values[values > 0])
    steps = np.diff(np.log(positive))
    zero = float(positive[0] / np.exp(np.median(steps))) if len(steps) and (values == 0).any() else 0.0
    options = _options(name, values, chosen, Scale(True, zero))
    if len(options) == 2 and len(steps) > 1:
        linear, log = (np.diff(scale(positive)) for scale in options)
        if log.max() / log.sum() < 0.5 * linear.max() / linear.sum():  # as in a dilution series
            return dict(zip(options, (-ODDS, 0.0), strict=True))
    return options


def _for_target(name: str, values: Array, chosen: str | None) -> dict[Scale, float]:
    """A zero counts as half the smallest positive value."""
    zero = float(values[values > 0].min(initial=np.inf) / 2) if (values == 0).any() else 0.0
    return _options(name, values, chosen, Scale(True, zero))


def _options(name: str, values: Array, chosen: str | None, log: Scale) -> dict[Scale, float]:
    positive = values[values > 0]
    possible = not (values < 0).any() and (len(np.unique(positive)) > 1 or len(positive) == len(values))
    if chosen == "log":
        if not possible:
            raise ValueError(
                f"'{name}' has negative values, or too few positive ones, for a log scale. Choose linear."
            )
        return {log: 0.0}
    wide = possible and len(positive) > 1 and positive.max() >= FOLD * positive.min() * (1 - 1e-12)
    return {Scale(): 0.0, log: -ODDS} if wide and chosen is None else {Scale(): 0.0}


def decide(
    data: Dataset,
    target: Target,
    candidates: Array,
    told: list[int],
    chosen: Mapping[str, str],
    trusted: Collection[int] = (),
) -> Scaling:
    """The scales and slips that the values at the positions `told` favour. No other value of y is looked at.

    A column keeps a scale that the user has `chosen`. The observations `trusted` are never slips. A value that gives
    only a limit is left out of the screening.

    Many observations are screened in interleaved parts, of which the first decides the scales.
    """
    x, y, factors = data.x[told], data.y[told], data.factors
    every = np.vstack([candidates, x])
    inputs = [
        {Scale(): 0.0} if i in factors or data.dates[i] else _for_input(name, every[:, i], chosen.get(name))
        for i, name in enumerate(data.inputs)
    ]
    numbers = target.classes is None
    targets = _for_target(target.name, y, chosen.get(target.name)) if numbers else {Scale(): 0.0}
    best = Scaling(
        tuple(max(each, key=each.__getitem__) for each in inputs), max(targets, key=targets.__getitem__)
    )
    order, parts, slips = np.lexsort([y, *x.T[::-1]]), max(len(y) - 1, 0) // MOST_ROWS + 1, list[int]()
    # Each stretch of rows is dealt to the parts in a random order: every k-th row of a grid can share a value.
    dealt = np.random.default_rng(0).random((len(y) // parts + 1, parts)).argsort(axis=1).ravel()[: len(y)]
    exact = ~np.isin(data.cells[told], target.bounded)[order]
    for part in range(parts):
        progress.report("Looking for scales and slips", part / parts)
        rows = order[(dealt == part) & exact]
        for _ in range(MOST_SLIPS + 1):
            if len(rows) < 4 or not has_enough_data(y[rows]):
                break
            found = _screened(inputs, targets, candidates, x[rows], y[rows], factors)
            best = Scaling(
                tuple(list(each)[i] for each, i in zip(inputs, found.inputs, strict=True)),
                list(targets)[found.target],
            )
            worst = int(found.slip_chances.argmax())
            if (
                not numbers
                or found.slip_chances[worst] < 0.5
                or found.misses[worst] < (GROSS if parts == 1 else GROSS_IN_A_PART)
            ):
                break
            slips.append(int(rows[worst]))
            rows = np.delete(rows, worst)
        inputs, targets = [{scale: 0.0} for scale in best.inputs], {best.target: 0.0}
    return Scaling(best.inputs, best.target, tuple(sorted(set(slips) - set(trusted))))


def _screened(
    inputs: Sequence[Mapping[Scale, float]],
    targets: Mapping[Scale, float],
    candidates: Array,
    x: Array,
    y: Array,
    factors: Sequence[int],
) -> Screening:
    def option(column: int, scale: Scale, log_prior: float) -> Option:
        if column in factors:
            return Option(x[:, column])
        low, high = scale(np.array([candidates[:, column].min(), candidates[:, column].max()]))
        return Option((scale(x[:, column]) - low) / (high - low if high > low else np.inf), log_prior)

    return screen(
        [[option(column, *pair) for pair in each.items()] for column, each in enumerate(inputs)],
        [Option(scale(y), log_prior, scale.is_log) for scale, log_prior in targets.items()],
        y,
        factors,
    )
