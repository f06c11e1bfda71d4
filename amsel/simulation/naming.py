"""What a hypothesis is called: first what it claims, and second its kernel and values, in the units on show.

Names are computed and not stored, so they stay true through every edit.
"""

from collections.abc import Sequence

from amsel._util import words
from amsel.families.family import TITLES
from amsel.simulation import units
from amsel.simulation.axes import Axes
from amsel.simulation.kernel_types import KERNELS
from amsel.simulation.settings import INPUTS, PARAMETERS, Settings

WIGGLY = 0.15  # a smooth curve with a length scale up to this share of the input's range turns several times
_CLAIMS = {"linear": "straight", "periodic": "repeating", "exponential": "rough", "matern-32": "bumpy"}


def names(hypotheses: Sequence[Settings], axes: Axes, families: bool = False) -> list[str]:
    """Those that claim the same are told apart by what differs."""
    same_kernel = len({_kernel_claim(each) for each in hypotheses}) == 1
    claims = [each.name or _claim(each, families, same_kernel) for each in hypotheses]
    named = []
    for each, claim in zip(hypotheses, claims, strict=True):
        namesakes = [other for other, its in zip(hypotheses, claims, strict=True) if its == claim]
        shared = set.intersection(*(set(_parts(other, axes)) for other in namesakes))
        own = [] if families else [part for part in _parts(each, axes) if part not in shared]
        named.append(f"{claim} ({', '.join(own)})" if own else claim)
    return words.distinct(named)


def details(hypotheses: Sequence[Settings], axes: Axes, families: bool = False) -> list[str]:
    """Each one's kernel and values, or its formula. An amplitude or noise that all share is left out."""
    if families:
        return [f"{kernel_title(each.family_kernel)} kernel, any values" for each in hypotheses]
    kernels = [each for each in hypotheses if not each.formula]
    shared = [name for name in ("amplitude", "noise") if len({each[name] for each in kernels}) == 1]
    return [each.formula or ", ".join(_parts(each, axes, shared)) for each in hypotheses]


def kernel_title(kernel: str) -> str:
    """A family's sum of two kernels is its own title."""
    return KERNELS[kernel].title if kernel in KERNELS else kernel


def _claim(settings: Settings, family: bool, same_kernel: bool) -> str:
    if family:
        title = kernel_title(settings.family_kernel)
        return TITLES.get(title, title).partition(" (")[0]
    if settings.features is None:
        return _kernel_claim(settings)
    *others, last = (INPUTS[i] for i in settings.features)
    inputs = f"{', '.join(others)} and {last}" if others else f"{last} only"
    return inputs if same_kernel else f"{_kernel_claim(settings)} in {inputs}"


def _kernel_claim(settings: Settings) -> str:
    if settings.formula:
        return settings.formula
    if settings.second:
        first = _kernel_claim(settings.but(second=None))
        return f"{first} {settings.operation} {_kernel_claim(settings.second)}"
    if settings.kernel == "gamma-exponential" and settings["gamma"] < 2:
        return "rough"
    return _CLAIMS.get(settings.kernel, "wiggly" if settings["length_scale"] <= WIGGLY else "smooth")


def _parts(settings: Settings, axes: Axes, left_out: Sequence[str] = ()) -> list[str]:
    parts = [settings.formula or KERNELS[settings.kernel].title]
    for name in settings.parameters:
        if name not in left_out:
            unit = units.of(name, settings, axes)
            parts.append(f"{PARAMETERS[name].symbol} = {unit.shown(settings[name]):.4g} {unit.name}".strip())
    if second := settings.second:
        title, *values = _parts(second, axes, left_out=["amplitude"] if second.amplitude == 1 else [])
        parts += [f"{settings.operation} {title}", *values]
    return parts
