"""The bytes of a text file, a workbook or a zip, as rows of text."""

import csv
import io
import re
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from subprocess import PIPE

import msgspec
import psutil
from bs4 import UnicodeDammit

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
_DELIMITERS = (",", "\t", ";", "|", SPACES)  # of two that do equally well, the earlier is taken

_MEMORY, _SECONDS = 300_000_000, 3  # of the process that reads a workbook; the seconds are the processor's
_TOO_LARGE = "The workbook is too large, or has cells very far apart. Save the table alone, as CSV."
_UNREADABLE = "The workbook or zip is damaged, protected or too large. Save it again, as .xlsx or CSV."
_LINE = re.compile(rb"([^\n]*+)\n")
_ROW = msgspec.json.Decoder(list[str])
_COMMENT = re.compile(r"\s*#(?!N/A|DIV/0|VALUE|REF|NAME|NUM|NULL)")


@dataclass(frozen=True)
class Sheet:
    """Every line of a sheet, or of a text file, split into cells."""

    name: str  # "" for text
    delimiter: str  # "" for a workbook
    packed: bytes  # zlib of one JSON list for each line

    def __post_init__(self) -> None:
        if len(self.name) > MAX_LINE or self.delimiter not in ("", *_DELIMITERS):
            raise ValueError(DAMAGED)

    @classmethod
    def of(cls, name: str, delimiter: str, rows: Iterable[list[str]], blank: int = 0) -> "Sheet":
        """Below so many `blank` lines."""
        lines = chain(
            [b"[]\n" * blank], (msgspec.json.encode(row if any(row) else []) + b"\n" for row in rows)
        )
        packer = zlib.compressobj(1)
        return cls(name, delimiter, b"".join(map(packer.compress, lines)) + packer.flush())

    def rows(self) -> Iterator[list[str]]:
        """A workbook's sheet that is too long is refused only here, so that the others can be read."""
        lines = packing.pieces(self.packed, _LINE, 8 * MAX_LINE, workbooks.MAX_LINES + 1, MAX_UNPACKED)
        try:
            yield from map(_ROW.decode, islice(lines, workbooks.MAX_LINES))
        except msgspec.DecodeError:
            raise ValueError(DAMAGED) from None
        if next(lines, None):
            raise too_many_rows()


def read_bytes(path: str | Path) -> bytes:
    """A file's content, or enough of it to show that it is too large."""
    try:
        with open(path, "rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}. Check the file's name.") from None


def has_comment_mark(text: str) -> bool:
    return bool(_COMMENT.match(text))


def too_many_rows() -> ValueError:
    return ValueError(f"The table has more than {MAX_ROWS:,} rows. Keep a sample of them.")


def too_many_columns() -> ValueError:
    return ValueError(f"The table has more than {MAX_COLUMNS} columns. Keep those that you need.")


def sheets_of(data: bytes) -> tuple[Sheet, ...]:
    if len(data) > MAX_BYTES:
        raise ValueError("The file is larger than 100 MB. Keep fewer rows or columns.")
    if data.startswith(b"PK\x03\x04"):
        return _archive_sheets(data)
    return _workbook_sheets(data) if data.startswith(b"\xd0\xcf\x11\xe0") else (_text_sheet(data),)


