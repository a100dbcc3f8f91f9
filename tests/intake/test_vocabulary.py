import pytest

from staffcast.intake.vocabulary import (
    employment_status,
    header_role,
    names_dates,
    outcome_word,
    yes_may_be_negative,
)

ROLES = {
    "id": "EMPLOYEE_ID|Employee Number|Worker ID|EmpID|Emp #|PERNR|Personalnummer|Pers.-Nr."
    "|person_id_external|ID Funcionário|Driver_ID|N° matricule|工号",
    "bare id": "id|ID",
    "hire date": "DateofHire|Dateofjoining|Rehire Date|orighiredate_key|Start date (dd/mm/yyyy)"
    "|Date d'embauche|Eintrittsdatum",
    "exit date": "Termination Date|LastWorkingDate|terminationdate_key|DateofTermination"
    "|end_employment_date|Fecha de baja",
    "exit reason": "TermReason|termreason_desc|Reason for leaving|primary_termination_reason",
    "status": "STATUS|EmploymentStatus|Employee Status|Beschäftigungsstatus",
    "left flag": "left|Attrition|Termd|terminated|left_company|a_quitte_l_entreprise|Left (Y/N)",
    "active flag": "active|is_active|Employed?",
    "snapshot date": "Snapshot Date|as_of|recorddate_key|Stichtag",
    None: "Manager ID|PositionID|Employee ID (Manager)|contract_end_date|probation_end_date"
    "|Marital Status|EmployeeCount|Number of employees|_fivetran_active|Days left|Leave date"
    "|expected_retirement_date|Employee Name|#|",
}


@pytest.mark.parametrize("role", ROLES)
def test_a_header_has_a_role_only_as_a_whole(role):
    headers = ROLES[role].split("|")
    assert {header: header_role(header) for header in headers} == dict.fromkeys(headers, role)


@pytest.mark.parametrize(
    ("status", "cells"),
    [
        ("left", ["Voluntarily Terminated", "RETIRED ", "Ausgetreten", "Terminated - Voluntary"]),
        ("employed", ["Active", "On leave", "Leave of Absence", "Inactive (on leave)"]),
        (None, ["Pending termination", "Full-time", "Not terminated", "T", "", None, 1]),
    ],
)
def test_a_status_cell_says_who_has_left(status, cells):
    assert [employment_status(cell) for cell in cells] == [status] * len(cells)


def test_headers_of_dates():
    assert all(map(names_dates, ["Review Date", "DOB", "Geburtsdatum", "Last working day"]))
    assert not any(map(names_dates, ["Candidate", "Pay to date", "Updates"]))


def test_words_for_outcomes():
    words = [outcome_word("performance", word) for word in ("Met", "Not met", "Left")]
    assert words == [True, False, None]
    assert [outcome_word("attrition", word) for word in ("Left", "Stayed")] == [True, False]
    assert yes_may_be_negative("attrition", "still_here")
    assert not yes_may_be_negative("attrition", "Attrition status")
    assert yes_may_be_negative("performance", "failed")
