"""The visible sheets of a workbook, as rows of text. This is a script, so that its time and memory can be capped.

xlrd reads .xls, and calamine .xlsx and .ods. Calamine knows no percentages, and fills the whole rectangle around a
sheet's cells. So the XML is edited first: percentages become text, far columns go, and far rows are drawn in.
"""

import io
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice, pairwise
from xml.etree import ElementTree
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
import xlrd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

MAX_LINES = 400_000  # blank ones too
UNCOMPUTED = "#NOT COMPUTED"
_GAP = 1000  # a longer run of blank rows is shortened to this

_LITERAL = r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^]]*\]'  # text, padding or a colour in a number format
_ROOT = '<Relationships><Relationship Type="/relationships/officeDocument" Target="xl/workbook.xml"/></Relationships>'
_EMPTY_ROW = rb'<row r="[^<>]*+(?:(?<=/)>|>(?:<c [^<>]*/>)*+</row>)'
_EMPTY_ROWS = _EMPTY_ROW + b"(?:%b)*+" % _EMPTY_ROW  # a pattern that starts with plain text is found faster
_FAR_CELLS = rb'(?s)<c r="[A-Z]{3}.*?(?=</row>)'  # from column AAA on
_STYLED = rb'<c( (?![^<>]*t="[^n])[^<>]*?\bs="(%b)"[^<>]*+)(?<!/)>\s*(?:<f\b[^<]*(?:</f>\s*)?)?<v>([^<]+)'
_BARE_FORMULA = rb'<c (r="\w+")(?![^<>]*t="str")[^<>]*+><f\b[^<]*+(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
_ODS_PERCENT = rb'<table:table-cell(?=[^<>]*type="percentage")(?=[^<>]*office:value="([^"]*)")'
_ODS_FAR = rb'(?s)(-cell [^<>]*columns-repeated="(?:[5-9]|\d\d+)\d\d"[^<>]*/>).*?(?=</table:table-row>)'
_ODS_GAP = rb'rows-repeated="\d{4,}"(?=[^<>]*>(?:\s*<table:table-cell(?![^<>]*value)[^<>]*/>)*+\s*</)'


def _styled(value: float, style: str) -> str:
    """A percentage or a time as the user sees it, and would type the next one. Empty for other number formats."""
    codes = re.sub(_LITERAL, "", style.lower())
    if "%" in codes:
        return f"{100 * value:.15g}%"
    if not re.fullmatch("[^dy]*[hs][^dy]*", codes) or abs(value) > 10_000:  # so many days are a date
        return ""
    minutes, seconds = divmod(round(abs(value) * 86_400, 3), 60)
    return f"{'-' * (value < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")


def _xlsx_styles(xml: bytes) -> dict[bytes, str]:
    """The number format of each cell style that shows a percentage or a time."""
    root, codes = ElementTree.XML(xml), dict(xlrd.formatting.std_format_strings)
    codes |= {int(each.attrib["numFmtId"]): each.get("formatCode") for each in root.iterfind("{*}numFmts/*")}
    styles = [codes.get(int(each.get("numFmtId", 0)), "") for each in root.iterfind("{*}cellXfs/*")]
    return {b"%d" % number: style for number, style in enumerate(styles) if _styled(1, style)}


