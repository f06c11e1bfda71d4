"""Functions drawn from a Gaussian process.

There are two ways to draw from a posterior. `at_points` gives values at given points, for any likelihood.
`conditioned` gives a function, for Gaussian noise only. It is kept for simulated truths because all seeds share its
one factor of the prior: at 1,001 points a draw takes about 3 ms, against 250 ms by `at_points`.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import solve_triangular

from amsel._util.checks import Array
from amsel.gp.covariance import Covariance
from amsel.gp.regression import cholesky
from amsel.gp.variance import Correlated

Function = Callable[[Array], Array]  # (N, D) → (N,)


def prior_factor(covariance: Covariance, variance: float) -> Array:
    """The Cholesky factor L of the prior covariance at the candidates, with a jitter of 1e-9 · `variance`."""
    gram = covariance.within(covariance.candidates)
    return cholesky(gram + 1e-9 * variance * np.eye(len(gram)))


def draw(covariance: Covariance, factor: Array, rng: np.random.Generator) -> Function:
    """A draw from the prior. At the candidates it is L z, and between them the mean given those values."""
    weights = solve_triangular(factor, rng.standard_normal(len(factor)), lower=True, trans="T")  # K⁻¹ L z
    return lambda points: covariance.between(points, covariance.candidates) @ weights


def conditioned(
    function: Function, covariance: Covariance, noise: float, x: Array, y: Array, rng: np.random.Generator
) -> Function:
    """Turn a draw f from the prior into one from the posterior, by Matheron's rule:
    f + k(·, x) (K + σ² I)⁻¹ (y − f(x) − ε), with ε ~ N(0, σ² I)."""
    residual = y - function(x) - noise * rng.standard_normal(len(y))
    weights = np.linalg.solve(covariance.within(x) + noise**2 * np.eye(len(y)), residual)
    return lambda points: function(points) + covariance.between(points, x) @ weights


def at_points(posterior: Correlated, points: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` draws of the function's values: (N, D) → (count, N)."""
    mean = posterior.predict(points)[0]
    return mean + centred_normal(posterior.between(points, points), count, rng)


def centred_normal(covariance: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` draws from N(0, covariance), by the symmetric square root. Unlike Cholesky's factor, that root changes
    little when the covariance changes little, and so do the draws of one seed."""
    eigenvalues, eigenvectors = np.linalg.eigh(covariance)
    root = eigenvectors * np.sqrt(eigenvalues.clip(0)) @ eigenvectors.T
    return rng.standard_normal((count, len(root))) @ root
