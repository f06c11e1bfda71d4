"""All typed input. `static/form.js` draws it, and keeps each text in its field until the server has accepted it.

A form is made of rows. Enter or a button sends one row's texts through the queue. A setting shows no button, and is
also sent when its field is left. A handler refuses by raising a ValueError, and the row shows the reason.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from amsel._util import checks
from amsel.simulation.kernel_types import Parameter
from amsel.tables import Table
from amsel.tables.cells import typed_number
from amsel.ui.shell import bridge, controls, scripts
from amsel.ui.shell.controls import Changed
from amsel.ui.shell.visit import current

Entered = Callable[..., object]  # takes the text of each field


@dataclass(frozen=True)
class Field:
    """`id` says what the text is meant for; the browser keeps a draft under it. A field with an `initial` text edits
    something that stands. One without is emptied when it is sent, and Enter goes to it while it is empty, unless it
    is `optional`. `limits` are a number's lowest value, highest value and step, for its − and + buttons.

    Where one field edits whichever of several things is selected, `owner` names that thing. Text that is not entered
    stays with the one that it was typed for."""

    id: str
    label: str
    placeholder: str = ""
    initial: str | None = None
    lines: int = 1
    optional: bool = False
    limits: tuple[float, float, float] | None = None
    help: str = ""
    disabled: bool = False
    owner: str = ""


@dataclass(frozen=True)
class Row:
    """`buttons` says what each does, by its label; Enter presses the first. A setting has one with no label."""

    fields: Sequence[Field]
    buttons: Mapping[str, Entered]
    heading: str = ""


@dataclass(frozen=True)
class Request:
    """A measurement that is asked for. No other, not even a repeat at the same point, has its `id`. An edit
    may have changed that from what it `formerly` was."""

    id: str
    heading: str
    where: str
    formerly: str | None = None


def form(key: str, rows: Sequence[Row], **layout: Any) -> None:
    def register(row: Row, label: str) -> dict[str, str]:
        name, entered = f"{key} {row.fields[0].id} {label}", row.buttons[label]
        current().on(name, label or row.fields[0].label, lambda texts: entered(*map(str.strip, texts)))
        return {"label": label, "name": name}

    sent = [
        {
            "heading": row.heading,
            "fields": list(map(asdict, row.fields)),
            "buttons": [register(row, label) for label in row.buttons],
        }
        for row in rows
    ]
    _mount("form", key, {"rows": sent}, **layout)


def _mount(script: str, key: str, data: dict[str, Any], **layout: Any) -> None:
    visit = current()
    shared = {"key": f"{visit.page} {key}", "study": bridge.study(visit), "done": visit.done}
    scripts.mount(script, key, data | shared, **layout)


def setting(label: str, value: str, changed: Changed, id: str, **more: Any) -> Row:
    """`more` is for its Field."""
    return Row([Field(id, label, initial=value, **more)], {"": changed})


def line(label: str, value: str, changed: Changed, key: str, **more: Any) -> None:
    form(key, [setting(label, value, changed, key, **more)])


def number(
    label: str,
    limits: tuple[Any, Any, Any],
    value: float,
    changed: Changed,
    key: str,
    width: int | str = "stretch",
    **more: Any,
) -> None:
    """`limits` are the lowest value, the highest and a step. If the step is an int, so is the value."""
    low, high, step = limits

    def entered(text: str) -> None:
        typed = typed_number(text)
        if isinstance(step, int):
            changed(checks.whole(int(typed) if typed.is_integer() else typed, label, low, high))
        else:
            changed(checks.within(typed, label, low, high))

    form(key, [setting(label, f"{value:.12g}", entered, key, limits=limits, **more)], width=width)


def parameter(entry: Parameter, value: float, changed: Changed, key: str, **more: Any) -> None:
    number(entry.title, (entry.low, entry.high, float(entry.step)), value, changed, key, **more)


def seed(value: int, changed: Changed, key: str) -> None:
    hint = "The same seed gives the same truth and noise."
    number("Seed", (0, 2**32 - 1, 1), value, changed, key, help=hint)


def reading_options(table: Table, changed: Callable[..., object], key: str) -> None:
    """The fields that a table's messages point to."""
    line(
        "Missing value",
        " ".join(table.missing),
        lambda new: changed(missing=tuple(new.split())),
        f"{key}-missing",
        placeholder="such as -99.99",
    )
    marks = {"": "As it looks", ".": "Point: 1.5", ",": "Comma: 1,5"}
    controls.choice(
        "Decimal mark", marks, table.decimal or "", lambda new: changed(decimal=new or None), f"{key}-decimal"
    )


def measurements(
    requests: Callable[[], Sequence[Request]],
    label: str,
    placeholder: str,
    instead: str,
    record: Callable[[int, str | None], object],
    corrections: int = 0,
) -> None:
    """A field for each request, with Record, and a button `instead` for one that cannot be measured.

    `record` gets a request's index and its text, or None for that button. `requests` is called again when a press
    is carried out, so that a value is stored only for the request that it was typed beside. One that was typed ahead,
    before the page could show the next request, has no id and is for that request. `corrections` counts the
    values that have been changed since they were recorded.
    """

    def index_of(id: str | None) -> int:
        ids = [request.id for request in requests()]
        if not ids or id not in (None, *ids):
            raise ValueError("That measurement is no longer asked for.")
        return ids.index(id) if id else 0

    def entered(sent: dict[str, Any]) -> None:
        index, text = index_of(sent["id"]), sent["text"].strip()
        try:
            if not text:
                raise ValueError("Type a value first.")
            record(index, text)
        except ValueError as error:
            raise ValueError(f"{error} If it cannot be measured, press “{instead}”.") from None

    def dropped(sent: dict[str, Any]) -> None:
        record(index_of(sent["id"]), None)

    current().on("entry", "Record", entered)
    current().on("no-entry", instead, dropped)
    data = {
        "requests": list(map(asdict, requests())),
        "corrections": corrections,
        "field": asdict(Field("", label, placeholder)),
        "buttons": [{"label": "Record", "name": "entry"}, {"label": instead, "name": "no-entry"}],
    }
    _mount("measurements", "entry", data)
