"""What a researcher uses from Python: names, their own hypotheses and strategies, plots and comparisons."""

import json
import pickle
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct

import amsel
from amsel import Family, Hypothesis, Study, adequacy, diagnostics, kernel_families
from amsel.gp import classification
from amsel.kernels import GammaExponential, Periodic
from tests.support import misleading_start

PAIR = [Hypothesis("dose", RBF(1), 0.1, features=[0]), Hypothesis("both", RBF(1), 0.1)]


@dataclass(frozen=True)
class Line:
    """y = a + b x with standard normal a and b: the Gaussian process of DotProduct, written in weight space."""

    name: str = "line"
    prior: float = 1.0

    def condition(self, x, y):
        return LineFit(np.c_[np.ones(len(x)), x], y)


class LineFit:
    def __init__(self, design, y):
        self.covariance = np.linalg.inv(np.eye(2) + design.T @ design / 0.01)
        self.mean = self.covariance @ design.T @ y / 0.01
        gram = design @ design.T + 0.01 * np.eye(len(y))
        self.log_evidence = multivariate_normal(cov=gram).logpdf(y) if len(y) else 0.0

    def predict(self, points):
        design = np.c_[np.ones(len(points)), points]
        return (
            design @ self.mean,
            ((design @ self.covariance) * design).sum(axis=1),
            np.full(len(points), 0.01),
        )


def test_an_own_hypothesis_does_what_the_same_process_does():
    curve, x = Hypothesis("curve", RBF(0.5), 0.1), np.array([0.1, 0.3, 0.5, 0.6, 0.9])
    own, same = (
        Study([each, curve], np.linspace(0, 1, 21)).tell_many(x, x + 0.1 * np.sin(30 * x))
        for each in (Line(), Hypothesis("line", DotProduct(), 0.1))
    )
    assert own.probabilities == pytest.approx(same.probabilities)
    assert own.scores() == pytest.approx(same.scores())
    assert np.array(diagnostics.left_out(own)) == pytest.approx(np.array(diagnostics.left_out(same)))
    assert adequacy(same).count == 5
    for action, message in [
        (own.to_json, "your own code"),
        (lambda: own.ask("variance-reduction"), "between"),
    ]:
        with pytest.raises(ValueError, match=message):
            action()


def test_built_in_hypotheses_condition_outside_a_study():
    x, y = np.array([[0.0], [0.4], [1.0]]), np.array([1.0, 3, 2])
    for hypothesis in (Hypothesis("h", RBF(0.3), 0.1), Family("f")):
        assert hypothesis.condition(x[:0], y[:0]).log_evidence == 0
        assert (
            hypothesis.condition(x, y).log_evidence == Study([hypothesis], x).tell_many(x, y).log_evidence[0]
        )


@pytest.mark.parametrize("hypothesis", [Hypothesis("h", RBF()), amsel.Formula("h", "a * x", {"a": (0, 1)})])
def test_a_forgotten_noise_does_not_turn_numbers_into_labels(hypothesis):
    with pytest.raises(ValueError, match="'h' has no noise"):
        hypothesis.condition(np.array([[0.1], [0.5]]), np.array([0.3, 2.5]))


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        ({"log_evidence": np.nan}, "log_evidence of 'line' is NaN"),
        ({"predict": lambda self, x: (x, x, x)}, "wrong shapes"),
        ({"predict": lambda self, x: (0, 0, 0)}, "no variance"),
    ],
)
def test_a_broken_hypothesis_is_named(broken, message, monkeypatch):
    posterior = type("Posterior", (), {"log_evidence": 0.0} | broken)()
    monkeypatch.setattr(Line, "condition", lambda *_: posterior)
    with pytest.raises(ValueError, match=message):
        Study([Line(), PAIR[0]], [0, 1]).ask()


def test_inputs_are_matched_by_name():
    study = Study(PAIR, amsel.grid(dose=[1, 2, 3], age=[10, 20]))
    assert (study.names, study.candidates[1].tolist()) == (("dose", "age"), [1, 20])
    wanted, frame = study.tell([2, 10], 0.5), pd.DataFrame({"y": [0.5], "age": [10], "dose": [2]})
    assert study.tell({"age": 10, "dose": 2}, 0.5) == study.tell(frame.iloc[0], 0.5) == wanted
    assert study.tell_many(frame, frame["y"]) == Study.from_json(wanted.to_json()) == wanted
    assert (wanted.predict(frame).mean == wanted.predict([[2, 10]]).mean).all()
    query = wanted.ask()
    assert (
        wanted.predict(query).mean.tolist()
        == wanted.predict([query]).mean.tolist()
        == wanted.predict([query.x]).mean.tolist()
    )
    assert dict(query) == {"dose": query.x[0], "age": query.x[1]}
    with pytest.raises(ValueError, match="no value for the input 'age'"):
        study.tell(pd.Series({"dose": 1, "Age": 2}), 0)
    plain = Study(PAIR, study.candidates)
    assert (plain.names, plain.tell(frame.iloc[0, 1:], 0).x.tolist()) == (("x1", "x2"), [[10, 2]])


