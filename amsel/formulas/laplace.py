"""Laplace's approximation of the posterior around each of K points, from Fisher's information."""

from dataclasses import dataclass, fields

import numpy as np

from amsel._util.checks import Array, Indices
from amsel.formulas.likelihood import FormulaLikelihood


def matvec(matrices: Array, vectors: Array) -> Array:
    """Each matrix times its vector: (S, a, b), (S, b) → (S, a)."""
    return np.einsum("sab,sb->sa", matrices, vectors)


@dataclass(frozen=True, eq=False)
class Laplace:
    """Near the point z[k], the whitened coordinates u = root[k] (z − z[k]) have the posterior N(0, I).

    Farther off, the curve is not linear in z. These coordinates then stay closer to normal, even along a curved ridge:
    u = du_dcurve[k] (curve(z) − curves[k]) + du_dz[k] (z − z[k]).
    """

    z: Array  # (K, d)
    log_joint: Array  # (K,)
    curves: Array  # (K, n)
    root: Array  # (K, d, d), a triangular R for which RᵀR is the posterior's precision
    inverse_root: Array
    du_dcurve: Array  # (K, d, n)
    du_dz: Array  # (K, d, d), at a fixed curve

    @classmethod
    def at(cls, likelihood: FormulaLikelihood, z: Array) -> "Laplace":
        """Stack the Jacobian of the standardised residuals on the prior's rows, and factorise that as QR. R is the
        root, and u is Qᵀ times the change of the stacked residuals."""
        formula = likelihood.formula
        n, p, d = len(likelihood.y), len(formula.free), z.shape[1]
        parameters = formula.parameters(z)
        curves = formula.curves(parameters, likelihood.x)
        sd = np.sqrt(formula.noise_variance(parameters, curves))[:, None]
        residual_rows = np.zeros((len(z), d, n))
        residual_rows[:, :p] = likelihood.jacobian(z, parameters, curves) / sd
        precision = np.tile(np.eye(d), (len(z), 1, 1))
        precision[:, p:, p:] += likelihood.noise_information(z, curves)
        prior_rows = np.linalg.cholesky(precision).mT
        q, root = np.linalg.qr(np.hstack([residual_rows.mT, prior_rows]))
        du_dcurve = q[:, :n].mT / sd
        du_dz = q[:, n:].mT @ prior_rows
        return cls(z, likelihood.log_joint(z), curves, root, np.linalg.inv(root), du_dcurve, du_dz)

    def __getitem__(self, rows: Indices) -> "Laplace":
        return Laplace(*(getattr(self, field.name)[rows] for field in fields(self)))

    def nonlinearity(self, likelihood: FormulaLikelihood) -> Array:
        """For each point, the largest error of the linear u, after a step of one sd along any principal axis."""
        count, d = self.z.shape
        axes = np.linalg.svd(self.root)[0]
        u = np.concatenate([axes, -axes], axis=2)
        step = self.inverse_root @ u
        curves = likelihood.curves((self.z[:, None] + step.mT).reshape(-1, d))
        change = curves.reshape(count, 2 * d, -1) - self.curves[:, None]
        error = self.du_dcurve @ change.mT + self.du_dz @ step - u
        return np.nan_to_num(np.linalg.norm(error, axis=1)).max(axis=1)

    @property
    def log_det(self) -> Array:
        """log |det root|, shape (K,)."""
        return np.log(np.abs(np.diagonal(self.root, axis1=1, axis2=2))).sum(axis=1)

    @property
    def log_mass(self) -> Array:
        """Laplace's estimate of the log evidence, from each point alone."""
        return self.log_joint - self.log_det + self.z.shape[1] / 2 * np.log(2 * np.pi)
