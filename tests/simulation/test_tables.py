"""Step through on tables that have log scales and slips."""

import json
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor

from amsel import Study
from amsel._util import documents
from amsel.comparison import trials
from amsel.figures import run_curves
from amsel.simulation import edits, evidence, narration, pools, script, why
from amsel.simulation.scene import Scene
from amsel.tables import read_table
from tests.measurements.tables import DILUTION, POWER_LAW, SLIP, run_on
from tests.support import SAMPLES


def revealing(run, rows):
    for row in rows:
        run = run.take(row)
    return run


def drawn(run, name):
    return next(trace for trace in go.Figure(run_curves.curves(run)).data if trace.name == name)


@pytest.fixture(scope="module")
def slipped():
    return revealing(run_on(SLIP), [0, 19, 9, 4, 14, 2, 17, 7, 11])


@pytest.fixture(scope="module")
def power_law():
    return revealing(run_on(POWER_LAW), [0, 11, 5, 2, 8, 10, 3, 7])


def test_a_slip_is_left_out_drawn_and_named_until_it_is_undone(slipped):
    assert len(slipped.study.y) == slipped.count - 1
    assert not slipped.study.available[11]
    assert slipped.study.probabilities == pytest.approx(slipped.head(8).study.probabilities)
    assert narration.last_query(slipped).endswith("Left out as a likely slip: y = 340 at x = 30.")
    cross = drawn(slipped, "slip, left out")
    assert (list(cross.x), list(cross.y)) == ([30], [340])
    assert drawn(slipped, "observations").text[-1] == "9"
    assert why.last_step(slipped) is None
    assert narration.treatment(slipped.head(8)) == ""
    assert slipped.head(8).study.available[11]


def test_log_scales_are_named_and_drawn_in_the_tables_units(power_law):
    assert narration.treatment(power_law) == "On a log scale: dose, count."
    layout = go.Figure(run_curves.curves(power_law)).layout
    assert (layout.xaxis.type, layout.xaxis.ticktext[0]) == ("log", "0")
    assert (layout.yaxis.type, layout.yaxis.title.text) == ("log", "count (log scale)")
    line = drawn(power_law, "straight line")
    assert line.y == pytest.approx(3 * np.array(line.x) ** 0.8, rel=0.15)  # what the table was made from
    assert drawn(power_law, "observations").x[:2] == pytest.approx([line.x[0], 204.8])


def test_a_click_reveals_the_row_that_is_nearest_on_the_log_axis():
    run = run_on(DILUTION)
    clicked = [run.click((x,)).queries[0].index for x in (-1.0, 0.4, 4000.0)]
    assert run.problem.pool.x[clicked, 0].tolist() == [0.001, 1, 10000]


def test_nothing_peeks_at_the_rows_that_are_not_revealed(power_law):
    pool = power_law.problem.pool
    y = pool.y.copy()
    y[[1, 4, 6, 9]] = -5, 0, 1e5, 7
    other = power_law.but(problem=power_law.problem.but(upload=replace(pool, y=y)))
    assert narration.treatment(other) == narration.treatment(power_law)
    assert other.study.probabilities == pytest.approx(power_law.study.probabilities, abs=1e-6)
    assert other.step().queries[-1].index == power_law.step().queries[-1].index
    assert go.Figure(run_curves.curves(other)).layout.yaxis.type != "log"  # which would hide two rows


def test_the_trace_holds_the_belief_that_each_step_showed(power_law):
    steps, trace = power_law.trace()
    afresh = [Scene(power_law.problem.but(), power_law.queries[:count]) for count in steps]
    assert len({narration.treatment(run) for run in afresh}) > 1
    assert np.exp(trace) == pytest.approx(np.array([run.study.probabilities for run in afresh]))


def test_densities_are_those_of_the_axes_on_show(power_law):
    every = why.every_answer(power_law)
    assert np.trapezoid(every.averaged, np.log(every.y)) == pytest.approx(1, abs=0.01)
    fits = evidence.parts(power_law)[0]
    shown = power_law.scaled.shown_y
    slopes = (shown(power_law.study.y + 1e-6) - shown(power_law.study.y - 1e-6)) / 2e-6
    assert fits == pytest.approx(power_law.study.fits - np.log(slopes).sum())


@pytest.mark.parametrize("name", ["slipped", "power_law", "only the control left"])
def test_the_script_gives_the_pages_numbers(name, request, capsys):
    is_fixture = name.isidentifier()
    run = request.getfixturevalue(name) if is_fixture else revealing(run_on(POWER_LAW), range(1, 12))
    names = {}
    exec(script.script(run), names)
    assert names["study"].probabilities == pytest.approx(run.study.probabilities)
    x = run.problem.pool.x[run.step().queries[-1].index, 0]
    assert f"Next query: x = {x:g}\n" in capsys.readouterr().out


