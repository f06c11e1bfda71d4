"""A hypothesis as the dashboard's controls describe it: a catalogue kernel and plain numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sklearn.gaussian_process.kernels import Kernel

from amsel import checks
from amsel.families import Family
from amsel.hypothesis import Hypothesis
from amsel.kernels import KERNELS

LETTERS = "ABCDEFGH"
INPUTS = ("x₁", "x₂", "x₃")


@dataclass(frozen=True)
class Parameter:
    title: str
    symbol: str
    low: float
    high: float
    step: float


PARAMETERS = {
    "length_scale": Parameter("Length scale ℓ", "ℓ", 0.005, 100.0, 0.05),
    "gamma": Parameter("Exponent γ", "γ", 0.05, 2.0, 0.1),
    "shape": Parameter("Shape s", "s", 0.05, 100.0, 0.5),
    "period": Parameter("Period p", "p", 0.01, 10.0, 0.05),
    "amplitude": Parameter("Amplitude (sd)", "amplitude", 0.01, 100.0, 0.1),
    "noise": Parameter("Noise (sd)", "noise", 0.001, 10.0, 0.01),
    "prior": Parameter("Prior weight", "prior", 0.001, 1000.0, 0.5),
}


@dataclass(frozen=True)
class Model:
    """`slot` gives the model its letter and colour, which it keeps when others come and go. A model
    of labels has no `noise`."""

    kernel: str = "squared-exponential"
    length_scale: float = 0.3
    gamma: float = 1.0
    shape: float = 1.0
    period: float = 0.3
    amplitude: float = 1.0
    noise: float | None = 0.05
    prior: float = 1.0
    features: tuple[int, ...] | None = None
    slot: int = 0

    def __post_init__(self) -> None:
        checks.one_of(self.kernel, "kernel", KERNELS)
        checks.whole(self.slot, "A hypothesis's slot", 0, len(LETTERS) - 1)
        for name, parameter in PARAMETERS.items():
            if name != "noise" or self.noise is not None:
                checks.within(getattr(self, name), parameter.title, parameter.low, parameter.high)
        if self.features is not None and not self.features:
            raise ValueError("A hypothesis needs at least one input. Pick one.")

    @property
    def letter(self) -> str:
        return LETTERS[self.slot]

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the numbers that shape this model's functions."""
        return (*KERNELS[self.kernel].parameters, "amplitude", *["noise"] * (self.noise is not None))

    def covariance(self) -> Kernel:
        entry = KERNELS[self.kernel]
        kernel = entry.build(*(getattr(self, name) for name in entry.parameters))
        return kernel if self.amplitude == 1 else self.amplitude**2 * kernel

    def hypothesis(self, name: str) -> Hypothesis:
        return Hypothesis(name, self.covariance(), self.noise, self.features, self.prior)

    def family(self, name: str) -> Family:
        return Family(name, self.kernel, self.features, self.prior)

    def same_process(self, other: "Model") -> bool:
        """Whether both generate data alike. The prior weight and unused parameters do not count."""
        names = ("kernel", "features", *self.parameters)
        return all(getattr(self, name) == getattr(other, name) for name in names)

    def describe(self, among: Sequence["Model"] = ()) -> str:
        """The kernel, its values and its inputs. What does not set it apart from those `among` is left out."""
        shared = {name for name in ("amplitude", "noise") if len({getattr(m, name) for m in among}) == 1}
        shown = [name for name in self.parameters if name not in shared]
        values = [f"{PARAMETERS[name].symbol} = {getattr(self, name):.4g}" for name in shown]
        process = ", ".join([KERNELS[self.kernel].title, *values])
        if self.features is None:
            return process
        inputs = ", ".join(INPUTS[i] for i in self.features)
        if among and all(self.same_process(replace(m, features=self.features)) for m in among):
            return f"depends on {inputs}"
        return f"{inputs}; {process}"
