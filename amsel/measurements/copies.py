"""Tells copied rows from replicates that happen to be equal.

Replicates all count. A copy must not, since it would make the measurements look free of noise.
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import erf
from scipy.stats import binom

from amsel._util import spacing
from amsel._util.checks import Array, Indices
from amsel.measurements.screening import Option, screen
from amsel.tables.table import Table

LEVEL = 0.001  # of the test that there are too many ties for replicates
MOST_FITTED = 150  # rows

# Counters that a program adds on saving. They do not make two rows different.
_ADDED = re.compile(r"unnamed: ?\d+|\.\.\.1|index", re.IGNORECASE)


def copies(
    table: Table, targets: Sequence[str], x: Array, y: Array, rows: Indices, factors: Sequence[int] = ()
) -> dict[int, int]:
    """Those of `rows` that are copies, with their originals. `x` and `y` have a row for each cell of `targets`."""
    first = _first_equal(table, targets, y, rows)
    ties = rows != first
    if not ties.any() or _rounding_explains(x[rows], y[rows], ties, factors):
        return {}
    return dict(zip(rows[ties].tolist(), first[ties].tolist(), strict=True))


def _first_equal(table: Table, targets: Sequence[str], y: Array, rows: Indices) -> Indices:
    """For each row, the first that is the same in every column."""
    group = pd.factorize(y[rows])[0]
    for column in table.columns:
        added = column.counts_rows and (not column.named or _ADDED.fullmatch(column.name))
        if column.name not in targets and not added and len(rows) and group.max() < len(rows) - 1:
            codes = pd.factorize(column.values if column.kind == "number" else column.texts.astype(object))[0]
            group = pd.factorize(group * (len(table) + 1) + codes[rows // len(targets)] + 1)[0]
    return rows[np.unique(group, return_index=True)[1]][group]


def _rounding_explains(x: Array, y: Array, ties: np.ndarray, factors: Sequence[int]) -> bool:
    """Whether the equal rows can be true replicates that were rounded to the same value.

    Two replicates are equal with a chance of about erf(y's step / (4 × the noise's sd)), which gives a binomial test.
    It counts only points at which all replicates are equal. Where some differ, a tie may come from an instrument whose
    steps are coarser than its digits.
    """
    place = np.unique(x, axis=0, return_inverse=True)[1].ravel()
    scatter = pd.Series(y).groupby(place).transform("std").to_numpy()
    differ = scatter > 0
    counts = np.unique(np.c_[place, y][differ], axis=0, return_counts=True)[1]
    if 0.5 ** len(counts) < LEVEL and np.gcd.reduce(counts) > 1:  # the table is there twice
        return False
    # Ties at the lowest or highest value do not count: a floor or a ceiling causes them. All labels are such values.
    inside = (y > y.min()) & (y < y.max())
    equal, repeated = (len(np.unique(place[inside & rows])) for rows in (ties & ~differ, scatter >= 0))
    if (~ties).sum() < 4 or 2 * equal <= repeated:
        return True
    noise = min(_noise(x[~ties], y[~ties], factors), scatter[differ].min(initial=np.inf))
    chance = erf(np.diff(np.unique(y)).min() / (4 * noise))
    return bool(binom.sf(equal - 1, repeated, chance) >= LEVEL)


def _noise(x: Array, y: Array, factors: Sequence[int]) -> float:
    rows = np.lexsort([*x.T, y])[np.linspace(0, len(y) - 1, min(len(y), MOST_FITTED)).astype(int)]
    scaled = (x[rows] - x.min(axis=0)) / spacing.span_of(x)
    inputs = [[Option((x[rows] if i in factors else scaled)[:, i])] for i in range(x.shape[1])]
    return screen(inputs, [Option(y[rows])], y[rows], factors).noise
