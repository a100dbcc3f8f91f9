"""Untidy people get the same probability, id, skip or error at every door."""

from datetime import date

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import staffcast
from staffcast.cli import app
from staffcast.errors import InputError
from tests.support.staff import as_csv

DAY = date(2024, 6, 30)
ASKED = {"as_of": DAY.isoformat()}
CELLS = {
    "satisfaction": ["0.4", "0,25", "7", "", "n/a", "high"],
    "salary": ["54000", "$92,368", "61 000 EUR", "-5", ""],
    "over_time": ["Yes", "non", "0", "", "perhaps"],
    "department": ["Sales", " it ", "Legal", ""],
    "hire_date": [
        "2020-02-03",
        "25/12/2021",
        "3 March 2019",
        "3.5",
        "2025-01-01",
        "2201-05-05",
        "",
    ],
    "exit": ["", "", "", "9999-12-31", "2023-05-17", "2024-07-01", "2001-01-01", "Active", "soon"],
    "status": ["Active", "Active", "Active", "On leave", "Terminated", ""],
}
SPELLINGS = {
    "id": ["employee_id", "EMPLOYEE_ID", "Employee Number", "Worker ID", "emp-id"],
    "salary": ["salary", "Salary", "SALARY"],
    "hire_date": ["hire_date", "Hire Date"],
    "exit": ["Termination Date", "exit_date", "LastWorkingDate"],
    "status": ["Status", "Employment Status"],
}
IDS = ["E{}", "00{}", "10{}.0", " 7{} ", "NA", ""]


@st.composite
def workforces(draw):
    header = {name: draw(st.sampled_from(spellings)) for name, spellings in SPELLINGS.items()}
    people = []
    for number in range(draw(st.integers(5, 8))):
        # Mostly the first spelling, so that one fault at a time decides a person's result.
        cells = {n: draw(st.sampled_from(found[:1] * 8 + found)) for n, found in CELLS.items()}
        cells = {"id": draw(st.sampled_from(IDS)).format(number)} | cells
        people.append({header.get(name, name): cell for name, cell in cells.items()})
    return people


def gist(result):
    probability = result.get("probability")
    near = None if probability is None else pytest.approx(float(probability), abs=1e-5)
    return result["employee_id"], near, result.get("skipped"), result.get("error")


def as_tensors(person):
    inputs = [
        {"name": k, "shape": [1], "datatype": "BYTES", "data": [v]} for k, v in person.items()
    ]
    return {"inputs": inputs}


@pytest.fixture(scope="module")
def predictor(server):
    return staffcast.load("attrition", server.models)


def scored_file(server, folder, content):
    (folder / "in.csv").write_bytes(content)
    command = ["score", "attrition", f"{folder}/in.csv", "--out", f"{folder}/out.parquet"]
    CliRunner().invoke(app, [*command, "--models", str(server.models), "--as-of", str(DAY)])
    return pl.read_parquet(folder / "out.parquet").to_dicts()


@settings(max_examples=30)
@given(people=workforces())
def test_every_door_gives_each_person_the_same_result(server, predictor, tmp_path_factory, people):
    def post(path, **body):
        return server.client.post(path, params=ASKED, **body).json()

    content, from_pandas = as_csv(people), predictor.predict(pd.DataFrame(people), as_of=DAY)
    lists = {
        "batch": post("/predict/attrition/batch", json={"records": people})["results"],
        "list": predictor.predict(people, as_of=DAY),
        "polars": predictor.predict(pl.DataFrame(people), as_of=DAY).to_dicts(),
        "pandas": from_pandas.astype(object).where(from_pandas.notna(), None).to_dict("records"),
    }
    files = {
        "upload": post("/predict/attrition/batch", content=content)["results"],
        "score": scored_file(server, tmp_path_factory.mktemp("door"), content),
    }
    expected = lists["batch"]
    for door, results in (lists | files).items():
        assert [gist(each) for each in results] == [gist(each) for each in expected], door
        first = 2 if door in files else 1
        assert [each["row"] for each in results] == list(range(first, first + len(people))), door

    scored = [each["probability"] for each in expected if "probability" in each]
    if len(scored) >= 5:
        for body in ({"json": {"records": people}}, {"content": content}):
            overall = post("/forecast/attrition", **body)["overall"]
            assert overall["people"] == len(scored)
            assert overall["expected_leavers"] == pytest.approx(sum(scored), abs=0.01)

    for person, result in zip(people, expected, strict=True):
        alone = post("/predict/attrition", json=person)
        inferred = post("/v2/models/attrition/infer", json=as_tensors(person))
        outputs = {each["name"]: each["data"][0] for each in inferred.get("outputs", ())}
        if "probability" in alone:
            assert outputs["probability"] == pytest.approx(alone["probability"], abs=1e-5)
            assert (outputs["employee_id"] or None) == alone["employee_id"] == result["employee_id"]
        else:
            assert alone["detail"] in inferred["error"]

        if "probability" in result:
            assert gist(alone) == gist(result)
        elif "error" in result and result["error"].startswith("exit date"):
            assert any("may have left" in warning for warning in alone["warnings"])
        elif "error" in result:
            assert alone["detail"] == result["error"]
        elif "probability" in alone and result["skipped"].startswith("Already left"):
            assert result["skipped"] in alone["warnings"]
            assert result["skipped"] in outputs["warnings"]


def test_a_missing_column_is_named_at_once(predictor):
    with pytest.raises(InputError, match="lacks: Satisfaction"):
        predictor.predict(pl.DataFrame({"salary": [1]}))
