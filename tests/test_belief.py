"""The belief and the averaged prediction, against SciPy, scikit-learn and simulation."""

import numpy as np
import pytest
from scipy.stats import bernoulli, entropy, norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from amsel import Hypothesis, Study
from amsel._util.keyed import unit_noise
from amsel.belief import Forecast
from tests.support import misleading_start


def test_with_no_data_the_belief_is_the_prior():
    uses = {"first": [0], "second": [1], "both": [0, 1]}
    hypotheses = [Hypothesis(name, RBF(), 0.1, columns, prior=len(columns)) for name, columns in uses.items()]
    study = Study(hypotheses, np.eye(3))
    assert study.summary()["prior"].tolist() == pytest.approx([0.25, 0.25, 0.5])
    assert study.probabilities == pytest.approx([0.25, 0.25, 0.5])
    assert study.entropy == pytest.approx(entropy([1, 1, 2]))
    assert study.input_probabilities == pytest.approx([0.75, 0.75, 0])


def test_the_two_sds_of_a_forecast_differ_by_the_noise():
    study = misleading_start()
    model = GaussianProcessRegressor(RBF(0.1), alpha=0.05**2, optimizer=None).fit(study.x, study.y)
    _, function_sd = model.predict(study.candidates, return_std=True)
    assert study.predict().function_sd[0] == pytest.approx(function_sd)
    assert study.predict().sd[0] == pytest.approx(np.hypot(function_sd, 0.05))


def test_the_interval_holds_the_central_95_percent_of_the_mixture():
    weights, mean, sd = np.array([0.9, 0.1]), np.array([[0.0], [3]]), np.array([[0.3], [1]])
    ends = np.ravel(Forecast(np.log(weights), mean, sd, sd).interval())
    assert weights @ norm.cdf(ends, mean, sd) == pytest.approx([0.025, 0.975], abs=0.001)


def test_a_forecast_of_labels_matches_simulated_signs():
    rng = np.random.default_rng(0)
    mean, sd = np.array([[1.0], [-2]]), np.array([[2.0], [1.5]])
    which = rng.choice(2, 100_000, p=[0.7, 0.3])
    share = (rng.normal(mean[which], sd[which]) > 0).mean()
    forecast = Forecast(np.log([0.7, 0.3]), mean, sd, sd, labels=True)
    assert forecast.average == pytest.approx([share], abs=0.005)
    assert forecast.average_sd == pytest.approx([bernoulli.std(share)], abs=0.005)


def test_repeats_at_one_point_get_independent_noise():
    noise = [unit_noise(0, [0.5], repeat) for repeat in range(400)]
    assert (np.mean(noise), np.std(noise)) == pytest.approx((0, 1), abs=0.15)


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e200])
def test_a_prediction_that_cannot_be_scored_is_refused(value):
    class Wild:
        name, prior, log_evidence = "wild", 1.0, 0.0

        def condition(self, x, y):
            return self

        def predict(self, points):
            return value, 1.0, 1.0

    with pytest.raises(ValueError, match="NaN, a huge value"):
        Study([Wild(), Hypothesis("tame", RBF(), 0.1)], [0, 1]).ask()
