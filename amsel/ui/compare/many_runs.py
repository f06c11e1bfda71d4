"""Run, Stop, a progress bar and curves that fill in, for any comparison over many seeds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from amsel.comparison import background
from amsel.comparison.background import Running
from amsel.comparison.runner import Plan
from amsel.figures import text
from amsel.ui.shell.visit import current

KEPT = 3  # earlier comparisons whose runs are kept, a page


@dataclass
class Bench:
    """One visitor's comparisons on one page. `settings` are those that the present job was started with."""

    job: Running | None = None
    settings: Any = None
    earlier: list[Running] = field(default_factory=list)
    error: str | None = None

    def start(self, make: Callable[[], Plan], settings: Any = None) -> None:
        """Runs that are finished already, now or in an earlier comparison, are not made again."""
        try:
            plan = make()
        except ValueError as error:
            self.error = str(error)
            return
        if self.job:
            self.job.stop()
            self.earlier = [self.job, *self.earlier]
        same = next((job for job in self.earlier if plan.shares_results(job.plan)), None)
        self.earlier = [job for job in self.earlier if job is not same][:KEPT]
        self.job, self.settings, self.error = (
            Running(plan, same.results if same else {}, _while_open()),
            settings,
            None,
        )


def _while_open() -> Callable[[], bool]:
    """Says whether this visitor's tab is still connected."""
    context = get_script_run_ctx()
    assert context
    return partial(runtime.get_instance().is_active_session, context.session_id)


def bench(name: str) -> Bench:
    benches = current().memory.setdefault("benches", {})
    if name not in benches:
        benches[name] = Bench()
        background.workers()
    return benches[name]


def panel(
    name: str, make: Callable[[], Plan], settings: Any, draw: Callable[[Running | None, Any], None]
) -> None:
    """The controls, and under them `draw(job, its settings)`, which is repeated while runs come in."""
    held = bench(name)
    live = bool(held.job and held.job.running)

    @st.fragment(run_every=0.7 if live else None)
    def part() -> None:
        job = held.job
        running = bool(job and job.running)
        if running != live:
            st.rerun()
        done = sum(cell in job.results for cell in job.plan.cells) / len(job.plan.methods) if job else 0
        changed = job is not None and held.settings != settings
        complete = job is not None and done == job.plan.runs
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            idle = (running or complete) and not changed
            st.button(
                "Run",
                f"{name}-run",
                type="primary",
                on_click=held.start,
                args=(make, settings),
                disabled=idle,
            )
            st.button("Stop", f"{name}-stop", on_click=job.stop if job else None, disabled=not running)
            if job:
                status = "Running" if running else "Finished" if complete else "Stopped"
                note = " The settings have changed: press Run to apply them." if changed else ""
                st.progress(done / job.plan.runs, f"{status}: {int(done)} of {job.plan.runs} runs.{note}")
        with st.container(key=f"{name}-job-error"):
            for error in filter(None, [held.error, job.error if job and not changed else None]):
                st.error(text.markdown(error))
        draw(job, held.settings if job else settings)

    part()