def choose(sheets: Sequence[Sheet], name: str | None, line: int | None = None) -> Sheet:
    """Of the sheets of that name that have the `line`, the first with a good share of the numbers: a cover sheet has
    few. A table on a sheet is named as "Sheet1: Absorbance", and either part will do."""
    named = [each for each in sheets if each.name == name]
    named = named or [each for each in sheets if name in (None, *each.name.split(": ", 1))]
    if not named:
        listed = ", ".join(each.name for each in sheets)
        way = f"Choose one of: {listed}." if listed else "This file is text with one table, so name none."
        raise ValueError(f"No sheet is named '{name}'. {way}")
    if len(named) == 1:
        return named[0]
    named = [each for each in named if line and any(islice(each.rows(), line - 1, line))] or named
    tops = (chain.from_iterable(islice(filter(None, each.rows()), 200)) for each in named)
    counts = [sum(map(is_number, islice(top, 100_000 // len(named)))) for top in tops]
    return next(sheet for sheet, count in zip(named, counts, strict=True) if 2 * count >= max(counts))


def _workbook_sheets(data: bytes) -> tuple[Sheet, ...]:
    command = [sys.executable, "-P", workbooks.__file__]
    with psutil.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as child, ThreadPoolExecutor() as pool:
        reading = pool.submit(child.communicate, data)
        while not wait([reading], 0.01).done:
            with suppress(psutil.Error):  # it has just ended
                for each in (child, *child.children()):  # on Windows, the child may only be a launcher
                    if each.memory_info().rss > _MEMORY or sum(each.cpu_times()[:2]) > _SECONDS:
                        each.kill()
    if child.returncode:  # 1 after an exception
        raise ValueError(_UNREADABLE if child.returncode == 1 else _TOO_LARGE)
    if not (book := msgspec.msgpack.decode(reading.result()[0])):
        raise ValueError("The workbook has no visible sheet. Unhide the one with the table.")
    return tuple(Sheet(name, "", packed) for name, packed in book.items())


def _archive_sheets(data: bytes) -> tuple[Sheet, ...]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        size = sum(member.file_size for member in archive.infolist())
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX") and name[-1] != "/"]
        tables = [name for name in names if len(names) == 1 or name.lower().endswith((".csv", ".tsv"))]
        text = archive.open(tables[0]).read(size) if len(tables) == 1 and size <= MAX_BYTES else None
    except Exception:  # the zip layer and each kind of compression have errors of their own
        raise ValueError(_UNREADABLE) from None
    if size > MAX_BYTES:
        raise ValueError("The workbook or zip unpacks to more than 100 MB. Save the table alone, as CSV.")
    if "xl/workbook.xml" in names or "content.xml" in names:
        return _workbook_sheets(data)
    if text is None:
        raise ValueError("This is neither a workbook nor a zip of one table. Save it as .xlsx or CSV.")
    return (_text_sheet(text),)


def _text_sheet(data: bytes) -> Sheet:
    encoding = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).original_encoding
    file = io.TextIOWrapper(io.BytesIO(data.rstrip(b"\x1a")), encoding, errors="replace")
    lines = [line.removeprefix("\ufeff") for line in islice(file, workbooks.MAX_LINES + 1)]
    if any("\0" in line for line in lines):
        raise ValueError("This file is not a table. Choose a CSV, TSV or text file, or a workbook.")
    if any(len(line) > MAX_LINE for line in lines):
        raise ValueError("A line has more than a million characters. Put each row on a line of its own.")
    filled = [line for line in lines if line.strip(" \t\n,;")]
    plain = [line for line in filled if not has_comment_mark(line)]
    content = plain if len(plain) > 2 else filled[-5:]  # every row may start with a name such as #1
    if len(lines) > workbooks.MAX_LINES or len(content) > MAX_ROWS + SPARE_ROWS:
        raise too_many_rows()
    delimiter = _delimiter(sample := content[:: len(content) // 200 + 1])
    if 2 * sum(len(row) > MAX_COLUMNS for row in _split(sample, delimiter)) > len(sample):
        raise too_many_columns()
    return Sheet.of("", delimiter, _split(lines, delimiter))


def _split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    # A quotation mark in a comment must not open a field.
    lines = (
        line.replace('"', "") if has_comment_mark(line) and line.count('"') % 2 else line for line in lines
    )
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
    for delimiter in _DELIMITERS:
        rows = [row for line in sample for row in _split([line[:20_000]], delimiter)]
        split = [row for row in rows if len(row) > 1]
        numbers = sum(sum(map(is_value, row[:50])) / len(row[:50]) for row in split)
        shares[delimiter] = numbers + 0.01 * len(split) * (delimiter == ",")
        if delimiter in "\t;|" and numbers and 2 * len(split) > len(rows):
            return delimiter
    return max(_DELIMITERS, key=lambda delimiter: shares[delimiter])
