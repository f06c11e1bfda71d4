"""The state of a study of one's own data. It is what the "Your data" page saves."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np

from amsel import strategies
from amsel._util import checks, keyed
from amsel._util.caching import cached
from amsel._util.states import Steppable
from amsel.advisor import dataset, target
from amsel.advisor.dataset import Dataset
from amsel.advisor.target import Target
from amsel.families import input_families, kernel_families
from amsel.families.family import MOST_ASKED
from amsel.study import TASKS, Study
from amsel.tables import Table, ranges, replay, source
from amsel.tables.ranges import Range
from amsel.tables.source import Source

QUESTIONS = {"kernel": "Which kernel family?", "features": "Which inputs matter?"}
MOST_LABELS, MOST_SLOW_LABELS = 2000, 500
MOST_BATCH = 50


@dataclass(frozen=True)
class Entry:
    """Something the user did: a `value` for a row, which overrides earlier ones, or None to skip the row.

    Rows count from 0. With no table, they count the points in the order first entered, and `x` is the point.
    """

    target: str
    row: int
    value: str | None
    x: tuple[float, ...] = ()


@dataclass(frozen=True)
class Proposal:
    """Where to measure. `row` is None for a point with no table."""

    x: tuple[float, ...]
    row: int | None


@dataclass(frozen=True)
class Campaign(Steppable):
    """The data is an `upload`, or inputs with `ranges`, or with neither the example.

    With `replay`, only the rows `revealed` count as measured; `choosers` says what chose the last of them, which
    is all unless they come from an early file. `pending` holds the rest of a batch that is partly
    entered. `asked` lists the inputs in question, where there are too many for all to be.
    """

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
    strategy: str = "maxce"
    alpha: float = 0.5
    batch: int = 1
    threshold: float = 0.95
    budget: int | None = None
    seed: int = 0
    choosers: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        checks.one_of(self.question, "question", QUESTIONS)
        checks.one_of(self.kind, "kind of target", target.KINDS)
        strategies.named(self.strategy)
        checks.within(self.alpha, "α", 0, 1)
        checks.whole(self.batch, "The batch size", 1, MOST_BATCH)
        checks.within(self.threshold, "The threshold", 0.5, 0.9999)
        checks.whole(self.budget or 1, "The budget", 1, MOST_LABELS)
        checks.seed(self.seed)
        if self.ranges:
            ranges.check(self.ranges, self.target)

    @cached
    def latest(self) -> dict[int, Entry]:
        """By row, in the order first entered."""
        return {entry.row: entry for entry in self.entries if entry.target == self.target}

    @cached
    def table(self) -> Table:
        if not self.ranges:
            return (self.upload or source.example()).table
        rows = [[*(f"{value:.15g}" for value in entry.x), ""] for entry in self.latest.values()]
        header = [*(each.name for each in self.ranges), self.target]
        if list(self.latest) != list(range(len(rows))) or any(len(row) != len(header) for row in rows):
            raise ValueError("Its points do not match its inputs. Use an unchanged copy.")
        return Table(header, np.array(rows, dtype="T").reshape(-1, len(header)), ("none",), ".")

    @cached
    def measured(self) -> Target:
        for row in self.latest:
            checks.whole(row + 1, "The row", 1, len(self.table))
        typed = {row: entry.value or "" for row, entry in self.latest.items()}
        return self.memo.get(
            "measured", self._reading, lambda: target.read(self.table, self.target, typed, self.kind)
        )

    @property
    def _reading(self) -> tuple[Any, ...]:
        """All that decides what the rows mean."""
        return self.upload, self.ranges, self.target, self.kind, self.inputs, self.entries

    @cached
    def data(self) -> Dataset:
        if not self.ranges:
            return self.memo.get(
                "data", self._reading, lambda: dataset.prepare(self.table, self.measured, self.inputs)
            )
        names = tuple(self.table.names[:-1])
        if not len(self.table):
            return Dataset(
                names, (False,) * len(names), np.arange(0), np.empty((0, len(names))), np.empty(0), {}, {}
            )
        return dataset.prepare(self.table, self.measured, names)

    @property
    def in_question(self) -> tuple[str, ...]:
        inputs = self.data.inputs
        asked = inputs if self.asked is None else tuple(name for name in inputs if name in self.asked)
        if not 0 < len(asked) <= MOST_ASKED:
            raise ValueError(
                f"{len(asked)} inputs are in question, and 1 to {MOST_ASKED} can be. Pick them with --ask (on the "
                "page: In question); the others then stay in every hypothesis."
            )
        return asked

    @cached
    def blank(self) -> Study:
        """The study before any observation. In a table, candidate i is `data.rows[i]`."""
        data = self.data
        if self.question == "kernel":
            families = kernel_families(len(data.inputs))
        else:
            families = input_families(data.inputs, [data.inputs.index(name) for name in self.in_question])
        candidates = ranges.candidates(self.ranges) if self.ranges else data.x
        task = TASKS[self.measured.classes is not None]
        setup = tuple(families), task, bool(self.ranges), self.seed, len(families) > 16
        # While the setup stays the same, so does the study, and with it the fits that it remembers.
        return self.memo.get(
            "blank", (setup, candidates.tobytes()), lambda: Study(setup[0], candidates, *setup[1:])
        )

    @cached
    def study(self) -> Study:
        data, unmeasured = self.data, np.isnan(self.data.y)
        position = {int(row): i for i, row in enumerate(data.rows)}
        if self.replay:
            order = [position.get(row, -1) for row in self.revealed]
            skipped = np.flatnonzero(unmeasured).tolist()
        else:
            entered = [position[row] for row in self.latest if row in position]
            order = [
                i for i in (*np.setdiff1d(np.arange(len(data.y)), entered), *entered) if not unmeasured[i]
            ]
            skipped = [i for i in entered if self.latest[int(data.rows[i])].value is None and not self.ranges]
        if len(order) > self.most_labels:
            raise ValueError(
                f"{len(order):,} rows are labelled. The limit is {MOST_LABELS:,}, or {MOST_SLOW_LABELS} for the "
                "inputs question and for classes. Keep a sample of them, or use Replay on the page."
            )
        return self.observed(order).skip(skipped)

    def observed(self, positions: Any) -> Study:
        """The study of these rows of `data`."""
        if self.ranges:
            return self.blank.tell_many(list(self.data.x[positions]), self.data.y[positions])
        return replay.revealed(self.blank, self.data.y, [(int(i), "user") for i in positions])

    @property
    def most_labels(self) -> int:
        return MOST_SLOW_LABELS if self.question == "features" or self.blank.labels else MOST_LABELS

    @property
    def linkable(self) -> bool:
        """Nothing of the user's goes into a link."""
        return not (self.upload or self.ranges or self.entries)

    def check(self) -> None:
        """Raise a ValueError if the settings do not fit the data. Nothing is fitted yet."""
        strategies.named(self.strategy, self.study.labels)
        inputs = self.study.candidates.shape[1]
        if any(len(proposal.x) != inputs for proposal in self.pending):
            raise ValueError("Its batch does not match its inputs. Use an unchanged copy.")

    def but(self, **changes: Any) -> Self:
        """A change of what the rows mean starts a replay afresh; that, or another way to pick, ends a batch."""
        fresh: dict[str, Any] = {}
        if changes.keys() & {"upload", "ranges", "target", "kind", "inputs", "entries"}:
            fresh = {"pending": (), "revealed": ()}
        if changes.keys() & {"batch", "strategy", "alpha"}:
            fresh["pending"] = ()
        if not (fresh | changes).get("revealed", True):
            fresh["choosers"] = ()
        return super().but(**fresh | changes)

    def record(self, batch: list[Proposal], values: dict[int, str | None]) -> "Campaign":
        """Enter what was typed for these members of `batch`; None skips one. The others stay pending."""
        campaign = self
        for i, value in values.items():
            campaign = campaign.enter(batch[i].row, value, batch[i].x if self.ranges else ())
        return campaign.but(pending=tuple(each for i, each in enumerate(batch) if i not in values))

    def enter(self, row: int | None, typed: str | None, x: tuple[float, ...] = ()) -> "Campaign":
        """Enter or correct a row's value. With no table, None is a new row at `x`."""
        if row is None:
            row = len(self.table)
            for each, coordinate in zip(self.ranges, x, strict=True):
                checks.within(coordinate, f"'{each.name}'", each.low, each.high)
        elif self.ranges:
            x = self.latest[checks.whole(row + 1, "The row", 1, len(self.table)) - 1].x
        value = typed if typed is None else target.parse(typed, self.measured, self.table.mark)
        pending = tuple(proposal for proposal in self.pending if proposal.row != row)
        entered = self.but(entries=(*self.entries, Entry(self.target, row, value, x)), pending=pending)
        entered.check()
        return entered

    def to_csv(self) -> bytes:
        """The table with every value that was entered."""
        changes: dict[str, dict[int, str]] = {}
        for name in dict.fromkeys(entry.target for entry in self.entries):
            then = self if name == self.target else replace(self, target=name, kind="auto")
            cell = target.as_cell
            changes[name] = {
                row: cell(e.value or "", then.measured, self.table.mark) for row, e in then.latest.items()
            }
        return source.to_csv(self.table, changes)

    # A replay is stepped as a lesson is. Otherwise the steps are the entries for the present target.

    @property
    def count(self) -> int:
        return len(self.revealed) if self.replay else sum(e.target == self.target for e in self.entries)

    @property
    def finished(self) -> str | None:
        if not self.study.available.any():
            return "Every labelled row has been revealed."
        return f"A replay holds at most {self.count:,} rows." if self.count >= self.most_labels else None

    def step(self) -> Self:
        query = self.study.ask(self.strategy, self.alpha)
        return self.but(
            revealed=(*self.revealed, int(self.data.rows[query.index])), choosers=(*self.choosers, query.by)
        )

    def head(self, count: int) -> Self:
        if self.replay:
            known = max(len(self.choosers) - (self.count - count), 0)
            return self.but(revealed=self.revealed[:count], choosers=self.choosers[:known])
        dropped = [i for i, entry in enumerate(self.entries) if entry.target == self.target][count:]
        return self.but(entries=tuple(entry for i, entry in enumerate(self.entries) if i not in dropped))

    @property
    def chosen_by(self) -> list[str]:
        """For each revealed row; "" where that is not known."""
        return ([""] * len(self.revealed) + list(self.choosers))[len(self.choosers) :]

    def seeded(self, seed: int) -> Self:
        return self.but(seed=seed, revealed=())

    def at_random(self) -> Study:
        """As many rows as are revealed, drawn at random."""
        order = np.random.default_rng([self.seed, 0, keyed.ORDER]).permutation(
            np.flatnonzero(~np.isnan(self.data.y))
        )
        return self.observed(order[: self.count])


def on_upload(upload: Source) -> Campaign:
    """A first reading of a table. One with nothing left to measure gets its verdict, if it is not too long."""
    name = dataset.likely_target(upload.table)
    return Campaign(upload, target=name, replay=int((~upload.table.column(name).missing).sum()) > MOST_LABELS)


def on_ranges(lines: str, name: str, earlier: Campaign) -> Campaign:
    """From a line for each input. If only the ranges differ from `earlier`'s, its values are kept."""
    listed = ranges.parse(lines)
    if ([each.name for each in listed], name.strip()) == (
        [each.name for each in earlier.ranges],
        earlier.target,
    ):
        return earlier.but(ranges=listed)
    return Campaign(ranges=listed, target=name.strip())


def example() -> Campaign:
    return Campaign(replay=True, **_first_rows())


@cache
def _first_rows() -> dict[str, Any]:
    campaign = Campaign(replay=True).after(20)
    return {"revealed": campaign.revealed, "choosers": campaign.choosers}
