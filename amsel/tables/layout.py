"""Find a table's rows among titles, comments, blank rows and totals."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from amsel._util.remedies import remedy
from amsel.tables import blocks, files, totals, workbooks
from amsel.tables.blocks import Numbered
from amsel.tables.cells import first_filled, is_missing, is_value

HEADER, ABOVE = "header", "above the table"
STRAY = 100  # blank lines, below which a cell alone is no row
_PER = re.compile(r"1/[A-Za-z]")  # a unit such as 1/s, which also reads as a number with a unit


@dataclass(frozen=True)
class Layout:
    header: list[str]
    cells: NDArray  # text, (rows, columns)
    lines: list[int]  # of each row
    places: list[int]  # of each column in a line
    roles: dict[int, str]  # of the other lines that are not blank
    short_row: int | None  # the first with too few cells, if spaces separate them

    @property
    def notes(self) -> list[str]:
        above = sum(role == ABOVE for role in self.roles.values())
        notes = [f"Line {line}: {role}" for line, role in self.roles.items() if role not in (HEADER, ABOVE)]
        if above:
            notes.insert(0, f"{above} {'line' if above == 1 else 'lines'} above the data: title or comment")
        return notes


def arrange(sheet: files.Sheet, header_row: int | None = None, taken: Collection[int] = ()) -> Layout:
    """`header_row` is a line, 0 for no header, or None to find it. The lines in `taken` are data."""
    delimiter = sheet.delimiter
    filled = blocks.filled(sheet)
    top = list(islice(filled, (header_row or 0) + files.SPARE_ROWS))
    is_comment = blocks.is_comment if _has_hash_names(top) else lambda row: files.has_comment_mark(row[0])
    header_row, header, begin = _header(top, header_row, delimiter)
    below = [row for line, row in top if line >= begin and not is_comment(row) and any(map(is_value, row))]
    width, numeric = _shape(below, delimiter)
    if len(header) == width - 1 and all(len(row) == width and row[-1] for row in below):
        header = ["", *header]  # R leaves out the name of its column of row names
    width, heading = max(width, len(header)), dict(top).get(header_row)
    if width < 2:
        raise ValueError(
            f"Only one column was found. Separate columns by commas, semicolons, tabs or spaces, or {_find_header()}."
        )
    if width > files.MAX_COLUMNS:
        raise files.too_many_columns()

    # A row without a value is known by its level. Where names are the only input, it may be a new name alone.
    levels = set() if 0 in numeric else {row[0] for row in below} - {""}
    name_length = max((len(level.split()) for level in levels if numeric == [1]), default=0)
    chunks, body, roles, short = [], [], {}, None
    lines: list[int] = []
    for line, row in chain(top, filled):
        if not delimiter and workbooks.UNCOMPUTED in row:
            raise ValueError(
                f"Line {line} of sheet '{sheet.name}' has a formula with no stored value. Open the workbook in "
                "Excel or LibreOffice and save it, so that its formulas are computed."
            )
        if line <= header_row or (line < begin and line not in taken):
            roles[line] = HEADER if line == header_row else ABOVE
            continue
        if line in taken:
            row = blocks.uncommented(row, delimiter)
        elif is_comment(row):
            roles[line] = "a comment" if header or lines else ABOVE
            continue
        elif row in (header, heading):
            roles[line] = "the header again"
            continue
        elif lines and line - lines[-1] > STRAY and sum(map(bool, row)) == 1:
            roles[line] = "a stray cell"
            continue
        elif 0 in numeric and _is_footer(line, row, lines, roles):
            roles[line] = "a note"
            continue
        elif not _is_level(row, levels, name_length) and _is_text(row, width, numeric, delimiter):
            roles[line] = "a note" if lines else "units or a note" if header else ABOVE
            continue
        lines.append(line)
        if len(lines) > files.MAX_ROWS:
            raise files.too_many_rows()
        if delimiter and (any(row[width:]) or ("\n" in row[-1] and row[-1].count(delimiter) >= width)):
            raise ValueError(
                f"Row {len(lines)} (line {line}) has {len(row)} cells, but the table has {width} columns. Look "
                f"there for a stray separator, a decimal comma or an unclosed quote, or {_find_header()}."
            )
        if delimiter == files.SPACES and len(row) < width:
            short = short or line
            if len(row) < width - 1:
                raise too_few_cells(len(lines))
        body.append(row[:width] + [""] * (width - len(row)))
        if len(body) == 2000:
            chunks.append(np.array(body, dtype="T"))
            body = []
    if not lines:
        raise ValueError(
            f"The table has no rows below its header. Add a row for each measurement, or {_find_header()}."
        )
    if stray := set(taken) - set(lines):
        raise ValueError(f"Line {min(stray)} is no row below the header. Take only lines that are set aside.")
    cells = np.concatenate([*chunks, np.array(body, dtype="T").reshape(-1, width)])
    if summing := totals.find(cells, numeric, {lines.index(line) for line in taken}):
        roles |= {lines[row]: "a total" for row in summing}
        cells, lines = np.delete(cells, summing, axis=0), np.delete(lines, summing).tolist()
    header = header + [""] * (width - len(header))
    used = [i for i in range(width) if header[i] or (cells[:, i] != "").any() or (short and i == width - 1)]
    return Layout(
        [header[i] for i in used],
        cells if len(used) == width else cells[:, used],
        lines,
        used,
        dict(sorted(roles.items())),
        lines.index(short) + 1 if short in lines else None,
    )


def _find_header() -> str:
    return remedy("name the line of the header with --header-row", "make the header the file's first line")


def too_few_cells(row: int) -> ValueError:
    return ValueError(
        f"Row {row} has too few cells, and spaces do not show which is empty. Write NA there, or {_find_header()}."
    )


def _header(top: list[Numbered], line: int | None, delimiter: str) -> tuple[int, list[str], int]:
    """The header's line and names, or 0 and []; and the line from which on there may be data."""
    if line is None and top:
        first = top[0][1]
        if len(first) > 2 and list(filter(None, first)) == list(map(str, range(len(first) - (not first[0])))):
            return *top[0], top[0][0] + 1  # pandas numbers nameless columns from 0
        for block in blocks.find(top, delimiter):
            return *block.header, block.header[0] + 1 if block.header[0] else block.first[0]
    if line and line not in dict(top):
        raise ValueError(f"Line {line} is blank, so it is no header. Choose another, or 0 for no header.")
    return (line, blocks.names(dict(top)[line], delimiter), line + 1) if line else (0, [], 0)


