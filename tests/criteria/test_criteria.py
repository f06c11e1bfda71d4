import numpy as np
import pytest

from amsel import criteria
from amsel.belief import entropy, normalise
from tests.support import by_definition, misleading_start, reference

CASES = reference("criteria")


def arrays(case):
    return np.array(case["log_weights"]), np.array(case["mean"])[:, None], np.array(case["sd"])[:, None]


def assert_close(got, wanted, log_weights):
    np.testing.assert_allclose(got, wanted, rtol=1e-6, atol=1e-9 * entropy(normalise(log_weights)))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_values(case):
    log_weights, mean, sd = arrays(case)
    for name in ("information_gain", "maxce", "predictive_entropy"):
        assert_close(getattr(criteria, name)(log_weights, mean, sd), case[name], log_weights)
    assert_close(
        criteria.box_hill(log_weights, mean, sd), case["maxce"] + case["information_gain"], log_weights
    )
    equal = np.zeros_like(log_weights)
    assert_close(criteria.information_gain(equal, mean, sd), case["qbc"], equal)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_equal_weights_match_dense_quadrature(case):
    log_weights, mean, sd = arrays(case)
    wanted = by_definition(log_weights, mean[:, 0], sd[:, 0])
    for name in ("entropy_equal", "maxce_equal"):
        assert_close(getattr(criteria, name)(log_weights, mean, sd), wanted[name], log_weights)


@pytest.mark.parametrize("seed", range(60))
def test_random_mixtures_match_dense_quadrature(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(2, 8)
    log_weights = rng.normal(size=count) * rng.choice([0.5, 3, 10, 30])
    mean, sd = rng.normal(size=count) * rng.choice([0.1, 1, 3]), np.exp(rng.uniform(-4, 1, count))
    for name, wanted in by_definition(log_weights, mean, sd).items():
        assert_close(getattr(criteria, name)(log_weights, mean[:, None], sd[:, None]), wanted, log_weights)


def test_misleading_start_reference():
    wanted, study = reference("misleading_start"), misleading_start()
    np.testing.assert_allclose(study.log_evidence, wanted["log_evidence"], rtol=1e-10)
    for strategy, name in [
        ("entropy", "information_gain"),
        ("maxce", "maxce"),
        ("uncertainty", "predictive_entropy"),
    ]:
        assert_close(study.scores(strategy), wanted[name], study.log_probabilities)
    mixed = 0.3 * np.array(wanted["maxce"]) + 0.7 * np.array(wanted["predictive_entropy"])
    assert_close(study.scores("mix", alpha=0.3), mixed, study.log_probabilities)
    forecast = study.predict()
    assert_close(
        criteria.mix(study.log_evidence, forecast.mean, forecast.sd, 0.3), mixed, study.log_probabilities
    )


@pytest.mark.parametrize("name", ["maxce", "information_gain", "box_hill", "maxce_equal", "entropy_equal"])
def test_unit_offset_and_order_change_nothing(name):
    rng, criterion = np.random.default_rng(1), getattr(criteria, name)
    log_weights, mean, sd = rng.normal(size=5), rng.normal(size=(5, 600)), rng.uniform(0.05, 2, (5, 600))
    moved = criterion(log_weights[::-1] + 7, 1e3 * mean[::-1] + 50, 1e3 * sd[::-1])
    assert_close(moved, criterion(log_weights, mean, sd), log_weights)


def test_a_weight_of_zero_is_as_if_absent():
    mean, sd = np.array([[0.0], [1], [5]]), np.ones((3, 1))
    assert criteria.maxce([0, 0, -np.inf], mean, sd) == pytest.approx(
        criteria.maxce([0, 0], mean[:2], sd[:2])
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 0], [0, 1], [1, 1]), "shapes"),
        (([0], [[0], [1]], [[1], [1]]), "shapes"),
        (([0, np.nan], [[0], [1]], [[1], [1]]), "NaN"),
        (([0, 0], [[np.inf], [1]], [[1], [1]]), "infinity"),
        (([0, 0], [[0], [1]], [[1], [0]]), "not positive"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        criteria.maxce(*arguments)
