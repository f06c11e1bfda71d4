"""A quick look at measurements before any family is fitted: on which scales they are simplest, and which are slips.

The model is one Matérn 5/2 process with a length scale for each input. Each row has a small chance of being a slip,
such as a misplaced decimal point, and is then Cauchy about the others' median at twice their sd.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, logsumexp, softmax

from amsel._util.checks import Array
from amsel.families.likelihoods import Numbers
from amsel.families.members import Stationary

SLIP_CHANCE = 1 / 200
FEWEST_FOR_SLIPS = 6
STRENGTHS = (0.0, 0.25, 0.75, 2.2, 7.0)  # 1/ℓ, in ranges of an input
MOST_SEARCHED = 20  # inputs; beyond this they share one length scale

Setting = tuple[tuple[int, float], ...]  # for each input, the index of its option, and its strength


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
    misses: Array  # of each row's prediction from the others, in sd of the others
    noise: float  # as an sd, on the target's scale


def screen(
    inputs: Sequence[Sequence[Option]], targets: Sequence[Option], y: Array, factors: Sequence[int]
) -> Screening:
    """`y` is the target as measured. It needs three values that are not all equal."""
    search = _Search(inputs, targets, y, tuple(factors))
    for target in range(len(targets)):
        search.climb(target)
    settings, joint = list(search.tried), np.array(list(search.tried.values()))  # (settings, targets, 1 + n)
    target = int(logsumexp(joint, axis=(0, 2)).argmax())
    best = settings[logsumexp(joint[:, target], axis=1).argmax()]
    chances = softmax(logsumexp(joint[:, target], axis=0))[1:]
    fit = _Fit(*search.spectrum(best), targets[target].values, search.ratios)
    misses = fit.misses(int(chances.argmax())) / _sd_of_others(targets[target].values)
    return Screening(tuple(option for option, _ in best), target, chances, misses, fit.noise)


class _Search:
    """Climbs from one setting to the best of its neighbours, an input at a time, and remembers all that it tried."""

    def __init__(
        self,
        inputs: Sequence[Sequence[Option]],
        targets: Sequence[Option],
        y: Array,
        factors: tuple[int, ...],
    ) -> None:
        self.inputs, self.targets, self.factors = inputs, targets, factors
        self.ratios = Numbers(y[:0, None], y[:0]).ratios
        self.as_slips = log_density_as_slips(y)
        self.tried: dict[Setting, Array] = {}

    def climb(self, target: int) -> None:
        def worth(setting: Setting) -> float:
            if setting not in self.tried:
                self.tried[setting] = self._log_joint(setting)
            return float(np.logaddexp.reduce(self.tried[setting][target]))

        likeliest = [int(np.argmax([option.log_prior for option in options])) for options in self.inputs]
        shrink = 1 if len(likeliest) <= MOST_SEARCHED else len(likeliest) ** -0.5
        best = max((tuple((option, shrink * each) for option in likeliest) for each in STRENGTHS), key=worth)
        strengths = STRENGTHS if len(best) > 1 else (*STRENGTHS, 25.0)
        for column in [*range(len(best))] * 2 if len(best) <= MOST_SEARCHED else []:
            choices = [(option, each) for option in range(len(self.inputs[column])) for each in strengths]
            best = max(((*best[:column], choice, *best[column + 1 :]) for choice in choices), key=worth)

    def spectrum(self, setting: Setting) -> tuple[Array, Array]:
        x = np.stack(
            [options[option].values for options, (option, _) in zip(self.inputs, setting, strict=True)],
            axis=1,
        )
        gram = Stationary("matern-52", np.array([strength for _, strength in setting]), self.factors).between(
            x, x
        )
        values, vectors = np.linalg.eigh(gram)
        return np.maximum(values, 0), vectors

    def _log_joint(self, setting: Setting) -> Array:
        """For each target: with no slip, and then with each row as the slip."""
        prior = sum(
            options[option].log_prior for options, (option, _) in zip(self.inputs, setting, strict=True)
        )
        spectrum, rows = self.spectrum(setting), []
        for target in self.targets:
            fit, count = _Fit(*spectrum, target.values, self.ratios), len(target.values)
            whole, others = logsumexp(fit.log_joint), np.logaddexp.reduce(fit.log_joint_without)
            if target.is_log:  # the Jacobian, by the geometric mean (Box and Cox 1964)
                whole -= (count - 1) * target.values.mean()
                others -= (count - 2) * (target.values.sum() - target.values) / (count - 1)
            rows.append(prior + target.log_prior + np.r_[whole, others + self.as_slips])
        return np.array(rows)


class _Fit:
    """The model of `likelihoods.Numbers` at each noise ratio λ, with all rows and without each (Dubrule 1983)."""

    def __init__(self, values: Array, vectors: Array, y: Array, ratios: tuple[Array, Array]) -> None:
        (self.ratio, log_prior), count = ratios, len(y)
        inverse, y = 1 / (values + self.ratio[:, None]), y - y.mean()
        solved_ones, solved_y = ((inverse * (side @ vectors)) @ vectors.T for side in (np.ones(count), y))
        ones = solved_ones.sum(axis=1, keepdims=True)
        # P is the inverse covariance with the unknown mean taken out. These are P y, P's diagonal, and yᵀ P y.
        self.residual = solved_y - solved_ones * solved_y.sum(axis=1, keepdims=True) / ones
        self.precision = np.maximum(inverse @ (vectors**2).T - solved_ones**2 / ones, 1e-300)
        self.square = np.maximum(self.residual @ y, 1e-14 * (solved_y @ y))
        shared = log_prior + (np.log(inverse).sum(axis=1) - np.log(ones[:, 0])) / 2
        left = np.maximum(
            self.square[:, None] - self.residual**2 / self.precision, 1e-12 * self.square[:, None]
        )
        self.log_joint = shared + _over_scale(count, self.square)
        self.log_joint_without = shared[:, None] - np.log(self.precision) / 2 + _over_scale(count - 1, left)

    @property
    def noise(self) -> float:
        return float(
            softmax(self.log_joint) @ np.sqrt(self.ratio * self.square / (self.residual.shape[1] - 1))
        )

    def misses(self, suspect: int) -> Array:
        """Each row less its prediction from the others, at the λ that suits the rows without the `suspect`."""
        best = self.log_joint_without[:, suspect].argmax()
        return np.abs(self.residual[best] / self.precision[best])


def _over_scale(count: int, square: Array) -> Array:
    """What integrating over the log of y's scale leaves."""
    half = (count - 1) / 2
    return gammaln(half) - half * np.log(np.pi * square)


def _others(y: Array) -> Array:
    """Row i holds all values but the i-th."""
    return np.broadcast_to(y, (len(y), len(y)))[~np.eye(len(y), dtype=bool)].reshape(len(y), -1)


def _sd_of_others(y: Array) -> Array:
    return np.maximum(_others(y).std(axis=1, ddof=1), 1e-9 * y.std())


def log_density_as_slips(y: Array) -> Array:
    """Of each value, if it is the slip, plus the log prior odds that it is. Among a few values, none is."""
    if len(y) < FEWEST_FOR_SLIPS or not np.ptp(y):
        return np.full(len(y), -np.inf)
    width = 2 * _sd_of_others(y)
    log_cauchy = -np.log(np.pi * width) - np.log1p(((y - np.median(_others(y), axis=1)) / width) ** 2)
    return log_cauchy + np.log(SLIP_CHANCE / (1 - SLIP_CHANCE))
