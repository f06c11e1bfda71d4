import json
import subprocess
import sys
from itertools import islice
from unittest.mock import Mock

import cma
import numpy as np
import pytest
from scipy.optimize import rosen

from amsel._util import documents
from amsel.figures import generations
from amsel.lecture.optimize import evolution, functions, strategy
from amsel.lecture.optimize.evolution import CRITERIA, METHODS, Evolving
from tests.support import ROOT, after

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
    assert np.diff([0, *(record.spent for record in run.steps)]).tolist() == [6, 0, 0, 6, 0, 0, 6]


def test_the_ellipse_is_that_of_the_offspring():
    last = after(Evolving(extended=200), 12).last
    whitened = np.linalg.solve(np.linalg.cholesky(last.covariance), (last.points - last.mean).T)
    np.testing.assert_allclose(whitened @ whitened.T / 200, np.eye(2), atol=0.25)


def test_a_link_replays_exactly_in_a_fresh_process():
    run = after(Evolving(method="lq-cma"), 8)
    script = (
        "import sys; from amsel._util import documents; from amsel.lecture.optimize.evolution import Evolving;"
        "print(documents.pack('evolution', documents.unpack('evolution', Evolving, sys.argv[1]).after(5)))"
    )
    command = [sys.executable, "-c", script, documents.pack("evolution", run.head(3))]
    link = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.strip()
    assert documents.unpack("evolution", Evolving, link) == run


@pytest.fixture
def replace_cma(monkeypatch):
    def replace(search):
        monkeypatch.setattr(cma, "CMAEvolutionStrategy", search)
        evolution._replay.cache_clear()

    yield replace
    evolution._replay.cache_clear()


def shown(run):
    heads = map(run.head, range(run.count + 1))
    views = [
        (head.story, generations.landscapes(head), head.history(), head.rival_history()) for head in heads
    ]
    return json.dumps(views, default=np.ndarray.tolist)


@pytest.mark.parametrize("method", METHODS)
def test_a_link_shows_every_step_without_cma(method, replace_cma):
    run = after(Evolving(method=method), 5)
    expected, broken = shown(run), Mock(side_effect=RuntimeError)
    replace_cma(broken)
    opened = documents.unpack("evolution", Evolving, documents.pack("evolution", run))
    opened.check()
    assert shown(opened) == expected and not broken.called
    assert "Press Reset" in opened.finished


def test_a_run_does_not_go_on_under_a_cma_that_samples_differently(replace_cma):
    link, search = documents.pack("evolution", after(Evolving(method="cma"), 4)), cma.CMAEvolutionStrategy
    replace_cma(lambda mean, sigma, options: search(mean, 1.1 * sigma, options))
    opened = documents.unpack("evolution", Evolving, link)
    with pytest.raises(ValueError, match="does not reproduce"):
        opened.step()
    assert opened.restarted().after(4).count == 4


@pytest.mark.parametrize("method", METHODS)
def test_the_records_give_back_the_generations(method):
    run = after(Evolving(method=method), 10)
    live = strategy.generations(functions.rosenbrock, 2, method, SETTINGS, 0)
    for number, theirs in enumerate(islice(live, run.count), 1):
        ours = run.head(number).last
        assert ours.points == pytest.approx(theirs.points, abs=1e-3 * np.ptp(theirs.points))
        assert ours.covariance == pytest.approx(theirs.covariance, rel=1e-5)
        for mask in ("kept", "evaluated", "parents"):
            assert (getattr(ours, mask) == getattr(theirs, mask)).all()
        if theirs.surrogate:
            assert np.sort(ours.surrogate.y) == pytest.approx(np.sort(theirs.surrogate.y), rel=0.02)


@pytest.mark.parametrize("count", [3, 6, 20])
def test_the_stored_model_is_the_librarys(count):
    model, x = cma.fitness_models.LQModel(), np.random.default_rng(0).normal(size=(count + 5, 2))
    for point, value in zip(x[:count], functions.rosenbrock(x[:count]), strict=True):
        model.add_data_row(point, value)
    assert strategy._snapshot(model)(x) == pytest.approx([model.eval(point) for point in x])


def test_the_rival_is_plain_cma_with_as_many_evaluations():
    run = after(Evolving(method="lq-cma"), 9)
    spent, rows = run.rival_history()
    plain_spent, plain_rows = after(Evolving(method="cma"), len(spent) - 1).history()
    assert (spent, rows[1:]) == (plain_spent, plain_rows[1:])
    assert spent[-2] < run.spent <= spent[-1]


def test_version_1_opens_as_the_same_generations():
    content = {"method": "generation-control", "modelled": 2, "steps": [6, 6, 6, 12]}
    text = json.dumps({"format": "amsel-evolution", "version": 1, "content": content})
    assert documents.load("evolution", Evolving, text) == after(
        Evolving(method=content["method"], modelled=2), 4
    )


@pytest.mark.parametrize("damage", [{"roles": "x"}, {"offspring": ""}, {"factor": [0, 0, 0]}, {"spent": -1}])
def test_a_damaged_generation_is_refused(damage):
    document = json.loads(documents.dump("evolution", Evolving().step()))
    document["content"]["steps"][0] |= damage
    with pytest.raises(ValueError, match="damaged"):
        documents.load("evolution", Evolving, json.dumps(document))


@pytest.mark.parametrize("example", ["sphere", "rosenbrock"])
def test_generation_control_needs_under_half_of_the_evaluations(example):
    ours, plain = (
        np.median([evolution.trial((example, 2, SETTINGS), method, seed)["evaluations"] for seed in range(9)])
        for method in ("generation-control", "cma")
    )
    assert ours < plain / 2


def test_the_story_gives_the_best_value_itself_however_small():
    run = Evolving("sphere", "lq-cma").after(10)
    assert run.steps[-1].best < 1e-13
    assert f"the best value is {run.steps[-1].best:.3g}." in run.story


def test_plain_cma_es_promises_no_surrogate():
    assert "surrogate" not in Evolving(method="cma").story
