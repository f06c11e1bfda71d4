"""A formula that is tied to a study's inputs: from parameters to curves, and to the noise about them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

from amsel._util.caching import cached
from amsel._util.checks import LARGEST, Array
from amsel.formulas.priors import Prior, is_fixed

NOISE, RELATIVE_NOISE = "noise", "relative_noise"  # their names among the parameters

Parameters = Mapping[str, Array]  # S settings: each parameter's values, of shape (S, 1)


@dataclass(frozen=True, eq=False)
class BoundFormula:
    """A `function` of the parameters and of the inputs in `columns`. A formula for labels has no `noise_priors`.

    The d unknown parameters are held as standard normal numbers z, which each prior maps to its values.
    """

    function: Callable[[Mapping[str, Any]], Any]
    columns: Mapping[str, int]
    curve_priors: Mapping[str, Prior]
    noise_priors: Mapping[str, Prior]

    @property
    def labels(self) -> bool:
        return not self.noise_priors

    @property
    def used(self) -> list[int]:
        """The input columns that it uses."""
        return sorted(set(self.columns.values()))

    @cached
    def priors(self) -> dict[str, Prior]:
        return {**self.curve_priors, **self.noise_priors}

    @cached
    def unknown(self) -> list[str]:
        """The names of z's columns: those of the curve, and then those of the noise."""
        return [name for name, prior in self.priors.items() if not is_fixed(prior)]

    @cached
    def free(self) -> list[str]:
        """The unknown parameters of the curve."""
        return [name for name in self.unknown if name in self.curve_priors]

    def parameters(self, z: Array) -> dict[str, Array]:
        """From z of shape (S, d)."""
        columns = dict(zip(self.unknown, z.T, strict=True))
        fixed = np.zeros(len(z))
        return {
            name: prior.from_normal(columns.get(name, fixed))[:, None] for name, prior in self.priors.items()
        }

    def to_normal(self, values: Array) -> Array:
        """The z of values (S, p) of the `free` parameters. It is not finite outside a prior's range."""
        z = np.empty(values.shape)
        for column, name in enumerate(self.free):
            z[:, column] = self.priors[name].to_normal(values[:, column])
        return z

    def from_normal(self, z: Array) -> Array:
        """The values (S, p) of the `free` parameters."""
        values = np.empty((len(z), len(self.free)))
        for column, name in enumerate(self.free):
            values[:, column] = self.priors[name].from_normal(z[:, column])
        return values

    def curves(self, parameters: Parameters, x: Array) -> Array:
        """The formula's values, shape (S, N), with NaN where it is undefined. A chance is defined from 0 to 1."""
        with np.errstate(all="ignore"):
            values = self.function({**parameters, **{name: x[:, i] for name, i in self.columns.items()}})
            defined = (values >= 0) & (values <= 1) if self.labels else np.abs(values) <= LARGEST
        count = max(map(len, parameters.values()), default=1)
        return np.broadcast_to(np.where(defined, values, np.nan), (count, len(x)))

    def noise_variance(self, parameters: Parameters, curves: Array) -> Array:
        """The variance of an observation about each curve, shape (S, N). For even noise the shape is (S, 1)."""
        if self.labels:
            return np.maximum(curves * (1 - curves), 1e-9)
        if RELATIVE_NOISE not in self.noise_priors:
            return parameters[NOISE] ** 2
        return parameters[NOISE] ** 2 + (parameters[RELATIVE_NOISE] * curves) ** 2

    def log_densities(self, parameters: Parameters, curves: Array, y: Array) -> Array:
        """log p(y | parameters) of each observation, shape (S, n)."""
        with np.errstate(all="ignore"):
            if self.labels:
                return np.log(np.where(y == 1, curves, 1 - curves))
            variance = self.noise_variance(parameters, curves)
            return -0.5 * ((y - curves) ** 2 / variance + np.log(2 * np.pi * variance))

    def draw(self, x: Array, rng: np.random.Generator) -> dict[str, Array]:
        """One draw from the prior, given that the formula is defined at all of x."""
        drawn = self.parameters(rng.standard_normal((256, len(self.unknown))))
        defined = np.flatnonzero(np.isfinite(self.curves(drawn, x)).all(axis=1))
        if not len(defined):
            what = "leaves 0 to 1, so is no chance," if self.labels else "is undefined"
            raise ValueError(
                f"The true formula {what} somewhere in the input's range. Change it, or its ranges."
            )
        return {name: values[defined[:1]] for name, values in drawn.items()}

    def latent(self, curves: Array) -> Array:
        """For labels, the probit Φ⁻¹(p) of each chance p. Curves of numbers stay as they are."""
        return ndtri(curves.clip(1e-12, 1 - 1e-12)) if self.labels else curves
