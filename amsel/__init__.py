"""Active model selection: which measurement best tells rival models apart?"""

from amsel import criteria
from amsel.families import Family, input_families, kernel_families
from amsel.fitness import adequacy
from amsel.hypothesis import Hypothesis
from amsel.strategies import STRATEGIES
from amsel.study import Observation, Query, Study

__all__ = [
    "STRATEGIES",
    "Family",
    "Hypothesis",
    "Observation",
    "Query",
    "Study",
    "adequacy",
    "criteria",
    "input_families",
    "kernel_families",
]
