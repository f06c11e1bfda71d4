"""The tables on a sheet, and their headers. A header is a line of words over a line of values."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby, islice, pairwise

from amsel.tables import files
from amsel.tables.cells import first_filled, is_missing, is_value
from amsel.tables.workbooks import MAX_LINES

Numbered = tuple[int, list[str]]  # a line of the file, counted from 1

MOST_TABLES = 100


@dataclass
class Block:
    """A table from the line `start` on: its `header`, which may be line 0 and empty, and its `first` row of values."""

    start: int
    title: list[str]
    header: Numbered
    first: Numbered
    rows: int = 0  # like the first, counted up to 3


def split(sheet: files.Sheet) -> list[files.Sheet]:
    """A sheet for each table. Lines keep their numbers."""
    try:
        found = find(filled(sheet), sheet.delimiter)
    except ValueError:  # it is too long, which matters only if it is chosen
        return [sheet]
    titles = [" ".join(filter(None, each.title[side]))[:40] for each in found for side in _sides(each)]
    if len(titles) < 2:
        return [sheet]
    if len(titles) > MOST_TABLES:
        raise ValueError(f"A sheet has over {MOST_TABLES} tables. Put their rows under one header.")
    titles = [each if each and titles.count(each) == 1 else f"Table {n}" for n, each in enumerate(titles, 1)]
    names, sheets = (f"{sheet.name}: {title}".removeprefix(": ") for title in titles), []
    rows, starts = sheet.rows(), [0, *(block.start - 1 for block in found[1:]), MAX_LINES]
    for block, (start, end) in zip(found, pairwise(starts), strict=True):
        own = list(islice(rows, end - start))
        if 0 < block.header[0] <= start:  # it shares the header of the table above
            own, start = [block.header[1], *own], start - 1
        for side in _sides(block):
            sheets.append(files.Sheet.of(next(names), sheet.delimiter, (row[side] for row in own), start))
    return sheets


def _sides(block: Block) -> Iterator[slice]:
    """Tables that stand side by side each begin with the same name, as in x, y, x, y."""
    first = first_filled(header := block.header[1])
    again = [i for i, (before, name) in enumerate(pairwise(["", *header])) if name == first != before][1:]
    return (slice(*ends) for ends in pairwise([0, *again, None]))


def filled(sheet: files.Sheet) -> Iterator[Numbered]:
    stripped = enumerate((list(map(str.strip, row)) for row in sheet.rows()), 1)
    return ((line, row) for line, row in stripped if any(row))


def find(lines: Iterable[Numbered], delimiter: str) -> list[Block]:
    """Among the lines that are not blank. An instrument's settings or notes are no table."""
    found, words, last = list[Block](), list[Numbered](), (0, list[str]())
    for (line, row), (_, following) in pairwise(chain(lines, [(0, [])])):
        may_head = line < files.SPARE_ROWS or (found and row[:1] == found[-1].header[1][:1])
        if is_comment(row) or not any(map(is_value, row)) or (may_head and _stands_over(row, following)):
            words.append((line, row))
            continue
        found = found or [Block(1, [], (0, []), (line, row))]
        at, old = _header(words, row, delimiter), found[-1]
        title = words[-1][1] if words and sum(map(bool, words[-1][1])) == 1 else []
        if at is not None and (not last[0] or _begins_anew(old, last, words, at, (line, row))):
            if not (old.header[0] or _places(row) <= _places(last[1])):
                found.pop()  # a preamble: a table without a header would have its values in the same places
            start, above = words[at - 1] if at else (words[at][0], [])
            header = _with_groups(names(words[at][1], delimiter), above)
            found.append(Block(start, above or title, (words[at][0], header), (line, row)))
        elif title and old.rows == 3 and is_value(row[0]) and row[0] == old.first[1][0] != last[1][0]:
            found.append(Block(words[-1][0], title, old.header, (line, row)))  # the rows start over
        found[-1].rows += found[-1].rows < 3 and _is_row_of(found[-1], row, delimiter)
        words, last = [], (line, row)
    is_wide = [delimiter != files.SPACES and len(_places(each.first[1])) > 1 for each in found]
    return [each for each, wide in zip(found, is_wide, strict=True) if wide or each.rows == 3] or found[-1:]


def _is_row_of(block: Block, row: list[str], delimiter: str) -> bool:
    """Spaces cut any sentence into cells, so there a row must be mostly values, and as long as its header."""
    is_regular = len(block.header[1]) in (0, len(row)) and 2 * len(_places(row)) >= len(row)
    return _places(row) >= _places(block.first[1]) and (is_regular or delimiter != files.SPACES)


