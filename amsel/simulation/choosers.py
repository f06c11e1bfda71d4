"""What an observation's record of its chooser means."""

from dataclasses import replace

from amsel.candidates import Observation
from amsel.strategies import SPACE_FILLING, STRATEGIES

TYPED = "typed"  # the user gave y too
# A starting point is given by its example, and the truth is drawn through it. Or it is a query that a teacher kept.
GIVEN, KEPT_TYPED, KEPT_MEASURED = "start", "start typed", "start measured"


def is_typed(seen: Observation) -> bool:
    return seen.by in (TYPED, KEPT_TYPED)


def as_start(seen: Observation) -> Observation:
    return replace(seen, by=KEPT_TYPED if is_typed(seen) else KEPT_MEASURED)


def from_label(by: str) -> tuple[str, float]:
    strategy, _, alpha = by.partition(" α=")
    return strategy, float(alpha or 0.5)


def title_of(by: str) -> str:
    """What an observation's `by` means."""
    strategy, _, setting = by.partition(" ")
    if strategy in STRATEGIES:
        return f"{STRATEGIES[strategy].title} {setting}".strip()
    titles = {GIVEN: "starting point", TYPED: "typed by you", SPACE_FILLING.id: SPACE_FILLING.title}
    return titles.get(strategy, "your choice")
