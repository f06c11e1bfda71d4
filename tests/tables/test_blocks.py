"""Several tables on one sheet, and long preambles."""

import numpy as np
import pytest

from amsel._util import documents
from tests.support import shared
from tests.tables import writers
from tests.tables.test_source import Source, assert_reads_back, fault, read

FIRST, SECOND = "0,1.5,2\n1,2.5,3\n2,3.5,4\n", "0,70,80\n1,71,81\n2,72,82\n"


def tables(source):
    return {name: source.reread(sheet=name).table for name in source.sheets}


def test_blocks_are_chosen_as_sheets_are():
    source = fault("two-blocks.csv")
    second = source.reread(sheet="Fluorescence")
    assert (source.sheets, len(source.table), source.table.numbers("B1").max()) == (
        ("Absorbance", "Fluorescence"),
        20,
        1.194,
    )
    assert (second.lines[0], second.table.numbers("B1")[0]) == (26, 54)
    assert source.reread(header_row=25).table.cells.tolist() == second.table.cells.tolist()
    assert documents.load("data", Source, documents.dump("data", second)) == second
    assert_reads_back(second)


@pytest.mark.parametrize(
    "text",
    [
        f"t,a,b\n{FIRST}\nt,a,b\n{SECOND}",
        f"t,a,b\n{FIRST}t,a,b\n{SECOND}",
        f"t,a,b\n{FIRST}min,c,d\n{SECOND}",
        f"t,a,b\n{FIRST}Red\nt,a,b\nh,V,V\n{SECOND}",
        f"t,a,b\n{FIRST}\n# Red\nt,a,b\n{SECOND}",
        f"t,0.1,10\n{FIRST}\nt,0.1,10\n{SECOND}",
        f"t,a,b\nWild\n{FIRST}Mutant\n{SECOND}",
        f"{FIRST}\nt,a,b\n{SECOND}",
        f"t,a,b\n{FIRST}\nt,a,b\n{SECOND}".replace(",", " "),
        f"t,a,b\n{FIRST}\nt,a,b\n{SECOND}".replace("\n", "\n\n"),
        "t,a,b,,t,a,b\n" + "".join(map("{},,{}\n".format, FIRST.split(), SECOND.split())),
        "t,a,b,t,c,d\n" + "".join(map("{},{}\n".format, FIRST.split(), SECOND.split())),
    ],
    ids=range(12),
)
def test_blocks_are_never_pooled(text):
    found = [table.cells.tolist() for table in tables(read(text)).values()]
    assert found == [[row.split(",") for row in rows.split()] for rows in (FIRST, SECOND)]


def test_blocks_in_a_workbook_are_named_by_sheet_and_title():
    rows = [["Wild"], ["who", "y"], *(["p", i] for i in range(3)), [], ["Mutant"], ["who", "y"]]
    source = read(writers.xlsx([*rows, *(["q", i] for i in range(4))]))
    assert {name: len(table) for name, table in tables(source).items()} == {
        "Sheet1: Wild": 3,
        "Sheet1: Mutant": 4,
    }
    assert [source.reread(sheet=name).sheet_read for name in ("Sheet1", "Mutant")] == list(source.sheets)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("who,y\na,1\nb,2\nc,3\nd,\ne,failed\nf,4\ng,5\nh,6\n", 7),
        ("who,y\na,1\nb,2\nc,3\na,failed\na,4\nb,5\nc,6\n", 7),
        ("who,y\na,1\nb,2\nc,3\na,failed\na,4\nb,5\nc,6\n".replace("\n", "\n\n"), 7),
        ("who,x,y\na,1,2\nb,2,3\n\nb,NA,NA\nd,4,5\n\na,lost,lost\nf,5,6\n", 6),
        (f"t,a,b\n{FIRST}\nAfter lunch\n3,4.5,5\n", 4),
        (f"t,a,b\n{FIRST}\nKm,2.1,\nResults\n,1,2\nA,3,4,fit\n", 3),
        ("x,y\n1,\n2,failed\n3,5\n4,6\n", 4),
        ("a,b,y,z\np,q,1,\nq,p,,\np,p,2,3\n", 3),
        ("who,y\na,<0.1\nb,2\nc,>9\n", 3),
        ("salt,acid,y\n+,+,1\n-,-,\n+,-,2\n-,+,3\n", 4),
    ],
    ids=range(10),
)
def test_words_within_a_table_end_no_table(text, rows):
    source = read(text)
    assert (source.sheets, len(source.table)) == ((), rows)


def test_names_that_repeat_take_their_groups_and_are_downloaded_as_they_were():
    text = ",WT,,KO,\nS,Y1,Y2,Y1,Y2\n1,2,3,4,5\n2,3,4,5,6\n"
    assert read(text).table.names == ["S", "WT Y1", "WT Y2", "KO Y1", "KO Y2"]
    assert read(text).to_csv({}).decode("utf-8-sig").split() == text.split()


def test_too_many_blocks():
    with pytest.raises(ValueError, match="over 100 tables"):
        read(f"t,a,b\n{FIRST}\n" * 101)


def test_a_long_preamble():
    table = fault("long-preamble.dat").table
    assert (table.names, table.numbers("x").tolist()) == (["y", "x"], list(range(1, 13)))
    settings = "".join(f"Setting {i},{i},,\n" for i in range(40))
    table = read(f"2 plates,,,\n{settings}Operator,Kim,,\nt,a,b,\n{FIRST}").table
    assert (table.names, len(table)) == (["t", "a", "b"], 3)


@pytest.mark.parametrize(
    "name", ["BoxBOD", "Chwirut1", "Eckerle4", "Gauss2", "Lanczos3", "MGH10", "Rat43", "Thurber"]
)
def test_nists_files_open_as_they_are(name):
    path = shared(f"nist/{name}.dat")
    table = read(path.read_bytes()).table
    assert table.names == ["y", "x"]
    np.testing.assert_array_equal(table.cells.astype(float), np.loadtxt(path, skiprows=60))


def test_few_labelled_rows_among_many():
    table = fault("few-labelled.xlsx").table
    assert (len(table), np.isfinite(table.numbers("y")).sum()) == (1000, 12)
    rows = [[i / 7, *([i] if i in (1500, 1700) else [])] for i in range(2000)]
    table = read(writers.xlsx([["x", "y"], *rows])).table
    assert (len(table), np.flatnonzero(np.isfinite(table.numbers("y"))).tolist()) == (2000, [1500, 1700])


@pytest.mark.parametrize(("row", "gap"), [(0, 30), (1, 30), (5, 30), (1200, 30), (0, 650), (5, 650)])
def test_a_stray_cell_beside_a_table_costs_nothing(row, gap):
    rows = [["x", "y"], *([i / 7, i] for i in range(1300))]
    rows[row] = [*rows[row], *[None] * gap, "check this"]
    table = read(writers.xlsx(rows)).table
    assert (table.names[:2], table.numbers("y").tolist()) == (["x", "y"], list(range(1300)))


@pytest.mark.parametrize("write", [writers.xlsx, writers.xls, writers.ods])
def test_a_number_far_below_a_table_is_no_row(write):
    source = read(write({(0, 0): "x", (0, 1): "y", (1, 0): 1.5, (1, 1): 2, (2, 0): 3, (60_000, 0): 7}))
    assert (len(source.table), list(source.set_aside.values())) == (2, ["a stray cell"])
