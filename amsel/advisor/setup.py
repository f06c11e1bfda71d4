"""What a campaign stores, and how its table reads under those settings."""

from dataclasses import dataclass
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np

from amsel import strategies
from amsel._util import checks
from amsel._util.caching import cached
from amsel._util.checks import Array
from amsel._util.documents import Migrating
from amsel._util.remedies import remedy
from amsel._util.states import State
from amsel.advisor import specs
from amsel.advisor.entries import MOST_LISTED, Dispute, Entry, Proposal
from amsel.advisor.specs import FormulaSpec
from amsel.families.family import MOST_ASKED
from amsel.formulas.priors import Interval
from amsel.measurements import dataset, scales, target
from amsel.measurements.dataset import Dataset
from amsel.measurements.replicates import Numbering
from amsel.measurements.target import Target
from amsel.tables import Table, ranges
from amsel.tables.examples import EXAMPLES
from amsel.tables.files import MAX_LINE, MAX_ROWS
from amsel.tables.ranges import Range
from amsel.tables.source import Source

QUESTIONS = {
    "kernel": "Which kernel family?",
    "features": "Which inputs matter?",
    "formula": "Which formula?",
}
MOST_LABELS = 2000
MOST_SLOW_LABELS = 500
MOST_BATCH = 50
# A change to one of these fields changes what the cells mean.
_MEANING = {"upload", "ranges", "target", "replicates", "kind", "inputs", "entries", "failed"}


def _one_chooser_each(stored: dict[str, Any]) -> dict[str, Any]:
    """Up to version 3, the first revealed cells may have no chooser."""
    count = len(stored.get("revealed", []))
    padded = [""] * count + stored.get("choosers", [])
    return stored | {"choosers": padded[len(padded) - count :]}


