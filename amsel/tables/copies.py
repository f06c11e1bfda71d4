"""Rows that equal an earlier one: replicates, which all count, or copies, which would pass for noise-free repeats."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import erf
from scipy.stats import binom

from amsel._util import spacing
from amsel._util.checks import Array, Indices
from amsel.families.screening import Option, screen
from amsel.tables.table import Table

LEVEL = 0.001  # of the test that there are too many ties for replicates
MOST_FITTED = 150  # rows

# Counters that a program adds on saving. They do not make two rows different.
_ADDED = re.compile(r"unnamed: ?\d+|\.\.\.1|index", re.IGNORECASE)


def copies(
    table: Table, target: str, x: Array, y: Array, rows: Indices, factors: Sequence[int] = ()
) -> dict[int, str]:
    """Those of `rows` that are copies, each with a reason. `x` and `y` have a row for each of the table's."""
    first = _first_equal(table, target, y, rows)
    ties = rows != first
    if not ties.any() or not _are_too_many(x[rows], y[rows], ties, factors):
        return {}
    return {
        int(row): f"a copy of row {same + 1}, so it counts once"
        for row, same in zip(rows[ties], first[ties], strict=True)
    }


def _first_equal(table: Table, target: str, y: Array, rows: Indices) -> Indices:
    """For each row, the first that is the same in every column."""
    group = pd.factorize(y[rows])[0]
    for column in table.columns:
        added = column.counts_rows and (not column.named or _ADDED.fullmatch(column.name))
        if column.name != target and not added and len(rows) and group.max() < len(rows) - 1:
            texts = np.where(column.missing[rows], "", np.strings.lower(column.texts[rows]))
            codes = pd.factorize(texts.astype(object) if column.kind == "text" else column.values[rows])[0]
            group = pd.factorize(group * (len(rows) + 1) + codes + 1)[0]
    return rows[np.unique(group, return_index=True)[1]][group]


def _are_too_many(x: Array, y: Array, ties: np.ndarray, factors: Sequence[int]) -> bool:
    """A true replicate equals a given other value with a chance of about erf(y's step / (4 × the noise's sd))."""
    # Values pile up at a floor or a ceiling, whatever the noise elsewhere. Labels have nothing else.
    inside = (y > y.min()) & (y < y.max())
    if (~ties).sum() < 4 or not (ties & inside).any():
        return False
    place = np.unique(x[inside], axis=0, return_inverse=True)[1].ravel()
    replicates, distinct = np.bincount(place) - 1, np.bincount(place, ~ties[inside])
    pair = erf(np.diff(np.unique(y)).min() / (4 * _noise(x[~ties], y[~ties], factors)))
    chance = np.average(1 - (1 - pair) ** distinct, weights=replicates)
    return bool(binom.sf((ties & inside).sum() - 1, replicates.sum(), chance) < LEVEL)


def _noise(x: Array, y: Array, factors: Sequence[int]) -> float:
    rows = np.lexsort([*x.T, y])[np.linspace(0, len(y) - 1, min(len(y), MOST_FITTED)).astype(int)]
    scaled = (x[rows] - x.min(axis=0)) / spacing.span_of(x)
    inputs = [[Option((x[rows] if i in factors else scaled)[:, i])] for i in range(x.shape[1])]
    return screen(inputs, [Option(y[rows])], y[rows], factors).noise
