import io
import json
import os
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from amsel._util import documents
from amsel.advisor import account, advice, conclusion, gain
from amsel.advisor.campaign import Campaign
from amsel.advisor.conclusion import conclude
from amsel.advisor.starts import on_ranges, on_upload
from amsel.strategies import usable
from amsel.tables import read_table
from amsel.tables.ranges import Range
from amsel.tables.source import Source
from tests.support import SAMPLES, partly_measured, shared


def opened(text, **changes):
    return on_upload(Source.of(read_table(text.encode()), "table.csv")).but(**changes)


def test_a_batch_is_of_unmeasured_rows_that_lie_apart(suggest):
    x = np.repeat(np.linspace(0, 10, 101), 2)
    table = "x,y\n" + "".join(
        f"{v:g},{np.sin(v) + i % 3 / 9 if i % 25 == 0 else ''}\n" for i, v in enumerate(x)
    )
    result = suggest(table, "--target", "Y", "--batch", "5")
    assert (result["rows"], result["labelled"], len(result["next"])) == (202, 9, 5)
    assert all((row - 1) % 25 for row in result["next"])
    assert np.diff(np.sort(x[np.array(result["next"]) - 1])).min() > 0.35
    assert sum(result["probabilities"].values()) == pytest.approx(1)


def test_under_three_labels_there_is_no_verdict(suggest):
    result = suggest("x,y\n0,1\n1,\n5,\n9.5,\n10,2\n", "--target", "y", "--batch", "9")
    assert (result["verdict"], result["adequate"], result["next"]) == (None, None, [3, 2, 4])


def test_what_is_set_aside(suggest):
    table = "id,who,a,unit,y\n1,p,0.5,7,1\n2,q,,7,2\n3,r,0.7,7,3\n4,s,0.9,7,\n"
    assert [note.split(":")[0] for note in suggest(table, "--target", "y")["set_aside"]] == [
        "Column 'id'", "Column 'who'", "Column 'unit'", "Row 2",
    ]  # fmt: skip
    result = suggest("a,y\n1.5,1\n1.5,1.0\n1.5,2\n3,4\n3,\n3,\n", "--target", "y")
    assert (result["labelled"], result["set_aside"]) == (4, [])
    assert suggest("dose,y\n1,4\n2,5\n3,\n4,8\n", "--target", "y")["columns"] == ["dose"]


@pytest.mark.parametrize("labels", [("yes", "No"), ("-", "+"), ("none", "some"), ("1", "2")])
def test_any_two_labels(suggest, labels):
    rows = [f"{i / 7},{labels[i > 6] if i % 4 else ''}" for i in range(16)]
    result = suggest("\n".join(["x,y", *rows]), "--target", "y")
    assert (set(result["classes"]), result["labelled"], result["adequate"]) == (set(labels), 12, True)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("x,y\n1,2\n2,3\n4,oops\n5,6\n", "", "Row 3, column 'y' holds 'oops'"),
        ("x,y\n1,2\n2.5,3\nl0,4\n5,6\n", "", "Row 3, column 'x' holds 'l0'"),
        ("x,y\n1,a\n2,b\n4,c\n", "", "3 classes"),
        ("x,z\n1,2\n2,3\n", "", "No single column is named 'y'"),
        ("x,y\n1,2\n2,3\n", "--inputs y", "is the target"),
        ("x,y\n1,2\n2,3\n", "--batch 0", "batch size"),
        ("a,b,c,d,e,f,g,y\n" + "1,1,1,1,1,1,1,1\n2,2,2,2,2,2,2,2\n", "--question features", "--ask"),
        ("x,y\n" + "".join(f"{i}.5,{i}\n" for i in range(2001)), "", "limit is 2,000"),
        ("x,y\n" + "".join(f"{i}.5,{i % 2}\n" for i in range(501)), "", "501 rows are labelled"),
    ],
    ids=range(9),
)
def test_refusals_name_the_cause(suggest, table, options, message):
    assert message in suggest(table, "--target", "y", *options.split())


def test_inputs_not_in_question_stay_in_every_hypothesis():
    campaign = opened(partly_measured(), question="features", asked=("b",))
    assert [family.features for family in campaign.study.hypotheses] == [(0,), (0, 1)]
    assert list(account.summary(campaign)["inputs"]) == ["b"]


