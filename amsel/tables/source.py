"""A user's table in the form that a study file stores, and as a file again."""

import base64
import contextlib
import csv
import io
import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from amsel._util import checks
from amsel._util.caching import cached
from amsel.tables import blocks, cells, files, layout, packing
from amsel.tables.files import MAX_UNPACKED, Sheet
from amsel.tables.packing import DAMAGED
from amsel.tables.table import Table
from amsel.tables.workbooks import MAX_LINES

Changes = Mapping[str, Mapping[int, str]]  # column name → row index → text

# In a JSON list of lists of texts, the next that has no more than the most rows.
_COLUMN = re.compile(rb'[\[,](\[(?:"[^"\\]*+(?:\\.[^"\\]*+)*+",?){1,%d}+\])' % files.MAX_ROWS)
_OPTIONS = ("missing", "decimal", "sheet", "header_row", "taken")


class Cells:
    """Text of shape (rows, columns). It is stored as zlib, in base64, of a JSON list of columns, or as nothing if it
    is `in_book`: if a source's lines hold just these cells."""

    def __init__(self, texts: NDArray, packed: bytes | None = None, in_book: bool = False) -> None:
        self.texts, self._packed, self.in_book = texts, packed, in_book

    @property
    def packed(self) -> bytes:
        if self._packed is None:
            columns = b",".join(msgspec.json.encode(column.tolist()) for column in self.texts.T)
            self._packed = zlib.compress(b"[" + columns + b"]", 1)
        return self._packed

    def to_stored(self) -> bytes:
        return b"" if self.in_book else self.packed

    @classmethod
    def from_stored(cls, stored: str) -> "Cells":
        if not stored:
            return cls(np.empty((0, 0), dtype="T"), in_book=True)
        try:
            packed = base64.b64decode(stored)
            listed = packing.pieces(packed, _COLUMN, files.MAX_BYTES, files.MAX_COLUMNS, MAX_UNPACKED)
            columns = [np.array(msgspec.json.decode(raw, type=list[str]), dtype="T") for raw in listed]
            return cls(np.stack(columns, axis=1), packed)
        except (msgspec.DecodeError, ValueError):
            raise ValueError(DAMAGED) from None

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, Cells) and np.array_equal(self.texts, other.texts))

    def __hash__(self) -> int:
        return hash(self.texts.shape)


