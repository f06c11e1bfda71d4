"""The evidence: a likelihood averaged over parameters z whose prior is N(0, I), by importance sampling.

The first draws come from around the posterior's modes. Each later round adds components around points of the last
round's sample, so that the proposal spreads over the posterior, whatever its shape.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from amsel._util import keyed, progress
from amsel._util.checks import Array, Indices, Mask
from amsel._util.spacing import systematic_resample
from amsel.formulas import proposals, search
from amsel.formulas.laplace import Laplace
from amsel.formulas.likelihood import FormulaLikelihood, log_prior
from amsel.formulas.proposals import LinearProposal, RtoProposal

DRAWS = 4096
RIDGE_DRAWS = 1024  # from each of the two proposals, on a curved ridge
PRIOR_DRAWS = 256
COMPONENTS = 24  # more in each round, beside those at the modes
MOST_ROUNDS = 5
MOST_TRIALS = 8
TARGET_ERROR = 0.04  # nats
LAPLACE_ERROR = 10.0  # nats: what is reported if no draw counts, and only Laplace's estimate is left
CURVED = 5  # the `Laplace.nonlinearity` above which a ridge counts as curved


@dataclass(frozen=True, eq=False)
class Sample:
    """The posterior as points `z` (S, d) with `weights` (S,) that sum to 1. `error` is the log evidence's."""

    z: Array
    weights: Array
    log_evidence: float
    expected_log_likelihood: float
    error: float = 0.0

    @classmethod
    def of(cls, z: Array, log_likelihoods: Array, log_weights: Array, count: int) -> "Sample":
        """The evidence is the mean weight of `count` draws. Draws that are not in z weigh 0. The evidence's relative
        error is √(1 / effective sample size − 1 / count)."""
        weights = softmax(log_weights)
        log_evidence = log_weights.max() - np.log(weights.max() * count)
        error = np.sqrt(max(weights @ weights - 1 / count, 0))
        return cls(z, weights, float(log_evidence), float(weights @ log_likelihoods), float(error))

    def where(self, kept: Mask) -> "Sample":
        """The posterior given that it is among these points."""
        return replace(self, z=self.z[kept], weights=self.weights[kept] / self.weights[kept].sum())

    def draws(self, count: int) -> Array:
        """`count` points of equal weight, by systematic resampling."""
        return self.z[systematic_resample(self.weights, count)]


def integrate(likelihood: FormulaLikelihood, seed: int) -> Sample:
    """If there are no observations, or the formula is undefined at them, the points come from the prior."""
    dimensions = len(likelihood.formula.unknown)
    rng = np.random.default_rng([seed, 0, keyed.SAMPLER])
    prior = Sample.of(rng.standard_normal((DRAWS, dimensions)), np.zeros(DRAWS), np.zeros(DRAWS), DRAWS)
    if not (dimensions and len(likelihood.y)):
        log_likelihood = float(likelihood.log_joint(prior.z[:1])[0] - log_prior(prior.z)[0])
        return replace(prior, log_evidence=log_likelihood, expected_log_likelihood=log_likelihood)
    with np.errstate(all="ignore"):
        if not (found := search.modes(likelihood, rng)):
            return replace(prior, log_evidence=-np.inf, expected_log_likelihood=-np.inf)
        modes, search_error = found
        sample = _adapted(likelihood, modes, rng)
    return replace(sample, error=max(sample.error, search_error))


def _adapted(likelihood: FormulaLikelihood, modes: Laplace, rng: np.random.Generator) -> Sample:
    """Sample until the error is small and two rounds agree. The error allowed doubles with each round."""
    # Laplace's masses are only a guess, so light modes get more than their share.
    shares = (softmax(modes.log_mass) + softmax(modes.log_mass / 3)) / 2
    sample = _round(likelihood, modes, shares, rng)
    if sample.error < TARGET_ERROR / 2:
        return sample
    for done in range(1, MOST_ROUNDS):
        progress.report("Integrating over the parameters", done / MOST_ROUNDS)
        last = sample
        rows, counts = np.unique(systematic_resample(last.weights, COMPONENTS * done), return_counts=True)
        centres = Laplace.at(likelihood, np.vstack([modes.z, last.z[rows]]))
        sample = _round(likelihood, centres, np.r_[0.25 * shares, 0.75 * counts / counts.sum()], rng)
        change = abs(sample.log_evidence - last.log_evidence)
        if sample.error < TARGET_ERROR * 2 ** (done - 1) and change < 2 * np.hypot(sample.error, last.error):
            return sample
    return replace(sample, error=max(sample.error, change))


def _round(
    likelihood: FormulaLikelihood, centres: Laplace, shares: Array, rng: np.random.Generator
) -> Sample:
    """A draw's weight divides by the mixture of all the proposals, the prior included. So a gap in one proposal does
    no harm (the balance heuristic of Veach and Guibas 1995)."""
    dimensions = centres.z.shape[1]
    is_curved = shares @ (centres.nonlinearity(likelihood) > CURVED) > 0.1
    component = systematic_resample(shares, RIDGE_DRAWS if is_curved else DRAWS)
    linear = LinearProposal(centres)
    rto = RtoProposal(centres, likelihood)
    drawn = [rng.standard_normal((PRIOR_DRAWS, dimensions))]
    for proposal in (linear, rto) if is_curved else (linear,):
        drawn.append(proposal.draw(component, proposals.student_draws(len(component), dimensions, rng)))
    z = np.vstack(drawn)
    total = len(z)
    log_joint = likelihood.log_joint(z)

    # Draws 30 nats below the modes weigh nothing, and need no density.
    kept = log_joint > min(centres.log_joint.min(), log_joint.max()) - 30
    if not kept.any():
        at_modes = Sample.of(centres.z, centres.log_joint - log_prior(centres.z), centres.log_mass, 1)
        return replace(at_modes, error=LAPLACE_ERROR)
    z, log_joint = z[kept], log_joint[kept]

    counts = np.bincount(component, minlength=len(shares))
    log_priors = log_prior(z)
    density = PRIOR_DRAWS * np.exp(log_priors) + counts @ linear.densities(z)
    if is_curved:
        density = _with_rto(density, rto, counts, z, rng)
    sample = Sample.of(z, log_joint - log_priors, log_joint - np.log(density / total), total)
    # On a ridge the weights have a heavy tail, and the true error is up to twice what their spread suggests.
    return replace(sample, error=2 * sample.error) if is_curved else sample


def _with_rto(others: Array, rto: RtoProposal, counts: Indices, z: Array, rng: np.random.Generator) -> Array:
    """The mixture's density at z: that of the `others`, plus that of `counts` draws from each component of `rto`.

    A component's nominal density counts only if it can draw z, and checking every component would be slow. So pick
    components in proportion to their nominal densities, until one can draw z. The number of trials is geometric, with
    the mean nominal / true density. Dividing the nominal density by it keeps the importance weight unbiased.
    """
    nominal = np.cumsum(np.vstack([others, counts[:, None] * rto.densities(z)]), axis=0)
    trials = np.zeros(len(z))
    active = np.arange(len(z))
    for _ in range(MOST_TRIALS):
        trials[active] += 1
        picked = (nominal[:, active] < rng.random(len(active)) * nominal[-1, active]).sum(axis=0)
        is_rto = picked > 0  # row 0 holds the others, which can draw any z
        active = active[is_rto]
        if not len(active):
            break
        active = active[~rto.can_draw(picked[is_rto] - 1, z[active])]
    return nominal[-1] / trials
