"""The two kernels of the lecture that scikit-learn lacks."""

from abc import abstractmethod
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import xlogy
from sklearn.gaussian_process.kernels import (
    Hyperparameter,
    Kernel,
    NormalizedKernelMixin,
    StationaryKernelMixin,
)

from amsel._util import checks
from amsel._util.checks import Array

Bounds = tuple[float, float] | str


class _Fittable(StationaryKernelMixin, NormalizedKernelMixin, Kernel):
    """What scikit-learn needs to fit a kernel: its gradient by the log of each parameter that is not fixed."""

    @property
    def hyperparameter_length_scale(self) -> Hyperparameter:
        return Hyperparameter("length_scale", "numeric", self.length_scale_bounds)

    def __call__(self, X: Array, Y: Array | None = None, eval_gradient: bool = False) -> Any:
        x = np.atleast_2d(X)
        gram = self.gram(x, x if Y is None else np.atleast_2d(Y))
        if not eval_gradient:
            return gram
        log_gradients = self.log_gradients(x)
        free = [gram * log_gradients[each.name] for each in self.hyperparameters if not each.fixed]
        return gram, np.moveaxis(np.reshape(free, (-1, *gram.shape)), 0, -1)

    def __repr__(self) -> str:
        values = (repr(value) for name, value in self.get_params().items() if not name.endswith("_bounds"))
        return f"{type(self).__name__}({', '.join(values)})"

    @abstractmethod
    def gram(self, a: Array, b: Array) -> Array: ...

    @abstractmethod
    def log_gradients(self, x: Array) -> dict[str, Array]:
        """∂ log k / ∂ log θ, for each parameter θ."""


class GammaExponential(_Fittable):
    """exp(−(r/ℓ)^γ), with 0 < γ ≤ 2 (Rasmussen and Williams 2006, Eq. 4.18)."""

    def __init__(
        self,
        length_scale: float = 1.0,
        gamma: float = 1.0,
        length_scale_bounds: Bounds = (1e-5, 1e5),
        gamma_bounds: Bounds = (0.01, 2.0),
    ) -> None:
        checks.positive(length_scale, "The length scale")
        checks.within(gamma, "γ", 1e-6, 2)
        self.length_scale, self.gamma = length_scale, gamma
        self.length_scale_bounds, self.gamma_bounds = length_scale_bounds, gamma_bounds

    @property
    def hyperparameter_gamma(self) -> Hyperparameter:
        return Hyperparameter("gamma", "numeric", self.gamma_bounds)

    def gram(self, a: Array, b: Array) -> Array:
        return np.exp(-((cdist(a, b) / self.length_scale) ** self.gamma))

    def log_gradients(self, x: Array) -> dict[str, Array]:
        power = (cdist(x, x) / self.length_scale) ** self.gamma
        return {"length_scale": self.gamma * power, "gamma": -xlogy(power, power)}


class Periodic(_Fittable):
    """exp(−2 Σ_d sin²(π (x_d − x'_d) / p) / ℓ²).

    A product over the inputs, so it is positive definite in any dimension. scikit-learn's
    ExpSineSquared takes the sine of the Euclidean distance, and is so only in one.
    """

    def __init__(
        self,
        length_scale: float = 1.0,
        period: float = 1.0,
        length_scale_bounds: Bounds = (1e-5, 1e5),
        period_bounds: Bounds = (1e-5, 1e5),
    ) -> None:
        checks.positive(length_scale, "The length scale")
        checks.positive(period, "The period")
        self.length_scale, self.period = length_scale, period
        self.length_scale_bounds, self.period_bounds = length_scale_bounds, period_bounds

    @property
    def hyperparameter_period(self) -> Hyperparameter:
        return Hyperparameter("period", "numeric", self.period_bounds)

    def gram(self, a: Array, b: Array) -> Array:
        # A squared exponential on the circle: the chord between two angles is 2 sin(Δ/2).
        angles = (2 * np.pi * x / self.period for x in (a, b))
        left, right = (np.hstack([np.cos(angle), np.sin(angle)]) for angle in angles)
        return np.exp(-0.5 * cdist(left, right, "sqeuclidean") / self.length_scale**2)

    def log_gradients(self, x: Array) -> dict[str, Array]:
        angle = np.pi * (x[:, None] - x) / self.period
        weight = 2 / self.length_scale**2
        return {
            "length_scale": 2 * weight * (np.sin(angle) ** 2).sum(axis=-1),
            "period": weight * (angle * np.sin(2 * angle)).sum(axis=-1),
        }
