"""Three rate laws' evidences against nested sampling, the slowest of NIST's problems, and the rate laws' calibration
on truths from the priors.

Run with `uv run --with dynesty`.
"""

import subprocess
import sys
from functools import partial

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

import amsel
from tests.benchmarks.timing import report, seconds
from tests.formulas.cases import nist_study, trial
from tests.support import ROOT, reference

RUNS, QUERIES = 120, 20
CURVES = [
    lambda x, v, k: v * x / (k + x),
    lambda x, v, k, h: v * x**h / (k**h + x**h),
    lambda x, v, k, ki: v * x / (k + x + x**2 / ki),
]


def nested(curve, priors, x, y):
    from dynesty import NestedSampler

    def log_likelihood(theta):
        return -0.5 * (((y - curve(x, *theta[:-1])) / theta[-1]) ** 2).sum() - len(y) * np.log(
            theta[-1] * np.sqrt(2 * np.pi)
        )

    def transform(shares):
        return np.array([prior.quantile(share) for prior, share in zip(priors, shares, strict=True)])

    sampler = NestedSampler(
        log_likelihood, transform, len(priors), nlive=1000, rstate=np.random.default_rng(0)
    )
    sampler.run_nested(print_progress=False)
    return sampler.results.logz[-1]


def speed():
    case = next(each for each in reference("formulas") if len(each.get("x", ())) == 12)
    x, y, found = np.array(case["x"]), np.array(case["y"]), {}
    laws = [
        amsel.Formula(h["name"], h["formula"], h["parameters"], case["noise"]) for h in case["hypotheses"]
    ]

    def ours():
        found["amsel"] = amsel.Study(laws, x).tell_many(x, y).log_evidence

    def theirs():
        priors = [[*dict(law.parameters).values(), law.noise] for law in laws]
        found["dynesty"] = np.array([nested(*pair, x, y) for pair in zip(CURVES, priors, strict=True)])

    report("three evidences", seconds(ours, 7), seconds(theirs, 1), "at most 0.01")
    for name, values in found.items():
        print(
            f"{name}'s worst error: {np.abs(values - [h['log_evidence'] for h in case['hypotheses']]).max():.3f} nats"
        )


def slowest_of_nist():
    if not (ROOT.parent / "shared" / "data" / "nist").exists():
        return print("NIST's files are not in ../shared/data/nist.")
    slowest = max(
        seconds(partial(lambda case: nist_study(case).log_evidence, case), 3) for case in reference("nist")
    )
    importing = seconds(lambda: subprocess.run([sys.executable, "-c", "import sklearn"], check=True), 5)
    report("the slowest of NIST's problems, to importing scikit-learn", slowest, importing, "at most 5")


if __name__ == "__main__":
    threadpool_limits(1)
    speed()
    slowest_of_nist()
    for strategy in ("maxce", "random"):
        runs = Parallel(2)(delayed(trial)(seed, strategy, QUERIES) for seed in range(RUNS))
        needed, wrong, covered = np.transpose(runs)
        print(
            f"{strategy}: {needed.mean():.1f} ± {1.96 * needed.std(ddof=1) / RUNS**0.5:.1f} queries; "
            f"{(needed <= QUERIES).sum()} verdicts, {wrong.sum():.0f} wrong; intervals cover {covered.mean():.1%}"
        )
