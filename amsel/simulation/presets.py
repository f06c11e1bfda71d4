"""The worked examples of the "Step through" page."""

from dataclasses import dataclass
from itertools import combinations

from amsel.candidates import Observation
from amsel.formulas.priors import Interval
from amsel.measurements.replay import default_families
from amsel.simulation.axes import Axes, Axis
from amsel.simulation.problems import GridProblem, Problem, SimulatedProblem, TableProblem
from amsel.simulation.settings import Settings
from amsel.simulation.truths import Truth
from amsel.simulation.unknowns import Unknown


@dataclass(frozen=True)
class Preset:
    title: str
    hint: str
    problem: Problem
    view: str = "plots"


def lettered(*hypotheses: Settings) -> tuple[Settings, ...]:
    return tuple(settings.but(slot=slot) for slot, settings in enumerate(hypotheses))


def _drawn_from(index: int, *hypotheses: Settings, start: tuple[Observation, ...] = ()) -> Problem:
    listed = lettered(*hypotheses)
    return SimulatedProblem(listed, Truth((listed[index],)), start=start)


def _learning(settings: Settings, *unknown: Unknown) -> Problem:
    return GridProblem((settings,), Truth((settings,)), unknown=unknown)


def _formulas(
    axes: Axes, noise: float | None, ranges: dict[str, Interval], true: int, formulas: dict[str, str]
) -> Problem:
    listed = lettered(
        *(
            Settings(
                name=name,
                formula=text,
                noise=noise,
                ranges=tuple((key, ranges[key]) for key in axes.parameters(text)),
            )
            for name, text in formulas.items()
        )
    )
    return SimulatedProblem(listed, Truth((listed[true],)), axes=axes)


def feature_selection(inputs: int, settings: Settings) -> Problem:
    """The paper's §4.3: `settings` on each subset of the inputs, one of which is true."""
    subsets = [subset for size in range(inputs) for subset in combinations(range(inputs), size + 1)]
    hypotheses = lettered(*(settings.but(features=subset) for subset in subsets))
    return SimulatedProblem(hypotheses, Truth(hypotheses), inputs=inputs)


# The paper gives no length scale, amplitude or noise.
OF_NUMBERS = Settings.of(length_scale=0.3, noise=0.15)
OF_LABELS = Settings.of(length_scale=0.3, amplitude=3.0, noise=None)


def table_hypotheses(labels: bool = False) -> tuple[Settings, ...]:
    """The families of "Your data" for one input. Their values apply only if the user turns the families off."""
    like = Settings.of(noise=None if labels else 0.5)
    return lettered(*(like.with_family_kernel(family.kernel) for family in default_families(1, labels)))


