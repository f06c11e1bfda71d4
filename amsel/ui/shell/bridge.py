"""The server's end of `static/bridge.js`: presses and kept studies come in, receipts and studies to keep go out."""

from dataclasses import asdict
from functools import partial
from typing import Any

import streamlit as st

from amsel.ui.shell import scripts
from amsel.ui.shell.visit import Visit, current


def report(visit: Visit) -> None:
    """Call last in a run: the browser takes this as the sign that the page is drawn."""
    if st.query_params.to_dict() != visit.links:  # Streamlit also clears the link on a page switch
        st.query_params.from_dict(visit.links)
    slots = visit.slots
    data = {
        "visit": visit.id,
        "page": visit.page,
        "names": [name for page, name in visit.handlers if page == visit.page],
        "done": visit.done,
        "refused": visit.refused,
        "playing": visit.playing,
        "wanted": [name for name, slot in slots.items() if slot.awaited],
        "orders": [{"kind": name, **asdict(order)} for name, slot in slots.items() for order in slot.orders],
        "unfiled": any(slot.digest not in (None, slot.filed) for slot in slots.values()),
    }
    scripts.mount("bridge", "bridge", data, on_message_change=_receive)


def _receive() -> None:
    visit, message = current(), st.session_state["bridge"].get("message")
    if message and message["visit"] == visit.id:
        deliver(visit, message)


def deliver(visit: Visit, message: dict[str, Any]) -> None:
    for name, slot in visit.slots.items():
        slot.orders = [order for order in slot.orders if order.serial > message["obeyed"].get(name, 0)]
        if name in message["kept"] and slot.awaited:  # ahead of any action that waits for it
            visit.post("", partial(slot.store.restore, message["kept"][name]))
            visit.inbox.rotate()
    if presses := message["presses"]:
        visit.refused = [number for number in visit.refused if number >= presses[0]["number"]]
    for press in presses:
        visit.receive(press["number"], press["page"], press["name"], press.get("detail"))
