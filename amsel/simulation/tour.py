"""The guided tour. Each stop asks for a prediction, and its answer is computed from the steps that follow."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from amsel import strategies
from amsel._util.words import percent
from amsel.simulation.presets import PRESETS
from amsel.simulation.run import Run, rehearse
from amsel.simulation.scene import Scene

Outcome = tuple[str, str]  # the right option, and what happened


@dataclass(frozen=True)
class Stop:
    """The stop opens on `preset` with `options`, after `taken` steps. `judge` gets the run before and after
    `steps` more."""

    title: str
    words: str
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


def _leader(_: Run, after: Run) -> Outcome:
    belief = after.study.probabilities
    if np.ptp(belief) < 1e-6:
        return (
            "none",
            "All expect the same of a single point, and differ only on how points relate.",
        )
    letter = after.problem.hypotheses[belief.argmax()].letter
    return letter, f"{letter} leads with {percent(belief.max())}."


def _gainer(before: Scene, after: Scene) -> Outcome:
    ratio = after.study.log_probabilities - before.study.log_probabilities
    letter = after.problem.hypotheses[ratio.argmax()].letter
    return letter, f"The value was {np.exp(min(np.ptp(ratio), 600)):.3g} times as likely under {letter}."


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
    return choice, f"The query fell {gap:.3g} away, which is {periods:.1f} periods."


def _entropy(before: Scene, after: Scene) -> Outcome:
    old, new = before.study.entropy, after.study.entropy
    return (
        "rise" if new > old else "fall",
        f"It went from {old:.2f} to {new:.2f} nats. MaxCE seeks change, either way.",
    )


def _stuck(before: Scene, after: Scene) -> Outcome:
    letter, said = _leader(before, after)
    other = _leader(before, rehearse(after.problem, "entropy", after.count))[1]
    return letter, f"{said} With exact entropy and the same truth, {other}"


def _error(_: Scene, after: Scene) -> Outcome:
    ours, theirs = (
        after.problem.error(run.study) for run in (after, rehearse(after.problem, "maxce", after.count))
    )
    return (
        "lower" if ours < theirs else "higher",
        f"Its MSE is {ours:.2g}, against MaxCE's {theirs:.2g}. α trades predicting against identifying.",
    )


STOPS = [
    Stop(
        "Rival models",
        "Each hypothesis is a Gaussian process: a claim about how rough the curve is. Thin lines show its samples.",
        "Which will lead after one measurement?",
        ("A", "B", "C", "none"),
        _leader,
        "smooth-or-rough",
        {},
    ),
    Stop(
        "Evidence",
        "A hypothesis gains if it expected the value. The vertical line marks the next query, and the truth is dotted.",
        "Which will gain from that query?",
        ("A", "B"),
        _gainer,
        "misleading-start",
        {"strategy": "entropy"},
    ),
    Stop(
        "Disagreement",
        "A query is useful where the hypotheses disagree. A says that the curve repeats every 0.3.",
        "Where will the second query fall, seen from the first?",
        ("right beside it", "whole periods away", "elsewhere"),
        _distance,
        "periodic-or-not",
        {"show_objectives": False},
        taken=1,
    ),
    Stop(
        "The two KL directions",
        "Entropy's score weighs the new belief against the old; MaxCE's, the old against the new. Mind the two scales.",
        "Will MaxCE's query make the entropy rise or fall?",
        ("rise", "fall"),
        _entropy,
        "misleading-start",
        {"view": "why"},
    ),
    Stop(
        "A misleading start",
        "Two unlucky points favour A, but B is true. This strategy imagines answers from both alike.",
        "Which will lead after 3 steps?",
        ("A", "B"),
        _stuck,
        "misleading-start",
        {"strategy": "entropy-equal"},
        steps=3,
    ),
    Stop(
        "α",
        "Mix with α = 0 asks where it is least sure of y. MaxCE, its rival here, is α = 1.",
        "After 10 steps, will Mix's prediction error be lower or higher than MaxCE's?",
        ("lower", "higher"),
        _error,
        "smooth-or-rough",
        {"strategy": "mix", "alpha": 0.0, "view": "race", "rival": "maxce"},
        steps=10,
    ),
]


def at(number: int) -> Scene:
    """The run at a stop, counted from 1."""
    stop = STOPS[number - 1]
    run = Scene.of(stop.preset).but(tour=number, **stop.options)
    return run.after(stop.taken).but(**stop.options)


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
