"""Functions drawn from a Gaussian process."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import solve_triangular

from amsel._util.checks import Array
from amsel.gp.covariance import Covariance
from amsel.gp.regression import cholesky

Function = Callable[[Array], Array]  # (N, D) → (N,)


def prior_factor(covariance: Covariance, variance: float) -> Array:
    """L, with L Lᵀ the covariance at the candidates, plus a billionth of `variance`."""
    gram = covariance.within(covariance.candidates)
    return cholesky(gram + 1e-9 * variance * np.eye(len(gram)))


def draw(covariance: Covariance, factor: Array, rng: np.random.Generator) -> Function:
    """An exact draw at the covariance's candidates, and the process's conditional mean between them."""
    weights = solve_triangular(factor, rng.standard_normal(len(factor)), lower=True, trans="T")
    return lambda points: covariance.between(points, covariance.candidates) @ weights


def conditioned(
    function: Function, covariance: Covariance, noise: float, x: Array, y: Array, rng: np.random.Generator
) -> Function:
    """A draw from the prior, turned into one from the posterior by Matheron's rule: add the regression of what
    it gets wrong."""
    miss = y - function(x) - noise * rng.standard_normal(len(y))
    correction = np.linalg.solve(covariance.within(x) + noise**2 * np.eye(len(y)), miss)
    return lambda points: function(points) + covariance.between(points, x) @ correction
