"""The visible sheets of a workbook, as rows of text.

Calamine reads .xls and .ods. It lays a sheet out in full and aborts where memory does not suffice, so this
file also runs as a script, in a process of its own. It knows no number formats, so openpyxl reads .xlsx.
"""

import contextlib
import io
import json
import re
import subprocess
import sys
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from typing import Any

MAX_LINES = 400_000  # blank ones too
UNCOMPUTED = "#NOT COMPUTED"
_MEMORY, _SECONDS = 450_000_000, 30
_TOO_LARGE = "The workbook is damaged, protected, or has cells very far apart. Save the table alone, as CSV."

_EMPTY_CELLS = re.compile(rb'(?:<c r="[^<>]*/>)++(?=<c r=|</row>)')
_EMPTY_ROWS = re.compile(rb'(?:<row r="[^<>]*+(?:(?<=/)>|>(?:<c [^<>]*/>)*+</row>))++')
_BARE_FORMULA = re.compile(
    rb'<c (r="\w+")(?![^<>]*t="str")[^<>]*><f\b[^<>]*+(?:(?<=/)>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def xlsx_sheets(archive: zipfile.ZipFile) -> dict[str, Iterable[list[str]]]:
    import openpyxl

    # Formatting alone can fill a million rows, and openpyxl shows a formula with no value as an empty cell.
    lean = io.BytesIO()
    with zipfile.ZipFile(lean, "w") as copy:
        for name in set(archive.namelist()):
            content = archive.read(name)
            if name.startswith("xl/worksheets/"):
                content = _EMPTY_CELLS.sub(b"", _EMPTY_ROWS.sub(b"", content))
                content = _BARE_FORMULA.sub(rb'<c \1 t="str"><v>%b</v></c>' % UNCOMPUTED.encode(), content)
            copy.writestr(name, content)
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions
        book = openpyxl.load_workbook(lean, read_only=True, data_only=True)
    return {sheet.title: _xlsx_rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _xlsx_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # the stated size may be wrong
    for row in sheet.iter_rows():
        yield [_shown(cell.value, cell.number_format or "") for cell in row]


def _shown(value: object, style: str = "") -> str:
    """A cell as the user sees it, and would type the next one."""
    if isinstance(value, int | float) and style.endswith(("0%", "0 %")):
        return f"{100 * value:.15g}%"
    if isinstance(value, datetime) and value.year == 1900 and style.lower().startswith(("h:", "hh:")):
        value -= datetime(1899, 12, 31)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds()), 3), 60)
        sign = "-" if value < timedelta(0) else ""
        return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, time):
        return value.isoformat()
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)


def other_sheets(data: bytes) -> dict[str, Iterable[list[str]]]:
    try:
        command = [sys.executable, "-P", __file__]
        done = subprocess.run(command, input=data, capture_output=True, timeout=_SECONDS, check=True)
    except subprocess.SubprocessError:
        raise ValueError(_TOO_LARGE) from None
    return json.loads(done.stdout)


def _main() -> None:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with contextlib.suppress(ImportError, ValueError):  # not every system has such limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    book, sheets = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read())), {}
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(about.name)
            rows = sheet.to_python(skip_empty_area=False, nrows=MAX_LINES + 1, preserve_errors=True)
            sheets[about.name] = [[_shown(getattr(cell, "value", cell)) for cell in row] for row in rows]
    sys.stdout.write(json.dumps(sheets))


if __name__ == "__main__":
    _main()
