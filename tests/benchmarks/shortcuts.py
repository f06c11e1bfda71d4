"""The families' second ways to an evidence, each against the plain way."""

import time

import numpy as np
from threadpoolctl import threadpool_limits

from amsel import Study, input_families
from amsel.families import gaussian_likelihood, members, probit_likelihood
from amsel.families.kriging import Kriging
from amsel.kernels import Periodic
from tests.benchmarks.timing import report


def cpu_seconds(action, repeats=5):
    start = time.process_time()
    for _ in range(repeats):
        action()
    return (time.process_time() - start) / repeats


if __name__ == "__main__":
    threadpool_limits(1)
    rng = np.random.default_rng(0)
    x = rng.random((500, 5))
    y = np.sin(4 * x[:, 0]) + 0.3 * rng.standard_normal(len(x))
    likelihood = gaussian_likelihood.GaussianLikelihood(x, y)
    ratios, _ = likelihood.noise_prior

    matern = members.Stationary("matern-52", np.ones(5))
    ours = cpu_seconds(lambda: likelihood.log_marginal_likelihood(matern))
    plain = cpu_seconds(lambda: Kriging(*matern.eigendecomposition(x), y, ratios).log_evidence)
    report("500 numbers: tridiagonal reduction, against eigenvectors", ours, plain, "under 1")

    ours = cpu_seconds(lambda: likelihood.log_marginal_likelihood(members.periodic(0, 4, 0.6)))
    plain = cpu_seconds(
        lambda: Kriging(*np.linalg.eigh(Periodic(0.6, 0.25)(x[:, :1])), y, ratios).log_evidence
    )
    report("500 numbers: a period's Fourier series, against its Gram matrix", ours, plain, "under 1")

    def search():
        return (
            Study(input_families("abcde"), x, "classification").tell_many(x[:300], y[:300] > 0.4).log_evidence
        )

    ours = cpu_seconds(search, 1)
    probit_likelihood.WARM_START_ABOVE = len(x)
    report("300 labels: EP from warm starts, against cold ones", ours, cpu_seconds(search, 1), "under 1")
