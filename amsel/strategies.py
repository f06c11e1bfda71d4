"""The catalogue of strategies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from amsel import criteria
from amsel._util import checks
from amsel._util.checks import Array, Indices, Mask
from amsel.belief import CONFIDENT, Forecast
from amsel.criteria import labels
from amsel.gp import variance
from amsel.hypothesis import Posterior

PAPER = "Kulick, Lieck and Toussaint (2014)"
LECTURE = "Repický (2017)"
_LOG_TINY = -600  # the log of a weight that a float still holds, with room to spare
PURPOSES = IDENTIFY, PREDICT, BOTH, BASELINE = "To identify the model", "To predict", "To do both", "Baseline"
FILLING = "space-filling"  # chooses for any strategy until the hypotheses can judge the observations


@dataclass(frozen=True, eq=False)
class Situation:
    """What a strategy may look at: the `forecast` at the `points` to be scored, the study's `candidates`, and the
    observations `x` and `y`."""

    forecast: Forecast
    points: Array
    candidates: Array
    x: Array
    y: Array
    posteriors: Sequence[Posterior]
    alpha: float
    key: tuple[int, int]  # the seed and the step
    coarse: bool

    @property
    def rng(self) -> np.random.Generator:
        """The same numbers whenever this step is asked for."""
        return np.random.default_rng([*self.key, 1])

    def weighed(self, log_weights: Array) -> "Situation":
        return replace(self, forecast=replace(self.forecast, log_weights=log_weights))

    def at(self, rows: Indices) -> "Situation":
        f = self.forecast
        part = Forecast(f.log_weights, f.mean[:, rows], f.sd[:, rows], f.function_sd[:, rows], f.labels)
        return replace(self, forecast=part, points=self.points[rows])


Score = Callable[[Situation], Array]  # one number a point; higher wins
Choice = str | Callable[[Situation], ArrayLike]  # a strategy's id, or a user's own


@dataclass(frozen=True)
class Method:
    """A catalogue entry, as the pages show it. `formula` is LaTeX."""

    title: str
    idea: str
    formula: str = ""
    source: str = LECTURE


@dataclass(frozen=True)
class Strategy(Method):
    """A method that scores candidates.

    One that is `within_box_hill` lies between 0 and Box and Hill's score, and so fades with the weights of the
    leader's rivals. One that `needs_belief` waits until the hypotheses can judge the observations.
    """

    score: Score = field(kw_only=True)
    within_box_hill: bool = False
    needs_belief: bool = True
    numbers_only: bool = False
    unit: str = "nats"
    purpose: str = IDENTIFY


def _criterion(of_numbers: Callable[..., Array], of_labels: Callable[..., Array], *more: float) -> Score:
    def score(s: Situation) -> Array:
        arguments = s.forecast.log_weights, s.forecast.mean, s.forecast.sd, *more
        return of_labels(*arguments) if s.forecast.labels else of_numbers(*arguments, coarse=s.coarse)

    return score


_entropy = _criterion(criteria.information_gain, labels.information_gain)
_box_hill = _criterion(lambda *arguments, coarse: criteria.box_hill(*arguments), labels.box_hill)


def _averaged(gain: Callable[[variance.Correlated, Array, Array], Array]) -> Score:
    """Each hypothesis's own gain, with the candidates as reference points, averaged under the belief."""

    def score(s: Situation) -> Array:
        reference = variance.references(s.candidates, s.key[0])
        total = np.zeros(len(s.points))
        for weight, posterior in zip(np.exp(s.forecast.log_weights), s.posteriors, strict=True):
            if not isinstance(posterior, variance.Correlated):
                raise ValueError(
                    "This strategy needs covariances. Give each posterior a method between(a, b)."
                )
            if weight > 1e-12:
                total += weight * gain(posterior, s.points, reference)
        return total

    return score


