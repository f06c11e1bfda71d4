"""Help for a newcomer: the field's terms, each in a plain sentence, and the strategies by purpose."""

import re
from collections.abc import Mapping

from amsel.strategies import PAPER, PURPOSES, Strategy

TERMS = {
    "hypothesis": "A hypothesis is one rival claim about the truth, such as “the curve is smooth”.",
    "query": "A query is one measurement, at a place that is chosen on purpose.",
    "belief": "The belief is the probability of each hypothesis, given the measurements so far.",
    "Gaussian process": "A Gaussian process is a claim about an unknown curve, such as how fast it wiggles.",
    "kernel": "A kernel says how alike the values at two nearby places are: whether a curve is rough, smooth or "
    "repeats.",
    "kernel family": "A kernel family is a kind of curve, such as straight, smooth or rough, with any length scale, "
    "height and noise.",
    "length scale": "The length scale ℓ is about how far you must go before the curve can change much. A short one "
    "wiggles.",
    "target": "The target is the column that you measure. The inputs are the columns that it may depend on.",
    "entropy": "Entropy measures the doubt about which hypothesis is right, and is 0 when none is left. The strategy "
    "of that name asks where it expects the doubt to fall most.",
    "information gain": "Information gain, the score of the strategy Entropy, is how far a measurement is expected to "
    "lower the doubt about which hypothesis is right.",
    "MaxCE": "MaxCE (maximum cross entropy) scores how much a measurement should change the belief, either way.",
    "nats": "Doubt and evidence are counted in nats, which are natural logarithms. A toss-up between two hypotheses "
    "is 0.69 nats.",
    "p(true)": "p(true) is the probability that the belief gives to the true hypothesis.",
    "KL": "KL, the Kullback-Leibler divergence, measures how far one belief is from another. It depends on which of "
    "the two comes first.",
    "log evidence": "The log evidence says how well a hypothesis predicted all the measurements. It is the fit less "
    "the complexity.",
    "complexity": "Complexity is what a hypothesis pays for its freedom: how far the measurements had to narrow the "
    "curves that it allowed.",
    "MSE": "MSE, the mean squared error, is the average of (prediction − truth)².",
    # Of the lecture's pages.
    "pool": "The pool is the set of unlabelled points from which the learner may choose.",
    "arrival": "An arrival is one point of a stream, which must be labelled or let go before the next comes.",
    "utility": "A point's utility is the strategy's score for it: how much its label is expected to help.",
    "version space": "The version space is the set of all hypotheses that fit every label so far.",
    "committee": "A committee is several learners, each trained on differently weighted labels.",
    "surrogate": "A surrogate is a cheap model of a costly function, fitted to the values seen so far.",
    "acquisition function": "An acquisition function scores each point by how worthwhile it is to evaluate it next.",
    "regret": "Regret is how far the best point found so far lies above the true minimum.",
    "CMA-ES": "CMA-ES searches by drawing points from a normal distribution, which it moves and reshapes toward the "
    "best of them.",
    "offspring": "Offspring are the points that one generation draws at random. The best of them steer the next.",
    "paired seeds": "With paired seeds, every strategy meets the same problems and the same noise.",
}
_SPELLINGS = {
    "ℓ": "length scale",
    "hypotheses": "hypothesis",
    "queries": "query",
    "arrivals": "arrival",
    "kernels": "kernel",
    "kernel families": "kernel family",
}

# A term's spellings in lower case, each with its sentence.
EXPLANATIONS = {term.lower(): sentence for term, sentence in TERMS.items()}
EXPLANATIONS |= {spelling: TERMS[term] for spelling, term in _SPELLINGS.items()}
# Finds them, the longest first.
_PATTERN = r"(?<![\w-])({})(?![\w-])".format(
    "|".join(re.escape(term) for term in sorted(EXPLANATIONS, key=len, reverse=True))
)


def split(words: str) -> list[tuple[str, bool]]:
    """The words in pieces, each with whether it is the first mention of a term."""
    pieces, mentioned = [], set()
    for piece in re.split(_PATTERN, words, flags=re.IGNORECASE):
        sentence = EXPLANATIONS.get(piece.lower())
        pieces.append((piece, sentence is not None and sentence not in mentioned))
        mentioned.add(sentence)
    return pieces


def by_purpose(catalogue: Mapping[str, Strategy]) -> dict[str, dict[str, Strategy]]:
    """Within each purpose, the paper's come first."""
    ordered = sorted(catalogue.items(), key=lambda pair: not pair[1].source.startswith(PAPER))
    return {
        purpose: {name: each for name, each in ordered if each.purpose == purpose} for purpose in PURPOSES
    }
