"""`amsel.compare` and the dashboard draw one truth from one seed."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.gaussian_process.kernels import RBF

import amsel
from amsel.candidates import Query
from amsel.comparison import trials
from amsel.simulation import truths
from amsel.simulation.presets import PRESETS, lettered
from amsel.simulation.problems import SimulatedProblem
from amsel.simulation.settings import Settings
from amsel.simulation.truths import Truth

LINEAR = Settings("linear", amplitude=2.0)
SUM = Settings(amplitude=2.0, second=Settings("periodic"))
PROBLEMS = {
    name: PRESETS[name].problem
    for name in ("smooth-or-rough", "labels", "enzyme", "forgetting", "features-2d", "features-3d-labels")
}
PROBLEMS["linear or a sum"] = SimulatedProblem(lettered(LINEAR, SUM), Truth(lettered(LINEAR, SUM)))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", PROBLEMS)
def test_compare_meets_the_dashboards_truth_and_noise(name, seed):
    problem = PROBLEMS[name].but(truth=Truth(PROBLEMS[name].hypotheses), start=())
    queries = 12 if problem.labels else 5
    problem = problem.but(seed=trials.plan(trials.Setup(problem, queries), ("random",), 1, seed).seed_of(0))
    study, situations = problem.study, []

    def far_from_the_data(situation):
        situations.append(situation)
        return cdist(situation.points, situation.x).min(axis=1)

    amsel.compare(
        study.hypotheses, study.candidates, far_from_the_data, 1, queries, task=study.task, seed=seed
    )
    answers = [problem.answer(study, Query(x, 0, "random")).y for x in situations[-1].x]
    assert situations[-1].y == pytest.approx(answers, abs=1e-6)  # the dashboard rounds to six decimals


@pytest.mark.parametrize(
    ("settings", "released"), [(LINEAR, [2.00573, 3.33053, 4.65533]), (SUM, [2.24244, -1.76091, -0.11445])]
)
def test_a_seed_keeps_the_truth_that_stored_links_have_queried(settings, released):
    problem = SimulatedProblem(lettered(LINEAR, SUM), Truth((settings,)), seed=7)
    assert problem.true_values[[0, 100, 200]] == pytest.approx(released, abs=1e-3)


@pytest.mark.parametrize("variance", [1e-12, 1e12])
def test_a_truth_has_its_kernels_variance_in_any_unit(variance):
    hypothesis = amsel.Hypothesis("h", RBF(0.3) * variance, noise=1)
    points = np.linspace(0, 1, 40)[:, None]
    drawn = [truths.from_hypothesis(hypothesis, points, ["x"], False, seed)[0](points) for seed in range(300)]
    assert np.var(drawn) / variance == pytest.approx(1, abs=0.2)
