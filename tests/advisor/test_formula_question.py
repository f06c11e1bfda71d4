from dataclasses import replace

import numpy as np
import pytest

from amsel._util import documents
from amsel.advisor import account, advice, conclusion
from amsel.advisor.campaign import Campaign
from amsel.advisor.catalogue import CATALOGUE
from amsel.advisor.specs import FormulaSpec
from amsel.advisor.starts import on_ranges
from amsel.formulas.priors import Interval
from tests.advisor.truths import campaign
from tests.support import FAULTS, SAMPLES

DOSES = np.repeat([0, 0.03, 0.1, 0.3, 1, 2, 4, 7, 10], 2)
TRUTHS = {
    "Constant": 7 + 0 * DOSES,
    "Decay to a plateau": 5 + 20 * np.exp(-0.7 * DOSES),
    "Two decays": 20 * np.exp(-4 * DOSES) + 10 * np.exp(-0.3 * DOSES),
    "Four-parameter logistic": 5 + 20 / (1 + DOSES**2),
    "Line": 3 + 2 * DOSES,
    "Power": 6 * DOSES**0.5,
    "Exponential decay": 20 * np.exp(-0.7 * DOSES),
    "Hill": 20 * DOSES**3 / (1 + DOSES**3),
    "Logistic": 20 / (1 + np.exp(2 - DOSES)),
}


def table(y, x=DOSES, open_row="5,\n"):
    noisy = y + 0.1 * np.random.default_rng(0).standard_normal(len(y))
    return "dose (mM),rate\n" + "".join(f"{a:g},{b:.3f}\n" for a, b in zip(x, noisy, strict=True)) + open_row


@pytest.mark.parametrize("unit", [1, 1e-4])
@pytest.mark.parametrize("name", TRUTHS)
def test_the_catalogue_finds_each_shape_with_its_proposed_ranges(name, unit):
    now = campaign(table(TRUTHS[name], DOSES * unit), target="rate", question="formula")
    others = [each for each in CATALOGUE if each != name]
    for rivals in (others[:5], others[5:]):
        formulas = tuple(now.rivals.of_catalogue(each) for each in (name, *rivals))
        study = now.but(formulas=formulas).study
        assert study.probabilities.argmax() == 0
    assert study.parameters(name).loc["noise", "low"] < 0.1 < study.parameters(name).loc["noise", "high"]


@pytest.mark.parametrize("start", [0, 3, 2000, -50])
@pytest.mark.parametrize(("name", "plateau"), [("Exponential decay", 0), ("Decay to a plateau", 30)])
def test_a_decay_is_found_wherever_x_starts(suggest, name, plateau, start):
    t = np.arange(16) * 0.5
    options = ["--formula", name, "--formula", "Line"]
    result = suggest(table(plateau + 80 * np.exp(-0.6 * t), start + t, ""), "--target", "rate", *options)
    assert (result["verdict"], result["parameters"][name]["k"]["median"]) == (
        name,
        pytest.approx(0.6, abs=0.01),
    )


def test_the_four_parameter_logistic_takes_doses_or_their_logarithms(suggest):
    doses, options = np.geomspace(1e-3, 10, 16), ["--formula", "Four-parameter logistic", "--formula", "Line"]
    y = 12 + 80 / (1 + (doses / 0.1) ** 1.5)
    for x, name, half_way in ((doses, "K", 0.1), (np.log10(doses), "x0", -1)):
        found = suggest(table(y, x, ""), "--target", "rate", *options)["parameters"][
            "Four-parameter logistic"
        ]
        assert [found[each]["median"] for each in ("A", "B", name)] == pytest.approx(
            [92, 12, half_way], rel=0.02
        )


def test_x_can_be_changed_and_what_was_typed_stays(suggest):
    options = ["--target", "rate", "--formula", "Line", "--formula", "Power"]
    assert "b * batch" in suggest(FAULTS / "batch-first.csv", *options, "--x", "batch")["formulas"][0]
    assert "no input of numbers" in suggest(FAULTS / "unused-factor.csv", *options, "--x", "enzyme")
    columns = {"S": np.arange(5.0), "year": np.arange(2000.0, 2005)}
    line = FormulaSpec.of("Line", columns, "S").with_range("b", Interval(0, 1))
    moved = line.moved(columns, "S", "year")
    assert (moved.text, moved.ranges) == ("a + b * (year - 2000)", line.ranges)
    assert replace(line, text="a - b * S").moved(columns, "S", "year").text == "a - b * year"


