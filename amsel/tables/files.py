"""The bytes of a text file, a workbook or a zip, as rows of text."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer

from amsel.tables.cells import is_number

MAX_BYTES = 100_000_000  # of a file, and of a workbook or zip once unpacked
MAX_ROWS = 100_000
MAX_COLUMNS = 500
SPARE_ROWS = 1000  # titles, comments and notes
SPACES = " "

Rows = Iterator[list[str]]

_COMMENT = re.compile(r"\s*#(?!N/A|DIV/0|VALUE|REF|NAME|NUM|NULL)")


def read_bytes(path: str | Path) -> bytes:
    """A file's content, or enough of it to show that it is too large."""
    try:
        with open(path, "rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}. Check the file's name.") from None


def is_comment(text: str) -> bool:
    return bool(_COMMENT.match(text))


def too_many_rows() -> ValueError:
    return ValueError(f"The table has more than {MAX_ROWS:,} rows. Keep a sample of them.")


def rows_of(data: bytes) -> tuple[Rows, str, list[str]]:
    """The rows, the delimiter ("" for a workbook), and notes on anything that was passed over."""
    if len(data) > MAX_BYTES:
        raise ValueError("The file is larger than 100 MB. Keep fewer rows or columns.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("This is an old (.xls) or password-protected workbook. Save it as .xlsx or CSV.")
    if not data.startswith(b"PK\x03\x04"):
        return _text_rows(data)
    try:
        return _archive_rows(data)
    except ValueError:
        raise
    except Exception:  # the zip, deflate and XML layers each have errors of their own
        raise ValueError("The workbook or zip is damaged. Save it again, as .xlsx or CSV.") from None


def _archive_rows(data: bytes) -> tuple[Rows, str, list[str]]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise ValueError("The workbook or zip unpacks to more than 100 MB. Save the table alone, as CSV.")
    if "xl/workbook.xml" in archive.namelist():
        return _workbook_rows(data)
    names = [name for name in archive.namelist() if not name.startswith("__MACOSX") and name[-1] != "/"]
    tables = names if len(names) == 1 else [name for name in names if name.lower().endswith((".csv", ".tsv"))]
    if len(tables) != 1:
        raise ValueError("This is neither an .xlsx workbook nor a zip of one table. Save it as .xlsx or CSV.")
    return _text_rows(archive.read(tables[0]))


def _workbook_rows(data: bytes) -> tuple[Rows, str, list[str]]:
    """The visible sheet with the most numbers near its top: a cover sheet has few."""
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    sheets, numbers = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"], []
    for sheet in sheets:
        sheet.reset_dimensions()  # the stated size may be wrong
        top = islice(sheet.iter_rows(values_only=True), 200)
        numbers.append(sum(is_number(_cell_text(value)) for row in top for value in row if value is not None))
    sheet = next(sheet for sheet, count in zip(sheets, numbers, strict=True) if 2 * count >= max(numbers))
    rows, filled = [], 0
    for row in sheet.iter_rows():
        cells = [_shown(cell) for cell in row[: MAX_COLUMNS + 1]]
        rows.append(cells if any(cells) else [])
        if (filled := filled + any(cells)) > MAX_ROWS + SPARE_ROWS:
            raise too_many_rows()
    others = [
        f"Sheet '{other.title}': only '{sheet.title}' is read" for other in sheets if other is not sheet
    ]
    return iter(rows), "", others


def _shown(cell: Any) -> str:
    """A percentage as the user sees it, and would type the next one."""
    if isinstance(cell.value, int | float) and (cell.number_format or "").endswith(("0%", "0 %")):
        return f"{100 * cell.value:.15g}%"
    return _cell_text(cell.value)


def _cell_text(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def _text_rows(data: bytes) -> tuple[Rows, str, list[str]]:
    encodings = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "latin_1"]
    text = str(charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=10).best() or "")
    if "\0" in text:
        raise ValueError("This file is not a table. Choose a CSV, TSV, text or .xlsx file.")
    lines = [line + "\n" for line in re.split(r"\r\n|\r|\n", text.rstrip("\x1a"), maxsplit=4 * MAX_ROWS)]
    content = [line for line in lines if line.strip(" \t\n,;") and not is_comment(line)]
    if len(lines) > 4 * MAX_ROWS or len(content) > MAX_ROWS + SPARE_ROWS:
        raise too_many_rows()
    delimiter = _delimiter(content[:: len(content) // 200 + 1])
    return _split(lines, delimiter), delimiter, []


def _split(lines: Iterable[str], delimiter: str) -> Rows:
    # A quotation mark in a comment must not open a field.
    lines = (line.replace('"', "") if is_comment(line) else line for line in lines)
    if delimiter == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error:
        raise ValueError(
            f"The file cannot be split into cells near line {reader.line_num}. Look for an unclosed quote."
        ) from None


def _delimiter(sample: list[str]) -> str:
    """Tabs, semicolons and bars are never part of a number, so they win wherever they split most lines.
    Commas and spaces compete on how many cells come out as numbers."""
    shares = {}
    for delimiter in ("\t", ";", "|", ",", SPACES):
        rows = [row for line in sample for row in _split([line[:20_000]], delimiter)]
        split = [row for row in rows if len(row) > 1]
        numbers = sum(sum(map(is_number, row[:50])) / len(row[:50]) for row in split)
        shares[delimiter] = numbers + 0.01 * len(split) * (delimiter == ",")
        if delimiter in "\t;|" and numbers and 2 * len(split) > len(rows):
            return delimiter
    return max((",", "\t", ";", "|", SPACES), key=lambda delimiter: shares[delimiter])