PRESETS = {
    "misleading-start": Preset(
        "Misleading start (Fig. 2)",
        "At first, two unlucky points favour the wrong one. Press Step.",
        _drawn_from(
            1,
            Settings.of(length_scale=0.1),
            Settings.of(length_scale=0.4),
            start=(Observation((0.4,), -0.4, "start"), Observation((0.7,), 1.6, "start")),
        ),
    ),
    "smooth-or-rough": Preset(
        "Smooth or rough?",
        "Roughness shows between close neighbours. Watch how near to each other the queries fall.",
        _drawn_from(
            1,
            Settings.of("squared-exponential", 0.2),
            Settings.of("matern-32", 0.2),
            Settings.of("exponential", 0.2),
        ),
    ),
    "periodic-or-not": Preset(
        "Periodic or not?",
        "A repeating function gives itself away one period from a known point. Watch the queries' spacing.",
        _drawn_from(
            0,
            Settings.of("periodic", 1.0, period=0.3),
            Settings.of(length_scale=0.05),
            Settings.of("matern-32", 0.08),
        ),
    ),
    "not-on-the-list": Preset(
        "The truth is not on the list",
        "Every hypothesis here is wrong, yet one will win. A winner is only the best on the list.",
        SimulatedProblem(
            lettered(Settings.of(length_scale=0.1), Settings.of(length_scale=0.4), Settings.of("linear")),
            Truth((Settings.of("exponential", 0.3),)),
        ),
    ),
    "labels": Preset(
        "Two classes",
        "Each query gives one label, 0 or 1. A label says far less than a number, so try Step ×10.",
        _drawn_from(0, OF_LABELS.but(length_scale=0.08), OF_LABELS.but(length_scale=0.4)),
    ),
    "occam": Preset(
        "Formulas: Occam's razor",
        "All three can fit a line. Watch each pay for its complexity, until the simplest wins.",
        _formulas(
            Axes(Axis("x", -1.0, 1.0), Axis("y", -3.0, 3.0)),
            0.1,
            dict.fromkeys("abcde", Interval(-2, 2)),
            0,
            {
                "line": "a + b * x",
                "parabola": "a + b * x + c * x^2",
                "quartic": "a + b * x + c * x^2 + d * x^3 + e * x^4",
            },
        ),
        view="evidence",
    ),
    "enzyme": Preset(
        "Formulas: enzyme kinetics",
        "Three rate laws with unknown constants. Watch which concentrations tell them apart.",
        _formulas(
            Axes(Axis("S", 0.005, 2.0, "mM", log=True), Axis("rate", 0.0, 280.0, "µM/min")),
            8.0,
            {
                "V": Interval(50, 300),
                "K": Interval(0.01, 1, True),
                "h": Interval(1.2, 3),
                "Ki": Interval(0.5, 10, True),
            },
            1,
            {
                "Michaelis-Menten": "V * S / (K + S)",
                "Hill": "V * S^h / (K^h + S^h)",
                "Substrate inhibition": "V * S / (K + S + S^2 / Ki)",
            },
        ),
    ),
    "reaction-order": Preset(
        "Formulas: reaction order",
        "A reactant is used up. Each order fits the first slope, so watch for queries late in the reaction.",
        _formulas(
            Axes(Axis("t", 0.0, 60.0, "min"), Axis("concentration", 0.0, 1.2, "M")),
            0.03,
            {"c0": Interval(0.8, 1.2), "k": Interval(0.01, 0.3, True)},
            2,
            {
                "Zeroth order": "max(c0 - k * t, 0)",
                "First order": "c0 * exp(-k * t)",
                "Second order": "c0 / (1 + c0 * k * t)",
            },
        ),
    ),
    "forgetting": Preset(
        "Formulas: forgetting curves",
        "Each query tests one item after a delay: 1 is recalled, 0 forgotten. Labels say little, so try Step ×10.",
        _formulas(
            Axes(Axis("t", 0.0, 100.0, "days"), Axis("p(recall)", 0.0, 1.0)),
            None,
            {"a": Interval(0.5, 0.99), "b": Interval(0.05, 1), "r": Interval(0.003, 0.3, True)},
            0,
            {"Power": "a * (t + 1)^-b", "Exponential": "a * exp(-r * t)", "Hyperbolic": "a / (1 + r * t)"},
        ),
    ),
    "features-2d": Preset(
        "Which of 2 inputs?",
        "A query in line with an earlier one changes a single input, and so tests whether that one matters.",
        feature_selection(2, OF_NUMBERS),
    ),
    "features-2d-labels": Preset(
        "Which of 2 inputs? Classes",
        "Stripes mean that one input decides the class, and patches that both do. Try Step ×10.",
        feature_selection(2, OF_LABELS),
    ),
    "features-3d": Preset(
        "Which of 3 inputs? (Fig. 3)",
        "Each dot is a candidate, seen from three sides. Watch the probability that each input matters.",
        feature_selection(3, OF_NUMBERS),
    ),
    "features-3d-labels": Preset(
        "Which of 3 inputs? Classes (Fig. 4)",
        "Each dot is a candidate, seen from three sides. Labels say little, so try Step ×10.",
        feature_selection(3, OF_LABELS),
    ),
    "length-scale": Preset(
        "Learn a length scale",
        "Now every length scale is a hypothesis. Watch the density narrow around the true one.",
        _learning(Settings.of(noise=0.1), Unknown("length_scale", 0.03, 1.0, 48)),
    ),
    "period": Preset(
        "Learn a period",
        "Every period is a hypothesis. Several can explain the first points; watch the peaks die out.",
        _learning(Settings.of("periodic", 1.5, noise=0.2), Unknown("period", 0.2, 0.6, 192)),
    ),
    "length-scale-and-noise": Preset(
        "Learn length scale and noise",
        "A wiggle or just noise? Repeats measure the noise, and neighbours the length scale.",
        _learning(Settings(), Unknown("length_scale", 0.05, 1.0, 18), Unknown("noise", 0.03, 0.5, 14)),
    ),
    "diabetes": Preset(
        "Real table: diabetes",
        "442 patients (Efron et al. 2004). Each query reveals one patient's outcome.",
        TableProblem(table_hypotheses(), dataset="diabetes-bmi", families=True),
    ),
}
