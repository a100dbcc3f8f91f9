"""Several workers under one supervisor, and what happens when any of them is killed."""

import json
import os
import shutil
import signal
import socket
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.bundles import EXAMPLES, publish
from tests.support.server import KEY, Server, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds workers through /proc")

RATINGS = EXAMPLES["performance"]
PATH = "/predict/performance"


def command_of(pid):
    """Empty once the process has ended."""
    try:
        return Path(f"/proc/{pid}/cmdline").read_text()
    except OSError:
        return ""


def workers_of(server):
    children = Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text()
    return {int(pid) for pid in children.split() if "spawn_main" in command_of(pid)}


def both_workers(server):
    wait_until(lambda: len(workers_of(server)) == 2)
    return sorted(workers_of(server))


def version_served(server):
    """On a new connection, which waits until some worker takes it."""
    with server.connect() as client:
        return client.post(PATH, json=RATINGS).json()["model"]["version"]


def is_refusing_connections(server):
    try:
        httpx.get(f"{server.url}/health/live", trust_env=False, timeout=1)
    except httpx.TransportError as error:
        return isinstance(error, httpx.ConnectError)


def test_a_replacement_serves_what_the_others_do_and_sigterm_finishes_accepted_work(
    store, tmp_path
):
    store.promote("performance", publish(store, "performance"))
    damaged = publish(store, "performance")
    (store.folder("performance", damaged) / "model.onnx").write_bytes(b"cut short")
    with Server(tmp_path, store.root, workers=2) as server:
        store.promote("performance", damaged)
        wait_until(lambda: "stays as it was" in server.output.read_text())
        for worker in both_workers(server):
            os.kill(worker, signal.SIGKILL)
            wait_until(lambda worker=worker: not command_of(worker))
        both_workers(server)  # a worker that is still dying would reset the connection
        assert version_served(server) == 2

        body = json.dumps({"records": [RATINGS] * 500}).encode()
        head = f"POST {PATH}/batch HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\n"
        head += f"Expect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n"
        with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
            connection.sendall(head.encode())
            assert connection.recv(100).startswith(b"HTTP/1.1 100")
            server.process.terminate()
            wait_until(lambda: is_refusing_connections(server))
            connection.sendall(body)
            answer = b"".join(iter(lambda: connection.recv(65536), b""))
        assert answer.count(b"prediction_id") == 500
        assert server.process.wait(60) == 0


def test_it_serves_while_any_worker_can_and_then_fails_with_the_cause(store, tmp_path):
    with Server(tmp_path, store.root, workers=2) as server:
        first, second = both_workers(server)
        os.kill(second, signal.SIGKILL)
        shutil.rmtree(store.root / "performance")
        wait_until(lambda: "the others go on" in server.output.read_text())
        assert version_served(server) == 1
        os.kill(first, signal.SIGKILL)
        assert server.process.wait(120) == 1
    last_line = server.output.read_text().splitlines()[-1]
    assert last_line.startswith("staffcast: The performance model that was being served")


def test_workers_end_when_their_supervisor_is_killed(store, tmp_path):
    with Server(tmp_path, store.root, workers=2, TMPDIR=tmp_path) as server:
        workers = both_workers(server)
        server.process.kill()
        wait_until(lambda: not any(map(command_of, workers)))
        assert is_refusing_connections(server)