def _edited_xlsx(xml: bytes, styles: dict[bytes, str]) -> bytes:
    def as_text(cell: re.Match[bytes]) -> bytes:
        text = _styled(float(cell[3]), styles[cell[2]]).encode()
        return b'<c t="str"%b><v>%b' % (cell[1].replace(b' t="n"', b""), text) if text else cell[0]

    if prefix := re.search(rb"<(\w+:)worksheet", xml[:1000]):
        xml = xml.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</")
    xml = re.sub(_FAR_CELLS, b"", re.sub(_EMPTY_ROWS, b"", xml))
    xml = re.sub(_BARE_FORMULA, rb'<c \1 t="str"><v>%b</v></c>' % UNCOMPUTED.encode(), xml)
    xml = re.sub(_STYLED % b"|".join(styles), as_text, xml) if styles else xml
    rows = sorted(map(int, re.findall(rb'<row r="(\d+)', xml)))
    lines = accumulate(min(below - above, _GAP + 1) for above, below in pairwise([0, *rows]))
    moved = {b"%d" % row: b"%d" % line for row, line in zip(rows, lines, strict=True) if row != line}
    start = xml.index(b'<row r="%b"' % next(iter(moved))) if moved else len(xml)
    below = re.sub(rb'( r="[A-Z]*)(\d+)', lambda at: at[1] + moved.get(at[2], at[2]), xml[start:])
    return xml[:start] + below


def _edited_ods(xml: bytes) -> bytes:
    xml = re.sub(_ODS_FAR, rb"\1", xml)  # a row ends after 500 or more cells that are alike
    xml = re.sub(_ODS_GAP, b'rows-repeated="%d"' % _GAP, xml)
    text = b'<table:table-cell office:string-value="%b"'
    return re.sub(_ODS_PERCENT, lambda cell: text % _styled(float(cell[1]), "%").encode(), xml)


def _zipped_sheets(archive: ZipFile) -> Iterator[tuple[str, Iterable[Iterable[object]]]]:
    names, edited = set(archive.namelist()), io.BytesIO()
    styles = _xlsx_styles(archive.read("xl/styles.xml")) if "xl/styles.xml" in names else {}
    with ZipFile(edited, "w", ZIP_DEFLATED, compresslevel=1) as copy:
        for name in names - {"_rels/.rels"}:
            xml = _edited_ods(archive.read(name)) if name == "content.xml" else archive.read(name)
            copy.writestr(name, _edited_xlsx(xml, styles) if name.startswith("xl/worksheets/") else xml)
        copy.writestr("_rels/.rels", _ROOT)  # calamine needs it, and some programs leave it out
    book = CalamineWorkbook.from_filelike(io.BytesIO(edited.getvalue()))
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            margin = [""] * (sheet.start[1] if sheet.start else 0)
            rows: Iterable[list] = islice(sheet.iter_rows(preserve_errors=True), MAX_LINES + 1)
            yield about.name, (chain(margin, row) for row in rows)


def _xls_sheets(data: bytes) -> Iterator[tuple[str, Iterable[Iterable[object]]]]:
    def value(cell: xlrd.sheet.Cell) -> object:
        style = styles.get(cell.xf_index)
        if style and isinstance(cell.value, float) and (text := _styled(cell.value, style)):
            return text
        if cell.ctype == xlrd.XL_CELL_DATE and abs(cell.value) < 2_958_466:  # the year 10000
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    lenient = {"ignore_workbook_corruption": True, "logfile": sys.stderr}  # instruments write untidy files
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, **lenient)
    formats = (book.format_map[style.format_key].format_str or "" for style in book.xf_list)
    styles = {number: style for number, style in enumerate(formats) if _styled(1, style)}
    return ((each.name, (map(value, row) for row in each)) for each in book if not each.visibility)


def _shown(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(getattr(cell, "value", cell)).removesuffix(" 00:00:00")  # an error has a value


def _line(row: Iterable[object]) -> bytes:
    cells = [cell if isinstance(cell, str) else _shown(cell) for cell in row]
    if not any(cells[400:500]):  # a table ends by column 500, so what follows such a gap is astray
        del cells[400:]
    while cells and not cells[-1]:
        cells.pop()
    return msgspec.json.encode(cells) + b"\n"


if __name__ == "__main__":
    data = sys.stdin.buffer.read()
    sheets = _zipped_sheets(ZipFile(io.BytesIO(data))) if data.startswith(b"PK") else _xls_sheets(data)
    packed = {name: zlib.compress(b"".join(map(_line, rows)), 1) for name, rows in sheets}
    sys.stdout.buffer.write(msgspec.msgpack.encode(packed))
