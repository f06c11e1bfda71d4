"""The lecture's pages, by the name of their page and link."""

from amsel.classic.design import Designing
from amsel.classic.disagreement import Disagreeing
from amsel.classic.uncertainty import Sampling

LESSONS = {"uncertainty": Sampling, "disagreement": Disagreeing, "design": Designing}
