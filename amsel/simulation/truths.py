"""The function behind simulated data, and its noise. Both are keyed by a seed, never consumed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from amsel._util import checks, keyed
from amsel._util.checks import Array
from amsel.candidates import Observation
from amsel.formulas.bound import BoundFormula
from amsel.gp import draws
from amsel.gp.covariance import Covariance
from amsel.gp.draws import Function
from amsel.simulation.settings import LETTERS, PARAMETERS, Settings
from amsel.study import Study

FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "sine": lambda x: np.sin(4 * np.pi * x),
    "line": lambda x: 2 * x - 1,
    "step": lambda x: np.where(x < 0.55, -1.0, 1.0),
    "kink": lambda x: 4 * np.abs(x - 0.4) - 1,
    "chirp": lambda x: np.sin(25 * x**2),
}


@dataclass(frozen=True)
class Truth:
    """A draw from one of `hypotheses`, picked by their priors, or else a named `function` with `noise`."""

    hypotheses: tuple[Settings, ...] = ()
    function: str | None = None
    noise: float = 0.05

    def __post_init__(self) -> None:
        if not self.hypotheses or self.function is not None:
            checks.one_of(self.function, "function", FUNCTIONS)
            checks.whole(len(self.hypotheses), "The number of hypotheses beside a function", 0, 0)
        checks.whole(len(self.hypotheses), "The number of true hypotheses", 0, len(LETTERS))
        checks.within(self.noise, "The noise", PARAMETERS["noise"].low, PARAMETERS["noise"].high)

    def settings(self, seed: int) -> Settings | None:
        return (
            self.hypotheses[by_lot([each.prior for each in self.hypotheses], seed)]
            if self.hypotheses
            else None
        )


def by_lot(priors: Sequence[float], seed: int) -> int:
    return int(
        np.random.default_rng([seed, 0, keyed.DRAW]).choice(len(priors), p=np.divide(priors, sum(priors)))
    )


def named(function: str) -> Function:
    """With several inputs, the function is applied to their mean."""
    return lambda points: FUNCTIONS[function](points.mean(axis=1))


def draw(settings: Settings, anchors: Array, seed: int, given: Sequence[Observation] = ()) -> Function:
    """One function from the hypothesis's process, exact at the anchors, and conditioned on the observations `given`."""
    rng = np.random.default_rng([seed, 1, keyed.DRAW])
    covariance = Covariance(settings.covariance(), settings.features, anchors)
    function = draws.draw(covariance, _factor(settings, anchors.tobytes(), anchors.shape[1]), rng)
    if not given or not settings.noise:
        return function
    x, y = np.array([seen.x for seen in given]), np.array([seen.y for seen in given])
    return draws.conditioned(function, covariance, settings.noise, x, y, rng)


def draw_formula(model: BoundFormula, points: Array, rng: np.random.Generator) -> tuple[Function, Array]:
    """The formula with parameters from its prior, and the noise's sd at the `points`, where it is defined."""
    drawn = model.draw(points, rng)
    variance = 1.0 if model.labels else model.noise_variance(drawn, model.curves(drawn, points))[0]
    return lambda x: model.latent(model.curves(drawn, x))[0], np.sqrt(np.full(len(points), variance))


@lru_cache(maxsize=4)
def _factor(settings: Settings, anchors: bytes, inputs: int) -> Array:
    points = np.frombuffer(anchors).reshape(-1, inputs)
    return draws.prior_factor(
        Covariance(settings.covariance(), settings.features, points), settings.amplitude**2
    )


def measured(value: float, noise: float, study: Study, x: Array) -> float:
    """The study's next measurement at `x`, where the truth is `value`. A label is the sign of the noisy value."""
    repeat = int((study.x == x).all(axis=1).sum())
    y = float(value + noise * keyed.unit_noise(study.seed, x.tolist(), repeat))
    return float(y > 0) if study.labels else y


def error(study: Study, true: Array) -> float:
    """The averaged prediction's mean squared error at the candidates. For labels, `true` is the chance of class 1,
    and the result is the share of candidates whose likelier class it names."""
    predicted = study.predict().average
    if study.labels:  # an even guess is half right
        return float(np.mean(1 + np.sign(predicted.round(12) - 0.5) * np.sign(true - 0.5)) / 2)
    return float(np.mean((predicted - true) ** 2))
