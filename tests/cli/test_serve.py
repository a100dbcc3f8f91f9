import shutil
import socket
import subprocess

import httpx
import pytest

from staffcast.inference.runtime import has_cuda_device
from tests.support.bundles import publish
from tests.support.server import (
    KEY,
    STAFFCAST,
    Server,
    environment,
    free_port,
    staffcast,
    wait_until,
)


def refusal(store, *options, **variables):
    variables = {"STAFFCAST_API_KEY": KEY} | variables
    result = staffcast(
        "serve", "--models", store.root, *options, cwd=store.root.parent, **variables
    )
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1
    return result.stderr


def test_it_needs_a_key(store):
    assert "STAFFCAST_API_KEY" in refusal(store, STAFFCAST_API_KEY=" ")


def test_it_needs_a_model_and_never_falls_back_to_the_demo(store):
    (store.root / "demo").mkdir()
    for task in store.tasks():
        shutil.move(store.root / task, store.root / "demo")
    assert "staffcast train" in refusal(store)


def test_a_damaged_bundle_is_refused_by_name(store):
    (store.folder("attrition", 1) / "model.onnx").write_bytes(b"")
    assert f"{store.folder('attrition', 1)} is damaged: model.onnx" in refusal(store)


@pytest.mark.skipif(has_cuda_device(), reason="this machine has a GPU")
def test_cuda_is_refused_without_a_gpu(store):
    assert "no NVIDIA GPU" in refusal(store, "--device", "cuda")


def test_several_versions_and_no_record_of_the_live_one_stop_it(store):
    publish(store, "attrition")
    (store.root / "attrition" / "live.json").unlink()
    assert "staffcast models promote attrition" in refusal(store, "--workers", 2)


def test_a_bad_setting_is_named(store):
    assert "STAFFCAST_RETENTION_DAYS" in refusal(store, STAFFCAST_RETENTION_DAYS="soon")


def test_a_busy_port_is_named(store):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refusal(store, "--port", taken.getsockname()[1])


def test_it_starts_with_one_task_and_shows_the_provider(store, tmp_path):
    shutil.rmtree(store.root / "performance")
    with Server(tmp_path, store.root) as server:
        provider = server.client.get("/models/attrition").json()["provider"]
        assert server.client.post("/predict/performance", json={}).status_code == 404
        assert "/predict/performance" not in server.client.get("/openapi.json").text
    assert f"attrition: version 1 on {provider}" in server.output.read_text()
    assert "error" not in server.output.read_text().lower()


def test_the_demo_needs_no_key_says_what_it_is_and_leaves_nothing(tmp_path):
    def get(path):
        try:
            return client.get(path).json()
        except httpx.TransportError:
            return None

    port = free_port()
    command, env = [*STAFFCAST, "demo", "--port", str(port)], environment(TMPDIR=tmp_path)
    with (
        subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.DEVNULL) as demo,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client,
    ):
        try:
            wait_until(lambda: get("/health/ready"))
            for task in ("performance", "attrition"):
                answer = client.post(
                    f"/predict/{task}", json=get(f"/models/{task}")["example"]
                ).json()
                assert answer["model"]["demo"] is True
                assert ["synthetic" in warning for warning in answer["warnings"]] == [True]
        finally:
            demo.terminate()
    assert list(tmp_path.iterdir()) == []
