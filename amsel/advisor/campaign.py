"""The state of a study of one's own data. It is what the "Your data" page saves."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np

from amsel import strategies
from amsel._util import checks
from amsel._util.caching import cached
from amsel._util.checks import Array
from amsel._util.documents import Migrating
from amsel._util.remedies import remedy
from amsel._util.states import Steppable
from amsel.advisor import slips, specs
from amsel.advisor.coverage import Coverage
from amsel.advisor.estimates import fits
from amsel.advisor.rivals import Rivals
from amsel.advisor.specs import FormulaSpec
from amsel.criteria.batches import Batch
from amsel.families import Family, input_families
from amsel.families.family import MOST_ASKED
from amsel.formulas import Formula
from amsel.formulas.priors import Interval
from amsel.measurements import dataset, replay, scales, target
from amsel.measurements.dataset import Dataset
from amsel.measurements.replicates import Numbering
from amsel.measurements.scales import Scaling
from amsel.measurements.target import Target
from amsel.study import TASKS, Study, plan_batch
from amsel.tables import Table, ranges, source
from amsel.tables.examples import EXAMPLES
from amsel.tables.files import MAX_LINE, MAX_ROWS
from amsel.tables.ranges import Range
from amsel.tables.source import Source

QUESTIONS = {
    "kernel": "Which kernel family?",
    "features": "Which inputs matter?",
    "formula": "Which formula?",
}
ORIGINS = {"file": "the new file", "tab": "another tab"}  # of a disputed value
MOST_LABELS, MOST_SLOW_LABELS = 2000, 500
MOST_BATCH = 50
MOST_LISTED = 1_000_000  # entries, or items of any other list
_MEANING = {"upload", "ranges", "target", "replicates", "kind", "inputs", "entries", "failed"}  # of the rows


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


def _one_chooser_each(stored: dict[str, Any]) -> dict[str, Any]:
    """Up to version 3, the first revealed cells may have no chooser."""
    count = len(stored.get("revealed", []))
    padded = [""] * count + stored.get("choosers", [])
    return stored | {"choosers": padded[len(padded) - count :]}


@dataclass(frozen=True)
class Campaign(Steppable, Migrating):
    """The data is an `upload`, or inputs with `ranges`, or with neither an `example`.

    The `target` is a column, and `replicates` are further columns of it. Entries and proposals name the table's own
    rows. Everything else here that is called a row is a cell of the target, as `numbering` counts them.

    With `replay`, only the rows `revealed` count as measured; `choosers` says what chose each of them, or is
    "" where that is not known. `pending` holds what is left of a batch that is being
    measured, and `parked` the same for other targets. `asked` lists the inputs in question, where there are too many
    for all to be.

    `scales` overrides columns' scales, `failed` holds the words that mark a failed row, and the rows `trusted` are
    never taken for slips. The third question compares `formulas`, under a `noise` that defaults to a wide range.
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
        rows = (*self.revealed, *self.trusted)
        for row in (min(rows, default=0), max(rows, default=0)):
            checks.whole(row + 1, "The row", 1, MAX_ROWS)
        if len(self.choosers) != len(self.revealed):
            raise ValueError("It has not one chooser for each revealed value. Use an unchanged copy.")
        if len(set(self.targets)) < len(self.targets) or (self.ranges and self.replicates):
            raise ValueError("A target's replicates are other columns of its table. Name each once.")
        texts = [*self.targets, *(self.inputs or ()), *(self.asked or ()), *self.choosers, *self.failed]
        texts += [*dict(self.scales), *chain(*self.earlier_targets)]
        checks.text(max(texts, key=len), "A name", MAX_LINE)
        longest = max(
            len(rows), len(texts), *map(len, (self.entries, self.scales, self.disputes, self.parked))
        )
        checks.whole(longest, "The length of a list", 0, MOST_LISTED)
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
        """By row, in the order first entered."""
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
        header, points = (
            [*(each.name for each in self.ranges), self.target],
            [e.x for e in self.latest.values()],
        )
        if list(self.latest) != list(range(len(points))) or any(len(x) != len(self.ranges) for x in points):
            raise ValueError("Its points do not match its inputs. Use an unchanged copy.")
        rows = [
            [*(each.written(value) for each, value in zip(self.ranges, x, strict=True)), ""] for x in points
        ]
        return Table(header, np.array(rows, dtype="T").reshape(-1, len(header)), ("none",), ".")

    @property
    def _reading(self) -> tuple[Any, ...]:
        """All that decides what the rows mean."""
        origin = self.upload, self.ranges, self.example
        return *origin, self.targets, self.kind, self.inputs, self.entries, self.failed

    @cached
    def measured(self) -> Target:
        for entry in self.latest.values():
            checks.whole(entry.row + 1, "The row", 1, len(self.table))
        typed = {row: entry.value for row, entry in self.latest.items()}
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
        """In the user's units. In a table, candidate i is `data.rows[i]`."""
        return ranges.candidates(self.ranges) if self.ranges else self.data.x

    @cached
    def told(self) -> list[int]:
        """The positions in `data` of the values that count as measured, in the order of measuring."""
        position = {row: i for i, row in enumerate(self.data.rows.tolist()) if not np.isnan(self.data.y[i])}
        rows = (
            self.revealed
            if self.replay
            else [*(row for row in position if row not in self.latest), *self.latest]
        )
        told = [position[row] for row in dict.fromkeys(rows) if row in position]
        if len(told) > self.most_labels:
            raise ValueError(
                f"{len(told):,} rows are labelled. The limit is {MOST_LABELS:,}, or {MOST_SLOW_LABELS} for the "
                "other two questions and for classes. Keep a sample of them, or use Replay on the page."
            )
        return told

    @cached
    def scaling(self) -> Scaling:
        """Formulas see no scale. For them it only spaces the plots and picks, and follows from the inputs alone."""
        if self.question != "formula":
            return self._scaling_by(self.told)
        if dict(self.scales).get(self.target) == "log":
            raise ValueError("A formula gives the target in its own units. Choose a linear scale for it.")
        return self._scaling_by([])

    def _scaling_by(self, rows: list[int]) -> Scaling:
        def decide() -> Scaling:
            ranged = {each.name: scales.SCALES[each.log] for each in self.ranges if not each.values}
            trusted = [i for i, position in enumerate(rows) if self.data.rows[position] in self.trusted]
            chosen = ranged | dict(self.scales)
            if self.target in chosen:  # with replicates, the target has a name of its own
                chosen[self.measured.name] = chosen[self.target]
            return scales.decide(self.data, self.measured, self.candidates, rows, chosen, trusted)

        return self.memo.get(
            "scaling", (self._reading, tuple(rows), self.scales, self.trusted), decide, most=4
        )

    def points(self, x: Array) -> Array:
        """Points in the user's units, as the study holds them: families see the scales, and formulas x itself."""
        return x if self.question == "formula" else self.scaling(x)

    def _spaced(self, points: Array) -> Array:
        """The study's points on the scales, on which distances are measured."""
        return self.scaling(points) if self.question == "formula" else points

    @cached
    def slips(self) -> list[int]:
        """Of `told`, those that are left out."""
        if self.question != "formula":
            return [self.told[i] for i in self.scaling.slips]

        def study_of(rows: list[int]) -> Study:
            return self._observed(self._blank(self.rivals.formulas(rows)), rows)

        key = self._reading, tuple(self.told), self.formulas, self.noise, self.seed
        found = self.memo.get("slips", key, lambda: slips.find(study_of, self.exact(self.told)), most=4)
        return [position for position in found if self.data.rows[position] not in self.trusted]

    def exact(self, positions: list[int]) -> list[int]:
        """Without those that give only a limit."""
        bounded = set(self.measured.bounded)
        return [position for position in positions if self.data.rows[position] not in bounded]

    @cached
    def used(self) -> list[int]:
        return [position for position in self.told if position not in self.slips]

    @cached
    def rivals(self) -> Rivals:
        labels = self.measured.classes is not None
        return Rivals(self.formulas, self.noise, self.data, labels, self.candidates, self.told)

    @cached
    def hypotheses(self) -> tuple[Family | Formula, ...]:
        inputs, factors = self.data.inputs, self.data.factors
        if self.question == "formula":
            return self.rivals.formulas(self.used)
        if self.question == "kernel":
            return tuple(replay.default_families(len(inputs), self.measured.classes is not None, factors))
        return tuple(input_families(inputs, [inputs.index(name) for name in self.in_question], factors))

    @property
    def titles(self) -> list[str]:
        """Of the hypotheses, as the screen has them."""
        return [each.title if isinstance(each, Family) else each.name for each in self.hypotheses]

    @cached
    def blank(self) -> Study:
        """The study before any observation."""
        return self._blank(self.hypotheses)

    def _blank(self, hypotheses: tuple[Family | Formula, ...]) -> Study:
        points, names = self.points(self.candidates), self.data.inputs
        setup = TASKS[self.measured.classes is not None], bool(self.ranges), self.seed, len(hypotheses) > 16

        def study() -> Study:
            return Study(hypotheses, dict(zip(names, points.T, strict=True)), *setup)

        # While the setup stays the same, so does the study, and with it the fits that it remembers.
        return self.memo.get("blank", (hypotheses, names, setup, points.tobytes()), study, most=4)

    @cached
    def study(self) -> Study:
        if self.ranges:
            return self.observed(self.used)
        failed = np.isin(self.data.rows, list(self.measured.failed))
        closed = np.isnan(self.data.y) if self.replay else failed
        return self.observed(self.used).skip([*np.flatnonzero(closed).tolist(), *self.slips])

    @cached
    def used_columns(self) -> list[int]:
        """Of the inputs that some hypothesis uses."""
        return np.flatnonzero(self.study.uses.any(axis=0)).tolist()

    @property
    def unused_inputs(self) -> list[str]:
        return [name for column, name in enumerate(self.data.inputs) if column not in self.used_columns]

    def observed(self, positions: list[int]) -> Study:
        """The study of these rows of `data`."""
        return self._observed(self.blank, positions)

    def _observed(self, blank: Study, positions: list[int]) -> Study:
        y = self.scaling.target(self.data.y[positions])
        if self.ranges:
            return blank.tell_many(list(self.points(self.data.x[positions])), y)
        return replay.revealed(blank, dict.fromkeys(positions, "user"), y)

    @cached
    def coverage(self) -> Coverage:
        study = self.study
        return Coverage(
            self._spaced(study.candidates), study.available, self._spaced(study.x), self.data.factors
        )

    def planned(self, size: int) -> Batch:
        """Picks fill the space at the start, and while a leader has passed the threshold untested."""
        batch = replace(plan_batch(self.study, size, self.strategy, self.alpha), scale=self._spaced)
        untested = self.study.probabilities.max() > self.threshold and not self.coverage.could_refute
        fills = self.strategy != "random" and (untested or not self.coverage.has_started)
        return replace(batch, rank=None) if fills else batch

    @property
    def still_pending(self) -> list[Proposal]:
        """Of the batch that is being measured, what can still be measured."""
        if self.ranges:
            return [each for each in self.pending if len(each.x) == len(self.ranges)]
        available = np.flatnonzero(self.study.available).tolist() if self.pending else []
        left = {self.numbering.row(self.data.rows[i]): self.data.x[i] for i in available}
        return [
            Proposal(tuple(left[each.row].tolist()), each.row) for each in self.pending if each.row in left
        ]

    def cell_to_fill(self, row: int) -> int:
        """The first of a table's row that is still to be measured."""
        cells, measured = self.numbering.cells(row), self.measured
        return next((i for i in cells if np.isnan(measured.y[i]) and i not in measured.failed), cells[0])

    @property
    def most_labels(self) -> int:
        return (
            MOST_SLOW_LABELS
            if self.question != "kernel" or self.measured.classes is not None
            else MOST_LABELS
        )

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

    def validate(self) -> None:
        """Raise a ValueError if the settings do not fit the data."""
        self._check_values()
        if self.question == "formula" and not any(fit.defined for fit in fits(self.study).values()):
            raise ValueError("Every formula is undefined at the measured points. Change one, or its ranges.")

    def _check_values(self) -> None:
        strategies.named(self.strategy, self.study.labels)

    def but(self, **changes: Any) -> Self:
        """A change of what the rows mean starts a replay afresh. Another way to pick ends a batch."""
        fresh: dict[str, Any] = {}
        if changes.keys() & _MEANING:
            fresh["revealed"] = ()
        if changes.keys() & {"batch", "strategy", "alpha"}:
            fresh |= {"pending": (), "parked": ()}
        if not (fresh | changes).get("revealed", True):
            fresh["choosers"] = ()
        return super().but(**fresh | changes)

    def record(self, batch: list[Proposal], values: dict[int, str | None]) -> "Campaign":
        """Enter what was typed for these members of `batch`; None skips one. The others stay pending."""
        campaign = self
        for i, value in values.items():
            cell = None if (row := batch[i].row) is None else campaign.cell_to_fill(row)
            campaign = campaign.enter(cell, value, batch[i].x if self.ranges else ())
        return campaign.but(pending=tuple(each for i, each in enumerate(batch) if i not in values))

    def enter(self, row: int | None, typed: str | None, x: tuple[float, ...] = ()) -> "Campaign":
        """Enter or correct a row's value. With no table, None is a new row at `x`."""
        if row is None:
            row = len(self.table)
            for each, coordinate in zip(self.ranges, x, strict=True):
                checks.within(coordinate, f"'{each.name}'", each.low, each.high)
        elif self.ranges:
            x = self.latest[checks.whole(row + 1, "The row", 1, len(self.table)) - 1].x
        failed = (typed or "").strip().lower() in map(str.lower, self.failed)
        value = None if typed is None or failed else target.parse(typed, self.measured, self.table)
        entry = Entry(self.numbering.column(row), self.numbering.row(row), value, x)
        pending = tuple(proposal for proposal in self.pending if proposal.row != entry.row)
        entered = self.settled(entry).but(entries=(*self.entries, entry), pending=pending)
        entered._check_values()
        return entered

    @property
    def disputed(self) -> list[Dispute]:
        """Of the present target."""
        return [each for each in self.disputes if each.target in self.targets]

    def settled(self, entry: Entry) -> Self:
        """The entry's cell keeps its value, and is no longer disputed."""
        place = entry.target, entry.row
        return self.but(disputes=tuple(each for each in self.disputes if (each.target, each.row) != place))

    def conceded(self, dispute: Dispute) -> Self:
        """The row takes the disputing value."""
        entry = Entry(dispute.target, dispute.row, dispute.value, dispute.x)
        entered = self.settled(dispute).but(entries=(*self.entries, entry))
        entered._check_values()
        return entered

    @cached
    def replaced(self) -> dict[int, str]:
        """What each row held before its `latest` entry: an earlier entry's value, or else the table's."""
        before, held = {}, {}
        for cell, entry in self.latest.items():
            column = self.table.column(entry.target)
            held[cell] = "" if column.missing[entry.row] else column.texts[entry.row]
        for entry in self.entries:
            if (own := self.cell_of(entry)) is not None:
                before[own], held[own] = held[own], entry.value or ""
        return before

    def to_csv(self) -> bytes:
        """The table with every value that was entered."""
        changes: dict[str, dict[int, str]] = {}
        for name in dict.fromkeys(entry.target for entry in self.entries):
            then = self if name in self.targets else replace(self, target=name, replicates=(), kind="auto")
            skipped = self.failed[0] if self.failed else ""
            changes[name] = {
                entry.row: skipped
                if entry.value is None
                else target.as_cell(entry.value, then.measured, self.table.mark)
                for entry in then.latest.values()
                if entry.target == name
            }
        return self.upload.to_csv(changes) if self.upload else source.to_csv(self.table, changes)

    # A replay is stepped as a lesson is. Otherwise the steps are the entries for the present target.

    @property
    def count(self) -> int:
        return len(self.revealed) if self.replay else sum(e.target in self.targets for e in self.entries)

    @property
    def finished(self) -> str | None:
        if not self.study.available.any():
            return "Every labelled row has been revealed."
        return f"A replay holds at most {self.count:,} rows." if self.count >= self.most_labels else None

    def step(self) -> Self:
        batch = self.planned(1)
        index = batch.next(batch.candidates[:0])
        assert index is not None
        by = strategies.label(self.strategy, self.alpha) if batch.rank else strategies.FILLING
        return self.but(revealed=(*self.revealed, int(self.data.rows[index])), choosers=(*self.choosers, by))

    def head(self, count: int) -> Self:
        if self.replay:
            return self.but(revealed=self.revealed[:count], choosers=self.choosers[:count])
        dropped = [i for i, entry in enumerate(self.entries) if entry.target in self.targets][count:]
        entries = tuple(entry for i, entry in enumerate(self.entries) if i not in dropped)
        entered = {(entry.target, entry.row) for entry in entries}
        disputes = tuple(each for each in self.disputes if (each.target, each.row) in entered)
        return self.but(entries=entries, disputes=disputes, pending=())

    @property
    def chosen_by(self) -> list[str]:
        """For each observation of the study; "" where that is not known."""
        known = dict(zip(self.revealed, self.choosers, strict=True))
        return [known.get(int(row), "") if self.replay else "" for row in self.data.rows[self.used]]

    def seeded(self, seed: int) -> Self:
        return self.but(seed=seed, revealed=())
