"""A user's table in the form that a study file stores, and as a file again."""

import csv
import io
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import msgspec
import numpy as np
from sklearn.datasets import load_diabetes

from amsel.caching import cached
from amsel.tables import Table, cells, files

MAX_UNPACKED = 4 * files.MAX_BYTES  # JSON quotes every cell


@dataclass(frozen=True)
class Source:
    """The cells are stored as they were read, so a later release cannot split the file another way."""

    name: str
    header: tuple[str, ...]
    packed: bytes  # zlib, of a JSON list of columns of text
    missing: tuple[str, ...] = ()
    decimal: str | None = None
    notes: tuple[str, ...] = ()
    short_row: int | None = None

    @classmethod
    def of(cls, table: Table, name: str) -> "Source":
        text = b"[" + b",".join(msgspec.json.encode(column.tolist()) for column in table.cells.T) + b"]"
        rest = table.missing, table.decimal, table.notes, table.short_row
        source = cls(name, tuple(table.header), zlib.compress(text, 1), *rest)
        vars(source)["table"] = table
        return source

    @cached
    def table(self) -> Table:
        try:
            text = zlib.decompressobj().decompress(self.packed, MAX_UNPACKED)
            listed = msgspec.json.decode(text, type=list[msgspec.Raw])
            columns = [np.array(msgspec.json.decode(raw, type=list[str]), dtype="T") for raw in listed]
            texts = np.stack(columns, axis=1)
        except (zlib.error, msgspec.DecodeError, ValueError):
            texts = np.empty((0, 0))
        if not (0 < len(texts) <= files.MAX_ROWS and texts.shape[1] == len(self.header) <= files.MAX_COLUMNS):
            raise ValueError("Its table is damaged. Use an unchanged copy.")
        return Table(list(self.header), texts, self.missing, self.decimal, self.notes, self.short_row)

    def reread(self, **options: Any) -> "Source":
        """With another `missing` or `decimal`."""
        source = replace(self, **options)
        vars(source)["table"] = replace(self.table, **options)
        return source


@cache
def example() -> Source:
    data, columns = load_diabetes(scaled=False), {"age": 0, "bmi": 2, "blood pressure": 3, "triglycerides": 8}
    values = np.c_[data.data[:, list(columns.values())], data.target]
    return Source.of(Table([*columns, "progression"], np.char.mod("%g", values).astype("T")), "diabetes")


def to_csv(table: Table, changes: Mapping[str, Mapping[int, str]]) -> bytes:
    """The table with new cells, given by column name and row index. No cell can run as a formula."""
    rows, comma = table.cells.tolist(), table.mark == ","
    for name, new in changes.items():
        index = table.names.index(name)
        for row, text in new.items():
            rows[row][index] = text
    header: list[Sequence[str]] = [table.header] if any(table.header) else []
    out = io.StringIO()
    csv.writer(out, delimiter=";" if comma else ",").writerows([*map(_inert, row)] for row in header + rows)
    return out.getvalue().encode("utf-8-sig")


def _inert(text: str) -> str:
    formula = (
        len(text) > 1 and text[0] in "=+-@\t\r" and not (cells.is_number(text) or cells.is_missing(text))
    )
    return "'" + text if formula else text
