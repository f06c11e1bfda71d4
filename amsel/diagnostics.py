"""Checks on a study: whether any hypothesis fits at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from scipy.special import bdtr, ndtr, ndtri, softmax
from scipy.stats import kruskal, rankdata

from amsel import lack_of_fit
from amsel._util.checks import Array
from amsel.gp.left_out import LeftOut
from amsel.study import Study, is_exploring

LEVEL = 0.01  # of the binomial test of the intervals' coverage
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
    patterned = lack_of_fit.inputs_followed(study, factors)
    return Adequacy(covered, count, explained, bool(beats_mean), uneven, patterned, constant)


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
