"""Acquisition functions for minimising. Improvements are kept as logarithms, so that far tails still rank."""

import numpy as np
from scipy.special import erfcx, log_ndtr, logsumexp, ndtr

from amsel._util.checks import Array
from amsel.belief import Forecast
from amsel.strategies import Method

METHODS = {
    "ei": Method(
        "Expected improvement",
        "Evaluate where the expected gain on the best value so far, less ξ, is largest.",
        r"\mathbb E \max(f^* - \xi - f(x),\, 0)",
    ),
    "pi": Method(
        "Probability of improvement",
        "Evaluate where a gain of at least ξ is likeliest, however small it is.",
        r"P(f(x) < f^* - \xi)",
    ),
    "lcb": Method(
        "Lower confidence bound",
        "Evaluate where an optimist would. A larger κ explores more.",
        r"\min_x\ \mu(x) - \kappa\, \sigma(x)",
    ),
}
_TINY = 1e-80  # stands for an sd of 0; any z that it gives can still be squared


def log_probability_of_improvement(mean: Array, sd: Array, target: float) -> Array:
    """log P(f < target). A sure tie is no improvement."""
    z = (target - mean) / np.maximum(sd, _TINY)
    return log_ndtr(np.where((sd == 0) & (z == 0), -1e20, z))


def log_expected_improvement(mean: Array, sd: Array, target: float) -> Array:
    """log sd·(φ(z) + zΦ(z)). Below z = −1 the sum cancels, so φ is factored out."""
    sd = np.maximum(sd, _TINY)
    z = (target - mean) / sd
    near = np.maximum(z, -1)
    direct = np.log(np.exp(-(near**2) / 2) / np.sqrt(2 * np.pi) + near * ndtr(near))
    far = -np.minimum(z, -1)
    mills_term = np.where(far < 1e4, 1 - far * np.sqrt(np.pi / 2) * erfcx(far / np.sqrt(2)), far**-2)
    factored = np.log(mills_term) - far**2 / 2 - np.log(2 * np.pi) / 2
    return np.log(sd) + np.where(z > -1, direct, factored)


def moments(forecast: Forecast) -> tuple[Array, Array]:
    """The mean and sd of the function under the belief, without noise."""
    spread = forecast.function_sd**2 + (forecast.mean - forecast.average) ** 2
    return forecast.average, np.sqrt(np.exp(forecast.log_weights) @ spread)


def scores(name: str, forecast: Forecast, best: float, kappa: float, xi: float) -> Array:
    """Higher is better. The mean and the bound are negated. EI and PI are averaged under the belief, as logs."""
    if name in ("mean", "lcb"):
        mean, sd = moments(forecast)
        return kappa * sd - mean if name == "lcb" else -mean
    improvement = log_expected_improvement if name == "ei" else log_probability_of_improvement
    by_hypothesis = improvement(forecast.mean, forecast.function_sd, best - xi)
    return logsumexp(forecast.log_weights[:, None] + by_hypothesis, axis=0)


def shown(name: str, values: Array) -> Array:
    """Scores as the quantity that the formula names."""
    return np.exp(values) if name in ("ei", "pi") else -values
