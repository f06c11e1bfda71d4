"""What the user typed, through edits of the table and the inputs, and through a second tab."""

import random

import numpy as np
import pytest

from amsel._util import documents
from amsel.advisor import advice, conclusion, edits, recording, tabs
from amsel.advisor.campaign import Campaign
from amsel.advisor.specs import FormulaSpec
from amsel.advisor.starts import on_ranges, on_upload
from amsel.formulas.priors import Interval
from amsel.tables import ranges
from amsel.tables.renaming import Renaming
from amsel.tables.source import Source
from tests.support import FAULTS, SAMPLES, partly_measured

HEADER, *ROWS = partly_measured().splitlines()
MORE = [f"1.{i},0.5," for i in range(5)]


def source(rows, header=HEADER):
    return Source.read("\n".join([header, *rows]).encode(), "table.csv")


def measuring():
    """Row 21 is 0.5, row 31 is 1.25, and row 41 is skipped."""
    return on_upload(source(ROWS)).enter(20, "0.5").enter(30, "1.25").enter(40, None)


def filled(rows, **values):
    return [
        row.rpartition(",")[0] + "," + values[f"r{i}"] if f"r{i}" in values else row
        for i, row in enumerate(rows)
    ]


def typed(campaign):
    """Each entry, by the inputs of its row."""
    inputs = np.c_[campaign.table.numbers("a"), campaign.table.numbers("b")]
    return {tuple(inputs[row].tolist()): entry.value for row, entry in campaign.latest.items()}


SAVED_AGAIN = {
    "appended": lambda rows: source([*rows, *MORE]),
    "shuffled": lambda rows: source(random.Random(0).sample([*rows, *MORE], 65)),
    "columns swapped": lambda rows: source(
        ["{1},{2},{0}".format(*row.split(",")) for row in MORE + rows], "b,y,a"
    ),
    "decimal commas": lambda rows: source(
        [row.replace(",", ";").replace(".", ",") for row in MORE + rows], "a;b;y"
    ),
    "filled in": lambda rows: source([*MORE, *filled(rows, r20="0.50", r30="1.25")]),
}


@pytest.mark.parametrize("saved", SAVED_AGAIN.values(), ids=SAVED_AGAIN)
def test_a_longer_table_keeps_entries_skips_settings_formulas_and_the_batch(saved):
    formulas = (FormulaSpec("mine", "c * a", (("c", Interval(0, 2)),)),)
    old = advice.held(measuring().but(batch=3, threshold=0.9, formulas=formulas, trusted=(2,)))
    carried = edits.on_upload(old, saved(ROWS))
    new = carried.campaign
    assert (len(new.table), typed(new), new.disputes) == (65, typed(old), ())
    assert (new.threshold, new.formulas) == (0.9, formulas)
    assert new.measured.y[new.trusted[0]] == old.measured.y[2]
    assert [set(each.x) for each in advice.proposals(new)] == [set(each.x) for each in old.pending]
    assert (len(new.study.y), new.study.available.sum()) == (10, 54)
    assert "and 5 more" in carried.said and "2 typed values, 1 skip, 1 formula and settings" in carried.said


@pytest.mark.parametrize(
    "other", [source(ROWS[1:] + MORE), source(ROWS, "a,c,y"), source(["9,9,1", *ROWS[1:]])]
)
def test_another_table_is_another_study(other):
    assert edits.on_upload(measuring(), other) is None


@pytest.mark.parametrize(("name", "is_same"), [("{row}", True), ("T{row}", False), ("10{row}", False)])
def test_rows_may_be_numbered_anew_but_other_samples_are_another_study(name, is_same):
    first = "S{row}" if "T" in name else "{row}"
    old = on_upload(source([f"{first.format(row=i)},{row}" for i, row in enumerate(ROWS)], "id,a,b,y")).enter(
        20, "1"
    )
    later = source([f"{name.format(row=i)},{row}" for i, row in enumerate(ROWS[::-1])], "id,a,b,y")
    carried = edits.on_upload(old, later)
    assert (carried and typed(carried.campaign)) == (typed(old) if is_same else None)


def test_where_the_file_has_another_value_both_are_shown():
    old = measuring().enter(1, "7")  # a correction, which the file still lacks
    carried = edits.on_upload(old, source(filled(ROWS, r0="9", r20="0.7", r40="<0.1") + MORE))
    new = carried.campaign
    assert [(each.row, each.value) for each in new.disputed] == [(20, "0.7"), (40, "<0.1")]
    assert f"row 1 from {ROWS[0].split(',')[2]} to 9" in carried.said
    assert new.measured.y[[0, 1, 20]].tolist() == [9, 7, 0.5]
    settled = recording.settled(new, new.disputed[0]).conceded(new.disputed[1])
    assert (settled.disputes, settled.measured.y[[20, 40]].tolist()) == ((), [0.5, 0.05])
    assert not edits.on_upload(new, source(filled(ROWS, r20="0.5") + MORE)).campaign.disputes


