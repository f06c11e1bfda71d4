import io
import re
from datetime import date, datetime, timedelta
from pathlib import Path

import openpyxl
import pytest

from amsel.tables import files
from tests.tables.test_source import FAULTS, fault, read
from tests.tables.writers import Styled, members, ods, ods_of, xls, xlsx, zipped

SHEET = "xl/worksheets/sheet1.xml"
TABLE = [["x", "y"], *([i, i / 4] for i in range(1, 31))]
TEXTS = [["x", "y"], *([f"{x}", f"{y:g}"] for x, y in TABLE[1:])]
CELLS = {(row, column): cell for row, cells in enumerate(TABLE) for column, cell in enumerate(cells)}

every_format = pytest.mark.parametrize("write", [xlsx, ods, xls])
excel = pytest.mark.parametrize("write", [xlsx, xls])


def rows(data):
    return list(files.choose(files.sheets_of(data), None).rows())


def edited(data, change, name=SHEET):
    parts = members(data)
    return zipped(parts | {name: change(parts[name])})


def with_rows(xml, *sheets):
    """The first sheet gains these rows."""
    return edited(xlsx(TABLE, *sheets), lambda sheet: sheet.replace("</sheetData>", xml + "</sheetData>"))


def repeated(rows, columns=2):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="float" office:value="1"/>'
    return f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'


@every_format
def test_cells_keep_their_places_and_rows_end_at_their_last(write):
    sheet = [[], [None, "a <b> & ₂", None, 0.0], [None, "007", 0.125, None], [None, "=A1", ""]]
    assert rows(write(sheet)) == [[], ["", "a <b> & ₂", "", "0"], ["", "007", "0.125"], ["", "=A1"]]


def test_percentages_in_open_document():
    assert fault("percent.ods").table.cells[0, 1] == "20%"


@every_format
def test_percentages_keep_every_digit(write):
    values = [0.20456, -0.07, 0, 12, 1e-9]
    assert rows(write([[*(Styled(value, "0%") for value in values), Styled("low", "0%"), 0.5]])) == [
        ["20.456%", "-7%", "0%", "1200%", "1e-07%", "low", "0.5"]
    ]


@excel
def test_which_formats_are_percentages(write):
    percent = ["0.00%", "0.0%_)", "#%", "0 %", '0%;[Red]-0%;"-"', '0.0%" of dry mass"', "%0"]
    literal = ['0"%"', r"0\%", '0.0" %"', "0_%", "[$%-409]0", '0" hours"', "0.00E+00", "[White]0"]
    sheet = [[Styled(0.25, style) for style in styles] for styles in (percent, literal)]
    assert rows(write(sheet)) == [["25%"] * len(percent), ["0.25"] * len(literal)]


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: xml.replace("<v>", "<f>1/4</f><v>"),
        lambda xml: xml.replace("<v>", '<f t="shared" si="0"/><v>'),
        lambda xml: xml.replace("><", ">\n  <"),
        lambda xml: re.sub(r'(r="A1") (s="1") (t="n")', r"\3 \2 \1", xml),
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: re.sub("<(/?)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
    ],
    ids=["formula", "shared formula", "indented", "other order", "no addresses", "prefix"],
)
def test_percentages_as_other_programs_write_them(change):
    assert rows(edited(xlsx([[Styled(0.25, "0%"), 2]]), change)) == [["25%", "2"]]


@excel
def test_dates_and_times(write):
    shown = {
        Styled(date(9999, 12, 31), "yyyy-mm-dd"): "9999-12-31",
        Styled(datetime(2024, 3, 1, 12, 30), "d.m.yy h:mm"): "2024-03-01 12:30:00",
        Styled(datetime(2024, 3, 1, 12, 30), "h:mm"): "2024-03-01 12:30:00",
        Styled(1.25, "h:mm"): "30:00:00",
        Styled(timedelta(hours=49.5) / timedelta(days=1), "[h]:mm"): "49:30:00",
        Styled(61.5 / 86_400, "mm:ss.0"): "0:01:01.500",
        Styled(True, "General"): "True",
    }
    assert rows(write([list(shown)])) == [list(shown.values())]


def test_an_old_workbook():
    source = read((Path(__file__).parent / "runs.xls").read_bytes())
    assert (source.sheets, source.table.numbers("t").tolist()) == (("Runs",), [12, 49.5])


def test_errors_charts_and_hidden_sheets():
    book = openpyxl.load_workbook(io.BytesIO(xlsx(TABLE, TABLE)))
    book["Sheet1"].sheet_state, book["Sheet2"]["B2"] = "hidden", "#DIV/0!"
    book.create_chartsheet().add_chart(openpyxl.chart.BarChart())
    book.save(file := io.BytesIO())
    assert [sheet.name for sheet in files.sheets_of(file.getvalue())] == ["Sheet2"]
    assert rows(file.getvalue())[1] == ["1", "#DIV/0!"]


