"""Find the header and the data among titles, comments, blank rows and totals."""

import re
from collections import Counter
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from amsel.tables import files
from amsel.tables.cells import is_missing, is_value

Numbered = tuple[int, list[str]]  # a row of the file, counted from 1

_TOTAL = re.compile(r"((grand |sub)?totals?|sum(me)?|mean|average|avg|median|gesamt):?", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[].*[)\]]|-?|%|°.?|([kcmµnM]?(m|g|s|l|L|Pa|N|V|W|J|Hz)|h|min|K|ppm|years?)(/.+|\^?[23²³])?"
)


def arrange(rows: files.Rows, delimiter: str) -> tuple[list[str], NDArray, list[str], int | None]:
    """The column names, the cells (rows, columns), notes on rows set aside, and the first data row that
    has too few cells, if spaces separate them."""
    numbered = ((number, [cell.strip() for cell in row]) for number, row in enumerate(rows, 1))
    filled = ((number, row) for number, row in numbered if any(row))
    top = list(islice(filled, files.SPARE_ROWS))
    width, numeric = _shape([row for _, row in top if not files.is_comment(row[0])])
    header, start = _header(top, width, numeric, delimiter)
    width = max(width, len(header))
    if width > files.MAX_COLUMNS:
        raise ValueError(f"The table has more than {files.MAX_COLUMNS} columns. Keep those that you need.")

    above = start - bool(header)
    notes = [f"{above} line{'s' * (above > 1)} above the data: title, comment or units"] * (above > 0)
    chunks, body, count, short = [], [], 0, None
    for number, row in chain(top[start:], filled):
        if reason := _not_data(row, header, width, numeric, delimiter):
            notes.append(f"Line {number}: {reason}")
            continue
        count += 1
        if count > files.MAX_ROWS:
            raise files.too_many_rows()
        if any(row[width:]) or ("\n" in row[-1] and row[-1].count(delimiter or "\0") >= width):
            raise ValueError(
                f"Row {count} (line {number}) has {len(row)} cells, but the table has {width} columns. Look "
                "there for a stray separator, a decimal comma or an unclosed quote."
            )
        if delimiter == files.SPACES and len(row) < width:
            short = short or count
            if len(row) < width - 1:
                raise too_few_cells(count)
        body.append(row[:width] + [""] * (width - len(row)))
        if len(body) == 2000:
            chunks.append(np.array(body, dtype="T"))
            body = []
    cells = np.concatenate([*chunks, np.array(body, dtype="T").reshape(-1, width)])
    header = header + [""] * (width - len(header))
    used = [
        i
        for i in range(width)
        if header[i] or (cells[:, i] != "").any() or (not any(header) and i == width - 1 and short)
    ]
    return [header[i] for i in used], cells if len(used) == width else cells[:, used], notes, short


def too_few_cells(row: int) -> ValueError:
    return ValueError(f"Row {row} has too few cells, and spaces do not show which is empty. Write NA there.")


def _shape(rows: list[list[str]]) -> tuple[int, list[int]]:
    """The number of columns, and those that mostly hold numbers or dates."""
    data = [row for row in rows[:: len(rows) // 100 + 1] if any(map(is_value, row))]
    if not data:
        raise ValueError("The file has no rows of numbers. Choose a table with a row for each measurement.")
    widths = Counter(map(len, data))
    width = max(size for size, count in widths.items() if count >= min(3, max(widths.values())))
    if width < 2:
        raise ValueError("Only one column was found. Separate columns by commas, semicolons, tabs or spaces.")
    columns = [[row[i] for row in data if i < len(row) and not is_missing(row[i])] for i in range(width)]
    return width, [i for i, cells in enumerate(columns) if 2 * sum(map(is_value, cells)) > len(cells)]


def _header(top: list[Numbered], width: int, numeric: list[int], delimiter: str) -> tuple[list[str], int]:
    """The header, or [], and where in `top` the data starts."""

    def words(row: list[str]) -> int:
        return sum(not is_missing(row[i]) and not is_value(row[i]) for i in numeric if i < len(row))

    def values(row: list[str]) -> int:
        return sum(is_value(row[i]) for i in numeric if i < len(row))

    rows = [row for _, row in top]
    plain = (i for i, row in enumerate(rows) if not files.is_comment(row[0]) and sum(map(bool, row)) > 1)
    alone = (i for i, row in enumerate(rows) if not files.is_comment(row[0]))
    first = next((i for i in chain(plain, alone) if values(rows[i]) and not words(rows[i])), len(rows))
    if (
        first == 0
        and width > 2
        and [cell for cell in rows[0] if cell] == list(map(str, range(len(rows[0]) - (not rows[0][0]))))
    ):
        return rows[0], 1  # pandas numbers nameless columns from 0
    filled = len({i for row in rows[first:] for i, cell in enumerate(row[:width]) if cell})

    options = {}
    for i, row in enumerate(rows[:first]):
        if files.is_comment(row[0]):
            if i < first - 1:
                continue
            if row[0] != "#" or delimiter == files.SPACES:  # as NumPy writes a header
                row = [cell for cell in [row[0].lstrip("# "), *row[1:]] if cell]
                if len(row) != filled:
                    continue
        named = sum(map(bool, row))
        fits = len(row) <= width + 1 if delimiter == files.SPACES else True
        if fits and (
            named >= max(2, filled - 1) or 2 * named > filled > 2 or (named, filled, row[0]) == (1, 2, "")
        ):
            units = i > 0 and all(_UNIT.fullmatch(cell) for cell in row)
            options[i] = (not values(row), not units, min(named, filled), i), row
    if not options:
        return [], next((i for i in range(first) if values(rows[i]) and len(rows[i]) == width > 2), first)
    at = max(options, key=lambda i: options[i][0])
    header = [" ".join(name.split()) for name in options[at][1]]
    below = rows[first:]
    if len(header) == width - 1 and all(len(row) == width and row[-1] for row in below):
        header = ["", *header]  # R leaves out the name of its column of row names
    start = at + 1
    while (
        start < first
        and not values(rows[start])
        and (words(rows[start]) or set(rows[start]) <= {"", "-"} or files.is_comment(rows[start][0]))
    ):
        start += 1
    return header, start


def _not_data(
    row: list[str], header: list[str], width: int, numeric: list[int], delimiter: str
) -> str | None:
    if files.is_comment(row[0]):
        return "a comment"
    if row == header:
        return "the header again"
    first = next(cell for cell in row if cell)
    if _TOTAL.fullmatch(first):
        return "a total"
    if first[0].isdigit() or is_missing(first) or is_value(first):
        return None
    if delimiter == files.SPACES:
        few = 2 * sum(is_value(row[i]) for i in numeric if i < len(row)) < len(numeric)
        return "a note" if len(row) != width and few else None
    return None if any(is_value(cell) or (cell and is_missing(cell)) for cell in row) else "a note"
