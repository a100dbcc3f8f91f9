from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date, timedelta
from urllib.parse import quote

import pytest

from staffcast.decisions.recorder import as_decisions
from staffcast.inference.predictor import Predictor
from staffcast.ledger.database import open_database
from staffcast.ledger.decisions import DecisionLog
from staffcast.ledger.tables import DAY
from tests.support.bundles import EXAMPLES, publish
from tests.support.server import Server, wait_until


def predict(server, who, task="attrition", **changes):
    record = {"employee_id": who, **EXAMPLES[task], **changes}
    return server.client.post(f"/predict/{task}", json=record).json()


def test_a_decision_is_the_answer_as_given_with_the_inputs_used(server):
    answer = predict(server, 1042, department="Legal", home_address="12 Mill Lane")
    found = server.client.get(f"/decisions/{answer['prediction_id']}").json()
    assert answer["warnings"]
    assert answer.items() <= found.items()
    assert found["inputs"] == EXAMPLES["attrition"] | {"department": "Legal"}
    assert (found["key"], found["route"], found["overrides"]) == ("environment", "predict", [])


@pytest.mark.parametrize("route", ["explain", "what-if"])
def test_other_routes_decisions_are_shown_and_explained_too(server, route):
    body = EXAMPLES["attrition"]
    if route == "what-if":
        body = {"record": body, "scenarios": [{"over_time": False}]}
    answer = server.client.post(f"/{route}/attrition", json=body).json()
    path = f"/decisions/{answer['prediction_id']}"
    assert (answer | {"route": route}).items() <= server.client.get(path).json().items()
    assert server.client.get(f"{path}/explanation").json()["probability"] == answer["probability"]


def test_overrides_stand_beside_the_prediction(server):
    answer = predict(server, "overridden")
    path = f"/decisions/{answer['prediction_id']}"
    rulings = [
        {"prediction": False, "reason": "Has a new role."},
        {"band": "low", "reason": "Ditto"},
    ]
    last = [server.client.post(f"{path}/override", json=each) for each in rulings][-1]
    found = server.client.get(path).json()
    assert found == last.json()
    assert answer.items() <= found.items()
    assert [each["reason"] for each in found["overrides"]] == ["Has a new role.", "Ditto"]


def test_an_override_that_is_sent_again_under_its_key_is_added_once(server):
    path = f"/decisions/{predict(server, 'twice')['prediction_id']}"

    def send(reason):
        ruling, once = {"band": "low", "reason": reason}, {"Idempotency-Key": path}
        return server.client.post(f"{path}/override", json=ruling, headers=once)

    with ThreadPoolExecutor(4) as threads:
        answers = [each.json() for each in threads.map(send, ["Moved team."] * 4)]
    assert answers == [server.client.get(path).json()] * 4
    assert len(answers[0]["overrides"]) == 1
    assert send("Another reason.").status_code == 422


def test_an_override_shows_beside_the_persons_next_scores_until_they_are_erased(server):
    contested = predict(server, 5150)["prediction_id"]
    for band in ("medium", "low"):
        ruling = {"band": band, "reason": "Was ill."}
        server.client.post(f"/decisions/{contested}/override", json=ruling)
    records = [{"employee_id": who, **EXAMPLES["attrition"]} for who in ("5150.0", "5151")]
    batch = server.client.post("/predict/attrition/batch", json={"records": records})
    again, other = batch.json()["results"]
    assert again["override"] == predict(server, "5150")["override"]
    assert (again["override"]["prediction_id"], again["override"]["band"]) == (contested, "low")
    assert "Was ill" not in batch.text
    assert "override" not in other | predict(server, 5150, "performance")
    server.client.delete("/employees/5150")
    assert "override" not in predict(server, 5150)


def test_a_decision_is_explained_on_its_own_day_and_horizon(server):
    record = EXAMPLES["attrition"] | {"hire_date": "2019-03-01"}
    asked = {"as_of": "2020-06-30", "horizon": "3m"}
    answer = server.client.post("/predict/attrition", json=record, params=asked).json()
    explained = server.client.get(f"/decisions/{answer['prediction_id']}/explanation").json()
    assert (explained["probability"], explained["as_of"]) == (answer["probability"], "2020-06-30")


