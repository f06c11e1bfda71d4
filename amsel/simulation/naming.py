"""What a hypothesis is called: first what it claims, and second its kernel and values, in the units on show.

Names are computed and not stored, so they stay true through every edit.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from amsel._util import words
from amsel.families.family import TITLES
from amsel.kernels import KERNELS
from amsel.simulation.axes import Axes
from amsel.simulation.settings import INPUTS, PARAMETERS, Settings

WIGGLY = 0.15  # a smooth curve with a length scale up to this share of the input's range turns several times
_CLAIMS = {"linear": "straight", "periodic": "repeating", "exponential": "rough", "matern-32": "bumpy"}


@dataclass(frozen=True)
class Unit:
    """A stored value times `factor` is the value on show."""

    factor: float = 1.0
    name: str = ""

    def shown(self, stored: float) -> float:
        """Rounded, so that a value comes back as it was typed."""
        return stored if self.factor == 1 else float(f"{stored * self.factor:.10g}")

    def stored(self, shown: float) -> float:
        return shown if self.factor == 1 else float(f"{shown / self.factor:.13g}")


def unit_of(parameter: str, settings: Settings, axes: Axes) -> Unit:
    """A kernel stores lengths as shares of the input's range, and heights as quarters of the output's."""
    # A periodic kernel's length scale is relative to its period, and has no unit.
    if parameter == "period" or (parameter == "length_scale" and settings.kernel != "periodic"):
        x = axes.x
        return Unit(float(np.log10(x.high / x.low)), "decades") if x.log else Unit(x.high - x.low, x.unit)
    # Without a noise, this is a hypothesis of labels or the second of two kernels.
    if parameter in ("amplitude", "noise") and settings.noise is not None:
        return Unit(1.0 if settings.formula else axes.y_scale(labels=False)[1], axes.y.unit)
    return Unit()


def names(hypotheses: Sequence[Settings], axes: Axes, families: bool = False) -> list[str]:
    """Those that claim the same are told apart by what differs."""
    same_kernel = len({_kernel_claim(each) for each in hypotheses}) == 1
    claims = [each.name or _claim(each, families, same_kernel) for each in hypotheses]
    named = []
    for each, claim in zip(hypotheses, claims, strict=True):
        namesakes = [other for other, its in zip(hypotheses, claims, strict=True) if its == claim]
        shared = set.intersection(*(set(_parts(other, axes)) for other in namesakes))
        own = [] if families else [part for part in _parts(each, axes) if part not in shared]
        named.append(f"{claim} ({own[0]})" if own else claim)
    return words.distinct(named)


def details(hypotheses: Sequence[Settings], axes: Axes, families: bool = False) -> list[str]:
    """Each one's kernel and values, or its formula. An amplitude or noise that all share is left out."""
    if families:
        return [f"{KERNELS[each.kernel].title} kernel, any values" for each in hypotheses]
    kernels = [each for each in hypotheses if not each.formula]
    shared = [name for name in ("amplitude", "noise") if len({each[name] for each in kernels}) == 1]
    return [each.formula or ", ".join(_parts(each, axes, shared)) for each in hypotheses]


def _claim(settings: Settings, family: bool, same_kernel: bool) -> str:
    if family:
        return TITLES[KERNELS[settings.kernel].title].partition(" (")[0]
    if settings.features is None:
        return _kernel_claim(settings)
    *others, last = (INPUTS[i] for i in settings.features)
    inputs = f"{', '.join(others)} and {last}" if others else f"{last} only"
    return inputs if same_kernel else f"{_kernel_claim(settings)} in {inputs}"


def _kernel_claim(settings: Settings) -> str:
    if settings.formula:
        return settings.formula
    if settings.second:
        return f"{_kernel_claim(settings.but(second=None))} {settings.operation} {_kernel_claim(settings.second)}"
    if settings.kernel == "gamma-exponential" and settings["gamma"] < 2:
        return "rough"
    return _CLAIMS.get(settings.kernel, "wiggly" if settings["length_scale"] <= WIGGLY else "smooth")


def _parts(settings: Settings, axes: Axes, left_out: Sequence[str] = ()) -> list[str]:
    parts = [settings.formula or KERNELS[settings.kernel].title]
    for name in settings.parameters:
        if name not in left_out:
            unit = unit_of(name, settings, axes)
            parts.append(f"{PARAMETERS[name].symbol} = {unit.shown(settings[name]):.4g} {unit.name}".strip())
    if settings.second:
        title, *values = _parts(
            settings.second, axes, left_out=["amplitude"] * (settings.second.amplitude == 1)
        )
        parts += [f"{settings.operation} {title}", *values]
    return parts