def _has_hash_names(top: list[Numbered]) -> bool:
    """Whether lines that start as #1 does are rows: the first column holds names, and not numbers."""
    firsts = [row[0] for _, row in top if not blocks.is_comment(row) and any(map(is_value, row))]
    named = list(filter(files.has_comment_mark, firsts))
    numbered = all(name[1:].strip().isdigit() for name in named)
    return not any(map(is_value, firsts)) and (numbered or 2 * len(named) > len(firsts))


def _shape(data: list[list[str]], delimiter: str) -> tuple[int, list[int]]:
    """The number of columns, and those that mostly hold numbers or dates."""
    if not data:
        raise ValueError(
            f"The file has no rows of numbers. Choose a table with a row for each measurement, or {_find_header()}."
        )
    widths = Counter(map(len, data))
    least = min(3, max(widths.values())) if delimiter else 1  # in text, a few long rows are mistakes
    width = max(size for size, count in widths.items() if count >= least)
    data = data[:: len(data) // 100 + 1]
    columns = [[row[i] for row in data if i < len(row) and not is_missing(row[i])] for i in range(width)]
    return width, [i for i, cells in enumerate(columns) if 2 * sum(map(is_value, cells)) > len(cells)]


def _is_footer(line: int, row: list[str], lines: list[int], roles: dict[int, str]) -> bool:
    """Such as "Km, 2.05" below a gap, where rows start with a number. It may go on with a line that starts empty."""
    is_apart = len(lines) > 1 and line - lines[-1] > lines[-1] - lines[-2]
    return is_apart and not is_value(row[0]) and (not is_missing(row[0]) or roles.get(line - 1) == "a note")


def _is_level(row: list[str], levels: set[str], most_words: int) -> bool:
    return row[0] in levels or (not any(row[1:]) and ":" not in row[0] and len(row[0].split()) <= most_words)


def _is_text(row: list[str], width: int, numeric: list[int], delimiter: str) -> bool:
    """Whether a line has words and no measurement: a title, units or a note."""
    first = first_filled(row)
    if first.lstrip("-")[:1].isdigit() and not _PER.match(first):
        return False
    measured = [row[i] for i in numeric if i < len(row)]
    if set(row) <= {"", "-"}:  # no units, or a run without any of the factors
        return any(measured)
    if row[0] not in ("", "-") and is_missing(row[0]):
        return False
    if delimiter == files.SPACES and len(row) != width:
        return 2 * sum(map(is_value, measured)) < len(numeric)
    if any(is_value(cell) and not _PER.match(cell) for cell in row):
        return False
    return not all(map(is_missing, measured)) or (sum(map(bool, row)) < 2 and not is_missing(first))
