"""The search for a formula's best fits, with no starting values: Levenberg-Marquardt from many starts at once."""

from itertools import permutations

import numpy as np
from scipy.special import logsumexp

from amsel._util import keyed, progress
from amsel._util.checks import Array, Indices, Mask
from amsel.formulas.bound import BoundFormula
from amsel.formulas.laplace import Laplace, times
from amsel.formulas.likelihood import FormulaLikelihood, log_prior

DRAWS, STARTS = 2048, 32  # for each free parameter
ROUNDS = {25: 0.4, 85: 0.125, 400: 0}  # after so many steps, this share of the starts goes on
RESTARTS, MOST_RESTARTS = 128, 6
MOST_MODES = 128
NEGLIGIBLE = 10  # nats below the heaviest mode


def modes(likelihood: FormulaLikelihood, rng: np.random.Generator) -> tuple[Laplace, float] | None:
    """The distinct modes, and the log of the factor by which the last restart raised their mass: a sign that more
    are left to find. None if the formula is undefined at the observed points."""
    model = likelihood.model
    size = max(len(model.free), 2)
    starts = _promising(likelihood, _draws(model, DRAWS * size, rng), STARTS * size)
    if not len(starts):
        return None
    reached = _descend(likelihood, starts)
    found, heights = _distinct(likelihood, reached), likelihood.log_joint(reached)
    agreeing = np.mean(heights > heights.max() - 1)
    if agreeing > 0.5 and len(found.z) <= 2:
        return found, 0.0
    # The rarer the best fit was among the starts, the more restarts must find nothing better.
    gain, patience = 0.0, 1 if agreeing > 0.1 else 2
    for done in range(MOST_RESTARTS):
        progress.report("Searching for the best fit", done / MOST_RESTARTS)
        # Each parameter of the best fit is drawn anew with a chance of 0.4.
        fresh = _draws(model, 2 * DRAWS, rng)
        redrawn = rng.random(fresh.shape) < 0.4
        tried = np.where(redrawn, fresh, found.z[0])[redrawn[:, : len(model.free)].any(axis=1)]
        reached = _descend(likelihood, _promising(likelihood, tried, RESTARTS))
        before, found = found, _distinct(likelihood, np.vstack([found.z, reached]))
        gain = float(logsumexp(found.log_mass) - logsumexp(before.log_mass))
        if not (patience := patience - (gain < 0.05)):
            break
    return found, max(gain, 0)


def best_fit(model: BoundFormula, seed: int, x: Array, y: Array) -> tuple[float, dict[str, float]]:
    """The highest log likelihood at any mode, and the parameters there."""
    with np.errstate(all="ignore"):
        found = model.unknown and modes(
            FormulaLikelihood.of(model, x, y), np.random.default_rng([seed, 0, keyed.SAMPLER])
        )
    if not found:
        return -np.inf, {}
    z, heights = found[0].z, found[0].height - log_prior(found[0].z)
    return heights.max(), {
        name: value.item() for name, value in model.parameters(z[[heights.argmax()]]).items()
    }


