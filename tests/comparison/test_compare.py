import copy
import io
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from amsel._util import documents
from amsel.cli import main
from amsel.comparison import background, claims, runner, trials
from amsel.comparison.experiments import PAPERS_SIX, Comparison
from amsel.comparison.summaries import estimate, stack, steps_until
from amsel.simulation.presets import PRESETS
from tests.comparison.test_workers import until
from tests.support import SAMPLES


def carried_out(plan, workers=1):
    results = {}
    list(runner.execute(plan, results, workers))
    return plan.finished(results)


@pytest.fixture(scope="module")
def regression():
    comparison = Comparison(runs=60, queries=12, candidates=60)
    return comparison, comparison.plan().setup, carried_out(comparison.plan())


def test_confident_verdicts_are_right_and_maxce_beats_random(regression):
    _, _, finished = regression
    for runs in finished.values():
        right, wrong = stack(runs, "p_true") > 0.95, stack(runs, "wrong") > 0
        verdicts = (right | wrong).any(axis=1)
        first_is_wrong = (steps_until(wrong) < steps_until(right)).sum()
        assert verdicts.sum() >= 20
        assert stats.binomtest(first_is_wrong, verdicts.sum(), 0.05, alternative="greater").pvalue > 0.01
    ours, random = (steps_until(stack(finished[s], "p_true") > 0.95) for s in ("maxce", "random"))
    assert estimate(random - ours).low > 1


@pytest.mark.parametrize("strategy", PAPERS_SIX)
def test_verdicts_on_labels_are_calibrated(strategy):
    problem = PRESETS["labels"].problem
    setup = trials.Setup(replace(problem, truth=replace(problem.truth, hypotheses=problem.hypotheses)), 16)
    p_true = np.array([trials.trial(setup, strategy, seed)["p_true"][-1] for seed in range(40)])
    confidence = np.maximum(p_true, 1 - p_true)
    assert (
        abs((p_true > 0.5).sum() - confidence.sum()) < 3 * np.sqrt((confidence * (1 - confidence)).sum()) + 1
    )
    assert (p_true < 0.05).sum() <= 2


def test_claims_use_the_paired_interval(regression):
    comparison, setup, finished = regression
    rows = claims.table(comparison, setup, finished)
    row = next(
        row
        for row in rows
        if (row["Pair"], row["Metric"]) == ("MaxCE − Random", "model entropy") and row["Difference"]
    )
    low, high = stats.ttest_rel(
        *(stack(finished[s], "entropy").mean(axis=1) for s in ("maxce", "random"))
    ).confidence_interval()
    assert (row["95% interval"], row["Verdict"]) == (f"{low:+.3g} to {high:+.3g}", "holds")
    assert {row["Verdict"] for row in rows if row["Section"] != "§4.3"} == {claims.NOT_TESTABLE}


@pytest.mark.parametrize(
    ("centre", "spread", "runs", "sign", "verdict"),
    [
        (0.5, 0.1, 20, 1, "holds"),
        (0.5, 0.1, 19, 1, "undecided"),
        (0.5, 0.1, 20, -1, "does not hold"),
        (0.05, 0.01, 20, 1, "tie"),
        (0.05, 1, 20, 1, "undecided"),
        (0, 0.01, 20, 0, "holds"),
        (0.5, 0.1, 20, 0, "does not hold"),
    ],
)
def test_verdicts(centre, spread, runs, sign, verdict):
    assert claims.verdict(estimate(centre + spread * np.linspace(-1, 1, runs)), 1.0, sign) == verdict


@pytest.mark.parametrize("experiment", ["regression", "classification", "ct-slices", "misleading-start"])
def test_runs_are_paired_reopen_and_do_not_depend_on_workers(experiment):
    plan = replace(Comparison().on(experiment), runs=2, queries=4).plan()
    one, two = carried_out(plan), carried_out(plan, 2)
    assert trials.to_csv(plan.setup, one, 0.5) == trials.to_csv(plan.setup, two, 0.5)
    runs = [trials.reopen(plan, method, 1, outcomes[1]) for method, outcomes in one.items()]
    assert len({run.study.observations[0] for run in runs}) == 1
    assert len({run.problem.true_values.tobytes() for run in runs}) == 1
    assert [run.study.entropy for run in runs] == [outcomes[1]["entropy"][-1] for outcomes in one.values()]
    assert runs[0].head(2).step() == runs[0].head(3)


def test_a_stopped_job_keeps_its_runs_and_goes_on_from_them():
    plan = Comparison(strategies=("maxce", "random"), runs=3, queries=2).plan()
    results = {}
    cells = runner.execute(plan, results, 1)
    for _ in range(3):
        next(cells)
    assert [len(runs) for runs in plan.finished(results).values()] == [1, 1]
    first = results["maxce", 0]
    job = background.Running(plan, results)
    until(lambda: not job.running)
    assert len(job.results) == 6
    assert job.results["maxce", 0] is first


def test_the_command_writes_the_csv(tmp_path, capsys):
    out = tmp_path / "out.csv"
    options = [
        "--runs",
        "2",
        "--queries",
        "3",
        "--strategies",
        "mix,random",
        "--workers",
        "1",
        "--out",
        str(out),
    ]
    assert main(["compare", "classification", *options]) == 0
    table = pd.read_csv(out)
    assert list(table) == ["strategy", "run", "query", "entropy", "p_true", "accuracy"]
    assert table.groupby("strategy")["query"].apply(list).to_dict() == {
        s: [1, 2, 3] * 2 for s in ("mix", "random")
    }
    assert table["entropy"][0] == pytest.approx(np.log(7))
    assert "Mix − Random" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments",
    [
        "regression --runs 1001",
        "regression --queries 0",
        "regression --strategies best",
        "regression --data x.csv",
        "regression --out no/such/folder.csv",
        "classification --noise 1",
        "ct-slices",
        "ct-slices --data absent.csv",
    ],
)
def test_refusals(arguments, capsys):
    assert main(["compare", *arguments.split()]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_keeps_what_is_finished(tmp_path):
    command = "-m amsel compare regression --runs 1000 --queries 5 --strategies maxce,random --out out.csv"
    with subprocess.Popen(
        [sys.executable, *command.split()],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        shown = b""
        while not any(int(part.split()[-1]) > 4 for part in shown.split(b"/2000")[:-1]):
            shown += process.stderr.read1()
            assert process.poll() is None
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    table = pd.read_csv(io.StringIO((tmp_path / "out.csv").read_text()))
    assert (process.returncode, b"Traceback" in err, b"MaxCE" in out) == (130, False, True)
    assert set(table.groupby("run").size()) == {10}


def test_version_1_link_opens():
    opened = documents.unpack("compare", Comparison, (SAMPLES / "compare-v1.link").read_text().strip())
    assert opened == Comparison("classification", ("mix", "qbc"), 0.25, 30, 12, 7, True, amplitude=2.0)


def test_workers_get_a_problem_without_its_cached_work():
    problem = replace(PRESETS["features-3d"].problem)
    assert problem.study is problem.study
    assert copy.copy(problem) == problem
    assert "study" not in vars(copy.copy(problem))


def test_a_run_whose_labels_all_agree_makes_the_sites_swing_and_still_ends():
    plan = Comparison().on("classification").plan()
    assert np.isfinite(plan.trial(plan.setup, "random", plan.seed_of(33))["entropy"]).all()


def test_another_experiment_keeps_the_settings_that_the_user_changed():
    other = Comparison(runs=7, noise=0.4).on("ct-slices")
    assert (other.runs, other.noise, other.alpha) == (7, 0.4, 0.3)
