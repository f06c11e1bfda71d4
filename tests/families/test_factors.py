import numpy as np
import pytest
from sklearn.gaussian_process.kernels import RBF

from amsel import Family, Study, input_families, kernel_families
from amsel.families import members
from tests.families.test_families import told


def dosed(effect, rows=24):
    rng = np.random.default_rng(0)
    x = np.c_[rng.random(rows), np.arange(rows) % 4]
    return x, x[:, 0] + effect * (x[:, 1] == 1) + 0.1 * rng.standard_normal(rows)


@pytest.mark.parametrize("rows", [2, 24])
@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize("families", [kernel_families(2, [1]), input_families("ab", factors=[1])])
def test_renumbering_the_levels_changes_nothing(families, task, rows):
    x, y = dosed(1)
    y = (y > 0.7) * 1.0 if task == "classification" else y
    other = np.c_[x[:, 0], np.array([2, 0, 3, 1])[x[:, 1].astype(int)]]
    one, two = (told(families, each[:rows], y[:rows], each, task=task) for each in (x, other))
    np.testing.assert_allclose(one.probabilities, two.probabilities, atol=1e-6)
    np.testing.assert_allclose(one.posteriors[-1].predict(x), two.posteriors[-1].predict(other), atol=1e-6)
    assert Study.from_json(one.to_json()) == one


def test_a_factor_is_a_distance_of_one_between_levels():
    x, _ = dosed(0)
    differs = x[:5, [1]] != x[2:, 1]
    ours = members.Stationary("squared-exponential", np.array([2.0, 3.0]), (1,)).between(x[:5], x[2:])
    np.testing.assert_allclose(ours, RBF(0.5)(x[:5, :1], x[2:, :1]) * np.exp(-4.5 * differs))
    np.testing.assert_allclose(members.linear([1], (1,)).between(x[:5], x[2:]), 6 * ~differs)


def test_a_factor_matters_or_not_as_a_whole():
    real, idle = (told(input_families("ab", factors=[1]), *dosed(effect)) for effect in (1, 0))
    assert (real.input_probabilities[1] > 0.99, idle.input_probabilities[1] < 0.5) == (True, True)


def test_a_factor_has_no_period():
    assert len(kernel_families(1, factors=[0], sums=True)) == 4
    with pytest.raises(ValueError, match="has a factor as its input"):
        Study([Family("f", "periodic", factors=[0])], [0, 1, 2])


def test_titles():
    assert kernel_families(1)[3].title == "rough (exponential kernel)"
    assert all(each.name != each.title and len(each.title) <= 40 for each in kernel_families(1, sums=True))
    assert [each.title for each in input_families(["Matérn 5/2"])] == ["(none)", "Matérn 5/2"]


def test_the_linear_kernel_has_unit_variance_on_uniform_inputs():
    x = np.random.default_rng(0).random((20_000, 3))
    assert members.linear([0, 1, 2]).diagonal(x).mean() == pytest.approx(1, abs=0.02)


def test_inputs_not_in_question_count_together_as_one():
    rng = np.random.default_rng(0)
    x = rng.random((12, 2))
    y = np.sin(4 * x[:, 1]) + 0.1 * rng.standard_normal(12)
    once = told(input_families("ab", asked=[0]), x, y)
    thrice = told(input_families("abcd", asked=[0]), x[:, [0, 1, 1, 1]], y)
    assert thrice.log_evidence == pytest.approx(once.log_evidence)
