"""Help for a newcomer: the field's terms, each in a plain sentence, and the strategies by purpose."""

from collections.abc import Mapping

from amsel.strategies import PAPER, PURPOSES, Strategy

TERMS = {
    "Gaussian process": "A Gaussian process is a claim about an unknown curve, such as how fast it wiggles.",
    "entropy": "Entropy measures the doubt about which hypothesis is right, and is 0 when none is left.",
    "nats": "It is counted in nats: a toss-up between two hypotheses is 0.69 nats.",
    "information gain": "Information gain, the score of the strategy Entropy, is how far a measurement is expected to "
    "lower that doubt.",
    "MaxCE": "MaxCE (maximum cross entropy) scores how much a measurement should change the belief, either way.",
}


def markdown() -> str:
    """All the sentences, with each term in bold."""
    return " ".join(
        sentence.replace(found := term if term in sentence else term.capitalize(), f"**{found}**", 1)
        for term, sentence in TERMS.items()
    )


def by_purpose(catalogue: Mapping[str, Strategy]) -> dict[str, dict[str, Strategy]]:
    """Within each purpose, the paper's come first."""
    ordered = sorted(catalogue.items(), key=lambda pair: not pair[1].source.startswith(PAPER))
    return {
        purpose: {name: each for name, each in ordered if each.purpose == purpose} for purpose in PURPOSES
    }
