import json
from contextlib import closing
from datetime import date

import pytest
from typer.testing import CliRunner

from staffcast.cli import app
from staffcast.decisions.recorder import as_decisions
from staffcast.errors import InputError, NotFoundError
from staffcast.inference.predictor import Predictor
from staffcast.ledger.database import default_url, open_database
from staffcast.ledger.decisions import DecisionLog
from tests.ledger.samples import decision, found_in
from tests.support.bundles import EXAMPLES


def run(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("STAFFCAST_DATABASE_URL", raising=False)


@pytest.fixture
def prediction_id(store):
    """The first of six logged predictions, about staff-0 to staff-5."""
    predictor = Predictor(store.open("performance"))
    sent = [EXAMPLES["performance"] | {"employee_id": f"staff-{n}"} for n in range(6)]
    records = [predictor.intake.record(each, date.today()) for each in sent]
    made = as_decisions(
        predictor, records, predictor.answer(records), ["payroll"] * 6, "batch", date.today()
    )
    with closing(DecisionLog(open_database(default_url()))) as log:
        log.record(made)
    return made[0].id


def test_a_key_is_printed_alone_and_never_again():
    secret = run("keys", "create", "payroll", "--scope", "score,audit", "--scope", "admin")
    assert len(secret.split()) == 1
    listed = run("keys", "list")
    assert "payroll  score,audit,admin" in listed
    assert secret.strip() not in listed
    run("keys", "revoke", "payroll")
    assert json.loads(run("keys", "list", "--json"))[0]["revoked"]


def test_listing_keys_where_there_is_no_log_makes_none(tmp_path):
    assert json.loads(run("keys", "list", "--json")) == []
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "command",
    [
        "outcomes load attrition exits.csv --history pay.csv",
        "drift attrition --as-of 2024-03-31",
        "drift attrition --id No",
        "drift attrition --history pay.csv",
        "drift attrition --sheet Staff",
        "drift attrition --encoding cp1251",
        "drift attrition --blank none",
        "drift attrition --date-order day-first",
    ],
)
def test_an_option_that_would_do_nothing_is_refused(command):
    *_, option, _ = arguments = command.split()
    with pytest.raises(InputError, match=option):
        run(*arguments)


def test_drift_with_no_file_is_of_the_log(store, prediction_id):
    assert "6 rows against version 1" in run("drift", "performance", "--models", str(store.root))


def test_erasing_in_the_wrong_folder_is_an_error():
    with pytest.raises(NotFoundError, match="no decision log"):
        run("employees", "erase", "staff-0")


def test_a_decision_is_shown_explained_and_overridden(prediction_id):
    with pytest.raises(InputError, match="--yes, --no or --band"):
        run("decisions", "override", prediction_id, "--reason", "Was on leave.")
    run("decisions", "override", prediction_id, "--no", "--reason", "Was on leave.")
    shown = json.loads(run("decisions", "show", prediction_id))
    assert [(e["prediction"], e["key"]) for e in shown["overrides"]] == [(False, "command-line")]
    explained = json.loads(run("decisions", "explain", prediction_id))
    assert (explained["probability"], len(explained["factors"])) == (shown["probability"], 4)


def test_a_person_is_exported_and_erased(prediction_id, tmp_path):
    held = json.loads(run("employees", "export", " staff-0 "))
    assert [each["prediction_id"] for each in held["decisions"]] == [prediction_id]
    receipt = json.loads(run("employees", "erase", "staff-0", "--models", "elsewhere"))
    assert (receipt["decisions"], receipt["bundles"]) == (1, None)
    assert "no bundle was checked" in receipt["notes"][1]
    assert receipt["receipt_id"] in run("employees", "receipts")
    run("decisions", "vacuum")
    assert found_in(tmp_path / "data", "staff-[01]") == {"staff-1"}


@pytest.mark.parametrize(
    ("asked", "found"), [("1042", 3), ("1042.0", 3), ("01042", 1), ("NA", 1), ("10420", 1)]
)
def test_ids_are_found_as_they_were_once_logged(asked, found):
    logged = ["1042", "1042.0", "1042.00", "01042", "NA", "10420.0", "1042.5"]
    with closing(DecisionLog(open_database(default_url()))) as log:
        log.record([decision(who) for who in logged])
    assert len(json.loads(run("employees", "export", asked))["decisions"]) == found
    assert json.loads(run("employees", "erase", asked))["decisions"] == found


def test_retention_needs_no_service(monkeypatch):
    with closing(DecisionLog(open_database(default_url()))) as log:
        log.record([decision(days_ago=age) for age in (29, 31, 32)])
    monkeypatch.setenv("STAFFCAST_RETENTION_DAYS", "30")
    assert "Erased 2 decisions older than 30 days" in run("decisions", "expire")


def test_outcomes_are_loaded_compared_and_cleared(prediction_id, tmp_path):
    assert "None of the 0" in run("outcomes", "compare", "performance")
    rows = "".join(f"staff-{n},{'yes' if n < 3 else 'no'}\n" for n in range(6))
    (tmp_path / "reviews.csv").write_text(f"Employee ID,Met goals\n{rows}")
    assert "Read 6" in run(
        "outcomes", "load", "performance", "reviews.csv", "--target", "Met goals"
    )
    headers, figures = map(str.split, run("outcomes", "compare", "performance").splitlines())
    assert dict(zip(headers, figures, strict=True))["actual"] == "0.5"
    assert "Erased 6" in run("outcomes", "clear", "performance")
