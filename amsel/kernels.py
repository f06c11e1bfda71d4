"""The named kernels: scikit-learn's, plus the two it lacks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.gaussian_process.kernels import (
    RBF,
    DotProduct,
    Kernel,
    Matern,
    NormalizedKernelMixin,
    RationalQuadratic,
    StationaryKernelMixin,
)

from amsel import checks
from amsel.checks import Array


class GammaExponential(StationaryKernelMixin, NormalizedKernelMixin, Kernel):
    """exp(−(r/ℓ)^γ), with 0 < γ ≤ 2 (Rasmussen and Williams 2006, Eq. 4.18)."""

    def __init__(self, length_scale: float = 1.0, gamma: float = 1.0) -> None:
        checks.positive(length_scale, "The length scale")
        checks.within(gamma, "γ", 1e-6, 2)
        self.length_scale, self.gamma = length_scale, gamma

    def __call__(self, X: Array, Y: Array | None = None) -> Array:
        return np.exp(-((cdist(X, X if Y is None else Y) / self.length_scale) ** self.gamma))

    def __repr__(self) -> str:
        return f"GammaExponential({self.length_scale!r}, {self.gamma!r})"


class Periodic(StationaryKernelMixin, NormalizedKernelMixin, Kernel):
    """exp(−2 Σ_d sin²(π (x_d − x'_d) / p) / ℓ²).

    A product over the inputs, so it is positive definite in any dimension. scikit-learn's
    ExpSineSquared takes the sine of the Euclidean distance, and is so only in one.
    """

    def __init__(self, length_scale: float = 1.0, period: float = 1.0) -> None:
        checks.positive(length_scale, "The length scale")
        checks.positive(period, "The period")
        self.length_scale, self.period = length_scale, period

    def __call__(self, X: Array, Y: Array | None = None) -> Array:
        # A squared exponential on the circle: the chord between two angles is 2 sin(Δ/2).
        angles = [2 * np.pi * np.asarray(x) / self.period for x in (X, X if Y is None else Y)]
        a, b = (np.hstack([np.cos(angle), np.sin(angle)]) for angle in angles)
        return np.exp(-0.5 * cdist(a, b, "sqeuclidean") / self.length_scale**2)

    def __repr__(self) -> str:
        return f"Periodic({self.length_scale!r}, {self.period!r})"


@dataclass(frozen=True)
class KernelType:
    """A catalogue entry. `build` takes the values of `parameters`, in order."""

    title: str
    formula: str
    parameters: tuple[str, ...]
    build: Callable[..., Kernel]


KERNELS = {
    "squared-exponential": KernelType("squared exponential", r"\exp(-r^2 / 2\ell^2)", ("length_scale",), RBF),
    "matern-52": KernelType(
        "Matérn 5/2",
        r"(1 + \sqrt5 r/\ell + 5r^2/3\ell^2) \exp(-\sqrt5 r/\ell)",
        ("length_scale",),
        lambda scale: Matern(scale, nu=2.5),
    ),
    "matern-32": KernelType(
        "Matérn 3/2",
        r"(1 + \sqrt3 r/\ell) \exp(-\sqrt3 r/\ell)",
        ("length_scale",),
        lambda scale: Matern(scale, nu=1.5),
    ),
    "exponential": KernelType(
        "exponential", r"\exp(-r/\ell)", ("length_scale",), lambda scale: Matern(scale, nu=0.5)
    ),
    "gamma-exponential": KernelType(
        "γ-exponential", r"\exp(-(r/\ell)^\gamma)", ("length_scale", "gamma"), GammaExponential
    ),
    "rational-quadratic": KernelType(
        "rational quadratic", r"(1 + r^2 / 2s\ell^2)^{-s}", ("length_scale", "shape"), RationalQuadratic
    ),
    "periodic": KernelType(
        "periodic",
        r"\exp(-2 \textstyle\sum_d \sin^2(\pi (x_d - x'_d) / p) / \ell^2)",
        ("length_scale", "period"),
        Periodic,
    ),
    "linear": KernelType("linear", r"1 + x \cdot x'", (), DotProduct),
}
