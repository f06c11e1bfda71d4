"""Seeded tables from known formulas, each put through the whole of `amsel suggest`."""

import contextlib
import io
import json
import tempfile
from pathlib import Path

import numpy as np

from amsel.cli import main

# By the catalogue's names. x runs to 10, and `u` draws from a range, evenly in the logarithm.
TRUTHS = {
    "Constant": lambda x, u: np.ones(len(x)),
    "Line": lambda x, u: u(0.1, 3) + x / 10,
    "Power": lambda x, u: x ** u(0.2, 0.8),
    "Michaelis-Menten": lambda x, u: x / (u(0.3, 5) + x),
    "Hill": lambda x, u: 1 / (1 + (u(0.7, 4) / x) ** u(1.3, 4)),
    "Logistic": lambda x, u: 1 / (1 + np.exp(-u(0.5, 2) * (x - u(2, 6)))),
    "Exponential decay": lambda x, u: np.exp(-u(0.1, 1.5) * x),
    "Decay to a plateau": lambda x, u: u(0.05, 1) + np.exp(-u(0.2, 1.5) * x),
    "Two decays": lambda x, u: np.exp(-u(1, 3) * x) + u(0.1, 1) * np.exp(-u(0.05, 0.3) * x),
    "Four-parameter logistic": lambda x, u: u(0.05, 0.5) + 1 / (1 + (x / u(0.7, 4)) ** u(1, 4)),
}
# Formulas that people weigh against each other.
GROUPS = [
    ["Constant", "Line", "Power", "Michaelis-Menten", "Hill", "Logistic"],
    ["Exponential decay", "Decay to a plateau", "Two decays", "Four-parameter logistic"],
]
# The formulas of a truth's group that hold it as a special case.
HELD_BY = {
    "Constant": {"Line", "Power", "Hill", "Logistic"},
    "Michaelis-Menten": {"Hill"},
    "Exponential decay": {"Decay to a plateau", "Two decays"},
}


def suggest(text, *options):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "table.csv").write_text(text)
        with (
            contextlib.redirect_stdout(io.StringIO()) as printed,
            contextlib.redirect_stderr(io.StringIO()) as said,
        ):
            status = main(["suggest", str(path), "--json", *options])
    assert status == 0, said.getvalue()
    return json.loads(printed.getvalue())


def made_up(seed):
    """A table, its two or three rivals, and how it was made. In every fourth the truth is off the list."""
    rng = np.random.default_rng([seed, 19])

    def u(low, high):
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    group = GROUPS[rng.integers(2)]
    truth, *others = rng.permutation(group).tolist()
    listed, size = seed % 4 > 0, rng.integers(2, 4)
    rivals = sorted([truth, *others][:size] if listed else others[:size])
    rows, noise, proportional, slip = round(u(8, 60)), u(1e-4, 0.2), rng.random() < 0.5, rng.random() < 0.3
    x = [np.linspace(0.2, 10, rows), np.geomspace(0.05, 10, rows), np.resize(np.geomspace(0.1, 10, 8), rows)]
    x = x[rng.integers(3)].round(4)
    curve = u(0.1, 1000) * TRUTHS[truth](x, u)
    y = curve + noise * (curve if proportional else curve.max()) * rng.standard_normal(rows)
    if slip:  # a misplaced decimal point, or a wrong leading digit
        y[rng.integers(rows)] *= rng.choice([10, 0.1, 2, 0.5])
    text = "x,y\n" + "".join(f"{a:g},{b:.7g}\n" for a, b in zip(x, y, strict=True))
    made = {"truth": truth, "listed": listed, "rows": rows, "noise": noise, "proportional": proportional}
    return text, rivals, made | {"slip": slip, "seed": seed}


def trial(seed):
    text, rivals, made = made_up(seed)
    found = suggest(text, "--target", "y", *(word for name in rivals for word in ("--formula", name)))
    outcome = {None: "none", made["truth"]: "right"}.get(found["verdict"], "wrong")
    held = not HELD_BY.get(made["truth"], set()).isdisjoint(rivals)
    return made | {"outcome": outcome, "held": held, "said": found["conclusion"]}
