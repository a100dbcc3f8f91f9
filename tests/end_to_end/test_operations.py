import json
import os
import re
import signal
import socket
import time
from pathlib import Path

import pytest

from tests.support.bundles import EXAMPLES, formula, publish
from tests.support.load import steady_load
from tests.support.server import KEY, Server, staffcast, wait_until

RATINGS = EXAMPLES["performance"]
PATH = "/predict/performance"


def workers_of(server):
    children = Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text()
    commands = {int(pid): Path(f"/proc/{pid}/cmdline").read_text() for pid in children.split()}
    return {pid for pid, command in commands.items() if "spawn_main" in command}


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


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="finds workers through /proc")
def test_a_dead_worker_is_replaced_and_sigterm_finishes_what_was_accepted(store, tmp_path):
    with Server(tmp_path, store.root, workers=2) as server:
        victim = min(workers_of(server))
        os.kill(victim, signal.SIGKILL)
        wait_until(lambda: len(workers_of(server) - {victim}) == 2)
        body = json.dumps({"records": [RATINGS] * 500}).encode()
        head = f"POST {PATH}/batch HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\n"
        head += f"Expect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n"
        with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
            connection.sendall(head.encode())
            assert connection.recv(100).startswith(b"HTTP/1.1 100")
            server.process.terminate()
            time.sleep(1)
            connection.sendall(body)
            answer = b"".join(iter(lambda: connection.recv(65536), b""))
        assert answer.count(b"prediction_id") == 500
        assert server.process.wait(60) == 0
