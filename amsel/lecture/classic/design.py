"""Variance reduction for a Gaussian process, and optimal design for curves with a few parameters."""

from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, Self

import numpy as np
from scipy.special import ndtr
from sklearn.gaussian_process.kernels import RBF

from amsel._util import checks, keyed
from amsel._util.caching import cached
from amsel._util.checks import Array
from amsel.candidates import Observation
from amsel.gp import draws
from amsel.gp.covariance import Covariance
from amsel.hypothesis import Hypothesis
from amsel.lecture.classic import fisher, uncertainty
from amsel.lecture.lesson import AT_RANDOM, RANDOM, Example, Lesson
from amsel.strategies import STRATEGIES, Method
from amsel.study import Study

METHODS = {
    "d-optimal": Method(
        "D-optimal",
        "Shrink the volume of the parameters' ellipse most. F is the Fisher information so far, and vvᵀ that of x.",
        r"\min_x \det (F + v v^\top)^{-1}, \qquad v v^\top = \mathbb E_y\, u u^\top, "
        r"\qquad u = \nabla_\theta \log P_\theta(y \mid x)",
    ),
    "a-optimal": Method(
        "A-optimal",
        "Shrink the parameters' variances most, as weighed by a reference matrix A.",
        r"\min_x \operatorname{tr} \left( A\, (F + v v^\top)^{-1} \right)",
    ),
    "information-ratio": Method(
        "Fisher information ratio",
        "Shrink the variance of the predictions on the whole pool most: A-optimal, with the pool's information as A.",
        r"\min_x \operatorname{tr} \left( F_{\mathcal U}\, (F + v v^\top)^{-1} \right)",
    ),
}
REFERENCES = {
    "identity": "All parameters alike",
    "last": "The last parameter only",
    "end": "The prediction at the right end",
}
SIMULATIONS = 200
NAMES = ("θ₀", "θ₁", "θ₂", "θ₃", "θ₄")
PROCESS = Hypothesis("GP", RBF(0.2), noise=0.1)

_DESIGNS = (*METHODS, "random")
EXAMPLES = {
    "polynomial": Example(
        "Polynomial regression", "A good design measures a few places many times.", _DESIGNS
    ),
    "logistic": Example(
        "Logistic regression",
        "The best places depend on θ, so a good design follows the estimate.",
        _DESIGNS,
    ),
    "saturation": Example(
        "A saturating curve", "One place pins the plateau θ₀, and another the rate θ₁.", _DESIGNS
    ),
    "gp": Example(
        "Variance reduction, with a GP",
        "The edges are least sure, but an answer inside helps more neighbours.",
        ("variance-reduction", "variance", "random"),
    ),
}
_CURVES = {
    "polynomial": (fisher.polynomial(0.3), [0.2, 0.6, -1.0, 0.5, 0.4]),
    "logistic": (fisher.logistic(), [-0.8, 4.0]),
    "saturation": (fisher.saturation(0.1), [2.0, 3.0]),
}


