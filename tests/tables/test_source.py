from pathlib import Path

import numpy as np
import pytest

from amsel._util import documents
from amsel.tables.source import Source
from tests.tables.test_tables import CELLS, SAVED
from tests.tables.writers import xlsx

FAULTS = Path(__file__).parents[1] / "faults"


def read(content, **options):
    return Source.read(content if isinstance(content, bytes) else content.encode(), "table", **options)


def fault(name):
    return read((FAULTS / name).read_bytes())


def assert_reads_back(source):
    again = read(source.to_csv({})).table
    assert (again.names, again.cells.tolist()) == (source.table.names, source.table.cells.tolist())


@pytest.mark.parametrize(
    ("name", "names", "rows", "target", "labelled"),
    [
        ("total-as-label.csv", "fraction temperature hours protein", 16, "protein", 10),
        ("hash-ids.csv", "sample temperature pH yield", 16, "yield", 10),
        ("units-row.csv", "concentration speed titer", 16, "titer", 7),
        ("second-header.csv", "run temp yield", 4, "yield", 3),
        ("plate-reader.csv", "Time A1 A2", 4, "A1", 4),
        ("preamble.dat", "y x", 4, "y", 4),
        ("short-utf8.csv", "CO₂ growth", 5, "growth", 4),
        ("spelled-dates.csv", "date y", 5, "y", 4),
        ("far-date.csv", "x expires y", 4, "expires", 4),
    ],
)
def test_lab_tables(name, names, rows, target, labelled):
    source = fault(name)
    assert (source.table.names, len(source.table)) == (names.split(), rows)
    assert np.isfinite(source.table.numbers(target)).sum() == labelled
    assert_reads_back(source)


@pytest.mark.parametrize("form", SAVED)
def test_a_download_and_a_stored_source_read_the_same(form):
    source = read(SAVED[form])
    assert_reads_back(source)
    assert documents.load("data", Source, documents.dump("data", source)) == source


def test_a_run_order_with_gaps_counts_rows():
    assert [column.counts_rows for column in fault("run-order.csv").table.columns] == [True, False, False]


def test_two_digit_years():
    days = fault("two-digit-years.csv").table.numbers("month")
    assert days[0] == -3653 and (np.diff(days) > 0).all()
    with pytest.raises(ValueError, match="century"):
        read("month,y\nJan-48,1\nJan-52,2\n").table.numbers("month")


@pytest.mark.parametrize(
    ("content", "totals"),
    [
        ("x,y\n1,2\n2,5\n3,4\nYhteensä,11\n", [5]),
        ("who,x,y\na,1,2\nb,2,5\nc,4,4\nMoyenne,2.33,3.67\nSD,1.53,1.53\n", [5, 6]),
        ("x,y\n1,2\n2,5\nsub,7\n3,4\n4,4\nsub,8\nall,15\n", [4, 7, 8]),
        ("x,y\n1,2\n2,5\n3,4\n,11\n", [5]),
        ("x,y\n1,1\n2,2\n3,3\n6,6\n", []),
        ("who,x,y\na,10,2\nb,20,5\nc,30,4\nd,60,\ncentre,30,\n", []),
    ],
)
def test_totals_are_known_by_their_numbers(content, totals):
    assert read(content).set_aside == dict.fromkeys(totals, "a total")


def test_lines_are_shown_taken_back_and_downloaded():
    source = read("Trial\nx,y\nmM,1/s\n1,2\n2,5\n3,\nTotal,7\n")
    assert (source.lines, list(source.set_aside)) == ((4, 5, 6), [3, 7])
    assert [line for line, _, _ in source.as_read(4)] == [1, 2, 3, 4, 7]
    assert source.reread(taken=(7,)).lines == (4, 5, 6, 7)
    assert source.reread(header_row=3).table.names == ["mM", "1/s"]
    assert source.reread(header_row=0).table.names == ["1", "2"]
    assert source.to_csv({}).decode("utf-8-sig").split() == [
        "Trial",
        "x,y",
        "mM,1/s",
        "1,2",
        "2,5",
        "3,",
        "Total,7",
    ]
    again = read(source.to_csv({"y": {2: "9"}}))
    assert again.table.numbers("y").tolist() == [2, 5, 9] and list(again.set_aside) == [3, 7]


def test_another_sheet():
    source = read(xlsx(CELLS, [["a", "b"], [1, 2]]), header_row=1)
    other = source.reread(sheet=source.sheets[-1])
    assert (source.sheet_read, other.sheet_read, other.table.names) == ("Sheet1", "Sheet2", ["a", "b"])


@pytest.mark.parametrize(
    "options",
    [{"sheet": "a"}, {"header_row": -1}, {"header_row": 9}, {"taken": (1,)}, {"decimal": ";"}],
)
def test_bad_options(options):
    with pytest.raises(ValueError, match=r"\. [A-Z]|one of|must be"):
        read("x,y\n1,2\n2,3\n").reread(**options)


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("strain,y\na,1\nb,\nc,2\nd,\nMeasured in spring,\n", (2, 3, 4, 5)),
        ("salt,acid,y\na,b,1\nc,d,\na,d,\n", (2, 3, 4)),
        ("x,y\n1,2\nNA,failed\n3,4\n", (2, 3, 4)),
    ],
)
def test_rows_without_a_number_are_kept(content, lines):
    assert read(content).lines == lines


def test_a_label_ahead_of_the_header_names_no_column():
    assert read("Fit 1 2 3\nData: y x\n1 2\n3 4\n", header_row=2).table.names == ["y", "x"]
