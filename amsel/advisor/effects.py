"""How much each input matters, and how well each value is predicted. All is in the user's units."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from amsel import diagnostics
from amsel._util import progress
from amsel._util.checks import Array
from amsel.advisor.campaign import Campaign
from amsel.formulas.posterior import FormulaPosterior
from amsel.gp import draws
from amsel.gp.variance import Correlated
from amsel.study import Study

MOST_INPUTS = 12
BACKGROUND = 12  # settings of the other inputs
STEPS, DRAWS = 13, 2000
FORMULA_STEPS, FORMULA_DRAWS = 1000, 400


@dataclass(frozen=True, eq=False)
class Effect:
    """The target along one input, averaged over measured values of the others (its partial dependence).

    `curves` has the 2.5%, 50% and 97.5% points at each `x`. `size` has the same of the curve's largest rise
    or fall, which runs between the two x in `ends`.
    """

    column: int
    x: Array
    curves: Array
    size: Array
    ends: tuple[float, float]


def effects(campaign: Campaign) -> list[Effect]:
    """Of the inputs in question, or else of the first dozen that a hypothesis uses."""
    if campaign.study.in_initial_design or not campaign.used:
        return []
    used = [campaign.data.inputs[column] for column in campaign.used_columns]
    names = campaign.in_question if campaign.question == "features" else used[:MOST_INPUTS]
    found = []
    for done, name in enumerate(names):
        progress.report("Finding the effects", done / len(names))
        found.append(_effect(campaign, campaign.data.inputs.index(name)))
    return found


def _steps(campaign: Campaign, column: int, backgrounds: int) -> Array:
    """The values of an input at which its effect is computed.

    A factor gets every level, and a formula a fine grid. A family gets values that the input really takes, spread
    evenly on its scale. The fewer `backgrounds` there are to average over, the more such values are affordable.
    """
    x, scale = np.unique(campaign.candidates[:, column]), campaign.scaling.inputs[column]
    if column in campaign.data.factors:
        return x
    if campaign.question == "formula":
        return scale.grid(x, FORMULA_STEPS)
    most = STEPS * BACKGROUND // backgrounds
    if len(x) <= most:
        return x
    return x[
        np.unique(np.interp(scale(scale.grid(x, most)), scale(x), np.arange(len(x))).round().astype(int))
    ]


def _effect(campaign: Campaign, column: int) -> Effect:
    study = campaign.study
    others = np.unique(np.delete(campaign.data.x[campaign.used], column, axis=1), axis=0)
    others = others[np.random.default_rng(0).permutation(len(others))[:BACKGROUND]]
    x = _steps(campaign, column, len(others))
    points = np.insert(np.tile(others, (len(x), 1)), column, np.repeat(x, len(others)), axis=1)
    latent = _draws(
        study, campaign.points(points), FORMULA_DRAWS if campaign.question == "formula" else DRAWS
    )
    values = ndtr(latent) if study.labels else campaign.scaling.target.back(latent)
    curves = values.reshape(len(values), len(x), -1).mean(axis=2)
    defined = np.isfinite(curves).sum(axis=0)  # a formula may end short of the candidates
    x, curves = x[defined >= 0.9 * defined.max()], curves[:, defined >= 0.9 * defined.max()]
    curves = curves[np.isfinite(curves).all(axis=1)]
    shares = [0.025, 0.5, 0.975]
    start, end = _ends(curves.mean(axis=0), ordered=column not in campaign.data.factors)
    size = np.quantile(curves[:, end] - curves[:, start], shares)
    size[np.abs(size) < 1e-6 * np.ptp(curves)] = 0  # what rounding leaves of no effect
    return Effect(column, x, np.quantile(curves, shares, axis=0), size, (float(x[start]), float(x[end])))


def _ends(curve: Array, ordered: bool) -> tuple[int, int]:
    """Where the largest change starts and ends. Along an `ordered` input it runs from left to right, and so can be a
    fall. A wave or a peak, which falls about as far as it rises, reads as a rise."""
    if not ordered:
        return int(curve.argmin()), int(curve.argmax())
    rises, falls = curve - np.minimum.accumulate(curve), np.maximum.accumulate(curve) - curve
    if falls.max() > 1.05 * rises.max():
        curve, rises = -curve, falls
    end = int(rises.argmax())
    return int(curve[: end + 1].argmin()), end


def _draws(study: Study, points: Array, total: int) -> Array:
    """Functions from the averaged posterior, shape (about total, N). A formula gives its own curves."""
    rng, drawn = np.random.default_rng(study.seed), []
    counts = (total * study.probabilities).round().astype(int)
    for posterior, count in zip(study.posteriors, counts, strict=True):
        if count and isinstance(posterior, FormulaPosterior):
            drawn.append(posterior.formula.latent(rng.permutation(posterior.curves(points))[:count]))
        elif count:
            assert isinstance(posterior, Correlated)
            drawn.append(draws.at_points(posterior, points, count, rng))
    return np.vstack(drawn)


@dataclass(frozen=True, eq=False)
class Residuals:
    """For each measured row: its label, its value, what the other rows predict for it, and whether it is a slip."""

    rows: np.ndarray
    measured: Array
    predicted: Array
    suspect: np.ndarray


def residuals(campaign: Campaign) -> Residuals:
    data, study, back = campaign.data, campaign.study, campaign.scaling.target.back
    predicted, aside = diagnostics.left_out(study)[0], list(campaign.slips)
    if aside:
        predicted = np.r_[predicted, study.predict(campaign.points(data.x[aside])).average]
    positions = [*campaign.used, *aside]
    rows = np.array([campaign.numbering.label(cell) for cell in data.cells[positions]])
    return Residuals(rows, data.y[positions], back(predicted), np.isin(positions, aside))