@dataclass(frozen=True)
class Source:
    """The file is stored split into cells, with the table's place among them, so a later release cannot read it
    another way."""

    name: str
    header: tuple[str, ...]
    packed: Cells
    missing: tuple[str, ...] = ()
    decimal: str | None = None
    notes: tuple[str, ...] = ()
    short_row: int | None = None
    sheet: str | None = None
    header_row: int | None = None  # a line; 0 for no header, None to find it
    taken: tuple[int, ...] = ()  # lines that are data, whatever they look like
    book: tuple[Sheet, ...] = ()  # every line of the file; empty where only the table is known
    sheet_read: str | None = None
    runs: tuple[tuple[int, int], ...] = ()  # the first and last of each run of data lines
    places: tuple[int, ...] = ()  # of each column in a line
    roles: tuple[tuple[int, str], ...] = ()  # of the other lines that are not blank

    def __post_init__(self) -> None:
        in_runs = sum(last - first + 1 for first, last in self.runs)
        rows, columns = (in_runs, len(self.places)) if self.packed.in_book else self.packed.texts.shape
        if not (0 < rows <= files.MAX_ROWS and columns == len(self.header) <= files.MAX_COLUMNS):
            raise ValueError(DAMAGED)
        if (self.book or self.runs) and not (
            all(0 < first <= last for first, last in self.runs)
            and in_runs == rows
            and len(self.places) == columns
            and all(0 <= place < files.MAX_COLUMNS for place in self.places)
            and (self.sheet_read or "") in [sheet.name for sheet in self.book]
        ):
            raise ValueError(DAMAGED)
        lines = [*self.taken, *(line for line, _ in self.roles), *(last for _, last in self.runs)]
        lines += filter(None, [self.header_row, self.short_row])
        texts = [self.name, self.sheet or "", *self.missing, *self.notes, *(role for _, role in self.roles)]
        if not (
            all(0 < line <= MAX_LINES for line in lines)
            and max(map(len, [self.taken, self.roles, self.missing, self.notes, self.book])) <= MAX_LINES
            and max(map(len, texts)) <= files.MAX_LINE
            and self.decimal in (None, ".", ",")
        ):
            raise ValueError(DAMAGED)
        if not self.packed.texts.size:
            object.__setattr__(self, "packed", Cells(self._cut_from_book(), in_book=True))

    @property
    def lines(self) -> tuple[int, ...]:
        """Of each row in its file, from 1."""
        runs = self.runs or [(1 + any(self.header), len(self.packed.texts) + any(self.header))]
        return tuple(line for first, last in runs for line in range(first, last + 1))

    def _cut_from_book(self) -> NDArray:
        rows = {line: row for row, line in enumerate(self.lines)}
        texts = np.empty((len(rows), len(self.places)), dtype="T")
        for line, listed in enumerate(files.choose(self.book, self.sheet_read).rows(), 1):
            if line in rows:
                texts[rows.pop(line)] = [listed[i].strip() if i < len(listed) else "" for i in self.places]
        if rows:
            raise ValueError(DAMAGED)
        return texts

    @classmethod
    def read(cls, data: bytes, name: str, **options: Any) -> "Source":
        """The options are `missing`, `decimal`, `sheet`, `header_row` and `taken`."""
        return cls._arranged(name, tuple(chain(*map(blocks.split, files.sheets_of(data)))), **options)

    @classmethod
    def _arranged(
        cls,
        name: str,
        book: tuple[Sheet, ...],
        missing: Sequence[str] = (),
        decimal: str | None = None,
        sheet: str | None = None,
        header_row: int | None = None,
        taken: Sequence[int] = (),
    ) -> "Source":
        if header_row is not None and not 0 <= header_row <= files.MAX_ROWS:
            raise ValueError(
                f"The header row cannot be {header_row}. Give its line number, or 0 for no header."
            )
        chosen = files.choose(book, sheet, header_row)
        found = layout.arrange(chosen, header_row, set(taken))
        others = [f"Sheet '{each.name}': only '{chosen.name}' is read" for each in book if each is not chosen]
        runs = np.split(found.lines, np.flatnonzero(np.diff(found.lines) > 1) + 1)
        return cls(
            name,
            tuple(found.header),
            Cells(found.cells, in_book=not taken),  # a line that is taken may lose its #
            *_cell_options(missing, decimal or (None if chosen.delimiter else ".")),
            notes=(*others, *found.notes),
            short_row=found.short_row,
            sheet=sheet,
            header_row=header_row,
            taken=tuple(sorted(set(taken))),
            book=book,
            sheet_read=chosen.name or None,
            runs=tuple((int(run[0]), int(run[-1])) for run in runs),
            places=tuple(found.places),
            roles=tuple(found.roles.items()),
        )

    @classmethod
    def of(cls, table: Table, name: str) -> "Source":
        rest = table.missing, table.decimal, table.notes, table.short_row
        return cls(name, tuple(table.header), Cells(table.cells), *rest)

    @cached
    def table(self) -> Table:
        rest = self.missing, self.decimal, self.notes, self.short_row, self.places
        return Table(list(self.header), self.packed.texts, *rest)

    @property
    def sheets(self) -> tuple[str, ...]:
        return tuple(sheet.name for sheet in self.book if sheet.name)

    @property
    def set_aside(self) -> dict[int, str]:
        """The lines that can be taken back, with the reason for each."""
        header = next((line for line, role in self.roles if role == layout.HEADER), 0)
        return {line: role for line, role in self.roles if line > header}

    def reread(self, **options: Any) -> "Source":
        """With other options. Another sheet forgets the header row, and either forgets the lines taken."""
        now = {name: getattr(self, name) for name in _OPTIONS}
        if options.get("sheet", self.sheet) not in (self.sheet, self.sheet_read):
            now |= {"header_row": None, "taken": ()}
        if options.get("header_row", self.header_row) != self.header_row:
            now["taken"] = ()
        now |= options
        if (now["sheet"], now["header_row"], *now["taken"]) == (self.sheet, self.header_row, *self.taken):
            missing, decimal = _cell_options(now["missing"], now["decimal"])
            return replace(self, missing=missing, decimal=decimal)
        if not self.book:
            raise ValueError(
                "Only the table's cells were kept. Upload the file again to choose a sheet or lines."
            )
        return self._arranged(self.name, self.book, **now)

    def as_read(self, most: int) -> list[tuple[int, list[str], str]]:
        """Number, cells and role of the first `most` lines that are not blank, and of all that are not data."""
        roles, rows = dict(self.roles), iter(self.packed.texts[:most].tolist())
        if self.book:
            rows = files.choose(self.book, self.sheet_read).rows()
        elif any(self.header):
            roles, rows = {1: layout.HEADER}, chain([list(self.header)], rows)
        shown: list[tuple[int, list[str], str]] = []
        last = max(roles, default=0)
        for line, row in enumerate(rows, 1):
            if len(shown) >= most and line > last:
                break
            if line in roles or (len(shown) < most and any(map(str.strip, row))):
                shown.append((line, row, roles.get(line, "")))
        return shown

    def to_csv(self, changes: Changes) -> bytes:
        """Every line of the sheet, with new cells. No cell can run as a formula."""
        if not self.book:
            return to_csv(self.table, changes)
        sheet, table = files.choose(self.book, self.sheet_read), self.table
        rows, placed = list(sheet.rows()), dict(zip(self.lines, _changed(table, changes), strict=True))
        if max([*placed, *dict(self.roles)]) > len(rows):
            raise ValueError(DAMAGED)
        aside = []
        for line, role in self.roles:
            if role == layout.HEADER:
                if sheet.delimiter == files.SPACES or len(rows[line - 1]) <= max(self.places):
                    placed[line] = table.header  # each name goes above its column
            else:
                aside.append(line - 1)
                if sheet.delimiter == files.SPACES:
                    rows[line - 1] = [" ".join(rows[line - 1])]
        for line, texts in placed.items():
            beside = [] if sheet.delimiter else rows[line - 1]  # such as a remark far to the right
            rows[line - 1] = beside + [""] * (max(self.places) + 1 - len(beside))
            for place, text in zip(self.places, texts, strict=True):
                rows[line - 1][place] = text
        written = _written(rows, table)
        if aside and not self._reads_back(written):  # such as a total that new values have put out of date
            for index in aside:
                first, *rest = rows[index]
                rows[index] = [f"# {first}".strip() if first else "# -", *rest]
            written = _written(rows, table)
        return written

    def _reads_back(self, written: bytes) -> bool:
        with contextlib.suppress(ValueError):
            found = layout.arrange(files.sheets_of(written)[0], taken=self.taken)
            return tuple(found.lines) == self.lines and found.header == list(map(_inert, self.header))
        return False


