"""Whether a hypothesis can produce a simulated truth. That is judged by the truth's values, since one curve can be
written in many ways. The answer is True, False, or None where it is not clear."""

from dataclasses import replace

import numpy as np
from scipy.stats import chi2

from amsel._util.checks import Array
from amsel.formulas import Formula, search
from amsel.formulas.bound import NOISE
from amsel.formulas.priors import Interval
from amsel.gp import regression
from amsel.gp.covariance import Covariance
from amsel.hypothesis import Hypothesis

# A formula's largest miss, as a share of the truth's range: within the first it is the truth, beyond the second not.
SAME, DIFFERENT = 1e-4, 1e-3


def by_formula(formula: Formula, labels: bool, points: Array, values: Array) -> bool | None:
    """Whether some parameters within its ranges give the truth's noise-free `values`."""
    spread = float(np.ptp(values)) or 1.0
    tight = Interval(spread * SAME / 10, spread * SAME / 10)
    model = replace(formula.bind(("x",), labels), noise_priors={NOISE: tight})
    best = search.best_fit(model, 0, points, values)[1]
    parameters = model.parameters(np.zeros((1, len(model.unknown))))
    parameters |= {name: np.array([[value]]) for name, value in best.items()}
    curve = model.curves(parameters, points)  # NaN where it is undefined, which counts as a miss
    miss = np.abs(curve - values).max() / spread
    if miss <= SAME:
        return True
    return None if miss <= DIFFERENT else False


def by_kernel(hypothesis: Hypothesis, points: Array, values: Array) -> bool | None:
    """A Gaussian process allows nearly any curve, so it is only ever ruled out: if it would not draw anything as
    far-fetched as these `values` once in a billion times, even with its noise. For labels they are the latent ones."""
    covariance = Covariance(hypothesis.kernel, hypothesis.features, points)
    whitened = regression.condition(covariance, hypothesis.noise or 1.0, points, values).whitened
    return False if whitened @ whitened > chi2.isf(1e-9, len(values)) else None
