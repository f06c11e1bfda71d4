"""The evidence: a likelihood averaged over parameters z whose prior is N(0, I), by importance sampling.

The first draws come from around the posterior's modes. Each later round adds components around points of the last
round's sample, so that the proposal spreads over the posterior, whatever its shape.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from amsel._util import keyed, progress
from amsel._util.checks import Array, Indices, Mask
from amsel._util.spacing import by_shares
from amsel.formulas import proposals, search
from amsel.formulas.laplace import Laplace
from amsel.formulas.likelihood import FormulaLikelihood, log_prior
from amsel.formulas.proposals import LinearProposal, Straightened

DRAWS, PRIOR_DRAWS, DRAWS_ON_A_RIDGE = 4096, 256, 1024
COMPONENTS = 24  # beside those at the modes
MOST_ROUNDS, MOST_PICKS = 5, 8
ENOUGH = 0.04  # nats: the error at which to stop
GUESS = 10.0  # nats: the error if the formula is undefined at every draw, which leaves Laplace's estimate
BENT = 5  # by how many sd a linear step may leave the ridge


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
        """The evidence is the mean weight of `count` draws, of which those not listed weigh 0. Its relative error is
        √(1 / effective sample size − 1 / count)."""
        weights = softmax(log_weights)
        log_evidence = log_weights.max() - np.log(weights.max() * count)
        error = np.sqrt(max(weights @ weights - 1 / count, 0))
        return cls(z, weights, float(log_evidence), float(weights @ log_likelihoods), float(error))

    def where(self, kept: Mask) -> "Sample":
        """The posterior given that it is among these points."""
        return replace(self, z=self.z[kept], weights=self.weights[kept] / self.weights[kept].sum())

    def resampled(self, count: int) -> Indices:
        """The rows of `count` points of equal weight, by systematic resampling."""
        return by_shares(self.weights, count)


def integrate(likelihood: FormulaLikelihood, seed: int) -> Sample:
    """With no observations, or none at which the formula is defined, the points are the prior's."""
    dimensions, rng = len(likelihood.model.unknown), np.random.default_rng([seed, 0, keyed.SAMPLER])
    prior = Sample.of(rng.standard_normal((DRAWS, dimensions)), np.zeros(DRAWS), np.zeros(DRAWS), DRAWS)
    if not (dimensions and len(likelihood.y)):
        log_likelihood = float(likelihood.log_joint(prior.z[:1])[0] - log_prior(prior.z)[0])
        return replace(prior, log_evidence=log_likelihood, expected_log_likelihood=log_likelihood)
    with np.errstate(all="ignore"):
        if not (found := search.modes(likelihood, rng)):
            return replace(prior, log_evidence=-np.inf, expected_log_likelihood=-np.inf)
        modes, unseen = found
        sample = _adapted(likelihood, modes, rng)
    return replace(sample, error=max(sample.error, unseen))


def _adapted(likelihood: FormulaLikelihood, modes: Laplace, rng: np.random.Generator) -> Sample:
    """Rounds go on until the error is small and two of them agree. The longer that takes, the more error will do."""
    # Laplace's masses are only a guess, so light modes get more than their share.
    shares = (softmax(modes.log_mass) + softmax(modes.log_mass / 3)) / 2
    sample = _round(likelihood, modes, shares, rng)
    if sample.error < ENOUGH / 2:
        return sample
    for done in range(1, MOST_ROUNDS):
        progress.report("Integrating over the parameters", done / MOST_ROUNDS)
        rows, counts = np.unique(sample.resampled(COMPONENTS * done), return_counts=True)
        around, last = Laplace.at(likelihood, np.vstack([modes.z, sample.z[rows]])), sample
        sample = _round(likelihood, around, np.r_[0.25 * shares, 0.75 * counts / counts.sum()], rng)
        change = abs(sample.log_evidence - last.log_evidence)
        if sample.error < ENOUGH * 2 ** (done - 1) and change < 2 * np.hypot(sample.error, last.error):
            return sample
    return replace(sample, error=max(sample.error, change))


def _round(likelihood: FormulaLikelihood, around: Laplace, shares: Array, rng: np.random.Generator) -> Sample:
    """Each draw is weighed against the mixture of all the proposals, the prior included, so that a gap in one of
    them does no harm (Veach and Guibas 1995)."""
    share_on_a_bend = shares @ (around.departure(likelihood) > BENT)
    bent = share_on_a_bend > 0.1
    dimensions, component = around.z.shape[1], by_shares(shares, DRAWS_ON_A_RIDGE if bent else DRAWS)
    linear, straightened = LinearProposal(around), Straightened(around, likelihood)
    drawn = [rng.standard_normal((PRIOR_DRAWS, dimensions))]
    for proposal in (linear, straightened) if bent else (linear,):
        drawn.append(proposal.draw(component, proposals.student_draws(len(component), dimensions, rng)))
    z = np.vstack(drawn)
    log_joint = likelihood.log_joint(z)
    # Draws so far below the modes weigh nothing, and need no density.
    if not (kept := log_joint > min(around.height.min(), log_joint.max()) - 30).any():
        at_modes = Sample.of(around.z, around.height - log_prior(around.z), around.log_mass, 1)
        return replace(at_modes, error=GUESS)
    total, z, counts = len(z), z[kept], np.bincount(component, minlength=len(shares))
    log_priors = log_prior(z)
    density = PRIOR_DRAWS * np.exp(log_priors) + counts @ linear.densities(z)
    if bent:
        density = _with_straightened(density, straightened, counts, z, rng)
    sample = Sample.of(z, log_joint[kept] - log_priors, log_joint[kept] - np.log(density / total), total)
    # On a ridge the weights have a heavy tail, and the true error is up to twice what their spread suggests.
    return replace(sample, error=2 * sample.error) if bent else sample


def _with_straightened(
    others: Array, proposal: Straightened, counts: Indices, z: Array, rng: np.random.Generator
) -> Array:
    """The mixture's density at z, of which `others` is the rest.

    A straightened component's density counts only if Newton's method finds z from there, and trying them all would
    be slow. So parts of the mixture are picked by their claimed density until one holds. The number of picks has the
    mean claimed / true density, and a weight that is multiplied by it stays unbiased.
    """
    claimed = np.cumsum(np.vstack([others, counts[:, None] * proposal.densities(z)]), axis=0)
    picks, trying = np.zeros(len(z)), np.arange(len(z))
    for _ in range(MOST_PICKS):
        picks[trying] += 1
        part = (claimed[:, trying] < rng.random(len(trying)) * claimed[-1, trying]).sum(axis=0)
        if not len(trying := trying[part > 0]):
            break
        trying = trying[~proposal.finds(part[part > 0] - 1, z[trying])]
    return claimed[-1] / picks
