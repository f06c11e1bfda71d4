"""The function behind simulated data, and its noise. Both are keyed by a seed, never consumed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.linalg import solve_triangular

from amsel import checks
from amsel.checks import Array
from amsel.covariance import Covariance
from amsel.models import PARAMETERS, Model
from amsel.observation import Observation
from amsel.regression import cholesky

Function = Callable[[Array], Array]  # (N, D) → (N,)

FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "sine": lambda x: np.sin(4 * np.pi * x),
    "line": lambda x: 2 * x - 1,
    "step": lambda x: np.where(x < 0.55, -1.0, 1.0),
    "kink": lambda x: 4 * np.abs(x - 0.4) - 1,
    "chirp": lambda x: np.sin(25 * x**2),
}

# Streams of random numbers under one seed. Strategies use 0 and 1.
_DRAW, _NOISE, CANDIDATES, HELD_OUT, ORDER, UNKNOWNS = range(2, 8)


@dataclass(frozen=True)
class Truth:
    """A draw from one of `models`, picked by their priors, or else a named `function` with `noise`."""

    models: tuple[Model, ...] = ()
    function: str | None = None
    noise: float = 0.05

    def __post_init__(self) -> None:
        if not self.models or self.function is not None:
            checks.one_of(self.function, "function", FUNCTIONS)
            checks.whole(len(self.models), "The number of models beside a function", 0, 0)
        checks.within(self.noise, "The noise", PARAMETERS["noise"].low, PARAMETERS["noise"].high)

    def model(self, seed: int) -> Model | None:
        if not self.models:
            return None
        priors = np.array([model.prior for model in self.models])
        return self.models[
            np.random.default_rng([seed, 0, _DRAW]).choice(len(priors), p=priors / priors.sum())
        ]


def named(function: str) -> Function:
    """With several inputs, the function is applied to their mean."""
    return lambda points: FUNCTIONS[function](points.mean(axis=1))


def draw(model: Model, anchors: Array, seed: int, given: Sequence[Observation] = ()) -> Function:
    """One function from the model's process, conditioned on the noisy observations `given`.

    It is an exact draw at the anchors, and the process's conditional mean between them.
    """
    rng = np.random.default_rng([seed, 1, _DRAW])
    covariance = Covariance(model.covariance(), model.features, anchors)
    factor = _factor(model, anchors.tobytes(), anchors.shape[1])
    weights = solve_triangular(factor, rng.standard_normal(len(anchors)), lower=True, trans="T")
    if given and model.noise:
        # Matheron's rule: add the regression of what the unconditioned draw gets wrong.
        x, y = np.array([seen.x for seen in given]), np.array([seen.y for seen in given])
        miss = y - covariance.between(x, anchors) @ weights - model.noise * rng.standard_normal(len(y))
        correction = np.linalg.solve(covariance.within(x) + model.noise**2 * np.eye(len(y)), miss)
        anchors, weights = np.vstack([anchors, x]), np.r_[weights, correction]
    return lambda points: covariance.between(points, anchors) @ weights


def unit_noise(seed: int, x: Sequence[float], repeat: int) -> float:
    """A standard normal number that depends on the seed, the point, and how often it was measured before."""
    bits = (np.array(x, dtype=float) + 0.0).view(np.uint64).tolist()
    return float(np.random.default_rng([seed, repeat, _NOISE, *bits]).standard_normal())


@lru_cache(maxsize=4)
def _factor(model: Model, anchors: bytes, inputs: int) -> Array:
    points = np.frombuffer(anchors).reshape(-1, inputs)
    gram = Covariance(model.covariance(), model.features, points).within(points)
    return cholesky(gram + 1e-9 * model.amplitude**2 * np.eye(len(gram)))
