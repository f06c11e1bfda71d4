"""A member of a family: a kernel of unit amplitude on inputs scaled to 0–1."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np
from scipy.special import ive
from sklearn.gaussian_process.kernels import Kernel

from amsel._util.checks import Array
from amsel.kernels import KERNELS

HARMONICS = np.arange(1, 11)


class Member(Protocol):
    def between(self, a: Array, b: Array) -> Array: ...

    def diagonal(self, points: Array) -> Array: ...

    def spectrum(self, x: Array) -> tuple[Array, Array]:
        """The Gram matrix's eigenvalues (r,) and eigenvectors (n, r). Any other eigenvalue is 0."""


@dataclass(frozen=True, eq=False)
class Stationary:
    """A catalogue kernel. `strengths` holds 1/ℓ for each input, and 0 for one that is not used."""

    kernel: str
    strengths: Array

    def between(self, a: Array, b: Array) -> Array:
        used = self.strengths > 0
        if not used.any():
            return np.zeros((len(a), len(b)))
        scaled = a[:, used] * self.strengths[used]
        return _unit(self.kernel)(scaled, None if a is b else b[:, used] * self.strengths[used])

    def diagonal(self, points: Array) -> Array:
        return np.full(len(points), float(self.strengths.any()))

    def spectrum(self, x: Array) -> tuple[Array, Array]:
        values, vectors = np.linalg.eigh(self.between(x, x))
        return np.maximum(values, 0), vectors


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


def linear(columns: list[int]) -> Basis:
    """Scaled to a variance of about 1 over the unit cube."""
    return Basis(lambda x: (x[:, columns] - 0.5) * np.sqrt(12 / len(columns)))


def periodic(column: int, cycles: float, length_scale: float) -> Basis:
    """The periodic kernel's Fourier series, without its constant, scaled to variance 1."""
    weights = ive(HARMONICS, length_scale**-2)
    weights = np.tile(np.sqrt(weights / weights.sum()), 2)

    def functions(x: Array) -> Array:
        angles = 2 * np.pi * cycles * x[:, [column]] * HARMONICS
        return np.hstack([np.cos(angles), np.sin(angles)]) * weights

    return Basis(functions)


@cache
def _unit(kernel: str) -> Kernel:
    return KERNELS[kernel].build(1.0)
