"""Tables as people save them: bytes → rows of text (files) → tables (blocks) → header and body (layout) → values."""

from amsel.tables.source import read_table
from amsel.tables.table import Column, Table

__all__ = ["Column", "Table", "read_table"]
