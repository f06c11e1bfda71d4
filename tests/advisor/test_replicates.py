"""Replicates and other measurements that stand side by side."""

import numpy as np
import pytest

from amsel._util import documents
from amsel.advisor import account, advice, edits, starts, tabs
from amsel.advisor.campaign import Campaign
from amsel.tables.source import Source
from tests.advisor.test_lab_tables import table
from tests.advisor.test_measurements import FEATURES
from tests.advisor.truths import campaign
from tests.support import FAULTS

RIVALS = "--formula", "Michaelis-Menten", "--formula", "Line"
PARTLY = "Assay 7\ndose,a,b,c\n1.5,3.1,2.9,3.2\n3,6.2,,5.8\n4,8.1,7.7,\n6,,,\n9,18.3,17.6,18.1\n"


def partly(text=PARTLY, **changes):
    return campaign(text, target="a", replicates=("b", "c"), **changes)


@pytest.mark.parametrize(
    ("name", "target"), [("replicate-columns", "rep1,rep2,rep3"), ("repeated-names", "wild type")]
)
def test_replicates_side_by_side_equal_the_same_values_in_one_column(suggest, name, target):
    wide = np.loadtxt(FAULTS / f"{name}.csv", delimiter=",", skiprows=1)
    long = suggest(table("S,y", ((row[0], y) for row in wide for y in row[1:])), "--target", "y", *RIVALS)
    result = suggest(FAULTS / f"{name}.csv", "--target", target, *RIVALS)
    assert (result["rows"], result["labelled"], result["columns"]) == (8, 24, ["S"])
    assert (result["probabilities"], result["parameters"]) == (long["probabilities"], long["parameters"])
    found = result["parameters"]["Michaelis-Menten"]["K"]
    assert [found[key] for key in ("median", "low", "high")] == pytest.approx([6.13, 5.09, 7.17], abs=0.2)


def test_wells_and_replicates_are_no_inputs_unless_named(suggest):
    result = suggest(FAULTS / "wells.csv", "--target", "A1", *FEATURES)
    assert (result["columns"], result["inputs"]["time"] > 0.99, len(result["set_aside"])) == (
        ["time"],
        True,
        3,
    )
    result = suggest(FAULTS / "replicate-columns.csv", "--target", "rep1")
    assert result["columns"] == ["S"] and "--target rep1,rep2,rep3" in result["notes"][0]
    assert suggest(FAULTS / "wells.csv", "--target", "A1", "--inputs", "time,A2")["columns"] == ["time", "A2"]


@pytest.mark.parametrize(
    ("header", "target", "inputs"),
    [
        ("t,temp,B02,C11,H12", "B02", "t temp"),
        ("t,Rep A,Rep B,Mean,SD", "Rep B", "t"),
        ("t,rep 1,rep 2,rep 3,Mean", "Mean", "t"),
        ("t,wt,wt.1,ko,ko.1", "wt", "t"),
        ("t,WT_1,WT_2,KO_1,KO_2", "KO_1", "t"),
        ("t,wt,wt,ko,ko", "ko", "t"),
        ("t,wt,,ko,", "wt", "t"),
        ("t,wt,,,", "wt", "t"),
        ("T1,T2,y1,y2,y3", "y1", "T1 T2"),
        ("t,1,2,3,4", "2", "t"),
        ("t,pH,rate,rate_sd,SEM", "rate", "t pH"),
        ("t,Se,CT,Ct Mean,Ct SD", "CT", "t Se"),
        ("t,WT,SD,KO,SD", "KO", "t"),
        ("t,WT mean,WT SD,KO mean,KO SD", "KO mean", "t"),
        ("t,N2,O2,CO2,H2", "H2", "t N2 O2 CO2"),
        ("t,x1,x2,x3,x4", "x4", "t x1 x2 x3"),
        ("T1,T2,T3,T4,T5", "T5", "T1 T2 T3 T4"),
        ("t,mean temp,a1,a2,y", "y", "t mean_temp a1 a2"),
    ],
)
def test_which_columns_are_other_measurements(suggest, header, target, inputs):
    t = np.arange(0.5, 8)
    rows = np.c_[t, np.random.default_rng(0).normal(3 * t[:, None], 1, (8, 4)).round(2)]
    found = suggest(table(header, rows), "--target", target)["columns"]
    assert [name.replace(" ", "_") for name in found] == inputs.split()


def test_the_replicates_of_a_mean_are_not_its_inputs():
    values = np.random.default_rng(0).normal(5, 1, (12, 3)).round(2)
    rows = np.c_[np.arange(0.5, 12), values, values.mean(axis=1).round(2), values.std(axis=1).round(2)]
    now = starts.on_upload(Source.read(table("S,Abs 1,Abs 2,Abs 3,Average,SD", rows).encode(), ""))
    assert (now.target, now.data.inputs) == ("Average", ("S",))


