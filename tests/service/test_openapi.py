import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.server import KEY, Server


@pytest.mark.parametrize("task", ["performance", "attrition"])
def test_the_document_shows_the_live_models_fields(demo_server, task):
    document = demo_server.client.get("/openapi.json").json()
    body = document["paths"][f"/predict/{task}"]["post"]["requestBody"]
    name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
    inputs = demo_server.client.get(f"/models/{task}").json()["inputs"]
    assert document["components"]["schemas"][name]["required"] == [each["name"] for each in inputs]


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
