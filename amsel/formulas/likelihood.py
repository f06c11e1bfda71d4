"""A formula's likelihood as a function of z, and its derivatives.

Shapes: S settings of the parameters, n observations, d unknown parameters, of which the first p shape the curve.
"""

from dataclasses import dataclass

import numpy as np

from amsel._util.checks import Array
from amsel._util.spacing import blocks
from amsel.formulas.bound import NOISE, RELATIVE_NOISE, BoundFormula, Parameters

STEP = 1e-7  # in z, for derivatives by finite differences
BLOCK_SIZE = 50_000  # values of the formula computed at once, which bounds the memory


def log_prior(z: Array) -> Array:
    return -0.5 * (np.einsum("sd,sd->s", z, z) + z.shape[1] * np.log(2 * np.pi))


@dataclass(frozen=True, eq=False)
class FormulaLikelihood:
    formula: BoundFormula
    x: Array
    y: Array

    @classmethod
    def of(cls, formula: BoundFormula, x: Array, y: Array) -> "FormulaLikelihood":
        """Sorts the observations, so that no result depends on their order."""
        order = np.lexsort([y, *x.T])
        return cls(formula, x[order], y[order])

    def blocks(self, count: int) -> list[slice]:
        """Splits `count` settings into blocks that are computed at once."""
        return blocks(count, BLOCK_SIZE // max(len(self.y), 1) + 16)

    def curves(self, z: Array) -> Array:
        """At the observed points: (S, d) → (S, n)."""
        return self.formula.curves(self.formula.parameters(z), self.x)

    def log_joint(self, z: Array) -> Array:
        """log p(y | z) + log p(z), and −inf where the formula is undefined: (S, d) → (S,)."""
        total = log_prior(z)
        for block in self.blocks(len(z)):
            parameters = self.formula.parameters(z[block])
            curves = self.formula.curves(parameters, self.x)
            total[block] += self.formula.log_densities(parameters, curves, self.y).sum(axis=1)
        return np.where(np.isnan(total), -np.inf, total)

    def jacobian(self, z: Array, parameters: Parameters, curves: Array) -> Array:
        """d curves / dz, shape (S, p, n), given z's `parameters` and `curves`."""
        slopes = np.empty((len(z), len(self.formula.free), len(self.y)))
        for column, name in enumerate(self.formula.free):
            stepped = self.formula.priors[name].from_normal(z[:, [column]] + STEP)
            slopes[:, column] = self.formula.curves({**parameters, name: stepped}, self.x) - curves
        return np.where(np.isnan(slopes), 0, slopes / STEP)

    def score(self, parameters: Parameters, curves: Array) -> Array:
        """d log p(y | z) / d curves, shape (S, n)."""
        variance = self.formula.noise_variance(parameters, curves)
        residual = self.y - curves
        if RELATIVE_NOISE not in self.formula.noise_priors:
            return residual / variance
        through_variance = (residual**2 / variance - 1) * parameters[RELATIVE_NOISE] ** 2 * curves
        return (residual + through_variance) / variance

    def noise_information(self, z: Array, curves: Array) -> Array:
        """Fisher's information on the noise's own z, which is ½ Σ (d log variance / dz)²: (S, d − p, d − p)."""
        formula = self.formula
        p, d = len(formula.free), z.shape[1]
        variance = formula.noise_variance(formula.parameters(z), curves)
        slopes = np.empty((len(z), d - p, len(self.y)))
        for row, step in enumerate(STEP * np.eye(d)[p:]):
            stepped = formula.noise_variance(formula.parameters(z + step), curves)
            slopes[:, row] = np.log(stepped / variance) / STEP
        return slopes @ slopes.mT / 2

    def with_fitted_noise(self, z: Array, curves: Array) -> Array:
        """z after one fixed-point step toward the noise of maximum likelihood.

        Each term of the variance is multiplied by the mean squared standardised residual, weighted by that term's
        share of the variance. For even noise this gives the residuals' root mean square.
        """
        formula = self.formula
        fitted = z.copy()
        if formula.free == formula.unknown:
            return fitted
        parameters = formula.parameters(z)
        variance = np.broadcast_to(formula.noise_variance(parameters, curves), curves.shape)
        squares = (self.y - curves) ** 2 / variance
        for column in range(len(formula.free), len(formula.unknown)):
            name = formula.unknown[column]
            share = (1 if name == NOISE else curves**2) / variance
            sd = parameters[name][:, 0] * np.sqrt((share * squares).sum(axis=1) / share.sum(axis=1))
            fitted[:, column] = np.nan_to_num(formula.priors[name].to_normal(sd)).clip(-2.5, 2.5)
        return fitted
