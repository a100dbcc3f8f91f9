"""Under a system-call trace, neither training nor serving reaches for the network."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from staffcast_training import synthetic
from tests.support.server import STAFFCAST, Server, environment

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")


def traced(log):
    calls = "trace=connect,sendto,sendmsg,sendmmsg"
    return ["strace", "--follow-forks", "--seccomp-bpf", "-e", calls, "--output", str(log)]


def outbound(log):
    return [line for line in log.read_text().splitlines() if "AF_INET" in line]


def test_the_trace_sees_a_connection(server, tmp_path):
    script = f"import socket; socket.create_connection(('127.0.0.1', {server.port}))"
    subprocess.run([*traced(tmp_path / "trace"), sys.executable, "-c", script], check=True)
    assert outbound(tmp_path / "trace")


def test_training_then_serving_opens_no_connection(tmp_path):
    models = tmp_path / "models"
    for task, (make_table, target) in synthetic.LABELLED.items():
        source, log = tmp_path / f"{task}.csv", tmp_path / f"{task}.trace"
        make_table(200, seed=5).write_csv(source)
        train = [*STAFFCAST, "train", task, source, "--target", target, "--models", models]
        subprocess.run([*traced(log), *train], check=True, env=environment())
        assert outbound(log) == []

    log = tmp_path / "serve.trace"
    with Server(tmp_path, models, prefix=traced(log)) as server:
        for task in ("performance", "attrition"):
            upload = (tmp_path / f"{task}.csv").read_bytes()
            server.client.post(f"/predict/{task}/batch", content=upload).raise_for_status()
            server.client.post(f"/explain/{task}", json=server.example(task)).raise_for_status()
        os.killpg(server.process.pid, signal.SIGTERM)
        server.process.wait(60)
    assert outbound(log) == []