@pytest.mark.parametrize(("path", "queries"), [(SLIP, 15), (POWER_LAW, 8)], ids=["slip", "power law"])
def test_a_compared_run_reopens_as_it_ran_and_its_error_is_in_the_tables_units(path, queries):
    plan = trials.plan(trials.Setup(run_on(path).problem.for_comparison(), queries), ("random",), 1, 0)
    outcome = trials.trial(plan.setup, "random", plan.seed_of(0))
    run = trials.reopen(plan, "random", 0, outcome)
    held, pool = run.problem.held_out, run.problem.pool
    assert narration.treatment(run)
    assert len({*outcome["index"], *held}) == queries + len(held)
    assert outcome["entropy"][-1] == pytest.approx(run.study.entropy)
    # The same rows, told to a plain study in the table's units or their logarithms.
    scaling, used = run.scaled.scaling, [seen.index for seen in run.study.observations]
    plain = Study(run.study.hypotheses, scaling(pool.candidates))
    plain = plain.tell_many(scaling(pool.x[used]), scaling.target(pool.y[used]))
    predicted = scaling.target.back(plain.predict().average[held])
    assert outcome["mse"][-1] == pytest.approx(np.mean((predicted - pool.y[held]) ** 2), rel=1e-4)


def test_a_rival_finds_its_own_slips(slipped):
    rival = revealing(slipped.but(view="race"), np.flatnonzero(slipped.study.available)).raced()
    assert (rival.count, rival.slips) == (20, [11])


def test_fixed_kernels_keep_linear_scales_and_every_row(slipped):
    run = slipped.but(problem=edits.with_families(slipped.problem, False))
    pool, rows = run.problem.pool, [seen.index for seen in run.queries]
    x, y = (pool.x - 2.5) / 47.5, (pool.y - pool.y.mean()) / pool.y.std()
    expected = [
        GaussianProcessRegressor(each.kernel, alpha=0.25, optimizer=None)
        .fit(x[rows], y[rows])
        .log_marginal_likelihood_value_
        for each in run.study.hypotheses
    ]
    assert run.study.log_evidence == pytest.approx(expected)
    assert edits.with_families(run.problem, True) == slipped.problem


def test_a_family_can_become_a_sum_and_back():
    problem = run_on(SLIP).problem
    line, season = problem.hypotheses[0], problem.hypotheses[5]
    assert edits.as_kind(problem, season, "linear").same_process(line)
    assert edits.as_kind(problem, line, "linear + periodic").same_process(season)
    assert edits.with_another(edits.without_hypothesis(problem, 5)).names[5] == "smooth"


def test_two_classes_are_labels_with_their_names():
    table = read_table(b"dose,state\n1.5,dead\n2,alive\n4,dead\n5,alive\n7,alive\n9,alive\n")
    run = revealing(run_on(SLIP).on_table(pools.from_table(table, "dose", "state")), [0, 1, 3, 4])
    assert (run.study.y.tolist(), run.problem.y_name) == ([1, 0, 0, 0], "p(state = dead)")
    assert "gave class alive at x = 7" in narration.last_query(run)
    assert run.problem.error(run.study) == np.mean((run.study.predict().average > 0.5) == [1, 0, 1, 0, 0, 0])


def test_a_run_stored_before_slips_were_looked_for_opens_with_every_query():
    text = (SAMPLES / "run-v2-table.json").read_text()
    run = documents.load("run", Scene, text)
    run.check()
    stored = json.loads(text)["content"]["queries"]
    assert list(drawn(run, "observations").y) == [seen["y"] for seen in stored]
    assert (run.count, run.slips, len(run.problem.names)) == (20, [11], 5)


def test_a_stored_run_keeps_its_limits_and_its_unmeasured_rows():
    run = documents.load("run", Scene, (SAMPLES / "run-v2-limits.json").read_bytes())
    pool = run.problem.pool
    assert (pool.y[list(pool.bounded)].tolist(), pool.unmeasured.tolist()) == ([0.05], [[64.0]])
    assert (run.count, run.problem.names[-1]) == (4, "smooth trend + season")


def test_a_table_is_scored_only_where_it_can_be_measured(power_law):
    run = power_law.head(5)
    scores, rows = drawn(run, "MaxCE"), np.flatnonzero(run.study.available)
    assert scores["x"] == pytest.approx(run.problem.pool.x[rows, 0])
    assert scores["y"] == pytest.approx(run.study.scores("maxce")[rows])
    assert "MaxCE" not in [trace.get("name") for trace in run_curves.curves(run.after(len(rows)))["data"]]


def test_a_leader_on_a_table_is_not_called_a_verdict(slipped):
    assert "no verdict" in narration.judgement(slipped.problem, 0, truth_shown=True)


@pytest.mark.parametrize(
    ("header", "row", "wanted"),
    [
        ("mouse,dose,survived", "M{0},{1},{2}", ("dose", "survived")),
        ("dose,weight,sex", "{1},{1}.{0},{2}", ("dose", "weight")),
    ],
)
def test_two_words_are_the_outcome_only_beside_a_single_number(header, row, wanted):
    rows = [row.format(i, 5 * i + 5, "ab"[i > 5]) for i in range(12)]
    assert pools.likely_columns(read_table("\n".join([header, *rows]).encode())) == wanted
