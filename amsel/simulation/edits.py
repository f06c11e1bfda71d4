"""The changes to a problem's hypotheses and truth that the dashboard offers."""

from amsel.families.family import FAMILY_KERNELS
from amsel.kernels import KERNELS
from amsel.simulation.problems import Problem
from amsel.simulation.settings import LETTERS, Settings
from amsel.simulation.truths import FUNCTIONS, Truth

_SPARE_SCALES = (0.2, 0.8, 0.05, 0.3, 0.15, 0.6, 1.5, 0.1, 0.4)


def possible_truths(problem: Problem) -> dict[str, tuple[str, Truth]]:
    """Id → title and truth, for each that the user may choose."""
    hypotheses = problem.hypotheses
    options = {m.letter: (f"a draw from {m.letter}", Truth((m,))) for m in hypotheses}
    options["any"] = "any hypothesis, by lot", Truth(hypotheses)
    features = tuple(range(problem.inputs)) if problem.inputs > 1 else None
    like = hypotheses[0].but(kernel="matern-32", features=features)
    others = (like.but(length_scale=scale / 100) for scale in range(15, 30))
    other = next(settings for settings in others if not any(map(settings.same_process, hypotheses)))
    options["other"] = "from another kernel", Truth((other,))
    return options | {name: (f"the function “{name}”", Truth(function=name)) for name in FUNCTIONS}


def truth_kind(problem: Problem) -> str:
    """Which of `possible_truths` describes the present one."""
    assert problem.truth is not None
    if len(problem.truth.hypotheses) != 1:
        return problem.truth.function or "any"
    return problem.hypotheses[problem.matches.index(True)].letter if any(problem.matches) else "other"


def with_hypothesis(problem: Problem, settings: Settings) -> Problem:
    """`settings` in its slot, whether or not one was there. The truth stays as it is."""
    others = [other for other in problem.hypotheses if other.slot != settings.slot]
    return problem.but(hypotheses=tuple(sorted([*others, settings], key=lambda each: each.slot)))


def with_another(problem: Problem) -> Problem:
    """With a hypothesis that differs from all present ones."""
    slot = min(set(range(len(LETTERS) + 1)) - {settings.slot for settings in problem.hypotheses})
    last = problem.hypotheses[-1].but(slot=slot, prior=1.0)
    if problem.families:
        unused = [
            kernel
            for kernel in kernels(problem)
            if kernel not in {settings.kernel for settings in problem.hypotheses}
        ]
        if not unused:
            raise ValueError("Every family is on the list already. Edit one instead.")
        return with_hypothesis(problem, last.but(kernel=unused[0]))
    kernel = "squared-exponential" if last.kernel == "linear" else last.kernel
    options = (last.but(kernel=kernel, length_scale=scale) for scale in _SPARE_SCALES)
    return with_hypothesis(
        problem, next(new for new in options if not any(map(new.same_process, problem.hypotheses)))
    )


def without_hypothesis(problem: Problem, slot: int) -> Problem:
    return problem.but(hypotheses=tuple(settings for settings in problem.hypotheses if settings.slot != slot))


def kernels(problem: Problem) -> list[str]:
    """Those that a hypothesis may have."""
    if not problem.families:
        needed = {unknown.name for unknown in problem.unknown} - {"noise"}
        return [name for name, kernel in KERNELS.items() if needed <= set(kernel.names)]
    return [kernel for kernel in FAMILY_KERNELS if kernel != "periodic" or len(problem.x_names) == 1]


def with_families(problem: Problem, on: bool) -> Problem:
    changed = problem.but(families=on)
    for settings in problem.hypotheses:
        if settings.kernel not in kernels(changed):
            raise ValueError(f"{settings.letter}'s kernel has no family here. Choose another for it first.")
    return changed
