"""Whether any hypothesis of a study fits at all, judged by leave-one-out prediction."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from scipy.special import ndtr, softmax
from scipy.stats import binom, kruskal, rankdata, sem

from amsel import lack_of_fit
from amsel._util.checks import Array
from amsel.gp.left_out import LeftOut
from amsel.study import Study

NOMINAL_COVERAGE = 0.95  # of the leave-one-out intervals
COVERAGE_SIGNIFICANCE = 0.01  # of the binomial test that they cover too few values
HETEROSCEDASTIC_RATIO = 3  # of the largest median error to the smallest, between the quarters of an input
HETEROSCEDASTIC_SIGNIFICANCE = 0.001  # of the Kruskal-Wallis test, shared among the inputs (Bonferroni)
FEWEST_PER_QUARTER = 6
NEGLIGIBLE = 1e-3  # a hypothesis with under this share of the leader's probability is ignored


@runtime_checkable
class LeavingOut(Protocol):
    """A posterior that can predict each observation from the others."""

    def left_out(self) -> LeftOut: ...


@dataclass(frozen=True)
class Adequacy:
    covered: int  # observations inside their own leave-one-out 95% interval
    count: int
    explained: float  # the R² of the leave-one-out predictions
    beats_mean: bool  # whether their squared error is below the mean's by one standard error
    heteroscedastic_along: str | None = None  # an input along which the noise changes
    lacks_fit_along: tuple[str, ...] = ()  # the inputs on which the leading formula's residuals depend
    constant: bool = False  # whether the likely hypotheses use no input, and so claim no more than the mean

    @property
    def covers(self) -> bool:
        return bool(binom.cdf(self.covered, self.count, NOMINAL_COVERAGE) >= COVERAGE_SIGNIFICANCE)

    @property
    def adequate(self) -> bool:
        return self.covers and self.predicts and not (self.heteroscedastic_along or self.lacks_fit_along)

    @property
    def predicts(self) -> bool:
        return self.beats_mean or self.constant

    def __str__(self) -> str:
        cover = f"95% intervals cover {self.covered:,} of {self.count:,} left-out values"
        if self.lacks_fit_along:
            inputs = " and ".join(self.lacks_fit_along)
            return f"None of these fits: the errors of the best one follow {inputs}."
        if not self.predicts:
            return "None of these fits: their predictions of left-out values do no better than the mean."
        if not self.covers:
            return f"None of these fits: {cover}, which is too few."
        if self.heteroscedastic_along:
            return f"None of these fits: the noise changes along {self.heteroscedastic_along} more than they allow for."
        if self.constant:
            return f"The fit is adequate: {cover}."
        share = np.floor(100 * self.explained)
        return f"The fit is adequate: {cover}, and predictions explain {share:.0f}% of the variance."


def adequacy(study: Study, factors: Sequence[int] = ()) -> Adequacy | None:
    """Judged by leaving out each observation in turn. None until there are three that are not all equal.

    The input columns in `factors` hold the codes of levels.
    """
    y = study.y
    count = len(y)
    if count < 3 or not np.ptp(y) or study.in_initial_design:
        return None
    expected, quantile = left_out(study)
    squared_errors = (y - expected) ** 2
    explained = float(1 - squared_errors.mean() / y.var())
    mean_of_others = (y.sum() - y) / (count - 1)
    improvement = (y - mean_of_others) ** 2 - squared_errors
    return Adequacy(
        covered=int((np.abs(quantile - 0.5) <= NOMINAL_COVERAGE / 2).sum()),
        count=count,
        explained=explained,
        beats_mean=bool(explained > 0 and improvement.mean() > sem(improvement)),
        heteroscedastic_along=None if study.labels else _heteroscedastic_input(study, quantile),
        lacks_fit_along=lack_of_fit.inputs(study, factors),
        constant=bool(study.input_probabilities.max() < 0.5),
    )


def _heteroscedastic_input(study: Study, quantile: Array) -> str | None:
    """The first input between whose quarters the standardised errors differ in size, both widely and significantly."""
    sizes = np.abs(lack_of_fit.normal_scores(quantile))
    significance = HETEROSCEDASTIC_SIGNIFICANCE / len(study.names)
    for name, x in zip(study.names, study.x.T, strict=True):
        quarter = np.floor(4 * rankdata(x) / (len(x) + 1))
        groups = [sizes[quarter == each] for each in range(4)]
        groups = [group for group in groups if len(group) >= FEWEST_PER_QUARTER]
        medians = [np.median(group) for group in groups]
        differ_widely = bool(groups) and max(medians) > HETEROSCEDASTIC_RATIO * min(medians)
        if differ_widely and kruskal(*groups).pvalue < significance:
            return name
    return None


def left_out(study: Study) -> tuple[Array, Array]:
    """Predicts each observation from the others, averaged over the hypotheses (Eq. 16). Gives the expected values,
    and the observed values' quantiles in those predictions: two of shape (n,)."""
    likely = np.flatnonzero(study.probabilities > NEGLIGIBLE * study.probabilities.max())
    posteriors = [each for i in likely if isinstance(each := study.posteriors[i], LeavingOut)]
    if len(posteriors) < len(likely):
        expected, quantile = np.transpose([_refitted_without(study, i) for i in range(len(study.y))])
        return expected, quantile
    parts = LeftOut.joined(study.probabilities[likely], [posterior.left_out() for posterior in posteriors])
    # The weights must forget y_i too. By Bayes' rule, p(m | others) ∝ p(m | all) / p(y_i | others, m).
    log_weights = np.log(np.maximum(parts.weights, 1e-300))
    weights = softmax(log_weights[:, None] - parts.log_density, axis=0)
    return (weights * parts.expected).sum(axis=0), (weights * parts.quantile).sum(axis=0)


def _refitted_without(study: Study, index: int) -> Sequence[float]:
    """As `left_out`, for one observation and by a refit, which any hypothesis allows."""
    others = study.head(index).extend(study.observations[index + 1 :])
    forecast = others.predict(study.x[[index]])
    y = study.y[index]
    expected = forecast.average[0]
    if study.labels:  # a label's quantile is half its probability, so an unlikely one lies in the tail
        return expected, (expected if y else 1 - expected) / 2
    return expected, others.probabilities @ ndtr((y - forecast.mean[:, 0]) / forecast.sd[:, 0])
