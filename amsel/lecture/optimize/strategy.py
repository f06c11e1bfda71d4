"""CMA-ES from the `cma` library, alone and with a surrogate, one generation at a time."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from amsel._util.checks import Array
from amsel.candidates import Observation
from amsel.families import Family
from amsel.lecture.optimize import acquisition
from amsel.study import Study

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "Could not import matplotlib")
    import cma
    from cma.fitness_models import SurrogatePopulation

KAPPA = 2.0
SIGMA = 1.0  # the first step size
START = 3.0  # the first mean is uniform within ± this

Function = Callable[[Array], Array]


@dataclass(frozen=True)
class CmaSettings:
    """The sizes of a search.

    `parents` is μ, `offspring` is λ and `extended` is λ_pre. Pre-selection keeps the best λ of λ_pre by `criterion`.
    Under generation control, each true generation is followed by `modelled` ones on the surrogate alone."""

    parents: int
    offspring: int
    extended: int
    criterion: str
    modelled: int


@dataclass(frozen=True, eq=False)
class Surrogate:
    """A squared exponential family on the nearest evaluated points, in the search distribution's own coordinates."""

    centre: Array
    whitening: Array
    x: Array
    y: Array

    def study(self) -> Study:
        z = (self.x - self.centre) @ self.whitening
        cube = np.outer([-1, 1], np.full(z.shape[1], np.abs(z).max()))
        return Study([Family("surrogate")], cube).extend(map(Observation, map(tuple, z), self.y))

    def scorer(self, criterion: str) -> Function:
        study, best = self.study(), float(self.y.min())
        return lambda points: acquisition.scores(
            criterion, study.predict((points - self.centre) @ self.whitening), best, KAPPA, 0
        )


@dataclass(frozen=True)
class LinearQuadratic:
    """lq-CMA-ES's model in the plane: the `coefficients` of 1, u, v, u², v² and uv, where (u, v) = x + `offset`."""

    offset: tuple[float, float]
    coefficients: tuple[float, float, float, float, float, float]

    def __call__(self, points: Array) -> Array:
        u, v = (points + self.offset).T
        return np.c_[np.ones_like(u), u, v, u**2, v**2, u * v] @ self.coefficients


@dataclass(frozen=True, eq=False)
class Generation:
    """One generation of a search.

    `points` were drawn from N(mean, covariance). The masks say which were ranked, truly evaluated, and chosen as
    parents. `values` holds every true value so far, in order."""

    mean: Array
    covariance: Array
    points: Array
    kept: np.ndarray
    evaluated: np.ndarray
    parents: np.ndarray
    surrogate: Surrogate | None
    values: Array
    model: LinearQuadratic | None = None


def first_distribution(inputs: int, seed: int) -> tuple[Array, Array]:
    """The mean and covariance that a search starts from."""
    return _start(inputs, seed)[1], SIGMA**2 * np.eye(inputs)


def _start(inputs: int, seed: int) -> tuple[np.random.Generator, Array]:
    rng = np.random.default_rng([seed, 0, 40])
    return rng, rng.uniform(-START, START, inputs)


def generations(
    function: Function, inputs: int, method: str, settings: CmaSettings, seed: int
) -> Iterator[Generation]:
    """The generations of a search, until CMA-ES stops itself. Every call of `function` goes through one counter."""
    rng, first_mean = _start(inputs, seed)
    seen: list[Array] = []
    values: list[float] = []

    def evaluate(x: Array) -> float:
        seen.append(np.array(x))
        values.append(float(function(seen[-1][None])[0]))
        return values[-1]

    options: dict[str, Any] = {"popsize": settings.offspring, "CMA_mu": settings.parents, "CMA_mirrors": 0}
    options |= {
        "randn": lambda *shape: rng.standard_normal(shape),
        "seed": np.nan,
        "verbose": -9,
        "signals_filename": "",
    }
    # The active update moves away from the worst offspring, but after pre-selection even those are good.
    options["CMA_active"] = method != "preselection"
    search = cma.CMAEvolutionStrategy(first_mean, SIGMA, options)
    linear_quadratic = SurrogatePopulation(evaluate) if method == "lq-cma" else None
    for number in count():
        mean = search.mean.copy()
        before = len(seen)
        covariance = search.sigma**2 * np.outer(search.sigma_vec.scaling, search.sigma_vec.scaling) * search.C
        ready = before >= 2 * (inputs + 1)
        preselects = ready and method == "preselection"
        modelled = ready and method == "generation-control" and number % (settings.modelled + 1) != 0
        surrogate = None
        if preselects or modelled:
            surrogate = local_surrogate(mean, covariance, np.array(seen), np.array(values))
        asked = search.ask(settings.extended if preselects else settings.offspring)
        points = np.array(asked)
        rows = kept = np.arange(len(points))
        if surrogate and preselects:
            scores = surrogate.scorer(settings.criterion)(points)
            kept = np.sort(np.argsort(-scores, kind="stable")[: settings.offspring])
        if linear_quadratic:
            fitness = list(linear_quadratic(asked))
        elif surrogate and modelled:
            fitness = (-surrogate.scorer("mean")(points)).tolist()
        else:
            fitness = [evaluate(x) for x in points[kept]]
        search.tell([asked[i] for i in kept], fitness)
        if linear_quadratic:
            search.inject([linear_quadratic.model.xopt])
        new = {x.tobytes() for x in seen[before:]}
        parents = kept[np.argsort(fitness, kind="stable")[: settings.parents]]
        evaluated = np.array([x.tobytes() in new for x in points])
        yield Generation(
            mean,
            covariance,
            points,
            np.isin(rows, kept),
            evaluated,
            np.isin(rows, parents),
            surrogate,
            np.array(values),
            _snapshot(linear_quadratic.model) if linear_quadratic and inputs == 2 else None,
        )
        if search.stop():
            return


def local_surrogate(mean: Array, covariance: Array, x: Array, y: Array) -> Surrogate:
    """A surrogate on the points nearest the mean: twice as many as a quadratic has coefficients, and ten more."""
    scales, axes = np.linalg.eigh(covariance)
    whitening = axes / np.sqrt(np.maximum(scales, 1e-14 * scales[-1]))
    squared_distance = (((x - mean) @ whitening) ** 2).sum(axis=1)
    nearest = np.argsort(squared_distance)[: (len(mean) + 1) * (len(mean) + 2) + 10]
    return Surrogate(mean, whitening, x[nearest], y[nearest])


def _snapshot(model: Any) -> LinearQuadratic:
    """The library's model in the plane as it is now. Terms that it does not use yet are 0."""
    coefficients = np.pad(model.coefficients, (0, 6 - len(model.coefficients)))
    return LinearQuadratic(tuple(model.expand_x(np.zeros(2))[1:3].tolist()), tuple(coefficients.tolist()))