def _auto(s: Situation) -> Array:
    if s.forecast.log_weights.max() <= np.log(CONFIDENT):
        return STRATEGIES["maxce"].score(s)
    correlated = not s.forecast.labels and all(isinstance(each, variance.Correlated) for each in s.posteriors)
    return STRATEGIES["variance-reduction" if correlated else "uncertainty"].score(s)


STRATEGIES = {
    "maxce": Strategy(
        "MaxCE",
        "Ask where the answer is expected to change the belief most, in any direction.",
        r"\mathbb{E}_{y \sim q}\,\mathrm{KL}(w \,\|\, w \mid y) = \sum_m w_m \mathrm{KL}(q \,\|\, q_m)",
        f"{PAPER}, Eq. 14",
        score=_criterion(criteria.maxce, labels.maxce),
        within_box_hill=True,
    ),
    "entropy": Strategy(
        "Entropy",
        "Ask where the belief's entropy is expected to fall most: Bayesian experimental design, or BALD.",
        r"\mathbb{E}_{y \sim q}\,\mathrm{KL}(w \mid y \,\|\, w) = \sum_m w_m \mathrm{KL}(q_m \,\|\, q)",
        f"{PAPER}, Eq. 12",
        score=_entropy,
        within_box_hill=True,
    ),
    "mix": Strategy(
        "Mix",
        "Trade telling the hypotheses apart (α = 1) against predicting well (α = 0).",
        r"\alpha \sum_m w_m \mathrm{KL}(q \,\|\, q_m) + (1 - \alpha)\, H[q]",
        f"{PAPER}, Eq. 15",
        score=lambda s: _criterion(criteria.mix, labels.mix, s.alpha)(s),
        purpose=BOTH,
    ),
    "uncertainty": Strategy(
        "Uncertainty",
        "Ask where the averaged prediction is least sure.",
        r"H[q]",
        f"{PAPER}, Eq. 4",
        score=_criterion(criteria.predictive_entropy, labels.predictive_entropy),
        purpose=PREDICT,
    ),
    "qbc": Strategy(
        "Committee (QBC)",
        "Ask where the hypotheses disagree most, however unlikely some have become.",
        r"\frac{1}{M} \sum_m \mathrm{KL}(q_m \,\|\, \bar q)",
        f"{PAPER}, Eq. 1, after McCallum and Nigam (1998)",
        score=lambda s: _entropy(s.weighed(np.zeros(len(s.posteriors)))),
    ),
    "random": Strategy(
        "Random",
        "Ask anywhere: the baseline that a strategy has to beat.",
        r"u \sim \mathrm{Uniform}(0, 1)",
        f"{PAPER}, §4.1",
        score=lambda s: s.rng.random(len(s.points)),
        needs_belief=False,
        unit="no unit",
        purpose=BASELINE,
    ),
    "box-hill": Strategy(
        "Box-Hill",
        "Ask where pairs of likely hypotheses differ most. It is exactly MaxCE plus entropy.",
        r"\sum_m \sum_k w_m w_k \mathrm{KL}(q_m \,\|\, q_k)",
        "Box and Hill (1967)",
        score=_box_hill,
        within_box_hill=True,
    ),
    "maxce-equal": Strategy(
        "MaxCE, equal weights",
        "MaxCE, but imagining answers from all hypotheses alike.",
        r"\mathbb{E}_{y \sim \bar q}\,\mathrm{KL}(w \,\|\, w \mid y)",
        f"A variant of {PAPER}, Eq. 14",
        score=_criterion(criteria.maxce_equal, labels.maxce_equal),
    ),
    "entropy-equal": Strategy(
        "Entropy, equal weights",
        "Entropy, but imagining answers from all hypotheses alike. It can get stuck on a wrong belief.",
        r"H[w] - \mathbb{E}_{y \sim \bar q}\, H[w \mid y]",
        f"A variant of {PAPER}, Eq. 11",
        score=_criterion(criteria.entropy_equal, labels.entropy_equal),
    ),
    "variance-reduction": Strategy(
        "Variance reduction",
        "Ask where the answer will lower the predictions' variance most, over all candidates r.",
        r"\sum_m w_m \operatorname{mean}_r \frac{\mathrm{cov}_m(x, r)^2}{\mathrm{var}_m(x) + \sigma_m^2}",
        LECTURE,
        score=_averaged(variance.reduction),
        unit="variance",
        purpose=PREDICT,
        numbers_only=True,
    ),
    "expected-predictive-entropy": Strategy(
        "Expected predictive entropy",
        "Ask where the answer will lower the predictions' entropy most, over all candidates r.",
        r"\sum_m w_m \operatorname{mean}_r \left( H_m[y_r] - H_m[y_r \mid y_x] \right)",
        f"{PAPER}, Eq. 3",
        score=_averaged(variance.entropy_reduction),
        numbers_only=True,
        purpose=PREDICT,
    ),
    "auto": Strategy(
        "Auto",
        "Ask by MaxCE until a hypothesis has 95%, and then by variance reduction (for classes, by uncertainty).",
        r"\text{MaxCE if } \max_m w_m \le 0.95, \text{ else variance reduction}",
        "Not from the paper",
        score=_auto,
        unit="score",
        purpose=BOTH,
    ),
}