@dataclass(frozen=True)
class Designing(Lesson):
    """The lesson on optimal experimental design.

    A step is the index of a candidate. Criteria are taken at the present estimate of θ, and the Cramér-Rao
    bound at the true θ.
    """

    EXAMPLES: ClassVar = EXAMPLES
    METHODS: ClassVar = METHODS | {
        "variance-reduction": STRATEGIES["variance-reduction"],
        "variance": uncertainty.METHODS["variance"],
        "random": RANDOM,
    }

    example: str = "polynomial"
    method: str = "d-optimal"
    steps: tuple[int, ...] = ()
    degree: int = 2
    reference: str = "identity"

    def __post_init__(self) -> None:
        super().__post_init__()
        for index in self.steps:
            checks.whole(index, "A step", 0, len(self.candidates) - 1)
        checks.whole(self.degree, "The degree", 1, 4)
        checks.one_of(self.reference, "reference matrix", REFERENCES)

    @property
    def is_gp(self) -> bool:
        return self.example == "gp"

    @property
    def headline(self) -> str:
        if self.method == "random":
            return AT_RANDOM
        if self.method == "variance":
            return "Ask where the variance is highest."
        return "Ask where the variance will fall most."

    @property
    def hint(self) -> str:
        if self.is_gp:
            return "Which strategy narrows the band fastest?"
        return "After a few queries an ellipse shows the doubt about θ. Watch it shrink."

    @property
    def candidates(self) -> Array:
        return np.linspace(0 if self.example in ("saturation", "gp") else -1, 1, 101).round(2)

    @property
    def curve(self) -> fisher.Curve:
        return _CURVES[self.example][0]

    @property
    def theta(self) -> Array:
        return np.array(_CURVES[self.example][1][: self.degree + 1])

    @cached
    def truth(self) -> Array:
        if self.is_gp:
            return _drawn(self.seed)
        return self.curve.mean(self.theta, self.candidates)

    @property
    def x(self) -> Array:
        return self.candidates[list(self.steps)]

    @cached
    def y(self) -> Array:
        noise = [_noise(self.seed, index, self.steps[:i].count(index)) for i, index in enumerate(self.steps)]
        return self._noisy(np.array(noise))

    def _noisy(self, normal: Array) -> Array:
        """The observations, given a standard normal number for each."""
        mean = self.truth[list(self.steps)]
        sd = PROCESS.noise if self.is_gp else self.curve.noise
        return (ndtr(normal) < mean) * 1.0 if sd is None else mean + sd * normal

    @cached
    def study(self) -> Study:
        study = Study([PROCESS], self.candidates)
        return study.extend(Observation((x,), y) for x, y in zip(self.x, self.y, strict=True))

    @cached
    def estimate(self) -> Array:
        """A weak prior keeps it finite while labels are separable or a rate is unknown."""
        if self.example == "polynomial":
            return self.curve.estimate(np.zeros(len(self.theta)), self.x, self.y, precision=1e-6)
        guess = np.array([0.0 if self.example == "logistic" else 1.0, 1.0])
        return self.curve.estimate(guess, self.x, self.y, precision=1 / 4**2)

    @property
    def predicted(self) -> Array:
        return self.study.predict().average if self.is_gp else self.curve.mean(self.estimate, self.candidates)

    @property
    def bound(self) -> Array | None:
        return fisher.bound(self.curve.information(self.theta, self.x))

    def simulated(self) -> Array:
        """Maximum-likelihood estimates from repeating the same design with other noise, shape (200, P)."""
        normal = np.random.default_rng([self.seed, 0, 22]).standard_normal((self.count, SIMULATIONS)).T
        return self.curve.estimate(self.theta, self.x, self._noisy(normal), 1e-6)

    def criterion(self) -> tuple[str, Array]:
        """What is gained at each candidate, and its name."""
        if self.method == "random":
            return "the same everywhere", np.ones(len(self.candidates))
        if self.method == "variance":
            return "variance", self.study.predict().function_sd[0] ** 2
        if self.is_gp:
            return "fall in mean variance", self.study.scores("variance-reduction")
        information = self.curve.information(self.estimate, self.x)
        v = self.curve.directions(self.estimate, self.candidates)
        inverse = fisher.bound(information)
        if inverse is None:
            return "F is singular: information in a new direction", fisher.novelty(information, v)
        if self.method == "d-optimal":
            return "rise in log det F", fisher.d_gain(inverse, v)
        if self.method == "a-optimal":
            identity = np.eye(len(inverse))
            end = self.curve.gradient(self.estimate, self.candidates[-1:])
            rows = {"identity": identity, "last": identity[-1:], "end": end}[self.reference]
            return "fall in tr(A F⁻¹)", fisher.a_gain(inverse, v, rows.T @ rows)
        return "fall in tr(F_U F⁻¹), per pool point", fisher.a_gain(inverse, v, v.T @ v / len(v))

    def step(self) -> Self:
        return self.then(self.pick(self.criterion()[1]))

    def click(self, at: tuple[float, ...]) -> Self:
        return self.then(int(np.abs(self.candidates - at[0]).argmin()))

    @property
    def metrics(self) -> dict[str, float]:
        return _metrics(self.but(method="random", reference="identity"))

    @property
    def story(self) -> str:
        said = "No query yet."
        if self.count:
            said = f"Query {self.count} gave y = {self.y[-1]:.3g} at x = {self.x[-1]:g}."
        if self.is_gp:
            return f"{said} The mean variance is {self.metrics['variance']:.2g}."
        if self.bound is None:
            return f"{said} The queries do not yet pin down all {len(self.theta)} parameters, so there is no bound."
        least = ", ".join(
            f"{name} {v**0.5:.2g}" for name, v in zip(NAMES, self.bound.diagonal(), strict=False)
        )
        return f"{said} The least sd that an unbiased estimate can have: {least}."


@lru_cache(maxsize=8192)
def _metrics(lesson: Designing) -> dict[str, float]:
    lesson = lesson.but()  # so that the cache's key holds no arrays
    mse = {"mse": float(np.mean((lesson.predicted - lesson.truth) ** 2))}
    if lesson.is_gp:
        return mse | {"variance": float(np.mean(lesson.study.predict().function_sd ** 2))}
    bound = lesson.bound
    return mse | {"size": np.nan if bound is None else float(np.linalg.det(bound) ** (0.5 / len(bound)))}


_noise = lru_cache(maxsize=8192)(lambda seed, index, repeat: keyed.unit_noise(seed, [index], repeat))


@lru_cache(maxsize=64)
def _drawn(seed: int) -> Array:
    points = np.linspace(0, 1, 101)[:, None]
    covariance = Covariance(PROCESS.kernel, None, points)
    rng = np.random.default_rng([seed, 1, keyed.DRAW])
    return draws.draw(covariance, draws.prior_factor(covariance, 1.0), rng)(points)
