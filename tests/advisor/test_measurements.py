"""Ordinary lab tables, and what they must be told."""

import numpy as np
import pytest
from scipy.stats import linregress, t

from amsel import Family
from amsel.advisor import account, advice, conclusion, effects, gain
from amsel.advisor.edits import reread
from amsel.advisor.starts import on_ranges, on_upload
from amsel.cli import main
from amsel.measurements import replay
from amsel.tables import ranges
from amsel.tables.source import Source
from tests.advisor.truths import TRUTHS, campaign, table, trials
from tests.support import FAULTS, shared

FEATURES = "--question", "features"


def fault(name, target, **changes):
    return campaign((FAULTS / f"{name}.csv").read_text(), target=target, **changes)


def test_replicates_count(suggest):
    result = suggest(FAULTS / "replicates.csv", "--target", "dead", *FEATURES)
    assert (result["labelled"], result["inputs"]["dose"] > 0.99) == (24, True)


def test_a_skewed_target_gets_a_log_scale_that_can_be_overridden(suggest):
    result = suggest(FAULTS / "skewed-target.csv", "--target", "cells", *FEATURES)
    assert (result["scales"]["cells"], result["inputs"]["feed"] > 0.95 > result["inputs"]["shelf"]) == (
        "log",
        True,
    )
    assert (
        suggest(FAULTS / "skewed-target.csv", "--target", "cells", "--scale", "cells=linear")["scales"][
            "cells"
        ]
        == "linear"
    )


def test_a_dilution_series_gets_a_log_scale(suggest):
    result = suggest(FAULTS / "dilution.csv", "--target", "effect", *FEATURES)
    assert (result["scales"], result["verdict"]) == ({"dose": "log", "effect": "linear"}, "dose")
    assert result["inputs"]["dose"] > 0.99
    assert result["effects"]["dose"]["low"] < 100 < result["effects"]["dose"]["high"]
    assert "negative values" in suggest(
        FAULTS / "dilution.csv", "--target", "effect", "--scale", "effect=log"
    )


def test_text_with_a_few_levels_is_an_input(suggest, capsys):
    assert suggest(FAULTS / "three-solvents.csv", "--target", "yield", *FEATURES)["inputs"]["solvent"] > 0.9
    assert main(["suggest", str(FAULTS / "two-level-text.csv"), "--target", "yield"]) == 0
    assert "row 6: catalyst = old, temp = 40" in capsys.readouterr().out


def test_rows_that_are_pending_failed_or_below_a_limit(suggest):
    message = suggest(FAULTS / "placeholder.csv", "--target", "yield")
    assert "Row 2, column 'yield' holds 'PENDING'" in message and "--missing" in message
    assert sorted(
        suggest(FAULTS / "placeholder.csv", "--target", "yield", "--missing", "PENDING", "--batch", "5")[
            "next"
        ]
    ) == [2, 3]
    below = fault("below-limit", "lead")
    assert (below.data.y[:3].tolist(), below.measured.classes) == ([0.005, 0.005, 0.2], None)
    assert "half the limit" in account.summary(below)["notes"][-1]
    assert below.enter(3, "< 0,04").data.y[3] == 0.02
    assert suggest(FAULTS / "failed-row.csv", "--target", "y", "--failed", "failed", "--batch", "5")[
        "next"
    ] == [5]
    assert suggest(FAULTS / "failed-row.csv", "--target", "y", "--skip", "6,5")["stop"] == "pool-empty"


def test_a_run_order_is_no_input_and_two_digit_years_keep_their_order(suggest):
    assert suggest(FAULTS / "run-order.csv", "--target", "yield")["columns"] == ["temp"]
    result = suggest(FAULTS / "two-digit-years.csv", "--target", "level")
    assert result["verdict"].startswith("linear")  # its deviations from the line repeat every fifth row
    assert result["effects"]["month"]["size"] == pytest.approx(35.6 - 10.3, abs=0.5)


def test_the_inputs_stay_as_values_are_typed_and_downloaded():
    now = fault("date-of-measured", "yield")
    for value in ("60", "61", "62"):
        now = now.record(advice.proposals(now), {0: value})
    for each in (now, campaign(now.to_csv().decode("utf-8-sig"), target="yield")):
        assert (each.data.inputs, len(each.told), each.study.available.sum()) == (
            ("temperature", "pH"),
            18,
            2,
        )


@pytest.mark.parametrize("line", ["angle -pi..pi", "angle: -π to π", "angle -pi pi"])
def test_an_inputs_range_in_multiples_of_pi(line):
    assert ranges.parse(line) == (ranges.Range("angle", -np.pi, np.pi),)


def test_what_an_entry_replaced():
    now = campaign("x,y\n1.5,3.25\n2,NA\n4,\n").enter(0, "").enter(1, "7")
    assert now.replaced == {0: "3.25", 1: ""}
    assert now.enter(1, "8").enter(0, "2").enter(1, "7").replaced == {0: "", 1: "8"}


