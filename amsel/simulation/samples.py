"""Functions that a hypothesis finds plausible. Their random numbers stay the same from step to step, so they bend
toward the data and do not jump."""

from functools import partial

import numpy as np
from scipy.special import ndtr

from amsel._util import keyed
from amsel._util.checks import Array
from amsel.formulas.posterior import FormulaPosterior
from amsel.gp.variance import Correlated
from amsel.simulation.run import Run
from amsel.simulation.settings import LETTERS, Settings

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
            basis = run.memo.get("sample basis", settings, partial(_prior_basis, settings), most=len(LETTERS))
            latent = _of_process(posterior, basis, rng)
            curves.append(ndtr(latent) if run.problem.labels else latent)
    return curves


def _root(covariance: Array) -> Array:
    """The symmetric square root, which unlike Cholesky's changes little when the covariance does."""
    values, vectors = np.linalg.eigh(covariance)
    return vectors * np.sqrt(values.clip(0)) @ vectors.T


def _prior_basis(settings: Settings) -> Array:
    """The directions in which the prior varies at POINTS, as columns. A smooth kernel has few, and the posterior
    varies in no other, so its root is found within them at a fraction of the cost."""
    values, vectors = np.linalg.eigh(settings.covariance()(POINTS))
    return vectors[:, values > 1e-14 * values[-1]]


def _of_process(posterior: Correlated, basis: Array, rng: np.random.Generator) -> Array:
    noise = rng.standard_normal((COUNT, len(POINTS)))
    root = _root(basis.T @ posterior.between(POINTS, POINTS) @ basis)
    return posterior.predict(POINTS)[0] + noise @ basis @ root @ basis.T


def _of_formula(fit: FormulaPosterior, rng: np.random.Generator) -> Array:
    """The posterior's points that lie nearest to fixed places relative to its mean and spread."""
    z = fit.sample.z[fit.sample.resampled(512)]
    centred = z - z.mean(axis=0)
    places = rng.standard_normal((COUNT, z.shape[1])) @ _root(centred.T @ centred / len(z))
    nearest = ((centred - places[:, None]) ** 2).sum(axis=2).argmin(axis=1)
    return fit.model.curves(fit.model.parameters(z[nearest]), POINTS)
