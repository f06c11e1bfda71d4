"""Find the header and the data among titles, comments, blank rows and totals."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from amsel._util.remedies import remedy
from amsel.tables import blocks, files, totals, workbooks
from amsel.tables.blocks import Numbered
from amsel.tables.cells import is_missing, is_value

HEADER, ABOVE = "header", "above the table"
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
    filled = ((line, row) for line, row in _stripped(sheet) if any(row))
    top = list(islice(filled, (header_row or 0) + files.SPARE_ROWS))
    names = _hash_names(top)
    plain = [(line, row) for line, row in top if line in names or not files.is_comment(row[0])]
    begin = (
        next((block.line for block in blocks.find(plain, delimiter)), 0) if header_row is None else header_row
    )
    width, numeric = _shape([row for line, row in plain if line >= begin and line != header_row], delimiter)
    if header_row is None:
        header_row, header = _header(
            [(n, row) for n, row in top if n >= begin], names, numeric, width, delimiter
        )
        if not header:  # a title may hold a number
            begin = next((n for n, row in plain if _values(row, numeric) and any(row[1:])), 0)
    else:
        header = _chosen_header(dict(top), header_row, delimiter)
    if delimiter == files.SPACES and len(header) == width + 1 and header[0].endswith(":"):
        header = header[1:]  # "Data: y x"
    below = [row for line, row in plain if line > header_row and any(map(is_value, row))]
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
        if line <= header_row or (line < begin and line not in taken):
            roles[line] = HEADER if line == header_row else ABOVE
            continue
        if line in taken:
            row = _uncommented(row, delimiter)
        elif files.is_comment(row[0]) and not (names and _is_hash_name(row)):
            roles[line] = "a comment" if header or lines else ABOVE
            continue
        elif row in (header, heading):
            roles[line] = "the header again"
            continue
        elif (
            row[0] not in levels
            and not _is_name(row, name_length)
            and _is_text(row, width, numeric, delimiter)
        ):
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


def _stripped(sheet: files.Sheet) -> Iterator[Numbered]:
    for line, row in enumerate(sheet.rows(), 1):
        if not sheet.delimiter and workbooks.UNCOMPUTED in row:
            raise ValueError(
                f"Line {line} of sheet '{sheet.name}' has a formula with no stored value. Open the workbook in "
                "Excel or LibreOffice and save it, so that its formulas are computed."
            )
        yield line, [cell.strip() for cell in row]


def _is_hash_name(row: list[str]) -> bool:
    return bool(re.fullmatch(r"#(\S+| \d+)", row[0])) and any(map(is_value, row[1:]))


def _hash_names(top: list[Numbered]) -> set[int]:
    """The lines that start with a name such as #1, in a first column that holds names and not numbers."""
    if not any(_is_hash_name(row) for _, row in top):
        return set()
    data = [(line, row) for line, row in top if any(map(is_value, row))]
    named = {line: row for line, row in data if _is_hash_name(row) and files.is_comment(row[0])}
    others = [row for _, row in data if not files.is_comment(row[0])]
    numbered = all(row[0][1:].strip().isdigit() for row in named.values())
    if any(is_value(row[0]) for row in others) or not (numbered or len(named) > len(others)):
        return set()
    return set(named)


def _uncommented(row: list[str], delimiter: str) -> list[str]:
    if not files.is_comment(row[0]):
        return row
    first = row[0].lstrip("# ")
    return [first, *row[1:]] if first or delimiter != files.SPACES else row[1:] or row


def _shape(rows: list[list[str]], delimiter: str) -> tuple[int, list[int]]:
    """The number of columns, and those that mostly hold numbers or dates."""
    data = [row for row in rows if any(map(is_value, row))]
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


def _words(row: list[str], numeric: list[int]) -> int:
    return sum(not is_missing(row[i]) and not is_value(row[i]) for i in numeric if i < len(row))


def _values(row: list[str], numeric: list[int]) -> int:
    return sum(is_value(row[i]) and not _PER.match(row[i]) for i in numeric if i < len(row))


def _chosen_header(rows: dict[int, list[str]], line: int, delimiter: str) -> list[str]:
    if line == 0:
        return []
    if line not in rows:
        raise ValueError(f"Line {line} is blank, so it is no header. Choose another, or 0 for no header.")
    row = (
        rows[line]
        if rows[line][0] == "#" and delimiter != files.SPACES
        else _uncommented(rows[line], delimiter)
    )
    return [" ".join(name.split()) for name in row]


def _header(
    top: list[Numbered], names: set[int], numeric: list[int], width: int, delimiter: str
) -> tuple[int, list[str]]:
    """The header's line and names, or 0 and []. Of adjacent lines that could be it, the first is: units follow."""
    rows = [row for _, row in top]
    alone = [i for i, (line, row) in enumerate(top) if line in names or not files.is_comment(row[0])]
    data = chain((i for i in alone if sum(map(bool, rows[i])) > 1), alone)
    first = next((i for i in data if _values(rows[i], numeric) and not _words(rows[i], numeric)), len(rows))
    counted = list(map(str, range(len(rows[0]) - (not rows[0][0]))))
    if first == 0 and width > 2 and list(filter(None, rows[0])) == counted:
        return top[0]  # pandas numbers nameless columns from 0
    filled = len({i for row in rows[first:] for i, cell in enumerate(row[:width]) if cell})

    ranks = {}
    for i, (line, raw) in enumerate(top[:first]):
        row = _chosen_header({line: raw}, line, delimiter)
        named, comment = sum(map(bool, row)), row[0] != " ".join(raw[0].split())
        if comment and (i < first - 1 or named != filled):  # NumPy writes its header as the last comment
            continue
        if delimiter == files.SPACES and len(row) > width + 1:
            continue
        merged = (
            named >= 2 and i == first - 1 and not (comment or row[0].endswith(":"))
        )  # one name, several columns
        if (
            merged
            or named >= max(2, filled - 1)
            or 2 * named > filled > 2
            or (named, filled, row[0]) == (1, 2, "")
        ):
            distinct = min(len(set(row) - {""}), filled)
            setting = comment or row[0].endswith(":")
            ranks[line] = not _values(row, numeric), distinct, not setting, line - i, -i
    line = max(ranks, key=lambda line: ranks[line], default=0)
    return line, _chosen_header(dict(top), line, delimiter)


def _is_name(row: list[str], most_words: int) -> bool:
    return not any(row[1:]) and ":" not in row[0] and len(row[0].split()) <= most_words


def _is_text(row: list[str], width: int, numeric: list[int], delimiter: str) -> bool:
    """Whether a line has words and no measurement: a title, units or a note."""
    first = next(filter(None, row))
    if set(row) <= {"", "-"}:  # no units, or a run without any of the factors
        return any(row[i] for i in numeric if i < len(row))
    if first[0].isdigit() and not _PER.match(first):
        return False
    if row[0] not in ("", "-") and is_missing(row[0]):
        return False
    if delimiter == files.SPACES and len(row) != width:
        return 2 * _values(row, numeric) < len(numeric)
    if any(is_value(cell) and not _PER.match(cell) for cell in row):
        return False
    return bool(_words(row, numeric)) or (sum(map(bool, row)) < 2 and not is_missing(first))
