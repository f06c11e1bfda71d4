"""The tables on one sheet. Each begins with a header: a line of words over a line of values."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise, repeat

from amsel.tables import files
from amsel.tables.cells import is_missing, is_value

Numbered = tuple[int, list[str]]  # a line of the file, counted from 1

MOST_TABLES = 100


@dataclass
class Block:
    """A table has the lines from `start` on. Its `header` is at `line`, or empty, and `first` is the row below."""

    start: int
    line: int
    title: list[str]
    header: list[str]
    first: list[str]
    rows: int = 0


def split(sheet: files.Sheet) -> list[files.Sheet]:
    """A sheet for each table. Lines keep their numbers."""
    found = find(((line, row) for line, row in enumerate(sheet.rows(), 1) if any(row)), sheet.delimiter)
    titles = [" ".join(filter(None, b.title[side]))[:40] for b in found for side in _sides(b.header)]
    if len(titles) < 2:
        return [sheet]
    if len(titles) > MOST_TABLES:
        raise ValueError(f"The sheet has over {MOST_TABLES} tables. Put their rows under one header.")
    if len(set(titles) - {""}) < len(titles):
        titles = [f"Table {number}" for number in range(1, len(titles) + 1)]
    names, sheets = (f"{sheet.name}: {title}".removeprefix(": ") for title in titles), []
    rows, starts = list(sheet.rows()), [0, *(block.start - 1 for block in found[1:]), None]
    for block, (start, end) in zip(found, pairwise(starts), strict=True):
        for side in _sides(block.header):
            own = chain(repeat([], start or 0), (row[side] for row in rows[start:end]))
            sheets.append(files.Sheet.of(next(names), sheet.delimiter, own))
    return sheets


def _sides(header: list[str]) -> Iterator[slice]:
    """Tables that stand side by side each begin with the same name, as in x, y, x, y."""
    first = next(filter(None, header), None)
    again = [i for i, (before, name) in enumerate(pairwise(["", *header])) if name == first != before][1:]
    return (slice(*ends) for ends in pairwise([0, *again, None]))


def find(filled: Iterable[Numbered], delimiter: str) -> list[Block]:
    """From the lines that are not blank. An instrument's settings or notes above the first table are no table."""
    found: list[Block] = []
    words: list[Numbered] = []
    last: Numbered = (0, [])
    stripped = ((line, [cell.strip() for cell in row[: files.MAX_COLUMNS]]) for line, row in filled)
    for (line, row), (_, following) in pairwise(chain(stripped, [(0, [""])])):
        # A header may hold numbers too, as in "time, 0.1, 1, 10".
        if not any(map(is_value, row)) or (row[0] and not is_value(row[0]) and is_value(following[0])):
            words.append((line, row))
            continue
        if not found:
            found.append(Block(1, 0, [], [], row))
        if block := _begun(words, (line, row), last, found[-1], delimiter == files.SPACES):
            if not found[-1].header and not _places(row) <= _places(last[1]):
                found.pop()
            found.append(block)
        found[-1].rows += 1
        words, last = [], (line, row)
    return [block for block in found if block.rows > 2 or len(_places(block.first)) > 1]


def _begun(words: list[Numbered], below: Numbered, above: Numbered, old: Block, spaced: bool) -> Block | None:
    """The table that begins among the lines of `words`, which stand between two rows of values."""
    row, places = below[1], _places(below[1])
    counts = [sum(map(bool, cells)) for _, cells in words]
    if spaced:  # any sentence has several cells
        fits = [
            len(cells) - cells[0].endswith((":", "#")) == len(row) <= 2 * len(places) for _, cells in words
        ]
        counts = [len(row) * fit for fit in fits]
    if max(counts, default=0) < 2:
        return None
    at = counts.index(max(counts))
    line, header = words[at]
    after_gap = line - above[0] - at > below[0] - words[-1][0]  # some files have a blank line after each
    if above[1]:
        # Else a row such as "S5, failed" would end its table, and so would the header of a second page.
        names = [
            header[i]
            for i in places
            if i < len(header) and not (is_missing(header[i]) or is_value(header[i]))
        ]
        like_old = next(filter(None, header)) == next(filter(None, old.header), None)
        is_header = like_old or (len(names) == len(places) and (0 in places or len(set(names)) == len(names)))
        has_title = at > 0 and (like_old or len(places) > 1)
        starts_over = row[0] == old.first[0] and (like_old or 0 in places)
        other_columns = len(places) > 1 and not places <= _places(above[1]) | _places(old.first)
        if not (is_header and (after_gap or has_title or starts_over or other_columns)):
            return None
    title_line, title = words[at - 1] if at else (line, [])
    return Block(title_line, line, title, header, row)


def _places(row: list[str]) -> set[int]:
    return {i for i, cell in enumerate(row) if is_value(cell)}
