"""A study of one's own data: the setup's table, told to the hypotheses. It is what the "Your data" page saves."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from amsel import strategies
from amsel._util.caching import cached
from amsel._util.checks import Array
from amsel._util.states import Steppable
from amsel.advisor import recording, slips
from amsel.advisor.coverage import Coverage
from amsel.advisor.entries import Dispute, Entry, Proposal
from amsel.advisor.estimates import fits
from amsel.advisor.rivals import Rivals
from amsel.advisor.setup import CampaignSetup
from amsel.batches import Batch
from amsel.families import Family, input_families
from amsel.formulas import Formula
from amsel.measurements import replay, scales
from amsel.measurements.scales import Scaling
from amsel.study import TASKS, Study


@dataclass(frozen=True)
class Campaign(CampaignSetup, Steppable):
    """A position is an index into `data`, which has one for each cell that is in use."""

    @cached
    def scaling(self) -> Scaling:
        """Formulas work in the user's units. For them, the scales only space the plots and the picks, and follow from
        the inputs alone."""
        if self.question != "formula":
            return self._scaling_by(self.told)
        if dict(self.scales).get(self.target) == "log":
            raise ValueError("A formula gives the target in its own units. Choose a linear scale for it.")
        return self._scaling_by([])

    def _scaling_by(self, positions: list[int]) -> Scaling:
        def decide() -> Scaling:
            ranged = {each.name: scales.SCALES[each.log] for each in self.ranges if not each.values}
            trusted = [i for i, position in enumerate(positions) if self.data.cells[position] in self.trusted]
            chosen = ranged | dict(self.scales)
            if self.target in chosen:  # with replicates, the target has a name of its own
                chosen[self.measured.name] = chosen[self.target]
            return scales.decide(self.data, self.measured, self.candidates, positions, chosen, trusted)

        return self.memo.get(
            "scaling", (self._reading, tuple(positions), self.scales, self.trusted), decide, most=4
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

        def study_of(positions: list[int]) -> Study:
            return self._observed(self._blank(self.rivals.formulas(positions)), positions)

        key = self._reading, tuple(self.told), self.formulas, self.noise, self.seed
        found = self.memo.get("slips", key, lambda: slips.find(study_of, self.exact(self.told)), most=4)
        return [position for position in found if self.data.cells[position] not in self.trusted]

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
        points = self.points(self.candidates)
        names = self.data.inputs
        task = TASKS[self.measured.classes is not None]
        repeats = bool(self.ranges)
        coarse = len(hypotheses) > 16
        setup = task, repeats, self.seed, coarse

        def study() -> Study:
            return Study(hypotheses, dict(zip(names, points.T, strict=True)), *setup)

        # While the setup stays the same, so does the study, and with it the fits that it remembers.
        return self.memo.get("blank", (hypotheses, names, setup, points.tobytes()), study, most=4)

    @cached
    def study(self) -> Study:
        if self.ranges:
            return self.observed(self.used)
        failed = np.isin(self.data.cells, list(self.measured.failed))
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
        """The study of the values at these positions."""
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
        """The picks fill the space at the start. They also do while a hypothesis is above the threshold, but the
        measurements cover too little to have refuted it."""
        study = self.study
        strategy = study.acting_strategy(self.strategy)
        untested = study.probabilities.max() > self.threshold and not self.coverage.could_refute
        if strategy.needs_belief and (untested or not self.coverage.has_started):
            strategy = strategies.SPACE_FILLING
        return Batch(strategy, study.situation(self.alpha), study.available, size, self._spaced)

    @property
    def still_pending(self) -> list[Proposal]:
        """Of the batch that is being measured, what can still be measured."""
        if self.ranges:
            return [each for each in self.pending if len(each.x) == len(self.ranges)]
        available = np.flatnonzero(self.study.available).tolist() if self.pending else []
        left = {self.numbering.row(self.data.cells[i]): self.data.x[i] for i in available}
        return [
            Proposal(tuple(left[each.row].tolist()), each.row) for each in self.pending if each.row in left
        ]

    def validate(self) -> None:
        """Raise a ValueError if the settings do not fit the data."""
        self._check_values()
        if self.question == "formula" and not any(fit.defined for fit in fits(self.study).values()):
            raise ValueError("Every formula is undefined at the measured points. Change one, or its ranges.")

    def _check_values(self) -> None:
        strategies.named(self.strategy, self.study.labels)

    # Entries. One is refused if no study could be computed with it.

    def record(self, batch: list[Proposal], values: dict[int, str | None]) -> Self:
        """Enter what was typed for these members of `batch`; None skips one. The others stay pending."""
        campaign = self
        for i, value in values.items():
            cell = None if (row := batch[i].row) is None else campaign.cell_to_fill(row)
            campaign = campaign.enter(cell, value, batch[i].x if self.ranges else ())
        return campaign.but(pending=tuple(each for i, each in enumerate(batch) if i not in values))

    def enter(self, cell: int | None, typed: str | None, x: tuple[float, ...] = ()) -> Self:
        """Enter or correct a cell's value. With no table, None is a new row at `x`."""
        entry = recording.entry_for(self, cell, typed, x)
        pending = tuple(proposal for proposal in self.pending if proposal.row != entry.row)
        return self._with_entry(entry, pending)

    def conceded(self, dispute: Dispute) -> Self:
        """The cell takes the disputing value."""
        return self._with_entry(Entry(dispute.target, dispute.row, dispute.value, dispute.x), self.pending)

    def _with_entry(self, entry: Entry, pending: tuple[Proposal, ...]) -> Self:
        entered = recording.settled(self, entry).but(entries=(*self.entries, entry), pending=pending)
        entered._check_values()
        return entered

    @cached
    def replaced(self) -> dict[int, str]:
        return recording.replaced(self)

    def to_csv(self) -> bytes:
        return recording.to_csv(self)

    # Steps. In a replay they are the revealed cells, and otherwise the entries for the present target.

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
        index = batch.next(taken=self.study.candidates[:0])
        assert index is not None
        by = strategies.label(batch.strategy.id, self.alpha)
        return self.but(revealed=(*self.revealed, int(self.data.cells[index])), choosers=(*self.choosers, by))

    def head(self, count: int) -> Self:
        if self.replay:
            return self.but(revealed=self.revealed[:count], choosers=self.choosers[:count])
        return recording.with_first_entries(self, count)

    @property
    def chosen_by(self) -> list[str]:
        """For each observation of the study; "" where that is not known."""
        known = dict(zip(self.revealed, self.choosers, strict=True))
        return [known.get(int(cell), "") if self.replay else "" for cell in self.data.cells[self.used]]

    def seeded(self, seed: int) -> Self:
        return self.but(seed=seed, revealed=())
