"""Query by disagreement on a stream, its two practical forms, and query by committee on a pool."""

from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, Self

import numpy as np

from amsel._util.caching import cached
from amsel._util.checks import Array
from amsel.lecture.classic import learners, measures, version_spaces
from amsel.lecture.classic.labelling import Labelling, Look
from amsel.lecture.classic.learners import Classifier
from amsel.lecture.classic.uncertainty import Sampling
from amsel.lecture.lesson import AT_RANDOM, RANDOM, Example
from amsel.strategies import PAPER, Method

METHODS = {
    "version-space": Method(
        "Version space",
        "Query an arrival if two hypotheses that fit all labels disagree on it, and discard it otherwise.",
        r"\exists\, h_1, h_2 \in \mathcal V : h_1(x) \ne h_2(x)",
    ),
    "speculative": Method(
        "Speculative hypotheses",
        "Train once as if the arrival were positive and once as if negative. Query it if the two then differ on it.",
        r"\mathrm{train}(\mathcal L \cup (x, \oplus))(x) \ne \mathrm{train}(\mathcal L \cup (x, \ominus))(x)",
    ),
    "specific-general": Method(
        "Specific and general",
        "Add faint background points, once all negative and once all positive. Query where the two learners differ.",
        r"h_S(x) \ne h_G(x)",
    ),
    "vote-entropy": Method(
        "Committee: vote entropy",
        "Train a committee on reweighted labels. Ask for the pool point on which its votes are most split.",
        r"-\sum_y \frac{V(y)}{C} \log \frac{V(y)}{C}",
        "Query by committee, with bagged learners",
    ),
    "kl-to-mean": Method(
        "Committee: KL to the mean",
        "Ask for the pool point on which the members' probabilities stray most from their mean.",
        r"\frac1C \sum_c \mathrm{KL}(P_c \,\|\, \bar P)",
        f"{PAPER}, Eq. 1",
    ),
}
COMMITTEE = {"vote-entropy": measures.vote_entropy, "kl-to-mean": measures.kl_to_mean}
MEMBERS = 7
BACKGROUND = 200  # points
BACKGROUND_WEIGHT = 0.01  # of each, where a labelled point weighs 1
PATIENCE = 20  # arrivals that one speculative step looks at

HINTS = {
    "version-space": "Watch the shaded region of disagreement shrink. Arrivals outside it are discarded.",
    "speculative": "Two learners are told opposite labels for an arrival. It is queried if they then disagree.",
    "specific-general": "A specific and a general learner disagree in the shaded region. Arrivals outside it are "
    "discarded.",
    **dict.fromkeys(
        COMMITTEE, "Once both classes are seen, grey lines show the committee, and shading its disagreement."
    ),
    "random": "Every arrival gets a label, whether it can teach anything or not.",
}

_ALL = (*METHODS, "random")
EXAMPLES = {
    "threshold": Example("A threshold", "The class changes at one unknown x.", _ALL),
    "boxes": Example("A box", "One class fills an unknown box.", _ALL),
    "caveat": Example(
        "The caveat's two triangles",
        "The first labels miss the right triangle. Uncertainty sampling runs alongside: which finds it?",
        (*_ALL[2:5], _ALL[1], "random"),
    ),
}