def test_a_series_of_values_is_matched_to_its_rows():
    frame = pd.DataFrame({"dose": [1.0, 2, 3], "age": [5.0, 6, 7]}, index=list("abc"))
    assert Study(PAIR, frame).tell_many(frame, frame["dose"][::-1]).y.tolist() == [1, 2, 3]
    with pytest.raises(ValueError, match="different row labels"):
        Study(PAIR, frame).tell_many(frame[:2], frame["dose"][1:])


def test_an_own_strategy_and_a_batch():
    def widest(situation):
        return situation.forecast.average_sd

    study = misleading_start(repeats=False)
    query = study.ask(widest)
    assert (query.index, query.by) == (study.predict().average_sd.argmax(), "widest")
    assert study.ask(lambda s: s.alpha * s.points[:, 0] - s.points[:, 0] ** 2, alpha=0.4)[
        "x"
    ] == pytest.approx(0.2)
    with pytest.raises(ValueError, match="one score for each"):
        study.ask(lambda _: [1, 2])
    batch = study.ask_batch(4)
    assert batch[0].index == study.ask().index
    assert np.diff(sorted(each["x"] for each in batch)).min() > 0.03
    assert study.tell_many(batch, np.zeros(4)).available.sum() == 201 - 6
    with pytest.raises(ValueError, match="Only 2 different"):
        Study(PAIR[:1], [1, 1, 2]).ask_batch(3)


def test_a_study_shows_as_a_table_and_a_plot_and_pickles():
    study = Study([Hypothesis("<b>", RBF(0.1), 0.05, prior=3), Line()], [0, 0.5, 1]).tell(0.2, 1)
    assert study.summary()["probability"].to_dict() == dict(
        zip(["<b>", "line"], study.probabilities, strict=True)
    )
    assert "&lt;b&gt;" in study._repr_html_()
    again = pickle.loads(pickle.dumps(study))
    assert (again, again.ask().index, again.candidates.flags.writeable) == (study, study.ask().index, False)
    figure = amsel.plot(misleading_start())
    assert next(t.y for t in figure.data if t.name == "MaxCE") == pytest.approx(misleading_start().scores())
    assert sorted({shape.x0 for shape in figure.layout.shapes}) == pytest.approx([0.525, 0.93])
    assert (
        amsel.plot(Study(PAIR, amsel.grid(dose=[1, 2], age=[3, 4])), along="age").layout.xaxis.title.text
        == "age"
    )


@pytest.mark.slow
def test_a_comparison_is_paired_calibrated_and_the_same_in_workers():
    hypotheses, options = [Line(), Hypothesis("curve", RBF(1.5), 0.1)], {"runs": 60, "queries": 3}
    strategies = ["maxce", lambda s: s.forecast.average_sd, "random"]
    table = amsel.compare(hypotheses, np.linspace(0, 1, 11), strategies, **options)
    assert list(table) == ["strategy", "run", "query", "entropy", "p_true", "mse", "truth"]
    assert (table[table["query"] == 1].groupby("run")[["mse", "truth"]].nunique() == 1).all(axis=None)
    # Where truths are drawn from the prior, E p(true) = E Σ p².
    p = table.query("query == 3")["p_true"]
    assert p.mean() == pytest.approx((p**2 + (1 - p) ** 2).mean(), abs=0.06)
    given = {"runs": 2, "queries": 9, "truth": lambda x: np.sin(3 * x[:, 0]), "noise": 0.01}
    one, two = (
        amsel.compare(hypotheses, np.linspace(0, 1, 11), strategies, workers=n, **given) for n in (1, 2)
    )
    pd.testing.assert_frame_equal(one, two)
    assert one["p_true"].isna().all() and one.query("query == 9")["mse"].max() < 0.1


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("strategy", ["maxce", "entropy"])
def test_ask_finds_the_best_score_though_it_skips_most(seed, strategy):
    rng = np.random.default_rng(seed)
    rivals = [
        Hypothesis(str(scale), RBF(scale), noise) for scale, noise in np.exp(rng.uniform(-3, 0, (5, 2)))
    ]
    study = (
        Study(rivals, rng.random((80, 2))).tell_many(rng.random((4, 2)), rng.normal(size=4)).skip(range(20))
    )
    assert study.ask(strategy).index == study.scores(strategy).argmax()


