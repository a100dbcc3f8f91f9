import re
import shutil

import pytest

from staffcast.bundle.store import ModelStore
from tests.support.bundles import EXAMPLES, formula, publish
from tests.support.load import steady_load
from tests.support.server import Server, staffcast, wait_until

RATINGS = EXAMPLES["performance"]
PATH = "/predict/performance"


def all_serve(responses, version):
    return len(responses) > 40 and {r.json()["model"]["version"] for r in responses[-40:]} == {
        version
    }


def test_promotion_and_rollback_under_load_fail_no_request(store, tmp_path):
    publish(store, "performance", bias=1)
    with Server(tmp_path, store.root, workers=2) as server:
        with steady_load(server.connect, PATH, RATINGS) as responses:
            wait_until(lambda: all_serve(responses, 1))
            staffcast("models", "promote", "performance", 2, "--models", store.root)
            wait_until(lambda: all_serve(responses, 2))
            staffcast("models", "rollback", "performance", "--models", store.root)
            wait_until(lambda: all_serve(responses, 1))
        responses.append(server.client.post(f"{PATH}?version=2", json=RATINGS))
        metrics = server.client.get("/metrics").text
    assert responses[-1].json()["model"]["version"] == 2
    for answer in (response.json() for response in responses):
        expected = formula("performance", [list(RATINGS.values())], answer["model"]["version"] - 1)
        assert answer["probability"] == pytest.approx(expected[0], abs=1e-5)
    counts = re.findall(r"^staffcast_predictions_total\S+ (\S+)$", metrics, re.MULTILINE)
    assert sum(map(float, counts)) == len(responses)


def test_a_damaged_bundle_leaves_the_old_one_serving_and_openapi_follows_a_sound_one(
    store, tmp_path
):
    def documented_inputs():
        schemas = server.client.get("/openapi.json").json()["components"]["schemas"]
        return schemas["PerformanceRecord"]["required"]

    damaged, narrower = publish(store, "performance"), publish(store, "performance", inputs=2)
    (store.folder("performance", damaged) / "model.onnx").write_bytes(b"cut short")
    with Server(tmp_path, store.root) as server:
        store.promote("performance", damaged)  # as if it had been damaged after the command's check
        wait_until(lambda: "stays as it was" in server.output.read_text())
        assert server.client.post(PATH, json=RATINGS).json()["model"]["version"] == 1
        assert server.client.post(f"{PATH}?version={damaged}", json=RATINGS).status_code == 503
        assert server.client.post(f"{PATH}?version=9", json=RATINGS).status_code == 404
        store.promote("performance", narrower)
        wait_until(lambda: documented_inputs() == ["perception", "memory"])


def test_a_model_changes_with_a_promotion_and_at_no_other_time(store, tmp_path):
    def served(query=""):
        return server.client.post(PATH + query, json=RATINGS).json()["probability"]

    def with_bias(bias):
        return pytest.approx(formula("performance", [list(RATINGS.values())], bias)[0], abs=1e-5)

    def wait_for_a_look_at_the_folder():
        version = publish(store, "attrition")
        store.promote("attrition", version)
        wait_until(lambda: server.client.get("/models/attrition").json()["version"] == version)

    store.promote("performance", publish(store, "performance", bias=1))
    with Server(tmp_path, store.root) as server:
        (store.root / "performance" / "live.json").unlink()
        wait_for_a_look_at_the_folder()
        assert (served(), served("?version=1")) == (with_bias(1), with_bias(0))

        retrained = ModelStore(tmp_path / "retrained")
        publish(retrained, "performance", bias=-1)
        publish(retrained, "performance", bias=2)
        (retrained.root / "performance" / "live.json").unlink()
        shutil.rmtree(store.root / "performance")
        shutil.move(retrained.root / "performance", store.root)
        wait_for_a_look_at_the_folder()
        assert (served(), served("?version=1")) == (with_bias(1), with_bias(-1))

        staffcast("models", "promote", "performance", 2, "--models", store.root)
        wait_until(lambda: served() == with_bias(2))
