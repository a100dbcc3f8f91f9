import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

from tests.support.bundles import EXAMPLES, formula

RATINGS, WORKER = EXAMPLES["performance"], EXAMPLES["attrition"]
SECRET = "Quentin-83412"


def predict(server, task, record):
    return server.client.post(f"/predict/{task}", json=record)


def fields_named(response):
    assert response.status_code == 422
    assert response.headers["content-type"] == "application/problem+json"
    return [problem["field"] for problem in response.json()["errors"]]


def test_a_prediction_has_the_documented_shape(server):
    answer = predict(server, "attrition", WORKER | {"employee_id": "E-1042"}).json()
    assert answer.pop("prediction_id")
    assert answer == {
        "employee_id": "E-1042",
        "probability": pytest.approx(formula("attrition", [[0.4, 54e3, 1, 1, 3.5]])[0], abs=1e-6),
        "prediction": True,
        "band": "high",
        "horizon": "12 months",
        "model": {"version": 1, "demo": False},
        "warnings": [],
    }


def test_headers_and_words_mean_the_same_as_names_and_numbers(server):
    spelled = {
        "Perception": "good",
        "Memory": "3",
        "Self control": 2.0,
        "confidence": "Very confident",
    }
    answer = predict(server, "performance", spelled).json()
    assert answer["probability"] == predict(server, "performance", RATINGS).json()["probability"]
    assert "horizon" not in answer


def test_a_hire_date_gives_tenure_as_of_today(server):
    hired = date.today() - timedelta(days=1461)
    by_date = predict(server, "attrition", WORKER | {"hire_date": hired.isoformat()}).json()
    by_years = predict(server, "attrition", WORKER | {"hire_date": 4}).json()
    assert by_date["probability"] == by_years["probability"]


def test_blank_unseen_and_far_values_are_scored_and_named(server):
    odd = WORKER | {"satisfaction": None, "department": SECRET, "salary": 900_000}
    warnings = predict(server, "attrition", odd).json()["warnings"]
    assert [warning.split()[0] for warning in warnings] == ["satisfaction", "salary", "department"]
    assert SECRET not in str(warnings)


def test_a_mistyped_key_is_an_error(server):
    record = {key.replace("salary", "sallary"): value for key, value in WORKER.items()}
    assert fields_named(predict(server, "attrition", record)) == ["salary"]


@pytest.mark.parametrize("value", [0, 6, 5.5, True, SECRET, [SECRET], {"a": SECRET}])
def test_a_bad_rating_is_named_and_not_echoed(server, value):
    response = predict(server, "performance", RATINGS | {"memory": value, "name": SECRET})
    assert fields_named(response) == ["memory"]
    assert SECRET not in response.text


@pytest.mark.parametrize("number", ["NaN", "Infinity", "-Infinity", "1e999", "1e39", "9" * 400])
def test_numbers_that_are_not_finite_are_refused(server, number):
    body = json.dumps(WORKER).replace("54000", number)
    assert fields_named(server.client.post("/predict/attrition", content=body)) == ["salary"]


@pytest.mark.parametrize("path", ["/predict/attrition", "/predict/attrition/batch"])
@pytest.mark.parametrize("body", [b"", b'{"a": "\xff"}', b'{"a": "\\ud800"}', b"{", b"[]", b"7"])
def test_a_body_that_is_not_a_json_object_is_refused(server, path, body):
    response = server.client.post(path, content=body, headers={"content-type": "application/json"})
    assert fields_named(response) in (["body"], ["record"])


def test_a_bad_row_keeps_its_place_in_a_batch(server):
    records = [RATINGS | {"employee_id": 1}, {"memory": SECRET}, RATINGS | {"employee_id": 3}]
    response = server.client.post("/predict/performance/batch", json={"records": records})
    first, bad, last = response.json()["results"]
    assert (first["employee_id"], last["employee_id"]) == (1, 3)
    assert "perception: is missing" in bad["error"]
    assert SECRET not in response.text


def test_an_empty_batch_has_no_results(server):
    response = server.client.post("/predict/performance/batch", json={"records": []})
    assert response.json() == {"results": []}


def test_a_long_batch_stays_in_order(server):
    records = [WORKER | {"employee_id": row, "salary": 20_000 + 30 * row} for row in range(2500)]
    results = server.client.post("/predict/attrition/batch", json={"records": records}).json()
    expected = formula("attrition", [[0.4, each["salary"], 1, 1, 3.5] for each in records])
    assert [each["employee_id"] for each in results["results"]] == list(range(2500))
    assert [each["probability"] for each in results["results"]] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("in_a_form", [False, True])
def test_an_uploaded_file_is_scored(server, in_a_form):
    table = b"Employee ID;Perception;MEMORY;self control;Confidence\n007;4;3;2;5\n008;4;9;2;5\n"
    upload = {"files": {"file": table}} if in_a_form else {"content": table}
    good, bad = server.client.post("/predict/performance/batch", **upload).json()["results"]
    assert good["employee_id"] == "007"
    assert good["probability"] == predict(server, "performance", RATINGS).json()["probability"]
    assert bad["errors"][0]["field"] == "memory"


def test_a_batch_can_carry_its_top_reasons(server):
    response = server.client.post("/predict/attrition/batch?reasons=2", json={"records": [WORKER]})
    factors = server.client.post("/explain/attrition", json=WORKER).json()["factors"]
    reasons = response.json()["results"][0]["reasons"]
    raising = [each["field"] for each in factors if each["effect"] > 0]
    assert [each["field"] for each in reasons] == raising[:2]


def test_concurrent_requests_get_their_own_answers_and_a_bad_one_fails_alone(server):
    def ask(row):
        if row % 3 == 0:
            return predict(server, "performance", RATINGS | {"memory": row % 7, "employee_id": row})
        return predict(server, "attrition", WORKER | {"salary": 500 * row, "employee_id": row})

    with ThreadPoolExecutor(16) as threads:
        responses = list(threads.map(ask, range(240)))
    for row, response in enumerate(responses):
        if row % 3 == 0 and row % 7 in (0, 6):
            assert fields_named(response) == ["memory"]
            continue
        expected = formula("attrition", [[0.4, 500 * row, 1, 1, 3.5]])
        if row % 3 == 0:
            expected = formula("performance", [[4, row % 7, 2, 5]])
        assert response.json()["employee_id"] == row
        assert response.json()["probability"] == pytest.approx(expected[0], abs=1e-5)


def test_unused_keys_are_never_stored(server):
    answer = predict(server, "attrition", WORKER | {"full_name": SECRET}).json()
    decision = server.client.get(f"/decisions/{answer['prediction_id']}")
    assert decision.json()["inputs"] == WORKER
    assert SECRET not in decision.text


def test_a_whole_number_past_64_bits_is_scored_like_any_far_one(server):
    record = EXAMPLES["attrition"] | {"salary": 10**20}
    batch = server.client.post("/predict/attrition/batch", json={"records": [record]})
    for answer in (
        server.client.post("/predict/attrition", json=record).json(),
        *batch.json()["results"],
    ):
        assert "salary is far outside" in answer["warnings"][0]
