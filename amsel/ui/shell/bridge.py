"""The server's end of `static/bridge.js`: presses and kept studies come in, answers and studies to keep go out.

It has two parts on a page. A request through the one that `connect` mounts runs the whole page, and one through
the `report` runs only that, as a fragment, which is enough for a step.
"""

import base64
from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from amsel.ui.shell import links, scripts
from amsel.ui.shell.slot import Slot
from amsel.ui.shell.visit import Action, File, Press, Visit, current


def connect(visit: Visit) -> None:
    """Call first in a run: the browser then queues presses, though the page is not yet whole."""
    scripts.mount("connect", "connect", {"page": visit.page}, on_message_change=partial(_receive, "connect"))


def report(visit: Visit, updates: Sequence[dict[str, Any]] = ()) -> None:
    """Call last in a run: the browser takes this as the sign that the page is drawn. `updates` are for its
    live parts."""
    with visit.attended():
        parameters = links.parameters(visit)
    if st.query_params.to_dict() != parameters:  # Streamlit also clears the link on a page switch
        st.query_params.from_dict(parameters)
    slots = visit.slots
    actions = {name: action for (page, name), action in visit.actions.items() if page == visit.page}
    data = {
        "visit": visit.id,
        "updates": updates,
        "names": list(actions),
        "steps": [name for name, action in actions.items() if action.only_steps and not visit.redraws_all],
        "done": visit.done,
        "answers": {number: _sent(answer) for number, answer in visit.answers.items()},
        "refusal": visit.refusal,
        "playing": visit.playing,
        "study": study(visit),
        "wanted": [name for name, slot in slots.items() if slot.awaited],
        "orders": [order.sent() for order in visit.outbox.orders],
        "unfiled": any(slot.digest not in (None, slot.filed) for slot in slots.values()),
    }
    scripts.mount("bridge", "report", data, on_message_change=partial(_receive, "report"))


def study(visit: Visit) -> dict[str, str] | None:
    """What the browser files the page's drafts under; see `static/drafts.js`."""
    slot = visit.slots.get(visit.store or "")
    return {"id": slot.identity.id, "version": slot.store.version} if slot else None


def _sent(answer: str | File) -> dict[str, Any]:
    if isinstance(answer, File):
        return {"file": {"name": answer.name, "base64": base64.b64encode(answer.content).decode()}}
    return {"refusal": answer}


def _receive(key: str) -> None:
    """A page switch can cost a message, which the browser then sends again."""
    visit, message = current(), st.session_state.get(key, {}).get("message")
    if message and message["visit"] == visit.id:
        deliver(visit, message)


def deliver(visit: Visit, message: dict[str, Any]) -> None:
    """A busy server gets a widget's move and a message together. The message says if its presses came `first`."""
    visit.outbox.confirm(message["obeyed"])
    if rival := message.get("rival"):
        visit.inbox.appendleft(_merging(visit.slots[rival["kind"]], rival["document"], rival["base"]))
    for name, slot in visit.slots.items():
        if name in message["kept"] and slot.awaited:  # ahead of any action that waits for it
            visit.inbox.appendleft(_restoring(slot, message["kept"][name]))
    visit.answers = {number: each for number, each in visit.answers.items() if number > message["settled"]}
    if not message["first"]:
        visit.take_moves()
    for press in message["presses"]:
        visit.receive(Press(**press))


def _restoring(slot: Slot[Any], document: str | None) -> Action:
    return Action("", lambda _: slot.restore(None if document is None else document.encode()))


def _merging(slot: Slot[Any], document: str, base: str) -> Action:
    return Action("", lambda _: slot.merge(document.encode(), base))