def test_nothing_that_a_study_hands_out_can_change_it():
    study = misleading_start()
    for array in (study.x, study.y, study.available, study.log_evidence, study.predict().mean, study.ask().x):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 99


def test_a_candidate_is_used_up_within_rounding_and_after_a_skip():
    study = Study(PAIR[:1], np.linspace(0, 1, 11), repeats=False)
    assert np.flatnonzero(~study.tell(0.3, 1).tell(0.3, 1).tell(0.5001, 1).available).tolist() == [3]
    told = study.skip([2]).tell(0.2, 1)
    assert Study.from_json(told.to_json()) == told


def test_a_familys_answer_ignores_the_unit_of_an_input_that_the_candidates_hold_constant():
    x = np.random.default_rng(0).random((12, 2))
    candidates = np.c_[np.linspace(0, 1, 5), np.full(5, 0.5)]
    plain, scaled = (
        Study(kernel_families(2), candidates * unit)
        .tell_many(x * unit, np.sin(5 * x).sum(axis=1))
        .probabilities
        for unit in ([1, 1], [1, 1000])
    )
    assert scaled == pytest.approx(plain)


def test_a_family_follows_its_first_two_values():
    study = Study(kernel_families(1), [0, 5, 10]).tell(0, 100).tell(10, 200)
    assert study.predict().average == pytest.approx([100, 150, 200], abs=2)


def test_expectation_propagation_says_when_it_has_not_converged(monkeypatch):
    monkeypatch.setattr(classification, "MOST_SWEEPS", 2)
    with pytest.raises(ValueError, match="did not converge"):
        Study(PAIR[:1], [0, 1], "classification").tell(0, 1).tell(0, 1).ask()


def test_a_huge_number_in_a_file_is_a_value_error():
    with pytest.raises(ValueError, match=r"prior|damaged"):
        Study.from_json(misleading_start().to_json().replace('"prior":1.0', '"prior":1' + "0" * 400))


def test_left_out_values_match_scikit_learn():
    x = np.linspace(0, 1, 8)[:, None]
    y, model = np.sin(9 * x[:, 0]), GaussianProcessRegressor(RBF(0.2), alpha=0.01, optimizer=None)
    fits = [model.fit(np.delete(x, i, 0), np.delete(y, i)).predict(x[[i]], return_std=True) for i in range(8)]
    mean, sd = np.reshape(fits, (8, 2)).T
    ours = diagnostics.left_out(Study([Hypothesis("h", RBF(0.2), 0.1)], x).tell_many(x, y))
    assert np.array(ours) == pytest.approx(np.array([mean, norm.cdf(y, mean, np.hypot(sd, 0.1))]))


@pytest.mark.parametrize(
    "kernel", [Periodic(1.2, 0.45), GammaExponential(0.5, 1.3), Periodic(1, 0.45, "fixed")]
)
def test_scikit_learn_can_fit_amsels_kernels(kernel):
    x, product = np.random.default_rng(0).random((12, 2)), ConstantKernel() * kernel
    steps = 1e-6 * np.eye(len(product.theta))
    numeric = [(product.clone_with_theta(product.theta + step)(x) - product(x)) / 1e-6 for step in steps]
    np.testing.assert_allclose(np.moveaxis(product(x, eval_gradient=True)[1], -1, 0), numeric, atol=1e-4)
    x = x[:, :1]
    model = GaussianProcessRegressor(product, alpha=0.01).fit(
        x, np.sin(14 * x[:, 0]) + 0.3 * np.sign(np.sin(14 * x[:, 0]))
    )
    assert model.log_marginal_likelihood_value_ > model.log_marginal_likelihood(product.theta)


def test_an_ask_and_a_tell_load_no_dashboard_and_no_other_kind_of_hypothesis():
    code = """import json, sys, amsel
from sklearn.gaussian_process.kernels import RBF
study = amsel.Study([amsel.Hypothesis("h", RBF(), 0.1)], [0, 1])
study.tell(study.ask(), 1).ask()
print(json.dumps(list(sys.modules)))"""
    loaded = set(json.loads(subprocess.check_output([sys.executable, "-c", code])))
    assert "amsel.criteria.regression" in loaded
    assert not loaded & {"streamlit", "plotly", "cma", "amsel.saving", "amsel.families"}
