"""What the browser is asked to keep of a user's own data. `static/storage.js` keeps it, in one entry for each study."""

import hashlib
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

KEPT = "Kept in this browser"  # the title of the section that lists the entries


@dataclass(frozen=True)
class Personal:
    """A study that holds an upload or typed work, as its entry names it. Of the `measured` values, so many are
    `typed`. A `spare` study holds nothing that was typed, and may give way to newer ones."""

    title: str
    measured: int
    typed: int = 0
    spare: bool = False


@dataclass(eq=False)
class Identity:
    """What a study has through all its edits. `versions` holds, by their digests, those that the browser's entry
    for it may have, and that the next one replaces."""

    id: str = field(default_factory=secrets.token_hex)
    versions: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Order:
    """Keep `document` in place of the study's earlier versions, which `follows` holds by their digests.

    With no document but a digest, the page has opened this version from a link. With neither, it has left the study.
    """

    kind: str
    document: bytes | None = None
    digest: str | None = None
    follows: Mapping[str, Any] = field(default_factory=dict)
    about: Personal | None = None
    serial: int = 0

    def sent(self) -> dict[str, Any]:
        return vars(self) | {
            "document": self.document and self.document.decode(),
            "follows": list(self.follows),
        }


@dataclass
class Outbox:
    """The orders that the browser has not confirmed."""

    orders: list[Order] = field(default_factory=list)
    serial: int = 0  # of the last order

    def add(self, order: Order) -> None:
        """An order that the new one goes on from need not be sent, though it may have been."""
        if order.document and self.orders and self.orders[-1].digest in order.follows:
            order = replace(order, follows={**self.orders.pop().follows, **order.follows})
        self.serial += 1
        self.orders.append(replace(order, serial=self.serial))

    def confirm(self, serial: int) -> None:
        self.orders = [order for order in self.orders if order.serial > serial]

    def following(self, digest: str) -> Order | None:
        return next((order for order in self.orders if digest in order.follows), None)

    def detach(self, order: Order) -> None:
        """Its document gets an entry of its own."""
        self.orders = [replace(order, follows={}) if each is order else each for each in self.orders]


def digest(document: bytes) -> str:
    return hashlib.sha256(document).hexdigest()[:24]