@pytest.mark.parametrize(
    "body",
    [
        {"prediction": True},
        {"prediction": True, "reason": " "},
        {"prediction": True, "reason": "Ada\0"},
        {"reason": "Ada"},
        {"band": "Ada", "reason": "Ada"},
    ],
)
def test_an_override_needs_a_ruling_and_a_reason(server, body):
    path = f"/decisions/{predict(server, None)['prediction_id']}/override"
    refusal = server.client.post(path, json=body)
    assert refusal.status_code == 422
    assert "Ada" not in refusal.text


@pytest.mark.parametrize("who", [7041, "HR/2024/07", "Zoë 李 50%?#", "two\nlines", "../up", "end/"])
def test_any_id_can_be_exported_and_erased(server, who):
    answers = [predict(server, who, task) for task in EXAMPLES]
    path = f"/employees/{quote(str(who), safe='')}"
    held = server.client.get(path).json()["decisions"]
    assert [each["prediction_id"] for each in held] == [each["prediction_id"] for each in answers]
    receipt = server.client.delete(path).json()
    assert (receipt["decisions"], receipt["bundles"]) == (2, [])
    assert who not in receipt.values()
    assert server.client.get(path).status_code == 404
    assert server.client.get(f"/decisions/{answers[0]['prediction_id']}").status_code == 404


def test_outcomes_load_as_json_or_a_file_and_are_compared(server):
    chances = [predict(server, f"rated-{n}", "performance")["probability"] for n in range(8)]
    sent = [{"employee_id": f"rated-{n}", "outcome": n < 2} for n in range(5)]
    table = "Staff,Result\nrated-4,Missed\nrated-5,Met\nrated-6,Met\nrated-7,Missed\n"
    path = "/outcomes/performance"
    assert server.client.post(path, json={"outcomes": sent}).json()["new"] == 5
    columns = {"id": "Staff", "target": "Result", "positive": "Met"}
    assert server.client.post(path, files={"file": table}, params=columns).json()["new"] == 3
    refusal = server.client.post(path, json={"outcomes": [{"employee_id": "x", "outcome": "?!"}]})
    assert refusal.json()["errors"][0]["field"] == "outcomes.0"
    (record,) = server.client.get(path).json()["versions"]
    assert (record["compared"], record["actual"]) == (8, 0.5)
    assert record["predicted"] == pytest.approx(chances[0], abs=1e-4)
    assert server.client.delete(path).json() == {"erased": 8}


def test_old_decisions_are_explained_as_made_and_kept_until_retention_is_set(store, tmp_path):
    def decided(days_ago):
        hired = (date.today() - timedelta(1500)).isoformat()
        record = predictor.intake.record(
            EXAMPLES["attrition"] | {"hire_date": hired}, date.today() - timedelta(days_ago)
        )
        answers = predictor.answer([record])
        (made,) = as_decisions(predictor, [record], answers, ["payroll"], "predict", None)
        return made._replace(at=made.at - days_ago * DAY), answers[0]["probability"]

    predictor = Predictor(store.open("attrition"))
    (old, chance), (ancient, _), (foreign, _) = decided(700), decided(900), decided(0)
    store.promote("attrition", publish(store, "attrition", bias=2, holds_people=True))
    with closing(DecisionLog(open_database(f"sqlite:///{tmp_path}/log.db"))) as log:
        log.record([old, ancient, foreign._replace(digest="0" * 16)])
    with Server(tmp_path, store.root) as server:
        explained = server.client.get(f"/decisions/{old.id}/explanation").json()
        effects = sum(factor["effect"] for factor in explained["factors"])
        assert (explained["probability"], explained["model"]["version"]) == (chance, 1)
        assert explained["baseline"] + effects == pytest.approx(chance, abs=1e-5)
        assert "not the one" in server.client.get(f"/decisions/{foreign.id}/explanation").text
        receipt = server.client.delete("/employees/anyone").json()
        assert receipt["bundles"] == [{"task": "attrition", "version": 2}]
        assert server.client.get(f"/decisions/{ancient.id}").status_code == 200
    with Server(tmp_path, store.root, STAFFCAST_RETENTION_DAYS=800) as server:
        wait_until(lambda: server.client.get(f"/decisions/{ancient.id}").status_code == 404)
        assert server.client.get(f"/decisions/{old.id}").status_code == 200
