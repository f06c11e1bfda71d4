"""The rival formulas of a campaign, as the user typed or picked them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from amsel._util import checks
from amsel._util.checks import Array
from amsel.advisor import catalogue
from amsel.advisor.catalogue import CATALOGUE, Extent
from amsel.formulas import Formula, expressions, names, priors
from amsel.formulas.priors import Interval
from amsel.measurements.screening import SLIP_CHANCE

FEWEST, MOST = 2, 8

Extents = Mapping[str, Extent]  # by input, those of numbers first


@dataclass(frozen=True)
class FormulaSpec:
    """`ranges` are the user's own. With an `entry` of the catalogue, the others follow from the data: from the input
    `along` (default: the first of numbers), counted from `origin`."""

    name: str
    text: str
    ranges: tuple[tuple[str, Interval], ...] = ()
    entry: str | None = None
    along: str | None = None
    origin: float = 0.0

    def __post_init__(self) -> None:
        checks.text(self.name, "A formula's name", 40, empty=False)
        checks.whole(len(self.ranges), "The number of ranges", 0, 40)
        checks.within(self.origin, "The origin", -checks.LARGEST, checks.LARGEST)
        expressions.parse(self.text)
        if self.entry is not None:
            checks.one_of(self.entry, "formula", CATALOGUE)

    @classmethod
    def of(cls, entry: str, inputs: Mapping[str, Array], along: str) -> "FormulaSpec":
        """From the catalogue, in the input `along`. `inputs` has each one's values. A parameter that has an input's
        name, such as a, becomes a_p, or it would stand for that input."""
        listed, x = CATALOGUE[checks.one_of(entry, "formula", CATALOGUE)], inputs[along]
        text = listed.with_negatives if listed.with_negatives and x.min() < 0 else listed.text
        written = expressions.quoted(along) if len(inputs) > 1 else "x"
        if origin := catalogue.origin(x) if listed.shifts else 0.0:
            written = f"({written} {'-' if origin > 0 else '+'} {abs(origin):.15g})"
        renamed = {name: f"{name}_p" for name in inputs} | {"x": written}
        return cls(entry, expressions.substituted(text, renamed), (), entry, along, origin)

    def moved(self, inputs: Mapping[str, Array], old: str, new: str) -> "FormulaSpec":
        """A formula of the catalogue, in the input `new` instead. What the user changed in its text stays."""
        if self.entry is None:
            return self
        if self.text == FormulaSpec.of(self.entry, inputs, old).text:
            return replace(FormulaSpec.of(self.entry, inputs, new), name=self.name, ranges=self.ranges)
        moves = {name: expressions.quoted(new) for name, title in self.inputs(inputs).items() if title == old}
        return replace(self, text=expressions.substituted(self.text, moves), along=new)

    def renamed(self, inputs: Mapping[str, str]) -> "FormulaSpec":
        """In the inputs' new titles, which `inputs` has by their old ones. A name that still stands for its input
        stays as it was typed."""
        if clashes := set(inputs.values()) & set(self.parameters(inputs)) - {"x"}:
            raise ValueError(f"'{self.name}' has a parameter called {min(clashes)}. Rename that first.")
        meant = {name: inputs[old] for name, old in self.inputs(inputs).items()}
        taken = self.inputs(inputs.values())
        changes = {name: expressions.quoted(new) for name, new in meant.items() if taken.get(name) != new}
        text = expressions.substituted(self.text, changes) if changes else self.text
        return replace(self, text=text, along=self.along and inputs.get(self.along, self.along))

    @property
    def names(self) -> tuple[str, ...]:
        return expressions.parse(self.text).names

    def inputs(self, titles: Collection[str]) -> dict[str, str]:
        """Those of its names that stand for one of the inputs with these `titles`, each with that title."""
        ranged = [*dict(self.ranges), *(CATALOGUE[self.entry].ranged if self.entry else ())]
        return names.matched(self.names, titles, ranged)

    def parameters(self, titles: Collection[str]) -> list[str]:
        inputs = self.inputs(titles)
        return [name for name in self.names if name not in inputs]

    def priors(self, extents: Extents) -> dict[str, Interval]:
        """Of those parameters that have a range."""
        usual = self._usual_ranges(extents)
        every = usual | {f"{name}_p": each for name, each in usual.items()} | dict(self.ranges)
        return {name: every[name] for name in self.parameters(extents) if name in every}

    def with_range(self, name: str, interval: Interval) -> "FormulaSpec":
        return replace(self, ranges=tuple((dict(self.ranges) | {name: interval}).items()))

    def formula(self, extents: Extents, noise: Interval | None) -> Formula:
        """Unless the `noise` is known, it may be even or grow with the value. Labels have none, but any may be a slip:
        else one label would rule out a formula that gives it no chance."""
        self._check_names(extents)
        relative = catalogue.RELATIVE_NOISE if noise and not priors.is_fixed(noise) else None
        text = self.text if noise else f"{SLIP_CHANCE} + {1 - 2 * SLIP_CHANCE} * ({self.text})"
        made = Formula(self.name, text, self.priors(extents), noise, relative_noise=relative)
        made.bind(list(extents), noise is None)
        return made

    def _usual_ranges(self, extents: Extents) -> dict[str, Interval]:
        if self.entry is None:
            return {}
        extent = extents.get(self.along or "") or next(iter(extents.values()))
        return CATALOGUE[self.entry].ranges(replace(extent, x=extent.x - self.origin))

    def _check_names(self, extents: Extents) -> None:
        """A column can become an input after a formula of the catalogue was added."""
        written = self.names
        for name in self._usual_ranges(extents):
            if name in extents and name in written and f"{name}_p" not in written and name != self.along:
                raise ValueError(
                    f"'{self.name}' has a parameter {name}, and an input has that name. Write the parameter as "
                    f"{name}_p. If you mean the input, add the formula as “Your own”."
                )


def rising_hill(stored: dict[str, Any]) -> dict[str, Any]:
    """A stored campaign of version 1, whose Hill formula could only rise, keeps that range of h."""
    for each in stored.get("formulas", ()):
        ranges = each.setdefault("ranges", [])
        name = "h_p" if "h_p" in each["text"] else "h"
        if each.get("entry") == "Hill" and name not in dict(ranges):
            ranges.append([name, {"low": 0.3, "high": 6.0, "log": True}])
    return stored


def typed_noise(text: str) -> Interval | None:
    """A range of noise is always log-uniform."""
    return replace(priors.typed(text), log=True) if text.strip() else None


def check(specs: Sequence[FormulaSpec]) -> None:
    checks.whole(len(specs), "The number of formulas", 0, MOST)
    if len({each.name for each in specs}) < len(specs):
        raise ValueError("Two formulas have the same name. Give each its own.")
