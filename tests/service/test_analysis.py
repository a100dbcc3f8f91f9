import pytest

from staffcast.ledger.database import open_database
from staffcast.ledger.keys import KeyStore
from tests.support.bundles import EXAMPLES
from tests.support.server import Server, wait_until
from tests.support.staff import as_csv, staff

RECORD = EXAMPLES["attrition"]


@pytest.fixture(scope="module")
def forecaster(server):
    engine = open_database(server.database_url)
    secret = KeyStore(engine).create("insight-forecaster", ["forecast"])
    engine.dispose()
    with server.connect(secret) as client:
        wait_until(lambda: client.get("/models/attrition").status_code == 200)
        yield client


@pytest.mark.parametrize("task", EXAMPLES)
def test_an_explanation_adds_up_repeats_and_is_logged(server, task):
    record = EXAMPLES[task] | {"employee_id": f"explained-{task}", "notes": "private"}
    first, again = (server.client.post(f"/explain/{task}", json=record).json() for _ in range(2))
    plain = server.client.post(f"/predict/{task}", json=record).json()
    batch = server.client.post(f"/predict/{task}/batch?reasons=2", json={"records": [record]})
    effects = sum(factor["effect"] for factor in first["factors"])
    assert first["baseline"] + effects == pytest.approx(plain["probability"], abs=1e-5)
    assert {factor["field"]: factor["value"] for factor in first["factors"]} == EXAMPLES[task]
    assert first["factors"] == again["factors"]
    reasons = batch.json()["results"][0]["reasons"]
    alike = [each for each in first["factors"] if each["effect"] * reasons[0]["effect"] > 0]
    assert reasons == alike[:2]
    logged = server.client.get(f"/decisions/{first['prediction_id']}").text
    assert first["factors"][0]["text"] in logged
    assert "private" not in logged


def test_what_if_answers_each_scenario_and_is_logged(server):
    body = {"record": RECORD, "scenarios": [{"satisfaction": 0.9}, {"salary": 500_000}]}
    answer = server.client.post("/what-if/attrition", json=body).json()
    happier, richer = answer["scenarios"]
    assert happier["change"] < 0 < richer["change"]
    assert (len(happier["warnings"]), len(richer["warnings"])) == (0, 1)
    assert server.client.get(f"/decisions/{answer['prediction_id']}").status_code == 200


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("explain", RECORD | {"salary": "SECRET"}, "salary"),
        ("what-if", {"record": RECORD, "scenarios": [{"salery": "SECRET"}]}, "scenarios.0.salery"),
        (
            "what-if",
            {"record": RECORD, "scenarios": [{"salary": ["SECRET"]}]},
            "scenarios.0.salary",
        ),
        ("what-if", {"record": RECORD, "scenarios": [{}] * 1001}, "scenarios"),
        ("what-if", {"record": "SECRET", "scenarios": [{}]}, "record"),
        ("forecast", {"records": staff(5), "groupby": "SECRET"}, "groupby"),
    ],
)
def test_errors_name_the_field_and_not_the_value(server, path, body, field):
    response = server.client.post(f"/{path}/attrition", json=body)
    assert response.status_code == 422
    assert [error["field"] for error in response.json()["errors"]] == [field]
    assert "SECRET" not in response.text


def test_a_forecast_is_the_same_from_records_and_uploads(server):
    records, path = staff(80, rated=True), "/forecast/attrition"
    expected = server.client.post(path, json={"records": records, "group_by": "department"}).json()
    assert len(expected["groups"]) == 3
    assert expected["overall"]["high_performers"]["rated"] == 80
    for upload in ({"content": as_csv(records)}, {"files": {"file": as_csv(records)}}):
        assert server.client.post(f"{path}?group_by=department", **upload).json() == expected


def test_a_forecast_takes_several_columns_and_a_sum(server):
    records, path = staff(120), "/forecast/attrition"
    asked = {"group_by": ["department", "over_time"], "sum": "salary"}
    answer = server.client.post(path, json={"records": records, **asked}).json()
    totals = [group["sum"]["expected"] for group in answer["groups"]]
    assert (len(totals), round(sum(totals) - answer["overall"]["sum"]["expected"])) == (6, 0)
    uploaded = server.client.post(path, params=asked, content=as_csv(records)).json()
    assert [group["sum"]["expected"] for group in uploaded["groups"]] == totals


def test_a_ragged_row_is_counted_and_the_rest_are_forecast(server):
    content = as_csv(staff(9)) + b"0.5,50000,True,IT,3,extra,cells\r\n"
    answer = server.client.post("/forecast/attrition", content=content).json()
    assert (answer["overall"]["people"], answer["skipped"]["rows"]) == (9, 1)


def test_a_forecast_key_reaches_no_individual(forecaster):
    def forecast(records):
        return forecaster.post("/forecast/attrition", json={"records": records}).status_code

    assert forecast(staff(50)) == 403
    assert forecaster.post("/explain/attrition", json=RECORD).status_code == 403
    assert forecaster.post("/what-if/attrition", json={}).status_code == 403
    assert forecaster.get("/models/attrition/drift").status_code == 403


def test_drift_follows_real_traffic_only(store, tmp_path):
    with Server(tmp_path / "server", store.root) as server:

        def after(records, query=""):
            server.client.post("/predict/attrition/batch", json={"records": records})
            answer = server.client.get(f"/models/attrition/drift{query}").json()
            return answer["status"], answer["rows"], answer["drifted"]

        server.client.post("/what-if/attrition", json={"record": RECORD, "scenarios": [{}]})
        server.client.post("/forecast/attrition", json={"records": staff(50)})
        assert after([]) == ("too few to say", 0, [])
        assert after(staff(200)) == ("steady", 200, [])
        assert after([RECORD | {"employee_id": "polled"}] * 300) == ("steady", 201, [])
        assert after(staff(150, 2, salary=30_000), "?last=150") == ("drifted", 150, ["salary"])
