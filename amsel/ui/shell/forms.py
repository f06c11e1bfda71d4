"""Forms for typed values. `static/form.js` draws them, so that it can keep what is typed but not yet recorded."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from amsel.ui.shell import scripts
from amsel.ui.shell.store import Store
from amsel.ui.shell.visit import current


@dataclass(frozen=True)
class Field:
    """`id` says what the text is meant for; the browser keeps a draft under it. A field with an `initial` text
    edits something that stands, and is not emptied when it is entered."""

    id: str
    label: str
    placeholder: str = ""
    initial: str | None = None
    lines: int = 1


@dataclass(frozen=True)
class Request:
    """A measurement that is asked for. No other, not even a repeat at the same point, has its `id`."""

    id: str
    heading: str
    where: str


def form(key: str, fields: Sequence[Field], button: str, entered: Callable[[list[str]], bool]) -> None:
    """`entered` gets each field's text. If it gives False, the texts go back into their fields."""
    current().on(key, button, lambda sent: entered([str(each).strip() for each in sent["texts"].values()]))
    row = {"fields": [asdict(field) for field in fields], "buttons": [{"label": button}]}
    scripts.mount("form", key, {"name": key, "rows": [row]})


def measurements(
    store: Store[Any],
    requests: Callable[[], Sequence[Request]],
    field: Field,
    instead: str,
    record: Callable[[dict[int, str | None]], bool],
) -> None:
    """A `field` for each request, with Record, and a button `instead` for one that cannot be measured.

    `record` gets the texts by the index of their request, and None for that button. `requests` is called again
    when a press is carried out, so that a value is stored only for the request that it was typed beside.
    """

    def entered(sent: dict[str, Any]) -> bool:
        index = {request.id: i for i, request in enumerate(requests())}
        typed = {id: text.strip() for id, text in sent["texts"].items() if text.strip()}
        dropped = sent["field"] if sent["button"] == instead else None
        if late := [text for id, text in typed.items() if id not in index]:
            return store.refuse(
                f"“{late[0][:40]}” was typed for a measurement that is no longer asked for, so it is not recorded. "
                "If it belongs to the one shown now, press Record."
            )
        if dropped in typed:
            return store.refuse("That field holds a value. Record it, or empty the field first.")
        if not typed and not dropped:
            return store.refuse(f"Type a value first, or press {instead} if it cannot be measured.")
        values: dict[int, str | None] = {index[id]: text for id, text in typed.items()}
        if dropped in index:
            values[index[dropped]] = None
        return bool(values) and record(values)

    listed = requests()
    rows = [
        {
            "heading": request.heading,
            "text": request.where,
            "fields": [
                asdict(field)
                | {"id": request.id, "label": field.label if len(listed) == 1 else f"{field.label} {number}"}
            ],
            "buttons": [{"label": "Record", "primary": True}, {"label": instead}],
        }
        for number, request in enumerate(listed, 1)
    ]
    current().on("entry", "Record", entered)
    scripts.mount("form", "entry", {"name": "entry", "rows": rows})
