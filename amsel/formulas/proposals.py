"""Distributions to draw the parameters from. Each has a component around every point of a `Laplace`, in whose
coordinates u it is a Student t."""

from dataclasses import dataclass
from functools import lru_cache
from math import lgamma

import numpy as np
from scipy.special import gammaincinv, ndtri
from scipy.stats import qmc

from amsel._util.checks import Array, Indices, Mask, frozen
from amsel.formulas.laplace import Laplace, times
from amsel.formulas.likelihood import FormulaLikelihood

FREEDOM = 5
NEWTON_STEPS = 8
TOLERANCE = 0.02  # of u
LONGEST = 6.0  # of a straightened draw's u
REACH = 0.7  # how far a straightened draw may lie from the linear one, in lengths of the latter's step


def student_draws(count: int, dimensions: int, rng: np.random.Generator) -> Array:
    """Evenly spread points, turned at random."""
    turn = np.linalg.qr(rng.standard_normal((dimensions, dimensions)))[0]
    return _sobol_student(count, dimensions, int(rng.integers(4))) @ turn


@lru_cache(maxsize=64)
def _sobol_student(count: int, dimensions: int, seed: int) -> Array:
    shares = qmc.Sobol(dimensions + 1, seed=seed).random(count).clip(1e-10)
    return frozen(ndtri(shares[:, 1:]) * np.sqrt(FREEDOM / 2 / gammaincinv(FREEDOM / 2, shares[:, :1])))


def _student_density(squares: Array, dimensions: int) -> Array:
    """At these squared lengths of u."""
    half = (FREEDOM + dimensions) / 2
    constant = np.exp(lgamma(half) - lgamma(FREEDOM / 2)) / (FREEDOM * np.pi) ** (dimensions / 2)
    return constant * (1 + squares / FREEDOM) ** -half


@dataclass(frozen=True, eq=False)
class LinearProposal:
    """u is linear in z. This is quick, and serves a posterior that is broad or close to normal."""

    around: Laplace

    def draw(self, component: Indices, u: Array) -> Array:
        """The z (S, d) that has each `u` in the coordinates of its `component`."""
        return self.around.z[component] + times(self.around.inverse[component], u)

    def densities(self, z: Array) -> Array:
        """Under each component: (S, d) → (K, S)."""
        u = self.around.root @ z.T - self.around.root @ self.around.z[:, :, None]
        return _student_density(_squares(u), z.shape[1]) * np.exp(self.around.log_det)[:, None]


@dataclass(frozen=True, eq=False)
class Straightened:
    """u follows the curve itself, and Newton's method finds its z: randomise-then-optimise (Bardsley, Solonen,
    Haario and Laine 2014). This serves the thin, bent ridge that precise data leave.

    A component keeps to where the linear draw is a fair guess, and leaves the rest to others.
    """

    around: Laplace
    likelihood: FormulaLikelihood

    def draw(self, component: Indices, u: Array) -> Array:
        """As `LinearProposal.draw`, with NaN where Newton's method finds no z within reach."""
        parts = [
            self._solve(self.around[component[block]], u[block]) for block in self.likelihood.blocks(len(u))
        ]
        return np.vstack(parts)

    def densities(self, z: Array) -> Array:
        """t(u) |det du/dz| under each component, (S, d) → (K, S). It holds where the component `finds` z."""
        around, found = self.around, np.zeros((len(self.around.z), len(z)))
        offset = around.of_curve @ around.curves[:, :, None]
        for block in self.likelihood.blocks(len(z)):
            curves, jacobian = self._curves_and_jacobian(z[block])
            step = z[block].T - around.z[:, :, None]
            u = around.of_curve @ curves.T - offset + around.of_z @ step
            squares = _squares(u)
            k, s = np.nonzero((squares < LONGEST**2) & _within_reach(step, around.inverse @ u))
            slopes = around.of_z[k]
            slopes[:, :, : jacobian.shape[1]] += np.tensordot(around.of_curve, jacobian, (2, 2))[k, :, s]
            determinant = np.abs(np.linalg.det(slopes))
            found[k, block.start + s] = _student_density(squares[k, s], z.shape[1]) * determinant
        return found

    def finds(self, component: Indices, z: Array) -> Mask:
        """Whether each `component` can draw its z: whether Newton's method leads from that z's u back to it."""
        own = self.around[component]
        u = self._u(own, z, z - own.z)
        return _squares(self.draw(component, u) - z) <= 0.01 * _squares(z - own.z)

    def _u(self, own: Laplace, z: Array, step: Array) -> Array:
        """Of each z, which lies `step` from its `own` component."""
        return times(own.of_curve, self.likelihood.curves(z) - own.curves) + times(own.of_z, step)

    def _curves_and_jacobian(self, z: Array) -> tuple[Array, Array]:
        parameters = self.likelihood.model.parameters(z)
        curves = self.likelihood.model.curves(parameters, self.likelihood.x)
        return curves, self.likelihood.jacobian(z, parameters, curves)

    def _solve(self, own: Laplace, u: Array) -> Array:
        """`own` has each draw's component. The first step, back on to the ridge, uses that component's slopes."""
        linear, solved = times(own.inverse, u), np.full(u.shape, np.nan)
        reached = self._u(own, own.z + linear, linear)
        step, going = linear + times(own.inverse, u - reached), np.flatnonzero(_squares(u) < LONGEST**2)
        for _ in range(NEWTON_STEPS):
            curves, jacobian = self._curves_and_jacobian(own.z[going] + step[going])
            of_curve, slopes = own.of_curve[going], own.of_z[going]
            miss = u[going] - times(of_curve, curves - own.curves[going]) - times(slopes, step[going])
            slopes[:, :, : jacobian.shape[1]] += of_curve @ jacobian.mT
            done = _squares(miss) < TOLERANCE**2
            solved[going[done]] = step[going[done]]
            more = ~done & (np.abs(np.linalg.det(slopes)) > 0)
            if not len(going := going[more]):
                break
            step[going] += np.linalg.solve(slopes[more], miss[more, :, None])[:, :, 0]
        return np.where(_within_reach(solved, linear)[:, None], own.z + solved, np.nan)


def _squares(vectors: Array) -> Array:
    """Squared lengths along the second axis."""
    return np.einsum("kd...,kd...->k...", vectors, vectors)


def _within_reach(step: Array, linear: Array) -> Mask:
    return _squares(step - linear) < REACH**2 * _squares(linear)