def test_a_disputed_value_holds_back_the_verdict():
    header, *rows = (FAULTS / "batch-first.csv").read_text().splitlines()
    whole = on_upload(source(rows, header))
    formulas = tuple(map(whole.rivals.of_catalogue, ("Michaelis-Menten", "Line")))
    old = on_upload(source(filled(rows, r3=""), header)).enter(3, rows[3].split(",")[-1])
    new = edits.on_upload(
        old.but(question="formula", formulas=formulas), source(filled(rows, r3="1"), header)
    ).campaign
    assert "two values for row 4" in conclusion.conclude(new).details[0]
    assert conclusion.conclude(recording.settled(new, new.disputed[0])).winner == "Michaelis-Menten"


@pytest.mark.parametrize("seed", range(20))
def test_among_replicates_no_value_is_lost_or_counted_twice(seed):
    rng = random.Random(seed)
    rows = [[dose, f"{rng.random():.3f}" if rng.random() < 0.4 else ""] for dose in [1, 2, 4, 8] * 4]
    old = on_upload(source([f"{dose},{y}" for dose, y in rows], "dose,y"))
    expected = [(dose, float(y)) for dose, y in rows if y]
    for row in rng.sample([i for i, (_, y) in enumerate(rows) if not y], 4):
        old = old.enter(row, value := f"{rng.random():.3f}")
        expected.append((rows[row][0], float(value)))
        rows[row][1] = rng.choice(["", value])
    later = rng.sample([*rows, [2, ""], [4, "5.5"]], 18)
    new = edits.on_upload(old, source([f"{dose},{y}" for dose, y in later], "dose,y")).campaign
    held = [(dose, y) for (dose, _), y in zip(later, new.measured.y, strict=True) if not np.isnan(y)]
    assert (sorted(held), new.disputes) == (sorted([*expected, (4, 5.5)]), ())


def test_a_later_file_is_read_with_the_options_that_were_chosen():
    rows = filled(ROWS, r9="tbd")
    old = edits.reread(on_upload(source(rows)), missing=("tbd",)).enter(9, "2")
    assert edits.on_upload(old, source(MORE + rows)).campaign.measured.y[14] == 2


def test_a_batch_stays_through_another_question_and_target():
    both = on_upload(source([f"{row},{row.split(',')[2][::-1][:2]}" for row in ROWS], "a,b,y,z"))
    old = advice.held(both.but(target="y", batch=4))
    rows = [each.row for each in old.pending]

    def asked(campaign):
        return [each.row for each in advice.proposals(campaign)]

    other = edits.retargeted(old.but(question="features"), "z")
    assert asked(other) == rows != asked(other.but(pending=()))
    other = other.record(advice.proposals(other), {0: "1", 1: "2"})
    assert (asked(other), asked(edits.retargeted(other, "y"))) == (rows[2:], rows)


def without_table():
    campaign = on_ranges("tmep 20 80\npH 4 9\nsolvent = water, ethanl", "yeild")
    return campaign.enter(None, "1.5", (30, 5, 1)).enter(None, None, (70, 8, 0)).enter(0, "2.5")


def renamed(campaign, lines, target):
    renaming = Renaming.between(campaign.ranges, ranges.parse(lines))
    return renaming and edits.on_ranges(campaign, renaming, target)


def points(campaign):
    rows = zip(campaign.table.cells.tolist(), campaign.latest.values(), strict=True)
    return [dict(zip(campaign.data.inputs, cells, strict=False)) | {"": entry.value} for cells, entry in rows]


@pytest.mark.parametrize(
    "lines",
    [
        "temp 20 80\npH 4 9\nsolvent = water, ethanol",
        "solvent = DMSO, ethanol, water\npH 4 9\ntemp 20 80",
        "pH 6 7\ntemp 1 1000 log\nsolvent = ethanol, water",
    ],
)
def test_values_follow_renamed_and_reordered_inputs(lines):
    formula = FormulaSpec("mine", "c * tmep + pH", (("c", Interval(0, 2)),))
    old = without_table().but(formulas=(formula,), scales=(("tmep", "log"),))
    carried = renamed(old, lines, "yield")
    new = carried.campaign
    assert points(new) == [
        {"temp": "30", "pH": "5", "solvent": "ethanol", "": "2.5"},
        {"temp": "70", "pH": "8", "solvent": "water", "": None},
    ]
    assert (new.formulas[0].text, new.scales, new.study.y.tolist()) == (
        "c * temp + pH",
        (("temp", "log"),),
        [2.5],
    )
    assert all(f"“{name}”" in carried.said for name in ("tmep", "yeild"))
    assert ranges.hold(new.ranges, advice.proposals(new)[0].x)


@pytest.mark.parametrize(
    "lines",
    [
        "tmep 20 80\npH 4 9",
        "tmep 20 80\npH 4 9\nsolvent = water, ethanl\ntime 1 2",
        "tmep 20 80\npH 4 9\nsolvent 0 1",
    ],
)
def test_other_inputs_are_another_study(lines):
    assert renamed(without_table(), lines, "yeild") is None


