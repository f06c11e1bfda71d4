"""The sidebar of the "Compare strategies" page."""

from collections.abc import Callable

import streamlit as st

from amsel import batch, ct
from amsel.experiments import EXPERIMENTS, Comparison
from amsel.models import PARAMETERS
from amsel.pools import Pool
from amsel.problems import CANDIDATES, Problem
from amsel.run import MAX_QUERIES
from amsel.strategies import STRATEGIES
from amsel.ui import many_runs, step_settings, widgets
from amsel.ui.state import Store

STORE = Store("compare", Comparison, Comparison)

Settings = tuple[Comparison, Pool | None, Problem | None]


def settings() -> Settings:
    """All that a plan is made from."""
    now = STORE.value
    slices = st.session_state.get("slices") if now.experiment == "ct-slices" else None
    return now, slices, step_settings.STORE.value.problem if now.experiment == "step" else None


def plan() -> batch.Plan:
    now, slices, own = settings()
    return now.plan(slices, own)


def sidebar() -> None:
    now, put = STORE.value, STORE.setter
    titles = {name: experiment.title for name, experiment in EXPERIMENTS.items()}
    widgets.choice(
        "Experiment", titles, now.experiment, lambda name: STORE.change(lambda c: c.on(name)), "experiment"
    )
    if now.experiment == "ct-slices":
        _slices()
    titles = {name: strategy.title for name, strategy in STRATEGIES.items()}
    widgets.several("Strategies", titles, now.strategies, put("strategies"), "strategies")
    widgets.slider(
        "α of Mix",
        (0.0, 1.0, 0.05),
        now.alpha,
        put("alpha"),
        "compare-alpha",
        disabled="mix" not in now.strategies,
    )
    with st.container(horizontal=True, gap="xsmall"):
        widgets.number("Runs", (1, batch.MAX_RUNS, 10), now.runs, put("runs"), "runs", width=104)
        widgets.number("Queries", (1, MAX_QUERIES, 5), now.queries, put("queries"), "queries", width=104)
    widgets.seed(now.seed, put("seed"), "compare-seed")
    widgets.toggle(
        "Add the equal-weights variants",
        now.equal_weights,
        extend("equal_weights"),
        "compare-equal",
        help="MaxCE and entropy, but imagining answers from all hypotheses alike rather than "
        "in proportion to the belief. These reproduce what the paper describes.",
    )
    widgets.toggle(
        "Add the α sweep", now.sweep, extend("sweep"), "sweep", help="Also run Mix at α = 0, 0.25, … 1."
    )
    if names := EXPERIMENTS[now.experiment].open:
        with st.expander("Where the paper is silent"):
            for name in names:
                if name == "candidates":
                    widgets.number(
                        "Candidates", (*CANDIDATES, 50), now.candidates, put(name), "compare-candidates"
                    )
                else:
                    widgets.parameter(PARAMETERS[name], getattr(now, name), put(name), f"compare-{name}")


def extend(switch: str) -> widgets.Changed:
    """A switch acts at once on the comparison on screen."""

    def flip(on: bool) -> None:
        bench = many_runs.bench("compare")
        on_screen = bench.settings == settings()
        STORE.set(**{switch: on})
        if on_screen:
            bench.start(plan, settings())

    return flip


def _slices() -> None:
    def take(read: Callable[[], Pool]) -> None:
        try:
            st.session_state["slices"], STORE.slot.error = read(), None
        except ValueError as error:
            STORE.slot.error = str(error)

    def received(data: bytes, _: str) -> None:
        with st.spinner("Reading the slices"):
            take(lambda: ct.read(data))

    if slices := st.session_state.get("slices"):
        st.caption(f"{len(slices.y):,} slices of {len(set(slices.groups.tolist()))} patients.")
        st.button("Use the diabetes data instead", on_click=lambda: st.session_state.pop("slices"))
        return
    st.caption("Without the slices, the same experiment runs on scikit-learn's diabetes data.")
    widgets.upload("CT slices: CSV or UCI's zip", received, "slices-file")
    if st.button("Use the downloaded copy" if ct.cache_file().exists() else "Download from UCI"):
        bar = st.progress(0.0, "Loading")
        take(
            lambda: ct.fetch(
                lambda done, total: bar.progress(min(done / (total or 2e7), 1), f"{done / 1e6:.1f} MB")
            )
        )
        st.rerun()
