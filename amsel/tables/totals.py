"""Find the rows whose numbers sum up other rows."""

import re
from functools import cache

import numpy as np
from numpy.typing import NDArray

from amsel._util.checks import Array
from amsel.tables import cells

_MOST_LABELS = 500  # each costs a pass over a column


def find(texts: NDArray, numeric: list[int], taken: set[int]) -> list[int]:
    """A total starts with a word or a gap, and so does no ordinary row start in the same way.

    A centre point or the next step of a series can equal a mean or a sum, but it is numbered like the rest,
    or its last number is still to be measured."""

    @cache
    def column(index: int) -> Array:
        listed = texts[:, index].tolist()
        known = cells.numbers(list(set(listed)), None)[0]
        return np.array([known.get(text, np.nan) for text in listed])

    def sums_up(row: int, others: NDArray, apart: bool) -> bool:
        filled = [i for i in numeric if cells.is_number(texts[row, i])]
        if not filled or not (apart or filled[-1] == numeric[-1]):
            return False
        if not apart and len(filled) == len(numeric) == 1 and row < len(texts) - 1:
            return False
        matches = (_matches(texts[row, i], column(i)[row], column(i)[others], apart) for i in filled)
        if apart:
            return 2 * sum(matches) >= len(filled)
        return all(matches) and any(len(np.unique(column(i)[others])) > 1 for i in filled)

    # The label is the first word ahead of the numbers.
    lead = texts[:, : max(1, numeric[0])].tolist() if numeric else []
    labels = [cells.first_filled(row) for row in lead]
    worded = [row for row, label in enumerate(labels) if not re.search(r"\d", label) and row not in taken]
    tried = set(list(dict.fromkeys(labels[row] for row in worded))[-_MOST_LABELS:])
    found: list[int] = []
    for row in (row for row in worded if labels[row] in tried):
        above = np.delete(np.arange(row), found) if row else np.arange(1, len(texts))
        since = above[above > found[-1]] if found else above
        among_numbers = numeric[0] == 0 and not cells.is_missing(labels[row])
        apart = among_numbers or (row > 1 and found[-1:] == [row - 1] and row >= len(texts) - 5)
        if sums_up(row, above, apart) or (found and sums_up(row, since, apart)):
            found.append(row)
        elif labels[row] or row < len(texts) - _MOST_LABELS:
            tried.remove(labels[row])
    return [row for row in found if labels[row] in tried]


def _matches(text: str, value: float, others: Array, apart: bool) -> bool:
    """To the digits shown. A row that stands `apart` from the data may hold other statistics too."""
    others = others[~np.isnan(others)]
    if len(others) < (2 if apart else 3):
        return False
    statistics = [others.sum(), others.mean()]
    if apart:
        statistics += [np.median(others), others.std(ddof=1)]
    decimals = re.search(r"[.,](\d+)\D*$", text)
    rounding = 0.5 * 10.0 ** -len(decimals[1]) if decimals else 0.5 if abs(value) >= 100 else 0
    return bool(np.isclose(statistics, value, rtol=1e-9, atol=rounding).any())
