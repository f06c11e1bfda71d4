from dataclasses import replace

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor

from amsel._util import documents, keyed
from amsel.simulation import narration, truths
from amsel.simulation.kernel_types import KERNELS
from amsel.simulation.pools import Pool
from amsel.simulation.run import MAX_QUERIES, rehearse
from amsel.simulation.scene import Scene
from amsel.simulation.settings import Settings
from amsel.simulation.truths import Truth
from tests.support import SAMPLES


def test_conditioned_truths_follow_the_posterior():
    problem, anchors = Scene.of().problem, np.linspace(0, 1, 41)[:, None]
    at, model = anchors[::8], problem.true_settings
    true = model.hypothesis("true")
    drawn = (truths.from_hypothesis(true, anchors, ["x"], False, seed, problem.start) for seed in range(1500))
    draws = np.array([function(at) for function, _ in drawn])
    theirs = GaussianProcessRegressor(model.covariance(), alpha=0.05**2, optimizer=None)
    mean, sd = theirs.fit([[0.4], [0.7]], [-0.4, 1.6]).predict(at, return_std=True)
    assert (np.abs(draws.mean(axis=0) - mean) < 4 * sd / np.sqrt(1500)).all()
    np.testing.assert_allclose(draws.std(axis=0), sd, rtol=0.08)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("scale", [0.005, 100.0])
def test_any_kernel_can_be_the_truth(kernel, scale):
    run = Scene.of().restarted(truth=Truth((Settings.of(kernel, scale, amplitude=100, noise=0.001),))).step()
    assert run.queries[0].y == pytest.approx(run.problem.function(run.study.x[-1:])[0], abs=0.005)


def test_noise_is_keyed_by_point_and_repeat():
    run = Scene.of()
    first, second = run.query((0.2,)).query((0.9,)).query((0.2,)), run.query((0.9,)).query((0.2,))
    assert (first.queries[0].y, first.queries[1].y) == (second.queries[1].y, second.queries[0].y)
    assert first.queries[0].y != first.queries[2].y
    noise = [keyed.unit_noise(3, [x], 0) for x in np.linspace(0, 1, 2000)]
    assert (np.mean(noise), np.std(noise)) == pytest.approx((0, 1), abs=0.07)


def test_a_named_function_is_measured_at_the_starting_points():
    study = Scene.of().restarted(truth=Truth(function="line", noise=0.001)).study
    assert study.y == pytest.approx([-0.2, 0.4], abs=0.005)


def test_only_equal_weights_entropy_gets_stuck():
    for seed in range(3):
        problem = replace(Scene.of().problem, seed=seed)
        p_true = {
            s: rehearse(problem, s, 8).study.probabilities[1] for s in ("maxce", "entropy", "entropy-equal")
        }
        assert min(p_true["maxce"], p_true["entropy"]) > 0.95 > 0.2 > p_true["entropy-equal"]


def small_table(scale=1.0, offset=0.0):
    x = np.array([1.0, 2, 2, 4, 7, 9])
    return Scene.of().on_table(Pool(("t",), "v", x[:, None] * scale + offset, np.sin(x) * scale - offset))


def test_a_table_reveals_each_row_once_in_any_unit():
    runs = [small_table(), small_table(1e-4, 300)]
    for _ in range(6):
        runs = [run.step() for run in runs]
    assert [seen.index for seen in runs[0].queries] == [seen.index for seen in runs[1].queries]
    assert sorted(seen.index for seen in runs[0].queries) == list(range(6))
    np.testing.assert_allclose(runs[0].study.probabilities, runs[1].study.probabilities, atol=1e-6)
    assert runs[0].finished
    with pytest.raises(ValueError, match="Every row"):
        runs[0].query((3.0,))
    assert small_table().query((6.2,)).queries[0].y == np.sin(7)


def test_a_run_has_a_limit():
    run = Scene.of().query((0.5,))
    with pytest.raises(ValueError, match="at most 200"):
        replace(run, queries=run.queries * MAX_QUERIES).step()


def test_the_sentence_follows_the_state():
    run = Scene.of().query((0.55,), 0.6)
    said = narration.last_query(run)
    assert said.startswith("Query 1 (typed by you) gave y = 0.6 at x = 0.55: “smooth” rose from 7.9% to ")
    assert (
        f"to {run.study.probabilities[1]:.1%}, and the entropy rose from 0.28 to {run.study.entropy:.2f}"
        in said
    )
    assert narration.verdict(run) is None
    assert narration.verdict(Scene.of().query((0.55,), -1.0)) == "“wiggly” has passed 95%, but it is wrong."


def test_version_1_link_and_file_open():
    run = documents.unpack("run", Scene, (SAMPLES / "run-v1.link").read_text().strip())
    assert [(seen.x, seen.by) for seen in run.queries] == [((0.525,), "maxce"), ((0.1,), "typed")]
    assert (run.strategy, run.alpha, run.problem.true_settings["length_scale"]) == ("mix", 0.3, 0.4)
    assert run.head(0).but(strategy="maxce").step().queries[0].y == pytest.approx(run.queries[0].y, abs=1e-4)
    run = documents.load("run", Scene, (SAMPLES / "run-v1.json").read_bytes())
    assert run.problem.shown_y(run.study.y) == pytest.approx(np.sin([7, 2]))


def test_damaged_links_never_open_as_something_else():
    run, rng = Scene.of().step(), np.random.default_rng(0)
    token = documents.pack("run", run)
    for at in rng.integers(len(token) - 2, size=200):
        for damaged in (token[:at], token[:at] + "é" + token[at:], token[:at] + "x" + token[at + 1 :]):
            try:
                assert documents.unpack("run", Scene, damaged) == run
            except ValueError as error:
                assert "damaged" in str(error)


def test_a_version_2_link_opens():
    run = documents.unpack("run", Scene, (SAMPLES / "run-v2.link").read_text().strip())
    assert (run.problem.names[0], run.problem.details[0]) == ("repeating", "periodic, ℓ = 1, p = 0.3")
    assert (run.count, run.view, run.rival, run.problem.matches) == (2, "race", "qbc", [True, False, False])
