"""The dashboard's navigation. Start it with `amsel` or `streamlit run app.py`."""

from typing import Any

import streamlit as st

from amsel.ui import server
from amsel.ui.shell import frame


def pages() -> dict[str, list[Any]]:
    return {
        "": [
            st.Page("pages/step.py", title="Step through", default=True),
            st.Page("pages/compare.py", title="Compare strategies"),
            st.Page("pages/data.py", title="Your data"),
        ],
        "Classic active learning": [
            st.Page("pages/uncertainty.py", title="Uncertainty sampling"),
            st.Page("pages/disagreement.py", title="Disagreement"),
            st.Page("pages/design.py", title="Optimal design"),
        ],
        "Optimisation": [
            st.Page("pages/bayesian.py", title="Bayesian optimisation"),
            st.Page("pages/evolution.py", title="Surrogate-assisted evolution"),
        ],
        "Reference": [st.Page("pages/method.py", title="Method")],
    }


def main() -> None:
    if "pages" not in st.session_state:  # making them looks at the disk
        st.session_state["pages"] = pages()
    page = st.navigation(st.session_state["pages"], position="top")
    frame.run(page.title, page.run)


app = st.App(
    main,
    lifespan=server.lifespan,
    routes=server.ROUTES,
    middleware=server.MIDDLEWARE,
    on_script_error=frame.apologise,
)
