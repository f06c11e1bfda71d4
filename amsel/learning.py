"""From a study's hypotheses to the function that conditions them all on its observations."""

from collections.abc import Callable, Iterable
from typing import Any

from amsel.checks import Array
from amsel.families import Family, mixture
from amsel.hypothesis import Hypothesis, Posterior

Hypotheses = tuple[Hypothesis | Family, ...]
Learn = Callable[[Array, Array], tuple[Posterior, ...]]


def checked(hypotheses: Any, inputs: int) -> Hypotheses:
    listed = tuple(hypotheses) if isinstance(hypotheses, Iterable) else ()
    if not listed or not all(isinstance(hypothesis, Hypothesis | Family) for hypothesis in listed):
        raise ValueError("hypotheses is not a list of hypotheses. Pass at least one Hypothesis, in a list.")
    if len({isinstance(hypothesis, Family) for hypothesis in listed}) > 1:
        raise ValueError(
            "A Family's evidence cannot be compared with a Hypothesis's. Use one kind in a study."
        )
    for hypothesis in listed:
        highest = max([0, *(hypothesis.features or ()), *getattr(hypothesis, "separate", ())])
        if highest >= inputs:
            raise ValueError(
                f"Hypothesis {hypothesis.name!r} uses feature {highest}, but the "
                f"candidates have {inputs} columns. Number features from 0 to {inputs - 1}."
            )
    return listed


def learner(hypotheses: Hypotheses, candidates: Array, labels: bool) -> Learn:
    if families := [each for each in hypotheses if isinstance(each, Family)]:
        return mixture.learner(families, candidates, labels)
    learners = [each.learner(candidates, labels) for each in hypotheses if isinstance(each, Hypothesis)]
    return lambda x, y: tuple(learn(x, y) for learn in learners)
