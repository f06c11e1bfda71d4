"""Catalogue entries, as the Method page and the lessons show them."""

from collections.abc import Mapping

import streamlit as st

from amsel.strategies import Method


def entries(catalogue: Mapping[str, Method]) -> None:
    for name, entry in catalogue.items():
        with st.container(border=True):
            st.markdown(f"**{entry.title}** `{name}`  \n{entry.idea}")
            st.latex(entry.formula)
            st.caption(entry.source)
