"""Run, Stop, a progress bar and curves that fill in, for any comparison over many seeds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import streamlit as st

from amsel import batch
from amsel.batch import Job, Outcome, Plan
from amsel.summaries import estimate, stack
from amsel.ui import style, text
from amsel.ui.shell.visit import current
from amsel.ui.style import Figure, Pen

KEPT = 3  # earlier comparisons whose runs are kept, a page


@dataclass
class Bench:
    """One visitor's comparisons on one page. `settings` are those that the present job was started with."""

    job: Job | None = None
    settings: Any = None
    earlier: list[Job] = field(default_factory=list)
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
        self.job, self.settings, self.error = Job(plan, same.results if same else {}), settings, None


def bench(name: str) -> Bench:
    benches = current().memory.setdefault("benches", {})
    if name not in benches:
        benches[name] = Bench()
        batch.warm_up()
    return benches[name]


def panel(
    name: str, make: Callable[[], Plan], settings: Any, draw: Callable[[Job | None, Any], None]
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
                note = " The settings have changed: press Run to apply them." * changed
                st.progress(done / job.plan.runs, f"{status}: {int(done)} of {job.plan.runs} runs.{note}")
        with st.container(key=f"{name}-job-error"):
            for error in filter(None, [held.error, *(job.errors if job and not changed else ())]):
                st.error(text.markdown(error))
        draw(job, held.settings if job else settings)

    part()


def curves(
    finished: Mapping[str, Sequence[Outcome]],
    looks: Mapping[str, tuple[str, Pen]],
    axes: Mapping[str, dict[str, Any]],
    steps: str,
    last: int,
    stride: int = 1,
) -> Figure:
    """A panel for each metric of `axes`: each method's mean, and its 95% interval, up to step `last`. Values are
    `stride` steps apart."""
    traces, layout = [], {}
    for index, (metric, span) in enumerate(zip(axes, style.spans([1] * len(axes), 0.08), strict=True)):
        where = style.panel(index, own_x=True)
        traces.append(
            style.line([], [], "", style.INK, showlegend=False, **where)
        )  # draws the axes while empty
        for method, runs in finished.items():
            (name, pen), mean = looks[method], estimate(stack(runs, metric))
            x, shared = np.arange(1.0, len(mean.mean) + 1) * stride, {"legendgroup": method, **where}
            if mean.runs > 1:
                floor = mean.mean / 5 if axes[metric].get("type") == "log" else min(mean.mean.min(), 0)
                known = np.isfinite(mean.high)
                traces.append(
                    style.band(x[known], np.maximum(mean.low, floor)[known], mean.high[known], pen, **shared)
                )
            drawn = style.trail if last == 1 else style.line
            traces.append(drawn(x, mean.mean, name, pen, showlegend=not index, **shared))
        layout[style.axis_name("x", index)] = style.step_axis(steps, last, 1) | {
            "range": [1, max(last, 2)],
            "domain": span,
            "anchor": where["yaxis"],
        }
        layout[style.axis_name("y", index)] = axes[metric] | {"anchor": where["xaxis"]}
    return style.figure(traces, f"{list(axes)} {last}", **layout)
