"""A table as the truth: its rows are a study's candidates, and measuring one reveals its y."""

from collections.abc import Iterable

import numpy as np

from amsel._util import checks
from amsel._util.checks import Array
from amsel.candidates import Observation
from amsel.study import Study


def revealed(study: Study, y: Array, rows: Iterable[tuple[int | None, str]]) -> Study:
    """The study told `y` at these candidates, each given by its index and what chose it."""
    observations, used = [], {seen.index for seen in study.observations}
    for row, by in rows:
        index = checks.whole(row, "A row's index", 0, len(y) - 1)
        if index in used or np.isnan(y[index]):
            raise ValueError("Its revealed rows do not match its table. Use an unchanged copy.")
        used.add(index)
        observations.append(Observation(tuple(study.candidates[index].tolist()), float(y[index]), by, index))
    return study.extend(observations)
