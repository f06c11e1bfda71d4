from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import kernels as sk
from sklearn.gaussian_process.kernels import RBF, DotProduct

import amsel
from amsel import STRATEGIES, Hypothesis, Observation, Study
from amsel.kernels import GammaExponential, Periodic
from tests.support import SAMPLES, misleading_start

GRID = np.linspace(0, 1, 41)


def pair(noise=0.05):
    return [Hypothesis("short", RBF(0.1), noise=noise), Hypothesis("long", RBF(0.4), noise=noise)]


def told(hypotheses, x, y, candidates=GRID):
    return Study(hypotheses, candidates).extend(Observation((a,), b) for a, b in zip(x, y, strict=True))


def test_the_fig_2_scenario():
    study = misleading_start()
    assert study.probabilities.round(3).tolist() == [0.921, 0.079]
    picks = {name: study.ask(name).x[0] for name in ("maxce", "entropy", "maxce-equal", "entropy-equal")}
    assert picks == pytest.approx(
        {"maxce": 0.525, "entropy": 0.93, "maxce-equal": 0.525, "entropy-equal": 0.7}
    )


def test_posterior_and_average_follow_bayes_rule():
    x, y, priors = np.array([0.1, 0.5, 0.6]), np.array([0.3, -0.2, 0.1]), [3.0, 1.0]
    hypotheses = [Hypothesis(h.name, h.kernel, 0.05, prior=p) for h, p in zip(pair(), priors, strict=True)]
    study = told(hypotheses, x, y)

    def joint(x, y):
        grams = [h.kernel(x[:, None]) + 0.05**2 * np.eye(len(x)) for h in hypotheses]
        return np.array([p * multivariate_normal(cov=g).pdf(y) for p, g in zip(priors, grams, strict=True)])

    np.testing.assert_allclose(study.probabilities, joint(x, y) / joint(x, y).sum())
    values = np.linspace(-7, 7, 2801)
    density = joint(np.r_[x, 0.9], np.c_[np.tile(y, (len(values), 1)), values]).sum(axis=0)
    mean = np.average(values, weights=density)
    forecast = study.predict([0.9])
    assert forecast.average[0] == pytest.approx(mean)
    assert forecast.average_sd[0] ** 2 == pytest.approx(np.average((values - mean) ** 2, weights=density))


FAR = np.linspace(1e4, 1e4 + 1, 30)
LINEAR = [Hypothesis("linear", DotProduct(), noise=0.05), pair()[1]]
ORDINARY = {
    "no data": lambda: Study(pair(), GRID),
    "one hypothesis": lambda: told(pair()[:1], [0.3], [1.0]),
    "identical hypotheses": lambda: told([replace(pair()[0], name=name) for name in "abc"], [0.3], [1.0]),
    "one x fifty times": lambda: told(pair(), [0.5] * 50, np.random.default_rng(0).normal(1, 0.05, 50)),
    "constant y": lambda: told(pair(), GRID, np.full(41, 2.0)),
    "a y 100 sd away": lambda: told(pair(), [0.2, 0.8], [0.0, 100.0]),
    "lopsided past floats": lambda: told(pair(), GRID[::2], 30 * np.sin(20 * GRID[::2])),
    "linear near 1e4": lambda: told(LINEAR, FAR, FAR - 1e4, FAR),
    "tiny noise": lambda: told(pair(1e-12), [*GRID, *GRID], np.sin([*GRID, *GRID])),
    "tiny noise, linear near 1e4": lambda: told(
        [Hypothesis("l", DotProduct(), 1e-9), *LINEAR], FAR, FAR, FAR
    ),
}


@pytest.mark.parametrize("case", ORDINARY)
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_meets_every_ordinary_case(case, strategy):
    study = ORDINARY[case]()
    scores, query = study.scores(strategy), study.ask(strategy)
    assert scores.shape == (len(study.candidates),)
    assert np.isfinite(scores).all()
    assert scores[query.index] == pytest.approx(scores.max(), rel=1e-9)
    assert query.x == study.candidates[query.index]
    assert study.tell(query, 0.0).undo().ask(strategy).index == query.index
    assert study.probabilities.sum() == pytest.approx(1)
    assert 0 <= study.entropy <= np.log(len(study.hypotheses)) + 1e-12


