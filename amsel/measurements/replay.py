"""A study of a table: its rows are the candidates, and measuring one reveals its y."""

from collections.abc import Mapping, Sequence

from amsel._util.checks import Array
from amsel.candidates import Observation
from amsel.families import Family, kernel_families
from amsel.study import Study


def default_families(inputs: int, labels: bool, factors: Sequence[int] = ()) -> list[Family]:
    """The rivals of a table's study, unless the user chooses others. Labels get no trend plus season."""
    return kernel_families(inputs, factors, sums=not labels)


def revealed(study: Study, choosers: Mapping[int, str], y: Array) -> Study:
    """The study told `y` at some candidates. `choosers` has the index of each, with what chose it."""
    return study.extend(
        Observation(tuple(study.candidates[index].tolist()), float(value), by, index)
        for (index, by), value in zip(choosers.items(), y, strict=True)
    )
