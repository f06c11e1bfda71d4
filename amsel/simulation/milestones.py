"""Where to evaluate the history of a belief whose every step is costly."""

from collections.abc import Callable

import numpy as np


def milestones(last: int, most: int, is_known: Callable[[int], bool], first: int = 0) -> list[int]:
    """The numbers of observations at which to trace the belief: those for which it is known already, and up to `most`
    others that fill the wide gaps."""
    if last - first <= most:
        return list(range(first, last + 1))
    spaced = np.geomspace(first + 1, last + 1, most).round().astype(int) - 1
    known = [count for count in range(first, last + 1) if count in (first, last) or is_known(count)]
    gaps = [int(count) for count in spaced if min(abs(count - k) for k in known) > count / most / 2]
    return sorted({*known, *gaps})