def test_stored_studies_keep_their_formulas():
    old, new = (
        documents.load("data", Campaign, (SAMPLES / f"formulas-v{n}.json").read_bytes()) for n in (1, 2)
    )
    assert (
        account.formulas(old)[0]
        == "Hill: V * x^h / (K^h + x^h), V = 0..340, h = 0.3..6:log, K = 0.05..160:log"
    )
    assert (new.rivals.along, new.formulas[0].text) == ("S", "V / (1 + (K / S)^h)")
    for each in (old, new):
        assert each.study.parameters("Michaelis-Menten").loc["V", "median"] == pytest.approx(40, abs=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--formula", "Hill"], "two formulas"),
        (["--formula", "Hill", "--formula", "A: k * x"], "'k', which is no input and has no range"),
        (["--formula", "Hill", "--formula", "Line", "--parameter", "q=1..2"], "names no parameter"),
        (["--formula", "Hill", "--formula", "Line", "--parameter", "K=1-2"], "no range"),
        (["--noise", "1"], "--question formula"),
    ],
)
def test_faults_are_named(suggest, options, message):
    assert message in suggest(table(TRUTHS["Line"]), "--target", "rate", *options)


@pytest.mark.parametrize("inputs", ["a", "K", "a,b", "b,x", "x,k"])
def test_an_inputs_name_does_not_change_the_catalogues_formulas(inputs):
    def belief(header):
        columns = [DOSES, np.arange(len(DOSES)) * 7 % 5][: header.count(",") + 1]
        rows = np.column_stack([*columns, TRUTHS["Line"] + np.random.default_rng(0).normal(size=len(DOSES))])
        now = campaign(f"{header},y\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
        formulas = tuple(
            now.rivals.of_catalogue(name) for name in ("Line", "Exponential decay", "Michaelis-Menten")
        )
        return np.log(now.but(question="formula", formulas=formulas).study.probabilities)

    assert belief(inputs) == pytest.approx(belief("dose,day" if "," in inputs else "dose"), abs=0.1)


@pytest.mark.parametrize("first", ["dose", "a"])
def test_a_column_that_becomes_an_input_later_takes_no_parameters_place(first):
    rows = "".join(f"{dose},{i * 7 % 5},{3 + 2 * dose + i % 2}\n" for i, dose in enumerate(DOSES))
    now = campaign(f"{first},b,y\n{rows}", inputs=(first,), question="formula")
    line, other = (now.rivals.of_catalogue(name) for name in ("Line", "Michaelis-Menten"))
    now = now.but(inputs=(first, "b"))
    line, other = (replace(each, text=each.text.replace("x", first)) for each in (line, other))
    with pytest.raises(ValueError, match="'Line' has a parameter b, and an input has that name"):
        now.but(formulas=(line, other)).validate()
    mended = replace(line, text=line.text.replace("b", "b_p"))
    assert conclusion.conclude(now.but(formulas=(mended, other))).winner != "Michaelis-Menten"


def test_formulas_with_ranges_and_no_table():
    now = on_ranges("S 0.01 10 log", "rate")
    now = now.but(
        question="formula",
        formulas=tuple(now.rivals.of_catalogue(name) for name in ("Line", "Michaelis-Menten")),
    )
    rng = np.random.default_rng(0)
    for _ in range(9):
        (x,) = advice.proposals(now)[0].x
        now = now.enter(None, f"{150 * x / (0.4 + x) + rng.normal():.1f}", (x,))
    assert conclusion.conclude(now).winner == "Michaelis-Menten"
    assert now.study.parameters("Michaelis-Menten").loc["K", "median"] == pytest.approx(0.4, rel=0.1)
    assert documents.load("data", Campaign, documents.dump("data", now)) == now
