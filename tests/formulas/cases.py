import numpy as np

from amsel import Formula, Study
from tests.support import shared

GRID = np.geomspace(0.005, 2, 60)
RATE_LAWS = {
    "Michaelis-Menten": ("V * x / (K + x)", {}),
    "Hill": ("V * x^h / (K^h + x^h)", {"h": (1.2, 3)}),
    "Substrate inhibition": ("V * x / (K + x + x^2 / Ki)", {"Ki": (0.5, 10, "log")}),
}


def rate_laws():
    shared = {"V": (50, 300), "K": (0.01, 1, "log")}
    return [Formula(name, text, shared | own, 8) for name, (text, own) in RATE_LAWS.items()]


def nist_study(case, seed=0):
    y, x = np.loadtxt(shared(f"nist/{case['file']}"), skiprows=60).T
    return Study([Formula("f", case["formula"], case["parameters"], case["noise"])], x, seed=seed).tell_many(
        x, y
    )


def trial(seed, strategy, queries):
    """On a truth from the priors: the queries until a verdict (one more than `queries` if there is none), whether it
    is wrong, and the share of the true parameters inside their 95% intervals."""
    rng = np.random.default_rng(seed)
    v, k, h, ki = (
        rng.uniform(50, 300),
        10 ** rng.uniform(-2, 0),
        rng.uniform(1.2, 3),
        0.5 * 20 ** rng.random(),
    )
    curves = [v * GRID / (k + GRID), v * GRID**h / (k**h + GRID**h), v * GRID / (k + GRID + GRID**2 / ki)]
    study, true = Study(rate_laws(), GRID, seed=seed), seed % 3
    while len(study.y) < queries and study.probabilities.max() <= 0.95:
        query = study.ask(strategy)
        study = study.tell(query, rng.normal(curves[true][query.index], 8))
    decided, values = study.probabilities.max() > 0.95, {"V": v, "K": k, "h": h, "Ki": ki}
    covered = [
        row.low < values[row.Index] < row.high for row in study.parameters(list(RATE_LAWS)[true]).itertuples()
    ]
    return len(study.y) + (not decided), decided and study.probabilities.argmax() != true, np.mean(covered)
