"""The strategies. Each gives a score to every point, and a study asks for the point with the highest.

The paper's own come first: "maxce" is Eq. 14, "entropy" Eq. 12 and "mix" Eq. 15. Their mathematics is in `criteria`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from amsel._util import checks, spacing
from amsel._util.caching import Memo
from amsel._util.checks import Array, Indices
from amsel.belief import CONFIDENT, Forecast, normalise
from amsel.criteria import classification, regression
from amsel.gp import variance
from amsel.hypothesis import Posterior

PAPER = "Kulick, Lieck and Toussaint (2014)"
LECTURE = "Repický (2017)"
PURPOSES = IDENTIFY, PREDICT, BOTH, BASELINE = "To identify the model", "To predict", "To do both", "Baseline"


@dataclass(frozen=True, eq=False)
class Situation:
    """All that a strategy may look at."""

    forecast: Forecast  # at the points
    points: Array  # to be scored, shape (N, D)
    candidates: Array  # of the study
    x: Array  # the observations so far
    y: Array
    posteriors: Sequence[Posterior]
    alpha: float  # of Eq. 15
    key: tuple[int, int]  # the seed and the step, which decide all random numbers
    coarse: bool
    _memo: Memo = field(default_factory=Memo, init=False, repr=False)

    @property
    def rng(self) -> np.random.Generator:
        """Gives the same numbers whenever this step is asked for."""
        return np.random.default_rng([*self.key, 1])

    def scores(self, strategy: "Strategy") -> Array:
        """Cached, so that plotting the scores and then asking for the best computes them once."""
        return self._memo.get("scores", strategy, lambda: strategy.score(self), most=8)

    def with_weights(self, log_weights: Array) -> "Situation":
        """Under another belief."""
        return replace(self, forecast=replace(self.forecast, log_weights=normalise(log_weights)))

    def at(self, indices: Indices) -> "Situation":
        """At only some of the points."""
        return replace(self, points=self.points[indices], forecast=self.forecast.at(indices))


Score = Callable[[Situation], Array]  # one number a point; higher wins
Choice = str | Callable[[Situation], ArrayLike]  # a strategy's id, or a user's own function


@dataclass(frozen=True)
class Method:
    """How a method is described to users. `formula` is LaTeX."""

    title: str
    idea: str
    formula: str = ""
    source: str = LECTURE


@dataclass(frozen=True, kw_only=True)
class Strategy(Method):
    """A method that scores points."""

    id: str
    score: Score
    bounded_by_box_hill: bool = False  # whether its score lies between 0 and Box and Hill's; see `pruning`
    needs_belief: bool = True  # whether SPACE_FILLING stands in for it during the initial design
    numbers_only: bool = False
    unit: str = "nats"
    purpose: str = IDENTIFY


def _criterion(for_numbers: Callable[..., Array], for_labels: Callable[..., Array]) -> Score:
    """The score that applies a criterion to the forecast, in its form for the study's kind of y."""

    def score(situation: Situation) -> Array:
        forecast = situation.forecast
        if forecast.labels:
            return for_labels(forecast.log_weights, forecast.mean, forecast.sd)
        return for_numbers(forecast.log_weights, forecast.mean, forecast.sd, situation.coarse)

    return score


def _mix(situation: Situation) -> Array:
    forecast = situation.forecast
    if forecast.labels:
        return classification.mix(forecast.log_weights, forecast.mean, forecast.sd, situation.alpha)
    return regression.mix(forecast.log_weights, forecast.mean, forecast.sd, situation.alpha, situation.coarse)


def _box_hill(situation: Situation) -> Array:
    forecast = situation.forecast
    box_hill = classification.box_hill if forecast.labels else regression.box_hill
    return box_hill(forecast.log_weights, forecast.mean, forecast.sd)


def _query_by_committee(situation: Situation) -> Array:
    """Eq. 1 is Eq. 12 with equal weights."""
    equal = np.zeros(len(situation.posteriors))
    return situation.with_weights(equal).scores(STRATEGIES["entropy"])


