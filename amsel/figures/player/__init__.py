"""A run as one HTML file that computes. Its scripts know no kernel: they get each hypothesis's prior covariance, and
every value and random number that a run could need."""

import base64
from dataclasses import asdict
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from amsel import strategies
from amsel._util import keyed
from amsel._util.checks import Array
from amsel.figures import glossary, style
from amsel.simulation import narration, samples
from amsel.simulation.choosers import title_of
from amsel.simulation.lesson import CONTROLS, PLOTS
from amsel.simulation.problems import SimulatedProblem
from amsel.simulation.run import MAX_QUERIES
from amsel.simulation.scene import Scene

_HERE = Path(__file__).parent
_SCRIPTS = ("criteria", "study", "plots", "page")
_TERMS = ("hypothesis", "query", "length scale", "entropy", "MaxCE", "nats")


def can_play(run: Scene) -> bool:
    return run.problem.is_curve and not (run.problem.labels or run.problem.has_formulas)


def html(run: Scene) -> str:
    scripts = "\n".join((_HERE / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    title = (
        run.lesson.title
        if run.lesson and run.lesson.title
        else "Which measurement best tells the hypotheses apart?"
    )
    setup = _numbers(run) | _looks(run)
    return style.page(_HERE / "page.html", TITLE=escape(title), SETUP=style.to_script(setup), SCRIPTS=scripts)


def _packed(values: Any) -> str:
    return base64.b64encode(np.asarray(values, "<f8").tobytes()).decode()


def _numbers(run: Scene) -> dict[str, Any]:
    """The points are the candidates, and then those of the observations that lie between them."""
    problem, study = run.problem, run.study
    assert isinstance(problem, SimulatedProblem)
    x = list(dict.fromkeys([*study.candidates[:, 0].tolist(), *study.x[:, 0].tolist()]))
    points, most = np.array(x)[:, None], len(problem.start) + MAX_QUERIES
    hypotheses = [
        {
            "covariance": _packed(each.covariance()(points)[np.tril_indices(len(x))]),
            "noise": each.noise,
            "prior": each.prior,
            "samples": [np.interp(x, samples.POINTS[:, 0], curve) for curve in curves],
        }
        for each, curves in zip(
            problem.hypotheses, samples.samples(Scene(problem.but(start=()))), strict=True
        )
    ]
    noise: Array = np.array(
        [
            [keyed.unit_noise(run.seed, at, repeat) for repeat in range(most)]
            for at in study.candidates.tolist()
        ]
    )
    # The streams of `spacing.pick` and of the random strategy, at each step.
    ties, random = (
        [np.random.default_rng([run.seed, step, stream]) for step in range(most + 1)] for stream in (0, 1)
    )
    return {
        "x": x,
        "candidates": len(study.candidates),
        "hypotheses": hypotheses,
        "truth": problem.true_values,
        "answers": _packed((problem.true_values[:, None] + problem.noise * noise).round(6)),
        "ties": [int(rng.integers(2**32, dtype=np.uint32)) / 2**32 for rng in ties],
        "random": _packed([rng.random(len(study.candidates)) for rng in random]),
        "observations": [
            {"index": x.index(seen.x[0]), "y": seen.y, "by": title_of(seen.by)} for seen in study.observations
        ],
        "start": len(problem.start),
        "most": most,
    }


def _looks(run: Scene) -> dict[str, Any]:
    problem, lesson = run.problem, run.lesson
    return {
        "question": lesson.question if lesson else run.hint,
        "answer": lesson.answer if lesson else "",
        "offered": lesson.offered if lesson else [*CONTROLS, *PLOTS],
        "terms": {term: glossary.TERMS[term] for term in _TERMS},
        "axes": asdict(problem.axes),
        "names": problem.names,
        "details": problem.details,
        "pens": [asdict(style.HYPOTHESES[each.slot]) for each in problem.hypotheses],
        "verdicts": [
            [narration.judgement(problem, leader, shown) for shown in (False, True)]
            for leader in range(len(problem.names))
        ],
        "strategies": {
            name: {"title": each.title, "idea": each.idea, "purpose": purpose, "unit": each.unit}
            | {"pen": asdict(style.STRATEGIES[name])}
            for purpose, group in glossary.by_purpose(strategies.STRATEGIES).items()
            for name, each in group.items()
        },
        "shown": {
            "strategy": run.strategy,
            "alpha": run.alpha,
            "truth": run.truth_shown,
            "samples": run.show_samples,
        },
    }
