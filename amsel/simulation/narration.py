"""Sentences about a run, computed from its state."""

from collections.abc import Mapping
from operator import itemgetter

import numpy as np

from amsel import belief
from amsel._util.checks import Array
from amsel._util.words import counted, listing, percent, place
from amsel.simulation import unknowns
from amsel.simulation.choosers import title_of
from amsel.simulation.pools import Pool
from amsel.simulation.problems import GridProblem, Problem
from amsel.simulation.scene import Scene
from amsel.strategies import SPACE_FILLING, label


def last_query(run: Scene) -> str:
    return f"{_last_query(run)} {treatment(run)}".strip()


def treatment(run: Scene) -> str:
    """Which columns of a table are on a log scale now, and which rows are left out."""
    if not (pool := run.problem.pool) or not run.problem.families:
        return ""
    scaling = run.scaled.scaling
    logs = [pool.x_names[i] for i, scale in enumerate(scaling.inputs) if scale.is_log]
    if scaling.target.is_log:
        logs.append(pool.y_name)
    said = [f"On a log scale: {listing(logs, 12)}."] if logs else []
    if slips := listing([_row(pool, row) for row in run.slips], 6):
        said.append(f"Left out as {'a likely slip' if len(run.slips) == 1 else 'likely slips'}: {slips}.")
    return " ".join(said)


def _last_query(run: Scene) -> str:
    study, problem = run.study, run.problem
    if problem.unknown:
        return f"{_seen(run) if run.count else 'No query yet'}. {intervals(run)}"
    if not run.offers("probabilities"):
        return f"{_seen(run)}." if run.count else "No query yet."
    if not run.count:
        top = study.probabilities.max()
        if np.ptp(study.probabilities) < 1e-9:
            level = not study.in_initial_design and np.ptp(study.scores("box-hill")[study.available]) < 1e-12
            tie = ", and all queries tie" if level and run.offers("objectives") else ""
            return f"No query yet: each hypothesis has {percent(top)}{tie}."
        return f"No query yet: “{problem.names[study.probabilities.argmax()]}” leads with {percent(top)}."
    before = run.head(run.count - 1).study.log_probabilities
    after = study.log_probabilities
    seen = _seen(run)
    if study.in_initial_design:
        return f"{seen}. Families say nothing until there are three values that are not all the same."
    if run.queries[-1].index in run.slips:
        return f"{seen}."
    gain = np.exp(after) - np.exp(before)
    if gain.max() < 5e-4:
        return f"{seen}, which barely moved the belief."
    best, (old, new) = gain.argmax(), (float(belief.entropy(each)) for each in (before, after))
    change = f"from {old:.2f} to {new:.2f} nats"
    entropy = f"{'rose' if new > old else 'fell'} {change}"
    if f"{old:.2f}" == f"{new:.2f}":
        entropy = f"stayed near {new:.2f} nats"
    rise = (
        f"“{problem.names[best]}” rose from {percent(np.exp(before[best]))} to {percent(np.exp(after[best]))}"
    )
    if run.offers("trace"):
        return f"{seen}: {rise}, and the entropy {entropy}."
    leader = after.argmax()
    lead = (
        "" if leader == best else f" “{problem.names[leader]}” leads with {percent(np.exp(after[leader]))}."
    )
    return f"{seen}: {rise}.{lead}"


def intervals(run: Scene) -> str:
    problem, parts = run.problem, []
    assert isinstance(problem, GridProblem)
    for unknown, mass in zip(
        problem.unknown, unknowns.marginals(problem.unknown, run.study.probabilities), strict=True
    ):
        low, high = unknown.interval(mass)
        true = f" (truth: {problem.true_settings[unknown.name]:.3g})" if run.truth_shown else ""
        parts.append(f"the {unknown.words} is {low:.3g} to {high:.3g}{true}")
    return f"With 90% probability {', and '.join(parts)}."


def _seen(run: Scene) -> str:
    return f"Query {run.count} ({title_of(run.queries[-1].by)}) gave {_answer(run)}"