def _stands_over(row: list[str], following: list[str]) -> bool:
    """Whether a line with values is a header, as "time, 0.1, 1, 10" is, or a title, such as a date."""
    is_title = sum(map(bool, row)) == 1 and bool(following) and not _places(following)
    return is_title or any(_is_word(a) and is_value(b) for a, b in zip(row[:50], following, strict=False))


def _header(words: list[Numbered], row: list[str], delimiter: str) -> int | None:
    """Which of the lines above a row of values names its columns. Of adjacent ones the first does: units follow."""
    ranks = {}
    for at, (line, raw) in enumerate(words):
        header, is_last = names(raw, delimiter), at == len(words) - 1
        named, is_setting = sum(map(bool, header)), is_comment(raw) or raw[0].endswith(":")
        if is_comment(raw):  # NumPy writes its header as the last comment
            fits = is_last and named == len(row) and not _places(header)
        elif delimiter == files.SPACES:
            fits = named > 1 and abs(named - len(row)) <= 1
        else:  # an index has no name, and a merged cell names several columns
            is_enough = 2 * named > sum(map(bool, row)) or (is_last and not is_setting)
            fits = (named > 1 and is_enough) or (len(header) == len(row) == 2 and not header[0])
        if fits:
            distinct = min(len(set(header) - {""}), max(len(row), 2))
            ranks[at] = not _places(header) & _places(row), distinct, not is_setting, line - at, -at
    return max(ranks, key=ranks.__getitem__, default=None)


def _begins_anew(old: Block, above: Numbered, words: list[Numbered], at: int, below: Numbered) -> bool:
    """Whether `words[at]` heads a new table. A row such as "S5, failed" does not, nor the header of a second page."""
    (line, header), row, places = words[at], below[1], _places(below[1])
    given = [header[i] for i in places if i < len(header) and _is_word(header[i])]
    is_full = all(i < len(header) and header[i] for i in places)
    like_old = header == old.header[1] or (is_full and first_filled(header) == first_filled(old.header[1]))
    names_all = len(given) == len(places) and (0 in places or len(set(given)) == len(given))
    after_gap = line - above[0] - at > below[0] - words[-1][0]  # some files have a blank line after each
    other_columns = not places <= _places(above[1]) | _places(old.first[1])
    is_plain = not _places(header) or (0 in places and not is_value(old.first[1][0]))
    if other_columns and (not old.header[0] or (old.rows < 3 and given and is_plain)):
        return True  # what came before was no table
    has_title = at > 0 and (like_old or len(places) > 1)
    starts_over = row[0] == old.first[1][0] and (like_old or 0 in places)
    return (like_old or names_all) and (after_gap or has_title or starts_over or other_columns)


def names(row: list[str], delimiter: str) -> list[str]:
    """Of a header, without the # of a comment, or the label of "Data: y x"."""
    is_labelled = delimiter == files.SPACES and row[0].endswith(":") and not row[-1].endswith(":")
    plain = row if row[0] == "#" and delimiter != files.SPACES else uncommented(row, delimiter)
    return [" ".join(name.split()) for name in plain[is_labelled:]]


def _with_groups(header: list[str], above: list[str]) -> list[str]:
    """Names that repeat under a line of groups, as Y1 under WT and under KO, become "WT Y1" and "KO Y1"."""
    runs = [name for name, _ in groupby(header) if name]
    if len(set(runs)) == len(runs) or header[0] in header[1:] or sum(map(bool, above[1:])) < 2:
        return header
    groups = [first_filled(above[i:0:-1]) for i in range(len(header))]  # the nearest to the left
    return [header[0] or above[0], *(f"{groups[i]} {name}".strip() for i, name in enumerate(header) if i)]


def uncommented(row: list[str], delimiter: str) -> list[str]:
    first = row[0].lstrip("# ") if files.has_comment_mark(row[0]) else row[0]
    return [first, *row[1:]] if first or delimiter != files.SPACES else row[1:] or row


def is_comment(row: list[str]) -> bool:
    """A line that starts with a name such as #1, and has values, may be data."""
    return files.has_comment_mark(row[0]) and not (re.fullmatch(r"#(\S+| \d+)", row[0]) and _places(row))


def _places(row: list[str]) -> set[int]:
    return {i for i, cell in enumerate(row[:50]) if is_value(cell)}


def _is_word(cell: str) -> bool:
    return not (is_missing(cell) or is_value(cell))
