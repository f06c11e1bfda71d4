"""Functions that a hypothesis finds plausible. Their random numbers stay the same from step to step, so they bend
toward the data and do not jump."""

import numpy as np
from scipy.special import ndtr

from amsel._util import keyed
from amsel._util.checks import Array
from amsel.formulas.fits import Fit
from amsel.gp.variance import Correlated
from amsel.simulation.run import Run

COUNT = 3  # of each hypothesis
POINTS = np.linspace(0, 1, 101)[:, None]


def samples(run: Run) -> list[Array]:
    """For each hypothesis, COUNT curves at POINTS, in the study's units. For labels they are the chance of class 1."""
    curves = []
    for settings, posterior in zip(run.problem.hypotheses, run.study.posteriors, strict=True):
        rng = np.random.default_rng([run.seed, settings.slot, keyed.SAMPLES])
        if isinstance(posterior, Fit):
            curves.append(_of_formula(posterior, rng))
        else:
            assert isinstance(posterior, Correlated)
            latent = _of_process(posterior, rng)
            curves.append(ndtr(latent) if run.problem.labels else latent)
    return curves


def _root(covariance: Array) -> Array:
    """The symmetric square root, which unlike Cholesky's changes little when the covariance does."""
    values, vectors = np.linalg.eigh(covariance)
    return vectors * np.sqrt(values.clip(0)) @ vectors.T


def _of_process(posterior: Correlated, rng: np.random.Generator) -> Array:
    noise = rng.standard_normal((COUNT, len(POINTS)))
    return posterior.predict(POINTS)[0] + noise @ _root(posterior.between(POINTS, POINTS))


def _of_formula(fit: Fit, rng: np.random.Generator) -> Array:
    """The posterior's points that lie nearest to fixed places relative to its mean and spread."""
    z = fit.sample.z[fit.sample.resampled(512)]
    centred = z - z.mean(axis=0)
    places = rng.standard_normal((COUNT, z.shape[1])) @ _root(centred.T @ centred / len(z))
    nearest = ((centred - places[:, None]) ** 2).sum(axis=2).argmin(axis=1)
    return fit.model.curves(fit.model.parameters(z[nearest]), POINTS)