def _averaged(reduction: Callable[[variance.Correlated, Array, Array], Array]) -> Score:
    """The score that averages each hypothesis's own `reduction` of its uncertainty, under the belief."""

    def score(situation: Situation) -> Array:
        seed, _ = situation.key
        reference = variance.references(situation.candidates, seed)
        total = np.zeros(len(situation.points))
        for weight, posterior in zip(
            np.exp(situation.forecast.log_weights), situation.posteriors, strict=True
        ):
            if not isinstance(posterior, variance.Correlated):
                raise ValueError(
                    "This strategy needs covariances. Give each posterior a method between(a, b)."
                )
            if weight > 1e-12:
                total += weight * reduction(posterior, situation.points, reference)
        return total

    return score


def _auto(situation: Situation) -> Array:
    if situation.forecast.log_weights.max() <= np.log(CONFIDENT):
        return situation.scores(STRATEGIES["maxce"])
    has_covariances = all(isinstance(each, variance.Correlated) for each in situation.posteriors)
    if has_covariances and not situation.forecast.labels:
        return situation.scores(STRATEGIES["variance-reduction"])
    return situation.scores(STRATEGIES["uncertainty"])


_CATALOGUE = (
    Strategy(
        "MaxCE",
        "Ask where the answer is expected to change the belief most, in any direction.",
        r"\mathbb{E}_{y \sim q}\,\mathrm{KL}(w \,\|\, w \mid y) = \sum_m w_m \mathrm{KL}(q \,\|\, q_m)",
        f"{PAPER}, Eq. 14",
        id="maxce",
        score=_criterion(regression.maxce, classification.maxce),
        bounded_by_box_hill=True,
    ),
    Strategy(
        "Entropy",
        "Ask where the belief's entropy is expected to fall most: Bayesian experimental design, or BALD.",
        r"\mathbb{E}_{y \sim q}\,\mathrm{KL}(w \mid y \,\|\, w) = \sum_m w_m \mathrm{KL}(q_m \,\|\, q)",
        f"{PAPER}, Eq. 12",
        id="entropy",
        score=_criterion(regression.information_gain, classification.information_gain),
        bounded_by_box_hill=True,
    ),
    Strategy(
        "Mix",
        "Trade telling the hypotheses apart (α = 1) against predicting well (α = 0).",
        r"\alpha \sum_m w_m \mathrm{KL}(q \,\|\, q_m) + (1 - \alpha)\, H[q]",
        f"{PAPER}, Eq. 15",
        id="mix",
        score=_mix,
        purpose=BOTH,
    ),
    Strategy(
        "Uncertainty",
        "Ask where the averaged prediction is least sure.",
        r"H[q]",
        f"{PAPER}, Eq. 4",
        id="uncertainty",
        score=_criterion(regression.predictive_entropy, classification.predictive_entropy),
        purpose=PREDICT,
    ),
    Strategy(
        "Committee (QBC)",
        "Ask where the hypotheses disagree most, however unlikely some have become.",
        r"\frac{1}{M} \sum_m \mathrm{KL}(q_m \,\|\, \bar q)",
        f"{PAPER}, Eq. 1, after McCallum and Nigam (1998)",
        id="qbc",
        score=_query_by_committee,
    ),
    Strategy(
        "Random",
        "Ask anywhere: the baseline that a strategy has to beat.",
        r"u \sim \mathrm{Uniform}(0, 1)",
        f"{PAPER}, §4.1",
        id="random",
        score=lambda situation: situation.rng.random(len(situation.points)),
        needs_belief=False,
        unit="no unit",
        purpose=BASELINE,
    ),
    Strategy(
        "Box-Hill",
        "Ask where pairs of likely hypotheses differ most. It is exactly MaxCE plus entropy.",
        r"\sum_m \sum_k w_m w_k \mathrm{KL}(q_m \,\|\, q_k)",
        "Box and Hill (1967)",
        id="box-hill",
        score=_box_hill,
        bounded_by_box_hill=True,
    ),
    Strategy(
        "MaxCE, equal weights",
        "MaxCE, but imagining answers from all hypotheses alike.",
        r"\mathbb{E}_{y \sim \bar q}\,\mathrm{KL}(w \,\|\, w \mid y)",
        f"A variant of {PAPER}, Eq. 14",
        id="maxce-equal",
        score=_criterion(regression.maxce_equal, classification.maxce_equal),
    ),
    Strategy(
        "Entropy, equal weights",
        "Entropy, but imagining answers from all hypotheses alike. It can get stuck on a wrong belief.",
        r"H[w] - \mathbb{E}_{y \sim \bar q}\, H[w \mid y]",
        f"A variant of {PAPER}, Eq. 11",
        id="entropy-equal",
        score=_criterion(regression.entropy_equal, classification.entropy_equal),
    ),
    Strategy(
        "Variance reduction",
        "Ask where the answer will lower the predictions' variance most, over all candidates r.",
        r"\sum_m w_m \operatorname{mean}_r \frac{\mathrm{cov}_m(x, r)^2}{\mathrm{var}_m(x) + \sigma_m^2}",
        LECTURE,
        id="variance-reduction",
        score=_averaged(variance.reduction),
        unit="variance",
        purpose=PREDICT,
        numbers_only=True,
    ),
    Strategy(
        "Expected predictive entropy",
        "Ask where the answer will lower the predictions' entropy most, over all candidates r.",
        r"\sum_m w_m \operatorname{mean}_r \left( H_m[y_r] - H_m[y_r \mid y_x] \right)",
        f"{PAPER}, Eq. 3, applied within each hypothesis",
        id="expected-predictive-entropy",
        score=_averaged(variance.entropy_reduction),
        numbers_only=True,
        purpose=PREDICT,
    ),
    Strategy(
        "Auto",
        "Ask by MaxCE until a hypothesis has 95%, and then by variance reduction (for classes, by uncertainty).",
        r"\text{MaxCE if } \max_m w_m \le 0.95, \text{ else variance reduction}",
        "Not from the paper",
        id="auto",
        score=_auto,
        unit="score",
        purpose=BOTH,
    ),
)
STRATEGIES = {strategy.id: strategy for strategy in _CATALOGUE}

