"""The lecture's pages, by the name of their page and link."""

from amsel.lecture.classic.design import Designing
from amsel.lecture.classic.disagreement import Disagreeing
from amsel.lecture.classic.uncertainty import Sampling
from amsel.lecture.optimize.bayesian import Optimising
from amsel.lecture.optimize.evolution import Evolving

LESSONS = {
    "uncertainty": Sampling,
    "disagreement": Disagreeing,
    "design": Designing,
    "bayesian": Optimising,
    "evolution": Evolving,
}