def test_maxce_still_ranks_when_the_rival_has_underflowed():
    study = ORDINARY["lopsided past floats"]()
    assert study.probabilities[1] == 0
    # In that limit MaxCE is proportional to KL(leader ‖ rival).
    (m0, m1), (s0, s1) = study.predict().mean, study.predict().sd
    assert study.ask("maxce").index == np.argmax(np.log(s1 / s0) + (s0**2 + (m0 - m1) ** 2) / (2 * s1**2))


@pytest.mark.parametrize("strategy", ["maxce", "entropy", "mix", "uncertainty", "qbc", "box-hill", "random"])
def test_ties_are_broken_by_the_seed(strategy):
    picks = [Study(pair(), GRID, seed=seed).ask(strategy).index for seed in [*range(30), 0]]
    assert len(set(picks)) > 12
    assert picks[0] == picks[-1]


def test_without_repeats_each_row_is_used_once_even_where_rows_are_equal():
    study, asked = Study(pair(), [0.1, 0.5, 0.5, 0.5, 0.9], repeats=False), []
    for _ in range(5):
        query = study.ask("random")
        asked.append(query.index)
        study = study.tell(query.x, 0.0)
    assert sorted(asked) == [0, 1, 2, 3, 4]
    assert (study.scores() == -np.inf).all()
    with pytest.raises(ValueError, match="Every candidate has been used"):
        study.ask()
    assert study.undo().ask().index == asked[-1]


def test_a_study_never_changes():
    candidates, kernel = GRID.copy(), RBF(0.1)
    study = Study([Hypothesis("a", kernel, 0.1), pair()[1]], candidates).tell(0.2, 1.0)
    candidates[:], kernel.length_scale = 0, 9.0
    study.tell(0.9, 3.0).ask()
    assert study == Study([Hypothesis("a", RBF(0.1), 0.1), pair()[1]], GRID).tell(0.2, 1.0)
    with pytest.raises(AttributeError):
        study.seed = 1


def test_the_trace_is_the_belief_after_each_observation_on_every_branch():
    study = misleading_start().tell(0.5, 0.3)
    study.trace()
    branch = study.undo().tell(0.55, -2.0)
    fresh = [Study(pair(), GRID).extend(branch.observations[:k]).log_probabilities for k in range(4)]
    np.testing.assert_allclose(branch.trace(), fresh)


def test_observations_record_what_chose_them():
    study = misleading_start()
    assert [seen.by for seen in study.tell(study.ask("mix", 0.3), 0).observations] == [
        "user",
        "user",
        "mix α=0.3",
    ]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda s: s.tell(np.nan, 1), "x holds NaN"),
        (lambda s: s.tell(0.5, np.inf), "y holds NaN, infinity"),
        (lambda s: s.tell([0.1, 0.2], 1), "one value for each input"),
        (lambda s: s.tell(0.1, [1, 2]), "one value at a time"),
        (lambda s: s.tell("here", 1), "not an array of numbers"),
        (lambda s: s.ask("best"), "Unknown strategy 'best'. Choose one of: maxce"),
        (lambda s: s.ask("mix", alpha=1.5), "from 0 to 1"),
        (lambda s: s.predict([[1, 2]]), "shape"),
        (lambda s: s.head(0).undo(), "no observation"),
        (lambda s: Study([], GRID), "at least one"),
        (lambda s: Study(pair(), []), "at least one point"),
        (lambda s: Study(pair(), [0, np.nan]), "NaN"),
        (lambda s: Study(pair(), np.zeros((2, 2, 2))), "shape"),
        (lambda s: Study(pair(), GRID, task="ranking"), "Unknown task"),
        (lambda s: Study(pair(), GRID, seed=-1), "whole number"),
        (lambda s: Study([Hypothesis("h", RBF())], GRID), "no noise"),
        (lambda s: Study([Hypothesis("h", RBF(), 0.1, features=[1])], GRID), "uses feature 1"),
        (lambda s: Hypothesis("h", RBF(), noise=0), "must be positive"),
        (lambda s: Hypothesis("h", RBF(), noise=np.nan), "must be positive"),
        (lambda s: Hypothesis("h", RBF(np.nan), noise=1), "length_scale"),
        (lambda s: Hypothesis("h", RBF(), 0.1, prior=0), "prior"),
        (lambda s: Hypothesis("h", RBF(), 0.1, features=[]), "at least one column"),
        (lambda s: Hypothesis("h", "rbf", 0.1), "not a kernel"),
    ],
)
def test_bad_arguments_give_cause_and_remedy(action, message):
    with pytest.raises(ValueError, match=message):
        action(misleading_start())


