"""Parts of a page that a script in `static/` draws.

Those that a step changes are `live`. A step does not send the page again: it calls only their drawing functions, and
what those would mount travels in the bridge's report.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from amsel.figures.style import to_json
from amsel.ui.shell.visit import current

T = TypeVar("T")

# The script is served as a file, so it is sent once and can import others.
_LOADER = """
const load = (name) => import(new URL(`{}amsel/static/${{name}}.js`, document.baseURI));
const [parts, script] = await Promise.all([load("parts"), load("{}")]);
export default (component) => parts.mount(script.default, component);
"""


def base_path() -> str:
    """Where the dashboard is served, as "/class", or "" at the root."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def mount(script: str, key: str, data: dict[str, Any], **more: Any) -> None:
    """`more` holds a width, or callbacks."""
    visit = current()
    part = {"key": key, "visit": visit.id, "serial": visit.updated, "data": data}
    if visit.updates is not None:
        visit.updates.append(part)
        return
    component = st.components.v2.component(
        f"amsel_{script}", js=_LOADER.format(base_path() and f"{base_path()}/", script), isolate_styles=False
    )
    # As bytes, since Streamlit would search a dict for data frames and encode it twice.
    component(key=key, data=to_json(part).encode(), **more)


def live(state: T, draw: Callable[[T], object]) -> None:
    """Call `draw` now, and after each step with the state then on show. It may only mount scripts, and always the
    same ones. A page on which a step changes anything else sets the visit's `redraws_all`."""
    current().live.append(draw)
    draw(state)


def updates(state: object) -> list[dict[str, Any]]:
    """What the live parts show of this state."""
    visit, parts = current(), list[dict[str, Any]]()
    visit.updates, visit.updated = parts, visit.updated + 1
    try:
        for draw in visit.live:
            draw(state)
    finally:
        visit.updates = None
    return parts
