"""The lecture's pages, by the name of their page and link."""

from amsel.classic.design import Designing
from amsel.classic.disagreement import Disagreeing
from amsel.classic.uncertainty import Sampling
from amsel.optimize.bayesian import Optimising
from amsel.optimize.evolution import Evolving

LESSONS = {
    "uncertainty": Sampling,
    "disagreement": Disagreeing,
    "design": Designing,
    "bayesian": Optimising,
    "evolution": Evolving,
}
