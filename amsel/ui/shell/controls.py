"""Controls that show a value from the page's state, and post an action when the user moves them.

The state is the only truth: when it changes by other means, such as Undo or a link, they follow.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import streamlit as st

from amsel._util import progress
from amsel.figures import text
from amsel.kernels import Parameter
from amsel.tables import Table
from amsel.ui.shell.visit import current

Changed = Callable[[Any], object]

UNASKED = 3.0  # the seconds of processor time that opening a link may take


class Unasked(Exception):
    """A link needs long work, which the visitor has not asked for yet."""


@dataclass
class Widget:
    """One of Streamlit's widgets that stands for a control. `value` is the last that it was known to show."""

    generation: int
    value: Any
    options: object


def _bound(
    label: str,
    key: str,
    value: Any,
    changed: Changed,
    tidy: Changed = lambda new: new,
    options: object = None,
) -> dict[str, Any]:
    """The arguments that tie a widget to `value`.

    The browser sends every widget's value with each event, and one that the server has just set would come back
    stale. So the server never sets one. Where the state has moved on, a new widget takes the old one's place.
    So too where the `options` have changed, since the browser names an option by its title.
    """
    visit = current()
    widget = visit.controls.setdefault(key, Widget(0, value, options))
    if (widget.value, widget.options) != (value, options):
        widget = visit.controls[key] = Widget(widget.generation + 1, value, options)
    name = f"{key}--{visit.id}-{widget.generation}"

    def moved() -> None:
        new = widget.value = tidy(st.session_state[name])
        visit.post(label.partition(":")[0], lambda: changed(new))

    return {"key": name, "on_change": moved}


def button(label: str, key: str, pressed: Callable[[], object], disabled: bool = False, **more: Any) -> None:
    """The browser queues its presses. One can arrive before the page is redrawn, so `pressed` reads the state anew."""
    visit = current()
    visit.on(key, label, None if disabled else lambda _: pressed())
    st.button(label, key, on_click=visit.post, args=(label, pressed), disabled=disabled, **more)


def choice(
    label: str, options: Mapping[Any, str], value: Any, changed: Changed, key: str, **more: Any
) -> None:
    """`options` maps stable ids to titles."""
    index = list(options).index(value) if value in options else None
    bound = _bound(label, key, value, changed, options=options)
    st.selectbox(label, list(options), index, lambda id: options.get(id, ""), **bound, **more)


def tabs(
    label: str, options: Mapping[Any, str], value: Any, changed: Changed, key: str, labelled: bool = False
) -> None:
    """A row of options. With no `value`, none is picked yet."""
    st.segmented_control(
        label,
        list(options),
        default=value,
        format_func=lambda id: options.get(id, ""),
        required=value is not None,
        **_bound(label, key, value, changed),
        label_visibility="visible" if labelled else "collapsed",
    )


def several(
    label: str, options: Mapping[Any, str], value: Any, changed: Changed, key: str, **more: Any
) -> None:
    bound = _bound(label, key, tuple(value), changed, tuple)
    st.multiselect(label, list(options), list(value), lambda id: options.get(id, ""), **bound, **more)


def slider(
    label: str, limits: tuple[Any, Any, Any], value: Any, changed: Changed, key: str, **more: Any
) -> None:
    bound = _bound(label, key, _rounded(value), changed, _rounded)
    st.slider(label, limits[0], limits[1], value, limits[2], **bound, **more)


def number(
    label: str, limits: tuple[Any, Any, Any], value: Any, changed: Changed, key: str, **more: Any
) -> None:
    bound = _bound(label, key, _rounded(value), changed, _rounded)
    st.number_input(label, limits[0], limits[1], value, limits[2], **bound, **more)


def _rounded(value: Any) -> Any:
    """Without what the browser's arithmetic adds to a sum of steps."""
    return float(f"{value:.12g}") if isinstance(value, float) else value


def parameter(entry: Parameter, value: float, changed: Changed, key: str) -> None:
    number(entry.title, (entry.low, entry.high, entry.step), float(value), changed, key, format="%g")


def seed(value: int, changed: Changed, key: str) -> None:
    number(
        "Seed", (0, 2**32 - 1, 1), value, changed, key, help="The same seed gives the same truth and noise."
    )


def toggle(label: str, value: bool, changed: Changed, key: str, **more: Any) -> None:
    st.toggle(label, value, **_bound(label, key, value, changed), **more)


def line(label: str, value: str, changed: Changed, key: str, **more: Any) -> None:
    """A line of text."""
    st.text_input(label, value, **_bound(label, key, value, changed), **more)


def remembered(name: str, default: Any) -> tuple[Any, Changed]:
    """A value and its setter, for a control that is no part of the study."""
    memory = current().memory
    return memory.get(name, default), lambda new: memory.update({name: new})


def sections(contents: Mapping[str, Callable[[Any], None]], value: Any) -> None:
    """Folded sections, each made from `value` only while it is open."""
    for label, content in contents.items():
        with (section := st.expander(label, key=f"section-{label}", on_change="rerun")):
            if section.open:
                content(value)


def upload(label: str, received: Callable[[bytes, str], object], key: str) -> None:
    """Hands a file and its name over once, then empties itself, so that the same file can be chosen again."""
    bound = _bound("upload", key, None, lambda file: file and received(file.getvalue(), file.name))
    st.file_uploader(label, **bound)


def download(
    label: str, make: Callable[[], str | bytes], name: str, clicked: Callable[[], None] | None = None
) -> None:
    """`make` runs only on a click, and in another thread."""
    kind = "application/octet-stream"
    st.download_button(label, make, name, kind, on_click=clicked or "ignore", icon=":material/download:")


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
    choice(
        "Decimal mark", marks, table.decimal or "", lambda new: changed(decimal=new or None), f"{key}-decimal"
    )


@contextmanager
def working(asked: bool) -> Iterator[None]:
    """A progress bar, if the work inside takes more than a moment. Drawing it is also where Streamlit ends the work of
    a closed tab. Long work that was not `asked` for raises Unasked."""
    due, limit = time.monotonic() + 0.7, None
    with st.container(key="working"):
        bar = st.empty()

    def listen(what: str, share: float) -> None:
        nonlocal due, limit
        limit = limit or time.thread_time() + UNASKED
        if not asked and time.thread_time() > limit:
            raise Unasked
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
