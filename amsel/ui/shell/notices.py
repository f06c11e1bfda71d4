"""What the page says of an edit's effect on the user's work. `static/notice.js` floats it, so that nothing moves."""

from collections.abc import Callable
from dataclasses import dataclass

from amsel.ui.shell import links, scripts
from amsel.ui.shell.visit import Visit


@dataclass(frozen=True)
class Notice:
    """Where an edit may have been meant in another way, the `offer` of a button does that `instead`."""

    words: str
    offer: str = ""
    instead: Callable[[], object] = lambda: None


def due(visit: Visit) -> Notice | None:
    """That of the last change, or else one about the link."""
    if (slot := visit.slots.get(visit.store or "")) and slot.notice:
        return slot.notice
    words = links.shortfall(visit)
    return Notice(words) if words and words not in visit.memory.get("dismissed", ()) else None


def show(visit: Visit) -> None:
    def dismiss(_: object) -> None:
        if (slot := visit.slots.get(visit.store or "")) and slot.notice:
            slot.notice = None
        elif notice := due(visit):
            visit.memory.setdefault("dismissed", set()).add(notice.words)

    def instead(_: object) -> None:
        if notice := due(visit):
            notice.instead()

    visit.on("dismiss", "", dismiss)
    visit.on("instead", "the choice of study", instead)
    if notice := due(visit):
        buttons = {"instead": notice.offer} if notice.offer else {}
        scripts.mount("notice", "notice", {"words": notice.words, "buttons": buttons | {"dismiss": "OK"}})
