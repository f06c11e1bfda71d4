"""The tables that "Your data" comes with. Both are cut from scikit-learn's data sets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.datasets import load_breast_cancer, load_diabetes

from amsel._util.caching import cached
from amsel._util.checks import Array
from amsel.tables import Table, source


@dataclass(frozen=True)
class ExampleTable:
    """`about` says what its rows are. The last of its `columns` is the target."""

    about: str
    credit: str
    columns: Sequence[str]
    load: Callable[[], Array]

    @cached
    def table(self) -> Table:
        return Table(list(self.columns), np.char.mod("%g", self.load()).astype("T"))


def _nuclei() -> Array:
    """The mean radius and the mean area, in the first 50 rows."""
    return load_breast_cancer().data[:50, [0, 3]]


def _diabetes() -> Array:
    patients = load_diabetes(scaled=False)
    return np.c_[patients.data[:, [0, 2, 3, 8]], patients.target]


# A link holds an example's id and the numbers of its rows, so a table that is listed here must never change.
EXAMPLES = {
    "nuclei": ExampleTable(
        "The radius and area of cell nuclei in 50 tissue samples.",
        "Street, Wolberg and Mangasarian 1993",
        ("radius", "area"),
        _nuclei,
    ),
    "diabetes": ExampleTable(
        "How far diabetes progressed in 442 patients.",
        "Efron et al. 2004",
        ("age", "bmi", "blood pressure", "triglycerides", "progression"),
        _diabetes,
    ),
}
OPENING = "nuclei"


def sample_file() -> bytes:
    """The opening example's first twelve rows, as a user's file would be: the last six are still to be measured."""
    table = EXAMPLES[OPENING].table
    first_rows = Table(table.header, table.cells[:12])
    return source.to_csv(first_rows, {table.names[-1]: dict.fromkeys(range(6, 12), "")})
