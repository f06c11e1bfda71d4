"""Active model selection: which measurement best tells rival models apart?

To read the code beside the paper (Kulick, Lieck and Toussaint 2014), take these in order:

    study.py                  ask and tell; `Study.ask` is one query, from forecast to pick
    hypothesis.py             what a hypothesis must offer, and the paper's kind: a Gaussian process
    belief.py                 Bayes' rule over the hypotheses, and their averaged prediction (Eq. 16)
    gp/regression.py          a Gaussian process's evidence and predictions
    strategies.py             the strategies by name
    criteria/regression.py    Eq. 12 (`information_gain`, the strategy "entropy"), Eq. 14 (`maxce`) and Eq. 15 (`mix`)
    criteria/chain_rule.py    the one integral that those need
    pruning.py                how `ask` skips that integral at candidates that cannot win

Each name here is imported on first use.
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
