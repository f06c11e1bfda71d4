import numpy as np
import pytest
from scipy.stats import t

from amsel.measurements.screening import Option, log_density_as_slips, screen

X = np.linspace(0, 1, 60)
Y = 5 + np.sin(5 * X) + 0.2 * np.random.default_rng(0).standard_normal(60)


def test_the_noise_is_found():
    noise = Y - 5 - np.sin(5 * X)
    assert screen([[Option(X)]], [Option(Y)], Y, []).noise == pytest.approx(noise.std(), rel=0.1)


def test_a_slip_is_found_with_its_size():
    y = Y.copy()
    y[20] += 30
    found = screen([[Option(X)]], [Option(y)], y, [])
    assert found.slip_chances[20] > 0.99
    assert found.misses[20] == pytest.approx(30 / np.delete(y, 20).std(ddof=1), rel=0.02)


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_slips_on_a_log_scale_do_not_depend_on_the_unit(unit):
    y = Y[::5].copy()
    y[4] *= 1.4
    plain, scaled = (
        screen([[Option(X[::5])]], [Option(np.log(each), is_log=True)], each, []) for each in (y, unit * y)
    )
    assert scaled.slip_chances == pytest.approx(plain.slip_chances)


def test_a_slip_is_cauchy_about_the_others_at_twice_their_sd():
    """With one degree of freedom, Student's t is Cauchy. The other values have median 3 and sd 2."""
    y = np.array([1.0, 1, 3, 5, 5, 40])
    assert np.exp(log_density_as_slips(y)[-1]) == pytest.approx(t.pdf(40, 1, 3, 4) / 199)
