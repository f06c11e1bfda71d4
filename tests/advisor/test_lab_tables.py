"""Nothing in a table is lost or changed by a guess."""

import csv
import io

import numpy as np
import pytest

from amsel._util import documents
from amsel.advisor import account, conclusion, edits, starts
from amsel.advisor.campaign import Campaign
from amsel.tables.source import Source
from tests.advisor.test_measurements import FEATURES, fault
from tests.advisor.truths import campaign
from tests.support import FAULTS, SAMPLES
from tests.tables import writers


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def of_levels(cells):
    return campaign(table("kind,x,y", ((cell, i * 7 % 11 + 0.5, i * i % 13) for i, cell in enumerate(cells))))


@pytest.mark.parametrize(
    ("name", "target", "factor", "levels", "rows"),
    [
        ("sodium", "yield", "catalyst", ("K", "Li", "Na"), 24),
        ("plus-minus", "yield", "drug", ("+", "-"), 18),
        ("genotype", "height", "genotype", ("AA", "Aa", "aa"), 18),
    ],
)
def test_no_level_is_lost(name, target, factor, levels, rows):
    now = fault(name, target, question="features")
    assert starts.on_upload(now.upload).target == target
    assert (now.data.levels[0], len(now.told)) == (levels, rows)
    assert conclusion.input_probabilities(now)[factor] > 0.99


@pytest.mark.parametrize(
    ("cells", "levels", "rows"),
    [
        ("EU NA AS " * 4, "AS EU NA", 12),
        ("none Na " * 4, "Na none", 8),
        ("- + ++ " * 4, "+ ++ -", 12),
        ("wild null " * 4, "null wild", 8),
        ("Rr rr " * 4, "Rr rr", 8),
        ("Water " + "water oil " * 4, "oil water", 9),
        ("Li. Ｌｉ " + "Li K " * 4, "K Li", 10),
        ("male female NA " * 4, "female male", 8),
        ("red blue " * 4 + "- n/a ? NaN", "blue red", 8),
    ],
)
def test_a_word_is_missing_only_where_it_cannot_be_a_level(cells, levels, rows):
    data = of_levels(cells.split()).data
    assert (data.levels[0], len(data.cells)) == (tuple(levels.split()), rows)


def test_a_level_in_doubt_is_kept_and_asked_about():
    now = of_levels(["WT", "KO", "NA"] * 4)
    assert "--missing=NA" in account.treatment(now)[0]
    assert edits.reread(now, missing=("NA",)).data.levels[0] == ("KO", "WT")


@pytest.mark.parametrize(
    ("cells", "classes"),
    [("K Na", "K Na"), ("A a", "A a"), ("yes Yes no NO NA", "no yes"), ("PASS NA", "PASS"), ("a b -", "a b")],
)
def test_the_classes_of_a_target(cells, classes):
    assert campaign(table("x,y", enumerate(cells.split() * 3))).measured.classes == tuple(classes.split())


@pytest.mark.parametrize("cells", ["Li Na K", "AA Aa aa", "- + ++"])
def test_no_class_of_three_is_dropped(cells):
    with pytest.raises(ValueError, match="3 classes"):
        campaign(table("x,y", enumerate(cells.split() * 3))).validate()


def test_an_entry_follows_its_level_when_the_rows_are_sorted():
    rows = [(kind, x, "") for x in (1.5, 2.5) for kind in ("AA", "Aa", "aa")]
    now = campaign(table("kind,x,y", rows)).enter(2, "7")
    later = edits.on_upload(now, Source.read(table("kind,x,y", rows[::-1]).encode(), "")).campaign
    assert later.table.cells[later.entries[0].row, :2].tolist() == ["aa", "1.5"]


def test_notes_cost_no_row():
    data = fault("operator-note", "yield").data
    assert (len(data.cells), "operator note" in data.columns_aside) == (30, True)
    data = of_levels(["", "cloudy", "ok", "ok", "cloudy"] * 4).data
    assert (len(data.cells), data.inputs) == (20, ("x",))
    assert of_levels(["", *["red", "blue"] * 4]).data.inputs == ("kind", "x")


def test_a_level_that_is_written_once_for_its_group():
    now = of_levels(["wild", "", "", "", "mutant", "", ""])
    assert [now.data.value(0, code) for code in now.data.x[:, 0]] == ["wild"] * 4 + ["mutant"] * 3
    assert "merged cells" in account.treatment(now)[-1] and starts.on_upload(now.upload).target == "y"
    assert campaign("t,mass,y\n1.5,5,1\n2,,\n3,10,3\n5,,\n").data.inputs == ("t",)
    assert campaign("t,dose,y\n1.5,5,1\n2,,2\n1.5,10,3\n2,,5\n").data.x[:, 1].tolist() == [5, 5, 10, 10]
    assert campaign("t,seen,y\n1.5,foam,1\n2,,2\n3,,4\n4,red,3\n6,,5\n").data.inputs == ("t",)