@pytest.mark.parametrize(
    ("old", "new", "is_doubtful"),
    [
        ("tmep 20 80", "temp 40 60", False),
        ("T 20 80", "heat 20 80", False),
        ("temp 20 80", "Temperature 20 90", False),
        ("s = a, b", "solvent = B, c, a", False),
        ("s = water, DMSO", "s = water, THF", False),
        ("conc A 0 10", "conc C 100 500", True),
        ("Temperature 20 80", "time 10 100", True),
        ("s = methanol, water", "s = ethanol, water", True),
    ],
)
def test_a_new_name_that_may_mean_another_thing_is_in_doubt(old, new, is_doubtful):
    assert bool(Renaming.between(ranges.parse(old), ranges.parse(new)).doubts([(0,)])) == is_doubtful


def test_the_points_of_a_batch_that_a_narrower_range_leaves_out_are_named():
    old = advice.held(on_ranges("t 0 10", "y").enter(None, "1", (5,)).but(batch=2))
    carried = renamed(old, "t 0 6", "y")
    assert [each.x for each in advice.proposals(carried.campaign)] == [(0,)]
    assert "leave out 1 point of the batch" in carried.said


def test_a_column_that_is_being_filled_in_becomes_no_input_but_one_that_begins_to_vary_does():
    rows = [f"{i},20,{i / 3 if i < 6 else ''},{i * i if i < 4 else ''}" for i in range(0, 20, 2)]
    old = on_upload(source(rows, "dose,temp,y,z")).but(target="y").enter(9, "4")
    later = [f"{row.rpartition(',')[0]},{i * i}" if i < 9 else row for i, row in enumerate(rows)]
    new = edits.on_upload(old, source([*later, "3,30,,7"], "dose,temp,y,z")).campaign
    assert (old.data.inputs, new.data.inputs, len(new.study.y)) == (("dose",), ("dose", "temp"), 4)


def test_an_input_takes_no_name_that_is_in_use():
    with pytest.raises(ValueError, match="Two inputs are named 't'"):
        ranges.parse("t 0 1\nT 0 2")
    old = on_ranges("t 0 1", "y").but(formulas=(FormulaSpec("mine", "c * t"),))
    with pytest.raises(ValueError, match="has a parameter called c"):
        renamed(old, "c 0 1", "y")


def test_two_tabs_changes_are_merged_and_their_conflicts_disputed():
    base = measuring()
    ours = base.enter(10, "1").enter(11, "2").enter(12, "3").but(batch=2)
    theirs = base.head(2).enter(11, "2").enter(12, "4").enter(20, "0.6").but(threshold=0.8)
    merged = tabs.merged(ours, theirs, base)
    assert {row: each.value for row, each in merged.latest.items()} == {
        10: "1",
        11: "2",
        12: "3",
        20: "0.6",
        30: "1.25",
    }
    assert [(each.row, each.value, each.origin) for each in merged.disputes] == [(12, "4", "tab")]
    assert (merged.batch, merged.threshold) == (2, 0.8)


def test_a_value_joins_the_longer_table_of_another_tab():
    base = measuring()
    ours, theirs = base.enter(10, "1"), edits.on_upload(base, source(MORE + ROWS)).campaign.enter(0, "2")
    for merged in (tabs.merged(ours, theirs, base), tabs.merged(theirs, ours, base)):
        assert typed(merged) == typed(ours) | {(1.0, 0.5): "2"}


def test_two_tabs_points_are_merged_across_a_renaming():
    base = on_ranges("tmep 20 80", "y").enter(None, "1", (30,))
    ours = base.enter(None, "2", (40,)).enter(None, "3", (50,))
    theirs = renamed(base, "temp 20 80", "yield").campaign
    merged = tabs.merged(ours, theirs.enter(None, "4", (50,)).enter(None, "5", (30,)), base)
    assert [(each["temp"], each[""]) for each in points(merged)] == [
        ("30", "1"),
        ("50", "3"),
        ("30", "5"),
        ("40", "2"),
    ]
    assert [(each.row, each.value) for each in merged.disputed] == [(1, "4")]


@pytest.mark.parametrize("name", ["ridge.csv", "preamble.dat"])
def test_a_study_file_holds_its_table_once(name):
    campaign = on_upload(Source.read((FAULTS / name).read_bytes(), name))
    document = documents.dump("data", campaign)
    assert b'"packed":""' in document
    assert documents.load("data", Campaign, document) == campaign


def test_a_stored_study_with_formulas_a_dispute_and_a_parked_batch_opens():
    opened = documents.load("data", Campaign, (SAMPLES / "data-v3.json").read_bytes())
    opened.check()
    assert opened.table.cells[[0, -1]].tolist() == [["1", "2.1", ""], ["9", "", ""]]
    assert [each.text for each in opened.formulas] == ["a + b * x", "c * x^2"]
    assert (opened.latest[4].value, opened.disputed[0].value, len(dict(opened.parked)["z"])) == (
        "9.8",
        "10.1",
        2,
    )
    assert opened.study.y.tolist() == [2.1, 3.9, 6.2, 8, 9.8]
