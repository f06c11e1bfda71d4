"""Laplace's approximation of the posterior around each of K points, from Fisher's information."""

from dataclasses import dataclass, fields

import numpy as np

from amsel._util.checks import Array, Indices
from amsel.formulas.likelihood import FormulaLikelihood


def times(matrices: Array, vectors: Array) -> Array:
    """Each matrix times its vector: (S, a, b), (S, b) → (S, a)."""
    return np.einsum("sab,sb->sa", matrices, vectors)


@dataclass(frozen=True, eq=False)
class Laplace:
    """Near the point z[k], the posterior is about as wide as u = root[k] (z − z[k]) ~ N(0, I).

    Farther off, the curve's change is not linear in z. With that change itself in place of its linear part,
    u = of_curve[k] (curve(z) − curves[k]) + of_z[k] (z − z[k]) stays close to normal along a bent ridge.
    """

    z: Array  # (K, d)
    height: Array  # (K,), the log joint
    curves: Array  # (K, n)
    root: Array  # (K, d, d), triangular
    inverse: Array  # of the root
    of_curve: Array  # (K, d, n), du / dcurve
    of_z: Array  # (K, d, d), du / dz at a fixed curve

    @classmethod
    def at(cls, likelihood: FormulaLikelihood, z: Array) -> "Laplace":
        """By a QR factorisation of the Jacobian of the standardised residuals, with the prior's rows below it. R is
        the root, and u is Qᵀ times the change of those residuals."""
        model, count, free = likelihood.model, len(likelihood.y), len(likelihood.model.free)
        parameters = model.parameters(z)
        curves = model.curves(parameters, likelihood.x)
        sd = np.sqrt(model.noise_variance(parameters, curves))[:, None]
        residual_rows = np.zeros((len(z), z.shape[1], count))
        residual_rows[:, :free] = likelihood.jacobian(z, parameters, curves) / sd
        precision = np.tile(np.eye(z.shape[1]), (len(z), 1, 1))
        precision[:, free:, free:] += likelihood.noise_information(z, curves)
        prior_rows = np.linalg.cholesky(precision).mT
        q, root = np.linalg.qr(np.hstack([residual_rows.mT, prior_rows]))
        of_curve, of_z = q[:, :count].mT / sd, q[:, count:].mT @ prior_rows
        return cls(z, likelihood.log_joint(z), curves, root, np.linalg.inv(root), of_curve, of_z)

    def __getitem__(self, rows: Indices) -> "Laplace":
        return Laplace(*(getattr(self, field.name)[rows] for field in fields(self)))

    def departure(self, likelihood: FormulaLikelihood) -> Array:
        """For each point: by how many sd a linear step of one sd, along the posterior's axes, leaves the ridge."""
        count, dimensions = self.z.shape
        axes = np.linalg.svd(self.root)[0]
        u = np.concatenate([axes, -axes], axis=2)
        step = self.inverse @ u
        curves = likelihood.curves((self.z[:, None] + step.mT).reshape(-1, dimensions))
        change = curves.reshape(count, 2 * dimensions, -1) - self.curves[:, None]
        miss = self.of_curve @ change.mT + self.of_z @ step - u
        return np.nan_to_num(np.linalg.norm(miss, axis=1)).max(axis=1)

    @property
    def log_det(self) -> Array:
        """Of each root."""
        return np.log(np.abs(np.diagonal(self.root, axis1=1, axis2=2))).sum(axis=1)

    @property
    def log_mass(self) -> Array:
        """Each point's estimate of the log evidence."""
        return self.height - self.log_det + self.z.shape[1] / 2 * np.log(2 * np.pi)
