"""The rival formulas of a campaign, as the user typed or picked them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from amsel._util import checks
from amsel.advisor.dataset import Dataset
from amsel.advisor.scales import Scale, Scaling
from amsel.formulas import Formula, expressions, priors
from amsel.formulas.catalogue import CATALOGUE, Extent
from amsel.formulas.priors import Interval

FEWEST, MOST = 2, 8


@dataclass(frozen=True)
class Equation:
    """`ranges` are the user's own. With an `entry` of the catalogue, the others follow from the data."""

    name: str
    text: str
    ranges: tuple[tuple[str, Interval], ...] = ()
    entry: str | None = None

    def __post_init__(self) -> None:
        checks.text(self.name, "A formula's name", 40, empty=False)
        checks.whole(len(self.ranges), "The number of ranges", 0, 40)
        expressions.parse(self.text)
        if self.entry is not None:
            checks.one_of(self.entry, "formula", CATALOGUE)

    @classmethod
    def of(cls, entry: str, data: Dataset) -> "Equation":
        """From the catalogue, in the first input that holds numbers. A parameter that has an input's name, such as
        a, becomes a_p, or it would stand for that input."""
        text = CATALOGUE[checks.one_of(entry, "formula", CATALOGUE)].text
        renamed = {name: f"{name}_p" for name in data.inputs if name != "x"}
        if len(data.inputs) > 1:
            renamed["x"] = expressions.quoted(data.inputs[data.first_number])
        return cls(entry, expressions.substituted(text, renamed), entry=entry)

    def parameters(self, inputs: Sequence[str]) -> list[str]:
        known = (*inputs, "x") if len(inputs) == 1 else inputs
        return [name for name in expressions.parse(self.text).names if name not in known]

    def priors(self, inputs: Sequence[str], extent: Extent) -> dict[str, Interval]:
        """Of those parameters that have a range."""
        usual = CATALOGUE[self.entry].ranges(extent) if self.entry else {}
        every = usual | {f"{name}_p": each for name, each in usual.items()} | dict(self.ranges)
        return {name: every[name] for name in self.parameters(inputs) if name in every}

    def with_range(self, name: str, interval: Interval) -> "Equation":
        return replace(self, ranges=tuple((dict(self.ranges) | {name: interval}).items()))

    def formula(self, inputs: Sequence[str], extent: Extent, noise: Interval | None) -> Formula:
        """In the user's units."""
        self._check_names(inputs, extent)
        made = Formula(self.name, self.text, self.priors(inputs, extent), noise)
        made.model(inputs, noise is None)
        return made

    def _check_names(self, inputs: Sequence[str], extent: Extent) -> None:
        """A column can become an input after a formula of the catalogue was added."""
        written = expressions.parse(self.text).names
        for name in CATALOGUE[self.entry].ranges(extent) if self.entry else ():
            if name in inputs and name in written and f"{name}_p" not in written:
                raise ValueError(
                    f"'{self.name}' has a parameter {name}, and an input has that name. Write the parameter as "
                    f"{name}_p. If you mean the input, add the formula as “Your own”."
                )


def typed_noise(text: str) -> Interval | None:
    """A range of noise is always log-uniform."""
    return replace(priors.typed(text), log=True) if text.strip() else None


def exact(scaling: Scaling) -> Scaling:
    """Formulas need the target as it is, and a 0 as 0. An input's log scale only spaces the plots and the start."""
    return Scaling(tuple(Scale() if each.zero else each for each in scaling.inputs), Scale(), scaling.slips)


def check(equations: Sequence[Equation]) -> None:
    checks.whole(len(equations), "The number of formulas", 0, MOST)
    if len({each.name for each in equations}) < len(equations):
        raise ValueError("Two formulas have the same name. Give each its own.")


def on_scales(formula: Formula, inputs: Sequence[str], scaling: Scaling) -> Formula:
    """For a study that holds some inputs as their logarithms."""
    logs = {
        name: f"exp({expressions.quoted(name)})"
        for name, scale in zip(inputs, scaling.inputs, strict=True)
        if scale.is_log
    }
    if len(inputs) == 1 and logs:
        logs["x"] = logs[inputs[0]]
    return Formula(
        formula.name, expressions.substituted(str(formula.formula), logs), formula.parameters, formula.noise
    )


def widened(formula: Formula) -> Formula:
    wider = {
        name: prior.widened() if isinstance(prior, Interval) else prior for name, prior in formula.parameters
    }
    return Formula(formula.name, formula.formula, wider, formula.noise)
