"""Proposals for importance sampling. Each is a mixture with a component at every point of a `Laplace`. A component
is a Student t in that point's whitened coordinates u."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import gammaincinv, ndtri
from scipy.stats import multivariate_t, qmc

from amsel._util.checks import Array, Indices, Mask, frozen
from amsel.formulas.laplace import Laplace, matvec
from amsel.formulas.likelihood import FormulaLikelihood

NU = 5  # the Student t's degrees of freedom
NEWTON_STEPS = 8
TOLERANCE = 0.02  # in u, for Newton's method
MOST_RADIUS = 6.0  # Newton's method is tried only where |u| is less
TRUST = 0.7  # how far its solution may lie from the linear one, as a share of the linear step


def student_draws(count: int, dimensions: int, rng: np.random.Generator) -> Array:
    """Quasi-random draws from the standard Student t, under a random rotation."""
    rotation = np.linalg.qr(rng.standard_normal((dimensions, dimensions)))[0]
    return _sobol_student(count, dimensions, int(rng.integers(4))) @ rotation


@lru_cache(maxsize=64)
def _sobol_student(count: int, dimensions: int, seed: int) -> Array:
    """A normal vector over √(χ² / ν)."""
    uniform = qmc.Sobol(dimensions + 1, seed=seed).random(count).clip(1e-10)
    return frozen(ndtri(uniform[:, 1:]) * np.sqrt(NU / 2 / gammaincinv(NU / 2, uniform[:, :1])))


def _student_density(squared_norms: Array, dimensions: int) -> Array:
    """From |u|². SciPy gives only the peak, since its pdf takes four times as long on all of u."""
    return _student_peak(dimensions) * (1 + squared_norms / NU) ** (-(NU + dimensions) / 2)


@lru_cache
def _student_peak(dimensions: int) -> float:
    origin = np.zeros(dimensions)
    return multivariate_t.pdf(origin, origin, df=NU)


@dataclass(frozen=True, eq=False)
class LinearProposal:
    """u is linear in z. This is quick, and serves a posterior that is broad or close to normal."""

    centres: Laplace

    def draw(self, component: Indices, u: Array) -> Array:
        """The z (S, d) that has each `u` in the coordinates of its `component`."""
        return self.centres.z[component] + matvec(self.centres.inverse_root[component], u)

    def densities(self, z: Array) -> Array:
        """Under each component: (S, d) → (K, S)."""
        centres = self.centres
        u = centres.root @ z.T - centres.root @ centres.z[:, :, None]
        return _student_density(_squared_norms(u), z.shape[1]) * np.exp(centres.log_det)[:, None]


@dataclass(frozen=True, eq=False)
class RtoProposal:
    """Randomise-then-optimise (Bardsley, Solonen, Haario and Laine 2014): draw the nonlinear u, and solve for its z
    by Newton's method. This serves the thin, curved ridge that precise data leave.

    A component draws only within a trust region around the linear solution. Other components cover the rest.
    """

    centres: Laplace
    likelihood: FormulaLikelihood

    def draw(self, component: Indices, u: Array) -> Array:
        """As `LinearProposal.draw`, with NaN where Newton's method finds no z in the trust region."""
        blocks = self.likelihood.blocks(len(u))
        return np.vstack([self._solve(self.centres[component[block]], u[block]) for block in blocks])

    def densities(self, z: Array) -> Array:
        """t(u) |det du/dz| under each component, (S, d) → (K, S). It is right where the component `can_draw` z."""
        centres = self.centres
        densities = np.zeros((len(centres.z), len(z)))
        offset = centres.du_dcurve @ centres.curves[:, :, None]
        for block in self.likelihood.blocks(len(z)):
            curves, jacobian = self._curves_and_jacobian(z[block])
            step = z[block].T - centres.z[:, :, None]
            u = centres.du_dcurve @ curves.T - offset + centres.du_dz @ step
            squares = _squared_norms(u)
            k, s = np.nonzero((squares < MOST_RADIUS**2) & _is_trusted(step, centres.inverse_root @ u))
            du_dz = centres.du_dz[k]
            du_dz[:, :, : jacobian.shape[1]] += np.tensordot(centres.du_dcurve, jacobian, (2, 2))[k, :, s]
            determinant = np.abs(np.linalg.det(du_dz))
            densities[k, block.start + s] = _student_density(squares[k, s], z.shape[1]) * determinant
        return densities

    def can_draw(self, component: Indices, z: Array) -> Mask:
        """For each z, whether Newton's method leads from its u back to it, in its `component`."""
        centres = self.centres[component]
        step = z - centres.z
        u = _u(centres, self.likelihood.curves(z), step)
        return _squared_norms(self.draw(component, u) - z) <= 0.01 * _squared_norms(step)

    def _curves_and_jacobian(self, z: Array) -> tuple[Array, Array]:
        parameters = self.likelihood.formula.parameters(z)
        curves = self.likelihood.formula.curves(parameters, self.likelihood.x)
        return curves, self.likelihood.jacobian(z, parameters, curves)

    def _solve(self, centres: Laplace, u: Array) -> Array:
        """`centres` has a row for each u. The first correction reuses the Jacobian at the centre."""
        linear = matvec(centres.inverse_root, u)
        reached = _u(centres, self.likelihood.curves(centres.z + linear), linear)
        step = linear + matvec(centres.inverse_root, u - reached)
        solved = np.full(u.shape, np.nan)
        active = np.flatnonzero(_squared_norms(u) < MOST_RADIUS**2)
        for _ in range(NEWTON_STEPS):
            curves, jacobian = self._curves_and_jacobian(centres.z[active] + step[active])
            du_dcurve = centres.du_dcurve[active]
            du_dz = centres.du_dz[active]
            error = (
                u[active] - matvec(du_dcurve, curves - centres.curves[active]) - matvec(du_dz, step[active])
            )
            du_dz[:, :, : jacobian.shape[1]] += du_dcurve @ jacobian.mT
            converged = _squared_norms(error) < TOLERANCE**2
            solved[active[converged]] = step[active[converged]]
            goes_on = ~converged & (np.abs(np.linalg.det(du_dz)) > 0)
            active = active[goes_on]
            if not len(active):
                break
            step[active] += np.linalg.solve(du_dz[goes_on], error[goes_on, :, None])[:, :, 0]
        return np.where(_is_trusted(solved, linear)[:, None], centres.z + solved, np.nan)


def _u(centres: Laplace, curves: Array, step: Array) -> Array:
    """The nonlinear coordinates of points that lie `step` from their centres and have these `curves`."""
    return matvec(centres.du_dcurve, curves - centres.curves) + matvec(centres.du_dz, step)


def _squared_norms(vectors: Array) -> Array:
    """Along the second axis."""
    return np.einsum("kd...,kd...->k...", vectors, vectors)


def _is_trusted(step: Array, linear: Array) -> Mask:
    return _squared_norms(step - linear) < TRUST**2 * _squared_norms(linear)
