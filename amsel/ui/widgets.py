"""Controls that show a value from the page's state and report changes to it.

The state is the only truth: when it changes by other means, such as Undo or a link, they follow.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from amsel import documents, progress
from amsel.models import Parameter
from amsel.tables import Table
from amsel.ui import text
from amsel.ui.state import Store

Changed = Callable[[Any], object]


def _bound(key: str, value: Any, changed: Changed) -> dict[str, Any]:
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: changed(st.session_state[key])}


def choice(
    label: str, options: Mapping[Any, str], value: Any, changed: Changed, key: str, **more: Any
) -> None:
    """`options` maps stable ids to titles."""
    st.selectbox(
        label,
        list(options),
        format_func=lambda id: options.get(id, ""),
        **_bound(key, value, changed),
        **more,
    )


def tabs(label: str, options: Mapping[str, str], value: str, changed: Changed, key: str) -> None:
    st.segmented_control(
        label,
        list(options),
        format_func=lambda id: options[id],
        required=True,
        label_visibility="collapsed",
        **_bound(key, value, changed),
    )


def several(
    label: str, options: Mapping[Any, str], value: Any, changed: Changed, key: str, **more: Any
) -> None:
    bound = _bound(key, list(value), lambda picked: changed(tuple(picked)))
    st.multiselect(label, list(options), format_func=lambda id: options.get(id, ""), **bound, **more)


def slider(
    label: str, limits: tuple[Any, Any, Any], value: Any, changed: Changed, key: str, **more: Any
) -> None:
    bound = _bound(key, value, lambda new: changed(type(new)(float(f"{new:.12g}"))))
    st.slider(label, limits[0], limits[1], step=limits[2], **bound, **more)


def number(
    label: str, limits: tuple[Any, Any, Any], value: Any, changed: Changed, key: str, **more: Any
) -> None:
    bound = _bound(key, value, lambda new: new is None or changed(new))
    st.number_input(label, limits[0], limits[1], step=limits[2], **bound, **more)


def parameter(entry: Parameter, value: float, changed: Changed, key: str) -> None:
    limits = (entry.low, entry.high, entry.step)
    number(entry.title, limits, float(value), lambda new: changed(round(new, 6)), key, format="%g")


def seed(value: int, changed: Changed, key: str) -> None:
    number(
        "Seed", (0, 2**32 - 1, 1), value, changed, key, help="The same seed gives the same truth and noise."
    )


def toggle(label: str, value: bool, changed: Changed, key: str, **more: Any) -> None:
    st.toggle(label, **_bound(key, value, changed), **more)


def folded(label: str, key: str) -> Any:
    """An expander that tells, by `.open`, whether its content needs to be made."""
    return st.expander(label, key=key, on_change="rerun")


def sections(contents: Mapping[str, Callable[[Any], None]], value: Any) -> None:
    """Folded sections, each made from `value` only while it is open."""
    for label, content in contents.items():
        with (section := folded(label, f"section-{label}")):
            if section.open:
                content(value)


def upload(label: str, received: Callable[[bytes, str], object], key: str, **more: Any) -> None:
    """Hands a file and its name over once, then empties itself, so that the same file can be chosen again."""
    turn = f"{key}-{st.session_state.get(f'{key}-turn', 0)}"

    def hand_over() -> None:
        if (file := st.session_state[turn]) is not None:
            st.session_state[f"{key}-turn"] = st.session_state.get(f"{key}-turn", 0) + 1
            received(file.getvalue(), file.name)

    st.file_uploader(label, key=turn, on_change=hand_over, **more)


def download(
    label: str, make: Callable[[], str | bytes], name: str, clicked: Callable[[], None] | None = None
) -> None:
    """`make` runs only on a click, and in another thread."""
    kind = "application/octet-stream"
    st.download_button(label, make, name, kind, on_click=clicked or "ignore", icon=":material/download:")


def study_file(
    store: Store[Any], saved: Callable[[], None] | None = None, load: Callable[[bytes], None] | None = None
) -> None:
    value = store.value
    download("Save study", lambda: documents.dump(store.name, value), f"amsel-{store.name}.json", saved)
    upload("Load a study file", lambda data, _: (load or store.load)(data), f"{store.name}-file")


def reading_options(table: Table, changed: Callable[..., object], key: str) -> None:
    """The fields that a table's messages point to."""
    bound = _bound(f"{key}-missing", " ".join(table.missing), lambda new: changed(missing=tuple(new.split())))
    st.text_input("Missing value", placeholder="such as -99.99", **bound)
    marks = {"": "As it looks", ".": "Point: 1.5", ",": "Comma: 1,5"}
    choice(
        "Decimal mark", marks, table.decimal or "", lambda new: changed(decimal=new or None), f"{key}-decimal"
    )


@contextmanager
def working() -> Iterator[None]:
    """A progress bar, if the work inside takes more than a moment."""
    due = time.monotonic() + 0.7
    with st.container(key="working"):
        bar = st.empty()

    def listen(what: str, share: float) -> None:
        nonlocal due
        if time.monotonic() > due:
            bar.progress(share, text.markdown(what))
            due = time.monotonic() + 0.25

    with progress.listening(listen):
        yield
    bar.empty()


def notes(lines: list[str] | tuple[str, ...], most: int = 12) -> None:
    """A list of sentences that may hold users' text."""
    shown = [*lines[:most], f"… and {len(lines) - most:,} more"] if len(lines) > most else lines
    if shown:
        st.caption("\n".join(f"- {text.markdown(line)}" for line in shown))


def table(rows: Sequence[Mapping[str, str]]) -> None:
    """A small table of texts, which may be users'."""
    if rows:
        escaped = [{text.markdown(name): text.markdown(cell) for name, cell in row.items()} for row in rows]
        st.table(escaped, hide_index=True, border="horizontal")
