"""The function behind simulated data, and its noise. Both are keyed by a seed, never consumed."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from sklearn.gaussian_process.kernels import ConstantKernel, Kernel, KernelOperator

from amsel._util import checks, keyed, spacing
from amsel._util.checks import Array
from amsel._util.lattices import lattice
from amsel.candidates import Observation
from amsel.formulas import Formula
from amsel.formulas.bound import BoundFormula
from amsel.gp import draws
from amsel.gp.covariance import Covariance
from amsel.gp.draws import Function
from amsel.hypothesis import AnyHypothesis, Hypothesis
from amsel.simulation.settings import LETTERS, PARAMETERS, Settings
from amsel.study import TASKS, Study

# In one input the dashboard's candidates are LINE, but a click can measure at any point of FINE_LINE.
LINE = lattice(201, 1)
FINE_LINE = lattice(1001, 1)
SIMULATED_OBSERVATIONS = 100  # that pin down a draw from a hypothesis of the user's own kind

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
        if not self.hypotheses:
            return None
        return self.hypotheses[true_index([each.prior for each in self.hypotheses], seed)]


def true_index(priors: Sequence[float], seed: int) -> int:
    """Which hypothesis the truth is drawn from."""
    rng = np.random.default_rng([seed, 0, keyed.DRAW])
    return int(rng.choice(len(priors), p=np.divide(priors, sum(priors))))


def named(function: str) -> Function:
    """With several inputs, the function is applied to their mean."""
    return lambda points: FUNCTIONS[function](points.mean(axis=1))


def from_hypothesis(
    hypothesis: AnyHypothesis,
    candidates: Array,
    names: Sequence[str],
    labels: bool,
    seed: int,
    given: Sequence[Observation] = (),
) -> tuple[Function, Function]:
    """A function drawn from the hypothesis, and the sd of the noise about it. For labels it is the latent function.

    `names` are those of the inputs. Only a Gaussian process is conditioned on the observations `given`.
    """
    rng = np.random.default_rng([seed, 1, keyed.DRAW])
    is_line = candidates.shape == LINE.shape and np.allclose(candidates, LINE)
    points = FINE_LINE if is_line else candidates
    if isinstance(hypothesis, Hypothesis):
        noise = 1.0 if labels else hypothesis.noise
        return _draw_process(hypothesis, points, given, rng), lambda x: np.full(len(x), noise)
    if isinstance(hypothesis, Formula):
        return _draw_formula(hypothesis.bind(names, labels), points, rng)
    study = Study([hypothesis], dict(zip(names, candidates.T, strict=True)), TASKS[labels])
    return _draw_by_simulation(study, rng)


def _draw_process(
    hypothesis: Hypothesis, points: Array, given: Sequence[Observation], rng: np.random.Generator
) -> Function:
    """The draw is exact at the points, or at 1,001 of them if there are more."""
    anchors = points[spacing.subsample(len(points), len(FINE_LINE))]
    covariance = Covariance(hypothesis.kernel, hypothesis.features, anchors)
    factor = _factor(_AnchoredPrior(hypothesis.kernel, hypothesis.features, anchors.tobytes(), covariance))
    function = draws.draw(covariance, factor, rng)
    if not given or not hypothesis.noise:
        return function
    x = np.array([seen.x for seen in given])
    y = np.array([seen.y for seen in given])
    return draws.conditioned(function, covariance, hypothesis.noise, x, y, rng)


def _draw_formula(
    formula: BoundFormula, points: Array, rng: np.random.Generator
) -> tuple[Function, Function]:
    """The parameters come from the prior, given that the formula is defined at all the `points`."""
    parameters = formula.draw(points, rng)

    def noise_sd(x: Array) -> Array:
        if formula.labels:
            return np.ones(len(x))
        variance = formula.noise_variance(parameters, formula.curves(parameters, x))[0]
        return np.full(len(x), np.sqrt(variance))

    return lambda x: formula.latent(formula.curves(parameters, x))[0], noise_sd


def _draw_by_simulation(study: Study, rng: np.random.Generator) -> tuple[Function, Function]:
    """Any hypothesis can simulate observations one by one, each given the earlier ones. Its mean is then the truth."""
    shuffled = rng.permutation(study.candidates)
    for x in np.resize(shuffled, (SIMULATED_OBSERVATIONS, len(study.names))):
        forecast = study.predict([x])
        y = rng.normal(forecast.mean.item(), forecast.sd.item())
        study = study.tell(x, y > 0 if study.labels else y)
    predict = study.posteriors[0].predict
    return lambda x: np.full(len(x), predict(x)[0]), lambda x: np.full(len(x), np.sqrt(predict(x)[2]))


@dataclass(frozen=True)
class _AnchoredPrior:
    """A `covariance` as a cache's key. scikit-learn's kernels can be compared, but not hashed."""

    kernel: Kernel = field(hash=False)
    features: Sequence[int] | None
    anchors: bytes
    covariance: Covariance = field(compare=False)


@lru_cache(maxsize=4)
def _factor(prior: _AnchoredPrior) -> Array:
    """A seed's draw depends on the jitter, and links rely on that draw. So the jitter follows the amplitude in front
    of the kernel wherever it can, and follows the largest variance only where the two are far apart."""
    first = prior.kernel
    while isinstance(first, KernelOperator):
        first = first.k1
    squared_amplitude = first.constant_value if isinstance(first, ConstantKernel) else 1.0
    largest = prior.covariance.diagonal(prior.covariance.candidates).max()
    if squared_amplitude < 1e5 * largest:
        with suppress(ValueError):  # too little jitter
            return draws.prior_factor(prior.covariance, squared_amplitude)
    return draws.prior_factor(prior.covariance, largest)


def measured(value: float, noise: float, study: Study, x: Array) -> float:
    """The study's next measurement at `x`, where the truth is `value`. A label is the sign of the noisy value."""
    repeat = int((study.x == x).all(axis=1).sum())
    y = float(value + noise * keyed.unit_noise(study.seed, x.tolist(), repeat))
    return float(y > 0) if study.labels else y


def error(predicted: Array, true: Array, labels: bool) -> float:
    """The mean squared error. For labels both are chances of class 1, and the result is the accuracy: the share of
    points whose likelier class is predicted."""
    if labels:  # an even guess is half right
        return float(np.mean(1 + np.sign(predicted.round(12) - 0.5) * np.sign(true - 0.5)) / 2)
    return float(np.mean((predicted - true) ** 2))