def symmetries(model: BoundFormula, x: Array, z: Array) -> Indices:
    """The orders of the free parameters that leave the curve at `z` (d,) as it is, such as two terms swapped.
    Shape (orders, p); the first is the given order."""
    parameters, orders = model.parameters(z[None]), np.array([*permutations(range(len(model.free)))], int)
    values = model.from_normal(z[None])[0]
    for points in (x[len(x) // 2 :][:1], x):  # one point rules out nearly all
        swapped = {name: values[orders[:, [column]]] for column, name in enumerate(model.free)}
        curves = model.curves(parameters | swapped, points)
        orders = orders[np.isclose(curves, curves[0], rtol=1e-12, atol=0, equal_nan=True).all(axis=1)]
    return orders[:MOST_MODES]


def _draws(model: BoundFormula, count: int, rng: np.random.Generator) -> Array:
    """From the prior. A wide range seldom yields a small value, so half of the draws are spread over decades."""
    z = rng.standard_normal((count, len(model.unknown)))
    half = z[::2, : len(model.free)]
    smaller = model.to_normal(model.from_normal(half) * 10 ** rng.uniform(-3, 0, half.shape))
    half[:] = np.where(np.abs(smaller) < 5, smaller, half)
    return z


def _promising(likelihood: FormulaLikelihood, z: Array, count: int) -> Array:
    """Of the draws at which the formula is defined, a third each: those that fit best, those whose shape fits best
    whatever their height, and any others."""
    alike, centred = np.zeros(len(z)), likelihood.y - likelihood.y.mean()
    for block in likelihood.blocks(len(z)):
        curves = likelihood.curves(z[block])
        z[block] = likelihood.with_fitted_noise(z[block], curves)
        alike[block] = curves @ centred / (curves.std(axis=1) + 1e-6 * centred.std())
    heights = likelihood.log_joint(z)
    defined = np.flatnonzero(np.isfinite(heights))
    orders = defined[np.argsort(-heights[defined])], defined[np.argsort(-alike[defined])], defined
    return z[np.unique(np.concatenate([order[: count // 3] for order in orders]))]


def _descend(likelihood: FormulaLikelihood, starts: Array) -> Array:
    """Where each start ends. It stops once a full step would gain nothing, when it only creeps along a ridge, or
    when it falls behind the others."""
    z, damping, heights = starts.copy(), np.full(len(starts), 1e-2), np.zeros(len(starts))
    going, earlier = np.arange(len(z)), np.full(len(z), -np.inf)
    for done in range(1, max(ROUNDS) + 1):
        if not len(going):
            break
        z[going], heights[going], taken, settled = _step(likelihood, z[going], damping[going])
        damping[going] *= np.where(taken, 0.2, 3)
        going = going[~settled & (damping[going] < 1e3)]
        if done % 12 == 0:
            going, earlier = going[heights[going] > earlier[going] + 0.2], heights.copy()
        if done in ROUNDS:
            going = going[np.argsort(-heights[going])[: int(ROUNDS[done] * len(z))]]
    return z


def _step(likelihood: FormulaLikelihood, z: Array, damping: Array) -> tuple[Array, Array, Mask, Mask]:
    """One step with geodesic acceleration, which follows a curved valley (Transtrum and Sethna 2012).

    Gives the new z, its log joint, whether the step was taken, and whether z has settled.
    """
    model, free = likelihood.model, len(likelihood.model.free)
    curves = likelihood.curves(z)
    before, z = z, likelihood.with_fitted_noise(z, curves)
    parameters = model.parameters(z)
    jacobian = likelihood.jacobian(z, parameters, curves)
    weighted = jacobian / model.noise_variance(parameters, curves)[:, None]
    gradient = times(jacobian, likelihood.score(parameters, curves)) - z[:, :free]
    values, vectors = np.linalg.eigh(np.nan_to_num(weighted @ jacobian.mT, posinf=0, neginf=0))
    values = values.clip(0) + 1  # the prior's curvature is 1
    damped = values + damping[:, None] * values[:, -1:]

    def solve(side: Array) -> Array:
        step = np.zeros(z.shape)
        step[:, :free] = times(vectors, times(vectors.mT, side) / damped)
        return step

    velocity = solve(gradient)
    # The curves' second derivative along the step, from a probe a share h of the way.
    h, slope = 0.1, times(jacobian.mT, velocity[:, :free])
    bend = 2 / h**2 * (likelihood.curves(z + h * velocity) - curves - h * slope)
    acceleration = -solve(times(weighted, bend))
    tame = np.linalg.norm(acceleration, axis=1) <= np.linalg.norm(velocity, axis=1)
    moved = z + velocity + np.where(tame[:, None], acceleration, 0) / 2
    old, new = likelihood.log_joint(np.vstack([z, moved])).reshape(2, -1)
    taken = tame & (new > old)
    gain = (times(vectors.mT, gradient) ** 2 / values).sum(axis=1) / 2
    settled = (gain < 0.01) & (np.abs(z - before).sum(axis=1) < 0.03)
    return np.where(taken[:, None], moved, z), np.where(taken, new, old), taken, settled


def _distinct(likelihood: FormulaLikelihood, z: Array) -> Laplace:
    """The modes among these points and their twins, the heaviest first."""
    found = _apart(Laplace.at(likelihood, z))
    model, free = likelihood.model, len(likelihood.model.free)
    orders = symmetries(model, likelihood.x, found.z[0])
    z = _with_likeliest_noise(likelihood, found.z)
    twins = np.repeat(z, len(orders) - 1, axis=0)
    twins[:, :free] = model.to_normal(model.from_normal(z)[:, orders[1:]].reshape(len(twins), free))
    return _apart(Laplace.at(likelihood, np.vstack([z, twins[np.isfinite(twins).all(axis=1)]])))


def _apart(points: Laplace) -> Laplace:
    """Without those that weigh next to nothing, or lie on the slope of a higher one."""
    left = np.flatnonzero(points.log_mass >= points.log_mass.max() - NEGLIGIBLE)
    left, kept = left[np.argsort(-points.height[left])], []
    while len(left):
        kept.append(left[0])
        left = left[np.linalg.norm((points.z[left] - points.z[left[0]]) @ points.root[left[0]].T, axis=1) > 2]
    return points[np.array(kept)[np.argsort(-points.log_mass[kept])[:MOST_MODES]]]


def _with_likeliest_noise(likelihood: FormulaLikelihood, z: Array) -> Array:
    """The descent fits the noise with no regard to its prior. A search along each of its z mends that."""
    steps = np.geomspace(0.02, 3, 12)
    steps = np.r_[0, steps, -steps]
    for direction in np.eye(z.shape[1])[len(likelihood.model.free) :]:
        tried = z[:, None] + steps[:, None] * direction
        heights = likelihood.log_joint(tried.reshape(-1, z.shape[1])).reshape(len(z), -1)
        z = tried[np.arange(len(z)), heights.argmax(axis=1)]
    return z
