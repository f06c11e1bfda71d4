"""Score, Fisher information, and the gains of optimal design by rank-one updates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from amsel._util.checks import Array


@dataclass(frozen=True, eq=False)
class Curve:
    """A model of y given x, with P parameters θ. `mean` takes θ (..., P) and x (N,) to (..., N), and `gradient` to
    (..., N, P). y is normal with sd `noise`. If `noise` is None, y is a label and `mean` its chance."""

    mean: Callable[[Array, Array], Array]
    gradient: Callable[[Array, Array], Array]
    noise: float | None

    def variance(self, theta: Array, x: Array) -> Array:
        mean = self.mean(theta, x)
        if self.noise is None:
            return np.maximum(mean * (1 - mean), 1e-300)
        return np.full(mean.shape, self.noise**2)

    def score(self, theta: Array, x: Array, y: Array) -> Array:
        """u = ∇ log p(y | x, θ), shape (..., N, P)."""
        return ((y - self.mean(theta, x)) / self.variance(theta, x))[..., None] * self.gradient(theta, x)

    def directions(self, theta: Array, x: Array) -> Array:
        """v, for which v vᵀ is the expectation of u uᵀ over y. Shape (..., N, P)."""
        return self.gradient(theta, x) / np.sqrt(self.variance(theta, x))[..., None]

    def information(self, theta: Array, x: Array) -> Array:
        v = self.directions(theta, x)
        return v.swapaxes(-1, -2) @ v

    def estimate(self, guess: Array, x: Array, y: Array, precision: float) -> Array:
        """Fisher scoring for each row of y (..., N), under a normal prior with this precision about `guess`."""
        theta = np.broadcast_to(guess, (*y.shape[:-1], len(guess)))
        for _ in range(40):
            gradient = self.score(theta, x, y).sum(axis=-2) - precision * (theta - guess)
            curvature = self.information(theta, x) + precision * np.eye(len(guess))
            step = np.linalg.solve(curvature, gradient[..., None])[..., 0]
            longest = np.abs(step).max(axis=-1, keepdims=True)
            theta = theta + step / np.maximum(longest, 1)
            if longest.max() < 1e-7:
                break
        return theta


def polynomial(noise: float) -> Curve:
    """θ₀ + θ₁x + θ₂x² + …"""

    def powers(theta: Array, x: Array) -> Array:
        return np.ones_like(theta)[..., None, :] * np.vander(x, theta.shape[-1], increasing=True)

    return Curve(lambda theta, x: theta @ np.vander(x, theta.shape[-1], increasing=True).T, powers, noise)


def logistic() -> Curve:
    """P(y = 1) = σ(θ₀ + θ₁x)."""

    def mean(theta: Array, x: Array) -> Array:
        return expit(np.clip(theta[..., [0]] + theta[..., [1]] * x, -30, 30))

    def gradient(theta: Array, x: Array) -> Array:
        p = mean(theta, x)
        return (p * (1 - p))[..., None] * np.vander(x, 2, increasing=True)

    return Curve(mean, gradient, None)


def saturation(noise: float) -> Curve:
    """θ₀ (1 − exp(−θ₁x))."""

    def decay(theta: Array, x: Array) -> Array:
        return np.exp(np.minimum(-theta[..., [1]] * x, 5))

    def gradient(theta: Array, x: Array) -> Array:
        return np.stack([1 - decay(theta, x), theta[..., [0]] * x * decay(theta, x)], axis=-1)

    return Curve(lambda theta, x: theta[..., [0]] * (1 - decay(theta, x)), gradient, noise)


def bound(information: Array) -> Array | None:
    """The Cramér-Rao bound F⁻¹, or None if F is singular. Parameters' units play no part in that test."""
    scale = np.sqrt(information.diagonal())
    if not scale.all():
        return None
    scaled = information / np.outer(scale, scale)
    if np.linalg.eigvalsh(scaled)[0] < 1e-10:
        return None
    return np.linalg.inv(scaled) / np.outer(scale, scale)


def d_gain(inverse: Array, v: Array) -> Array:
    """The rise in log det F from adding each row of v (N, P): the matrix determinant lemma."""
    return np.log1p(((v @ inverse) * v).sum(axis=1))


def a_gain(inverse: Array, v: Array, reference: Array) -> Array:
    """The fall in tr(A F⁻¹) from adding each row of v: the Sherman-Morrison formula."""
    inverse_v = v @ inverse
    return ((inverse_v @ reference) * inverse_v).sum(axis=1) / (1 + (inverse_v * v).sum(axis=1))


def novelty(information: Array, v: Array) -> Array:
    """For a singular F: the squared length of each v's projection on F's null space."""
    values, vectors = np.linalg.eigh(information)
    return ((v @ vectors[:, values <= max(1e-10 * values[-1], values[0])]) ** 2).sum(axis=1)
