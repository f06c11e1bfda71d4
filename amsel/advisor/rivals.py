"""A campaign's formulas beside its data, from which their input and their ranges follow."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from amsel._util.checks import Array
from amsel._util.remedies import remedy
from amsel.advisor import catalogue
from amsel.advisor.specs import FEWEST, Extents, FormulaSpec
from amsel.formulas import Formula
from amsel.formulas.priors import Interval
from amsel.measurements.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Rivals:
    """`told` and all `positions` count in `data`. `noise` is the user's own, if any."""

    specs: tuple[FormulaSpec, ...]
    noise: Interval | None
    data: Dataset
    labels: bool
    candidates: Array
    told: list[int]

    @property
    def columns(self) -> dict[str, Array]:
        """Each input's values, at the candidates and wherever else it was measured."""
        return dict(zip(self.data.inputs, np.vstack([self.candidates, self.data.x]).T, strict=True))

    @property
    def along(self) -> str:
        """The input that the catalogue's formulas call x."""
        inputs = self.data.inputs
        listed = [each.along or inputs[self.data.first_number] for each in self.specs if each.entry]
        return next((name for name in listed if name in inputs), None) or self._most_followed()

    def of_catalogue(self, entry: str) -> FormulaSpec:
        return FormulaSpec.of(entry, self.columns, self.along)

    def formulas(self, positions: Sequence[int]) -> tuple[Formula, ...]:
        """With the ranges that follow from the values at these positions."""
        extents, noise = self.extents(positions), self.noise_prior(positions)
        made = tuple(each.formula(extents, noise) for each in self.specs)
        if len(made) < FEWEST:
            raise ValueError(
                "This question takes two formulas or more. "
                + remedy("Add them with --formula.", "Choose them under “Add a formula”.")
            )
        return made

    def extents(self, positions: Sequence[int]) -> Extents:
        """Of each input at these positions, once they lie at three places."""
        data, found = self.data, {}
        for column in sorted(range(len(data.inputs)), key=lambda column: column in data.factors):
            x = data.x[list(positions), column]
            x = x if len(np.unique(x)) >= 3 else self.candidates[:, column]
            found[data.inputs[column]] = catalogue.Extent(x, data.y[list(positions)], self.labels)
        return found

    def noise_prior(self, positions: Sequence[int]) -> Interval | None:
        return None if self.labels else self.noise or catalogue.noise(self.data.y[list(positions)])

    def _most_followed(self) -> str:
        """The input of numbers that the target follows most closely, by Spearman's correlation. Every formula of
        the catalogue only rises or only falls."""
        data, positions = self.data, self.told
        if len(positions) < 3 or len(data.factors) == len(data.inputs):
            return data.inputs[data.first_number]
        x, y = (rankdata(values[positions], axis=0) - (len(positions) + 1) / 2 for values in (data.x, data.y))
        closeness = np.abs(y @ x) / np.maximum(np.linalg.norm(x, axis=0), 1e-9)
        closeness[list(data.factors)] = -1
        return data.inputs[int(closeness.round(9).argmax())]
