"""The lessons' learners: scikit-learn's classifier and networks, and the core's Gaussian process."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPRegressor

from amsel._util.checks import Array, Indices
from amsel._util.lattices import lattice
from amsel.hypothesis import Hypothesis
from amsel.lecture.classic.data_sets import DataSet

Classifier = Callable[[Array], Array]  # (N, D) → (N, classes)

NETWORKS = 5
_CENTRES = lattice(7, 2)  # of the radial basis functions
_WIDTH = 0.14
_TAKES_ALPHA = "alpha" in LogisticRegression().get_params()


def logistic_regression(inverse_penalty: float, **options: Any) -> LogisticRegression:
    """A model with an L2 penalty, which scikit-learn takes as `alpha` from 1.10 and as its inverse `C` before."""
    if _TAKES_ALPHA:
        return LogisticRegression(alpha=1 / inverse_penalty, **options)
    return LogisticRegression(C=inverse_penalty, **options)


def classifier(data_set: DataSet, x: Array, y: Indices, weights: Array | None = None) -> Classifier:
    """Logistic regression, on radial basis functions where the border is curved. A class never seen gets
    probability 0. Until two are seen nothing can be fitted, and all are equally likely."""
    count = len(data_set.classes)
    if len(set(y.tolist())) < 2:
        return lambda points: np.full((len(points), count), 1 / count)

    def features(points: Array) -> Array:
        if data_set.curved:
            return np.exp(-cdist(points, _CENTRES, "sqeuclidean") / (2 * _WIDTH**2))
        return points - 0.5

    inverse_penalty = 1e5 if x.shape[1] == 1 else 100.0
    solver = "newton-cholesky" if count == 2 else "lbfgs"
    model = logistic_regression(inverse_penalty, solver=solver, max_iter=500)
    model.fit(features(x), y, weights)

    def predict(points: Array) -> Array:
        p = np.zeros((len(points), count))
        p[:, model.classes_] = model.predict_proba(features(points))
        return p

    return predict


def gaussian_process(x: Array, y: Array, at: Array, noise: float) -> tuple[Array, Array, Array]:
    """The mean and variance at `at`, and no members' curves."""
    mean, variance, _ = Hypothesis("curve", RBF(0.12), noise).condition(x, y).predict(at)
    return mean, variance, np.empty((0, len(at)))


def networks(x: Array, y: Array, at: Array, _: float) -> tuple[Array, Array, Array]:
    """Small networks that differ in their starting weights: their mean, their variance and their curves."""
    network = MLPRegressor(
        hidden_layer_sizes=(8,), activation="tanh", solver="lbfgs", alpha=1e-3, max_iter=60
    )
    curves = np.empty((NETWORKS, len(at)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # training is cut short on purpose
        for i in range(NETWORKS):
            network.set_params(random_state=i).fit(8 * x - 4, y)  # from −4 to 4, where tanh bends
            curves[i] = network.predict(8 * at - 4)
    return curves.mean(axis=0), curves.var(axis=0, ddof=1), curves
