"""The bytes of workbooks. A sheet is a list of rows, or a dict of cells by (row, column), both counted from 0."""

import io
import zipfile
from itertools import groupby
from typing import NamedTuple
from xml.sax.saxutils import escape

import openpyxl
import xlwt


class Styled(NamedTuple):
    """A value with a number format."""

    value: object
    style: str


def _cells(sheet):
    if not isinstance(sheet, dict):
        sheet = {(row, column): cell for row, cells in enumerate(sheet) for column, cell in enumerate(cells)}
    for (row, column), cell in sorted(sheet.items()):
        if cell is not None:
            yield row, column, *(cell if isinstance(cell, Styled) else (cell, "General"))


def _saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def members(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name).decode() for name in archive.namelist()}


def xlsx(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, sheet in enumerate(sheets, 1):
        page = book.create_sheet(f"Sheet{number}")
        for row, column, value, style in _cells(sheet):
            cell = page.cell(row + 1, column + 1, value)
            cell.number_format = style
            if isinstance(value, str):
                cell.data_type = "s"  # even if it starts with =
    return _saved(book)


def xls(*sheets):
    book, styles = xlwt.Workbook(), {}
    for number, sheet in enumerate(sheets, 1):
        page = book.add_sheet(f"Sheet{number}")
        for row, column, value, style in _cells(sheet):
            if style not in styles:
                styles[style] = xlwt.easyxf(num_format_str=style)
            page.write(row, column, value, styles[style])
    return _saved(book)


def ods(*sheets):
    """OpenDocument gives a percentage a type of its own, which a number gets here if its format ends in 0%."""
    return ods_of(*("".join(_ods_rows(sheet)) for sheet in sheets))


def ods_of(*sheets):
    """From the XML of each sheet's rows."""
    urn, kind = "urn:oasis:names:tc:opendocument:xmlns", "application/vnd.oasis.opendocument.spreadsheet"
    spaces = " ".join(f'xmlns:{name}="{urn}:{name}:1.0"' for name in ("office", "table", "text"))
    tables = "".join(
        f'<table:table table:name="Sheet{number}">{rows}</table:table>'
        for number, rows in enumerate(sheets, 1)
    )
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    content = f"<office:document-content {spaces}>{body}</office:document-content>"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def _ods_rows(sheet):
    next_row = 0
    for row, cells in groupby(_cells(sheet), lambda cell: cell[0]):
        if gap := row - next_row:
            yield f'<table:table-row table:number-rows-repeated="{gap}"><table:table-cell/></table:table-row>'
        yield "<table:table-row>"
        next_row, next_column = row + 1, 0
        for _, column, value, style in cells:
            if gap := column - next_column:
                yield f'<table:table-cell table:number-columns-repeated="{gap}"/>'
            yield _ods_cell(value, style)
            next_column = column + 1
        yield "</table:table-row>"


def _ods_cell(value, style):
    if value == "":
        return '<table:table-cell table:style-name="filled"/>'
    if isinstance(value, str):
        return f'<table:table-cell office:value-type="string"><text:p>{escape(value)}</text:p></table:table-cell>'
    kind = "percentage" if style.endswith("0%") else "float"
    return f'<table:table-cell office:value-type="{kind}" office:value="{value}"/>'
