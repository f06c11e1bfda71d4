"""Whether a formula has the wrong shape, which an unknown noise would otherwise absorb."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp, ndtri
from scipy.stats import norm, rankdata

from amsel._util import keyed, spacing
from amsel._util.checks import Array, Indices
from amsel.families.family import MOST_ASKED, input_families
from amsel.formulas.posterior import FormulaPosterior
from amsel.study import Study

MISFIT_ODDS = 20  # by which some inputs must beat none as the cause of a formula's residuals
MOST_RESIDUALS = 500


def inputs_followed(study: Study, factors: Sequence[int]) -> tuple[str, ...]:
    """The inputs that the leading formula's residuals depend on, if any do: this asks "Which inputs matter?" of
    them. A Gaussian process has no shape to be wrong."""
    leader = study.posteriors[study.probabilities.argmax()]
    if not isinstance(leader, FormulaPosterior):
        return ()
    rows = np.lexsort([study.y, *study.x.T])
    rows = rows[spacing.subsample(len(rows), MOST_RESIDUALS)]
    residuals = _label_residuals(leader, rows) if study.labels else leader.residuals[rows]
    if np.mean(residuals**2) < 0.25:  # far inside the noise, as with exact values
        return ()
    # By rank, a dilution series is as evenly spaced as any other input.
    x = rankdata(study.x[rows], "dense", axis=0) - 1.0
    asked = np.sort(np.argsort(-_trends(x, residuals), kind="stable")[:MOST_ASKED]).tolist()
    names = [study.names[column] for column in asked]
    families = input_families(names, factors=[asked.index(column) for column in factors if column in asked])
    log_evidence = Study(families, x[:, asked]).tell_many(x[:, asked], residuals).log_evidence
    odds = MISFIT_ODDS * len(study.names) / len(asked)  # the best of many inputs does better by chance
    if log_evidence.max() - log_evidence[0] >= np.log(odds):  # the first family has no input
        return tuple(names[column] for column in families[log_evidence.argmax()].features or ())
    if not study.labels and _misses_replicates(leader):
        return tuple(study.names[column] for column in leader.model.used or asked)
    return ()


def _misses_replicates(fit: FormulaPosterior) -> bool:
    """Whether the replicates that the curve misses most are better explained by a level of their own. Noise in
    proportion would otherwise absorb a bend at the high end, such as a detector's saturation."""
    _, place, counts = np.unique(fit.x, axis=0, return_inverse=True, return_counts=True)
    misses = np.abs(np.bincount(place, fit.residuals * fit.noise_sd) / counts) * (counts > 1)
    if not misses.any() or len(counts) <= len(fit.model.free) + 1:
        return False
    rows = np.flatnonzero(place == misses.argmax())
    rest, y = fit.without(*rows.tolist()), fit.y[rows]
    # Their density about their own mean, integrated over a level that may lie anywhere in the values' range.
    variance = rest.model.noise_variance(rest.drawn, np.full((1, 1), y.mean()))
    scatter = norm.logpdf(y, y.mean(), np.sqrt(variance)).sum(axis=1, keepdims=True)
    level = np.log(np.sqrt(2 * np.pi * variance / len(y)) / np.ptp(fit.y))
    own_level = rest.log_evidence + logsumexp(scatter + level) - np.log(len(variance))
    return bool(own_level - fit.log_evidence > np.log(MISFIT_ODDS * len(counts)))


def _label_residuals(fit: FormulaPosterior, rows: Indices) -> Array:
    """Randomised quantile residuals, which are standard normal if the chances are right (Dunn and Smyth 1996)."""
    chance = fit.curves(fit.x[rows]).mean(axis=0)
    share = np.random.default_rng([fit.seed, 0, keyed.RESIDUALS]).random(len(rows))
    return ndtri(np.where(fit.y[rows] == 1, 1 - share * chance, share * (1 - chance)).clip(1e-12, 1 - 1e-12))


def _trends(x: Array, residuals: Array) -> Array:
    """For each input, how much of the residuals' squares a cubic in it explains."""
    designs = (np.vander(column / max(column.max(), 1), 4) for column in x.T)
    return np.array([residuals @ design @ np.linalg.lstsq(design, residuals)[0] for design in designs])
