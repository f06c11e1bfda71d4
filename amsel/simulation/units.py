"""A hypothesis's values in the units on show. A kernel stores lengths as shares of the input's range, and heights as
quarters of the output's."""

from dataclasses import dataclass, replace

import numpy as np

from amsel._util import checks
from amsel.simulation.axes import Axes
from amsel.simulation.kernel_types import Parameter
from amsel.simulation.settings import PARAMETERS, Settings


@dataclass(frozen=True)
class Unit:
    """A stored value times `factor` is the value on show. Both ways round, so that a value comes back as typed."""

    factor: float = 1.0
    name: str = ""

    def shown(self, stored: float) -> float:
        return stored if self.factor == 1 else float(f"{stored * self.factor:.10g}")

    def stored(self, shown: float, entry: Parameter) -> float:
        """Refuses a value beyond the entry's limits, and names them in this unit."""
        if self.factor == 1:
            return shown
        field = self.applied_to(entry)
        stored = checks.within(shown, field.title, field.low, field.high) / self.factor
        return min(max(float(f"{stored:.13g}"), entry.low), entry.high)  # a limit on show is rounded

    def applied_to(self, entry: Parameter) -> Parameter:
        """The title, limits and step of a field in this unit."""
        return replace(
            entry,
            title=f"{entry.title} in {self.name}" if self.name else entry.title,
            low=self.shown(entry.low),
            high=self.shown(entry.high),
            step=float(f"{entry.step * self.factor:.1g}"),
        )


def of(parameter: str, settings: Settings, axes: Axes) -> Unit:
    # A periodic kernel's length scale is relative to its period, and has no unit.
    if parameter == "period" or (parameter == "length_scale" and settings.kernel != "periodic"):
        x = axes.x
        return Unit(float(np.log10(x.high / x.low)), "decades") if x.log else Unit(x.high - x.low, x.unit)
    # Without a noise, this is a hypothesis of labels or the second of two kernels.
    if parameter in ("amplitude", "noise") and settings.noise is not None:
        return Unit(1.0, axes.y.unit) if settings.formula else of_output(axes, labels=False)
    return Unit()


def of_output(axes: Axes, labels: bool) -> Unit:
    return Unit() if labels else Unit(axes.y_scale(labels)[1], axes.y.unit)


def with_value(settings: Settings, parameter: str, shown: float, axes: Axes) -> Settings:
    return settings.but(**{parameter: of(parameter, settings, axes).stored(shown, PARAMETERS[parameter])})
