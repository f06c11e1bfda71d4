"""Parts of a page that a script in `static/` draws."""

from typing import Any

import streamlit as st

# The script is served as a file, so it is sent once and can import others.
_LOADER = """
const script = await import(new URL("amsel/static/{}.js", document.baseURI));
export default script.default;
"""


def mount(script: str, key: str, data: dict[str, Any], **callbacks: Any) -> None:
    component = st.components.v2.component(f"amsel_{script}", js=_LOADER.format(script), isolate_styles=False)
    component(key=key, data=data, **callbacks)
