"""The search for a formula's best fits, with no starting values: Levenberg-Marquardt from many starts at once."""

from itertools import permutations

import numpy as np
from scipy.special import logsumexp

from amsel._util import keyed, progress
from amsel._util.checks import Array, Indices, Mask
from amsel.formulas.bound import BoundFormula
from amsel.formulas.laplace import Laplace, matvec
from amsel.formulas.likelihood import FormulaLikelihood, log_prior

DRAWS = 2048  # for each free parameter
STARTS = 32  # likewise
SURVIVORS = {25: 0.4, 85: 0.125, 400: 0}  # after so many steps, only this share of the starts goes on
RESTART_STARTS = 128
MOST_RESTARTS = 6
MOST_MODES = 128
NEGLIGIBLE = 10  # nats below the heaviest mode


def modes(likelihood: FormulaLikelihood, rng: np.random.Generator) -> tuple[Laplace, float] | None:
    """The distinct modes and the search's error, or None if the formula is undefined at the observed points.

    The error is the gain in log mass from the last restart. A gain suggests that more modes are left to find.
    """
    formula = likelihood.formula
    size = max(len(formula.free), 2)
    starts = _promising(likelihood, _draws(formula, DRAWS * size, rng), STARTS * size)
    if not len(starts):
        return None
    reached = _descend(likelihood, starts)
    found = _distinct(likelihood, reached)
    log_joint = likelihood.log_joint(reached)
    agreeing = np.mean(log_joint > log_joint.max() - 1)
    if agreeing > 0.5 and len(found.z) <= 2:
        return found, 0.0
    # Stop after one restart that gains nothing, or after two if few starts reached the best fit.
    patience = 1 if agreeing > 0.1 else 2
    for done in range(MOST_RESTARTS):
        progress.report("Searching for the best fit", done / MOST_RESTARTS)
        # Each parameter of the best fit is drawn anew with a chance of 0.4.
        fresh = _draws(formula, 2 * DRAWS, rng)
        redrawn = rng.random(fresh.shape) < 0.4
        tried = np.where(redrawn, fresh, found.z[0])[redrawn[:, : len(formula.free)].any(axis=1)]
        reached = _descend(likelihood, _promising(likelihood, tried, RESTART_STARTS))
        log_mass_before = logsumexp(found.log_mass)
        found = _distinct(likelihood, np.vstack([found.z, reached]))
        gain = float(logsumexp(found.log_mass) - log_mass_before)
        if gain < 0.05:
            patience -= 1
        if not patience:
            break
    return found, max(gain, 0)


def best_fit(formula: BoundFormula, seed: int, x: Array, y: Array) -> tuple[float, dict[str, float]]:
    """The highest log likelihood at any mode, and the parameters there."""
    rng = np.random.default_rng([seed, 0, keyed.SAMPLER])
    with np.errstate(all="ignore"):
        found = modes(FormulaLikelihood.of(formula, x, y), rng) if formula.unknown else None
    if not found:
        return -np.inf, {}
    z = found[0].z
    log_likelihood = found[0].log_joint - log_prior(z)
    best = formula.parameters(z[[log_likelihood.argmax()]])
    return log_likelihood.max(), {name: value.item() for name, value in best.items()}


