"""Sample curves from each hypothesis's posterior. Their random numbers stay the same from step to step, so the
curves move toward the data and do not jump."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import ndtr

from amsel._util import keyed
from amsel._util.checks import Array
from amsel.formulas.posterior import CURVES, FormulaPosterior
from amsel.gp import draws
from amsel.gp.variance import Correlated
from amsel.simulation.run import Run

COUNT = 3  # of each hypothesis
POINTS = np.linspace(0, 1, 101)[:, None]


def samples(run: Run) -> list[Array]:
    """For each hypothesis, COUNT curves at POINTS, in the study's units. For labels they are the chance of class 1."""
    curves = []
    for settings, posterior in zip(run.problem.hypotheses, run.study.posteriors, strict=True):
        rng = np.random.default_rng([run.seed, settings.slot, keyed.SAMPLES])
        if isinstance(posterior, FormulaPosterior):
            curves.append(_of_formula(posterior, rng))
        else:
            assert isinstance(posterior, Correlated)
            latent = draws.at_points(posterior, POINTS, COUNT, rng)
            curves.append(ndtr(latent) if run.problem.labels else latent)
    return curves


def _of_formula(posterior: FormulaPosterior, rng: np.random.Generator) -> Array:
    """Draw from a normal with the posterior's mean and covariance, and take the nearest of the posterior's points."""
    z = posterior.sample.draws(CURVES)
    centred = z - z.mean(axis=0)
    targets = draws.centred_normal(centred.T @ centred / len(z), COUNT, rng)
    nearest = cdist(targets, centred).argmin(axis=1)
    return posterior.formula.curves(posterior.formula.parameters(z[nearest]), POINTS)
