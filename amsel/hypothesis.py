"""A hypothesis: a Gaussian process with a name and a prior weight."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
from sklearn.gaussian_process.kernels import Kernel

from amsel import checks, classification, regression
from amsel.checks import Array
from amsel.covariance import Covariance


class Posterior(Protocol):
    """One hypothesis, given the observations."""

    @property
    def log_evidence(self) -> float: ...

    def predict(self, points: Array) -> tuple[Array, Array, Array]:
        """The mean, the function's variance and the noise variance: (N, D) → three of (N,)."""


Learner = Callable[[Array, Array], Posterior]  # of x and y


@dataclass(frozen=True)
class Hypothesis:
    """A zero-mean Gaussian process, used exactly as given: nothing is rescaled or fitted.

    `noise` is a standard deviation; labels need none. `features` lists the input columns that the kernel
    sees (default: all). `prior` is a weight; the weights of a study need not sum to 1.
    """

    name: str
    kernel: Kernel
    noise: float | None = None
    features: Sequence[int] | None = None
    prior: float = 1.0

    def __post_init__(self) -> None:
        check_common(self)
        if not isinstance(self.kernel, Kernel):
            raise ValueError(f"{self.kernel!r} is not a kernel. Pass a scikit-learn kernel, as RBF(0.3).")
        for name, value in self.kernel.get_params().items():
            if name.endswith(("length_scale", "constant_value", "periodicity", "alpha")):
                for number in np.ravel(value).tolist():
                    checks.positive(number, f"The kernel's {name.split('__')[-1]}")
        object.__setattr__(self, "kernel", deepcopy(self.kernel))
        if self.noise is not None:
            object.__setattr__(self, "noise", checks.positive(self.noise, "The noise"))

    def learner(self, candidates: Array, labels: bool) -> Learner:
        covariance = Covariance(self.kernel, self.features, candidates)
        if labels:
            return partial(classification.condition, covariance)
        noise = self.noise
        if noise is None:
            raise ValueError(f"Hypothesis {self.name!r} has no noise. Pass its standard deviation as noise=.")
        return partial(regression.condition, covariance, noise)


def check_common(hypothesis: Any, may_ignore_all: bool = False) -> None:
    """Check and freeze a hypothesis's name, features and prior."""
    if not isinstance(hypothesis.name, str) or not hypothesis.name:
        raise ValueError(f"The name {hypothesis.name!r} is not a text. Give each hypothesis a name.")
    object.__setattr__(hypothesis, "prior", checks.within(hypothesis.prior, "The prior", 1e-300, 1e300))
    if hypothesis.features is not None:
        object.__setattr__(hypothesis, "features", columns(hypothesis.features))
        if not hypothesis.features and not may_ignore_all:
            raise ValueError("features is empty. List at least one column, or pass None.")


def columns(features: Any) -> tuple[int, ...]:
    listed = tuple(checks.whole(column, "A feature", 0, 10**6) for column in np.ravel(features).tolist())
    if len(set(listed)) < len(listed):
        raise ValueError(f"The features are {list(listed)}. List each column once.")
    return listed
