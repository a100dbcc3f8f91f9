import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from staffcast.errors import InputError, RecordError
from staffcast.intake.ids import id_text
from staffcast.intake.table_source import TableIds
from tests.support.bundles import EXAMPLES

PERSON = EXAMPLES["attrition"]


@pytest.mark.parametrize(
    ("sent", "echoed"),
    [
        (1042.0, 1042),
        ("1042.0", "1042"),
        ("007", "007"),
        (" E1 ", "E1"),
        ("NA", None),
        ("1.10", "1.10"),
    ],
)
def test_an_id_is_echoed_in_its_plain_form(model, sent, echoed):
    assert model().predict(PERSON | {"EMPLOYEE_ID": sent})["employee_id"] == echoed


def test_ids_that_pandas_made_floats_are_whole_again(model):
    frame = pd.DataFrame([PERSON | {"Employee Number": who} for who in (1042, None)])
    assert model().predict(frame)["employee_id"].fillna("-").to_list() == ["1042", "-"]


def test_two_different_ids_are_an_error_unless_one_is_chosen(model):
    person = PERSON | {"Employee Number": 7, "Worker ID": "W9"}
    with pytest.raises(RecordError, match="Employee Number and Worker ID hold different ids"):
        model().predict(person)
    assert "different ids" in model().predict(pl.DataFrame([person]))["error"][0]
    assert model(id_header="WorkerID").predict(person)["employee_id"] == "W9"
    assert model().predict([person], id_column="employee number")[0]["employee_id"] == 7
    assert model().predict(person | {"Worker ID": "7.0"})["employee_id"] == 7


def test_a_mistyped_id_column_is_refused_at_every_door(model):
    for people in (PERSON, [PERSON], pl.DataFrame([PERSON])):
        with pytest.raises(InputError, match="--id"):
            model().predict(people, id_column="Wroker")


def test_a_plain_id_yields_to_an_employee_id_and_a_managers_is_none(model):
    assert model().predict(PERSON | {"id": 1, "emp_no": 2})["employee_id"] == 2
    assert model().predict(PERSON | {"Manager ID": 2})["employee_id"] is None


@given(st.lists(st.none() | st.text("01.NAn-E _", min_size=1, max_size=6)))
def test_a_column_of_ids_reads_as_its_cells_do(cells):
    ids = TableIds(pl.DataFrame({"id": pl.Series(cells, dtype=pl.String)}), [["id"]])
    assert ids.column.to_list() == [id_text(cell) for cell in cells]
