from datetime import date

import polars as pl
import pytest
import xlsxwriter

from staffcast.bundle.history import DerivedInput, HistoryRecipe
from staffcast.errors import InputError
from staffcast.intake.history.derive import sort_out
from staffcast.intake.history.given import open_tables
from staffcast.intake.history_files import Upload
from tests.support.history import derived, frame, how, staff, table

DAY, ANN = date(2024, 6, 30), [("a", date(2020, 1, 15), None, False)]
PAY, SCORES = frame("id,day,pay\na,2024-01-01,5"), frame("id,day,score\na,2024-01-01,5")
RECIPE = HistoryRecipe(
    tables=[table(PAY), table(SCORES, "survey"), table(SCORES, "reviews")],
    inputs=[DerivedInput(header="Pay", meaning="", derivation=how("value", "pay"))],
)


def upload(name, rows):
    return Upload(name, rows.write_csv().encode())


def sorted_out(*files):
    parts, warnings = sort_out(RECIPE, open_tables(files))
    return {name: [part.name for part in found] for name, found in parts.items() if found}, warnings


def test_a_table_is_known_by_its_columns_whatever_its_name_or_format(tmp_path):
    respelled = PAY.select(PAY="pay", Day="day", ID="id", note=pl.lit("new"))
    respelled.write_parquet(tmp_path / "survey.parquet")
    assert sorted_out(tmp_path / "survey.parquet", PAY) == ({"t": ["survey", "number 2"]}, [])


def test_a_name_decides_between_tables_with_the_same_columns():
    assert sorted_out(PAY, upload("Reviews 2025.csv", SCORES))[0]["reviews"] == ["Reviews 2025"]
    with pytest.raises(InputError, match="has the columns of survey and reviews"):
        sorted_out(PAY, upload("x.csv", SCORES))


def test_each_sheet_of_a_workbook_is_a_table(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "all.xlsx") as book:
        SCORES.write_excel(book, "survey")
        PAY.write_excel(book, "Sheet 2")
    assert sorted_out(tmp_path / "all.xlsx") == ({"t": ["Sheet 2"], "survey": ["survey"]}, [])


def test_a_missing_table_is_named_and_an_unknown_one_is_warned_of():
    with pytest.raises(InputError, match=r"not given: t \(id, day, pay\)"):
        sorted_out(upload("survey.csv", SCORES))
    _, (warning,) = sorted_out(PAY, upload("cars.csv", frame("id,day,car\na,2024-01-01,red")))
    assert "cars is not used" in warning


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("id,day,pay\na,2024-01-01,5\na,2024-02-01,secret", "Column pay, row 2: expected a number"),
        ("id,day,pay\na,secret,5", "Column day, row 1: expected a date"),
        ("id,pay\na,5", "lacks: day"),
    ],
)
def test_a_fault_is_placed_and_not_quoted(rows, message):
    with pytest.raises(InputError, match=f"History table number 1: .*{message}") as caught:
        derived(table(PAY, numbers=["pay"]), frame(rows), [how("value", "pay")], staff(ANN, [DAY]))
    assert "secret" not in str(caught.value)
