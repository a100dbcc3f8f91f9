import io
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from staffcast.errors import InputError, TooLargeError
from staffcast.tables.limits import MEGABYTE, Limits
from staffcast.tables.reader import read_table, sheet_names
from staffcast.values.dates import read_date

FORMATS = ["csv", "excel", "parquet", "ndjson", "json"]
TYPED = pl.DataFrame(
    {
        "id": ["007", " 8 "],
        "real": [1.234, 3.0],
        "text": ["1.234", None],
        "flag": [True, False],
        "day": [date(2020, 2, 3), None],
    }
)


def saved(frame, kind):
    file = io.BytesIO()
    getattr(frame, f"write_{kind}")(file)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def content_of(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def with_sheet_xml(rows):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content_of(workbook(Staff=[])))) as old,
        zipfile.ZipFile(file, "w") as new,
    ):
        for name in old.namelist():
            xml = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
            new.writestr(name, xml if name.endswith("sheet1.xml") else old.read(name))
    return file.getvalue()


@pytest.mark.parametrize("kind", FORMATS[1:])
def test_typed_cells_become_text_that_means_the_same(kind):
    assert read_table(saved(TYPED, kind)).frame.rows() == [
        ("007", "1.2340", "1.234", "true", "2020-02-03"),
        ("8", "3", None, "false", None),
    ]


def test_an_old_workbook_reads_like_a_new_one():
    table = read_table(Path(__file__).with_name("old.xls"))
    assert table.frame.rows() == [
        ("007", "1.2340", "1.234", "2020-02-03"),
        ("008", "3", "Zoë", None),
    ]
    with pytest.raises(TooLargeError, match="stray cells"):
        read_table(Path(__file__).with_name("stray-cell.xls").read_bytes())


@pytest.mark.parametrize(
    "content",
    [b"a,b\n1," + b"," * 1_000_000, b'{"a": [' + b"[]," * 500_000 + b"1]}"],
    ids=["long row", "many lists"],
)
def test_one_huge_row_is_refused(content):
    with pytest.raises(TooLargeError):
        read_table(content)


def test_a_workbook_keeps_every_digit():
    frame = read_table(saved(pl.DataFrame({"a": [1 / 3, 2.0], "b": [1, 2]}), "excel")).frame
    assert float(frame["a"][0]) == pytest.approx(1 / 3, abs=1e-15)


def test_a_table_is_found_below_a_title_and_beside_a_margin():
    rows = [[], [None, "Staff"], [], [None, "a", "b", "c"], [None, 1, 2, 3], [], [None, 4, 5, 6]]
    table = read_table(content_of(workbook(Cover=[["Read me"]], Staff=rows)))
    assert (table.frame.columns, table.row_numbers.to_list()) == (["a", "b", "c"], [5, 7])


def test_several_tables_need_a_choice():
    content = content_of(workbook(May=[["a", "b"], [1, 2]], June=[["a", "b"], [3, 4]]))
    with pytest.raises(InputError, match=r"May, June.*--sheet"):
        read_table(content)
    with pytest.raises(InputError, match="no such sheet"):
        read_table(content, sheet="July")
    assert read_table(content, sheet="june").frame.rows() == [("3", "4")]


def test_json_lines_may_differ_in_keys_and_hold_a_broken_line():
    deep = "[" * 100_000 + "]" * 100_000
    lines = ['{"a": 1, "b": NaN}', "", '{"b": [2], "a": "x"}', '{"a": ', f'{{"a": {deep}}}']
    table = read_table("\n".join(lines).encode(), keep_faults=True)
    assert table.frame.rows()[:2] == [("1", None), ("x", "(not a single value)")]
    assert list(table.faults) == [4, 5]


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("limit", [{"rows": 1}, {"columns": 4}, {"cells": 9}])
def test_limits_hold_in_every_format(kind, limit):
    assert read_table(saved(TYPED, kind), limits=Limits(rows=2, columns=5, cells=10)).frame.height
    with pytest.raises(TooLargeError):
        read_table(saved(TYPED, kind), limits=Limits(**limit))


@pytest.mark.parametrize("kind", ["excel", "parquet"])
@pytest.mark.parametrize("alike", [True, False])
def test_a_small_file_that_unpacks_to_a_lot_is_refused(kind, alike):
    texts = ["x" * 20_000 + str(0 if alike else row) for row in range(100)]
    content = saved(pl.DataFrame({"a": texts, "b": 1}), kind)
    assert len(content) < MEGABYTE / 10
    with pytest.raises(TooLargeError, match="unpacks"):
        read_table(content, limits=Limits(unpacked_bytes=MEGABYTE))


@pytest.mark.parametrize(
    "far_row",
    [
        '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>',
        '<row r="1048576">' + "<c/>" * 16_000 + "<c><v>1</v></c></row>",
    ],
    ids=["addressed", "unaddressed"],
)
def test_a_far_away_cell_is_refused_even_in_a_local_file(tmp_path, far_row):
    path = tmp_path / "stray.xlsx"
    path.write_bytes(with_sheet_xml('<row r="1"><c r="A1"><v>1</v></c></row>' + far_row))
    with pytest.raises(TooLargeError, match="stray cells"):
        read_table(path)


def test_far_away_formatting_is_no_cell():
    book = workbook(Staff=[["a", "b"], [1, 2]])
    book["Staff"]["XFD1048576"].number_format = "0.0"
    assert read_table(content_of(book)).frame.rows() == [("1", "2")]