def read_table(data: bytes, missing: Sequence[str] = (), decimal: str | None = None) -> Table:
    """`missing` lists further values that mean "not measured". `decimal` settles numbers such as 1,500."""
    return Source.read(data, "", missing=missing, decimal=decimal).table


def _cell_options(missing: Sequence[str], decimal: str | None) -> tuple[tuple[str, ...], str | None]:
    if decimal is not None:
        checks.one_of(decimal, "decimal mark", (".", ","))
    return tuple(code.strip() for code in missing if code.strip()), decimal


def to_csv(table: Table, changes: Changes) -> bytes:
    """A table that has no file, with new cells. No cell can run as a formula."""
    rows = _changed(table, changes)
    return _written([table.header, *rows] if any(table.header) else rows, table)


def _changed(table: Table, changes: Changes) -> list[list[str]]:
    rows = table.cells.tolist()
    for name, new in changes.items():
        index = table.names.index(name)
        for row, text in new.items():
            rows[row][index] = text
    return rows


def _written(rows: list[list[str]], table: Table) -> bytes:
    out = io.StringIO()
    csv.writer(out, delimiter=";" if table.mark == "," else ",").writerows(map(_inert, row) for row in rows)
    return out.getvalue().encode("utf-8-sig")


def _inert(text: str) -> str:
    formula = (
        len(text.strip()) > 1
        and text.lstrip(" ")[0] in "=+-@\t\r"
        and not (cells.is_number(text) or cells.is_missing(text))
    )
    return "'" + text if formula else text
