from itertools import islice

import cma
import numpy as np
import pytest
from scipy.optimize import rosen

from amsel.lecture.optimize import evolution, functions, strategy
from amsel.lecture.optimize.evolution import CRITERIA, METHODS, Evolving
from tests.support import after

SETTINGS = Evolving().settings


def test_the_landscapes_match_the_libraries():
    x = np.random.default_rng(0).normal(size=(4, 5))
    for ours, theirs in [
        (functions.rosenbrock, rosen),
        (functions.ellipsoid, cma.ff.elli),
        (functions.sphere, cma.ff.sphere),
    ]:
        assert ours(x) == pytest.approx([theirs(point) for point in x])


@pytest.mark.parametrize("method", METHODS)
def test_every_call_is_counted_and_no_global_randomness_is_used(method, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    calls = []

    def counted(points):
        calls.extend(functions.rosenbrock(points))
        return functions.rosenbrock(points)

    first, again = (
        list(islice(strategy.generations(f, 2, method, SETTINGS, 3), 12))
        for f in (counted, functions.rosenbrock)
    )
    assert first[-1].values.tolist() == again[-1].values.tolist() == calls
    assert sum(generation.evaluated.sum() for generation in first) == len(calls)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("criterion", CRITERIA)
def test_preselection_keeps_lambda_of_the_drawn_and_mu_of_those(criterion):
    last = after(Evolving("sphere", parents=2, offspring=5, extended=40, criterion=criterion), 6).last
    assert [len(last.points), last.evaluated.sum(), last.parents.sum()] == [40, 5, 2]
    true = functions.sphere(last.points)
    assert true[last.evaluated].mean() < true[~last.evaluated].mean()
    assert sorted(true[last.parents]) == sorted(true[last.evaluated])[:2]


def test_generation_control_evaluates_whole_generations():
    run = after(Evolving(method="generation-control", modelled=2), 7)
    assert np.diff([0, *run.steps]).tolist() == [6, 0, 0, 6, 0, 0, 6]


def test_the_ellipse_is_that_of_the_offspring():
    last = after(Evolving(extended=200), 12).last
    whitened = np.linalg.solve(np.linalg.cholesky(last.covariance), (last.points - last.mean).T)
    np.testing.assert_allclose(whitened @ whitened.T / 200, np.eye(2), atol=0.25)


def test_a_link_replays_exactly_in_a_fresh_process():
    run = after(Evolving(method="lq-cma"), 8)
    points = run.last.points
    evolution._replay.cache_clear()
    assert (run.head(3).step().head(8) == run.head(4), (run.last.points == points).all()) == (True, True)


@pytest.mark.parametrize("example", ["sphere", "rosenbrock"])
def test_generation_control_needs_under_half_of_the_evaluations(example):
    ours, plain = (
        np.median([evolution.trial((example, 2, SETTINGS), method, seed)["evaluations"] for seed in range(9)])
        for method in ("generation-control", "cma")
    )
    assert ours < plain / 2
