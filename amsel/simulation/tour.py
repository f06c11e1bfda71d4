"""The guided tour. Each stop asks for a prediction, and its answer is computed from the steps that follow."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from amsel import strategies
from amsel._util.words import percent
from amsel.belief import Z95
from amsel.simulation import evidence
from amsel.simulation.presets import PRESETS
from amsel.simulation.run import Run, rehearse
from amsel.simulation.scene import Scene

Outcome = tuple[str, str]  # the right option, and what happened


@dataclass(frozen=True)
class Stop:
    """The stop opens on `preset` with `options`, after `taken` steps. Its `words` may be computed from that run.
    `judge` gets the run before and after `steps` more. `lesson.TOUR` says which plots it shows."""

    title: str
    words: str | Callable[[Scene], str]
    question: str
    choices: tuple[str, ...]
    judge: Callable[[Scene, Scene], Outcome]
    preset: str
    options: dict[str, Any]
    taken: int = 0
    steps: int = 1

    @property
    def strategy(self) -> str:
        return self.options.get("strategy", Scene.strategy)

    @property
    def alpha(self) -> float:
        return self.options.get("alpha", Scene.alpha)


def _lead(run: Run) -> Outcome:
    belief = run.study.probabilities
    name = run.problem.names[belief.argmax()]
    return name, f"“{name}” leads with {percent(belief.max())}."


def _decided(_: Scene, after: Scene) -> Outcome:
    if np.ptp(after.study.probabilities) > 1e-6:
        return "yes", _lead(after)[1]
    return "no", "Each can pass through any one point. They differ in how neighbouring points relate."


def _gainer(before: Scene, after: Scene) -> Outcome:
    ratio = after.study.log_probabilities - before.study.log_probabilities
    name = after.problem.names[ratio.argmax()]
    return (
        name,
        f"It found that value {np.exp(min(np.ptp(ratio), 600)):.3g} times as likely as its rival did.",
    )


def _distance(before: Scene, after: Scene) -> Outcome:
    gap = float(np.abs(before.study.x[:, 0] - after.study.x[-1, 0]).min())
    periods = gap / 0.3
    choice = (
        "right beside it"
        if gap < 0.1
        else "whole periods away"
        if abs(periods - round(periods)) < 0.1
        else "elsewhere"
    )
    where = f"The query fell {gap:.3g} away, which is {periods:.1f} periods."
    return choice, f"{where} The new curve below scores each x, and the highest score is measured."


def _why_here(run: Scene) -> str:
    x = run.study.ask("maxce").x
    forecast = run.study.predict([x])
    unsure, sure = np.argsort(-forecast.sd[:, 0])

    def expects(index: int) -> str:
        mean, reach = forecast.mean[index, 0], Z95 * forecast.sd[index, 0]
        return f"{mean - reach:.1f} to {mean + reach:.1f}".replace("-", "−")

    names = run.problem.names
    return (
        f"MaxCE asks where the answer should change our mind most, on average. Before {run.problem.place(x)} is "
        f"measured, “{names[sure]}” bets on y from {expects(sure)}, while “{names[unsure]}” allows {expects(unsure)}. "
        f"A hit would lift “{names[sure]}”, and a miss would rule it out. Nowhere else is so much at stake."
    )


def _surer(before: Scene, after: Scene) -> Outcome:
    old, new = (" : ".join(f"{100 * p:.0f}" for p in run.study.probabilities) for run in (before, after))
    return (
        "less sure" if after.study.entropy > before.study.entropy else "surer",
        f"The odds went from {old} to {new}. MaxCE seeks change, either way. “Why here?” works out its score.",
    )


def _stuck(before: Scene, after: Scene) -> Outcome:
    name, said = _lead(after)
    repeats = int(np.isin(after.study.x[-after.count :, 0], before.study.x[:, 0]).sum())
    other = _lead(rehearse(after.problem, "entropy", after.count))[1]
    return name, (
        f"{repeats} of its {after.count} queries repeated a known point, and {said} Plain Entropy trusts its belief "
        f"and tries new places: there {other}"
    )


def _error(_: Scene, after: Scene) -> Outcome:
    rival = rehearse(after.problem, "maxce", after.count)
    ours, theirs = (np.sqrt(after.problem.error(run.study)) for run in (after, rival))
    true = after.problem.matches.index(True)
    our_belief, their_belief = (percent(run.study.probabilities[true]) for run in (after, rival))
    return (
        "Mix" if ours < theirs else "MaxCE",
        f"Mix typically misses by {ours:.2g}, and MaxCE by {theirs:.2g}. To the true “{after.problem.names[true]}”, "
        f"Mix gives {our_belief} and MaxCE {their_belief}.",
    )


def _simplest(_: Scene, after: Scene) -> Outcome:
    fits, complexities = evidence.parts(after)
    lead = after.study.log_evidence[0] - after.study.log_evidence[-1]
    return _lead(after)[0], (
        f"The fits run from {fits.min():.1f} to {fits.max():.1f}. But “line” pays {complexities[0]:.1f} for its "
        f"complexity, and “quartic” {complexities[-1]:.1f}. A gap of {abs(lead):.1f} in log evidence makes the points "
        f"{float(f'{np.exp(lead):.2g}'):g} times as likely under “line”."
    )


STOPS = [
    Stop(
        "Rival hypotheses",
        "An unknown curve is to be measured. Each hypothesis claims what kind of curve it is: “smooth” bends gently, "
        "“bumpy” has small bumps, and “rough” is jagged everywhere. Each panel shows three curves of its kind.",
        "Can one measurement tell which is right?",
        ("yes", "no"),
        _decided,
        "smooth-or-rough",
        {},
    ),
    Stop(
        "Evidence",
        "Two new hypotheses: “wiggly” turns quickly, “smooth” slowly. Each had 50%, until the two starting points "
        "differed more than “smooth” expected. Before Step, the bands show what each expects of the query at the "
        "vertical line. The better prediction gains belief.",
        "Which will gain from that query?",
        ("wiggly", "smooth"),
        _gainer,
        "misleading-start",
        {"strategy": "entropy"},
    ),
    Stop(
        "Disagreement",
        "A query is useful where the hypotheses disagree. Only “repeating” says that the curve comes back to the same "
        "value every 0.3.",
        "Where will the second query fall, seen from the first?",
        ("right beside it", "whole periods away", "elsewhere"),
        _distance,
        "periodic-or-not",
        {"show_objectives": False, "show_samples": False},
        taken=1,
    ),
    Stop(
        "Where MaxCE asks",
        _why_here,
        "Will that measurement leave us surer, or less sure?",
        ("surer", "less sure"),
        _surer,
        "misleading-start",
        {},
    ),
    Stop(
        "A misleading start",
        "“smooth” is true, but behind. The strategy is now “Entropy, equal weights”. It tries to lower the doubt, or "
        "entropy, which the new plot traces. But half the answers that it imagines come from “smooth”, and at a new "
        "place those would raise the doubt.",
        "Which will lead after 3 steps?",
        ("wiggly", "smooth"),
        _stuck,
        "misleading-start",
        {"strategy": "entropy-equal"},
        steps=3,
    ),
    Stop(
        "Identify or predict",
        "Points close together reveal how rough a curve is, which is what MaxCE wants to know. Points far apart "
        "reveal its shape, so Mix with α = 0 asks where y is least known. A larger α blends in MaxCE. The truth is "
        "dotted, and shading shows the 95% bands.",
        "After 10 steps, whose curves will lie closer to the truth?",
        ("Mix", "MaxCE"),
        _error,
        "smooth-or-rough",
        {"strategy": "mix", "alpha": 0.0, "view": "race", "rival": "maxce"},
        steps=10,
    ),
    Stop(
        "Occam's razor",
        "The truth is a line, and a quartic, with terms up to x⁴, can be that line too. But it spreads its bets "
        "over far more curves, so it expected these very points less. That price is its complexity. The log "
        "evidence is the fit minus the complexity.",
        "All three can fit. Which will lead after 10 steps?",
        ("line", "parabola", "quartic"),
        _simplest,
        "occam",
        {},
        steps=10,
    ),
]


def at(number: int) -> Scene:
    """The run at a stop, counted from 1."""
    stop = STOPS[number - 1]
    run = Scene.of(stop.preset).but(tour=number, **stop.options)
    return run.after(stop.taken).but(**stop.options)


@cache
def words(number: int) -> str:
    """What a stop says, in the run that it opens on."""
    given = STOPS[number - 1].words
    return given if isinstance(given, str) else given(at(number))


def asking(run: Scene) -> Scene:
    """The run whose next query is on show. A stop about one query stays on that query once it is answered."""
    if is_on_track(run):
        stop = STOPS[(run.tour or 1) - 1]
        if stop.steps == 1 and run.count == stop.taken + 1:
            answer = run.queries[-1].y if run.probe_y is None and run.probe is None else run.probe_y
            return run.head(stop.taken).but(probe=run.probe, probe_y=answer)
    return run


def is_on_track(run: Scene) -> bool:
    """Whether the run still has its stop's problem, strategy and steps, so that the stop's words hold."""
    if not run.tour:
        return False
    stop = STOPS[run.tour - 1]
    return (
        run.problem.but(seed=0) == Scene.of(stop.preset).problem
        and (run.strategy, run.alpha) == (stop.strategy, stop.alpha)
        and _chosen_by_strategy(run, stop)
    )


def outcome(run: Scene) -> Outcome | None:
    """None until the stop's steps are taken, and if its strategy did not choose them all."""
    stop = STOPS[(run.tour or 1) - 1]
    if run.count < stop.taken + stop.steps or not _chosen_by_strategy(run, stop):
        return None
    return stop.judge(run.head(stop.taken), run.head(stop.taken + stop.steps))


def _chosen_by_strategy(run: Scene, stop: Stop) -> bool:
    """Of the queries that the stop's answer rests on. Later ones are the student's to choose."""
    by = strategies.label(stop.strategy, stop.alpha)
    return all(seen.by == by for seen in run.queries[: stop.taken + stop.steps])


# The runs that a link can name.
NAMED: dict[str, Callable[[], Scene]] = {name: partial(Scene.of, name) for name in PRESETS}
NAMED |= {f"tour-{number}": partial(at, number) for number in range(1, len(STOPS) + 1)}
