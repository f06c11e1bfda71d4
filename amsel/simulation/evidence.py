"""Occam's razor: each hypothesis's log evidence as its fit less its complexity."""

import numpy as np

from amsel._util.checks import Array
from amsel.simulation.run import Run


def parts(run: Run) -> tuple[Array, Array]:
    """The fits and the complexities in nats, each of shape (M,). A fit is of densities in the units on show."""
    study, problem = run.study, run.scaled
    log_jacobian = len(study.y) * np.log(problem.y_scale[1])
    if problem.scaling.target.is_log:
        log_jacobian += np.log(problem.shown_y(study.y)).sum()
    return study.fits - log_jacobian, study.complexities
