"""A member of a family: one kernel of unit amplitude, on inputs scaled to 0–1."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ive
from sklearn.gaussian_process.kernels import RBF, Matern

from amsel._util.checks import Array
from amsel._util.spacing import blocks

STATIONARY = {
    "squared-exponential": RBF(),
    "matern-52": Matern(nu=2.5),
    "matern-32": Matern(nu=1.5),
    "exponential": Matern(nu=0.5),
}
LEAST_CORRELATION = 1e-26  # products of smaller ones underflow, which is slow
BLOCK_ENTRIES = 8000  # a Gram matrix is computed in blocks that fit in the processor's cache
HARMONICS = np.arange(1, 11, dtype=float)


class FamilySpec(NamedTuple):
    """What decides a family's members in one study. `columns` are the inputs that it uses."""

    name: str
    kernel: str
    columns: list[int]
    separate: list[int]
    factors: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Stationary:
    """A kernel of STATIONARY. An input that it does not use has an inverse length scale of 0."""

    kernel: str
    inverse_length_scales: Array
    factors: tuple[int, ...] = ()

    def between(self, a: Array, b: Array) -> Array:
        gram = np.zeros((len(a), len(b)))
        if not self.inverse_length_scales.any():
            return gram
        both = self._in_length_scales(np.vstack([a, b]))
        left, right = both[: len(a)], both[len(a) :]
        for rows in blocks(len(a), BLOCK_ENTRIES // max(len(b), 1) + 1):
            gram[rows] = np.maximum(STATIONARY[self.kernel](left[rows], right), LEAST_CORRELATION)
        return gram

    def diagonal(self, points: Array) -> Array:
        return np.full(len(points), float(self.inverse_length_scales.any()))

    def eigendecomposition(self, x: Array) -> tuple[Array, Array]:
        values, vectors = np.linalg.eigh(self.between(x, x))
        return np.maximum(values, 0), vectors

    def _in_length_scales(self, x: Array) -> Array:
        columns = []
        for i in np.flatnonzero(self.inverse_length_scales):
            column = one_hot(x[:, i], np.unique(x[:, i])) if i in self.factors else x[:, [i]]
            columns.append(self.inverse_length_scales[i] * column)
        return np.hstack(columns)


@dataclass(frozen=True, eq=False)
class Basis:
    """The kernel φ(a)ᵀφ(b) of a few basis functions φ (Rasmussen and Williams 2006, §2.1.2).

    Its cost is linear in the observations. For a periodic kernel on 500 of them, that is 40 times as fast as
    decomposing the whole Gram matrix (the `shortcuts` benchmark).
    """

    functions: Callable[[Array], Array]  # (N, D) → (N, r)
    cycles: float = 0.0  # of its periodic part, if any, over the input's range

    def between(self, a: Array, b: Array) -> Array:
        both = self.functions(np.vstack([a, b]))  # in one call, so that both get a factor's same levels
        return both[: len(a)] @ both[len(a) :].T

    def diagonal(self, points: Array) -> Array:
        return (self.functions(points) ** 2).sum(axis=1)

    def eigendecomposition(self, x: Array) -> tuple[Array, Array]:
        """The Gram matrix's r leading eigenvalues (r,) and eigenvectors (n, r). Its other eigenvalues are 0."""
        vectors, singular_values, _ = np.linalg.svd(self.functions(x), full_matrices=False)
        return singular_values**2, vectors


Member = Stationary | Basis
LogEvidence = Callable[[Member], float]


class WeightedMembers(NamedTuple):
    """The terms of a family's evidence. Each log weight is a member's log evidence plus its log prior."""

    members: list[Member]
    log_weights: Array
    error: float = 0.0  # of the log of their sum


def one_hot(codes: Array, levels: Array) -> Array:
    """(N,) → (N, levels). Any two levels are 1 apart, like the two ends of another input's range."""
    return (codes[:, None] == levels) / np.sqrt(2)


def linear(columns: list[int], factors: tuple[int, ...] = ()) -> Basis:
    """A slope for each of `columns`, or for a factor an offset for each level."""
    scale = np.sqrt(12 / len(columns))  # a uniform input has variance 1/12, so the sum has about 1

    def functions(x: Array) -> Array:
        slopes = x[:, [i for i in columns if i not in factors]] - 0.5
        offsets = [one_hot(x[:, i], np.unique(x[:, i])) for i in columns if i in factors]
        return scale * np.hstack([slopes, *offsets])

    return Basis(functions)


def periodic(column: int, cycles: float, length_scale: float) -> Basis:
    """The periodic kernel's Fourier series, without its constant term."""
    power = ive(HARMONICS, length_scale**-2)  # modified Bessel functions
    return Basis(_fourier_series(column, 2 * np.pi * cycles * HARMONICS, power), cycles)


def smooth(column: int, length_scale: float, extent: float) -> Basis:
    """The squared exponential kernel's Fourier series, for points within `extent` of each other."""
    reach = 5  # a Gaussian is negligible beyond this many sd: both the kernel and its spectrum
    lowest = 2 * np.pi / (extent + reach * length_scale)
    frequencies = np.arange(0, reach / length_scale, lowest)
    power = np.exp(-0.5 * (frequencies * length_scale) ** 2)
    power[1:] *= 2  # for the negative frequencies
    return Basis(_fourier_series(column, frequencies, power))


def trend_plus_season(trend: Basis, season: Basis, amplitude_ratio: float) -> Basis:
    """The season has `amplitude_ratio` times the trend's amplitude, and their sum has a variance of about 1."""

    def functions(x: Array) -> Array:
        both = np.hstack([trend.functions(x), amplitude_ratio * season.functions(x)])
        return both / np.hypot(1, amplitude_ratio)

    return Basis(functions, season.cycles)


def _fourier_series(column: int, frequencies: Array, power: Array) -> Callable[[Array], Array]:
    """A cosine and a sine for each angular frequency, with a total variance of 1."""
    amplitudes = np.sqrt(power / power.sum())

    def functions(x: Array) -> Array:
        angles = x[:, [column]] * frequencies
        return np.hstack([amplitudes * np.cos(angles), amplitudes * np.sin(angles)])

    return functions
