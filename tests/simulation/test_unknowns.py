from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from amsel import criteria
from amsel.simulation import unknowns
from amsel.simulation.presets import PRESETS
from amsel.simulation.run import Run

GRIDS = [name for name, preset in PRESETS.items() if preset.problem.unknown]


def stepped(preset, seed, queries):
    run = Run(replace(PRESETS[preset].problem, seed=seed))
    for _ in range(queries):
        run = run.step()
        yield run


def log_shares(run):
    unknown = run.problem.unknown
    masses = unknowns.marginals(unknown, run.study.probabilities)
    return [each.share(each.mean(mass)) for each, mass in zip(unknown, masses, strict=True)]


@pytest.mark.parametrize("preset", GRIDS)
@pytest.mark.parametrize("seed", range(2))
def test_doubling_the_grid_barely_moves_the_mean(preset, seed, monkeypatch):
    monkeypatch.setattr("amsel.simulation.unknowns.MOST_CELLS", 1600)
    problem = replace(PRESETS[preset].problem, seed=seed)
    finer = replace(problem, unknown=tuple(replace(each, cells=2 * each.cells) for each in problem.unknown))
    for run in list(stepped(preset, seed, 16))[3::4]:
        np.testing.assert_allclose(log_shares(Run(finer, queries=run.queries)), log_shares(run), atol=0.01)


@pytest.mark.parametrize("preset", GRIDS)
def test_the_coarse_integral_is_within_a_hundredth_of_the_maximum(preset):
    for run in list(stepped(preset, 3, 12))[::2]:
        forecast = run.study.predict()
        for name, exact in [("entropy", criteria.information_gain), ("maxce", criteria.maxce)]:
            coarse = run.study.scores(name)
            some = [coarse.argmax(), *range(0, 201, 25)]
            wanted = exact(forecast.log_weights, forecast.mean[:, some], forecast.sd[:, some])
            assert np.abs(coarse[some] - wanted).max() <= 0.01 * wanted.max()


@pytest.mark.parametrize("name", ["entropy_equal", "maxce_equal"])
def test_so_are_the_equal_weights_variants(name):
    forecast = list(stepped("length-scale", 1, 5))[-1].study.predict(np.linspace(0, 1, 15))
    exact, coarse = (
        getattr(criteria, name)(forecast.log_weights, forecast.mean, forecast.sd, c) for c in (False, True)
    )
    assert np.abs(coarse - exact).max() <= 0.01 * np.abs(exact).max()


@pytest.mark.parametrize("preset", GRIDS)
def test_90_percent_intervals_cover_the_truth(preset):
    """The design is fixed, so that each of the 200 runs costs one fit."""
    base, covered = PRESETS[preset].problem, []
    x = np.r_[np.linspace(0, 1, 9), 0.03, 0.53, 0.53]
    for seed in range(200):
        rng, true = np.random.default_rng(seed), replace(base, seed=seed).true_settings
        y = np.linalg.cholesky(
            true.covariance()(x[:, None]) + true.noise**2 * np.eye(12)
        ) @ rng.standard_normal(12)
        study = base.study
        for point, value in zip(x, y, strict=True):
            study = study.tell(point, value)
        pairs = zip(base.unknown, unknowns.marginals(base.unknown, study.probabilities), strict=True)
        covered.append([u.interval(mass)[0] < true[u.name] < u.interval(mass)[1] for u, mass in pairs])
    assert all(binomtest(count, 200, 0.9).pvalue > 0.005 for count in np.sum(covered, axis=0))


def test_they_do_so_under_maxce_too():
    covered = 0
    for seed in range(200):
        problem = replace(PRESETS["length-scale"].problem, seed=seed)
        run = Run(replace(problem, unknown=(replace(problem.unknown[0], cells=16),)))
        for _ in range(4):
            run = run.step()
        low, high = run.problem.unknown[0].interval(run.study.probabilities)
        covered += low < problem.true_settings["length_scale"] < high
    assert binomtest(covered, 200, 0.9).pvalue > 0.005