def _answer(run: Scene) -> str:
    problem, seen = run.problem, run.queries[-1]
    if problem.pool:
        return _row(problem.pool, seen.index or 0)
    number = f"{problem.axes.y.name} = {problem.shown_y(run.study.y)[-1]:.4g} {problem.axes.y.unit}".strip()
    y = f"class {seen.y:g}" if problem.labels else number
    return f"{y} at {problem.place(run.study.x[-1])}"


def _row(pool: Pool, row: int) -> str:
    y = f"class {pool.classes[int(pool.y[row])]}" if pool.classes else f"y = {pool.y[row]:.4g}"
    return f"{y} in row {row + 1}" if len(pool.x_names) > 1 else f"{y} at {place(pool.x[row])}"


def verdict(run: Scene) -> str | None:
    """Said once a hypothesis has passed 95%."""
    problem, leader = run.problem, run.study.probabilities.argmax()
    if problem.unknown or run.study.probabilities[leader] <= belief.CONFIDENT:
        return None
    return judgement(problem, int(leader), run.truth_shown)


def judgement(problem: Problem, leader: int, truth_shown: bool) -> str:
    """Of a hypothesis that has passed 95%. It says no more of the truth than is known."""
    passed = f"“{problem.names[leader]}” has passed 95%"
    if problem.pool:
        return f"{passed} here. That is no verdict: the page “Your data” tests whether it holds."
    if truth_shown and problem.matches[leader]:
        return f"{passed}, and it is the true one."
    if truth_shown and any(problem.matches):
        if problem.can_produce[leader]:
            true = problem.names[problem.matches.index(True)]
            return f"{passed}. It can produce the truth, as can “{true}”."
        return f"{passed}, but it is wrong."
    if truth_shown and all(can is False for can in problem.can_produce):
        cause = ": no formula gives it within its parameters' ranges" if problem.has_formulas else ""
        return f"{passed}, but the truth is not on the list{cause}."
    return f"{passed}: the best on this list."


def player(run: Scene) -> str:
    """Who has chosen a run's queries, or before the first who will."""
    choosers = {seen.by for seen in run.queries} - {SPACE_FILLING.id}
    if not choosers:
        return "You" if run.you_choose else title_of(label(run.strategy, run.alpha))
    names = {"You" if by in ("user", "typed") else title_of(by) for by in choosers}
    return names.pop() if len(names) == 1 else "Several choosers"


def standings(runs: Mapping[str, Scene]) -> str:
    """Who has won a race of two, and by how much. The winner is the first whose p(true) passes 95%."""
    run = next(iter(runs.values()))
    problem = run.problem
    if not run.truth_shown or not any(problem.matches):
        (surer, low), (other, high) = sorted(
            ((n, r.study.entropy) for n, r in runs.items()), key=itemgetter(1)
        )
        why = "while the truth is hidden" if not run.truth_shown else "with no hypothesis known to be true"
        return f"No winner {why}. The entropy is {low:.2f} nats for {surer}, and {high:.2f} for {other}."
    curves = {name: problem.p_true(each.study.trace()[len(problem.start) :]) for name, each in runs.items()}
    truth = "" if problem.unknown else f" “{problem.names[problem.matches.index(True)]}” is true."
    return _result({name: curve for name, curve in curves.items() if curve is not None}) + truth


def _result(p_true: Mapping[str, Array]) -> str:
    """From each side's p(true) after 0, 1, … queries."""
    needed = {name: int(np.append(curve > belief.CONFIDENT, True).argmax()) for name, curve in p_true.items()}
    first, second = sorted(p_true, key=lambda name: (needed[name], -p_true[name][-1]))
    never, gap = len(p_true[first]), needed[second] - needed[first]
    if needed[first] == never:
        ahead, behind = (percent(p_true[name][-1]) for name in (first, second))
        return f"No winner yet: p(true) is {ahead} for {first}, and {behind} for {second}."
    if not gap:
        return f"A tie: for both, p(true) passed 95% at query {needed[first]}."
    queries = counted(gap, "query", "queries")
    passed = f"p(true) passed 95% at query {needed[first]}"
    if needed[second] == never:
        return (
            f"{first} won by at least {queries}: {passed}, and is {percent(p_true[second][-1])} for {second}."
        )
    return f"{first} won by {queries}: {passed}, against {needed[second]} for {second}."