def test_a_negative_limit(suggest):
    result = suggest(FAULTS / "negative-limit.csv", "--target", "rssi")
    assert (result["suspects"], result["period"]) == ([], None)
    now = fault("negative-limit", "rssi")
    assert now.data.y[11:].tolist() == [-70] * 9 and now.enter(10, "<-68").data.y[10] == -68


@pytest.mark.parametrize("formulas", [(), ("--formula", "Line", "--formula", "Decay to a plateau")])
@pytest.mark.parametrize("limit", [70, -20])
def test_limits_make_no_slip_and_no_verdict_on_a_plateau(suggest, limit, formulas):
    x = np.arange(1.5, 25)
    y = (limit + 26 - 2 * x + np.random.default_rng(0).normal(0, 0.3, len(x))).round(1)
    text = table("x,y", zip(x, [value if value > limit else f"<{limit}" for value in y], strict=True))
    result = suggest(text, "--target", "y", *formulas)
    assert (result["suspects"], campaign(text).data.y[-1]) == ([], limit)
    assert result["verdict"] in (None, "linear", "Line")


def test_a_verdict_may_not_rest_on_limits(suggest):
    noise = np.random.default_rng(0).normal(0, 1, 24)
    rows = [(i + 0.5, round(60 + noise[i], 1) if i < 12 else "<5") for i in range(24)]
    result = suggest(table("x,y", rows), "--target", "y", *FEATURES)
    assert result["inputs"]["x"] > 0.99 and result["verdict"] is None


def test_minutes_and_seconds():
    now = fault("minutes-seconds", "time")
    assert now.data.y[[5, 6]] * 3600 == pytest.approx([59 * 60 + 10, 69 * 60 + 15])
    assert now.enter(5, "58:20").latest[5].value == "0:58:20"
    sampled = campaign(
        table("t,y", zip(["0:30", "5:00", "30:00", "1:00:00", "24:00:00"], "31415", strict=True))
    )
    assert sampled.data.x[:, 0] * 60 == pytest.approx([0.5, 5, 30, 60, 1440])


def test_a_typed_time_is_read_with_its_column():
    laps = campaign("x,y\n1.5,40:00\n2,59:30\n4,\n").enter(2, "1:12:00")
    hours = campaign("x,y\n1.5,01:00:00\n2,02:30:00\n4,\n").enter(2, "1:15")
    for now, wanted in ((laps, [40, 59.5, 72]), (hours, [60, 150, 75])):
        for each in (now, campaign(now.to_csv().decode("utf-8-sig"))):
            assert each.data.y * 60 == pytest.approx(wanted)


def test_dilutions_are_no_times():
    assert fault("ratios", "od").data.x[:4, 0].tolist() == [0.1, 0.05, 0.025, 0.0125]
    assert campaign("serum,y\n1:25,3\n1:250,2\n1:2500,1\n").data.x[:, 0].tolist() == [0.04, 0.004, 0.0004]
    assert campaign("Dilution,y\n1:10,3\n1:20,2\n1:50,1\n").data.x[:, 0].tolist() == [0.1, 0.05, 0.02]
    assert of_levels(["1:1", "1:2", "2:1"] * 3).data.levels[0] == ("1:1", "1:2", "2:1")
    titres = campaign("x,y\n1.5,1:40\n2,1:80\n4,\n")
    assert titres.enter(2, "1:160").data.y.tolist() == [1 / 40, 1 / 80, 1 / 160]


def test_an_instruments_steps_make_no_copies():
    assert len(fault("instrument-steps", "y").told) == 160


INSTRUMENTS = {
    "steps": lambda x, rng: np.round((3 * x + rng.normal(0, 0.2, len(x))) / 0.3125) * 0.3125,
    "counts": lambda x, rng: rng.poisson(0.5 * 2.2**x),
    "two digits": lambda x, rng: [float(f"{v:.2g}") for v in 2.5**x * rng.normal(1, 0.03, len(x))],
    "absorbance": lambda x, rng: (
        -np.log10(np.round(256 * 0.7**x + rng.normal(0, 0.7, len(x))) / 256).round(4)
    ),
}


@pytest.mark.parametrize("replicates", [3, 12])
@pytest.mark.parametrize("instrument", INSTRUMENTS)
def test_readings_that_rounding_makes_equal_all_count(instrument, replicates):
    x = np.repeat(np.arange(1.5, 9), replicates)
    for seed in range(20):
        y = INSTRUMENTS[instrument](x, np.random.default_rng(seed))
        assert len(campaign(table("x,y", zip(x, y, strict=True))).told) == len(x)


