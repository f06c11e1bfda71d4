"""A user's table in the form that a study file stores, and as a file again."""

import base64
import csv
import io
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_diabetes

from amsel._util.caching import cached
from amsel.tables import Table, cells, files

MAX_UNPACKED = 4 * files.MAX_BYTES  # JSON quotes every cell
_DAMAGED = "Its table is damaged. Use an unchanged copy."


class Cells:
    """Text of shape (rows, columns). It is stored as zlib, in base64, of a JSON list of columns."""

    def __init__(self, texts: NDArray, packed: bytes | None = None) -> None:
        self.texts, self._packed = texts, packed

    @property
    def packed(self) -> bytes:
        if self._packed is None:
            columns = b",".join(msgspec.json.encode(column.tolist()) for column in self.texts.T)
            self._packed = zlib.compress(b"[" + columns + b"]", 1)
        return self._packed

    def to_stored(self) -> bytes:
        return self.packed

    @classmethod
    def from_stored(cls, stored: str) -> "Cells":
        try:
            packed = base64.b64decode(stored)
            listed = msgspec.json.decode(
                zlib.decompressobj().decompress(packed, MAX_UNPACKED), type=list[msgspec.Raw]
            )
            columns = [np.array(msgspec.json.decode(raw, type=list[str]), dtype="T") for raw in listed]
            return cls(np.stack(columns, axis=1), packed)
        except (zlib.error, msgspec.DecodeError, ValueError):
            raise ValueError(_DAMAGED) from None

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, Cells) and np.array_equal(self.texts, other.texts))

    def __hash__(self) -> int:
        return hash(self.texts.shape)


@dataclass(frozen=True)
class Source:
    """The cells are stored as they were read, so a later release cannot split the file another way."""

    name: str
    header: tuple[str, ...]
    packed: Cells
    missing: tuple[str, ...] = ()
    decimal: str | None = None
    notes: tuple[str, ...] = ()
    short_row: int | None = None

    def __post_init__(self) -> None:
        rows, columns = self.packed.texts.shape
        if not (0 < rows <= files.MAX_ROWS and columns == len(self.header) <= files.MAX_COLUMNS):
            raise ValueError(_DAMAGED)

    @classmethod
    def of(cls, table: Table, name: str) -> "Source":
        rest = table.missing, table.decimal, table.notes, table.short_row
        return cls(name, tuple(table.header), Cells(table.cells), *rest)

    @cached
    def table(self) -> Table:
        return Table(
            list(self.header), self.packed.texts, self.missing, self.decimal, self.notes, self.short_row
        )

    def reread(self, **options: Any) -> "Source":
        """With another `missing` or `decimal`."""
        return replace(self, **options)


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
