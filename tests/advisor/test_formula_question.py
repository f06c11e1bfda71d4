from dataclasses import replace

import numpy as np
import pytest

from amsel._util import documents
from amsel.advisor import advice, conclusion
from amsel.advisor.campaign import Campaign
from amsel.advisor.equations import Equation
from amsel.advisor.starts import on_ranges
from amsel.formulas.catalogue import CATALOGUE
from tests.advisor.truths import campaign

DOSES = np.repeat([0, 0.03, 0.1, 0.3, 1, 2, 4, 7, 10], 2)
TRUTHS = {
    "Line": 3 + 2 * DOSES,
    "Power": 6 * DOSES**0.5,
    "Exponential decay": 20 * np.exp(-0.7 * DOSES),
    "Hill": 20 * DOSES**3 / (1 + DOSES**3),
    "Logistic": 20 / (1 + np.exp(2 - DOSES)),
}


def table(y, x=DOSES):
    noisy = y + 0.1 * np.random.default_rng(0).standard_normal(len(y))
    return "dose (mM),rate\n" + "".join(f"{a:g},{b:.3f}\n" for a, b in zip(x, noisy, strict=True)) + "5,\n"


@pytest.mark.parametrize("unit", [1, 1e-4])
@pytest.mark.parametrize("name", TRUTHS)
def test_the_catalogue_finds_each_shape_with_its_proposed_ranges(suggest, name, unit):
    options = [word for entry in CATALOGUE for word in ("--formula", entry)]
    result = suggest(table(TRUTHS[name], DOSES * unit), "--target", "rate", *options)
    assert max(result["probabilities"], key=result["probabilities"].get) == name
    noise = result["parameters"][name]["noise"]
    assert noise["low"] < 0.1 < noise["high"]


def test_a_verdict_that_rests_on_a_range_says_so(suggest):
    options = ["--formula", "A: a + 2 * `dose (mM)`", "--formula", "B: 3 + b * x", "--noise", "0.1"]
    result = suggest(
        table(TRUTHS["Line"]),
        "--target",
        "rate",
        *options,
        "--parameter",
        "a=2.5..3.5",
        "--parameter",
        "b=2.05..2.2",
    )
    assert result["verdict"] == "A"
    assert "5 times as wide" in result["conclusion"]
    assert "b of B" in result["conclusion"]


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
            Equation.of(name, now.data) for name in ("Line", "Exponential decay", "Michaelis-Menten")
        )
        return np.log(now.but(question="formula", formulas=formulas).study.probabilities)

    assert belief(inputs) == pytest.approx(belief("dose,day" if "," in inputs else "dose"), abs=0.1)


@pytest.mark.parametrize("first", ["dose", "a"])
def test_a_column_that_becomes_an_input_later_takes_no_parameters_place(first):
    rows = "".join(f"{dose},{i * 7 % 5},{3 + 2 * dose + i % 2}\n" for i, dose in enumerate(DOSES))
    now = campaign(f"{first},b,y\n{rows}", inputs=(first,), question="formula")
    line, other = (Equation.of(name, now.data) for name in ("Line", "Michaelis-Menten"))
    now = now.but(inputs=(first, "b"))
    line, other = (replace(each, text=each.text.replace("x", first)) for each in (line, other))
    with pytest.raises(ValueError, match="'Line' has a parameter b, and an input has that name"):
        now.but(formulas=(line, other)).validate()
    mended = replace(line, text=line.text.replace("b", "b_p"))
    assert conclusion.conclude(now.but(formulas=(mended, other))).winner != "Michaelis-Menten"


def test_formulas_with_ranges_and_no_table():
    now = on_ranges("S 0.01 10 log", "rate", Campaign())
    now = now.but(
        question="formula",
        formulas=tuple(Equation.of(name, now.data) for name in ("Line", "Michaelis-Menten")),
    )
    rng = np.random.default_rng(0)
    for _ in range(9):
        (x,) = advice.proposals(now)[0].x
        now = now.enter(None, f"{150 * x / (0.4 + x) + rng.normal():.1f}", (x,))
    assert conclusion.conclude(now).winner == "Michaelis-Menten"
    assert now.study.parameters("Michaelis-Menten").loc["K", "median"] == pytest.approx(0.4, rel=0.1)
    assert documents.load("data", Campaign, documents.dump("data", now)) == now
