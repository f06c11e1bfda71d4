"""The fields in which "Step through" sets the truth and the seed."""

from collections.abc import Callable
from dataclasses import replace

from amsel.simulation import edits, units
from amsel.simulation.scene import Scene
from amsel.simulation.settings import PARAMETERS, Settings
from amsel.simulation.truths import Truth
from amsel.ui.shell import controls, forms, prose
from amsel.ui.step import fields
from amsel.ui.step.step_store import STORE, restart


def editor(run: Scene) -> None:
    problem, truth = run.problem, run.problem.truth

    def become(new: Truth) -> None:
        restart(lambda r: r.restarted(truth=new))

    def edit(change: Callable[[Settings], Settings]) -> None:
        if now := STORE.value.problem.truth:
            become(Truth(tuple(map(change, now.hypotheses[:1]))))

    if truth is None:
        prose.caption("The table is the truth. The seed only breaks ties and drives the random strategy.")
    elif problem.unknown:
        prose.caption("The true values are drawn from the prior, and the truth from them.")
    elif run.blind:
        prose.caption("The truth is hidden until you reveal it.")
    else:
        options = edits.possible_truths(problem)
        titles = {name: title for name, (title, _) in options.items()}
        controls.choice(
            "The truth is",
            titles,
            edits.truth_kind(problem),
            lambda name: become(options[name][1]),
            "truth",
            help="Another truth keeps only typed queries; Undo returns. p(true) shows only while a hypothesis matches.",
        )
        if truth.function:
            unit, entry = units.of_output(problem.axes, problem.labels), PARAMETERS["noise"]
            forms.parameter(
                unit.applied_to(entry),
                unit.shown(truth.noise),
                lambda noise: become(replace(truth, noise=unit.stored(noise, entry))),
                "truth-noise",
            )
        elif edits.truth_kind(problem) in ("other", edits.FORMULA):
            model = truth.hypotheses[0]
            fields.claim(problem, model, edit, "truth-model")
            fields.others(problem, model, edit, "truth-model")
    forms.seed(problem.seed, lambda seed: restart(lambda r: r.restarted(seed=seed)), "seed")
