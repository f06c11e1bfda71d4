import numpy as np
import pytest
from scipy.special import log_ndtr, logsumexp
from scipy.stats import multivariate_normal, norm
from sklearn.gaussian_process.kernels import RBF

from amsel import Hypothesis, Observation, Study, strategies
from amsel.criteria import classification as label_criteria
from tests.support import expectations, reference


def told(x, labels, kernels, features=None, candidates=None):
    features = features or [None] * len(kernels)
    hypotheses = [Hypothesis(f"h{i}", kernel, features=features[i]) for i, kernel in enumerate(kernels)]
    study = Study(hypotheses, x if candidates is None else candidates, task="classification")
    return study.extend(Observation(tuple(np.ravel(p)), y) for p, y in zip(x, labels, strict=True))


def test_the_belief_matches_exact_orthant_probabilities():
    for case in reference("classification"):
        kernel = case["amplitude"] ** 2 * RBF(case["length_scale"])
        study = told(case["x"], case["labels"], [kernel] * 7, case["features"])
        np.testing.assert_allclose(study.probabilities, case["probabilities"], atol=0.015)


@pytest.mark.parametrize("seed", range(4))
def test_evidence_and_prediction_match_scipys_orthants(seed):
    rng, kernel = np.random.default_rng(seed), 4 * RBF(0.3)
    x, labels = rng.random((5, 1)), rng.integers(2, size=4)
    sign = np.r_[2 * labels - 1, 1]
    covariance = (kernel(x) + np.eye(5)) * np.outer(sign, sign)
    seen, next_too = (multivariate_normal(cov=covariance[:n, :n], seed=0).cdf(np.zeros(n)) for n in (4, 5))
    study = told(x[:4], labels, [kernel])
    assert study.log_evidence[0] == pytest.approx(np.log(seen), abs=0.02)
    assert study.predict(x[4:]).average[0] == pytest.approx(next_too / seen, abs=0.01)


def test_the_latent_covariance_agrees_with_rejection_sampling():
    rng = np.random.default_rng(0)
    x = np.array([[0.1], [0.4], [0.8], [0.25], [0.6]])
    labels = [1, 0, 1]
    latent = rng.multivariate_normal(np.zeros(5), RBF(0.3)(x), 400_000)
    agrees = ((latent[:, :3] + rng.standard_normal((400_000, 3)) > 0) == labels).all(axis=1)
    (posterior,) = told(x[:3], labels, [RBF(0.3)]).posteriors
    assert posterior.between(x, x) == pytest.approx(np.cov(latent[agrees].T), abs=0.02)


@pytest.mark.parametrize("lopsided", [0, 12])
def test_criteria_match_their_definitions(lopsided):
    rng = np.random.default_rng(lopsided)
    log_weights, mean = rng.normal(size=5) + lopsided * np.eye(5)[2], 3 * rng.normal(size=(5, 8))
    sd, before = 1 + rng.random((5, 8)), (log_weights - logsumexp(log_weights))[:, None]
    for i in range(8):
        likelihood = log_ndtr(np.outer(mean[:, i] / sd[:, i], [-1, 1]))
        for name, value in expectations(
            before, likelihood, logsumexp(before + likelihood, axis=0), 1
        ).items():
            assert getattr(label_criteria, name)(before[:, 0], mean, sd)[i] == pytest.approx(value, rel=1e-6)


@pytest.mark.parametrize("amplitude", [0.01, 3, 100])
@pytest.mark.parametrize(
    ("x", "labels"),
    [([], []), (np.linspace(0, 1, 30), [1] * 30), ([0.5] * 50, [0, 1] * 25), ([0.5] * 50, [0] * 50)],
    ids=["none", "one class", "contradictory", "repeated"],
)
def test_every_strategy_in_ordinary_cases(x, labels, amplitude):
    study = told(x, labels, [amplitude**2 * RBF(s) for s in (0.1, 0.5)], candidates=np.linspace(0, 1, 11))
    assert study.probabilities.sum() == pytest.approx(1)
    assert np.sign(round(study.predict([0.5]).average[0] - 0.5, 4)) == np.sign(2 * sum(labels) - len(labels))
    for name in strategies.usable(labels=True):
        scores = study.scores(name)
        assert np.isfinite(scores).all()
        assert scores[study.ask(name).index] == pytest.approx(scores.max())


def test_contradictory_labels_at_one_point_have_the_evidence_of_a_1d_integral():
    f = np.linspace(-15, 15, 20001)
    exact = np.trapezoid(norm.pdf(f, scale=3) * norm.cdf(f) ** 7 * norm.cdf(-f) ** 3, f)
    assert told([0.5] * 10, [1] * 7 + [0] * 3, [9 * RBF(1)]).log_evidence[0] == pytest.approx(
        np.log(exact), abs=0.02
    )


def test_a_reloaded_study_is_the_same_to_the_last_digit():
    study = told([0.2], [1], [9 * RBF(0.1), 9 * RBF(0.5)], candidates=np.linspace(0, 1, 21)).skip([3])
    for label in (0, 1, 1, 0):
        study = study.tell(study.ask(), label)
    loaded = Study.from_json(study.to_json())
    assert loaded == study
    assert (loaded.scores() == study.scores()).all()
    assert loaded.scores()[3] == -np.inf
    with pytest.raises(ValueError, match="Tell 0 or 1"):
        study.tell(0.5, -1)
