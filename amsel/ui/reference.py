"""Catalogue entries, as the Method page and the lessons show them."""

from collections.abc import Mapping
from typing import Any

import streamlit as st


def entries(catalogue: Mapping[str, Any]) -> None:
    """Each entry has a title, an idea, a formula and a source."""
    for name, entry in catalogue.items():
        with st.container(border=True):
            st.markdown(f"**{entry.title}** `{name}`  \n{entry.idea}")
            st.latex(entry.formula)
            st.caption(entry.source)
