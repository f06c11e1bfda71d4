"""A hypothesis's settings, as the controls hold them: a catalogue kernel or a formula, and plain numbers."""

from dataclasses import dataclass, fields, replace
from typing import Any

from sklearn.gaussian_process.kernels import Kernel

from amsel._util import checks
from amsel.families import Family
from amsel.formulas import Formula
from amsel.formulas.priors import Interval
from amsel.hypothesis import Hypothesis
from amsel.simulation.axes import PLAIN, Axes
from amsel.simulation.kernel_types import KERNELS, Parameter

LETTERS = "ABCDEFGH"
OPERATIONS = {"+": "plus", "×": "times"}
INPUTS = ("x₁", "x₂", "x₃")

_OF_KERNELS = {parameter.name: parameter for kernel in KERNELS.values() for parameter in kernel.parameters}
PARAMETERS = _OF_KERNELS | {
    "amplitude": Parameter("amplitude", "Amplitude (sd)", "amplitude", 1.0, 0.01, 100.0, 0.1),
    "noise": Parameter("noise", "Noise (sd)", "noise", 0.05, 0.001, 10.0, 0.01),
    "prior": Parameter("prior", "Prior weight", "prior", 1.0, 0.001, 1000.0, 0.5),
}


@dataclass(frozen=True)
class Settings:
    """`values` holds the kernels' parameters that are not at their defaults. `slot` gives the hypothesis its letter
    and colour, which it keeps when others come and go. A hypothesis of labels has no `noise`.

    A `formula` takes the kernel's place. It, its parameters' `ranges` and its noise are in the units on show. Or the
    kernel is joined by an `operation` with that of a `second`.
    """

    kernel: str = "squared-exponential"
    values: tuple[tuple[str, float], ...] = ()
    amplitude: float = 1.0
    noise: float | None = 0.05
    prior: float = 1.0
    features: tuple[int, ...] | None = None
    slot: int = 0
    name: str = ""
    formula: str = ""
    ranges: tuple[tuple[str, Interval], ...] = ()
    operation: str = "+"
    second: "Settings | None" = None

    def __post_init__(self) -> None:
        checks.one_of(self.kernel, "kernel", KERNELS)
        checks.whole(self.slot, "A hypothesis's slot", 0, len(LETTERS) - 1)
        checks.text(self.name, "A hypothesis's name", 40)
        checks.text(self.formula, "A formula", 200)
        for listed in (self.values, self.ranges, self.features or ()):
            checks.whole(len(listed), "The number of a hypothesis's values, ranges or inputs", 0, 100)
        checks.one_of(self.operation, "operation", OPERATIONS)
        if self.second and (self.formula or self.second.formula or self.second.second):
            raise ValueError("A hypothesis joins two kernels at most, and no formula. Remove a part.")
        own = {"amplitude": self.amplitude, "prior": self.prior}
        if self.formula:
            self.as_formula("The formula", self.formula, 1)
        elif self.noise is not None:
            own["noise"] = self.noise
        for name, value in (*self.values, *own.items()):
            parameter = PARAMETERS[checks.one_of(name, "parameter", PARAMETERS)]
            checks.within(value, parameter.title, parameter.low, parameter.high)
        if self.features is not None and not self.features:
            raise ValueError("A hypothesis needs at least one input. Pick one.")

    @classmethod
    def of(cls, kernel: str = "squared-exponential", length_scale: float = 0.3, **more: Any) -> "Settings":
        return cls(kernel).but(length_scale=length_scale, **more)

    def but(self, **changes: Any) -> "Settings":
        """With other fields, or other values of a kernel's parameters."""
        own = {field.name: changes.pop(field.name) for field in fields(self) if field.name in changes}
        values = (dict(self.values) | changes).items()
        kept = sorted((name, float(value)) for name, value in values if value != PARAMETERS[name].default)
        return replace(self, **own, values=tuple(kept))

    def __getitem__(self, name: str) -> Any:
        """The value of one of PARAMETERS."""
        return (
            dict(self.values).get(name, PARAMETERS[name].default)
            if name in _OF_KERNELS
            else getattr(self, name)
        )

    @property
    def letter(self) -> str:
        return LETTERS[self.slot]

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the numbers that shape this hypothesis's functions."""
        names = () if self.formula else (*KERNELS[self.kernel].names, "amplitude")
        return names if self.noise is None else (*names, "noise")

    def covariance(self) -> Kernel:
        entry = KERNELS[self.kernel]
        kernel = entry.build(*(self[name] for name in entry.names))
        kernel = kernel if self.amplitude == 1 else self.amplitude**2 * kernel
        if self.second is None:
            return kernel
        return (
            kernel + self.second.covariance() if self.operation == "+" else kernel * self.second.covariance()
        )

    def hypothesis(self, name: str, axes: Axes = PLAIN) -> Hypothesis | Formula:
        """In a study's units."""
        if self.formula:
            labels = self.noise is None
            text = axes.scaled(self.formula, labels, dict(self.ranges))
            return self.as_formula(name, text, axes.y_scale(labels)[1])
        return Hypothesis(name, self.covariance(), self.noise, self.features, self.prior)

    def as_formula(self, name: str, text: str, y_unit: float) -> Formula:
        return Formula(
            name, text, self.ranges, None if self.noise is None else self.noise / y_unit, self.prior
        )

    def family(self, name: str) -> Family:
        return Family(name, self.family_kernel, self.features, self.prior)

    @property
    def family_kernel(self) -> str:
        """As `Family` names it: the kernel, or a sum such as "linear + periodic"."""
        if not self.second:
            return self.kernel
        trend = "smooth" if self.kernel == "squared-exponential" else self.kernel
        return f"{trend} {self.operation} {self.second.kernel}"

    def with_family_kernel(self, family_kernel: str) -> "Settings":
        trend, _, season = family_kernel.partition(" + ")
        kernel = "squared-exponential" if trend == "smooth" else trend
        return self.but(kernel=kernel, operation="+", second=Settings(season, noise=None) if season else None)

    def same_process(self, other: "Settings") -> bool:
        """Whether both generate data alike. The prior weight and unused parameters do not count."""
        kind: tuple[str, ...] = (
            ("formula", "ranges") if self.formula or other.formula else ("kernel", "second")
        )
        kind += ("operation",) if self.second else ()
        return all(self[name] == other[name] for name in (*kind, "features", *self.parameters))
