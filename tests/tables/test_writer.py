import io
import stat
from datetime import date, datetime

import openpyxl
import polars as pl
import pytest

from staffcast.errors import InputError
from staffcast.tables.reader import read_table
from staffcast.tables.writer import workbook_bytes, write_table

RISKY = pl.DataFrame({"=h": ["=1+1", "{=1+1}", "@x", "-2+3", "-2.5", "http://example.com"]})


@pytest.mark.parametrize("name", ["out.csv", "out.XLSX", "[out].parquet"])
def test_pieces_make_one_table(tmp_path, name):
    piece = pl.DataFrame({"id": ["007"], "name": ["Zoë"], "p": [0.000001], "blank": [None]})
    write_table([piece.clear(), piece, piece], tmp_path / name)
    frame = read_table(tmp_path / name).frame.cast({"p": pl.Float64})
    assert frame.rows() == [("007", "Zoë", 0.000001, None)] * 2
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_formulas_stay_text_in_csv(tmp_path):
    write_table([RISKY], tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text("utf-8-sig").split()
    assert lines[:6] == ["'=h", "'=1+1", "{=1+1}", "'@x", "'-2+3", "-2.5"]


def test_formulas_and_links_stay_text_in_a_workbook(tmp_path):
    write_table([RISKY], tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [cell.value for cell in cells] == ["=h", *RISKY["=h"]]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_a_failure_leaves_the_old_file(tmp_path, name):
    def pieces():
        yield RISKY
        raise InputError("late")

    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match="late"):
        write_table(pieces(), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("name", "cause"), [("out.txt", "must end in"), ("no/out.csv", "folder")])
def test_a_bad_name_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_table([RISKY], tmp_path / name)


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_a_written_file_is_for_its_owner_only(tmp_path, name):
    write_table([RISKY], tmp_path / name)
    assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o600


def test_a_sheet_is_ready_to_read_and_keeps_ids_as_text():
    ids = ["007", "12345678901234567890", "MAR-01", "+4412", "=1+1", "<r>a & b</r>", "_x0041_"]
    frame = pl.DataFrame({"id": ids, "p": [0.25] * 6 + [float("nan")]}).with_columns(
        day=date(2024, 3, 31), yes=True, long=10**17 + 1, reason=pl.lit("word " * 9)
    )
    content = workbook_bytes([frame[:3], frame[3:]], formats={"p": "0.0%"})
    assert read_table(content).frame["id"].to_list() == ids
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    assert [(cell.value, cell.number_format) for cell in sheet[2][:5]] == [
        ("007", "@"),
        (0.25, "0.0%"),
        (datetime(2024, 3, 31), "yyyy-mm-dd"),
        (True, "General"),
        ("100000000000000001", "@"),
    ]
    assert sheet["B8"].value is None
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:F8")
    assert sheet.column_dimensions["F"].width > 45 > sheet.column_dimensions["A"].width


@pytest.mark.parametrize(
    "dtype", [pl.Int8, pl.UInt32, pl.Float32, pl.Decimal(5, 0), pl.Categorical, pl.String]
)
def test_a_sheet_takes_columns_of_any_type(dtype):
    frame = pl.DataFrame({"a": ["1", None], "b": [1, 2], "none": None}).cast({"a": dtype})
    assert read_table(workbook_bytes([frame])).frame.rows() == [("1", "1", None), (None, "2", None)]