# Nobody chooses this one. It stands in for the others while the observations are too few to compare the hypotheses.
SPACE_FILLING = Strategy(
    "space-filling",
    "Ask as far as possible from all observations.",
    source="",
    id="space-filling",
    score=lambda situation: spacing.maximin(situation.points, situation.x, situation.candidates),
)


def named(strategy: Choice, labels: bool = False) -> Strategy:
    """The strategy with this id, or a user's own function as a strategy."""
    if callable(strategy):
        name = str(getattr(strategy, "__name__", type(strategy).__name__)).strip("<>")
        return Strategy(
            name,
            "",
            source="",
            id=name,
            score=partial(_own_scores, strategy),
            needs_belief=False,
            unit="score",
        )
    chosen = STRATEGIES[checks.one_of(strategy, "strategy", STRATEGIES)]
    if labels and chosen.numbers_only:
        raise ValueError(f"The strategy {chosen.title} is for numbers, not classes. Choose another.")
    return chosen


def usable(labels: bool) -> dict[str, Strategy]:
    return {name: strategy for name, strategy in STRATEGIES.items() if not (labels and strategy.numbers_only)}


def label(strategy_id: str, alpha: float) -> str:
    """What an observation records of the strategy that chose it."""
    return f"mix α={alpha:g}" if strategy_id == "mix" else strategy_id


def _own_scores(function: Callable[[Situation], ArrayLike], situation: Situation) -> Array:
    scores = checks.finite(function(situation), "The strategy's result")
    if scores.shape != (len(situation.points),):
        raise ValueError(
            f"The strategy gave shape {scores.shape}. Give one score for each of situation.points."
        )
    return scores
