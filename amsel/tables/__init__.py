"""Tables as people save them: bytes → rows of text (files) → header and body (layout) → values (cells)."""

from amsel.tables.table import Column, Table, read_table

__all__ = ["Column", "Table", "read_table"]