def test_entries_skips_and_corrections_survive_both_files():
    campaign = opened(partly_measured().replace(",", ";").replace(".", ","), batch=4)
    batch = advice.proposals(campaign)
    campaign = campaign.record(batch, {0: "0,25", 2: None})
    assert advice.proposals(campaign) == [batch[1], batch[3]]
    campaign = campaign.enter(batch[0].row, "1.25").enter(0, "-3")
    assert campaign.data.y[campaign.told].min() == -3
    assert not campaign.study.available[[batch[0].row, batch[2].row]].any()
    loaded = documents.load("data", Campaign, documents.dump("data", campaign))
    assert (loaded, account.summary(loaded)) == (campaign, account.summary(campaign))
    again = on_upload(Source.of(read_table(campaign.to_csv()), ""))
    np.testing.assert_array_equal(again.measured.y, campaign.measured.y)
    assert campaign.head(campaign.count - 1).measured.y[0] != -3


@pytest.mark.parametrize("typed", ["abc", "1,500", "12kg", "inf", "1e999"])
def test_a_doubtful_typed_value_is_refused(typed):
    with pytest.raises(ValueError, match=typed):
        opened(partly_measured()).enter(20, typed)


def test_downloaded_cells_are_no_formulas():
    campaign = opened("=a,note,y\n-1.5,@SUM(1),\n2,+cmd,\n3,ok,\n", target="y").enter(0, "=1+1")
    assert campaign.to_csv().decode("utf-8-sig").split()[:3] == [
        "'=a,note,y",
        "-1.5,'@SUM(1),'=1+1",
        "2,'+cmd,",
    ]


def test_with_no_table_a_point_is_refined_beyond_the_grid():
    campaign = Campaign(ranges=(Range.parse("t: 20 to 80"), Range.parse("p H, 4, 9,5")), target="yield")
    assert campaign.ranges[1] == Range("p H", 4, 9.5)
    gains = []
    for _ in range(8):
        (proposal,), study = advice.proposals(campaign), campaign.study
        if not campaign.planned(1).fills_space:
            gains.append(study.scores(at=[proposal.x])[0] - study.scores().max())
        campaign = campaign.record([proposal], {0: f"{np.sin(proposal.x[0] / 9) * proposal.x[1]:.4f}"})
    assert min(gains) > -1e-9
    assert max(gains) > 0
    skipped = advice.proposals(campaign)
    assert advice.proposals(campaign.record(skipped, {0: None})) != skipped
    assert campaign.enter(1, "7").study.y[1] == 7


def test_a_replay_sees_revealed_labels_only():
    campaign = opened(partly_measured(60), replay=True)
    for _ in range(6):
        campaign = campaign.step()
    hidden = next(row for row in range(60) if row not in campaign.revealed)
    changed = campaign.enter(hidden, "900").but(revealed=campaign.revealed, choosers=campaign.choosers)
    assert (replace(changed).study.scores() == campaign.study.scores()).all()
    assert len(gain.at_random(campaign, 6).observations) == 6


def test_reasons_to_stop():
    line = "x,y\n" + "".join(f"{x},{np.sin(x)}\n" for x in np.linspace(0, 6, 25)) + "2.1,\n"
    assert conclusion.conclude(opened(line, target="y")).stop == "threshold"
    assert conclusion.conclude(opened(partly_measured(), budget=8)).stop == "budget"
    assert conclusion.conclude(opened("x,y\n1.5,2\n2,5\n4,3\n")).stop == "pool-empty"
    same = "x,y\n" + "".join(f"{i % 2},{i % 2 + np.sin(i)}\n" for i in range(60)) + "1,\n"
    assert conclusion.conclude(opened(same, target="y")).stop == "indistinguishable"
    assert conclusion.conclude(opened(partly_measured())).stop is None


def test_version_1_files_open():
    table, points = (
        documents.load("data", Campaign, (SAMPLES / f"{n}-v1.json").read_bytes()) for n in ("data", "ranges")
    )
    assert (len(table.table), table.study.y[-1], table.study.skipped, table.batch) == (60, 0.5, (21,), 2)
    assert (points.study.x.tolist(), points.measured.classes) == ([[30.0]], ("good",))


@pytest.mark.parametrize("known", [0, 2, 6])
def test_a_replay_of_version_3_gets_a_chooser_for_each_row(known):
    document = json.loads(documents.unpacked((SAMPLES / "data-v3-nuclei.link").read_text().strip()))
    stored = document["content"]
    last = stored["choosers"] = stored["choosers"][6 - known :]
    replay = documents.load("data", Campaign, json.dumps(document))
    assert list(replay.revealed) == stored["revealed"]
    assert replay.chosen_by == [""] * (6 - known) + last
    assert replay.step().head(5).chosen_by == replay.chosen_by[:5]


