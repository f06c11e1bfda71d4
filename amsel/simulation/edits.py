"""The changes to a problem's hypotheses and truth that the dashboard offers."""

from amsel.families.family import FAMILY_KERNELS, SUMS
from amsel.formulas.priors import Interval
from amsel.simulation.kernel_types import KERNELS
from amsel.simulation.problems import Problem, SimulatedProblem
from amsel.simulation.settings import LETTERS, PARAMETERS, Settings
from amsel.simulation.truths import FUNCTIONS, Truth

FORMULA = "formula"
_FIRST_GUESS = Interval(0.1, 10, log=True)
_SPARE_SCALES = (0.2, 0.8, 0.05, 0.3, 0.15, 0.6, 1.5, 0.1, 0.4)


def possible_truths(problem: Problem) -> dict[str, tuple[str, Truth]]:
    """Id → title and truth, for each that the user may choose."""
    hypotheses = problem.hypotheses
    named = zip(hypotheses, problem.names, strict=True)
    options = {each.letter: (f"a draw from “{name}”", Truth((each,))) for each, name in named}
    options["any"] = "any hypothesis, by lot", Truth(hypotheses)
    features = tuple(range(problem.inputs)) if problem.inputs > 1 else None
    like = as_kind(problem, hypotheses[0], "matern-32").but(features=features, name="", second=None)
    others = (like.but(length_scale=scale / 100) for scale in range(15, 30))
    other = next(settings for settings in others if not any(map(settings.same_process, hypotheses)))
    options["other"] = "from another kernel", Truth((other,))
    if problem.is_curve:
        own = as_kind(problem, hypotheses[0], FORMULA, known=True).but(name="")
        options["formula"] = "a formula of your own", Truth((own,))
    return options | {name: (f"the function “{name}”", Truth(function=name)) for name in FUNCTIONS}


def truth_kind(problem: Problem) -> str:
    """Which of `possible_truths` describes the present one."""
    assert isinstance(problem, SimulatedProblem)
    if len(problem.truth.hypotheses) != 1:
        return problem.truth.function or "any"
    if any(problem.drawn_from):
        return problem.hypotheses[problem.drawn_from.index(True)].letter
    return FORMULA if problem.truth.hypotheses[0].formula else "other"


def as_kind(problem: Problem, settings: Settings, kind: str, known: bool = False) -> Settings:
    """With this kernel, or as a FORMULA: a line within y's range, whose parameters may be `known`."""
    if problem.families:
        return settings.with_family_kernel(kind)
    unit = problem.y_scale[1]
    x, y = problem.axes.x, problem.axes.y
    if kind != FORMULA:
        if not settings.formula:
            return settings.but(kernel=kind)
        limits = PARAMETERS["noise"]
        noise = settings.noise and min(max(settings.noise / unit, limits.low), limits.high)
        return settings.but(kernel=kind, formula="", ranges=(), noise=noise)
    low, high = (0.1, 0.9) if problem.labels else (y.low, y.high)
    slope = float(f"{(high - low) / max(abs(x.low), abs(x.high)):.2g}")
    ranges = {"a": Interval(low, high), "b": Interval(-slope, slope)}
    if known:
        ranges = {"a": Interval((low + high) / 2, (low + high) / 2), "b": Interval(slope / 2, slope / 2)}
    noise = settings.noise and float(f"{settings.noise * (1 if settings.formula else unit):.10g}")
    return settings.but(second=None, formula="a + b * x", ranges=tuple(ranges.items()), noise=noise)


def joined(settings: Settings, operation: str) -> Settings:
    """With a second kernel under this operation, or with "" without one."""
    if not operation:
        return settings.but(second=None)
    return settings.but(operation=operation, second=settings.second or Settings("periodic", noise=None))


def rewritten(problem: Problem, settings: Settings, formula: str) -> Settings:
    """A new parameter takes the range that a rival gives it, or else a first guess."""
    known = {name: each for rival in (*problem.hypotheses, settings) for name, each in rival.ranges}
    names = problem.axes.parameters(formula, dict(settings.ranges))
    return settings.but(
        formula=formula, ranges=tuple((name, known.get(name, _FIRST_GUESS)) for name in names)
    )


def with_hypothesis(problem: Problem, settings: Settings) -> Problem:
    """`settings` in its slot, whether or not one was there. The truth stays as it is."""
    others = [other for other in problem.hypotheses if other.slot != settings.slot]
    return problem.but(hypotheses=tuple(sorted([*others, settings], key=lambda each: each.slot)))


def with_another(problem: Problem) -> Problem:
    """With a hypothesis that differs from all present ones."""
    slot = min(set(range(len(LETTERS) + 1)) - {settings.slot for settings in problem.hypotheses})
    last = problem.hypotheses[-1].but(slot=slot, prior=1.0, name="")
    if last.formula:
        return with_hypothesis(problem, as_kind(problem, last, FORMULA))
    if problem.families:
        present = {settings.family_kernel for settings in problem.hypotheses}
        unused = [kernel for kernel in kernels(problem) if kernel not in present]
        if not unused:
            raise ValueError("Every family is on the list already. Edit one instead.")
        return with_hypothesis(problem, last.with_family_kernel(unused[0]))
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
    if len(problem.x_names) > 1:
        return [kernel for kernel in FAMILY_KERNELS if kernel != "periodic"]
    return list(FAMILY_KERNELS) if problem.labels else [*FAMILY_KERNELS, *SUMS]


def with_families(problem: Problem, on: bool) -> Problem:
    changed = problem.but(families=on)
    for settings, name in zip(problem.hypotheses, problem.names, strict=True):
        if on and settings.family_kernel not in kernels(changed):
            raise ValueError(f"The kernel of “{name}” has no family here. Choose another for it first.")
    return changed
