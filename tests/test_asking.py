"""From a study to a query: each strategy's scores, pruning, space filling and batches."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import entropy, norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

import amsel
from amsel import STRATEGIES, Hypothesis, Study, criteria, kernel_families
from tests.support import by_definition, misleading_start

GRID = np.linspace(0, 1, 9)
RIVALS = [Hypothesis("short", RBF(0.15), 0.2), Hypothesis("long", 2 * RBF(0.5), 0.1, prior=2)]
STUDIES = {
    "no data": lambda: Study(RIVALS, np.linspace(0, 1, 41), seed=3),
    "in doubt": lambda: misleading_start(),
    "no repeats": lambda: misleading_start(repeats=False).skip(range(90, 120)),
    "sure past floats": lambda: Study(RIVALS, GRID).tell_many(GRID[::2], 300 * np.sin(20 * GRID[::2])),
    "one hypothesis": lambda: Study(RIVALS[:1], GRID).tell(0.3, 1),
    "initial design": lambda: Study(kernel_families(1), GRID).tell(0.3, 1),
}


def test_the_scores_for_labels_are_those_of_telling_each_label():
    study = Study(RIVALS, GRID, "classification").tell_many([0.1, 0.2, 0.6], [1, 1, 0])
    before, one = study.probabilities, study.predict().expected
    wanted = {name: [] for name in ("entropy", "maxce", "uncertainty", "qbc", "box-hill", "mix")}
    for each in one.T:
        likelihoods = np.array([1 - each, each])
        chances = likelihoods @ before
        gain = chances @ [entropy(before * row, before) for row in likelihoods]
        change = chances @ [entropy(before, before * row) for row in likelihoods]
        disagreement = np.mean([entropy(column, likelihoods.mean(axis=1)) for column in likelihoods.T])
        values = gain, change, entropy(chances), disagreement, gain + change
        for listed, value in zip(wanted.values(), [*values, 0.3 * change + 0.7 * values[2]], strict=True):
            listed.append(value)
    for name, values in wanted.items():
        assert study.scores(name, alpha=0.3) == pytest.approx(values), name
    # Expectation propagation is approximate, so a refit agrees with Bayes' rule only closely.
    assert study.tell(0.5, 1).probabilities == pytest.approx(
        before * one[:, 4] / (before @ one[:, 4]), abs=0.005
    )


def test_the_committee_ignores_the_belief():
    study = misleading_start()
    forecast = study.predict([0.55])
    wanted = by_definition(np.zeros(2), forecast.mean[:, 0], forecast.sd[:, 0])["information_gain"]
    assert study.scores("qbc", at=[0.55]) == pytest.approx([wanted])


def test_the_strategies_for_prediction_match_refits_by_scikit_learn():
    def variance(hypothesis, x):
        model = GaussianProcessRegressor(hypothesis.kernel, alpha=hypothesis.noise**2, optimizer=None)
        return model.fit(np.c_[x], np.zeros(len(x))).predict(GRID[:, None], return_std=True)[1] ** 2

    study = Study(RIVALS, GRID).tell_many([0.2, 0.3], [0.1, 0.6])
    falls, gains = np.zeros((2, len(GRID)))
    for weight, each in zip(study.probabilities, RIVALS, strict=True):
        before = variance(each, [0.2, 0.3])
        after = np.array([variance(each, [0.2, 0.3, x]) for x in GRID])
        falls += weight * (before - after).mean(axis=1)
        entropies = [norm(0, np.sqrt(v + each.noise**2)).entropy() for v in (before, after)]
        gains += weight * (entropies[0] - entropies[1]).mean(axis=1)
    assert study.scores("variance-reduction") == pytest.approx(falls)
    assert study.scores("expected-predictive-entropy") == pytest.approx(gains)


@pytest.mark.parametrize(
    ("task", "odds", "acting"),
    [
        ("regression", 18, "maxce"),
        ("regression", 20, "variance-reduction"),
        ("classification", 20, "uncertainty"),
    ],
)
def test_auto_turns_to_prediction_past_95_percent(task, odds, acting):
    study = Study([Hypothesis("a", RBF(0.1), 0.1, prior=odds), Hypothesis("b", 2 * RBF(1), 0.1)], GRID, task)
    assert study.scores("auto").tolist() == study.scores(acting).tolist()


def test_a_study_remembers_no_scores_of_another_alpha_or_another_y():
    study = misleading_start()
    study.tell(0.5, 0).scores("mix", 0.1)
    for y, alpha in [(0, 0.9), (1, 0.9)]:
        fresh = misleading_start().tell(0.5, y)
        assert study.tell(0.5, y).scores("mix", alpha).tolist() == fresh.scores("mix", alpha).tolist()


def test_the_random_strategy_draws_anew_at_each_step():
    study = Study(RIVALS, np.linspace(0, 1, 1000))
    for _ in range(5):
        study = study.tell(study.ask("random"), 0)
    assert len(np.unique(study.x)) == 5


@pytest.mark.parametrize("name", ["information_gain", "maxce", "entropy_equal", "maxce_equal"])
@pytest.mark.parametrize("lead", [0, 10, 19, 30])
def test_the_coarse_integral_is_within_a_percent_of_the_exact(name, lead):
    rng = np.random.default_rng(0)
    log_weights = np.r_[lead, rng.normal(0, 0.7, 15)]
    mean, sd = rng.normal(size=(16, 12)), rng.uniform(0.2, 1, (16, 12))
    exact = getattr(criteria, name)(log_weights, mean, sd)
    coarse = getattr(criteria, name)(log_weights, mean, sd, coarse=True)
    assert coarse == pytest.approx(exact, abs=0.01 * np.abs(exact).max())


def test_when_the_rivals_underflow_the_runner_up_decides():
    rivals = [Hypothesis("leader", RBF(0.2), 0.1), Hypothesis("second", RBF(0.25), 0.1, prior=1e-290)]
    hopeless = Hypothesis("third", RBF(3), 0.01)
    x, y = [0.1, 0.2, 0.9], [-1, 1, -1]
    study = Study([*rivals, hopeless], np.linspace(0, 1, 41)).tell_many(x, y)
    assert study.log_probabilities[2] < study.log_probabilities[1] - 100 < -700
    assert study.ask().index == Study(rivals, study.candidates).tell_many(x, y).scores().argmax()


@pytest.mark.parametrize("case", STUDIES)
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_batch_begins_with_the_query_of_ask(case, strategy):
    query = STUDIES[case]().ask(strategy)
    for count in (1, 3):
        batch = STUDIES[case]().ask_batch(count, strategy)
        assert (batch[0].index, batch[0].by) == (query.index, query.by)
        assert len({each.index for each in batch}) == count


def test_a_batch_spreads_out_where_all_scores_tie():
    for seed in range(5):
        batch = Study(RIVALS, np.linspace(0, 1, 101), seed=seed).ask_batch(4)
        assert pdist([each.x for each in batch]).min() > 0.16


def test_a_batch_ignores_a_constant_added_to_the_scores():
    def picks(offset):
        batch = misleading_start().ask_batch(5, lambda situation: situation.forecast.average_sd + offset)
        return [each.index for each in batch]

    assert picks(-10) == picks(0) == picks(10)


def test_the_initial_design_starts_in_the_middle_and_goes_on_farthest_from_all_points():
    study = Study(kernel_families(2), amsel.grid(dose=np.linspace(1000, 3000, 11), age=np.linspace(1, 2, 5)))
    assert study.ask().x.tolist() == [2000, 1.5]
    study = study.tell([1000, 1.25], 0.3)
    taken = list(study.x)
    for query in study.ask_batch(5):
        gaps = cdist(study.candidates / [2000, 1], np.divide(taken, [2000, 1])).min(axis=1)
        assert (gaps[query.index], query.by) == (pytest.approx(gaps.max()), "space-filling")
        taken.append(query.x)
