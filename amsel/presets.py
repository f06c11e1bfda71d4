"""The worked examples of the "Step through" page."""

from dataclasses import dataclass, replace

from amsel.models import Model
from amsel.observation import Observation
from amsel.problems import Problem
from amsel.truths import Truth


@dataclass(frozen=True)
class Preset:
    title: str
    hint: str
    problem: Problem


def lettered(*models: Model) -> tuple[Model, ...]:
    return tuple(replace(model, slot=slot) for slot, model in enumerate(models))


def _drawn_from(index: int, *models: Model, start: tuple[Observation, ...] = ()) -> Problem:
    listed = lettered(*models)
    return Problem(listed, Truth((listed[index],)), start=start)


TABLE_MODELS = lettered(
    Model("linear", noise=0.5),
    Model("squared-exponential", 0.15, noise=0.5),
    Model("exponential", 0.3, noise=0.5),
)

PRESETS = {
    "misleading-start": Preset(
        "Misleading start (Fig. 2)",
        "As in Kulick et al. (2014), two unlucky points favour the wrong one. Press Step.",
        _drawn_from(
            1,
            Model(length_scale=0.1),
            Model(length_scale=0.4),
            start=(Observation((0.4,), -0.4, "start"), Observation((0.7,), 1.6, "start")),
        ),
    ),
    "smooth-or-rough": Preset(
        "Smooth or rough?",
        "Roughness shows between close neighbours. Watch how near to each other the queries fall.",
        _drawn_from(1, Model("squared-exponential", 0.2), Model("matern-32", 0.2), Model("exponential", 0.2)),
    ),
    "periodic-or-not": Preset(
        "Periodic or not?",
        "A repeating function gives itself away one period from a known point. Watch the queries' spacing.",
        _drawn_from(
            0, Model("periodic", 1.0, period=0.3), Model(length_scale=0.05), Model("matern-32", 0.08)
        ),
    ),
    "not-on-the-list": Preset(
        "The truth is not on the list",
        "Every hypothesis here is wrong, yet one will win. A winner is only the best on the list.",
        Problem(
            lettered(Model(length_scale=0.1), Model(length_scale=0.4), Model("linear")),
            Truth((Model("exponential", 0.3),)),
        ),
    ),
    "diabetes": Preset(
        "Real table: diabetes",
        "442 patients (Efron et al. 2004). Each query reveals one patient's outcome.",
        Problem(tuple(replace(model, noise=0.8) for model in TABLE_MODELS), dataset="diabetes-bmi"),
    ),
}
