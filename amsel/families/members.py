"""A member of a family: a kernel of unit amplitude on inputs scaled to 0–1."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import ive

from amsel._util.checks import Array

HARMONICS = np.arange(1, 11)
CACHED = 8000  # entries of a Gram matrix that are computed at once, so that they stay in the cache


class Member(Protocol):
    def between(self, a: Array, b: Array) -> Array: ...

    def diagonal(self, points: Array) -> Array: ...

    def spectrum(self, x: Array) -> tuple[Array, Array]:
        """The Gram matrix's eigenvalues (r,) and eigenvectors (n, r). Any other eigenvalue is 0."""


class Weighed(NamedTuple):
    """Members, each one's log evidence plus log prior weight, and the error of the log of the sum."""

    members: list[Member]
    log_weights: Array
    error: float = 0.0


@dataclass(frozen=True, eq=False)
class Stationary:
    """A catalogue kernel. `strengths` holds 1/ℓ for each input, and 0 for one that is not used.

    Any two levels of a column in `factors` are as far apart as the ends of another input's range.
    """

    kernel: str
    strengths: Array
    factors: tuple[int, ...] = ()

    def between(self, a: Array, b: Array) -> Array:
        if not self.strengths.any():
            return np.zeros((len(a), len(b)))
        both = self._stretched(np.vstack([a, b]))
        left, right = both[: len(a)], both[len(a) :]
        gram = np.empty((len(a), len(b)))
        rows = CACHED // max(len(b), 1) + 1
        for start in range(0, len(a), rows):
            gram[start : start + rows] = _correlation(self.kernel, cdist(left[start : start + rows], right))
        return gram

    def diagonal(self, points: Array) -> Array:
        return np.full(len(points), float(self.strengths.any()))

    def spectrum(self, x: Array) -> tuple[Array, Array]:
        values, vectors = np.linalg.eigh(self.between(x, x))
        return np.maximum(values, 0), vectors

    def _stretched(self, x: Array) -> Array:
        """Coordinates in which the length scale is 1."""
        return np.hstack(
            [
                self.strengths[i] * (corners(x[:, i], np.unique(x[:, i])) if i in self.factors else x[:, [i]])
                for i in np.flatnonzero(self.strengths)
            ]
        )


@dataclass(frozen=True, eq=False)
class Basis:
    """The inner product of a few functions, so that its cost is linear in the observations."""

    functions: Callable[[Array], Array]  # (N, D) → (N, r)

    def between(self, a: Array, b: Array) -> Array:
        return self.functions(a) @ self.functions(b).T

    def diagonal(self, points: Array) -> Array:
        return (self.functions(points) ** 2).sum(axis=1)

    def spectrum(self, x: Array) -> tuple[Array, Array]:
        vectors, singular, _ = np.linalg.svd(self.functions(x), full_matrices=False)
        return singular**2, vectors


@dataclass(frozen=True, eq=False)
class Season(Basis):
    """A basis with a periodic part."""

    cycles: float  # over the input's range


@dataclass(frozen=True, eq=False)
class Linear:
    """A slope for each of `columns`, or for a factor an offset for each level. Its variance is about 1."""

    columns: list[int]
    factors: tuple[int, ...]

    def between(self, a: Array, b: Array) -> Array:
        both = self.functions(np.vstack([a, b]))
        return both[: len(a)] @ both[len(a) :].T

    def diagonal(self, points: Array) -> Array:
        return Basis(self.functions).diagonal(points)

    def spectrum(self, x: Array) -> tuple[Array, Array]:
        return Basis(self.functions).spectrum(x)

    def functions(self, x: Array) -> Array:
        """A factor has one for each level that occurs in `x`."""
        slopes = x[:, [i for i in self.columns if i not in self.factors]] - 0.5
        offsets = [corners(x[:, i], np.unique(x[:, i])) for i in self.columns if i in self.factors]
        # As with a distance, a change of level counts as much as crossing a range.
        return np.hstack([slopes, *offsets]) * np.sqrt(12 / len(self.columns))


def corners(codes: Array, levels: Array) -> Array:
    """Puts each level at a corner of a simplex with edges of 1: (N,) → (N, levels)."""
    return (codes[:, None] == levels) / np.sqrt(2)


def linear(columns: list[int], factors: tuple[int, ...] = ()) -> Linear:
    return Linear(columns, factors)


def periodic(column: int, cycles: float, length_scale: float) -> Season:
    """The periodic kernel's Fourier series, without its constant, scaled to variance 1."""
    weights = _harmonic_weights(length_scale)

    def functions(x: Array) -> Array:
        angles = 2 * np.pi * cycles * x[:, [column]] * HARMONICS
        return np.hstack([np.cos(angles), np.sin(angles)]) * weights

    return Season(functions, cycles)


@cache
def _harmonic_weights(length_scale: float) -> Array:
    """For the cosines and then the sines. Hundreds of periods share each length scale."""
    weights = ive(HARMONICS, length_scale**-2)
    return np.tile(np.sqrt(weights / weights.sum()), 2)


def smooth(column: int, length_scale: float, extent: float) -> Basis:
    """The squared exponential kernel's Fourier series, for points within `extent` of each other."""
    lowest = 2 * np.pi / (extent + 5 * length_scale)
    frequencies = np.arange(0, 5 / length_scale, lowest)
    weights = np.exp(-0.5 * (frequencies * length_scale) ** 2) * np.where(frequencies > 0, 2, 1)
    weights = np.tile(np.sqrt(weights / weights.sum()), 2)

    def functions(x: Array) -> Array:
        angles = x[:, [column]] * frequencies
        return np.hstack([np.cos(angles), np.sin(angles)]) * weights

    return Basis(functions)


def seasonal(trend: Basis, share: float, column: int, cycles: float, length_scale: float) -> Season:
    """A trend plus a periodic part of `share` times its amplitude, scaled to a variance of about 1."""
    season, scale = periodic(column, cycles, length_scale), np.hypot(1, share)
    return Season(lambda x: np.hstack([trend.functions(x), share * season.functions(x)]) / scale, cycles)


def _correlation(kernel: str, distance: Array) -> Array:
    """At a distance in length scales. It levels off near 1e-26, since numbers that underflow are slow."""
    if kernel == "squared-exponential":
        return np.exp(-0.5 * np.minimum(distance, 11) ** 2)
    if kernel == "exponential":
        return np.exp(-np.minimum(distance, 60))
    if kernel == "matern-32":
        r = np.minimum(np.sqrt(3) * distance, 64)
        return (1 + r) * np.exp(-r)
    r = np.minimum(np.sqrt(5) * distance, 67)
    return (1 + r + r * r / 3) * np.exp(-r)
