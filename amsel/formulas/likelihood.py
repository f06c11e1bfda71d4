"""A model and its observations, as a function of z: how well the parameters fit, and how sharply that changes.

Shapes: S settings of the parameters, n observations, d unknown parameters, of which the first p shape the curve.
"""

from dataclasses import dataclass

import numpy as np

from amsel._util.checks import Array
from amsel._util.spacing import blocks
from amsel.formulas.bound import NOISE, RELATIVE_NOISE, BoundFormula, Parameters

NUDGE = 1e-7  # in z, for derivatives by finite differences
AT_ONCE = 50_000  # values of the formula, which bounds temporary arrays


def log_prior(z: Array) -> Array:
    return -0.5 * (np.einsum("sd,sd->s", z, z) + z.shape[1] * np.log(2 * np.pi))


@dataclass(frozen=True, eq=False)
class FormulaLikelihood:
    model: BoundFormula
    x: Array
    y: Array

    @classmethod
    def of(cls, model: BoundFormula, x: Array, y: Array) -> "FormulaLikelihood":
        """In a fixed order, so that no result depends on the order of the observations."""
        order = np.lexsort([y, *x.T])
        return cls(model, x[order], y[order])

    def blocks(self, count: int) -> list[slice]:
        """Of `count` settings, those to handle at once."""
        return blocks(count, AT_ONCE // max(len(self.y), 1) + 16)

    def curves(self, z: Array) -> Array:
        """At the observed points: (S, d) → (S, n)."""
        return self.model.curves(self.model.parameters(z), self.x)

    def log_joint(self, z: Array) -> Array:
        """log p(y | z) + log p(z), and −inf where the formula is undefined: (S, d) → (S,)."""
        total = log_prior(z)
        for block in self.blocks(len(z)):
            parameters = self.model.parameters(z[block])
            curves = self.model.curves(parameters, self.x)
            total[block] += self.model.log_densities(parameters, curves, self.y).sum(axis=1)
        return np.where(np.isnan(total), -np.inf, total)

    def jacobian(self, z: Array, parameters: Parameters, curves: Array) -> Array:
        """d curves / dz, shape (S, p, n), given z's `parameters` and `curves`."""
        slopes = np.empty((len(z), len(self.model.free), len(self.y)))
        for column, name in enumerate(self.model.free):
            nudged = self.model.priors[name].from_normal(z[:, [column]] + NUDGE)
            slopes[:, column] = self.model.curves({**parameters, name: nudged}, self.x) - curves
        return np.where(np.isnan(slopes), 0, slopes / NUDGE)

    def score(self, parameters: Parameters, curves: Array) -> Array:
        """d log p(y | z) / d curves, shape (S, n)."""
        variance, miss = self.model.noise_variance(parameters, curves), self.y - curves
        if RELATIVE_NOISE not in self.model.noise_priors:
            return miss / variance
        return (miss + (miss**2 / variance - 1) * parameters[RELATIVE_NOISE] ** 2 * curves) / variance

    def noise_information(self, z: Array, curves: Array) -> Array:
        """Fisher's information on the noise's own z, which is ½ Σ (d log variance / dz)²: (S, d − p, d − p)."""
        model, first = self.model, len(self.model.free)
        variance = model.noise_variance(model.parameters(z), curves)
        slopes = np.empty((len(z), z.shape[1] - first, len(self.y)))
        for row, nudge in enumerate(NUDGE * np.eye(z.shape[1])[first:]):
            slopes[:, row] = (
                np.log(model.noise_variance(model.parameters(z + nudge), curves) / variance) / NUDGE
            )
        return slopes @ slopes.mT / 2

    def with_fitted_noise(self, z: Array, curves: Array) -> Array:
        """z with a noise that suits the residuals. Each part of the variance is scaled by the mean squared
        standardised residual, weighted by that part's share. For even noise this gives the residuals' own sd."""
        model, fitted = self.model, z.copy()
        if len(model.free) == len(model.unknown):
            return fitted
        parameters = model.parameters(z)
        variance = np.broadcast_to(model.noise_variance(parameters, curves), curves.shape)
        squares = (self.y - curves) ** 2 / variance
        for column, name in list(enumerate(model.unknown))[len(model.free) :]:
            share = (1 if name == NOISE else curves**2) / variance
            sd = parameters[name][:, 0] * np.sqrt((share * squares).sum(axis=1) / share.sum(axis=1))
            fitted[:, column] = np.nan_to_num(model.priors[name].to_normal(sd)).clip(-2.5, 2.5)
        return fitted
