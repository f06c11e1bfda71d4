"""What the page says of an edit's effect on the user's work. `static/notice.js` floats it, so that nothing moves."""

from collections.abc import Callable
from dataclasses import dataclass

from amsel.ui.shell import links, scripts
from amsel.ui.shell.visit import Visit


@dataclass(frozen=True)
class Notice:
    """An edit that went on with the study may offer to begin a new one `instead`."""

    words: str
    instead: Callable[[], object] | None = None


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

    def begin_anew(_: object) -> None:
        if (notice := due(visit)) and notice.instead:
            notice.instead()

    visit.on("dismiss", "", dismiss)
    visit.on("begin-anew", "the new study", begin_anew)
    if notice := due(visit):
        buttons = {"begin-anew": "Begin a new study instead"} if notice.instead else {}
        scripts.mount("notice", "notice", {"words": notice.words, "buttons": buttons | {"dismiss": "OK"}})