def named(strategy: Choice, labels: bool = False) -> Strategy:
    if callable(strategy):
        return Strategy(
            label(strategy, 0), "", score=partial(_checked, strategy), needs_belief=False, unit="score"
        )
    chosen = STRATEGIES[checks.one_of(strategy, "strategy", STRATEGIES)]
    if labels and chosen.numbers_only:
        raise ValueError(f"The strategy {chosen.title} is for numbers, not classes. Choose another.")
    return chosen


def _checked(own: Callable[[Situation], ArrayLike], situation: Situation) -> Array:
    scores = checks.finite(own(situation), "The strategy's result")
    if scores.shape != (len(situation.points),):
        raise ValueError(
            f"The strategy gave shape {scores.shape}. Give one score for each of situation.points."
        )
    return scores


def usable(labels: bool) -> dict[str, Strategy]:
    return {name: strategy for name, strategy in STRATEGIES.items() if not (labels and strategy.numbers_only)}


def label(strategy: Choice, alpha: float) -> str:
    """What an observation records of the strategy that chose it."""
    if callable(strategy):
        return str(getattr(strategy, "__name__", type(strategy).__name__)).strip("<>")
    return f"mix α={alpha:g}" if strategy == "mix" else strategy


def ranking(strategy: Strategy, situation: Situation) -> Array:
    """The scores, or where they would all underflow to 0 a multiple of them."""
    return strategy.score(_lifted(strategy, situation))


def contest(strategy: Strategy, situation: Situation, available: Mask) -> Array:
    """The ranking of the candidates that could win. The others may be left at −inf, which saves their integrals."""
    if not strategy.within_box_hill or situation.coarse or situation.forecast.labels:
        return ranking(strategy, situation)
    situation = _lifted(strategy, situation)
    ceiling = np.where(available, _box_hill(situation), -np.inf)
    reached = strategy.score(situation.at(np.array([ceiling.argmax()])))[0]
    rows, scores = np.flatnonzero(ceiling >= reached * (1 - 1e-5)), np.full(len(ceiling), -np.inf)
    scores[rows] = strategy.score(situation.at(rows))
    return scores


def _lifted(strategy: Strategy, situation: Situation) -> Situation:
    """With the weights of the leader's rivals raised together, if they are too small for a float."""
    log_weights = situation.forecast.log_weights
    rivals = np.arange(len(log_weights)) != log_weights.argmax()
    lift = _LOG_TINY - log_weights[rivals].max() if strategy.within_box_hill and rivals.any() else 0
    return (
        situation.weighed(np.where(rivals, np.minimum(log_weights + lift, _LOG_TINY), 0))
        if lift > 0
        else situation
    )
