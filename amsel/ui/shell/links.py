"""The link in the address bar. It holds every page's state, as far as they fit; the browser keeps the others."""

from contextlib import suppress
from urllib.parse import urlencode

from amsel._util import documents
from amsel.ui.shell import keeping
from amsel.ui.shell.keeping import Order
from amsel.ui.shell.visit import Visit

MOST_CHARACTERS = 7700  # after the ?. With the address, that stays under the 8,000 that servers accept
IN_BROWSER = "file"  # stands for a state that the link does not hold


def fits(parameters: dict[str, str]) -> bool:
    return len(urlencode(parameters)) <= MOST_CHARACTERS


def left_out(visit: Visit) -> list[str]:
    """The states that do not fit. The present page's has the first claim, and then the shortest."""
    held, names = dict.fromkeys(visit.links, IN_BROWSER), []
    for name, token in sorted(visit.links.items(), key=lambda item: (item[0] != visit.store, len(item[1]))):
        if len(token) <= len(IN_BROWSER) or fits(held | {name: token}):
            held[name] = token
        else:
            names.append(name)
    return names


def parameters(visit: Visit) -> dict[str, str]:
    """Of the link. The browser is asked to keep what they leave out."""
    names, shelved = left_out(visit), visit.memory.setdefault("shelved", {})
    for name in names:
        if shelved.get(name) != visit.links[name]:
            shelved[name] = visit.links[name]
            _shelve(visit, name)
    return visit.links | dict.fromkeys(names, IN_BROWSER)


def _shelve(visit: Visit, name: str) -> None:
    if (slot := visit.slots.get(name)) and slot.about:
        return slot.keep(documents.dump(name, slot.value))
    with suppress(ValueError):  # it is no state of amsel's
        document = documents.unpacked(visit.links[name])
        visit.outbox.add(Order(name, document, keeping.digest(document)))


def shortfall(visit: Visit) -> str | None:
    """What to say of a link that lacks a state for its length."""
    if visit.store in (names := left_out(visit)):
        return "This study is too long for a link, so this browser keeps it. To share it, save it as a file."
    if names:
        return "The link has no room for all pages' studies. It holds this page's, and this browser keeps the rest."
    return None
