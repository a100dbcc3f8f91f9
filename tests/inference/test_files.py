from datetime import date

import numpy as np
import polars as pl
import pytest

import staffcast
from staffcast.errors import InputError
from staffcast.inference.files import FileScorer
from staffcast.intake.options import IntakeOptions
from staffcast.tables import delimited
from tests.support.bundles import formula

TODAY = date(2024, 1, 1)
HEADER = "Satisfaction,Salary,OverTime,Department,Hire Date\n"


@pytest.fixture
def scorer(store, tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 2000)
    return FileScorer(
        staffcast.load("attrition", store.root), tmp_path / "in.csv", IntakeOptions(day=TODAY)
    )


def test_many_pieces_come_out_in_order_with_bad_rows_in_place(scorer, tmp_path):
    rows = [f"{at / 1000},30000,No,IT,2" for at in range(1000)]
    rows[400], rows[900] = "high,30000,No,IT,2", "0.9,30,000,No,IT,2"
    scorer.source.write_text(HEADER + "\n".join(rows))
    tally = scorer.write(tmp_path / "out.parquet")

    found = pl.read_parquet(tmp_path / "out.parquet")
    expected = formula("attrition", [[at / 1000, 30000, 0, 0, 2] for at in range(1000)])
    expected[[400, 900]] = np.nan
    np.testing.assert_allclose(found["probability"], expected, atol=1e-5)
    assert found["row"].to_list() == list(range(2, 1002))
    assert "6 cells" in found["error"][900]
    assert (tally.rows, tally.failed) == (1000, 2)
    assert tally.first_failure == "row 402, satisfaction: expected a number"


def test_the_last_row_settles_a_date_in_the_first(scorer, tmp_path):
    scorer.source.write_text(HEADER + "0,1,No,IT,01/12/2023\n" * 900 + "0,1,No,IT,25/12/2023")
    scorer.write(tmp_path / "out.csv")
    first = pl.read_csv(tmp_path / "out.csv")["probability"][0]
    assert first == pytest.approx(formula("attrition", [[0, 1, 0, 0, 31 / 365.25]])[0], abs=1e-5)


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_the_input_is_never_overwritten(scorer, tmp_path, link):
    scorer.source.write_text(HEADER)
    getattr(tmp_path / "link.csv", link)(scorer.source)
    for out in (scorer.source, tmp_path / "link.csv"):
        with pytest.raises(InputError, match="being scored"):
            scorer.write(out)
    assert scorer.source.read_text() == HEADER
