"""A question put to the world, and its answer."""

from dataclasses import dataclass

from amsel.checks import Array


@dataclass(frozen=True, eq=False)
class Query:
    """Where to measure next. `index` counts in the study's candidates."""

    x: Array
    index: int
    by: str


@dataclass(frozen=True)
class Observation:
    """`by` records what chose x: a strategy's id, as "maxce" or "mix α=0.5", or "user".

    `index` is the candidate that it used up, in a study without repeats.
    """

    x: tuple[float, ...]
    y: float
    by: str = "user"
    index: int | None = None
