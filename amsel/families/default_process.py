"""What every family predicts while the observations are too few to favour one: a fixed Gaussian process."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.gaussian_process.kernels import Matern

from amsel._util.checks import Array
from amsel.gp import classification, regression
from amsel.gp.covariance import Covariance

LENGTH_SCALE = 0.3  # as a share of the diagonal of the inputs' ranges
LATENT_AMPLITUDE = 3.0  # for labels
RELATIVE_NOISE = 0.1  # the noise's sd over the amplitude


@dataclass(frozen=True, eq=False)
class DefaultProcess:
    """The observations do not count yet, so there is no evidence, no fit and no complexity."""

    posterior: regression.Regression | classification.Classification
    scaler: Callable[[Array], Array]
    level: float = 0.0
    log_evidence: float = 0.0
    expected_log_likelihood: float = 0.0
    period: float | None = None

    @classmethod
    def of(cls, scaler: Callable[[Array], Array], x: Array, y: Array, labels: bool) -> "DefaultProcess":
        kernel = Matern(LENGTH_SCALE * np.sqrt(x.shape[1]), nu=2.5)
        if labels:
            covariance = Covariance(LATENT_AMPLITUDE**2 * kernel, None, x[:0])
            return cls(classification.condition(covariance, scaler(x), y), scaler)
        level = float(y.mean()) if len(y) else 0.0
        amplitude = float(np.ptp(y) or abs(y[0]) or 1) if len(y) else 1.0  # the first that is not 0
        covariance = Covariance(amplitude**2 * kernel, None, x[:0])
        posterior = regression.condition(covariance, RELATIVE_NOISE * amplitude, scaler(x), y - level)
        return cls(posterior, scaler, level)

    def predict(self, points: Array) -> tuple[Array, Array, Array]:
        mean, variance, noise_variance = self.posterior.predict(self.scaler(points))
        return self.level + mean, variance, noise_variance

    def between(self, a: Array, b: Array) -> Array:
        return self.posterior.between(self.scaler(a), self.scaler(b))
