"""Surrogate-assisted evolution."""

import streamlit as st

from amsel._util import documents
from amsel.comparison.background import Running
from amsel.comparison.runner import Plan
from amsel.figures import comparisons, generations, style
from amsel.lecture.optimize import evolution
from amsel.lecture.optimize.evolution import BUDGETS, CRITERIA, MARKS, METHODS, Evolving
from amsel.ui.compare import many_runs
from amsel.ui.lecture import lesson_page
from amsel.ui.shell import controls, forms, frame, links, prose
from amsel.ui.shell.chart import chart
from amsel.ui.shell.keeping import Personal
from amsel.ui.shell.store import Store


def too_long_for_a_link(now: Evolving) -> Personal | None:
    if links.fits({"evolution": documents.pack("evolution", now)}):
        return None
    return Personal(f"{now.EXAMPLES[now.example].title}, {now.count} generations", now.spent, spare=True)


STORE = Store("evolution", Evolving, Evolving, personal=too_long_for_a_link)
HEIGHT = 450


def results(job: Running | None, _: object) -> None:
    if job and (finished := job.plan.finished(job.results)):
        example, inputs, _ = job.plan.setup
        highest = max(run["log_best"][0] for runs in finished.values() for run in runs)
        axes, budget = (
            {"log_best": style.axis("log₁₀ of the best value", range=[-6.3, highest + 0.5])},
            BUDGETS[inputs],
        )
        longest = max(run["evaluations"][0] for runs in finished.values() for run in runs)
        figure = comparisons.curves(
            finished,
            lesson_page.looks(METHODS),
            axes,
            "true evaluations",
            int(1.05 * longest),
            budget // MARKS,
        )
        chart(figure, "means", "Each strategy's mean progress", 330)
        said = (
            f"{Evolving.EXAMPLES[example].title} in {inputs} dimensions: means over paired seeds, with 95% "
            "intervals. A run ends at 1e-6."
        )
        prose.caption(prose.explained(said))
        prose.table(evolution.table(inputs, finished))


def plan() -> Plan:
    now, inputs = STORE.value, controls.recalled("evolution-inputs", min(BUDGETS))
    setup = now.example, inputs, now.settings
    return Plan(evolution.trial, setup, tuple(METHODS), many_runs.runs(STORE.name), now.seed)


def comparison(_: Evolving) -> None:
    inputs, choose = controls.remembered("evolution-inputs", min(BUDGETS))
    with st.container(horizontal=True):
        many_runs.runs_field(STORE.name)
        controls.choice(
            "Dimensions", {n: str(n) for n in BUDGETS}, inputs, choose, "evolution-inputs", width=150
        )
    many_runs.panel(STORE.name, plan, plan, results)


def restart(name: str) -> controls.Changed:
    return lesson_page.restarter(STORE, name)


def resize(offspring: int) -> None:
    STORE.change(lambda old: old.with_offspring(offspring), replaces=True)


def sidebar() -> None:
    lesson_page.choices(STORE, restarts=True)
    now = STORE.value
    forms.number("Parents μ", (2, 20, 1), now.parents, restart("parents"), "parents")
    forms.number("Offspring λ", (4, 40, 1), now.offspring, resize, "offspring")
    if now.method == "preselection":
        forms.number("Drawn before pre-selection", (4, 200, 5), now.extended, restart("extended"), "extended")
        controls.choice("Pre-select by", CRITERIA, now.criterion, restart("criterion"), "criterion")
    if now.method == "generation-control":
        controls.slider("Surrogate generations", (1, 10, 1), now.modelled, restart("modelled"), "modelled")
    controls.toggle("Follow the search", now.follow, STORE.setter("follow"), "follow")
    lesson_page.rare(STORE)


def main_plot(now: Evolving) -> None:
    contours = "The true and the surrogate's contours" if now.uses_surrogate else "The true contours"
    chart(generations.landscapes(now), "world", f"{contours}, and the offspring", HEIGHT)


def progress(now: Evolving) -> None:
    rivals = {"cma": now.rival_history()} if now.uses_surrogate else {}
    trace = lesson_page.trace([now], "true evaluations", rivals=rivals)
    chart(trace, "trace", "The best value by true evaluations", HEIGHT)


def main() -> None:
    now = lesson_page.opening(STORE)
    lesson_page.plots(now, 2.6 if now.uses_surrogate else 1.2, main_plot, progress)
    lesson_page.closing(STORE, "true evaluations", comparison=comparison)


frame.show(main, sidebar, STORE)
