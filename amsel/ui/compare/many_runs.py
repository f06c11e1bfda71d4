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
from amsel.comparison.runner import MAX_RUNS, Plan
from amsel.ui.shell import controls, forms, prose
from amsel.ui.shell.visit import current

RUNS = 20  # at first, on a page of the lecture
KEPT = 3  # earlier comparisons whose runs are kept, a page


@dataclass
class Bench:
    """One visitor's comparisons on one page. `settings` are those that the present job was started with."""

    job: Running | None = None
    settings: Any = None
    earlier: list[Running] = field(default_factory=list)

    def start(self, plan: Plan, settings: Any) -> None:
        """Runs that are finished already, now or in an earlier comparison, are not made again."""
        if self.job:
            self.job.stop()
            self.earlier = [self.job, *self.earlier]
        same = next((job for job in self.earlier if plan.shares_results(job.plan)), None)
        self.earlier = [job for job in self.earlier if job is not same][:KEPT]
        self.job, self.settings = Running(plan, same.results if same else {}, _while_open()), settings

    @property
    def running(self) -> bool:
        return bool(self.job and self.job.running)

    @property
    def done(self) -> float:
        """The number of runs made."""
        job = self.job
        return sum(cell in job.results for cell in job.plan.cells) / len(job.plan.methods) if job else 0

    @property
    def complete(self) -> bool:
        return self.job is not None and self.done == self.job.plan.runs

    def stop(self) -> None:
        if self.job:
            self.job.stop()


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


def runs(name: str) -> int:
    """How many the visitor has asked for in `runs_field`."""
    return controls.recalled(f"{name}-runs", RUNS)


def runs_field(name: str) -> None:
    count, change = controls.remembered(key := f"{name}-runs", RUNS)
    forms.number("Runs", (1, MAX_RUNS, 10), count, change, key, width=150)


def panel(
    name: str,
    make: Callable[[], Plan],
    settings: Callable[[], Any],
    draw: Callable[[Running | None, Any], None],
) -> None:
    """The controls, and under them `draw(job, its settings)`, which is repeated while runs come in."""
    held = bench(name)
    live = held.running

    def nothing_to_run() -> bool:
        return (held.running or held.complete) and held.settings == settings()

    @st.fragment(run_every=0.7 if live else None)
    def part() -> None:
        job, running, done = held.job, held.running, held.done
        if running != live or current().moves:  # only the whole page carries out a widget's move
            st.rerun()
        changed = job is not None and held.settings != settings()
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            controls.button(
                "Run", f"{name}-run", lambda: held.start(make(), settings()), nothing_to_run, type="primary"
            )
            controls.button("Stop", f"{name}-stop", held.stop, lambda: not held.running)
            if job:
                status = "Running" if running else "Finished" if held.complete else "Stopped"
                note = " The settings have changed: press Run to apply them." if changed else ""
                st.progress(
                    done / job.plan.runs,
                    prose.escaped(f"{status}: {int(done)} of {job.plan.runs} runs.{note}"),
                )
        with st.container(key=f"{name}-job-error"):
            if job and job.error and not changed:
                prose.error(job.error)
        draw(job, held.settings if job else settings())

    part()
