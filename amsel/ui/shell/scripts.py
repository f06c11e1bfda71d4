"""Parts of a page that a script in `static/` draws."""

from typing import Any

import streamlit as st

# The script is served as a file, so it is sent once and can import others.
_LOADER = """
const script = await import(new URL("{}amsel/static/{}.js", document.baseURI));
export default script.default;
"""


def base_path() -> str:
    """Where the dashboard is served, as "/class", or "" at the root."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def mount(script: str, key: str, data: dict[str, Any], **callbacks: Any) -> None:
    component = st.components.v2.component(
        f"amsel_{script}", js=_LOADER.format(base_path() and f"{base_path()}/", script), isolate_styles=False
    )
    component(key=key, data=data, **callbacks)
