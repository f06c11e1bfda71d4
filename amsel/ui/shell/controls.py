"""Controls that show a value from the page's state, and post an action when the user moves them.

The state is the only truth: when it changes by other means, such as Undo or a link, they follow.

Streamlit keeps the callback of every widget that a session has ever had. So a callback only looks up what to do in the
visit, and holds neither a state nor a file.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from amsel.ui.shell.prose import escaped
from amsel.ui.shell.visit import current

Changed = Callable[[Any], object]


@dataclass
class Widget:
    """One of Streamlit's widgets that stands for a control. `value` is the last that it was known to show."""

    generation: int
    value: Any = None
    options: object = None
    changed: Changed = lambda new: None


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

    Streamlit also calls back for a widget that has been replaced, or that nobody has moved. Neither is an action.
    """
    visit = current()
    widget = visit.controls.setdefault(key, Widget(0, value, options))
    if (widget.value, widget.options) != (value, options):
        widget = visit.controls[key] = Widget(widget.generation + 1, value, options)
    widget.changed, generation = changed, widget.generation
    name = f"{key}--{visit.id}-{generation}"

    def moved() -> None:
        latest, new = visit.controls[key], tidy(st.session_state[name])
        if latest.generation == generation and new != latest.value:
            latest.value = new
            visit.post(label.partition(":")[0], partial(latest.changed, new), beside=key)

    return {"key": name, "on_change": moved}


def retire_all() -> None:
    """Drop all that the widgets hold. New ones take their places."""
    visit = current()
    visit.controls = {key: Widget(widget.generation + 1) for key, widget in visit.controls.items()}
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)


def button(
    label: str,
    key: str,
    pressed: Callable[[], object],
    disabled: Callable[[], bool] = lambda: False,
    **more: Any,
) -> None:
    """The browser queues its presses. One can arrive before the page is redrawn, so `pressed` and `disabled` read the
    state anew."""

    def press(_: object) -> None:
        if not disabled():
            pressed()

    def clicked(page: str) -> None:
        if action := visit.actions.get((page, key)):
            visit.moves.append(action)

    visit = current()
    visit.on(key, label, press, beside=key)
    st.button(escaped(label), key, on_click=clicked, args=(visit.page,), disabled=disabled(), **more)


def choice(
    label: str, options: Mapping[Any, str], value: Any, changed: Changed, key: str, **more: Any
) -> None:
    """`options` maps stable ids to titles."""
    index = list(options).index(value) if value in options else None
    bound = _bound(label, key, value, changed, options=options)
    st.selectbox(escaped(label), list(options), index, lambda id: options.get(id, ""), **bound, **more)


def tabs(
    label: str, options: Mapping[Any, str], value: Any, changed: Changed, key: str, labelled: bool = False
) -> None:
    """A row of options. With no `value`, none is picked yet."""
    st.segmented_control(
        escaped(label),
        list(options),
        default=value,
        format_func=lambda id: escaped(options.get(id, "")),
        required=value is not None,
        **_bound(label, key, value, changed),
        label_visibility="visible" if labelled else "collapsed",
    )


def several(
    label: str, options: Mapping[Any, str], value: Any, changed: Changed, key: str, **more: Any
) -> None:
    bound = _bound(label, key, tuple(value), changed, tuple)
    st.multiselect(
        escaped(label), list(options), list(value), lambda id: options.get(id, ""), **bound, **more
    )


def slider(
    label: str, limits: tuple[Any, Any, Any], value: Any, changed: Changed, key: str, **more: Any
) -> None:
    bound = _bound(label, key, _rounded(value), changed, _rounded)
    st.slider(escaped(label), limits[0], limits[1], value, limits[2], **bound, **more)


def _rounded(value: Any) -> Any:
    """Without what the browser's arithmetic adds to a sum of steps."""
    return float(f"{value:.12g}") if isinstance(value, float) else value


def toggle(label: str, value: bool, changed: Changed, key: str, **more: Any) -> None:
    st.toggle(escaped(label), value, **_bound(label, key, value, changed), **more)


def remembered(name: str, default: Any) -> tuple[Any, Changed]:
    """A value and its setter, for a control that is no part of the study."""
    return recalled(name, default), remember(name)


def recalled(name: str, default: Any) -> Any:
    """An action reads the value anew, since the setter may have run since the page was drawn."""
    return current().memory.get(name, default)


def remember(name: str) -> Changed:
    return lambda new: current().memory.update({name: new})


def sections(contents: Mapping[str, Callable[[Any], None]], value: Any, **look: Any) -> None:
    """Folded sections, each made from `value` only while it is open. An open one may show anything, so a step then
    redraws the whole page."""
    for label, content in contents.items():
        with (section := st.expander(escaped(label), key=f"section-{label}", on_change="rerun", **look)):
            if section.open:
                current().redraws_all = True
                content(value)


def unfold(label: str) -> None:
    """For an action: the page that follows it has this section open."""
    st.session_state[f"section-{label}"] = True


def upload(label: str, received: Callable[[bytes, str], object], key: str, megabytes: int = 100) -> None:
    """Hands a file and its name over once, then empties itself, so that the same file can be chosen again."""
    widget, context = current().controls.get(key), get_script_run_ctx()
    if widget and widget.value and context:  # Streamlit would keep the file for as long as the session
        context.uploaded_file_mgr.remove_file(context.session_id, widget.value.file_id)  # type: ignore[attr-defined]
    bound = _bound("upload", key, None, lambda file: file and received(file.getvalue(), file.name))
    st.file_uploader(escaped(label), max_upload_size=megabytes, **bound)
