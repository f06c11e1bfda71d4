"""Paths, fixtures' data and slow, literal integrals that the tests compare against."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm
from sklearn.gaussian_process.kernels import RBF

from amsel import Hypothesis, Study

ROOT = Path(__file__).parent.parent
FAULTS = ROOT / "tests" / "faults"
SAMPLES = ROOT / "tests" / "samples"


def reference(name):
    return json.loads((ROOT / "tests" / "reference" / f"{name}.json").read_text())


def shared(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"{name} is other people's data, and is not in ../shared/data")
    return path


def misleading_start(**options):
    hypotheses = [Hypothesis("short", RBF(0.1), noise=0.05), Hypothesis("long", RBF(0.4), noise=0.05)]
    return Study(hypotheses, np.linspace(0, 1, 201), **options).tell(0.4, -0.4).tell(0.7, 1.6)


def by_definition(log_weights, mean, sd):
    """The paper's expectations at one candidate: update the belief for each y on a dense grid."""
    edges = np.unique([m + s * np.linspace(-14, 14, 701) for m, s in zip(mean, sd, strict=True)])
    nodes, weights = np.polynomial.legendre.leggauss(6)
    half = np.diff(edges)[:, None] / 2
    y, dy = (edges[:-1, None] + half * (1 + nodes)).ravel(), (half * weights).ravel()
    shifted = log_weights - log_weights.max()
    before = (shifted - logsumexp(shifted))[:, None]
    likelihood = norm.logpdf(y, mean[:, None], sd[:, None])
    marginal = logsumexp(before + likelihood, axis=0)
    return expectations(before, likelihood, marginal, dy)


def expectations(before, likelihood, marginal, dy):
    after = before + likelihood
    after = after - after.max(axis=0)
    after = after - logsumexp(after, axis=0)
    # Each KL with Σ (after − before) = 0 added, so that rounding in the leader's term is second order.
    change = after - before
    forward = (np.exp(before) * (change * np.exp(change) - np.expm1(change))).sum(axis=0)
    backward = (np.exp(before) * (np.expm1(change) - change)).sum(axis=0)
    entropy_before, entropy_after = (-(np.exp(b) * b).sum(axis=0) for b in (before, after))
    averaged, plain = np.exp(marginal) * dy, np.exp(likelihood).mean(axis=0) * dy
    return {
        "information_gain": averaged @ forward,
        "maxce": averaged @ backward,
        "box_hill": averaged @ (forward + backward),
        "predictive_entropy": -averaged @ marginal,
        "entropy_equal": entropy_before[0] - plain @ entropy_after,
        "maxce_equal": plain @ backward,
    }


def made_up_slices(rows):
    """A CSV in the layout of UCI's CT slices, and at 53,500 rows of about its size."""
    rng, text = np.random.default_rng(0), io.BytesIO()
    height = rng.random((rows, 1))
    values = np.sin(9 * height * rng.random(384) + rng.random(384)) * (rng.random((rows, 384)) < 0.2)
    table = np.c_[np.arange(rows) * min(97, rows // 5) // rows, np.abs(values).round(6), 100 * height]
    header = ",".join(["patientId", *(f"value{i}" for i in range(384)), "reference"])
    np.savetxt(text, table, "%g", ",", header=header, comments="")
    return text.getvalue()


def partly_measured(labelled=8):
    """A CSV of 60 rows, of which the first few have a target."""
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 60)).round(2)
    y = [
        f"{value:.2f}" if i < labelled else ""
        for i, value in enumerate(np.sin(5 * a) + b + 0.1 * rng.normal(size=60))
    ]
    return "a,b,y\n" + "".join(f"{p},{q},{r}\n" for p, q, r in zip(a, b, y, strict=True))


def after(state, steps):
    """The state after that many steps, or at its end."""
    return state.after(steps)
