"""A hypothesis's settings, as the dashboard's controls hold them: a catalogue kernel and plain numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from sklearn.gaussian_process.kernels import Kernel

from amsel._util import checks
from amsel.families import Family
from amsel.hypothesis import Hypothesis
from amsel.kernels import KERNELS, Parameter

LETTERS = "ABCDEFGH"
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
    and colour, which it keeps when others come and go. A hypothesis of labels has no `noise`."""

    kernel: str = "squared-exponential"
    values: tuple[tuple[str, float], ...] = ()
    amplitude: float = 1.0
    noise: float | None = 0.05
    prior: float = 1.0
    features: tuple[int, ...] | None = None
    slot: int = 0

    def __post_init__(self) -> None:
        checks.one_of(self.kernel, "kernel", KERNELS)
        checks.whole(self.slot, "A hypothesis's slot", 0, len(LETTERS) - 1)
        own = {"amplitude": self.amplitude, "prior": self.prior} | (
            {} if self.noise is None else {"noise": self.noise}
        )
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
        names = (*KERNELS[self.kernel].names, "amplitude")
        return names if self.noise is None else (*names, "noise")

    def covariance(self) -> Kernel:
        entry = KERNELS[self.kernel]
        kernel = entry.build(*(self[name] for name in entry.names))
        return kernel if self.amplitude == 1 else self.amplitude**2 * kernel

    def hypothesis(self, name: str) -> Hypothesis:
        return Hypothesis(name, self.covariance(), self.noise, self.features, self.prior)

    def family(self, name: str) -> Family:
        return Family(name, self.kernel, self.features, self.prior)

    def same_process(self, other: "Settings") -> bool:
        """Whether both generate data alike. The prior weight and unused parameters do not count."""
        return all(self[name] == other[name] for name in ("kernel", "features", *self.parameters))

    def describe(self, among: Sequence["Settings"] = ()) -> str:
        """The kernel, its values and its inputs. What does not set it apart from those `among` is left out."""
        shared = {name for name in ("amplitude", "noise") if len({each[name] for each in among}) == 1}
        values = [
            f"{PARAMETERS[name].symbol} = {self[name]:.4g}" for name in self.parameters if name not in shared
        ]
        process = ", ".join([KERNELS[self.kernel].title, *values])
        if self.features is None:
            return process
        inputs = ", ".join(INPUTS[i] for i in self.features)
        if among and all(self.same_process(each.but(features=self.features)) for each in among):
            return f"depends on {inputs}"
        return f"{inputs}; {process}"
