"""Continuous hyperparameters under a log-uniform prior, as a grid of hypotheses."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from amsel._util import checks, keyed
from amsel._util.checks import Array
from amsel.simulation.settings import PARAMETERS, Settings

LEVEL = 0.9  # of the credible interval
NEAR = 0.05  # of the log range: values this near the truth count as true
MOST_CELLS = 400


@dataclass(frozen=True)
class Unknown:
    """A parameter whose range is cut into `cells` of equal ratio, each with a hypothesis at its middle."""

    name: str
    low: float
    high: float
    cells: int

    def __post_init__(self) -> None:
        limits = PARAMETERS[checks.one_of(self.name, "parameter", ("length_scale", "period", "noise"))]
        checks.within(self.low, "The lowest value", limits.low, limits.high / 1.1)
        checks.within(self.high, "The highest value", 1.1 * self.low, limits.high)
        checks.whole(self.cells, "The number of cells", 12, MOST_CELLS)

    @property
    def words(self) -> str:
        return self.name.replace("_", " ")

    @property
    def values(self) -> Array:
        return self.at((np.arange(self.cells) + 0.5) / self.cells)

    def at(self, share: Array) -> Array:
        """The value at this share of the log range."""
        return self.low * (self.high / self.low) ** share

    def share(self, value: float) -> float:
        return float(np.log(value / self.low) / np.log(self.high / self.low))

    def interval(self, mass: Array) -> Array:
        """The central 90%, with each cell's mass spread evenly over it."""
        tails = [(1 - LEVEL) / 2, (1 + LEVEL) / 2]
        return self.at(np.interp(tails, np.r_[0, np.cumsum(mass)], np.linspace(0, 1, self.cells + 1)))

    def mean(self, mass: Array) -> float:
        """Of the logarithm, as a value."""
        return float(np.exp(mass @ np.log(self.values)))

    def density(self, mass: Array) -> Array:
        """Per unit of the logarithm."""
        return mass * self.cells / np.log(self.high / self.low)


def check(unknowns: Sequence[Unknown], hypotheses: Sequence[Settings]) -> None:
    names = {unknown.name for unknown in unknowns}
    checks.whole(int(np.prod([unknown.cells for unknown in unknowns])), "The size of the grid", 1, MOST_CELLS)
    if (
        len(names) < len(unknowns)
        or len(names) > 2
        or any(names - set(settings.parameters) for settings in hypotheses)
    ):
        raise ValueError("The kernel lacks a parameter that is to be learned. Choose one that has it.")


def grid(unknowns: Sequence[Unknown], like: Settings) -> tuple[Settings, ...]:
    """The last unknown varies fastest."""
    return tuple(_with(unknowns, like, values) for values in product(*(u.values.tolist() for u in unknowns)))


def draw(unknowns: Sequence[Unknown], like: Settings, seed: int) -> Settings:
    """From the prior, and not from the grid."""
    shares = np.random.default_rng([seed, 0, keyed.UNKNOWNS]).random(len(unknowns))
    return _with(unknowns, like, [float(u.at(share)) for u, share in zip(unknowns, shares, strict=True)])


def is_near(unknowns: Sequence[Unknown], settings: Settings, true: Settings) -> bool:
    gaps = [u.share(settings[u.name]) - u.share(true[u.name]) for u in unknowns]
    values = [true[u.name] for u in unknowns]
    return max(map(abs, gaps)) <= NEAR and _with(unknowns, settings, values).same_process(true)


def marginals(unknowns: Sequence[Unknown], probabilities: Array) -> list[Array]:
    joint = probabilities.reshape([unknown.cells for unknown in unknowns])
    return [np.moveaxis(joint, i, 0).reshape(u.cells, -1).sum(axis=1) for i, u in enumerate(unknowns)]


def _with(unknowns: Sequence[Unknown], like: Settings, values: Sequence[float]) -> Settings:
    return like.but(**{u.name: value for u, value in zip(unknowns, values, strict=True)})
