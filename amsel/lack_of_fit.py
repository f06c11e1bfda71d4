"""Tests of a formula's lack of fit. Without them, an unknown noise level would absorb a wrong shape."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp, ndtri
from scipy.stats import norm, rankdata

from amsel._util import keyed, spacing
from amsel._util.checks import Array, Indices
from amsel.families.family import MOST_ASKED, input_families
from amsel.formulas.posterior import FormulaPosterior
from amsel.study import Study

BAYES_FACTOR = 20  # against the formula, from which it lacks fit
SMALLEST_RESIDUALS = 0.5  # root mean square, in sd of the noise. Smaller residuals always pass
MOST_RESIDUALS = 500


def inputs(study: Study, factors: Sequence[int]) -> tuple[str, ...]:
    """The inputs on which the leading formula's residuals depend, found by asking "Which inputs matter?" of them.
    There are none if the leader is a Gaussian process, which has no fixed shape."""
    leader = study.posteriors[study.probabilities.argmax()]
    if not isinstance(leader, FormulaPosterior):
        return ()
    rows = np.lexsort([study.y, *study.x.T])  # so that the order of the rows changes nothing
    rows = rows[spacing.subsample(len(rows), MOST_RESIDUALS)]
    residuals = _quantile_residuals(leader, rows) if study.labels else leader.residuals[rows]
    if np.mean(residuals**2) < SMALLEST_RESIDUALS**2:
        return ()
    # By rank, a dilution series is as evenly spaced as any other input.
    x = rankdata(study.x[rows], "dense", axis=0) - 1.0
    strongest_first = np.argsort(-_trends(x, residuals), kind="stable")
    asked = sorted(strongest_first[:MOST_ASKED].tolist())
    names = [study.names[column] for column in asked]
    families = input_families(names, factors=[asked.index(column) for column in factors if column in asked])
    log_evidence = Study(families, x[:, asked]).tell_many(x[:, asked], residuals).log_evidence
    needed = BAYES_FACTOR * len(study.names) / len(asked)  # corrects for picking the strongest trends
    if log_evidence.max() - log_evidence[0] >= np.log(needed):  # the first family has no input
        return tuple(names[column] for column in families[log_evidence.argmax()].features or ())
    if not study.labels and _misses_replicates(leader):
        return tuple(study.names[column] for column in leader.formula.used or asked)
    return ()


def _misses_replicates(fit: FormulaPosterior) -> bool:
    """Whether the group of replicates farthest from the curve is better explained by a mean of its own.

    Proportional noise would otherwise absorb a bend at the high end, such as a detector's saturation.
    """
    _, group, sizes = np.unique(fit.x, axis=0, return_inverse=True, return_counts=True)
    mean_residuals = np.bincount(group, fit.residuals * fit.noise_sd) / sizes
    misses = np.where(sizes > 1, np.abs(mean_residuals), 0)
    if not misses.any() or len(sizes) <= len(fit.formula.free) + 1:  # the other groups must test the curve
        return False
    rows = np.flatnonzero(group == misses.argmax())
    rest = fit.without(*rows.tolist())
    y = fit.y[rows]
    # For each draw of the noise, ∫ Π N(y_i | μ, σ²) dμ / range = Π N(y_i | ȳ, σ²) · √(2πσ²/n) / range.
    variance = rest.formula.noise_variance(rest.drawn, np.full((1, 1), y.mean()))
    best_log_likelihood = norm.logpdf(y, y.mean(), np.sqrt(variance)).sum(axis=1, keepdims=True)
    log_occam_factor = np.log(np.sqrt(2 * np.pi * variance / len(y)) / np.ptp(fit.y))
    of_group = logsumexp(best_log_likelihood + log_occam_factor) - np.log(len(variance))
    needed = BAYES_FACTOR * len(sizes)  # corrects for picking the farthest group
    return bool(rest.log_evidence + of_group - fit.log_evidence > np.log(needed))


def normal_scores(quantiles: Array) -> Array:
    """Standard normal values at these quantiles, kept finite."""
    return ndtri(quantiles.clip(1e-12, 1 - 1e-12))


def _quantile_residuals(fit: FormulaPosterior, rows: Indices) -> Array:
    """Randomised quantile residuals of labels: standard normal if the formula is right (Dunn and Smyth 1996)."""
    chance = fit.curves(fit.x[rows]).mean(axis=0)
    uniform = np.random.default_rng([fit.seed, 0, keyed.RESIDUALS]).random(len(rows))
    return normal_scores(np.where(fit.y[rows] == 1, 1 - uniform * chance, uniform * (1 - chance)))


def _trends(x: Array, residuals: Array) -> Array:
    """For each input, the sum of squares that a cubic in it explains of the residuals."""
    designs = (np.vander(column / max(column.max(), 1), 4) for column in x.T)
    return np.array([residuals @ design @ np.linalg.lstsq(design, residuals)[0] for design in designs])
