import pytest

from tests.support.bundles import EXAMPLES
from tests.support.staff import as_csv

PERSON = EXAMPLES["attrition"] | {"hire_date": "2020-01-01"}


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("verison=9", "query.verison: is unknown; this route takes"),
        ("as_of=", "query.as_of"),
        ("as_of=20", "query.as_of"),
        ("version=1&version=1", "more than once"),
        ("horizon=2y", "from 1 to 12"),
        ("jane%20doe=1", "query.(other)"),
    ],
)
@pytest.mark.parametrize("route", ["predict/attrition", "explain/attrition"])
def test_a_parameter_is_used_or_refused(server, route, query, cause):
    answer = server.client.post(f"/{route}?{query}", json=PERSON)
    assert (answer.status_code, cause in answer.json()["detail"]) == (422, True)


def test_the_key_is_checked_before_the_query(server):
    with server.connect(None) as stranger:
        assert stranger.post("/predict/attrition?verison=9", json=PERSON).status_code == 401


def test_tenure_is_counted_to_the_day_asked_about(server):
    then = server.client.post("/predict/attrition?as_of=2020-01-01", json=PERSON).json()
    new_hire = server.client.post("/predict/attrition", json=PERSON | {"hire_date": 0}).json()
    assert then["probability"] == new_hire["probability"]
    again = server.client.get(f"/decisions/{then['prediction_id']}/explanation").json()
    assert again["probability"] == then["probability"]


def test_the_chance_never_falls_as_the_horizon_grows(server):
    answers = [
        server.client.post(f"/predict/attrition?horizon={months}m", json=PERSON).json()
        for months in (3, 6, 12)
    ]
    assert [each["horizon"] for each in answers] == ["3 months", "6 months", "12 months"]
    assert answers[0]["probability"] < answers[1]["probability"] < answers[2]["probability"]


def test_a_leaver_is_neither_scored_nor_logged_unless_asked_for(server):
    content = as_csv([{"Worker ID": "gone-1", **PERSON, "Status": "Terminated"}])
    [result] = server.client.post("/predict/attrition/batch", content=content).json()["results"]
    assert (result["row"], result["employee_id"], "probability" in result) == (2, "gone-1", False)
    assert server.client.get("/employees/gone-1").status_code == 404
    server.client.post("/predict/attrition/batch?include_leavers=true", content=content)
    assert len(server.client.get("/employees/gone-1").json()["decisions"]) == 1