def test_the_missing_value_and_times_as_typed():
    now = on_upload(Source.read(b"x,y\n1.5,3\n2,-99\n4,\n", "", missing=("-99",)))
    for word in ("-99.0", "?", "n/a", "NaN"):
        with pytest.raises(ValueError, match="stands for a missing value"):
            now.enter(2, word)
    timed = campaign("x,y\n1.5,0:30\n2,\n4,\n").enter(1, "1:15")
    assert campaign(timed.to_csv().decode("utf-8-sig")).data.y[:2].tolist() == [0.5, 1.25]
    with pytest.raises(ValueError, match="not a time"):
        timed.enter(2, "3")


def test_typed_values_stay_with_their_line_when_one_is_taken_back_in():
    now = campaign("x,y\n1.5,1\n# 2,5\n2.5,2\n4,\n").enter(2, "7")
    assert reread(reread(now, header_row=0), header_row=1).data.y.tolist() == [1, 2, 7]


@pytest.mark.parametrize("truth", TRUTHS)
def test_calibration_on_truths_that_are_no_gaussian_process(truth):
    counts = trials(truth, range(40))
    assert (counts["real"] >= 37, counts["idle"] <= 1) == (True, True)
    assert counts["slip"] >= 38 if truth == "one slip" else counts["slip"] <= 8


def test_a_slip_is_named_and_can_be_kept(suggest):
    text = "x,y\n" + "".join(
        f"{x},{412 if x == 4.5 else round(32 + 2 * x + 0.4 * np.sin(7 * x), 1)}\n" for x in np.arange(0.5, 12)
    )
    result = suggest(text, "--target", "y")
    assert (result["suspects"], result["scales"]["y"], result["adequate"]) == ([5], "linear", True)
    assert suggest(text, "--target", "y", "--keep", "5")["suspects"] == []
    assert campaign(text).enter(4, "41.2").slips == []


@pytest.mark.parametrize("truth", ["dilution series", "growing", "one slip"])
def test_a_change_of_unit_or_order_changes_nothing(truth):
    values = np.loadtxt(table(truth, 0).splitlines()[1:], delimiter=",")
    plain, changed = (
        campaign("real,idle,y\n" + "".join(",".join(f"{v:.12e}" for v in row) + "\n" for row in rows))
        for rows in (values, (values * [1e3, 1e-2, 7.3])[::-1])
    )
    assert changed.study.probabilities == pytest.approx(plain.study.probabilities, abs=1e-3)


def test_rounded_triplicates_count_and_pasted_rows_do_not():
    for seed in range(20):
        rng, x = np.random.default_rng(seed), np.repeat(np.arange(1.5, 9), 3)
        triplicates = "".join(f"{a},{round(2 * a + rng.normal(0, 0.7))}\n" for a in x)
        assert len(campaign("x,y\n" + triplicates).told) == 24
        lines = table("line", seed).splitlines()
        assert len(campaign("\n".join([*lines, *lines[3:8]])).told) == 16


def test_the_wine_table_gives_the_same_with_and_without_its_copies():
    lines = shared("winequality-red.csv").read_text().splitlines()
    whole, distinct = (campaign("\n".join(each), target="quality") for each in (lines, dict.fromkeys(lines)))
    assert (len(whole.told), whole.study.observations[-1].x) == (1359, distinct.study.observations[-1].x)
    assert (whole.study.x == distinct.study.x).all() and (whole.study.y == distinct.study.y).all()


def test_uneven_noise_gives_no_verdict_and_a_remedy():
    found = conclusion.conclude(campaign(shared("mcycle.csv").read_text(), target="accel"))
    assert (found.fit.heteroscedastic_along, found.winner, found.stop) == ("times", None, "pool-empty")
    assert "Try" in found.details[0] and "You can stop" not in " ".join(found.details)


def test_even_noise_is_not_called_uneven():
    rng = np.random.default_rng(0)
    for _ in range(15):
        rows = "".join(f"{x:.3f},{np.sin(x) + rng.normal(0, 0.2):.3f}\n" for x in rng.uniform(-3, 3, 60))
        assert conclusion.conclude(campaign("x,y\n" + rows)).fit.heteroscedastic_along is None


def test_co2_is_a_trend_and_a_season(suggest):
    result = suggest(shared("co2_mm_mlo.txt"), "--target", "4", "--inputs", "3", "--missing", "-99.99")
    assert (result["verdict"], result["period"]) == ("smooth + periodic", pytest.approx(1, abs=0.01))


