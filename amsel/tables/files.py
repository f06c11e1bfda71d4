"""The bytes of a text file, a workbook or a zip, as rows of text."""

import csv
import io
import re
import traceback
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import msgspec
from bs4 import UnicodeDammit

from amsel._util.remedies import remedy
from amsel.tables import packing, workbooks
from amsel.tables.cells import is_number, is_value
from amsel.tables.packing import DAMAGED

MAX_BYTES = 100_000_000  # of a file, and of a workbook or zip once unpacked
MAX_ROWS = 100_000
MAX_COLUMNS = 500
SPARE_ROWS = 1000  # titles, comments and notes
MAX_UNPACKED = 4 * MAX_BYTES  # JSON quotes every cell
MAX_LINE = 1_000_000  # characters
SPACES = " "

Rows = Iterator[list[str]]

_LINE = re.compile(rb"([^\n]*+)\n")
_COMMENT = re.compile(r"\s*#(?!N/A|DIV/0|VALUE|REF|NAME|NUM|NULL)")


@dataclass(frozen=True)
class Sheet:
    """Every line of a sheet, or of a text file, split into cells."""

    name: str  # "" for text
    delimiter: str  # "" for a workbook
    packed: bytes  # zlib of one JSON list for each line

    def __post_init__(self) -> None:
        if len(self.name) > MAX_LINE or self.delimiter not in ("", ",", "\t", ";", "|", SPACES):
            raise ValueError(DAMAGED)

    @classmethod
    def of(cls, name: str, delimiter: str, rows: Iterable[list[str]]) -> "Sheet":
        packer, parts, size = zlib.compressobj(1), [], 0
        for number, row in enumerate(rows, 1):
            if number > workbooks.MAX_LINES:
                raise too_many_rows()
            if any(row[10 * MAX_COLUMNS :]):  # a comment may have more words than a table has columns
                raise too_many_columns()
            line = msgspec.json.encode(row[: 10 * MAX_COLUMNS] if any(row) else []) + b"\n"
            if (size := size + len(line)) > MAX_UNPACKED:
                raise ValueError("The table holds too much text. Keep fewer rows or columns.")
            parts.append(packer.compress(line))
        return cls(name, delimiter, b"".join(parts) + packer.flush())

    def rows(self) -> Rows:
        try:
            for line in packing.pieces(self.packed, _LINE, 8 * MAX_LINE, workbooks.MAX_LINES, MAX_UNPACKED):
                yield msgspec.json.decode(line, type=list[str])
        except msgspec.DecodeError:
            raise ValueError(DAMAGED) from None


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


def too_many_columns() -> ValueError:
    return ValueError(f"The table has more than {MAX_COLUMNS} columns. Keep those that you need.")


def sheets_of(data: bytes) -> tuple[Sheet, ...]:
    if len(data) > MAX_BYTES:
        raise ValueError("The file is larger than 100 MB. Keep fewer rows or columns.")
    if not data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return (_text_sheet(data),)
    try:
        return _archive_sheets(data) if data.startswith(b"PK") else _sheets(workbooks.other_sheets(data))
    except Exception as error:  # the zip, deflate and XML layers each have errors of their own
        if type(error) is ValueError and _is_ours(error):
            raise
        raise ValueError("The workbook or zip is damaged. Save it again, as .xlsx or CSV.") from None


def _is_ours(error: Exception) -> bool:
    """Libraries raise ValueError too, in words that are no help to a user."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return frame.f_globals.get("__package__") == __package__


def choose(sheets: Sequence[Sheet], name: str | None, line: int | None = None) -> Sheet:
    """Of the sheets of that name that have the `line`, the first with a good share of the numbers: a cover sheet has
    few. A table on a sheet is named as "Sheet1: Absorbance", and either part will do."""
    named = [s for s in sheets if s.name == name] or [
        s for s in sheets if name in (None, *s.name.split(": ", 1))
    ]
    if not named and not sheets[0].name:
        raise ValueError(
            f"This file is text with one table. {remedy('Leave out --sheet.', 'Upload it again.')}"
        )
    if not named:
        raise ValueError(f"No sheet is named '{name}'. Choose one of: {', '.join(s.name for s in sheets)}.")
    named = [s for s in named if line and any(islice(s.rows(), line - 1, line))] or named
    counts = [sum(map(is_number, chain(*islice(filter(None, s.rows()), 200)))) for s in named]
    return next(sheet for sheet, count in zip(named, counts, strict=True) if 2 * count >= max(counts))


def _sheets(book: dict[str, Iterable[list[str]]]) -> tuple[Sheet, ...]:
    if not book:
        raise ValueError("The workbook has no visible sheet. Unhide the one with the table.")
    return tuple(Sheet.of(name, "", rows) for name, rows in book.items())


def _archive_sheets(data: bytes) -> tuple[Sheet, ...]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise ValueError("The workbook or zip unpacks to more than 100 MB. Save the table alone, as CSV.")
    names = [name for name in archive.namelist() if not name.startswith("__MACOSX") and name[-1] != "/"]
    if "xl/workbook.xml" in names:
        return _sheets(workbooks.xlsx_sheets(archive))
    if "content.xml" in names:
        return _sheets(workbooks.other_sheets(data))
    tables = names if len(names) == 1 else [name for name in names if name.lower().endswith((".csv", ".tsv"))]
    if len(tables) != 1:
        raise ValueError("This is neither a workbook nor a zip of one table. Save it as .xlsx or CSV.")
    return (_text_sheet(archive.read(tables[0])),)


def _text_sheet(data: bytes) -> Sheet:
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise ValueError("This file is not a table. Choose a CSV, TSV or text file, or a workbook.")
    lines = [
        line + "\n" for line in re.split(r"\r\n|\r|\n", text.rstrip("\x1a"), maxsplit=workbooks.MAX_LINES)
    ]
    if len(lines) > workbooks.MAX_LINES:
        raise too_many_rows()
    if max(map(len, lines), default=0) > MAX_LINE:
        raise ValueError("A line has more than a million characters. Put each row on a line of its own.")
    filled = [line for line in lines if line.strip(" \t\n,;")]
    plain = [line for line in filled if not is_comment(line)]
    content = plain if len(plain) > 2 else filled[-5:]  # every row may start with a name such as #1
    if len(content) > MAX_ROWS + SPARE_ROWS:
        raise too_many_rows()
    delimiter = _delimiter(content[:: len(content) // 200 + 1])
    return Sheet.of("", delimiter, _split(lines, delimiter))


def _split(lines: Iterable[str], delimiter: str) -> Rows:
    # A quotation mark in a comment must not open a field.
    lines = (line.replace('"', "") if is_comment(line) and line.count('"') % 2 else line for line in lines)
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
    Commas and spaces compete on how many cells come out as numbers or dates."""
    shares = {}
    for delimiter in ("\t", ";", "|", ",", SPACES):
        rows = [row for line in sample for row in _split([line[:20_000]], delimiter)]
        split = [row for row in rows if len(row) > 1]
        numbers = sum(sum(map(is_value, row[:50])) / len(row[:50]) for row in split)
        shares[delimiter] = numbers + 0.01 * len(split) * (delimiter == ",")
        if delimiter in "\t;|" and numbers and 2 * len(split) > len(rows):
            return delimiter
    return max((",", "\t", ";", "|", SPACES), key=lambda delimiter: shares[delimiter])
