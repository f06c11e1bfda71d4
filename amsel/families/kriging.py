"""Ordinary kriging: y ~ N(μ, s²C) with C = K + λI, for R noise ratios λ at once.

The level μ and log s have flat priors and are integrated exactly, so y's unit and offset drop out. That leaves
P = C⁻¹ − C⁻¹11ᵀC⁻¹ / 1ᵀC⁻¹1 in the place of C⁻¹. Arrays have a row for each λ.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.special import digamma, gammaln

from amsel._util.caching import cached
from amsel._util.checks import Array


def _ones_and_y(y: Array) -> Array:
    """Shape (n, 2). y is centred, so that a large offset costs no digits."""
    return np.column_stack([np.ones(len(y)), y - y.mean()])


@dataclass(frozen=True, eq=False)
class LevelEstimate:
    """Generalised least squares for the level of the centred y."""

    level: Array  # 1ᵀC⁻¹y / 1ᵀC⁻¹1
    precision: Array  # 1ᵀC⁻¹1
    sum_of_squares: Array  # yᵀPy
    log_det: Array  # log det C + log 1ᵀC⁻¹1

    @classmethod
    def of(cls, products: Array, log_det_c: Array) -> "LevelEstimate":
        """`products` (R, 2, 2) are SᵀC⁻¹S, for S = `_ones_and_y`."""
        precision = products[:, 0, 0]
        level = products[:, 0, 1] / precision
        total = products[:, 1, 1]
        sum_of_squares = np.maximum(total - level**2 * precision, 1e-14 * total)  # rounding could make it 0
        return cls(level, precision, sum_of_squares, log_det_c + np.log(precision))


def log_evidence(count: int, sum_of_squares: Array, log_det: Array) -> Array:
    """log p(y | λ) for `count` observations, from the terms of their `LevelEstimate`."""
    half = (count - 1) / 2
    return gammaln(half) - np.log(2) - half * np.log(np.pi * sum_of_squares) - log_det / 2


def estimate_by_tridiagonal(gram: Array, y: Array, noise_ratios: Array) -> LevelEstimate:
    """As `Kriging.estimate`, from K = Q T Qᵀ with a tridiagonal T, which needs no eigenvectors. On 500 rows, that
    makes an evidence 1.7 times as fast (the `shortcuts` benchmark)."""
    sides = _ones_and_y(y)
    reflectors, diagonal, off_diagonal, scales, _ = lapack.dsytrd(gram.T, lower=1, lwork=32 * len(gram))
    # QᵀS. Q leaves the first row alone, and LAPACK stores the rest of it as for a QR decomposition.
    rest = lapack.dormqr("L", "T", reflectors[1:, :-1], scales, sides[1:], lwork=sides.shape[1])[0]
    rotated = np.asfortranarray(np.vstack([sides[:1], rest]))
    products, log_dets = [], []
    for ratio in noise_ratios:
        pivots, _, solved, failed = lapack.dptsv(diagonal + ratio, off_diagonal, rotated)
        if failed:
            raise np.linalg.LinAlgError("Rounding has made a kernel indefinite.")
        products.append(rotated.T @ solved)
        log_dets.append(np.log(pivots).sum())
    return LevelEstimate.of(np.array(products), np.array(log_dets))


@dataclass(frozen=True, eq=False)
class Kriging:
    """One eigendecomposition of K serves every λ. Where K has rank r < n, C is λI outside its eigenvectors' span."""

    eigenvalues: Array  # (r,)
    eigenvectors: Array  # (n, r)
    y: Array
    noise_ratios: Array  # (R,)

    @cached
    def inverse_eigenvalues(self) -> Array:
        """Of C, shape (R, r)."""
        return 1 / (self.eigenvalues + self.noise_ratios[:, None])

    @cached
    def estimate(self) -> LevelEstimate:
        sides = _ones_and_y(self.y)
        inside = self.eigenvectors.T @ sides
        outer_products = (inside[:, :, None] * inside[:, None, :]).reshape(-1, 4)
        products = (self.inverse_eigenvalues @ outer_products).reshape(-1, 2, 2)
        log_det_c = -np.log(self.inverse_eigenvalues).sum(axis=1)
        if self._nullity:
            outside = sides - self.eigenvectors @ inside
            products += outside.T @ outside / self.noise_ratios[:, None, None]
            log_det_c += self._nullity * np.log(self.noise_ratios)
        return LevelEstimate.of(products, log_det_c)

    @property
    def log_evidence(self) -> Array:
        return log_evidence(len(self.y), self.estimate.sum_of_squares, self.estimate.log_det)

    @property
    def expected_log_likelihood(self) -> Array:
        """The posterior mean of log p(y | function, σ²), where σ² = λs² is the noise variance.

        Given s, the noise has the posterior N(λPy, s²(λI − λ²P)). And yᵀPy / s² is χ² with n − 1 degrees of
        freedom, which gives the means of log s² and of 1 / s².
        """
        count = len(self.y)
        ratio = self.noise_ratios
        mean_log_variance = np.log(ratio * self.estimate.sum_of_squares / 2) - digamma((count - 1) / 2)
        mean_inverse_scale = (count - 1) / self.estimate.sum_of_squares
        # The mean of |noise|² / σ² has one part from the noise's mean, and one from its variance.
        from_mean = ratio * (self._p_y**2).sum(axis=1) * mean_inverse_scale
        from_variance = count - ratio * self._p_diagonal.sum(axis=1)
        return -(count * (np.log(2 * np.pi) + mean_log_variance) + from_mean + from_variance) / 2

    # Leaving out each observation in turn, with μ and s integrated anew (Dubrule 1983). Shapes are (R, n).

    @property
    def left_out_residuals(self) -> Array:
        """Each observation less its prediction from the others."""
        return self._p_y / self._p_diagonal

    @property
    def left_out_scales(self) -> Array:
        """Of those predictions, each a Student t with n − 2 degrees of freedom."""
        return np.sqrt(self._others_sum_of_squares / ((len(self.y) - 2) * self._p_diagonal))

    @property
    def others_log_evidence(self) -> Array:
        log_det = self.estimate.log_det[:, None] + np.log(self._p_diagonal)
        return log_evidence(len(self.y) - 1, self._others_sum_of_squares, log_det)

    @property
    def _others_sum_of_squares(self) -> Array:
        of_all = self.estimate.sum_of_squares[:, None]
        return np.maximum(of_all - self._p_y**2 / self._p_diagonal, 1e-12 * of_all)

    @cached
    def _p_y(self) -> Array:
        return self._solve(self.y - self.y.mean()) - self.estimate.level[:, None] * self._solved_ones

    @cached
    def _p_diagonal(self) -> Array:
        squares = self.eigenvectors**2
        diagonal = self.inverse_eigenvalues @ squares.T  # of C⁻¹
        if self._nullity:
            diagonal += (1 - squares.sum(axis=1)) / self.noise_ratios[:, None]
        return np.maximum(diagonal - self._solved_ones**2 / self.estimate.precision[:, None], 1e-300)

    @cached
    def _solved_ones(self) -> Array:
        return self._solve(np.ones(len(self.y)))

    def _solve(self, vector: Array) -> Array:
        """C⁻¹ vector."""
        inside = vector @ self.eigenvectors
        solved = (self.inverse_eigenvalues * inside) @ self.eigenvectors.T
        if self._nullity:
            solved += (vector - self.eigenvectors @ inside) / self.noise_ratios[:, None]
        return solved

    @property
    def _nullity(self) -> int:
        return len(self.y) - len(self.eigenvalues)
