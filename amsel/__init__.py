"""Active model selection: which measurement best tells rival models apart?

Read `study` first, then `hypothesis`, `belief`, `strategies` and `criteria`. Each name here is imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from amsel import criteria, kernels
    from amsel.candidates import Observation, Query, grid
    from amsel.comparison.notebook import compare
    from amsel.diagnostics import adequacy
    from amsel.families import Family, input_families, kernel_families
    from amsel.figures.studies import plot
    from amsel.formulas import Formula
    from amsel.hypothesis import Hypothesis
    from amsel.strategies import STRATEGIES, Situation
    from amsel.study import Study

_MODULES = {
    "candidates": ("Observation", "Query", "grid"),
    "comparison.notebook": ("compare",),
    "diagnostics": ("adequacy",),
    "families": ("Family", "input_families", "kernel_families"),
    "figures.studies": ("plot",),
    "formulas": ("Formula",),
    "hypothesis": ("Hypothesis",),
    "strategies": ("STRATEGIES", "Situation"),
    "study": ("Study",),
}

__all__ = [
    "STRATEGIES",
    "Family",
    "Formula",
    "Hypothesis",
    "Observation",
    "Query",
    "Situation",
    "Study",
    "adequacy",
    "compare",
    "criteria",
    "grid",
    "input_families",
    "kernel_families",
    "kernels",
    "plot",
]


def __getattr__(name: str) -> Any:
    if name in ("criteria", "kernels"):
        return import_module(f"amsel.{name}")
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"amsel.{module}"), name)
    raise AttributeError(f"module 'amsel' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
