"""What an observation's record of its chooser means."""

from amsel.strategies import FILLING, STRATEGIES


def from_label(by: str) -> tuple[str, float]:
    strategy, _, alpha = by.partition(" α=")
    return strategy, float(alpha or 0.5)


def title_of(by: str) -> str:
    """What an observation's `by` means."""
    strategy, _, setting = by.partition(" ")
    if strategy in STRATEGIES:
        return f"{STRATEGIES[strategy].title} {setting}".strip()
    return {"start": "starting point", "typed": "typed by you", FILLING: FILLING}.get(by, "your choice")
