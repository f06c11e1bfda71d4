import numpy as np
import pytest
from scipy.stats import entropy, norm

from amsel import criteria
from amsel.criteria import classification


def test_nearly_equal_predictions_give_half_the_variance_of_their_means():
    """The capacity of a Gaussian channel with unit noise tends to that as the signal vanishes."""
    arguments = np.log([0.3, 0.7]), [[0], [1e-6]], [[1], [1]]
    for criterion in (criteria.information_gain, criteria.maxce):
        assert 1e12 * criterion(*arguments) == pytest.approx([0.3 * 0.7 / 2])


def test_mix_for_labels_follows_bayes_rule():
    weights, mean = np.array([0.9, 0.1]), np.array([-1.0, 2.0])
    joint = weights * norm.cdf([-mean, mean])
    chances = joint.sum(axis=1)
    divergence = chances @ [entropy(weights, after) for after in joint]
    mixed = classification.mix(np.log(weights), mean[:, None], np.ones((2, 1)), 0.3)
    assert mixed == pytest.approx([0.3 * divergence + 0.7 * entropy(chances)])
