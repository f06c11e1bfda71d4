"""A quick look at measurements before any family is fitted: on which scales they are simplest, and which are slips.

The model is one Matérn 5/2 process with a length scale for each input. Each row has a small chance of being a slip,
such as a misplaced decimal point, and is then Cauchy about the others' median at twice their sd.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np
from scipy.special import logsumexp, softmax
from scipy.stats import cauchy

from amsel._util.checks import Array
from amsel.families.gaussian_likelihood import noise_ratio_prior
from amsel.families.kriging import Kriging
from amsel.families.members import Stationary

SLIP_CHANCE = 1 / 200
FEWEST_FOR_SLIPS = 6
INVERSE_LENGTH_SCALES = (0.0, 0.25, 0.75, 2.2, 7.0)  # per range of an input
FOR_A_LONE_INPUT = (*INVERSE_LENGTH_SCALES, 25.0)
MOST_SEARCHED = 20  # inputs; beyond this they share one length scale
NOISE_RATIOS, LOG_NOISE_PRIOR = noise_ratio_prior(fine=False)

Setting = tuple[tuple[int, float], ...]  # for each input, the index of its option, and its 1/ℓ


@dataclass(frozen=True, eq=False)
class Option:
    """A column on one scale, with that scale's log prior. An input's `values` are scaled to 0–1, or are a factor's
    codes; a target's are the measurements or their logarithms."""

    values: Array
    log_prior: float = 0.0
    is_log: bool = False


@dataclass(frozen=True, eq=False)
class Screening:
    inputs: tuple[int, ...]  # the best option of each
    target: int
    slip_chances: Array  # for each row
    misses: Array  # each row's leave-one-out error, in sd of the other values
    noise: float  # as an sd, on the target's scale


def screen(
    inputs: Sequence[Sequence[Option]], targets: Sequence[Option], y: Array, factors: Sequence[int]
) -> Screening:
    """`y` is the target as measured. It needs three values that are not all equal."""
    search = _Search(inputs, targets, tuple(factors), log_density_as_slips(y))
    for target in range(len(targets)):
        search.climb(target)
    log_joint = np.array(list(search.tried.values()))  # (settings, targets, 1 + n)
    target = int(logsumexp(log_joint, axis=(0, 2)).argmax())
    best = list(search.tried)[logsumexp(log_joint[:, target], axis=1).argmax()]
    slip_chances = softmax(logsumexp(log_joint[:, target], axis=0))[1:]

    kriging = Kriging(*search.eigendecomposition(best), targets[target].values, NOISE_RATIOS)
    noise_sds = np.sqrt(NOISE_RATIOS * kriging.estimate.sum_of_squares / (len(y) - 1))
    noise = float(softmax(LOG_NOISE_PRIOR + kriging.log_evidence) @ noise_sds)
    # A slip inflates the noise, so errors are taken at the noise ratio that suits the rows without the likeliest.
    ratio = np.argmax(LOG_NOISE_PRIOR + kriging.others_log_evidence[:, slip_chances.argmax()])
    misses = np.abs(kriging.left_out_residuals[ratio]) / _sd_of_others(kriging.y)
    return Screening(tuple(option for option, _ in best), target, slip_chances, misses, noise)


@dataclass(frozen=True, eq=False)
class _Search:
    """Coordinate ascent over the settings. It keeps the log joint of each that it has `tried`."""

    inputs: Sequence[Sequence[Option]]
    targets: Sequence[Option]
    factors: tuple[int, ...]
    as_slips: Array
    tried: dict[Setting, Array] = field(default_factory=dict)

    def climb(self, target: int) -> None:
        def log_posterior(setting: Setting) -> float:
            if setting not in self.tried:
                self.tried[setting] = self._log_joint(setting)
            return float(np.logaddexp.reduce(self.tried[setting][target]))

        count = len(self.inputs)
        likeliest = [int(np.argmax([option.log_prior for option in options])) for options in self.inputs]
        shrink = 1 if count <= MOST_SEARCHED else count**-0.5
        starts = [tuple((option, shrink * each) for option in likeliest) for each in INVERSE_LENGTH_SCALES]
        best = max(starts, key=log_posterior)
        if count > MOST_SEARCHED:
            return
        scales = INVERSE_LENGTH_SCALES if count > 1 else FOR_A_LONE_INPUT
        for column in 2 * list(range(count)):
            choices = product(range(len(self.inputs[column])), scales)
            best = max(
                ((*best[:column], choice, *best[column + 1 :]) for choice in choices), key=log_posterior
            )

    def eigendecomposition(self, setting: Setting) -> tuple[Array, Array]:
        x = np.column_stack([option.values for option in self._options(setting)])
        inverse_length_scales = np.array([each for _, each in setting])
        return Stationary("matern-52", inverse_length_scales, self.factors).eigendecomposition(x)

    def _options(self, setting: Setting) -> list[Option]:
        return [self.inputs[column][option] for column, (option, _) in enumerate(setting)]

    def _log_joint(self, setting: Setting) -> Array:
        """For each target: with no slip, and then with each row as the slip."""
        log_prior = sum(option.log_prior for option in self._options(setting))
        eigenvalues, eigenvectors = self.eigendecomposition(setting)
        rows = []
        for target in self.targets:
            y = target.values
            kriging = Kriging(eigenvalues, eigenvectors, y, NOISE_RATIOS)
            of_all = np.logaddexp.reduce(LOG_NOISE_PRIOR + kriging.log_evidence)
            of_others = np.logaddexp.reduce(LOG_NOISE_PRIOR[:, None] + kriging.others_log_evidence)
            if target.is_log:  # the Jacobian, by the geometric mean (Box and Cox 1964)
                of_all -= (len(y) - 1) * y.mean()
                of_others -= (len(y) - 2) * (y.sum() - y) / (len(y) - 1)
            rows.append(log_prior + target.log_prior + np.append(of_all, of_others + self.as_slips))
        return np.array(rows)


def _others(y: Array) -> Array:
    """Row i holds all values but the i-th."""
    return np.broadcast_to(y, (len(y), len(y)))[~np.eye(len(y), dtype=bool)].reshape(len(y), -1)


def _sd_of_others(y: Array) -> Array:
    return np.maximum(_others(y).std(axis=1, ddof=1), 1e-9 * y.std())


def log_density_as_slips(y: Array) -> Array:
    """Each value's log density if it is the slip, plus the log prior odds of that. A few values have no slip."""
    if len(y) < FEWEST_FOR_SLIPS or not np.ptp(y):
        return np.full(len(y), -np.inf)
    log_cauchy = cauchy.logpdf(y, np.median(_others(y), axis=1), 2 * _sd_of_others(y))
    return log_cauchy + np.log(SLIP_CHANCE / (1 - SLIP_CHANCE))
