"""Active model selection: which measurement best tells rival models apart?"""

from amsel import criteria
from amsel.hypothesis import Hypothesis
from amsel.strategies import STRATEGIES
from amsel.study import Observation, Query, Study

__all__ = ["STRATEGIES", "Hypothesis", "Observation", "Query", "Study", "criteria"]
