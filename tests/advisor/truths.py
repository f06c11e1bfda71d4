"""Small tables from truths that are no Gaussian process. In each, `real` matters and `idle` does not."""

import numpy as np

from amsel.advisor.campaign import Campaign
from amsel.tables.source import Source


def _slipped(x, rng):
    y = 20 + 30 * x + rng.normal(0, 2, len(x))
    y[rng.integers(len(x))] *= 10
    return x, y


def _dilution(x, rng):
    dose = np.repeat([0, *10.0 ** np.arange(-3, 4)], len(x) // 8)
    return dose, 100 * dose / (dose + 1) + rng.normal(0, 4, len(x))


def _counts(x, rng):
    level = np.repeat([1.0, 2, 3, 4], len(x) // 4)
    return level, rng.poisson(2 * level**2)


TRUTHS = {
    "saturating": lambda x, rng: (x, 10 * x / (0.15 + x) + rng.normal(0, 0.3, len(x))),
    "growing": lambda x, rng: (x, np.exp(6 * x + rng.normal(0, 0.3, len(x)))),
    "stepped": lambda x, rng: (x, 5 * (x > 0.5) + rng.normal(0, 0.4, len(x))),
    "replicated counts": _counts,
    "skewed noise": lambda x, rng: (x, 10 * x + rng.exponential(1, len(x))),
    "one slip": _slipped,
    "dilution series": _dilution,
    "line": lambda x, rng: (x, 1 + 30 * x + rng.normal(0, 2, len(x))),
}


def table(truth, seed, rows=16):
    rng = np.random.default_rng([seed, list(TRUTHS).index(truth)])
    real, y = TRUTHS[truth](rng.random(rows), rng)
    lines = [
        f"{a:.4g},{b:.1f},{c:.4g}\n" for a, b, c in zip(real, rng.uniform(20, 100, rows), y, strict=True)
    ]
    return "real,idle,y\n" + "".join(lines)


def campaign(text, **changes):
    return Campaign(Source.read(text.encode(), "table.csv"), **{"target": "y"} | changes)


def trials(truth, seeds):
    """How many tables put the real and the idle input above 95%, name a slip, and use a log scale."""
    each = [campaign(table(truth, seed), question="features") for seed in seeds]
    real, idle = np.sum([one.study.input_probabilities > 0.95 for one in each], axis=0)
    logs = sum(any(scale.is_log for scale in (one.scaling.inputs[0], one.scaling.target)) for one in each)
    return {"real": int(real), "idle": int(idle), "slip": sum(bool(one.slips) for one in each), "log": logs}
