"""The sidebar of the "Compare strategies" page."""

import streamlit as st

from amsel._util import progress
from amsel.comparison import ct, runner
from amsel.comparison.experiments import EXPERIMENTS, Comparison
from amsel.figures.glossary import by_purpose
from amsel.simulation.pools import Pool
from amsel.simulation.problems import CANDIDATES, Problem
from amsel.simulation.run import MAX_QUERIES
from amsel.simulation.settings import PARAMETERS
from amsel.strategies import STRATEGIES
from amsel.ui.compare import many_runs
from amsel.ui.shell import controls, forms, prose
from amsel.ui.shell.store import Store
from amsel.ui.step import step_settings

STORE = Store("compare", Comparison, Comparison)

Settings = tuple[Comparison, Pool | None, Problem | None]


def settings() -> Settings:
    """All that a plan is made from."""
    now = STORE.value
    slices = controls.recalled("slices", None) if now.experiment == "ct-slices" else None
    return now, slices, step_settings.STORE.value.problem if now.experiment == "step" else None


def plan() -> runner.Plan:
    now, slices, own = settings()
    return now.plan(slices, own)


def sidebar() -> None:
    now, put = STORE.value, STORE.setter
    titles = {name: experiment.title for name, experiment in EXPERIMENTS.items()}
    controls.choice(
        "Experiment", titles, now.experiment, lambda name: STORE.change(lambda c: c.on(name)), "experiment"
    )
    if now.experiment == "ct-slices":
        _slices()
    titles = {
        name: strategy.title for group in by_purpose(STRATEGIES).values() for name, strategy in group.items()
    }
    controls.several("Strategies", titles, now.strategies, put("strategies"), "strategies")
    controls.slider(
        "α of Mix",
        (0.0, 1.0, 0.05),
        now.alpha,
        put("alpha"),
        "compare-alpha",
        disabled="mix" not in now.strategies,
    )
    with st.container(horizontal=True, gap="xsmall"):
        forms.number("Runs", (1, runner.MAX_RUNS, 10), now.runs, put("runs"), "runs", width=104)
        forms.number("Queries", (1, MAX_QUERIES, 5), now.queries, put("queries"), "queries", width=104)
    forms.seed(now.seed, put("seed"), "compare-seed")
    controls.toggle(
        "Add the equal-weights variants",
        now.equal_weights,
        extend("equal_weights"),
        "compare-equal",
        help="MaxCE and entropy, but imagining answers from all hypotheses alike rather than "
        "in proportion to the belief. These reproduce what the paper describes.",
    )
    controls.toggle(
        "Add the α sweep", now.sweep, extend("sweep"), "sweep", help="Also run Mix at α = 0, 0.25, … 1."
    )
    if names := EXPERIMENTS[now.experiment].open:
        with st.expander("Where the paper is silent"):
            for name in names:
                if name == "candidates":
                    forms.number(
                        "Candidates", (*CANDIDATES, 50), now.candidates, put(name), "compare-candidates"
                    )
                else:
                    forms.parameter(PARAMETERS[name], getattr(now, name), put(name), f"compare-{name}")


def extend(switch: str) -> controls.Changed:
    """A switch acts at once on the comparison on screen."""

    def flip(on: bool) -> None:
        bench = many_runs.bench("compare")
        on_screen = bench.settings == settings()
        STORE.set(**{switch: on})
        if on_screen:
            bench.start(plan(), settings())

    return flip


def _slices() -> None:
    slices, take = controls.remembered("slices", None)

    def fetched(done: int, total: int | None) -> None:
        progress.report(f"{done / 1e6:.1f} MB", done / (total or 2e7))

    if slices:
        prose.caption(f"{len(slices.y):,} slices of {len(set(slices.groups.tolist()))} patients.")
        controls.button("Use the diabetes data instead", "no-slices", lambda: take(None))
        return
    prose.caption("Without the slices, the same experiment runs on scikit-learn's diabetes data.")
    controls.upload("CT slices: CSV or UCI's zip", lambda data, _: take(ct.read(data)), "slices-file")
    label = "Use the downloaded copy" if ct.cache_file().exists() else "Download from UCI"
    controls.button(label, "fetch-slices", lambda: take(ct.fetch(fetched)))
