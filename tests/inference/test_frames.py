from datetime import date

import pandas as pd
import polars as pl
import pytest

import staffcast
from staffcast.errors import InputError
from staffcast.intake.options import IntakeOptions
from tests.support.bundles import EXAMPLES

TODAY = date(2024, 1, 1)
GOOD = EXAMPLES["attrition"] | {"hire_date": "2020-02-03"}
RECORDS = [
    GOOD | {"employee_id": "007"},
    GOOD | {"employee_id": "008", "satisfaction": 1e31},
    GOOD | {"employee_id": "009", "satisfaction": None, "department": "Legal", "hire_date": None},
    GOOD | {"employee_id": "010", "satisfaction": 1.234, "over_time": None, "department": None},
]


@pytest.fixture
def predictor(store):
    return staffcast.load("attrition", store.root)


def assert_as_records_are(predictor, rows):
    for row, answer in zip(rows, predictor.predict(RECORDS, as_of=TODAY), strict=True):
        assert row["error"] == answer.get("error")
        assert row["warnings"] == (" ".join(answer.get("warnings", [])) or None)
        for name in ("probability", "prediction", "band"):
            assert row[name] == answer.get(name)
    assert [row["employee_id"] for row in rows] == ["007", "008", "009", "010"]


@pytest.mark.parametrize("dates", [pl.String, pl.Date, pl.Datetime("ms", "Asia/Tokyo")])
def test_a_polars_frame_scores_as_its_records_do(predictor, dates):
    frame = pl.DataFrame(RECORDS).with_columns(
        pl.col("hire_date").str.to_date().cast(dates), pl.col("department").cast(pl.Categorical)
    )
    assert_as_records_are(predictor, predictor.predict(frame, as_of=TODAY).to_dicts())


@pytest.mark.parametrize(
    "retype",
    [
        lambda frame: frame,
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype({"hire_date": "datetime64[ns]", "department": "category"}),
        lambda frame: frame.assign(hire_date=pd.to_datetime(frame.hire_date, utc=True)),
    ],
)
def test_a_pandas_frame_scores_as_its_records_do_and_keeps_its_index(predictor, retype):
    frame = retype(pd.DataFrame(RECORDS, index=[7, 7, 3, 1]))
    found = predictor.predict(frame, as_of=TODAY)
    assert found.index.to_list() == [7, 7, 3, 1]
    rows = found.astype(object).where(found.notna(), None).to_dict("records")
    assert_as_records_are(predictor, rows)


@pytest.mark.parametrize("kind", [pl.DataFrame, pd.DataFrame])
def test_frames_with_no_rows_or_no_good_row_or_a_missing_column(predictor, kind):
    assert len(predictor.predict(kind(RECORDS).head(0))) == 0
    assert "finite" in predictor.predict(kind(RECORDS[1:2]))["error"][0]
    with pytest.raises(InputError, match="lacks"):
        predictor.predict(kind({"a": [1]}))


def test_an_uploaded_row_reads_the_same_without_its_file(predictor):
    content = (
        "Employee ID;Satisfaction;Salary;OverTime;Department;Hire Date\n"
        "007;1,234;45.000;Ja;IT;03/04/2020\n"
        "008;0,5;50.000,5;Nein;;25/04/2020\n"
        "009;0,5;1;Ja;IT;25/04/2020;shifted\n"
        f"{'9' * 201};0,5;1;Ja;IT;25/04/2020\n"
    )
    roster = predictor.intake.file(content.encode(), IntakeOptions(day=TODAY))
    good, (shifted, long_id) = roster.records(roster.people), roster.problems.values()
    assert [record.employee_id for record in good] == ["007", "008"]
    assert good[0].inputs["hire_date"] == "2020-04-03"
    again = [predictor.intake.record(record.inputs, TODAY) for record in good]
    assert predictor.answer(again)[0]["probability"] == predictor.answer(good)[0]["probability"]
    for alone, in_file in zip(again, good, strict=True):
        assert alone.row == pytest.approx(in_file.row, nan_ok=True)
    assert "7 cells" in str(shifted)
    assert "employee_id" in str(long_id)
