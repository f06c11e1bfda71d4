"""Whether the families fit at all, judged by leaving out each observation in turn."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, softmax

from amsel.families.likelihoods import Parts
from amsel.families.mixture import Mixture
from amsel.study import Study

LEVEL = 0.01  # of the binomial test of the intervals' coverage


@dataclass(frozen=True)
class Adequacy:
    covered: int  # observations inside their own leave-one-out 95% interval
    count: int
    explained: float  # the share of y's variance that leave-one-out predictions explain
    beats_mean: bool

    @property
    def covers(self) -> bool:
        return bool(bdtr(self.covered, self.count, 0.95) >= LEVEL)

    @property
    def adequate(self) -> bool:
        return self.covers and self.beats_mean

    def __str__(self) -> str:
        cover = f"95% intervals cover {self.covered:,} of {self.count:,} left-out values"
        if not self.beats_mean:
            return "None of these fits: their predictions of left-out values do no better than the mean."
        if not self.covers:
            return f"None of these fits: {cover}, which is too few."
        share = np.floor(100 * self.explained)
        return f"The fit is adequate: {cover}, and predictions explain {share:.0f}% of the variance."


def adequacy(study: Study) -> Adequacy | None:
    """For a study of families; None while there is too little to judge."""
    likely = [
        (float(weight), posterior)
        for weight, posterior in zip(study.probabilities, study.posteriors, strict=True)
        if isinstance(posterior, Mixture) and weight > 1e-3 * study.probabilities.max()
    ]
    if not likely:
        return None
    parts = Parts.joined([weight for weight, _ in likely], [mixture.left_out() for _, mixture in likely])
    # Dividing by its density takes an observation out of the weights as well.
    weights = softmax(np.log(np.maximum(parts.weights, 1e-300))[:, None] - parts.second, axis=0)
    expected, quantile = (weights * parts.first).sum(axis=0), (weights * parts.third).sum(axis=0)
    y = likely[0][1].likelihood.y
    count, errors = len(y), (y - expected) ** 2
    gain = ((y - y.mean()) * count / (count - 1)) ** 2 - errors  # over the mean of the other observations
    explained = float(1 - errors.mean() / y.var())
    beats_mean = explained > 0 and gain.mean() > gain.std(ddof=1) / np.sqrt(count)
    return Adequacy(int((np.abs(quantile - 0.5) <= 0.475).sum()), count, explained, bool(beats_mean))
