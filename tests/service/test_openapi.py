import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.server import KEY, Server


@pytest.mark.parametrize("task", ["performance", "attrition"])
def test_the_document_shows_the_live_models_fields(demo_server, task):
    document = demo_server.client.get("/openapi.json").json()
    body = document["paths"][f"/predict/{task}"]["post"]["requestBody"]
    name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
    inputs = demo_server.client.get(f"/models/{task}").json()["inputs"]
    assert document["components"]["schemas"][name]["required"] == [each["name"] for each in inputs]


def operations(document):
    return [
        (path, method, each)
        for path, by in document["paths"].items()
        for method, each in by.items()
    ]


@pytest.mark.parametrize("key", [None, KEY])
def test_every_example_runs_as_it_stands_and_gets_the_answer_shown(demo_server, key):
    with demo_server.connect(key) as reader:
        document = reader.get("/openapi.json").json()
    record = demo_server.example("attrition")
    decision = demo_server.client.post("/predict/attrition", json=record).json()["prediction_id"]
    with_bodies = [each for each in operations(document) if "requestBody" in each[2]]
    assert len(with_bodies) >= 14
    for path, method, operation in with_bodies:
        example = operation["requestBody"]["content"]["application/json"]["example"]
        url = path.replace("{prediction_id}", decision)
        answer = demo_server.client.request(method, url, json=example)
        assert answer.status_code == 200, (path, answer.text)
        assert '"error"' not in answer.text, path
        shown = operation["responses"]["200"]["content"]["application/json"].get("example", {})
        for name in {"probability", "band", "overall"} & set(shown):
            assert shown[name] == answer.json()[name], path


def test_categories_and_ranges_are_shown_only_to_a_key(server):
    for key in (None, "not-a-key"):
        with server.connect(key) as stranger:
            text = stranger.get("/openapi.json").text
        assert not any(learnt in text for learnt in ("Sales", "Support", "120,000"))
    fields = server.client.get("/openapi.json").json()["components"]["schemas"]["AttritionRecord"]
    assert fields["properties"]["department"]["examples"] == ["IT", "Sales", "Support"]
    assert "20,000 to 120,000" in fields["properties"]["salary"]["description"]


def test_each_operation_names_its_scope_and_its_errors(server):
    paths = server.client.get("/openapi.json").json()["paths"]
    predict = paths["/predict/attrition"]["post"]
    assert "`score` scope" in predict["description"]
    assert {"401", "403", "404", "408", "410", "413", "422", "503"} <= set(predict["responses"])
    assert "410" not in paths["/predict/attrition/batch"]["post"]["responses"]
    assert "`admin` scope" in paths["/employees/{employee_id}"]["delete"]["description"]
    assert "422" not in paths["/v2/models/attrition/infer"]["post"]["responses"]


def test_the_docs_page_shows_categories_once_authorised(server, browser):
    page = browser.new_page()
    page.goto(f"{server.url}/docs#/Predict/predict_attrition")
    body = page.locator(".opblock.is-open textarea")
    expect(body).to_have_value(re.compile('"department": null'), timeout=30_000)
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(KEY)
    page.get_by_role("button", name="Apply credentials").click()
    expect(body).to_have_value(re.compile('"department": "Sales"'), timeout=30_000)
    with page.expect_response("**/predict/attrition*") as answered:
        page.get_by_role("button", name="Execute").click()
    assert answered.value.json()["warnings"] == []


def test_the_docs_page_runs_its_examples_with_nothing_from_elsewhere(demo_server, browser):
    page, fetched = browser.new_page(extra_http_headers={"Authorization": f"Bearer {KEY}"}), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(f"{demo_server.url}/docs")
    for path in ("/predict/performance", "/predict/attrition/batch", "/what-if/attrition"):
        operation = page.locator(".opblock").filter(has=page.locator(f'[data-path="{path}"]'))
        operation.locator(".opblock-summary-control").click()
        with page.expect_response(f"**{path}*") as answered:
            operation.get_by_role("button", name="Execute").click()
        assert answered.value.status == 200
        assert "probability" in answered.value.text()
    assert all(url.startswith((demo_server.url, "data:", "blob:")) for url in fetched)


def test_schemathesis_finds_nothing(store, tmp_path):
    configuration = Path(__file__).parents[2] / "schemathesis.toml"
    with Server(tmp_path, store.root) as server:
        command = [sys.executable, "-m", "schemathesis.cli", "--config-file", configuration, "run"]
        command += [f"{server.url}/openapi.json", "--header", f"Authorization: Bearer {KEY}"]
        command += ["--max-examples=10", "--seed=1", "--phases=examples,coverage,fuzzing"]
        result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 0, result.stdout[-5000:]
