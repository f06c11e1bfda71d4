"""A table: named columns of text, each read as numbers, dates or words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from amsel._util import checks
from amsel._util.caching import cached
from amsel._util.checks import Array
from amsel._util.remedies import remedy
from amsel.tables import cells

_INDEX = re.compile(
    r"#|unnamed: ?\d+|\.\.\.1|index|idx|row ?names?|row|line|obs|n[or]\.?|(.*[ _.-])?id|.*(?-i:[a-z]I[dD])"
    r"|(row|line|run|sample|trial|case|serial|record)[ _.-]?(id|n[or]\.?|num(ber)?|#)?"
    r"|(run|std|standard|trial|sample|test|measurement)[ _.-]?(order|seq(uence)?)",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    named: bool  # False where the file gave no name
    kind: str  # "number", "date", "text" or "empty"
    texts: NDArray  # as in the file
    missing: NDArray[np.bool_]
    values: Array  # NaN where missing or unreadable; dates are days since 1970
    problem: str | None  # why the values cannot be used

    @property
    def is_index(self) -> bool:
        """Whether the name is one that programs and people give to a row's number."""
        return bool(_INDEX.fullmatch(self.name))

    @property
    def counts_rows(self) -> bool:
        """Whether it holds the rows' numbers, in any order, or distinct whole numbers under such a name."""
        values = np.sort(self.values)
        if self.kind != "number" or not (np.diff(values) >= 1).all() or (values % 1).any():
            return False
        return self.is_index or (values[0] in (0, 1) and np.ptp(values) == len(values) - 1 > 2)


@dataclass(frozen=True, eq=False)
class Table:
    """Rows count from 1, below the header, leaving out blank rows and comments."""

    header: list[str]
    cells: NDArray  # text, (rows, columns)
    missing: tuple[str, ...] = ()
    decimal: str | None = None
    notes: tuple[str, ...] = ()
    short_row: int | None = None
    places: tuple[int, ...] = ()  # of each column in its file's lines

    def __len__(self) -> int:
        return len(self.cells)

    @cached
    def names(self) -> list[str]:
        names: list[str] = []
        for number, name in enumerate(self.header, 1):
            name = name or str(number)
            names.append(f"{name} ({number})" if name in names else name)
        return names

    @cached
    def columns(self) -> list[Column]:
        return [self._read(i) for i in range(len(self.header))]

    def column(self, name: str) -> Column:
        """The column of that name, in any letter case and spacing if that leaves no doubt."""

        def plain(text: str) -> str:
            return "".join(text.casefold().replace("_", " ").split())

        found = [c for c in self.columns if c.name == name]
        found = found or [c for c in self.columns if plain(c.name) == plain(name)]
        if len(found) != 1:
            listed = ", ".join(self.names[:30]) + (", …" if len(self.names) > 30 else "")
            raise ValueError(
                f"No single column is named '{name}'. Choose one of: {listed}. If those are not the "
                f"names, give {remedy('--sheet, or the header as --header-row', 'the sheet, or “Header row”')}."
            )
        return found[0]

    def cell_name(self, row: int, name: str) -> str:
        return f"Row {row + 1}, column '{name}'"

    def numbers(self, name: str, limits: Sequence[int] = ()) -> Array:
        """The values of a column, NaN where missing. Any doubt about them is an error. `limits` may lie far out."""
        column = self.column(name)
        if column.problem:
            raise ValueError(column.problem)
        is_checked = "none" not in map(str.lower, self.missing)
        code = cells.far_out_code(np.delete(column.values, list(limits))) if is_checked else None
        if code is not None and column.kind == "number":
            raise ValueError(
                f"{self.cell_name(int(np.argmax(column.values == code)), column.name)} holds {code:.10g}, far "
                f"from the other values. If that marks a missing value, "
                + remedy(
                    f"give --missing {code:.10g}. If it is real, give --missing none.",
                    "type it as “Missing value”. If it is real, type “none” there.",
                )
            )
        return column.values

    @cached
    def mark(self) -> str | None:
        """The decimal mark for cells such as 1,500 in a column that does not show its own."""
        if self.decimal:
            return self.decimal
        sample = self.cells[:: self.cells.size // 50_000 + 1].ravel()
        shown = cells.marks_shown(cells.readings(text)[0] for text in set(sample.tolist()))
        if not shown and not (np.strings.find(sample, ",") >= 0).any():
            return "."
        return shown.pop() if len(shown) == 1 else None

    def _read(self, index: int) -> Column:
        name, texts = self.names[index], self.cells[:, index]
        codes = [value for code in self.missing for value in cells.readings(code)[0].values()]
        values = _plain_numbers(texts) if self.mark == "." else None
        kind, missing, doubts, reason = "number", np.zeros(len(texts), bool), list[str](), ""
        if values is None:
            listed = texts.tolist()
            present = [t for t in dict.fromkeys(listed) if not cells.is_missing(t) and t not in self.missing]
            kind, known, doubts, reason = _interpret(name, present, self.mark)
            lookup = set(present)
            missing = np.array([text not in lookup for text in listed], dtype=bool)
            values = np.array([known.get(text, np.nan) for text in listed])
            if 2 * (~np.isnan(values)).sum() <= (~missing).sum():
                kind = "text" if present else "empty"
            elif cells.is_time(present[0]) and (row := cells.after_midnight(values)):
                doubts, reason = [texts[row]], "which may be on the next day. Add dates, or go past 24:00."
        if kind == "number":
            missing |= np.isin(values, codes)
            values[missing] = np.nan
        if (bad := np.isnan(values) & ~missing).any():
            wanted = {"date": "a date", "number": "a number like the others"}.get(kind, "a number")
            way = f"Correct it, empty it, or give it as {remedy('--missing', '“Missing value”')}."
            doubts, reason = [texts[bad.argmax()]], f"which is not {wanted}. {way}"
        where = doubts and f"{self.cell_name((texts == doubts[0]).argmax(), name)} holds '{doubts[0][:40]}'"
        problem = f"{where}, {reason}" if where else None
        return Column(name, bool(self.header[index]), kind, texts, missing, values, problem)


def _plain_numbers(texts: NDArray) -> Array | None:
    """The quick way, for a column with nothing but ordinary numbers."""
    try:
        values = checks.finite(texts.astype(float), "")
    except ValueError:
        return None
    return None if (np.strings.find(texts, "_") >= 0).any() else values


def _interpret(name: str, texts: list[str], mark: str | None) -> tuple[str, dict[str, float], list[str], str]:
    """One reading for a whole column: its kind, its values, and the texts that are in doubt, with the reason."""
    known, ambiguous = cells.numbers(texts, mark)
    if 2 * len(known) < len(texts):
        if len((days := cells.dates(texts))[0]) > len(known):
            return "date", *days, "whose day and month, or century, are in doubt. Write dates as 2024-12-31."
        if ratios := cells.dilutions(name, texts):
            return "number", ratios, [], ""
        if len((hours := cells.hours(texts))[0]) > len(known):
            return "number", *hours, "which could be hours or minutes. Write every time in full, as 0:59:10."
    way = f"Say which is decimal with {remedy('--decimal', '“Decimal mark”')}, or leave out the separators."
    return "number", known, ambiguous, f"which could have a decimal mark or a thousands separator. {way}"
