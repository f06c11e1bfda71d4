"""What a user has typed for a cell of the target, and what they are asked to measure."""

from dataclasses import dataclass

from amsel._util import checks
from amsel.tables.files import MAX_LINE, MAX_ROWS

ORIGINS = {"file": "the new file", "tab": "another tab"}  # of a disputed value
MOST_LISTED = 1_000_000  # entries, or items of any other list


@dataclass(frozen=True)
class Entry:
    """Something the user did: a `value` for a row, which overrides earlier ones, or None to skip the row.

    Rows count from 0. With no table, they count the points in the order first entered, and `x` is the point.
    """

    target: str
    row: int
    value: str | None
    x: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        _check_place(self.row, self.x)
        checks.text(self.value or "", "A value", MAX_LINE)


@dataclass(frozen=True)
class Dispute(Entry):
    """A second value for a row that has an entry. It does not count, and waits for the user to choose."""

    origin: str = "file"

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.one_of(self.origin, "origin", ORIGINS)


@dataclass(frozen=True)
class Proposal:
    """Where to measure. `row` is None for a point with no table. Of replicates, the first that is empty is meant."""

    x: tuple[float, ...]
    row: int | None

    def __post_init__(self) -> None:
        _check_place(self.row or 0, self.x)


def _check_place(row: int, x: tuple[float, ...]) -> None:
    checks.whole(row + 1, "The row", 1, MAX_ROWS)
    checks.whole(len(x), "The number of a point's inputs", 0, MOST_LISTED)
    checks.numbers(x, "A point")