def test_a_formula_with_no_value():
    with pytest.raises(ValueError, match=r"Line 32 .* formula with no stored value"):
        read(with_rows('<row r="32"><c r="A32"><v>1</v></c><c r="B32"><f>2*A32</f><v/></c></row>'))


def test_a_far_cell_on_another_sheet():
    assert len(fault("other-sheet.xlsx").table) == 30


def test_an_empty_cell_in_the_last_column_of_every_row():
    found = rows((FAULTS / "far-column.xlsx").read_bytes())
    assert (len(found), max(map(len, found))) == (5001, 2)
    assert fault("far-column.xlsx").table.names == ["x", "y"]


@pytest.mark.parametrize(("write", "last"), [(xlsx, 16_383), (ods, 16_383), (xls, 255)])
def test_a_styled_cell_in_the_last_column_of_every_row(write, last):
    assert rows(write(CELLS | {(row, last): Styled("", "0.0") for row in range(len(TABLE))})) == TEXTS


@pytest.mark.parametrize(
    ("write", "place"),
    [
        *((write, (65_535, 255)) for write in (xlsx, ods, xls)),
        *(
            (write, place)
            for write in (xlsx, ods)
            for place in [(1_048_575, 0), (0, 16_383), (1_048_575, 16_383), (99_999, 25)]
        ),
    ],
)
def test_a_stray_cell_far_away(write, place):
    found = rows(write({(0, 0): "Notes", place: "end"}, CELLS | {place: "end"}))
    assert found[: len(TEXTS)] == TEXTS
    assert [cell for row in found[len(TEXTS) :] for cell in row if cell] == ["end"] * (place[1] < 500)


@every_format
def test_rows_below_a_long_gap_are_kept(write):
    found = rows(write(CELLS | {(row + 50_000, column): cell for (row, column), cell in CELLS.items()}))
    assert list(filter(None, found)) == TEXTS * 2


def test_a_million_empty_styled_rows_above_a_stray_cell():
    empty = "".join(f'<row r="{i}"><c r="A{i}" s="0"/></row>' for i in range(40, 1_000_000))
    found = rows(with_rows(empty + '<row r="1000000"><c r="A1000000"><v>1</v></c></row>'))
    assert list(filter(None, found)) == [*TEXTS, ["1"]]


def test_repeated_rows_with_values_all_count():
    assert len(rows(ods_of(repeated(5000)))) == 5000


def test_a_sheet_that_is_too_long_is_refused_and_stops_no_other():
    data = ods_of(repeated(300), repeated(400_001, 1))
    assert len(read(data, header_row=0).table) == 300
    with pytest.raises(ValueError, match="more than 100,000 rows"):
        list(files.sheets_of(data)[1].rows())


@pytest.mark.parametrize("write", [xlsx, ods])
def test_a_table_that_is_too_wide_is_not_cut_short(write):
    with pytest.raises(ValueError, match="more than 500 columns"):
        read(write([[f"c{i}" for i in range(800)], *[list(range(800))] * 3]))


@pytest.mark.parametrize(
    "data",
    [zipped({"a.csv": "1," * 20_000_000}), ods_of(repeated(2_000_000_000)), ods_of(repeated(100_000, 400))],
    ids=["one line", "repeated rows", "repeated cells"],
)
def test_small_files_that_unfold(data):
    with pytest.raises(ValueError, match=r"more than|too large"):
        read(data)


@pytest.mark.parametrize("cap", ["_MEMORY", "_SECONDS"])
def test_the_reader_is_stopped_at_its_caps(monkeypatch, cap):
    data = ods_of(repeated(50_000))
    assert len(rows(data)) == 50_000
    monkeypatch.setattr(files, cap, 0)
    with pytest.raises(ValueError, match="workbook is too large"):
        rows(data)


def test_a_librarys_error_becomes_a_message():
    whole = xlsx(TABLE)
    for data in (
        whole[:100] + whole[600:],
        with_rows("<row><c r='?'/></row>"),
        b"\xd0\xcf\x11\xe0",
        xls(TABLE)[:900],
    ):
        with pytest.raises(ValueError, match="workbook or zip is damaged"):
            read(data)


def test_a_run_of_columns_is_no_run_of_cells():
    """LibreOffice describes all columns ahead of the first row, and fills the sheet to its end."""
    columns = '<table:table-column table:number-columns-repeated="16384"/>'
    rest = '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
    data = ods_of(f'{columns}{repeated(1)}<table:table-row table:number-rows-repeated="1048575">{rest}')
    assert rows(data) == [["1", "1"]]


@excel
def test_a_number_too_large_for_its_date_format(write):
    assert rows(write([[Styled(1e10, "yyyy-mm-dd")]])) == [["10000000000"]]


def test_a_text_with_too_many_columns_is_refused_before_it_is_split():
    with pytest.raises(ValueError, match="more than 500 columns"):
        files.sheets_of((b"1," * 600 + b"\n") * 3)
