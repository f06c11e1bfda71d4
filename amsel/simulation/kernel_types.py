"""The kernels that the dashboard offers, and the limits of their controls."""

from collections.abc import Callable
from dataclasses import dataclass

from sklearn.gaussian_process.kernels import RBF, DotProduct, Kernel, Matern, RationalQuadratic

from amsel.kernels import GammaExponential, Periodic


@dataclass(frozen=True)
class Parameter:
    """A number that the dashboard has a field for."""

    name: str
    title: str
    symbol: str
    default: float
    low: float
    high: float
    step: float


@dataclass(frozen=True)
class KernelType:
    """A catalogue entry. `build` takes the values of `parameters`, in order."""

    title: str
    formula: str
    parameters: tuple[Parameter, ...]
    build: Callable[..., Kernel]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in self.parameters)


_LENGTH = Parameter("length_scale", "Length scale ℓ", "ℓ", 0.3, 0.005, 100.0, 0.05)

KERNELS = {
    "squared-exponential": KernelType("squared exponential", r"\exp(-r^2 / 2\ell^2)", (_LENGTH,), RBF),
    "matern-52": KernelType(
        "Matérn 5/2",
        r"(1 + \sqrt5 r/\ell + 5r^2/3\ell^2) \exp(-\sqrt5 r/\ell)",
        (_LENGTH,),
        lambda scale: Matern(scale, nu=2.5),
    ),
    "matern-32": KernelType(
        "Matérn 3/2",
        r"(1 + \sqrt3 r/\ell) \exp(-\sqrt3 r/\ell)",
        (_LENGTH,),
        lambda scale: Matern(scale, nu=1.5),
    ),
    "exponential": KernelType(
        "exponential", r"\exp(-r/\ell)", (_LENGTH,), lambda scale: Matern(scale, nu=0.5)
    ),
    "gamma-exponential": KernelType(
        "γ-exponential",
        r"\exp(-(r/\ell)^\gamma)",
        (_LENGTH, Parameter("gamma", "Exponent γ", "γ", 1.0, 0.05, 2.0, 0.1)),
        GammaExponential,
    ),
    "rational-quadratic": KernelType(
        "rational quadratic",
        r"(1 + r^2 / 2s\ell^2)^{-s}",
        (_LENGTH, Parameter("shape", "Shape s", "s", 1.0, 0.05, 100.0, 0.5)),
        RationalQuadratic,
    ),
    "periodic": KernelType(
        "periodic",
        r"\exp(-2 \textstyle\sum_d \sin^2(\pi (x_d - x'_d) / p) / \ell^2)",
        (_LENGTH, Parameter("period", "Period p", "p", 0.3, 0.01, 10.0, 0.05)),
        Periodic,
    ),
    "linear": KernelType("linear", r"1 + x \cdot x'", (), DotProduct),
}