def test_numbered_settings_stay_inputs(suggest):
    rows = [(a, a + b, p, a + p, a + p + 0.1) for a in (20, 60) for b in (0, 5) for p in (5, 7)]
    found = suggest(table("temp1,temp2,pH,y1,y2", rows), "--target", "y1,y2")
    assert found["columns"] == ["temp1", "temp2", "pH"]


def test_a_table_beyond_an_empty_column_costs_no_row():
    data = campaign("x,y,,conc,abs\n1.5,2,,1,3\n2,4,,5,6\n4,7,,,\n").data
    assert (data.inputs, len(data.cells)) == (("x",), 3)


def test_replicates_come_back_with_their_target():
    away = edits.on_target(partly(), "dose")
    assert (away.targets, edits.on_target(away, "a").targets) == (("dose",), ("a", "b", "c"))


def test_wells_are_no_inputs_even_if_there_is_no_other(suggest):
    assert "No column is left" in suggest("A1,A2\n1.5,2\n3,7\n", "--target", "A2")


def test_two_inputs_of_one_name_are_refused(suggest):
    assert "Several columns are named 't'" in suggest("x,t,t,y\n1.5,2,7,3\n2,5,1,4\n", "--target", "y")


def test_an_upload_opens_on_the_first_of_its_measurements():
    for name, targets in (
        ("wells", ("A1",)),
        ("repeated-names", ("wild type", "wild type (3)", "wild type (4)")),
    ):
        assert starts.on_upload(Source.read((FAULTS / f"{name}.csv").read_bytes(), "")).targets == targets


def test_rows_entries_and_the_download_keep_the_users_layout():
    now = partly(batch=5)
    batch = advice.proposals(now)
    assert sorted(account.row_name(now, each.row) for each in batch) == ["row 2, b", "row 3, c", "row 4, a"]
    now = now.record(batch, {i: f"{2 * each.x[0]:g}" for i, each in enumerate(batch)})
    now = now.record(advice.proposals(now), {0: None})
    now = now.record(advice.proposals(now), {0: "12.5"})
    assert not advice.proposals(now)
    wanted = PARTLY.replace("6.2,", "6.2,6").replace("7.7,", "7.7,8").replace("6,,,", "6,12,,12.5")
    assert now.to_csv().decode("utf-8-sig").split() == wanted.split()
    assert "Row 4 (b): failed or skipped, so never proposed" in account.set_aside(now)
    assert documents.load("data", Campaign, documents.dump("data", now)) == now
    assert edits.retargeted(now, "c").measured.y.tolist() == [3.2, 5.8, 8, 12.5, 18.1]
    assert [each.row for each in advice.proposals(now.head(now.count - 1))] == [3]


def test_messages_and_flags_name_the_users_rows(suggest):
    options = "--target", "a,b,c"
    assert "Row 5, column 'b' holds 'oops'" in suggest(PARTLY.replace("17.6", "oops"), *options)
    assert suggest(PARTLY, *options, "--scale", "b=log")["scales"]["a"] == "log"
    slipped = PARTLY.replace("17.6", "176")
    result = suggest(slipped, *options, "--skip", "4,2")
    assert (result["suspects"], result["next"]) == ([5], [3])
    assert result["replicates"] == {"columns": list("abc"), "suspects": ["b"], "next": ["c"], "again": []}
    assert suggest(slipped, *options, "--keep", "5")["suspects"] == []


def test_entries_follow_their_cell_to_a_later_file_and_another_tab():
    base = partly(trusted=(13,))
    now = base.enter(4, "6.1").enter(8, "8.4")
    title, header, *rows = PARTLY.replace("7.7,", "7.7,8.0").splitlines()
    later = edits.on_upload(now, Source.read("\n".join([title, header, *rows[::-1]]).encode(), "")).campaign
    assert (later.entered, later.trusted) == ({("b", 3): "6.1", ("c", 2): "8.4"}, (1,))
    assert [(each.target, each.row, each.value) for each in later.disputed] == [("c", 2, "8")]
    assert later.conceded(later.disputed[0]).measured.y[6:9].tolist() == [8.1, 7.7, 8]
    merged = tabs.merged(now, edits.retargeted(base, "c").enter(3, "12"), base)
    assert merged.measured.y[[4, 8, 11]].tolist() == [6.1, 8.4, 12]


def test_a_kept_value_stays_kept_when_replicates_are_added():
    now = edits.retargeted(campaign(PARTLY, target="a", trusted=(4,)), "a", "b", "c")
    assert [now.numbering.label(cell) for cell in now.trusted] == ["5 (a)"]


def test_a_replay_reveals_one_value_at_a_time():
    now = partly(replay=True).after(20)
    assert sorted(now.study.y) == sorted(now.scaling.target(now.measured.y[~np.isnan(now.measured.y)]))
    assert now.count == 10