@dataclass(frozen=True)
class Disagreeing(Labelling):
    """The lesson on querying by disagreement.

    A step lets the stream run until an arrival is worth a label.
    """

    EXAMPLES: ClassVar = EXAMPLES
    METHODS: ClassVar = METHODS | {"random": RANDOM}

    example: str = "boxes"
    method: str = "version-space"

    @property
    def scenario(self) -> str:
        return "pool" if self.method in COMMITTEE else "stream"

    @property
    def discards(self) -> bool:
        """Whether the method lets some arrivals pass without a label."""
        return self.scenario == "stream" and self.method != "random"

    @property
    def headline(self) -> str:
        if self.method == "random":
            return AT_RANDOM
        return "Ask where hypotheses disagree." if self.discards else "Ask where a committee disagrees most."

    @property
    def hint(self) -> str:
        return HINTS[self.method]

    @property
    def version_space(self) -> version_spaces.Thresholds | version_spaces.Boxes | None:
        return None if self.example == "caveat" else version_spaces.consistent_with(*self.labelled)

    @cached
    def members(self) -> list[Classifier]:
        """The learners whose disagreement the method measures. The speculative pair is that of the last query."""
        x, y = self.labelled
        if self.method in COMMITTEE:
            weights = np.random.default_rng([self.seed, len(y), 21]).exponential(size=(MEMBERS, len(y)))
            return [learners.classifier(self.data_set, x, y, each) for each in weights]
        if self.method == "speculative" and self.spent:
            return _speculate(self, x[-1], len(y) - 1)
        return _specific_and_general(self) if self.method == "specific-general" else []

    def disagreement(self, points: Array) -> Array | None:
        """1 or 0, or a committee's utility in nats. None for a method that has no map."""
        if self.method == "version-space" and self.version_space:
            return self.version_space.disagree(points) * 1.0
        if self.method in COMMITTEE:
            return COMMITTEE[self.method](np.array([member(points) for member in self.members]))
        return _differ(self.members, points) * 1.0 if self.method == "specific-general" else None

    def step(self) -> Self:
        x = self.data_set.x
        if self.method in COMMITTEE:
            utility = self.disagreement(x)
            assert utility is not None
            return self.then(Look(self.best_row(utility)))
        rows = self.arrived + np.flatnonzero(self.unlabelled[self.arrived :])
        if self.method == "speculative":
            rows = rows[:PATIENCE]
            row = next((row for row in rows if _differ(_speculate(self, x[row]), x[[row]])[0]), None)
        else:
            disagreement = self.disagreement(x)
            wanted = rows if disagreement is None else rows[disagreement[rows] > 0]
            row = next(iter(wanted), None)
        if row is not None:
            return self.then(Look(int(row), arrived=int(row) + 1))
        last = int(rows[-1]) if len(rows) else len(x) - 1
        return self.then(Look(last, asked=False, arrived=last + 1))

    @property
    def finished(self) -> str | None:
        if self.method == "version-space" and self.version_space and self.version_space.empty:
            return "A label is wrong, so this method cannot go on."
        if self.method not in COMMITTEE and not self.unlabelled[self.arrived :].any():
            return "The stream has ended."
        return super().finished

    @property
    def metrics(self) -> dict[str, float]:
        """Every method's labels train the same learner."""
        space = self.version_space
        return super().metrics | ({"region": _region(self.but(method="random"))} if space else {})

    @property
    def story(self) -> str:
        said = self.no_query
        if self.count:
            look = self.steps[-1]
            discarded = self.arrived - self.head(self.count - 1).arrived - look.asked
            said = self.last_label if look.asked else "No label was needed."
            if look.arrived:
                said += f" Arrivals: {self.arrived} so far"
                said += f", {discarded} discarded in this step." if discarded > 0 else "."
        if space := self.version_space:
            if space.empty:
                said += (
                    f" A label is wrong, and none of the {self._kind} fits them all: the version space is empty."
                    " It has no region of disagreement, so its curve ends."
                )
            else:
                share = self.metrics["region"]
                said += f" The {self._kind} that fit all labels disagree on {share:.1%} of the inputs."
        return said if self.method == "version-space" else said + self.missing_classes

    @property
    def caveat(self) -> str:
        if not self.noise or not self.version_space:
            return ""
        return (
            f"With label noise, a run can reach labels that none of the {self._kind} fits. Its version space is "
            "then empty and has no region of disagreement, so that strategy's mean curve ends at the first such "
            "run. The version-space strategy never asks for a label that could contradict the others: its region "
            "keeps shrinking, but may no longer hold the truth."
        )

    @property
    def _kind(self) -> str:
        return "thresholds" if self.example == "threshold" else "boxes"

    def uncertain(self) -> Sampling:
        """Uncertainty sampling on the same pool, with as many labels."""
        rival = Sampling(self.example, seed=self.seed, noise=self.noise)
        for _ in range(self.spent):
            rival = _stepped(rival)
        return rival


def _speculate(lesson: Disagreeing, point: Array, count: int | None = None) -> list[Classifier]:
    x, y = (each[:count] for each in lesson.labelled)
    return [learners.classifier(lesson.data_set, np.vstack([x, point]), np.r_[y, label]) for label in (0, 1)]


def _specific_and_general(lesson: Disagreeing) -> list[Classifier]:
    """The learner with the smallest region of class 1 that the labels allow, and the one with the largest."""
    x, y = lesson.labelled
    data_set = lesson.data_set
    if not lesson.can_fit:  # the background alone would decide where the other class lies
        return [lesson.learner] * 2
    points = np.vstack([x, data_set.x[-BACKGROUND:]])
    background_weight = BACKGROUND_WEIGHT if data_set.curved else BACKGROUND_WEIGHT / 1000
    weights = np.r_[np.ones(len(y)), np.full(BACKGROUND, background_weight)]
    pair = []
    for label in (0, 1):
        learner = learners.classifier(data_set, points, np.r_[y, np.full(BACKGROUND, label)], weights)
        pair.append(_widened(learner, label, x[y != label]))
    return pair


def _widened(learner: Classifier, label: int, others: Array) -> Classifier:
    """The learner with class `label` grown until its border meets the first of `others`.

    Regularisation keeps a fitted border midway between the classes, and a faint background barely moves it.
    """
    at_others = learner(others)
    edge = at_others[at_others[:, label].argmax()].clip(1e-12)
    if edge[label] >= 0.5:
        return learner

    def predict(points: Array) -> Array:
        odds = learner(points) / edge
        return odds / odds.sum(axis=1, keepdims=True)

    return predict


def _differ(pair: list[Classifier], points: Array) -> np.ndarray:
    """Where the first says class 0 and the second class 1. An unfitted learner says ½, which counts as either."""
    negative, positive = (learner(points)[:, 1] for learner in pair)
    return (negative <= 0.5) & (positive >= 0.5)


@lru_cache(maxsize=4096)
def _region(lesson: Disagreeing) -> float:
    space = lesson.version_space
    if not space or space.empty:
        return np.nan
    if isinstance(space, version_spaces.Thresholds):
        return space.high - space.low
    return float(space.disagree(lesson.data_set.test_x).mean())


@lru_cache(maxsize=1024)
def _stepped(lesson: Sampling) -> Sampling:
    return lesson.step()