@pytest.mark.parametrize("content", [b"", b"\n \n", b"%PDF-1.7", b"<html>", b"\x89PNG\0\0\x81"])
def test_what_is_no_table_says_so(content):
    with pytest.raises(InputError, match=r"empty|not a table"):
        read_table(content)


SAMPLES = {kind: saved(TYPED, kind) for kind in FORMATS}
SAMPLES["xls"] = Path(__file__).with_name("shown.xls").read_bytes()


@given(st.sampled_from(list(SAMPLES)), st.floats(0, 1), st.binary(max_size=4), st.booleans())
def test_damage_gives_a_table_or_a_plain_error(kind, where, noise, cut_off):
    content = SAMPLES[kind]
    at = int(where * len(content))
    try:
        table = read_table(content[:at] + noise + (b"" if cut_off else content[at + len(noise) :]))
    except InputError as error:
        assert "007" not in str(error)
    else:
        assert table.frame.height == len(table.row_numbers)


def shown_workbook():
    book = workbook(Staff=[[None, "id", "team", "pay"], [None, 1, "Ops", 50], [None, 2], [None, 3]])
    sheet = book["Staff"]
    sheet["D3"], sheet["C4"], sheet["D4"] = "#REF!", "IT", 70
    sheet.merge_cells("C2:C3")
    for cell in sheet["B"]:
        cell.number_format = "000000"
    return content_of(book)


@pytest.mark.parametrize(
    "source", [shown_workbook(), Path(__file__).with_name("shown.xls")], ids=["xlsx", "xls"]
)
def test_errors_merged_cells_and_padded_ids_read_as_they_are_shown(source):
    rows = [("000001", "Ops", "50"), ("000002", "Ops", "#REF!"), ("000003", "IT", "70")]
    assert read_table(source).frame.rows() == rows


@pytest.mark.parametrize(
    ("code", "shown"),
    [('"E"0000', "E0042"), (r"000\-000", "000-042"), ("0.00", "42"), ('"$"00', "42")],
)
def test_only_a_format_for_ids_changes_a_number(code, shown):
    book = workbook(Staff=[["id", "pay"], [42, 1]])
    book["Staff"]["A2"].number_format = code
    assert read_table(content_of(book)).frame["id"][0] == shown


def test_the_error_that_a_formula_gave_is_kept():
    text = '<c r="{}" t="inlineStr"><is><t>{}</t></is></c>'.format
    rows = f'<row r="1">{text("A1", "a")}{text("B1", "b")}</row><row r="2">{text("A2", "NA")}'
    rows += '<c r="B2" s="0" t="e"><f t="shared" ref="B2:B3" si="0">1/0</f><v>#DIV/0!</v></c></row>'
    assert read_table(with_sheet_xml(rows)).frame.rows() == [("NA", "#DIV/0!")]


def test_merged_titles_and_headings_are_not_repeated():
    rows = [["Staff"], ["id", "Ratings"], [None, "a", "b"], ["Ops (2)"], ["E1", 1, 2], ["E2", 3]]
    book = workbook(Staff=rows)
    for area in ("A1:C1", "A2:A3", "B2:C2", "A4:C4", "B6:C6"):
        book["Staff"].merge_cells(area)
    table = read_table(content_of(book))
    assert (table.frame.columns, list(table.asides)) == (["id", "a", "b"], [4])
    assert table.people().frame.rows() == [("E1", "1", "2"), ("E2", "3", "3")]


def test_dates_that_a_spreadsheet_half_swapped_are_swapped_back():
    days = [date(2020, 1 + at % 12, 1 + at * 5 % 28) for at in range(20)]
    cells = [date(d.year, d.day, d.month) if d.day <= 12 else f"{d:%m/%d/%Y}" for d in days]
    table = read_table(content_of(workbook(Staff=[["id", "hired"], *enumerate(cells)])))
    assert [read_date(cell) for cell in table.frame["hired"]] == days
    assert "swapped day and month" in table.notes[0]


def test_hires_on_the_first_of_the_month_are_not_taken_for_swapped():
    cells = [*(date(2020, month, 1) for month in range(1, 13)), "4/27/2016", "1/16/2022"]
    table = read_table(content_of(workbook(Staff=[["id", "hired"], *enumerate(cells)])))
    assert (table.frame["hired"][2], table.notes) == ("2020-03-01", ())


def test_sheet_names_are_those_of_visible_tables():
    table = [["a", "b"], [1, 2]]
    book = workbook(Cover=[["Read me"]], Jobs=table, Pay=table, Old=table)
    book["Old"].sheet_state = "hidden"
    assert (sheet_names(content_of(book)), sheet_names(b"a,b\n1,2\n")) == (["Jobs", "Pay"], [])


def test_parquet_keeps_its_types_when_asked():
    frame = read_table(saved(TYPED, "parquet"), typed=True).frame
    assert frame.equals(TYPED.with_columns(id=pl.Series(["007", "8"])))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<html><table><tr><td>id", "web page"),
        ("MIME-Version: 1.0\nX-Document-Type: Workbook\n", "web page"),
        ('<?xml version="1.0"?><Workbook xmlns="urn:x:office:spreadsheet">', "XML spreadsheet"),
    ],
)
def test_a_page_saved_as_xls_is_named(content, cause):
    with pytest.raises(InputError, match=f"{cause}.*save it as xlsx"):
        read_table(content.encode())


def test_a_comment_above_json_lines_is_named():
    with pytest.raises(InputError, match="Row 1 is not a valid JSON object"):
        read_table(b'// staff\n{"a": 1, "b": 2}\n')
