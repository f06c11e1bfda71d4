"""What the browser is asked to keep of a user's own data. `static/storage.js` keeps it."""

import hashlib
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Personal:
    """A study that holds an upload or typed values, as the list of recent ones names it."""

    title: str
    typed: int


@dataclass(frozen=True)
class Order:
    """Keep `document`; with None, the page has left the study that was kept.

    It takes the place of this tab's copy if that has one of the digests in `follows`, and else goes beside it.
    """

    serial: int
    document: str | None
    digest: str | None
    follows: tuple[str, ...]
    about: Personal | None


def digest(document: bytes) -> str:
    return hashlib.sha256(document).hexdigest()[:24]


def queued(orders: list[Order], new: Order) -> list[Order]:
    """An order that `new` goes on from need not be sent, though it may have been."""
    if orders and new.document and orders[-1].digest in new.follows:
        return [*orders[:-1], replace(new, follows=(*orders[-1].follows, *new.follows))]
    return [*orders, new]