@dataclass(frozen=True)
class CampaignSetup(State, Migrating):
    """The data is an `upload`, or inputs with `ranges`, or with neither an `example`.

    The `target` is a column, and `replicates` are further columns of it. `numbering` counts the cells of those columns.

    With `replay`, only the cells `revealed` count as measured. `choosers` says what chose each, or is "" where that
    is not known. `pending` holds what is left of a batch that is being measured, and `parked` the same for other
    targets. `asked` lists the inputs in question, if there are too many to ask about all.

    `scales` overrides columns' scales, `failed` holds the words that mark a failed measurement, and the cells
    `trusted` are never taken for slips. The question "formula" compares `formulas`, under a `noise` that defaults to a
    wide range.
    """

    # Up to version 2, an upload holds its cells beside its lines. It still may, so that migration only copies.
    MIGRATIONS: ClassVar = (specs.rising_hill, dict, _one_chooser_each)

    upload: Source | None = None
    ranges: tuple[Range, ...] = ()
    target: str = "progression"
    kind: str = "auto"
    inputs: tuple[str, ...] | None = None
    question: str = "kernel"
    asked: tuple[str, ...] | None = None
    entries: tuple[Entry, ...] = ()
    pending: tuple[Proposal, ...] = ()
    replay: bool = False
    revealed: tuple[int, ...] = ()
    strategy: str = "auto"
    alpha: float = 0.5
    batch: int = 1
    threshold: float = 0.95
    budget: int | None = None
    seed: int = 0
    choosers: tuple[str, ...] = ()
    scales: tuple[tuple[str, str], ...] = ()
    failed: tuple[str, ...] = ()
    trusted: tuple[int, ...] = ()
    formulas: tuple[FormulaSpec, ...] = ()
    noise: Interval | None = None
    disputes: tuple[Dispute, ...] = ()
    parked: tuple[tuple[str, tuple[Proposal, ...]], ...] = ()
    example: str = "diabetes"  # what a stored study means that names none
    replicates: tuple[str, ...] = ()
    earlier_targets: tuple[tuple[str, ...], ...] = ()  # those that had replicates, which come back with them

    def __post_init__(self) -> None:
        checks.one_of(self.example, "example", EXAMPLES)
        checks.one_of(self.question, "question", QUESTIONS)
        checks.one_of(self.kind, "kind of target", target.KINDS)
        strategies.named(self.strategy)
        checks.within(self.alpha, "α", 0, 1)
        checks.whole(self.batch, "The batch size", 1, MOST_BATCH)
        checks.within(self.threshold, "The threshold", 0.5, 0.9999)
        checks.whole(self.budget or 1, "The budget", 1, MOST_LABELS)
        checks.seed(self.seed)
        for batch in (self.pending, *dict(self.parked).values()):
            checks.whole(len(batch), "The number of pending points", 0, MOST_BATCH)
        cells = (*self.revealed, *self.trusted)
        for cell in (min(cells, default=0), max(cells, default=0)):
            checks.whole(cell + 1, "The row", 1, MAX_ROWS)
        if len(self.choosers) != len(self.revealed):
            raise ValueError("It has not one chooser for each revealed value. Use an unchanged copy.")
        if len(set(self.targets)) < len(self.targets) or (self.ranges and self.replicates):
            raise ValueError("A target's replicates are other columns of its table. Name each once.")
        texts = [*self.targets, *(self.inputs or ()), *(self.asked or ()), *self.choosers, *self.failed]
        texts += [*dict(self.scales), *chain(*self.earlier_targets)]
        checks.text(max(texts, key=len), "A name", MAX_LINE)
        for listed in (cells, texts, self.entries, self.scales, self.disputes, self.parked):
            checks.whole(len(listed), "The length of a list", 0, MOST_LISTED)
        for _, scale in self.scales:
            checks.one_of(scale, "scale", scales.SCALES)
        specs.check(self.formulas)
        if self.ranges:
            ranges.check(self.ranges, self.target)

    @property
    def targets(self) -> tuple[str, ...]:
        return self.target, *self.replicates

    @cached
    def numbering(self) -> Numbering:
        return Numbering(self.targets)

    def cell_of(self, entry: Entry) -> int | None:
        """None if it is for another target."""
        return self.numbering.cell(entry.target, entry.row) if entry.target in self.targets else None

    @cached
    def latest(self) -> dict[int, Entry]:
        """The last entry of each cell, in the order first entered."""
        return {cell: entry for entry in self.entries if (cell := self.cell_of(entry)) is not None}

    @property
    def entered(self) -> dict[tuple[str, int], str | None]:
        """The last value for each target and row."""
        return {(entry.target, entry.row): entry.value for entry in self.entries}

    @property
    def typed(self) -> int:
        """The number of cells that hold a typed value."""
        return sum(map(bool, self.entered.values()))

    @property
    def source_name(self) -> str:
        inputs = ", ".join(each.name for each in self.ranges)
        if self.upload and len(self.upload.sheets) > 1:
            return f"{self.upload.name} ({self.upload.sheet_read})"
        return self.upload.name if self.upload else inputs or self.example

    @cached
    def table(self) -> Table:
        if not self.ranges:
            return (self.upload or EXAMPLES[self.example]).table
        header = [*(each.name for each in self.ranges), self.target]
        points = [entry.x for entry in self.latest.values()]
        if list(self.latest) != list(range(len(points))) or any(len(x) != len(self.ranges) for x in points):
            raise ValueError("Its points do not match its inputs. Use an unchanged copy.")
        rows = [
            [*(each.written(value) for each, value in zip(self.ranges, x, strict=True)), ""] for x in points
        ]
        return Table(header, np.array(rows, dtype="T").reshape(-1, len(header)), ("none",), ".")

    @property
    def _reading(self) -> tuple[Any, ...]:
        """All that decides what the cells mean."""
        origin = self.upload, self.ranges, self.example
        return *origin, self.targets, self.kind, self.inputs, self.entries, self.failed

    @cached
    def measured(self) -> Target:
        for entry in self.latest.values():
            checks.whole(entry.row + 1, "The row", 1, len(self.table))
        typed = {cell: entry.value for cell, entry in self.latest.items()}
        return self.memo.get(
            "measured",
            self._reading,
            lambda: target.read(self.table, self.numbering, typed, self.kind, self.failed),
        )

    @cached
    def data(self) -> Dataset:
        if self.ranges:
            return dataset.of_ranges(self.ranges, [entry.x for entry in self.latest.values()], self.measured)
        return self.memo.get(
            "data",
            self._reading,
            lambda: dataset.prepare(self.table, self.numbering, self.measured, self.inputs, self.latest),
        )

    @property
    def in_question(self) -> tuple[str, ...]:
        inputs = self.data.inputs
        asked = inputs if self.asked is None else tuple(name for name in inputs if name in self.asked)
        if not 0 < len(asked) <= MOST_ASKED:
            raise ValueError(
                f"{len(asked)} inputs are in question, and 1 to {MOST_ASKED} can be. Pick them "
                f"{remedy('with --ask', 'under “In question”')}; the others then stay in every hypothesis."
            )
        return asked

    @cached
    def candidates(self) -> Array:
        """In the user's units. In a table, candidate i is `data.cells[i]`."""
        return ranges.candidates(self.ranges) if self.ranges else self.data.x

    @cached
    def told(self) -> list[int]:
        """The positions in `data` of the values that count as measured, in the order of measuring."""
        position = {
            cell: i for i, cell in enumerate(self.data.cells.tolist()) if not np.isnan(self.data.y[i])
        }
        if self.replay:
            cells = list(self.revealed)
        else:
            from_file = [cell for cell in position if cell not in self.latest]
            cells = [*from_file, *self.latest]
        told = [position[cell] for cell in dict.fromkeys(cells) if cell in position]
        if len(told) > self.most_labels:
            raise ValueError(
                f"{len(told):,} rows are labelled. The limit is {MOST_LABELS:,}, or {MOST_SLOW_LABELS} for the "
                "other two questions and for classes. Keep a sample of them, or use Replay on the page."
            )
        return told

    def exact(self, positions: list[int]) -> list[int]:
        """Without those that give only a limit."""
        bounded = set(self.measured.bounded)
        return [position for position in positions if self.data.cells[position] not in bounded]

    def cell_to_fill(self, row: int) -> int:
        """The first cell of a table's row that is still to be measured."""
        cells, measured = self.numbering.cells(row), self.measured
        return next((i for i in cells if np.isnan(measured.y[i]) and i not in measured.failed), cells[0])

    @property
    def most_labels(self) -> int:
        is_slow = self.question != "kernel" or self.measured.classes is not None
        return MOST_SLOW_LABELS if is_slow else MOST_LABELS

    @property
    def linkable(self) -> bool:
        """Nothing of the user's goes into a link."""
        return not (self.upload or self.ranges or self.entries)

    def check(self) -> None:
        """Settings that do not fit the table are no damage: the page offers to change them."""
        names, rows = set(self.table.names), len(self.table)
        entered = self.entered
        is_stray = any((each.target, each.row) not in entered for each in self.disputes)
        is_outside = any(name not in names or row >= rows for name, row in entered)
        if is_stray or is_outside or not names >= set(self.replicates):
            raise ValueError("Its entered values do not match its table. Use an unchanged copy.")

    def but(self, **changes: Any) -> Self:
        """A change of what the cells mean starts a replay afresh. Another way to pick ends a batch."""
        fresh: dict[str, Any] = {}
        if changes.keys() & _MEANING:
            fresh["revealed"] = ()
        if changes.keys() & {"batch", "strategy", "alpha"}:
            fresh |= {"pending": (), "parked": ()}
        if not (fresh | changes).get("revealed", True):
            fresh["choosers"] = ()
        return super().but(**fresh | changes)

    @property
    def disputed(self) -> list[Dispute]:
        """Of the present target."""
        return [each for each in self.disputes if each.target in self.targets]
