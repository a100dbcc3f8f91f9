import stat

import openpyxl
import polars as pl
import pytest

from staffcast.errors import InputError
from staffcast.tables.reader import read_table
from staffcast.tables.writer import write_table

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


def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "out.csv").touch(0o600)
    write_table([RISKY], tmp_path / "out.csv")
    assert stat.S_IMODE((tmp_path / "out.csv").stat().st_mode) == 0o600


@pytest.mark.parametrize(("name", "cause"), [("out.txt", "must end in"), ("no/out.csv", "folder")])
def test_a_bad_name_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_table([RISKY], tmp_path / name)