def test_a_start_spans_the_inputs_and_a_stop_waits_for_a_test():
    now = on_ranges("acid 1 10\nalcohol 1 10", "y")
    for _ in range(12):
        batch = advice.proposals(now)
        now = now.record(batch, {0: f"{8 * min(batch[0].x):.4f}"})
        assert conclusion.conclude(now).winner != "linear"
    assert {tuple(x) for x in now.data.x[1:5]} == {(1, 1), (1, 10), (10, 1), (10, 10)}
    diagonal = on_ranges("acid 1 10\nalcohol 1 10", "y")
    for x in range(1, 11):
        diagonal = diagonal.enter(None, str(8 * x), (x, x))
    assert conclusion.conclude(diagonal).stop is None
    assert abs(np.diff(advice.proposals(diagonal)[0].x)) == 9


def test_ranges_can_be_logarithmic_whole_or_levels():
    now = on_ranges("dose 0.01 100 log\ncycles 1 6 whole\nsolvent: water, DMSO\ntemp = 4, 20, 37", "y")
    assert ranges.parse(ranges.written(now.ranges)) == now.ranges
    assert np.median(now.candidates[:, 0]) == pytest.approx(1, rel=0.1)
    for _ in range(11):
        (proposal,) = advice.proposals(now)
        dose, cycles, solvent, temp = now.data.shown(proposal.x)
        assert (cycles in "123456", solvent in ("water", "DMSO"), temp in ("4", "20", "37")) == (True,) * 3
        now = now.record([proposal], {0: f"{np.log(float(dose)) + 3 * (solvent == 'DMSO'):.4f}"})
    assert ",DMSO," in now.to_csv().decode()


def test_the_effect_of_a_line_agrees_with_least_squares(monkeypatch):
    """Averaging over the other families rightly widens the interval, so they are left out."""
    monkeypatch.setattr(replay, "default_families", lambda *_: [Family("line", "linear")])
    text = table("line", 3, rows=40)
    x, _, y = np.loadtxt(text.splitlines()[1:], delimiter=",").T
    fit, found = linregress(x, y), effects.effects(campaign(text, inputs=("real",)))[0]
    wanted = np.ptp(x) * (fit.slope + t.ppf([0.025, 0.5, 0.975], 38) * fit.stderr)
    assert found.size == pytest.approx(wanted, abs=0.2)


def test_the_gain_over_random_is_nothing_for_random_and_counts_measurements():
    replay = campaign(table("saturating", 0, rows=80), replay=True, inputs=("real",), strategy="random")
    savings = [
        np.median((found := gain.over_random(replay.seeded(seed).after(6))).at_random) - found.own
        for seed in range(3)
    ]
    assert abs(np.median(savings)) <= 4
    said = str(gain.Gain(0.3, 10, np.r_[np.arange(11.0, 24), [np.inf] * 7], 40))
    assert "median needed +10 (95% interval: +6 to over +30)" in said


def test_the_report_keeps_users_text_as_text(suggest, tmp_path):
    text = table("line", 0).replace("real", "</script><i>/*BODY*/")
    suggest(text, "--target", "y", "--report", str(tmp_path / "report.html"))
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "</script><i>" not in page and page.count("<h2>Method</h2>") == 1


@pytest.mark.parametrize(("name", "marks"), [("rep", "123"), ("Replicate no.", "123"), ("bio_rep", "ABC")])
def test_a_column_that_tells_replicates_apart_is_no_input_unless_named(name, marks):
    rng = np.random.default_rng(0)
    rows = [f"{dose},{mark},{3 * dose + rng.normal():.2f}" for dose in range(6) for mark in marks]
    text = "\n".join([f"dose,{name},y", *rows])
    data = campaign(text).data
    assert (data.inputs, len(data.cells)) == (("dose",), 18)
    assert "replicates" in data.columns_aside[name]
    assert campaign(text, inputs=("dose", name)).data.inputs == ("dose", name)


def test_an_effect_follows_a_season_at_values_that_occur():
    months = np.arange(49)
    y = 3 * np.sin(months * np.pi / 2) + np.random.default_rng(0).normal(0, 0.1, 49)
    (found,) = effects.effects(campaign("\n".join(["month,y", *map("{},{:.2f}".format, months, y)])))
    assert set(found.x) <= set(months)
    assert found.size[1] == pytest.approx(6, abs=0.5)


def test_an_effect_among_several_inputs_keeps_whole_numbers_whole():
    rows = [f"{i * 7 % 30 * 2},{i % 13},{i * 7 % 30 + np.sin(i * i):.2f}" for i in range(30)]
    found = effects.effects(campaign("\n".join(["cycles,shelf,y", *rows])))[0]
    assert (found.x[0], found.x[-1], len(found.x), (found.x % 1).any()) == (0, 58, effects.STEPS, False)


def test_the_value_suggested_for_a_slip_has_the_digits_that_vary():
    y = 1000 + np.arange(16) + np.random.default_rng(0).normal(0, 0.1, 16)
    y[7] *= 10
    (said,) = account.suspects(
        campaign("\n".join(["dose,y", *map("{},{:.1f}".format, range(16), y)]))
    ).values()
    assert said.endswith("suggest 1007.")
