"""Compare strategies over many paired runs."""

import streamlit as st

from amsel.comparison import claims, trials
from amsel.comparison.background import Running
from amsel.comparison.experiments import EXPERIMENTS, Comparison
from amsel.comparison.trials import Finished
from amsel.figures import comparisons
from amsel.simulation.choosers import title_of
from amsel.ui.compare import compare_settings, many_runs
from amsel.ui.compare.compare_settings import STORE, Settings
from amsel.ui.shell import controls, files, forms, frame, prose
from amsel.ui.shell.chart import chart
from amsel.ui.shell.visit import current
from amsel.ui.step import step_settings


def results(job: Running | None, settings: Settings) -> None:
    comparison = settings[0]
    setup = job.plan.setup if job else comparison.setup(*settings[1:])
    finished = job.plan.finished(job.results) if job else {}
    shown = {
        method: finished[method] for method in comparison.shown or comparison.swept if method in finished
    }
    chart(comparisons.by_query(setup, shown), "means", "Each strategy's mean results by query", 330)
    if not job or not shown:
        return
    listed = f" ({trials.described(setup.problem)})" if comparison.experiment in ("step", "ct-slices") else ""
    prose.caption(
        f"{EXPERIMENTS[comparison.experiment].title}{listed}. Lines are means over runs; bands and ± are 95% intervals "
        f"of the mean. {claims.caveat(comparison, setup)}"
    )
    summary, verdicts, sweep, single = st.tabs(
        ["Summary", "The paper's claims", "α sweep", "Open one run"],
        default=None if comparison.shown else "α sweep",
    )
    with summary:
        prose.table(trials.table(setup, shown))
        if trials.knows_truth(shown):
            prose.caption(f"A run that never gets there counts as {setup.queries + 1} queries.")
        files.download(
            "Download CSV",
            lambda: trials.to_csv(setup, finished, comparison.alpha),
            f"amsel-{comparison.experiment}.csv",
        )
    with verdicts:
        rows = claims.table(comparison, setup, finished)
        prose.caption(claims.RULE)
        prose.table([row for row in rows if row["Section"] == claims.SECTIONS.get(comparison.experiment)])
        with st.expander("Claims about other experiments"):
            prose.table([row for row in rows if row["Section"] != claims.SECTIONS.get(comparison.experiment)])
    with sweep:
        if swept := {method: finished[method] for method in comparison.swept if method in finished}:
            chart(comparisons.sweep(setup, swept), "trade", "Identification against prediction by α", 340)
            prose.caption(
                "Means over all queries, with 95% intervals. α = 0 is uncertainty sampling and α = 1 is MaxCE."
            )
        else:
            prose.say("Switch on “Add the α sweep” in the sidebar to run Mix at five values of α.")
    with single:
        open_one(job, comparison, shown)


def open_one(job: Running, comparison: Comparison, shown: Finished) -> None:
    def chosen() -> tuple[str, int]:
        method = controls.recalled("open-method", None)
        return method if method in shown else next(iter(shown)), controls.recalled("open-run", 1)

    def open_it() -> None:
        method, number = chosen()
        if number > len(shown[method]):
            raise ValueError(f"Only {len(shown[method])} runs are finished. Choose one of them.")
        run = trials.reopen(job.plan, method, number - 1, shown[method][number - 1])
        step_settings.STORE.open(lambda _: run, "opening the run")
        current().going_to = "pages/step.py"

    method, number = chosen()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = {name: title_of(name) for name in shown}
        controls.choice(
            "Strategy", titles, method, controls.remember("open-method"), "open-method", width=220
        )
        limits = 1, comparison.runs, 1
        forms.number("Run number", limits, number, controls.remember("open-run"), "open-run", width=140)
        controls.button("Open in Step through", "open-one", open_it)


def main() -> None:
    prose.say(
        prose.bold("One run proves nothing."),
        prose.explained(
            "Press Run: in each run every strategy meets the same truth, first query and noise. Look at who finds the "
            "model soonest (entropy, p(true)), who predicts best (MSE), and which of the paper's claims hold."
        ),
    )
    many_runs.panel("compare", compare_settings.plan, compare_settings.settings, results)


frame.show(main, compare_settings.sidebar, STORE)