def symmetries(formula: BoundFormula, x: Array, z: Array) -> Indices:
    """The permutations of the free parameters that leave the curve at `z` (d,) unchanged, as swapping two like terms
    does. Shape (permutations, p); the first is the identity."""
    parameters = formula.parameters(z[None])
    orders = np.array([*permutations(range(len(formula.free)))], int)
    values = formula.from_normal(z[None])[0]
    for points in (x[len(x) // 2 :][:1], x):  # one point rules out nearly all
        swapped = {name: values[orders[:, [column]]] for column, name in enumerate(formula.free)}
        curves = formula.curves(parameters | swapped, points)
        orders = orders[np.isclose(curves, curves[0], rtol=1e-12, atol=0, equal_nan=True).all(axis=1)]
    return orders[:MOST_MODES]


def _draws(formula: BoundFormula, count: int, rng: np.random.Generator) -> Array:
    """From the prior. A wide range seldom yields a small value, so half of the draws are spread over decades."""
    z = rng.standard_normal((count, len(formula.unknown)))
    half = z[::2, : len(formula.free)]
    smaller = formula.to_normal(formula.from_normal(half) * 10 ** rng.uniform(-3, 0, half.shape))
    half[:] = np.where(np.abs(smaller) < 5, smaller, half)
    return z


def _promising(likelihood: FormulaLikelihood, z: Array, count: int) -> Array:
    """Up to `count` starts, among the draws at which the formula is defined. A third have the highest log joint, a
    third correlate best with y, and a third are arbitrary."""
    centred = likelihood.y - likelihood.y.mean()
    correlation = np.zeros(len(z))  # up to a common factor
    for block in likelihood.blocks(len(z)):
        curves = likelihood.curves(z[block])
        z[block] = likelihood.with_fitted_noise(z[block], curves)
        correlation[block] = curves @ centred / (curves.std(axis=1) + 1e-6 * centred.std())
    log_joint = likelihood.log_joint(z)
    defined = np.flatnonzero(np.isfinite(log_joint))
    rankings = defined[np.argsort(-log_joint[defined])], defined[np.argsort(-correlation[defined])], defined
    return z[np.unique(np.concatenate([ranking[: count // 3] for ranking in rankings]))]


def _descend(likelihood: FormulaLikelihood, starts: Array) -> Array:
    """Where each start ends. It stops when it has converged, when 12 steps gain under 0.2 nats, or when it falls
    behind the others."""
    z = starts.copy()
    damping = np.full(len(z), 1e-2)
    log_joint = np.zeros(len(z))
    earlier = np.full(len(z), -np.inf)
    active = np.arange(len(z))
    for done in range(1, max(SURVIVORS) + 1):
        if not len(active):
            break
        z[active], log_joint[active], accepted, converged = _step(likelihood, z[active], damping[active])
        damping[active] *= np.where(accepted, 0.2, 3)
        active = active[~converged & (damping[active] < 1e3)]
        if done % 12 == 0:
            active = active[log_joint[active] > earlier[active] + 0.2]
            earlier = log_joint.copy()
        if done in SURVIVORS:
            active = active[np.argsort(-log_joint[active])[: int(SURVIVORS[done] * len(z))]]
    return z


def _step(likelihood: FormulaLikelihood, start: Array, damping: Array) -> tuple[Array, Array, Mask, Mask]:
    """One step with geodesic acceleration, which follows a curved valley (Transtrum and Sethna 2012).

    Gives the new z, its log joint, whether the step was accepted, and whether z has converged.
    """
    formula = likelihood.formula
    p = len(formula.free)
    curves = likelihood.curves(start)
    z = likelihood.with_fitted_noise(start, curves)
    parameters = formula.parameters(z)
    jacobian = likelihood.jacobian(z, parameters, curves)
    weighted = jacobian / formula.noise_variance(parameters, curves)[:, None]
    gradient = matvec(jacobian, likelihood.score(parameters, curves)) - z[:, :p]
    curvatures, axes = np.linalg.eigh(np.nan_to_num(weighted @ jacobian.mT, posinf=0, neginf=0))
    curvatures = curvatures.clip(0) + 1  # the prior's curvature is 1
    damped = curvatures + damping[:, None] * curvatures[:, -1:]

    def solve(right_side: Array) -> Array:
        step = np.zeros(z.shape)
        step[:, :p] = matvec(axes, matvec(axes.mT, right_side) / damped)
        return step

    velocity = solve(gradient)
    h = 0.1  # for the curves' second derivative along the velocity, by finite differences
    slope = matvec(jacobian.mT, velocity[:, :p])
    second_derivative = 2 / h**2 * (likelihood.curves(z + h * velocity) - curves - h * slope)
    acceleration = -solve(matvec(weighted, second_derivative))
    is_small = np.linalg.norm(acceleration, axis=1) <= np.linalg.norm(velocity, axis=1)
    moved = z + velocity + np.where(is_small[:, None], acceleration, 0) / 2
    old, new = likelihood.log_joint(np.vstack([z, moved])).reshape(2, -1)
    accepted = is_small & (new > old)
    newton_gain = (matvec(axes.mT, gradient) ** 2 / curvatures).sum(axis=1) / 2
    converged = (newton_gain < 0.01) & (np.abs(z - start).sum(axis=1) < 0.03)
    return np.where(accepted[:, None], moved, z), np.where(accepted, new, old), accepted, converged


def _distinct(likelihood: FormulaLikelihood, z: Array) -> Laplace:
    """The modes among these points and their images under the formula's `symmetries`, the heaviest first."""
    formula = likelihood.formula
    p = len(formula.free)
    found = _separate(Laplace.at(likelihood, z))
    swaps = symmetries(formula, likelihood.x, found.z[0])[1:]
    z = _with_likeliest_noise(likelihood, found.z)
    images = np.repeat(z, len(swaps), axis=0)
    images[:, :p] = formula.to_normal(formula.from_normal(z)[:, swaps].reshape(len(images), p))
    in_range = np.isfinite(images).all(axis=1)
    return _separate(Laplace.at(likelihood, np.vstack([z, images[in_range]])))


def _separate(points: Laplace) -> Laplace:
    """Drop the points of negligible mass, and those within 2 sd of a higher point."""
    left = np.flatnonzero(points.log_mass >= points.log_mass.max() - NEGLIGIBLE)
    left = left[np.argsort(-points.log_joint[left])]
    kept = []
    while len(left):
        highest = left[0]
        kept.append(highest)
        u = (points.z[left] - points.z[highest]) @ points.root[highest].T
        left = left[np.linalg.norm(u, axis=1) > 2]
    return points[np.array(kept)[np.argsort(-points.log_mass[kept])[:MOST_MODES]]]


def _with_likeliest_noise(likelihood: FormulaLikelihood, z: Array) -> Array:
    """The descent ignores the noise's prior. Allow for it by a line search along each of the noise's coordinates."""
    steps = np.geomspace(0.02, 3, 12)
    steps = np.r_[0, steps, -steps]
    for direction in np.eye(z.shape[1])[len(likelihood.formula.free) :]:
        tried = z[:, None] + steps[:, None] * direction
        log_joint = likelihood.log_joint(tried.reshape(-1, z.shape[1])).reshape(len(z), -1)
        z = tried[np.arange(len(z)), log_joint.argmax(axis=1)]
    return z