def test_a_replay_of_version_4_opens_only_with_a_chooser_for_each_row():
    text = (SAMPLES / "data-v4.json").read_text()
    assert documents.load("data", Campaign, text).chosen_by == ["", "", "space-filling", "auto"]
    with pytest.raises(ValueError, match="one chooser for each"):
        documents.load("data", Campaign, text.replace('"choosers":["",', '"choosers":['))


def test_a_replay_of_the_yachts_settles_nothing_that_all_rows_deny():
    whole = Campaign(
        Source.of(read_table(shared("yacht_hydrodynamics.data").read_bytes()), "yacht"), target="7"
    )
    whole = whole.but(question="features")
    assert (conclude(whole).winner, conclude(whole).stop) == (None, "pool-empty")
    early = whole.but(replay=True).after(30)
    assert (conclude(early).winner, conclude(early).stop) == (None, None)
    soon, at_last = early.study.input_probabilities, whole.study.input_probabilities
    assert (at_last[soon > early.threshold] > 0.5).all()
    assert (at_last[soon < 1 - early.threshold] < 0.5).all()


def test_the_froude_number_matters(suggest):
    result = suggest(shared("yacht_hydrodynamics.data"), "--target", "7", "--question", "features")
    assert (result["rows"], result["next"], result["inputs"]["6"] > 0.99) == (308, [], True)


@pytest.mark.parametrize(
    ("name", "target", "missing", "rows", "labelled", "inputs"),
    [
        ("mcycle.csv", "accel", (), 133, 133, 1),
        ("winequality-red.csv", "quality", (), 1599, 1359, 11),
        ("Concrete_data.csv", None, (), 1030, 1005, 8),
        ("penguins.csv", "sex", (), 344, 333, 7),
        ("penguins.csv", "body_mass_g", (), 344, 333, 7),
        ("co2_mm_mlo.txt", "4", ("-99.99",), 682, 675, 6),
        ("ct_slices_subset.csv", "reference", (), 757, 757, 378),
    ],
)
def test_real_tables(name, target, missing, rows, labelled, inputs):
    table = read_table(shared(name).read_bytes(), missing)
    campaign = Campaign(Source.of(table, name), target=target or table.names[-1])
    assert len(table) == rows
    assert len(campaign.study.observations) == labelled
    assert len(campaign.data.inputs) == inputs
    assert "patientId" not in campaign.data.inputs


def test_percentages_in_a_workbook_are_typed_as_they_are_shown():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [("x", "y", "Remarks"), (1.5, 0.23), (2.5, 0.41), (4, None)]:
        book.active.append(row)
    for cell in book.active["B"]:
        cell.number_format = "0.0%"
    book.save(file)
    campaign = on_upload(Source.of(read_table(file.getvalue()), "")).enter(2, "48%")
    assert campaign.study.y.tolist() == [23, 41, 48]


@pytest.mark.parametrize("seed", range(int(os.environ.get("AMSEL_WALK", 40))))
def test_any_small_table_gives_finite_advice(seed):
    rng = np.random.default_rng(seed)
    rows, inputs = rng.integers(2, 14), rng.integers(1, 4)
    x = rng.choice(
        [
            rng.random((rows, inputs)),
            rng.integers(3, size=(rows, inputs)),
            rng.lognormal(0, 6, (rows, inputs)),
        ]
    )
    y = rng.choice(
        [x[:, 0], rng.integers(2, size=rows), np.ones(rows), rng.standard_cauchy(rows), np.eye(rows)[0]]
    )
    y = y * 10.0 ** rng.integers(-20, 20)
    lines = [
        ",".join([*(f"{v:.17e}" for v in point), f"{value:.17e}" * int(rng.random() < 0.8)])
        for point, value in zip(x, y.tolist(), strict=True)
    ]
    table = read_table("\n".join([",".join([*"abc"[:inputs], "y"]), *lines]).encode(), ["none"])
    options = {
        "question": rng.choice(["kernel", "features"]).item(),
        "strategy": rng.choice(list(usable(True))).item(),
    }
    summary = account.summary(
        Campaign(Source.of(table, ""), target="y", inputs=tuple("abc"[:inputs]), batch=2, **options)
    )
    assert sum(json.loads(json.dumps(summary, allow_nan=False))["probabilities"].values()) == pytest.approx(1)


def test_none_can_be_the_first_typed_class_and_every_class_can_be_emptied():
    campaign = on_ranges("t 0 10", "y").enter(None, "none", (5.0,)).enter(None, "some", (7.0,))
    assert (campaign.measured.classes, campaign.study.y.tolist()) == (("none", "some"), [0, 1])
    assert opened("x,y\n1.5,yes\n2,\n4,\n", target="y").enter(0, "").told == []
