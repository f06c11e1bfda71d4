"""The catalogue of strategies, and the one rule that picks a candidate from their scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from amsel import checks, criteria, label_criteria, variance
from amsel.belief import Forecast
from amsel.checks import Array
from amsel.hypothesis import Posterior

PAPER = "Kulick, Lieck and Toussaint (2014)"
LECTURE = "Repický (2017)"
FILLING = "space-filling"  # chooses for any strategy while families have too few observations


@dataclass(frozen=True, eq=False)
class Situation:
    """What a strategy may look at."""

    forecast: Forecast
    alpha: float
    key: tuple[int, int]  # (seed, step): the only source of randomness
    coarse: bool
    posteriors: Sequence[Posterior]
    points: Array  # those of the forecast
    candidates: Array


@dataclass(frozen=True)
class Strategy:
    """`score` gives one number a candidate; higher wins. `fades` marks a score that is proportional to
    the leader's rivals' weights once those are tiny."""

    title: str
    idea: str
    formula: str
    source: str
    score: Callable[[Situation], Array]
    fades: bool = False
    unit: str = "nats"
    numbers_only: bool = False


def _criterion(name: str, *more: float) -> Callable[[Situation], Array]:
    def score(s: Situation) -> Array:
        f = s.forecast
        if f.labels:
            return getattr(label_criteria, name)(f.log_weights, f.mean, f.sd, *more)
        options = {} if name == "box_hill" else {"coarse": s.coarse}
        return getattr(criteria, name)(f.log_weights, f.mean, f.sd, *more, **options)

    return score


def _committee(s: Situation) -> Array:
    equal = replace(s.forecast, log_weights=np.zeros_like(s.forecast.log_weights))
    return _criterion("information_gain")(replace(s, forecast=equal))


def _mix(s: Situation) -> Array:
    return _criterion("mix", s.alpha)(s)


def _random(s: Situation) -> Array:
    return np.random.default_rng([*s.key, 1]).random(s.forecast.mean.shape[1:2])


def _averaged(gain: Callable[[Posterior, Array, Array], Array]) -> Callable[[Situation], Array]:
    """Each hypothesis's own gain, with the candidates as reference points, averaged under the belief."""

    def score(s: Situation) -> Array:
        reference = s.candidates[:: (len(s.candidates) - 1) // variance.MOST_REFERENCES + 1]
        pairs = zip(np.exp(s.forecast.log_weights), s.posteriors, strict=True)
        return np.sum(
            [w * gain(posterior, s.points, reference) for w, posterior in pairs if w > 1e-12], axis=0
        )

    return score


STRATEGIES = {
    "maxce": Strategy(
        "MaxCE",
        "Ask where the answer is expected to change the belief most, in any direction.",
        r"\mathbb{E}_{y \sim q}\,\mathrm{KL}(w \,\|\, w \mid y) = \sum_m w_m \mathrm{KL}(q \,\|\, q_m)",
        f"{PAPER}, Eq. 14",
        _criterion("maxce"),
        fades=True,
    ),
    "entropy": Strategy(
        "Entropy",
        "Ask where the belief's entropy is expected to fall most: Bayesian experimental design, or BALD.",
        r"\mathbb{E}_{y \sim q}\,\mathrm{KL}(w \mid y \,\|\, w) = \sum_m w_m \mathrm{KL}(q_m \,\|\, q)",
        f"{PAPER}, Eq. 12",
        _criterion("information_gain"),
        fades=True,
    ),
    "mix": Strategy(
        "Mix",
        "Trade telling the hypotheses apart (α = 1) against predicting well (α = 0).",
        r"\alpha \sum_m w_m \mathrm{KL}(q \,\|\, q_m) + (1 - \alpha)\, H[q]",
        f"{PAPER}, Eq. 15",
        _mix,
    ),
    "uncertainty": Strategy(
        "Uncertainty",
        "Ask where the averaged prediction is least sure.",
        r"H[q]",
        f"{PAPER}, Eq. 4",
        _criterion("predictive_entropy"),
    ),
    "qbc": Strategy(
        "Committee (QBC)",
        "Ask where the hypotheses disagree most, however unlikely some have become.",
        r"\frac{1}{M} \sum_m \mathrm{KL}(q_m \,\|\, \bar q)",
        f"{PAPER}, Eq. 1, after McCallum and Nigam (1998)",
        _committee,
    ),
    "random": Strategy(
        "Random",
        "Ask anywhere: the baseline that a strategy has to beat.",
        r"u \sim \mathrm{Uniform}(0, 1)",
        f"{PAPER}, §4.1",
        _random,
        unit="no unit",
    ),
    "box-hill": Strategy(
        "Box-Hill",
        "Ask where pairs of likely hypotheses differ most. It is exactly MaxCE plus entropy.",
        r"\sum_m \sum_k w_m w_k \mathrm{KL}(q_m \,\|\, q_k)",
        "Box and Hill (1967)",
        _criterion("box_hill"),
        fades=True,
    ),
    "maxce-equal": Strategy(
        "MaxCE, equal weights",
        "MaxCE, but imagining answers from all hypotheses alike.",
        r"\mathbb{E}_{y \sim \bar q}\,\mathrm{KL}(w \,\|\, w \mid y)",
        f"A variant of {PAPER}, Eq. 14",
        _criterion("maxce_equal"),
    ),
    "entropy-equal": Strategy(
        "Entropy, equal weights",
        "Entropy, but imagining answers from all hypotheses alike. It can get stuck on a wrong belief.",
        r"H[w] - \mathbb{E}_{y \sim \bar q}\, H[w \mid y]",
        f"A variant of {PAPER}, Eq. 11",
        _criterion("entropy_equal"),
    ),
    "variance-reduction": Strategy(
        "Variance reduction",
        "Ask where the answer will lower the predictions' variance most, over all candidates r.",
        r"\sum_m w_m \operatorname{mean}_r \frac{\mathrm{cov}_m(x, r)^2}{\mathrm{var}_m(x) + \sigma_m^2}",
        LECTURE,
        _averaged(variance.reduction),
        unit="variance",
        numbers_only=True,
    ),
    "expected-predictive-entropy": Strategy(
        "Predictive entropy",
        "Ask where the answer will lower the predictions' entropy most, over all candidates r.",
        r"\sum_m w_m \operatorname{mean}_r \left( H_m[y_r] - H_m[y_r \mid y_x] \right)",
        f"{PAPER}, Eq. 3",
        _averaged(variance.entropy_reduction),
        numbers_only=True,
    ),
}


def named(strategy: str, labels: bool = False) -> Strategy:
    chosen = STRATEGIES[checks.one_of(strategy, "strategy", STRATEGIES)]
    if labels and chosen.numbers_only:
        raise ValueError(f"The strategy {chosen.title} is for numbers, not classes. Choose another.")
    return chosen


def usable(labels: bool) -> dict[str, Strategy]:
    return {name: strategy for name, strategy in STRATEGIES.items() if not (labels and strategy.numbers_only)}


def label(strategy: str, alpha: float) -> str:
    """What an observation records of the strategy that chose it."""
    return f"mix α={alpha:g}" if strategy == "mix" else strategy


def from_label(by: str) -> tuple[str, float]:
    strategy, _, alpha = by.partition(" α=")
    return strategy, float(alpha or 0.5)


def lifted(strategy: Strategy, situation: Situation) -> Situation | None:
    """Where the scores would all underflow to 0, a situation whose scores are a multiple of them."""
    log_weights = situation.forecast.log_weights
    rivals = np.arange(len(log_weights)) != log_weights.argmax()
    lift = -600 - log_weights[rivals].max() if strategy.fades and rivals.any() else 0
    if lift <= 0:
        return None
    return replace(situation, forecast=replace(situation.forecast, log_weights=log_weights + lift * rivals))


def pick(scores: Array, key: tuple[int, int]) -> int:
    """The index of the best score. Scores equal to within rounding tie, and a draw keyed by `key` decides."""
    best = scores.max()
    tied = np.flatnonzero(scores >= best - 1e-10 * abs(best))
    return int(tied[0] if len(tied) == 1 else np.random.default_rng([*key, 0]).choice(tied))
