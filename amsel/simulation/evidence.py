"""Occam's razor: each hypothesis's log evidence as its fit less its complexity."""

from amsel._util.checks import Array
from amsel.simulation.run import Run


def parts(run: Run) -> tuple[Array, Array]:
    """The fits and the complexities in nats, each of shape (M,). A fit is of densities in the units on show."""
    study = run.study
    return study.fits - run.scaled.log_jacobian(study.y).sum(), study.complexities