def test_triplicates_that_were_pasted_twice_count_once():
    x = np.repeat(np.arange(1.5, 9), 3)
    for seed in range(20):
        rows = [*zip(x, np.random.default_rng(seed).normal(3 * x).round(3), strict=True)]
        assert len(campaign(table("x,y", rows * 2)).told) == len(set(rows))


@pytest.mark.parametrize(
    ("name", "cells", "typed", "value"),
    [
        ("y", "20% 25%", "35%", 35),
        ("y", "20% 25%", "35", 35),
        ("y", "0.2 0.25", "35%", 0.35),
        ("y", "20 25", "35 %", 35),
        ("y (%)", "0.2 0.25", "35%", 35),
    ],
)
def test_a_typed_percentage_means_what_the_other_values_mean(name, cells, typed, value):
    now = campaign(table(f"x,{name}", enumerate([*cells.split(), ""])), target=name)
    assert now.enter(2, typed).data.y[2] == value


def test_a_typed_percentage_in_doubt_is_refused():
    with pytest.raises(ValueError, match=r"35 or 0\.35"):
        campaign("x,y\n1.5,0.5\n2,40\n4,\n").enter(2, "35%")


def test_percentages_in_a_workbook_are_typed_with_or_without_the_sign():
    now = Campaign(Source.read((FAULTS / "percent.ods").read_bytes(), ""), target="yield")
    assert now.enter(3, "35%").enter(4, "40").data.y[:5].tolist() == [20, 25, 30, 35, 40]


def test_a_study_that_an_earlier_version_stored_keeps_its_rows_and_entries():
    """Its two blocks were pooled, and the rows with Na did not count."""
    now = documents.load("data", Campaign, (SAMPLES / "data-v3-pooled.json").read_bytes())
    assert (len(now.table), now.entered) == (8, {("rep1", 5): "42", ("rep1", 2): None})
    np.testing.assert_array_equal(now.data.y, [3.1, 4.2, np.nan, 9.9, 31, 42, 79, 99])
    assert "K,2,42,44" in now.to_csv().decode()


AWKWARD = [
    ["Na", "K", "Li"],
    ["+", "-"],
    ["-", "+", "++"],
    ["+/+", "+/-", "-/-"],
    ["AA", "Aa", "aa"],
    ["NA", "EU", "AS"],
    ["none", "Na"],
    ["null", "wild type"],
    ["a, b", 'say "hi"', "x;y"],
    ["Müller", "µ", "級"],
    ["Total", "Mean", "kind"],
    ["T", "F"],
]


def as_text(delimiter, encoding="utf-8"):
    def write(rows):
        csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(rows)
        return file.getvalue().encode(encoding)

    return write


FORMATS = {
    "commas": as_text(","),
    "semicolons": as_text(";", "utf-8-sig"),
    "tabs": as_text("\t", "utf-16"),
    "bars": as_text("|"),
    "zip": lambda rows: writers.zipped({"table.csv": as_text(",")(rows)}),
    "xlsx": writers.xlsx,
    "xls": writers.xls,
    "ods": writers.ods,
}


@pytest.mark.parametrize("form", FORMATS)
def test_every_row_and_level_of_a_random_table_is_read_back(form):
    for seed in range(12 if form in ("xlsx", "xls", "ods") else 60):
        rng = np.random.default_rng([seed, list(FORMATS).index(form)])
        count = rng.integers(9, 30)
        columns = {"kind": rng.permutation(np.resize(AWKWARD[seed % len(AWKWARD)], count)).tolist()}
        if rng.random() < 0.5:
            columns["other"] = rng.permutation(np.resize(AWKWARD[rng.integers(len(AWKWARD))], count)).tolist()
        if rng.random() < 0.7:
            columns["x"] = rng.normal(0, 10, count).round(2).tolist()
        inputs = {name: columns[name] for name in rng.permutation(list(columns)).tolist()}
        y = np.where(rng.random(count) < 0.3, np.nan, rng.normal(0, 10, count).round(4))
        rows = zip(
            *inputs.values(), [None if np.isnan(value) else value for value in y.tolist()], strict=True
        )
        title = [["Trial 7"], []] * rng.integers(2)
        data = Campaign(Source.read(FORMATS[form]([*title, [*inputs, "y"], *rows]), ""), target="y").data
        assert data.inputs == tuple(inputs), seed
        wanted = [
            [f"{cell:g}" if isinstance(cell, float) else cell for cell in row]
            for row in zip(*inputs.values(), strict=True)
        ]
        assert [data.shown(point) for point in data.x] == wanted, seed
        np.testing.assert_array_equal(data.y, y)
