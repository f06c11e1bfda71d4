"""Checks on a study: whether any hypothesis fits at all, and how the belief has moved."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from scipy.special import bdtr, logsumexp, ndtr, ndtri, softmax
from scipy.stats import kruskal, norm, rankdata

from amsel._util import keyed, spacing
from amsel._util.checks import Array, Indices
from amsel.families.family import MOST_ASKED, input_families
from amsel.formulas.fits import Fit
from amsel.gp.left_out import LeftOut
from amsel.study import Study, is_exploring, is_known

LEVEL = 0.01  # of the binomial test of the intervals' coverage
MISFIT_ODDS = 20  # by which some inputs must beat none as the cause of a formula's residuals
MOST_RESIDUALS = 500
UNEVEN = 3  # the factor between typical errors from which noise counts as uneven


@runtime_checkable
class LeavingOut(Protocol):
    """A posterior that can predict each observation from the others."""

    def left_out(self) -> LeftOut: ...


@dataclass(frozen=True)
class Adequacy:
    covered: int  # observations inside their own leave-one-out 95% interval
    count: int
    explained: float  # the share of y's variance that leave-one-out predictions explain
    beats_mean: bool
    uneven: str | None = None  # an input along which the noise changes
    patterned: tuple[str, ...] = ()  # the inputs that a formula's errors follow
    constant: bool = False  # whether the likely hypotheses use no input, and so claim no more than the mean

    @property
    def covers(self) -> bool:
        return bool(bdtr(self.covered, self.count, 0.95) >= LEVEL)

    @property
    def adequate(self) -> bool:
        return self.covers and self.predicts and not (self.uneven or self.patterned)

    @property
    def predicts(self) -> bool:
        return self.beats_mean or self.constant

    def __str__(self) -> str:
        cover = f"95% intervals cover {self.covered:,} of {self.count:,} left-out values"
        if self.patterned:
            return f"None of these fits: the errors of the best one follow {' and '.join(self.patterned)}."
        if not self.predicts:
            return "None of these fits: their predictions of left-out values do no better than the mean."
        if not self.covers:
            return f"None of these fits: {cover}, which is too few."
        if self.uneven:
            return f"None of these fits: the noise changes along {self.uneven} more than they allow for."
        if self.constant:
            return f"The fit is adequate: {cover}."
        share = np.floor(100 * self.explained)
        return f"The fit is adequate: {cover}, and predictions explain {share:.0f}% of the variance."


def adequacy(study: Study, factors: Sequence[int] = ()) -> Adequacy | None:
    """Judged by leaving out each observation in turn. None until there are three that are not all equal.

    The input columns in `factors` hold the codes of levels.
    """
    y, count = study.y, len(study.y)
    if count < 3 or not np.ptp(y) or is_exploring(study):
        return None
    expected, quantile = left_out(study)
    errors = (y - expected) ** 2
    gain = ((y - y.mean()) * count / (count - 1)) ** 2 - errors  # over the mean of the other observations
    explained = float(1 - errors.mean() / y.var())
    beats_mean = explained > 0 and gain.mean() > gain.std(ddof=1) / np.sqrt(count)
    covered = int((np.abs(quantile - 0.5) <= 0.475).sum())
    uneven = None if study.labels else _uneven(study, quantile)
    constant = bool(study.input_probabilities.max() < 0.5)
    return Adequacy(
        covered, count, explained, bool(beats_mean), uneven, _lack_of_fit(study, factors), constant
    )


def _lack_of_fit(study: Study, factors: Sequence[int]) -> tuple[str, ...]:
    """The inputs that the leading formula's residuals depend on, if any do: this asks "Which inputs matter?" of
    them. An unknown noise would otherwise absorb a wrong shape. A Gaussian process has no shape to be wrong."""
    leader = study.posteriors[study.probabilities.argmax()]
    if not isinstance(leader, Fit):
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


def _misses_replicates(fit: Fit) -> bool:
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


def _label_residuals(fit: Fit, rows: Indices) -> Array:
    """Randomised quantile residuals, which are standard normal if the chances are right (Dunn and Smyth 1996)."""
    chance = fit.curves(fit.x[rows]).mean(axis=0)
    share = np.random.default_rng([fit.seed, 0, keyed.RESIDUALS]).random(len(rows))
    return ndtri(np.where(fit.y[rows] == 1, 1 - share * chance, share * (1 - chance)).clip(1e-12, 1 - 1e-12))


def _trends(x: Array, residuals: Array) -> Array:
    """For each input, how much of the residuals' squares a cubic in it explains."""
    designs = (np.vander(column / max(column.max(), 1), 4) for column in x.T)
    return np.array([residuals @ design @ np.linalg.lstsq(design, residuals)[0] for design in designs])


def _uneven(study: Study, quantile: Array) -> str | None:
    """An input in whose quarters the standardised errors differ in size: beyond chance, by Kruskal and Wallis's
    test, and by a factor that matters."""
    size = np.abs(ndtri(quantile.clip(1e-12, 1 - 1e-12)))
    for name, x in zip(study.names, study.x.T, strict=True):
        quarter = np.floor(4 * rankdata(x) / (len(x) + 1))
        groups = [group for each in range(4) if len(group := size[quarter == each]) >= 6]
        typical = [np.median(group) for group in groups]
        if (
            groups
            and max(typical) > UNEVEN * min(typical)
            and kruskal(*groups).pvalue < 0.001 / len(study.names)
        ):
            return name
    return None


def left_out(study: Study) -> tuple[Array, Array]:
    """For each observation, under the averaged prediction from the others: its expected value and its quantile."""
    likely = np.flatnonzero(study.probabilities > 1e-3 * study.probabilities.max())
    posteriors = [each for i in likely if isinstance(each := study.posteriors[i], LeavingOut)]
    if len(posteriors) < len(likely):
        expected, quantile = np.transpose([_refitted_without(study, i) for i in range(len(study.y))])
        return expected, quantile
    parts = LeftOut.joined(study.probabilities[likely], [posterior.left_out() for posterior in posteriors])
    # Dividing by its density takes an observation out of the weights as well.
    weights = softmax(np.log(np.maximum(parts.weights, 1e-300))[:, None] - parts.log_density, axis=0)
    return (weights * parts.expected).sum(axis=0), (weights * parts.quantile).sum(axis=0)


def _refitted_without(study: Study, index: int) -> Sequence[float]:
    others = study.head(index).extend(study.observations[index + 1 :])
    forecast, y = others.predict(study.x[[index]]), study.y[index]
    expected = forecast.average[0]
    if study.labels:
        return expected, (expected if y else 1 - expected) / 2
    return expected, others.probabilities @ ndtr((y - forecast.mean[:, 0]) / forecast.sd[:, 0])


def milestones(study: Study, most: int, first: int = 0) -> list[int]:
    """Counts for an affordable `trace`: those known already, and enough to leave no wide gap."""
    last = len(study.observations)
    if last - first <= most:
        return list(range(first, last + 1))
    spaced = np.geomspace(first + 1, last + 1, most).round().astype(int) - 1
    known = [count for count in range(first, last + 1) if count in (first, last) or is_known(study, count)]
    gaps = [int(count) for count in spaced if min(abs(count - k) for k in known) > count / most / 2]
    return sorted({*known, *gaps})
