"""The claims of Kulick, Lieck and Toussaint (2014), each as a paired difference between two strategies."""

from dataclasses import dataclass, replace

from amsel import strategies
from amsel.comparison import ct
from amsel.comparison.experiments import EQUAL_WEIGHTS, Comparison
from amsel.comparison.summaries import MeanOverRuns, estimate, stack
from amsel.comparison.trials import Finished, Setup
from amsel.strategies import STRATEGIES

FEWEST_RUNS = 20
TIE = 0.1  # of the rival's mean
RULE = (
    f"Each metric is the mean over all queries. Under {FEWEST_RUNS} runs, every claim is undecided. A tie needs the "
    f"interval within ±{TIE:.0%} of the rival's mean; any other interval that spans zero is undecided."
)
NOT_TESTABLE = "not testable with this data"
SECTIONS = {"misleading-start": "§3.3", "regression": "§4.3", "classification": "§4.3", "ct-slices": "§4.4"}
METRICS = {"entropy": "model entropy", "p_true": "p(true)", "mse": "MSE", "accuracy": "accuracy"}


@dataclass(frozen=True)
class Claim:
    """`strategy` is said to do better (1), worse (−1) or no differently (0) than `rival` on `metric`."""

    section: str
    words: str
    strategy: str
    rival: str
    metric: str
    sign: int


def _claims(section: str, words: str, these: str, rivals: str, metric: str, sign: int = 1) -> list[Claim]:
    return [
        Claim(section, words, one, rival, metric, sign) for one in these.split() for rival in rivals.split()
    ]


CLAIMS = [
    *_claims("§3.3", "MaxCE recovers faster", "maxce", "entropy", "p_true"),
    *_claims("§3.3", "Entropy gets stuck", "entropy", "random", "p_true", -1),
    *_claims(
        "§4.3", "MaxCE selects the model best", "maxce", "entropy mix uncertainty qbc random", "entropy"
    ),
    *_claims("§4.3", "Entropy and Mix come next", "entropy mix", "uncertainty qbc random", "entropy"),
    *_claims("§4.3", "MaxCE and entropy predict poorly", "maxce entropy", "random", "error", -1),
    *_claims("§4.3", "Mix predicts best", "mix", "maxce entropy uncertainty qbc random", "error"),
    *_claims("§4.4", "MaxCE, entropy and QBC converge slowly", "maxce entropy qbc", "random", "entropy", -1),
    *_claims("§4.4", "Uncertainty and Mix converge", "uncertainty mix", "maxce entropy", "entropy"),
    *_claims(
        "§4.4", "Uncertainty and Mix predict far better", "uncertainty mix", "maxce entropy qbc", "error"
    ),
    *_claims("§4.4", "Uncertainty and Mix predict alike", "mix", "uncertainty", "error", 0),
]


def verdict(difference: MeanOverRuns, rivals_mean: float, sign: int) -> str:
    """`sign` is the sign that the claim gives the difference."""
    if difference.runs < FEWEST_RUNS:
        return "undecided"
    if max(-difference.low, difference.high) <= TIE * abs(rivals_mean):
        return "tie" if sign else "holds"
    if difference.low <= 0 <= difference.high:
        return "undecided"
    return "holds" if sign * difference.mean > 0 else "does not hold"


def table(comparison: Comparison, setup: Setup, finished: Finished) -> list[dict[str, str]]:
    """A row for each claim. Its metric is the mean over all queries of a run."""
    claims = list(CLAIMS)
    if comparison.equal_weights:
        claims += [variant for claim in CLAIMS if (variant := _with_equal_weights(claim)) != claim]
    return [_row(claim, comparison, setup, finished) for claim in claims]


def _with_equal_weights(claim: Claim) -> Claim:
    strategy, rival = (EQUAL_WEIGHTS.get(name, name) for name in (claim.strategy, claim.rival))
    return replace(claim, strategy=strategy, rival=rival)


def _row(claim: Claim, comparison: Comparison, setup: Setup, finished: Finished) -> dict[str, str]:
    on_topic = SECTIONS.get(comparison.experiment) == claim.section
    metric = claim.metric if claim.metric != "error" else setup.error if on_topic else "mse"
    ours, theirs = (
        finished.get(strategies.label(name, comparison.alpha), []) for name in (claim.strategy, claim.rival)
    )
    runs = min(len(ours), len(theirs)) * on_topic
    sign = claim.sign if metric in ("p_true", "accuracy") else -claim.sign
    row = {
        "Section": claim.section,
        "Claim": claim.words,
        "Pair": f"{STRATEGIES[claim.strategy].title} − {STRATEGIES[claim.rival].title}",
        "Metric": METRICS[metric],
        "Claimed": ("≈ 0", "> 0", "< 0")[sign],
        "Difference": "",
        "95% interval": "",
        "Verdict": "undecided",
    }
    if runs:
        own, rival = (stack(each[:runs], metric).mean(axis=1) for each in (ours, theirs))
        difference = estimate(own - rival)
        row["Difference"] = f"{difference.mean:+.3g}"
        row["95% interval"] = f"{difference.low:+.3g} to {difference.high:+.3g}" if runs > 1 else ""
        row["Verdict"] = verdict(difference, rival.mean(), sign)
    if not on_topic or (claim.section == "§4.4" and not ct.is_whole(setup.problem.pool)):
        row["Verdict"] = NOT_TESTABLE
    return row


def caveat(comparison: Comparison, setup: Setup) -> str:
    """What to say of data that is not the paper's."""
    pool = setup.problem.pool
    if comparison.experiment != "ct-slices" or not pool or ct.is_whole(pool):
        return ""
    data = (
        "scikit-learn's diabetes data"
        if not setup.problem.upload
        else f"{len(pool.y):,} of {ct.ROWS:,} CT slices"
    )
    return f"These runs use {data}, which can neither confirm nor refute the paper's Fig. 5."
