"""Rows that repeat another."""

import re

import numpy as np
import pandas as pd

from amsel._util.checks import Array, Indices
from amsel.tables.table import Table

# Counters that a program adds on saving. They do not make two rows different.
_ADDED = re.compile(r"unnamed: ?\d+|\.\.\.1|index", re.IGNORECASE)


def repeats(table: Table, target: str, y: Array, rows: Indices) -> dict[int, str]:
    """Those of `rows` that equal an earlier one in every column. They would pass for noise-free repeats."""
    group = pd.factorize(y[rows])[0]
    for column in table.columns:
        added = column.counts_rows and (not column.named or _ADDED.fullmatch(column.name))
        if column.name != target and not added and len(rows) and group.max() < len(rows) - 1:
            texts = np.where(column.missing[rows], "", np.strings.lower(column.texts[rows]))
            codes = pd.factorize(texts.astype(object) if column.kind == "text" else column.values[rows])[0]
            group = pd.factorize(group * (len(rows) + 1) + codes + 1)[0]
    first = rows[np.unique(group, return_index=True)[1]][group]
    return {
        int(row): f"the same as row {same + 1}" for row, same in zip(rows, first, strict=True) if row != same
    }