def every_kernel():
    kernels = [
        2 * RBF([0.3, 0.5]) + sk.WhiteKernel(0.01, "fixed"),
        sk.Matern(0.4, nu=np.inf) * DotProduct(0.5) ** 2,
        sk.RationalQuadratic(0.3, 2) + sk.PairwiseKernel(metric="laplacian"),
        GammaExponential(0.4, 0.7) * Periodic(1.0, 0.3),
    ]
    hypotheses = [Hypothesis(f"h{i}", k, 0.1, prior=i + 1) for i, k in enumerate(kernels)]
    hypotheses.append(Hypothesis("ü", sk.ExpSineSquared(1, 0.4), 0.2, features=[1]))
    study = Study(hypotheses, np.random.default_rng(0).random((12, 2)), repeats=False, seed=5)
    for y in (0.3, -0.1, 0.8):
        study = study.tell(study.ask("mix", 0.25), y)
    return study


def test_json_keeps_everything():
    study = every_kernel()
    loaded = Study.from_json(study.to_json())
    assert loaded == study
    assert all(loaded.ask(name).index == study.ask(name).index for name in STRATEGIES)


def test_format_version_1_opens():
    study = Study.from_json((SAMPLES / "study-v1.json").read_bytes())
    assert study.hypotheses == every_kernel().hypotheses
    assert [(seen.y, seen.by) for seen in study.observations] == [(y, "mix α=0.25") for y in (0.3, -0.1, 0.8)]
    assert (study.seed, study.available.sum()) == (5, 9)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-20], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace('"version":2', '"version":99'), "Upgrade amsel"),
        (lambda text: text.replace('"RBF"', '"eval"'), "Unknown kernel"),
        (lambda text: text.replace('"noise":0.05', '"noise":-1'), "positive"),
        (lambda text: text.replace('"length_scale"', '"size"'), "size"),
        (lambda text: text.replace('"y":1.6', '"y":null'), "damaged"),
    ],
)
def test_damaged_json_is_refused(damage, message):
    with pytest.raises(ValueError, match=message):
        Study.from_json(damage(misleading_start().to_json()))


def test_a_users_own_kernel_works_but_cannot_be_saved():
    class Mine(RBF):
        pass

    study = Study([Hypothesis("mine", Mine(), 0.1)], GRID)
    assert study.probabilities == [1]
    with pytest.raises(ValueError, match="Mine is your own code"):
        study.to_json()


def test_two_hypotheses_of_one_name_are_refused_and_a_stored_pair_is_told_apart():
    with pytest.raises(ValueError, match="2 hypotheses are named 'h'"):
        Study([Hypothesis("h", RBF(scale), 0.1) for scale in (1, 2)], [0, 1])
    study = Study.from_json((SAMPLES / "same-names-v1.json").read_text())
    assert list(study.summary().index) == ["law", "law (3)", "law (2)"]
    assert study.parameters("law (3)").loc["a", "median"] == pytest.approx(0.75, abs=0.01)
    assert len({each.name for each in amsel.input_families(["a", "b", "a + b"])}) == 8


def test_a_version_2_file_opens():
    study = Study.from_json((SAMPLES / "study-v2.json").read_text())
    assert (study.y.tolist(), list(study.parameters("law").index)) == ([3], ["a", "noise", "relative_noise"])


def test_variance_reduction_sees_both_sides_of_a_large_grid():
    study = Study([Hypothesis("h", RBF(0.3), 0.1)], amsel.grid(load=np.linspace(0, 1, 1500), side=[0, 1]))
    for _ in range(4):
        study = study.tell(study.ask("variance-reduction"), 0)
    assert (study.x[:, 1].sum(), study.summary()["error"].tolist()) == (2, [0])
