import stat

import pytest

import staffcast
from staffcast.decisions.runs import workbooks
from staffcast.errors import InputError
from tests.support.libreoffice import cells_shown
from tests.support.runs import JANUARY, people
from tests.support.staff import as_csv


def test_each_workbook_ranks_its_own_people_with_their_reasons(office):
    records = people(45)
    office.run(records, JANUARY, "--reasons", 3)
    answers = staffcast.load("attrition", office.store.root).predict(records, as_of=JANUARY)
    for department, rows in office.workbooks().items():
        theirs = [
            (answer["probability"], record["Employee ID"], record["Name"])
            for record, answer in zip(records, answers, strict=True)
            if record["department"] == department
        ]
        listed = [(row["probability"], row["employee_id"], row["Name"]) for row in rows]
        assert listed == sorted(theirs, reverse=True)
        assert [row["rank"] for row in rows] == list(range(1, len(rows) + 1))
    high = [row for row in office.listed().values() if row["band"] == "high"]
    reasons = [row[f"reason_{rank}"] for row in high for rank in (1, 2, 3)]
    assert high and all(row["reason_1"] for row in high)
    assert all("higher risk" in reason for reason in filter(None, reasons))
    assert {stat.S_IMODE(path.stat().st_mode) for path in office.out.iterdir()} == {0o600}


def test_libreoffice_shows_ids_accents_and_formulas_as_they_were_written(office):
    ids = ["007", "12345678901234567890", "1E5", "MAR-01", "+4412"]
    names = ["Łukasz Żółć", "=1+1", "@SUM(A1)", '=HYPERLINK("x")', "李 明"]
    records = [
        record | {"Employee ID": who, "Name": name, "Cost centre": "00120"}
        for record, who, name in zip(people(5, department="IT"), ids, names, strict=True)
    ]
    office.run(records, JANUARY, "--keep", "Cost centre")
    [[headers, *rows]] = cells_shown(office.out / "IT.xlsx")
    shown = [dict(zip(headers, row, strict=True)) for row in rows]
    assert {row["employee_id"]: row["Name"] for row in shown} == dict(zip(ids, names, strict=True))
    assert {row["Cost centre"] for row in shown} == {"00120"}
    assert shown[0]["probability"] == f"{office.workbooks()['IT'][0]['probability']:.1%}"


def test_awkward_values_stay_in_the_folder_and_lose_nobody(office):
    units = ["../up", "R&D/QA", "R&D:QA", "Sales", " SALES", "", "CON", "x" * 400, "summary.html"]
    records = [record | {"Unit": unit} for record, unit in zip(people(9), units, strict=True)]
    office.run(records, by="unit")
    found = office.workbooks()
    assert (len(found), len(office.listed()), len(found["Sales"])) == (8, 9, 2)
    assert found["(blank)"][0]["employee_id"] == "00005"
    assert not list(office.folder.glob("*.xlsx"))


def test_a_row_whose_cells_have_slipped_goes_to_no_ones_list(office):
    lines = as_csv(people(30, department="IT")).splitlines()
    lines[5] += b",one,too many"
    office.run(b"\n".join(lines))
    assert {name: len(rows) for name, rows in office.workbooks().items()} == {
        "IT": 29,
        "(blank)": 1,
    }


def test_only_a_persons_own_name_is_copied_unasked_and_no_header_is_taken_twice(office):
    others = {"Manager Name": "Ann Lee", "Spouse Name": "Bo Lee", "Band": "B2", "rank": "Captain"}
    keep = ("--keep", "Band", "--keep", "rank", "--keep", "Employee ID")
    office.run(people(6, **others), JANUARY, *keep)
    row = office.listed()["00000"]
    assert list(row)[:5] == ["rank", "employee_id", "Name", "Band (kept)", "rank (kept)"]
    assert not {"Ann Lee", "Bo Lee"} & set(row.values())


def test_too_many_workbooks_are_refused(office, monkeypatch):
    monkeypatch.setattr(workbooks, "MOST_WORKBOOKS", 9)
    with pytest.raises(InputError, match="has 10 values"):
        office.run(people(10), by="Employee ID")
