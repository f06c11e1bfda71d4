"""How much each input matters, and how well each value is predicted. All is in the user's units."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from amsel import diagnostics
from amsel._util import progress
from amsel._util.checks import Array
from amsel.advisor import conclusion
from amsel.advisor.campaign import Campaign
from amsel.gp.variance import Correlated
from amsel.study import Study, is_exploring

MOST_INPUTS = 12
STEPS, BACKGROUND, DRAWS = 13, 12, 400


@dataclass(frozen=True, eq=False)
class Effect:
    """The target along one input, averaged over measured values of the others (its partial dependence).

    `curves` has the 2.5%, 50% and 97.5% points at each `x`. `size` has the same of the change from the `x` where the
    curve is lowest to where it is highest; those are `ends`.
    """

    column: int
    x: Array
    curves: Array
    size: Array
    ends: tuple[float, float]


def effects(campaign: Campaign) -> list[Effect]:
    """Of the inputs in question, or else of the first dozen."""
    if is_exploring(campaign.study) or not campaign.used:
        return []
    names = campaign.in_question if campaign.question == "features" else campaign.data.inputs[:MOST_INPUTS]
    found = []
    for done, name in enumerate(names):
        progress.report("Finding the effects", done / len(names))
        found.append(_effect(campaign, campaign.data.inputs.index(name)))
    return found


def _steps(campaign: Campaign, column: int) -> Array:
    """Values that the input really takes, spread evenly on its scale. A factor keeps every level. A season needs more
    steps, and can afford them, as it has no other inputs to average over."""
    x = np.unique(campaign.candidates[:, column])
    most = STEPS if conclusion.period(campaign) is None else STEPS * BACKGROUND
    if len(x) <= most or column in campaign.data.factors:
        return x
    scaled = campaign.scaling.inputs[column](x)
    even = np.linspace(scaled[0], scaled[-1], most)
    return x[np.unique(np.interp(even, scaled, np.arange(len(x))).round().astype(int))]


def _effect(campaign: Campaign, column: int) -> Effect:
    study, scale = campaign.study, campaign.scaling.inputs[column]
    x = _steps(campaign, column)
    others = (
        np.unique(np.delete(study.x, column, axis=1), axis=0) if len(study.names) > 1 else np.empty((1, 0))
    )
    others = others[np.random.default_rng(0).permutation(len(others))[:BACKGROUND]]
    points = np.insert(np.tile(others, (len(x), 1)), column, np.repeat(scale(x), len(others)), axis=1)
    latent = _draws(study, points)
    values = ndtr(latent) if study.labels else campaign.scaling.target.back(latent)
    curves = values.reshape(len(values), len(x), -1).mean(axis=2)
    shares = [0.025, 0.5, 0.975]
    low, high = np.argsort(curves.mean(axis=0), kind="stable")[[0, -1]]
    size = np.quantile(curves[:, high] - curves[:, low], shares)
    size[np.abs(size) < 1e-6 * np.ptp(values)] = 0  # what rounding leaves of no effect
    return Effect(column, x, np.quantile(curves, shares, axis=0), size, (float(x[low]), float(x[high])))


def _draws(study: Study, points: Array) -> Array:
    """Functions from the averaged posterior, shape (about DRAWS, N)."""
    rng, drawn = np.random.default_rng(study.seed), []
    for posterior, count in zip(
        study.posteriors, (DRAWS * study.probabilities).round().astype(int), strict=True
    ):
        if count:
            assert isinstance(posterior, Correlated)
            mean, variance, _ = posterior.predict(points)
            covariance = posterior.between(points, points)  # of a family's likeliest member only
            stretch = np.sqrt(variance / np.maximum(covariance.diagonal(), 1e-300))
            values, vectors = np.linalg.eigh(covariance)
            root = stretch[:, None] * vectors * np.sqrt(values.clip(0))
            drawn.append(mean + rng.standard_normal((count, len(points))) @ root.T)
    return np.vstack(drawn)


@dataclass(frozen=True, eq=False)
class Residuals:
    """For each measured row: its value, what the other rows predict for it, and whether it is set aside as a slip."""

    rows: np.ndarray
    measured: Array
    predicted: Array
    suspect: np.ndarray


def residuals(campaign: Campaign) -> Residuals:
    data, study, back = campaign.data, campaign.study, campaign.scaling.target.back
    predicted, aside = diagnostics.left_out(study)[0], list(campaign.slips)
    if aside:
        predicted = np.r_[predicted, study.predict(campaign.scaling(data.x[aside])).average]
    positions = [*campaign.used, *aside]
    return Residuals(data.rows[positions], data.y[positions], back(predicted), np.isin(positions, aside))
