"""A formula names an input without its unit: in the library, in a table, and on the pages."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from amsel import Formula, Study
from amsel._util import documents
from amsel.advisor import account, edits
from amsel.advisor.specs import FormulaSpec
from amsel.advisor.starts import on_ranges
from amsel.figures import measurements, style
from amsel.formulas.priors import Interval
from amsel.simulation import script
from amsel.simulation.axes import Axes, Axis
from amsel.simulation.scene import Scene
from amsel.tables import ranges
from amsel.tables.renaming import Renaming
from tests.advisor.truths import campaign
from tests.ui.pages import mounted, open_page, set_control, submit, upload, value, words

S = np.array([0.1, 0.2, 0.5, 1, 2, 4, 8, 16])
OTHER = np.array([3.0, 1, 4, 1, 5, 9, 2, 6])
RATE = (100 * S / (2 + S) + np.random.default_rng(0).standard_normal(8)).round(1)
LAW, PRIORS = "Vmax * S / (Km + S)", {"Vmax": (0, 300), "Km": (0.1, 10, "log")}
MINE = FormulaSpec("mine", LAW, (("Vmax", Interval(0, 300)), ("Km", Interval(0.1, 10, log=True))))
OPTIONS = ["--target", "rate", "--formula", "Line", "--formula", f"mine: {LAW}"]
OPTIONS += ["--parameter", "Vmax=0..300", "--parameter", "Km=0.1..10:log"]


def used(formula, *titles):
    return formula.bind(titles, labels=False).used


def table(other="pH"):
    return pd.DataFrame({other: OTHER, "S (mM)": S, "rate": RATE}).to_csv(index=False)


@pytest.mark.parametrize(
    "title",
    [
        "S (mM)",
        "S(mM)",
        "S [mM]",
        "[S]",
        "[S] (mM)",
        "[S] mM",
        "[S]/mM",
        "S/mM",
        "S / mol/L",
        "S, mM",
        "S in mM",
        "S %",
        "S °C",
    ],
)
def test_a_name_matches_an_input_without_its_unit(title):
    assert used(Formula("f", LAW, PRIORS, 1), "pH", title) == [1]


@pytest.mark.parametrize("title", ["s (mM)", "S0 (mM)", "[S]0 (mM)", "S max", "1/S", "log(S)", "(S)"])
def test_another_quantity_does_not_match(title):
    with pytest.raises(ValueError, match="'S', which is no input"):
        used(Formula("f", LAW, PRIORS, 1), "pH", title)


@pytest.mark.parametrize("law", [LAW, lambda S, Vmax, Km: Vmax * S / (Km + S)])
def test_a_dataframe_gives_the_same_with_and_without_units(law):
    def evidence(title):
        frame = pd.DataFrame({"pH": OTHER, title: S})
        return Study([Formula("f", law, PRIORS, 1)], frame).tell_many(frame.to_numpy(), RATE).log_evidence

    assert evidence("S (mM)") == evidence("S")


def test_an_exact_match_wins_and_two_units_are_both_named():
    formula = Formula("f", LAW, PRIORS, 1)
    assert used(formula, "S (mM)", "S", "S (µM)") == [1]
    with pytest.raises(ValueError, match=r"could be `S \(mM\)` or `S \(µM\)`"):
        used(formula, "S (mM)", "S (µM)")


def test_a_name_with_a_range_or_a_default_is_no_input():
    assert used(Formula("f", "T * t", {"T": (0, 1)}, 1), "T (K)", "t (s)") == [1]
    assert used(Formula("f", lambda t, T=300: T * t, noise=1), "T (K)", "t (s)") == [1]


def test_the_command_matches_and_says_so(suggest):
    result = suggest(table(), *OPTIONS)
    assert result["parameters"]["mine"]["Km"]["median"] == pytest.approx(2, abs=0.2)
    assert result["formulas"][1].endswith("; S is “S (mM)”")
    assert "`S (µM)` or `S (mM)`" in suggest(table("S (µM)"), *OPTIONS)
    assert "S" in suggest(table(), *OPTIONS, "--parameter", "S=1..2")["parameters"]["mine"]


def test_the_catalogues_parameters_stay_parameters():
    now = campaign(table("V (mL)"), target="rate", question="formula")
    listed = now.rivals.of_catalogue("Michaelis-Menten")
    edited = replace(listed, text="V * S / (K + S)")
    assert edited.parameters(now.data.inputs) == ["V", "K"]
    assert now.but(formulas=(edited, MINE)).unused_inputs == ["V (mL)"]


def test_prior_curves_run_along_the_matched_input():
    now = campaign(table(), target="rate", question="formula", formulas=(MINE,))
    figure = measurements.prior_curves(now, MINE, now.told, style.INK)
    assert figure["layout"]["xaxis"]["title"]["text"].startswith("S (mM)")


def test_x_is_moves_a_name_without_its_unit():
    columns = {"S (mM)": S, "t (s)": OTHER}
    line = replace(FormulaSpec.of("Line", columns, "S (mM)"), text="a - b * S")
    assert line.moved(columns, "S (mM)", "t (s)").text == "a - b * `t (s)`"


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        ("S (µM) 0 9\npH 4 8", LAW),
        ("dose 0 9\npH 4 8", "Vmax * dose / (Km + dose)"),
        ("S (mM) 0 9\nS (µM) 4 8", "Vmax * `S (mM)` / (Km + `S (mM)`)"),
        ("S (mM) 0 9\nKm (M) 4 8", LAW),
    ],
)
def test_a_formula_keeps_its_input_through_a_renaming(lines, text):
    old = on_ranges("S (mM) 0 9\npH 4 8", "rate").but(question="formula", formulas=(MINE,))
    new = edits.on_ranges(old, Renaming.between(old.ranges, ranges.parse(lines)), "rate").campaign
    (formula,) = new.formulas
    assert (formula.text, formula.parameters(new.data.inputs)) == (text, ["Vmax", "Km"])


def range_fields(app):
    labels = [
        field["label"] for form in mounted(app, "form") for row in form["rows"] for field in row["fields"]
    ]
    return [label.removeprefix("Range of ") for label in labels if label.startswith("Range of ")]


def writing_a_formula(other="pH"):
    app = upload(open_page("data"), "own-file", table(other).encode())
    set_control(app, "selectbox", "question", "formula")
    set_control(app, "selectbox", "add-formula", "Line")
    return set_control(app, "selectbox", "add-formula", "Your own")


def test_your_data_shows_what_it_took_as_input():
    app = submit(writing_a_formula(), "equation-formula", LAW)
    assert range_fields(app) == ["Vmax", "Km"]
    assert "Input: S, which is “S (mM)”. Parameters: Vmax, Km." in words(app)


def test_your_data_names_two_matches_and_lets_the_formula_be_mended():
    app = submit(writing_a_formula("S (µM)"), "equation-formula", "S")
    assert "could be `S (µM)` or `S (mM)`" in words(app)
    assert "could be" not in words(submit(app, "equation-formula", "`S (mM)`"))


def test_a_stored_range_keeps_its_parameter_and_the_page_shows_the_way_out():
    stored = campaign(table(), target="rate", question="formula")
    stored = stored.but(formulas=(MINE.with_range("S", Interval(1, 2)), stored.rivals.of_catalogue("Line")))
    app = upload(open_page("data"), "own-file", documents.dump("data", stored))
    assert account.formulas(value(app, "data"))[0].endswith("S = 1..2, Km = 0.1..10:log")
    assert "S has a range, so it is a parameter. For the input, write `S (mM)`" in words(app)
    assert range_fields(submit(app, "equation-formula", LAW.replace("S", "`S (mM)`"))) == ["Vmax", "Km"]


@pytest.mark.parametrize(("name", "unit", "written"), [("S (mM)", "", "S"), ("[S]", "mM", "`[S] (mM)`")])
def test_step_through_matches_the_inputs_name(name, unit, written):
    run = Scene.of("enzyme").after(3)
    axes = run.problem.axes
    renamed = run.on_axes(replace(axes, x=replace(axes.x, name=name, unit=unit)))
    app = open_page("step", ("More on the hypotheses",), run=documents.pack("run", renamed))
    submit(app, "model-formula", run.problem.hypotheses[0].formula.replace("S", written))
    assert value(app, "run").study.log_evidence == pytest.approx(run.study.log_evidence)
    assert f"Input: {written.strip('`')}" in words(app)


def test_an_axis_leaves_a_name_with_a_range_alone():
    axes = Axes(Axis("T (K)", 0.0, 1.0))
    assert (axes.parameters("a * x / T"), axes.in_x("a * x / T")) == (["a"], "a * x / x")
    assert (axes.parameters("a * x / T", ["T"]), axes.in_x("a * x / T", ranged=["T"])) == (
        ["a", "T"],
        "a * x / T",
    )
    assert "/ T" in axes.scaled("a * x / T", False, ["T"])


def test_step_through_keeps_a_parameter_that_is_spelled_as_its_input():
    run = Scene.of("enzyme").after(3)
    axes, parameter = run.problem.axes, run.problem.hypotheses[0].ranges[0][0]
    renamed = run.on_axes(replace(axes, x=replace(axes.x, name=f"{parameter} (mM)", unit="")))
    wider = renamed.on_axes(replace(renamed.problem.axes, y=replace(axes.y, high=300.0)))
    assert wider.problem.hypotheses == renamed.problem.hypotheses
    app = open_page("step", ("More on the hypotheses",), run=documents.pack("run", renamed))
    submit(app, "model-formula", f"1 * {renamed.problem.hypotheses[0].formula}")
    assert value(app, "run").study.log_evidence == pytest.approx(run.study.log_evidence)
    assert f"{parameter} has a range, so it is a parameter" in words(app)
    exec(script.script(renamed), {})
