"""Large and awkward files: the time and memory until `Source.read` answers or refuses.

Each file is read in a fresh process. The baseline is such a process that reads a table of two rows. Words as
arguments choose the cases that have them all in their names.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from openpyxl.utils import get_column_letter

from tests.benchmarks.timing import resident_megabytes
from tests.tables.writers import members, ods, ods_of, xls, xlsx, zipped

MOST_SECONDS, MOST_MEGABYTES = 20, 1500  # a reader is stopped there
READ = """
import sys, time
from amsel.tables import files, source
data, start = files.read_bytes(sys.argv[1]), time.perf_counter()
try:
    book = files.sheets_of(data)
    print(f"split in {time.perf_counter() - start:.1f} s;", end=" ", flush=True)
    files.sheets_of = lambda _: book
    print(len(source.Source.read(data, "table").table), "rows")
except ValueError as error:
    print(error)
"""


def numbers(rows, columns):
    return np.random.default_rng(0).normal(size=(rows, columns)).round(4).tolist()


def text(rows, columns, end="\n"):
    lines = [",".join(map(str, row)) + end for row in numbers(100, columns)]
    return ("".join(lines) * (rows // 100)).encode()


def with_cells(cells):
    return {(i, j): cell for i, row in enumerate(numbers(30, 3)) for j, cell in enumerate(row)} | cells


def large_xlsx(rows, columns, cell="><v>{}</v>", strings=()):
    """openpyxl would take minutes to write some of these."""
    xml = "".join(
        f'<row r="{i}">'
        + "".join(f'<c r="{get_column_letter(j)}{i}"{cell.format(v)}</c>' for j, v in enumerate(row, 1))
        + "</row>"
        for i, row in enumerate(numbers(rows, columns), 1)
    )
    parts = members(xlsx([]))
    sheet, main = (
        "xl/worksheets/sheet1.xml",
        'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"',
    )
    parts[sheet] = f"<worksheet {main}><sheetData>{xml}</sheetData></worksheet>"
    parts["xl/sharedStrings.xml"] = f"<sst {main}>{''.join(f'<si><t>{s}</t></si>' for s in strings)}</sst>"
    return zipped(parts)


def repeated_ods(rows, columns):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="float" office:value="1"/>'
    return ods_of(f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>')


CASES = {
    "csv 100,000 x 10": lambda: text(100_000, 10),
    "csv 100 MB, 100,000 x 130": lambda: text(100_000, 130),
    "csv 100 MB, too many rows": lambda: text(6_000_000, 2, "\r\n"),
    "csv 100 MB, 300,000 rows": lambda: text(300_000, 44, "\r\n"),
    "csv 100 MB, too many columns": lambda: text(13_000, 1000),
    "csv 100 MB, 100 long lines": lambda: text(100, 130_000),
    "csv 100 MB, one line": lambda: b"1.5," * 24_000_000,
    "csv 100 MB, not Latin": lambda: "µ₂\n".encode() + text(300_000, 44),
    "zip of 100 MB, too many rows": lambda: zipped({"a.csv": b"1,2\n" * 24_000_000}),
    "zip of 500 MB": lambda: zipped({"a.csv": b"1,2\n" * 125_000_000}),
    "xlsx 100,000 x 10": lambda: large_xlsx(100_000, 10),
    "xlsx 100,000 x 15": lambda: large_xlsx(100_000, 15),
    "xlsx 100,000 x 27": lambda: large_xlsx(100_000, 27),
    "xlsx 150,000 x 5": lambda: large_xlsx(150_000, 5),
    "xlsx 1,000,000 x 2": lambda: large_xlsx(1_000_000, 2),
    "xlsx 1,000 x 2,000": lambda: large_xlsx(1000, 2000),
    "xlsx one long shared string": lambda: large_xlsx(50_000, 2, ' t="s"><v>0</v>', ["a" * 32_000]),
    "xlsx many shared strings": lambda: large_xlsx(30, 3, strings=range(4_000_000)),
    "ods 100,000 x 10": lambda: ods(numbers(100_000, 10)),
    "ods 150,000 x 5": lambda: ods(numbers(150_000, 5)),
    "ods 1,000 x 1,000": lambda: ods(numbers(1000, 1000)),
    "ods repeated 1,000,000 x 16,000": lambda: repeated_ods(1_000_000, 16_000),
    "ods repeated 100,000 x 50": lambda: repeated_ods(100_000, 50),
    "xls 65,000 x 10": lambda: xls(numbers(65_000, 10)),
    "xls 10,000 x 250": lambda: xls(numbers(10_000, 250)),
}
for write, corner in ((xlsx, (1_048_575, 16_383)), (ods, (1_048_575, 16_383)), (xls, (65_535, 255))):
    CASES |= {
        f"{write.__name__} 1,000 sheets": lambda write=write: write(*[numbers(100, 5)] * 1000),
        f"{write.__name__} stray in the corner": lambda write=write, at=corner: write(
            numbers(30, 3), with_cells({at: "end", (65_535, 255): "end"})
        ),
    }


def measured(path):
    """Seconds, the peak in MB of the process and its children together, and what it printed."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, "-c", READ, path], stdout=subprocess.PIPE, text=True) as reader:
        while reader.poll() is None:
            peak = max(peak, resident_megabytes(reader.pid))
            if peak > MOST_MEGABYTES or time.perf_counter() > start + MOST_SECONDS:
                for each in [*reader.children(), reader]:
                    each.kill()
                reader.wait()
            time.sleep(0.01)
        return (
            time.perf_counter() - start,
            peak,
            "stopped" if reader.returncode else reader.stdout.read().strip(),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table")).write_text("x,y\n1,2\n2,3\n")
        baseline, least, _ = measured(path)
        print(f"baseline: {baseline:.1f} s, {least:.0f} MB")
        for name, make in CASES.items():
            if all(word in name for word in sys.argv[1:]):
                path.write_bytes(make())
                taken, peak, said = measured(path)
                print(
                    f"{name}: {taken:.1f} s, ratio {taken / baseline:.1f}, {peak:.0f} MB. {said}", flush=True
                )
