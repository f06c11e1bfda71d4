"""What a study asks of a hypothesis, and the plainest kind: a Gaussian process with fixed settings."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, runtime_checkable

import numpy as np
from sklearn.gaussian_process.kernels import Kernel

from amsel._util import checks
from amsel._util.caching import Memo
from amsel._util.checks import Array
from amsel.candidates import default_names
from amsel.gp import classification, regression
from amsel.gp.covariance import Covariance


class Posterior(Protocol):
    """One hypothesis, given the observations.

    Two more attributes are optional: the numerical `error` of its log evidence, and its `expected_log_likelihood`.
    """

    @property
    def log_evidence(self) -> float:
        """log p(D | M), the log marginal likelihood."""

    def predict(self, points: Array) -> tuple[Array, Array, Array]:
        """p(y | x, M, D) at N points: the mean, the function's variance and the noise variance, each (N,)."""


@runtime_checkable
class AnyHypothesis(Protocol):
    """All that a hypothesis needs. `prior` is a weight; those of a study need not sum to 1."""

    @property
    def name(self) -> str: ...

    @property
    def prior(self) -> float: ...

    def condition(self, x: Array, y: Array) -> Posterior:
        """Given x of shape (n, D) and y of shape (n,); n may be 0."""


@dataclass(frozen=True, eq=False)
class Context:
    """What a hypothesis may know of its study. `memo` is for work that it shares with its `rivals`."""

    candidates: Array
    names: tuple[str, ...]
    labels: bool
    seed: int
    rivals: tuple[AnyHypothesis, ...]
    memo: Memo

    @classmethod
    def alone(cls, hypothesis: AnyHypothesis, x: Array, y: Array, labels: bool) -> "Context":
        """For conditioning on x and y outside a study."""
        if labels and not np.isin(y, (0, 1)).all():
            raise ValueError(
                f"{hypothesis.name!r} has no noise, so y must hold labels. Tell 0 or 1, or pass a noise=."
            )
        return cls(x, default_names(x.shape[1]), labels, 0, (hypothesis,), Memo())


@dataclass(frozen=True)
class PreparedHypothesis:
    """A hypothesis that is tied to one study."""

    condition: Callable[[Array, Array], Posterior]
    features: Sequence[int]  # the input columns that it uses
    has_enough_data: Callable[[Array], bool] = lambda y: True  # whether these y can speak for or against it


@runtime_checkable
class Preparing(Protocol):
    """A hypothesis that wants to see the study first: to check it, to scale by it, or to cache."""

    def prepare(self, context: Context) -> PreparedHypothesis: ...


def listed(hypotheses: Any) -> tuple[AnyHypothesis, ...]:
    """A study's hypotheses, checked."""
    rivals = tuple(hypotheses) if isinstance(hypotheses, Iterable) else ()
    if not rivals or not all(isinstance(hypothesis, AnyHypothesis) for hypothesis in rivals):
        raise ValueError(
            "hypotheses is not a list of hypotheses. Pass at least one, in a list. "
            "Each needs a name, a prior and condition(x, y)."
        )
    for hypothesis in rivals:
        check_name_and_prior(hypothesis)
    name, count = Counter(hypothesis.name for hypothesis in rivals).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{count} hypotheses are named {name!r}. Give each its own name.")
    return rivals


def prepared(hypothesis: AnyHypothesis, context: Context) -> PreparedHypothesis:
    if isinstance(hypothesis, Preparing):
        return hypothesis.prepare(context)
    return PreparedHypothesis(hypothesis.condition, range(len(context.names)))


@dataclass(frozen=True)
class Hypothesis:
    """A zero-mean Gaussian process, used exactly as given: nothing is rescaled or fitted.

    `noise` is a standard deviation; labels need none. `features` lists the input columns that the kernel
    sees (default: all).
    """

    name: str
    kernel: Kernel
    noise: float | None = None
    features: Sequence[int] | None = None
    prior: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "prior", check_name_and_prior(self))
        if not isinstance(self.kernel, Kernel):
            raise ValueError(f"{self.kernel!r} is not a kernel. Pass a scikit-learn kernel, as RBF(0.3).")
        for name, value in self.kernel.get_params().items():
            if name.endswith(("length_scale", "constant_value", "periodicity", "alpha")):
                for number in np.ravel(value).tolist():
                    checks.positive(number, f"The kernel's {name.split('__')[-1]}")
        object.__setattr__(self, "kernel", deepcopy(self.kernel))
        if self.noise is not None:
            object.__setattr__(self, "noise", checks.positive(self.noise, "The noise"))
        if self.features is not None:
            object.__setattr__(self, "features", checks.columns(self.features, fewest=1))

    def condition(self, x: Array, y: Array) -> Posterior:
        """For use outside a study. If the hypothesis has no noise, y holds labels."""
        return self.prepare(Context.alone(self, x, y, labels=self.noise is None)).condition(x, y)

    def prepare(self, context: Context) -> PreparedHypothesis:
        features = used_columns(self.name, self.features, context)
        covariance = Covariance(self.kernel, self.features, context.candidates)
        if context.labels:
            return PreparedHypothesis(partial(classification.condition, covariance), features)
        if self.noise is None:
            raise ValueError(f"Hypothesis {self.name!r} has no noise. Pass its standard deviation as noise=.")
        return PreparedHypothesis(partial(regression.condition, covariance, self.noise), features)


def check_name_and_prior(hypothesis: AnyHypothesis) -> float:
    """Gives the prior as a float."""
    if not isinstance(hypothesis.name, str) or not hypothesis.name:
        raise ValueError(f"The name {hypothesis.name!r} is not a text. Give each hypothesis a name.")
    return checks.within(hypothesis.prior, "The prior", 1e-300, 1e300)


def used_columns(name: str, features: Sequence[int] | None, context: Context) -> list[int]:
    """The `features`, checked against the study's inputs. None stands for all."""
    inputs = len(context.names)
    if features and max(features) >= inputs:
        raise ValueError(
            f"Hypothesis {name!r} uses feature {max(features)}, but the "
            f"candidates have {inputs} columns. Number features from 0 to {inputs - 1}."
        )
    return list(range(inputs) if features is None else features)
