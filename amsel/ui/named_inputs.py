"""What Start does with the user's values, on the two pages where inputs are named by their ranges."""

from typing import TypeVar

from amsel._util.states import State
from amsel.ui.shell.store import Store

T = TypeVar("T", bound=State)

WHAT_START_KEEPS = (
    "Start keeps your values through a new name, another order or other ranges. Other inputs begin a new study, and "
    "this one stays in this browser."
)
OTHER_INPUTS = "Your values do not fit these inputs, so a new study has begun."


def start(store: Store[T], doubts: list[tuple[str, str]], carried: T, fresh: T, said: str) -> None:
    """`carried` goes on with the study under the new names, and the page has `said` so. `fresh` is a new study.
    With `doubts` that a new name means the same thing, the values move only if the user says so."""
    if not doubts:
        return store.carry(carried, said, lambda: fresh)
    before, after = doubts[0]
    store.part(fresh, f"“{after}” may be something other than “{before}”, so a new study has begun.", carried)
