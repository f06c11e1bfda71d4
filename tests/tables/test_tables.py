from datetime import datetime

import numpy as np
import pytest

from amsel.tables import files, read_table
from tests.support import shared
from tests.tables import writers

CLEAN = "dose,größe,yield\n1.5,20,0.25\n2.25,30,\n3,1200.5,-4\n4.75,50,7\n"
VALUES = [[1.5, 2.25, 3, 4.75], [20, 30, 1200.5, 50], [0.25, np.nan, -4, 7]]
HEADER, BODY = CLEAN.split("\n", 1)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def zipped(content):
    return writers.zipped({"table.csv": content})


CELLS = [HEADER.split(","), *([None if np.isnan(v) else v for v in row] for row in zip(*VALUES, strict=True))]
SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "thousands": GERMAN.replace("1200,5", "1.200,5"),
    "quoted thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "stray spaces": CLEAN.replace(",", " , "),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "windows": CLEAN.encode("cp1252"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "separator line": "sep=;\n" + GERMAN,
    "titles": "Trial 7, spring\nOperator:,X\n,,\n" + CLEAN,
    "comments": '# a "note, here\n' + CLEAN.replace("\n3,", "\n# 9,9,9\n3,"),
    "commented header": "# " + CLEAN,
    "units": f"{HEADER}\nmg,cm,%\n{BODY}",
    "blank rows": CLEAN.replace("\n", "\n\n,,\n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "NA": CLEAN.replace("30,", "30,NA"),
    "question mark": CLEAN.replace("30,", "30,?"),
    "total and source": CLEAN + "Total,1300.5,3.25\nSource: own\n",
    "header twice": CLEAN.replace("\n3,", f"\n{HEADER}\n3,"),
    "typographic minus": CLEAN.replace("-", "−"),
    "workbook": writers.xlsx([], [["Read me"]], [["Trial 7"], [], *CELLS]),
    "zip": zipped(CLEAN),
}


def read(content, **options):
    return read_table(content if isinstance(content, bytes) else content.encode(), **options)


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it(form):
    table = read(SAVED[form])
    assert table.names == ["dose", "größe", "yield"]
    np.testing.assert_array_equal([table.numbers(name) for name in ("Dose", "größe ", "YIELD")], VALUES)


def test_no_header():
    table = read(BODY)
    np.testing.assert_array_equal([table.numbers(name) for name in "123"], VALUES)


@pytest.mark.parametrize(
    "days",
    [
        ["2024-03-01", "2024-03-14"],
        ["01.03.2024", "14.03.2024"],
        ["01/03/2024", "14/03/2024"],
        ["3/1/24", "3/14/24"],
        ["1 Mar 2024", "14-Mar-24"],
        [writers.Styled(datetime(2024, 3, day), "yyyy-mm-dd h:mm:ss") for day in (1, 14)],
    ],
)
def test_dates(days):
    table = read(writers.xlsx([["when", "y"], *([day, 1.5] for day in days)]))
    wanted = np.array(["2024-03-01", "2024-03-14"], "datetime64[D]").astype(float)
    np.testing.assert_array_equal(table.numbers("when"), wanted)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n1,2\n2,2..5\n3,4\n", "Row 2, column 'y' holds '2..5'"),
        ("x,y\n1,oops\n2,3\n3,4\n", "Row 1, column 'y' holds 'oops'"),
        ("x,y\n1,2\n2,inf\n3,4\n", "Row 2, column 'y'"),
        ("x,y\n1,2\n2,3,5\n3,4\n4,5\n", "Row 2 .line 3. has 3 cells"),
        ("x\ty\n1\t1,500\n2\t2,250\n", "decimal mark or a thousands separator"),
        ("x,y\n1,01/02/2024\n2,03/04/2024\n", "day and month"),
        ("x,y\n1,8:00\n2,8:30:15\n", "Row 1, column 'y' holds '8:00', which could be hours or minutes"),
        ("x,y\n1,22:00\n2,22:30\n3,23:30\n4,0:30\n5,2:00\n", "Row 4, .* on the next day"),
        ("x,y\n1,1:10\n2,2:20\n3,2:80\n", "Row 3, column 'y' holds '2:80'"),
        ("x,z\n1,2\n2,3\n", "Choose one of: x, z"),
        ("x,y\n" + "".join(f"{i},{-99.99 if i < 2 else 300 + i}\n" for i in range(9)), "--missing -99.99"),
        ("", "no rows"),
        ("x,y\n", "no rows"),
        ("y\n1\n2\n", "one column"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff", "not a table|no rows"),
        (zipped(CLEAN)[:40], "damaged"),
        ("x,y\n" + "1,2\n" * 100_001, "more than 100,000 rows"),
        ("1.5," * 501 + "1\n", "more than 500 columns"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_doubt_gives_a_message(content, message):
    with pytest.raises(ValueError, match=message):
        read(content).numbers("y")


def test_options_settle_doubt():
    assert read("x\ty\n1\t1,500\n2\t2,250\n", decimal=",").numbers("y").tolist() == [1.5, 2.25]
    assert read("x\ty\n1\t1,500\n2\t2,250\n", decimal=".").numbers("y").tolist() == [1500, 2250]


def test_the_unpacked_size_is_bounded(monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="unpacks to more"):
        read(zipped("1,2\n" * 1000))


@pytest.mark.parametrize(
    ("name", "shape", "column", "first", "gaps"),
    [
        ("mcycle.csv", (133, 3), "times", 2.4, 0),
        ("winequality-red.csv", (1599, 12), "density", 0.9978, 0),
        ("Concrete_data.csv", (1030, 9), "Cement", 540, 0),
        ("yacht_hydrodynamics.data", (308, 7), "7", 8.62, 0),
        ("penguins.csv", (344, 8), "body_mass_g", 3750, 2),
        ("co2_mm_mlo.txt", (682, 7), "4", 315.71, 7),
        ("ct_slices_subset.csv", (757, 386), "value6", -0.25, 0),
    ],
)
def test_real_tables(name, shape, column, first, gaps):
    table = read(shared(name).read_bytes(), missing=["-99.99"])
    values = table.numbers(column)
    assert (table.cells.shape, values[0], np.isnan(values).sum()) == (shape, first, gaps)


def test_a_row_of_dashes_under_the_header_is_units():
    assert read_table(b"who,x,y\n,-,-\np,1,2\nq,3,\n").numbers("x").tolist() == [1, 3]
