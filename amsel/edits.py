"""The changes to a problem's hypotheses and truth that the dashboard offers."""

from dataclasses import replace

from amsel.families.family import FAMILY_KERNELS
from amsel.kernels import KERNELS
from amsel.models import LETTERS, Model
from amsel.problems import Problem
from amsel.truths import FUNCTIONS, Truth

_SPARE_SCALES = (0.2, 0.8, 0.05, 0.3, 0.15, 0.6, 1.5, 0.1, 0.4)


def possible_truths(problem: Problem) -> dict[str, tuple[str, Truth]]:
    """Id → title and truth, for each that the user may choose."""
    models = problem.models
    options = {m.letter: (f"a draw from {m.letter}", Truth((m,))) for m in models}
    options["any"] = "any hypothesis, by lot", Truth(models)
    features = tuple(range(problem.inputs)) if problem.inputs > 1 else None
    like = replace(models[0], kernel="matern-32", features=features)
    others = (replace(like, length_scale=scale / 100) for scale in range(15, 30))
    other = next(model for model in others if not any(map(model.same_process, models)))
    options["other"] = "from another kernel", Truth((other,))
    return options | {name: (f"the function “{name}”", Truth(function=name)) for name in FUNCTIONS}


def truth_kind(problem: Problem) -> str:
    """Which of `possible_truths` describes the present one."""
    assert problem.truth is not None
    if len(problem.truth.models) != 1:
        return problem.truth.function or "any"
    return problem.models[problem.matches.index(True)].letter if any(problem.matches) else "other"


def with_model(problem: Problem, model: Model) -> Problem:
    """`model` in its slot, whether or not one was there. The truth stays as it is."""
    others = [other for other in problem.models if other.slot != model.slot]
    return replace(problem, models=tuple(sorted([*others, model], key=lambda each: each.slot)))


def with_another_model(problem: Problem) -> Problem:
    """With a hypothesis that differs from all present ones."""
    slot = min(set(range(len(LETTERS) + 1)) - {model.slot for model in problem.models})
    last = replace(problem.models[-1], slot=slot, prior=1.0)
    if problem.families:
        unused = [
            kernel for kernel in kernels(problem) if kernel not in {model.kernel for model in problem.models}
        ]
        if not unused:
            raise ValueError("Every family is on the list already. Edit one instead.")
        return with_model(problem, replace(last, kernel=unused[0]))
    kernel = "squared-exponential" if last.kernel == "linear" else last.kernel
    options = (replace(last, kernel=kernel, length_scale=scale) for scale in _SPARE_SCALES)
    return with_model(problem, next(new for new in options if not any(map(new.same_process, problem.models))))


def without_model(problem: Problem, slot: int) -> Problem:
    return replace(problem, models=tuple(model for model in problem.models if model.slot != slot))


def kernels(problem: Problem) -> list[str]:
    """Those that a hypothesis may have."""
    if not problem.families:
        needed = {unknown.name for unknown in problem.unknown} - {"noise"}
        return [name for name, kernel in KERNELS.items() if needed <= set(kernel.parameters)]
    return [kernel for kernel in FAMILY_KERNELS if kernel != "periodic" or len(problem.x_names) == 1]


def with_families(problem: Problem, on: bool) -> Problem:
    changed = replace(problem, families=on)
    for model in problem.models:
        if model.kernel not in kernels(changed):
            raise ValueError(f"{model.letter}'s kernel has no family here. Choose another for it first.")
    return changed
