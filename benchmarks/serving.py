"""Single records on one core: Staffcast with everything on, and its peers with their extras off."""

import contextlib
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import httpx

from benchmarks.harness import (
    HERE,
    ON_SERVER_CPU,
    background,
    load,
    print_table,
    staffcast_on_one_core,
)
from tests.support.server import free_port, wait_until

PEERS = {
    "FastAPI": ("fastapi==0.170.9", ("def", "async")),
    "MLServer": ("mlserver==1.7.1", ("direct", "batched")),
    "BentoML": ("bentoml==1.4.40", ("direct", "batched")),
    "LitServe": ("litserve==0.2.19", ("direct", "batched")),
}
_SHARED = ("onnxruntime==1.32.0", "uvicorn==0.58.0", "uvloop", "httptools")
_RECORDS = 5000
_ROUNDS = 3


class Result(NamedTuple):
    per_second: float
    p99_ms: float
    median_ms: float


def measure(workloads, seconds):
    results = {}
    for workload in workloads:
        records = workload.records(_RECORDS)
        with staffcast_on_one_core(workload.models) as server:
            ours = _time(f"{server.url}/predict/{workload.task}", records, seconds)
        peers = {
            f"{peer}, {mode}": _time_peer(peer, mode, workload, records, seconds)
            for peer, (_, modes) in PEERS.items()
            for mode in modes
        }
        results[workload.task] = {"Staffcast": ours, **peers}
        report(workload.task, ours, peers)
    return results


def _time(url, bodies, seconds):
    """The median of a few rounds, after a warm-up."""
    load(url, bodies, 64, 2, may_refuse=True)
    busy = [load(url, bodies, 64, seconds) for _ in range(_ROUNDS)]
    return Result(
        statistics.median(each.per_second for each in busy),
        statistics.median(each.p99_ms for each in busy),
        load(url, bodies, 1, seconds).median_ms,
    )


def _time_peer(peer, mode, workload, records, seconds):
    with ready_peer(peer, mode, workload, records) as (url, bodies):
        return _time(url, bodies, seconds)


@contextlib.contextmanager
def ready_peer(peer, mode, workload, records):
    """Its address and the records as it takes them, once it has given the model's answer."""
    path, bodies = "/predict", records
    if peer == "BentoML":
        bodies = [{"records": [record]} for record in records]
    if peer == "MLServer":
        path, bodies = "/v2/models/m/infer", [_tensor(row) for row in workload.matrix(len(records))]
    with _running(peer, mode, workload.predictor.bundle.folder) as url:
        answer = wait_until(lambda: _try_post(url + path, bodies[0]), seconds=120)
        expected = workload.predictor.predict(records[0])["probability"]
        numbers = re.findall(r"\d\.\d+(?:e-\d+)?", answer)
        if not any(abs(float(number) - expected) < 1e-5 for number in numbers):
            raise RuntimeError(f"{peer} does not give the model's answer: {answer}")
        yield url + path, bodies


@contextlib.contextmanager
def _running(peer, mode, bundle):
    programs, port = _environment(peer), free_port()
    command = [programs / "python", HERE / "peers" / f"on_{peer.lower()}.py"]
    if peer == "BentoML":
        command = [programs / "bentoml", "serve", "on_bentoml:Scorer", "--host=127.0.0.1"]
        command += [f"--port={port}", f"--working-dir={HERE / 'peers'}"]
    with tempfile.TemporaryDirectory() as home:
        variables = {"BUNDLE": str(bundle.resolve()), "PORT": str(port), "MODE": mode}
        variables |= {"BENTOML_DO_NOT_TRACK": "True", "BENTOML_HOME": home}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with background([*ON_SERVER_CPU, *command], env=os.environ | variables, cwd=home, **quiet):
            yield f"http://127.0.0.1:{port}"


def _environment(peer):
    """The peer's own virtual environment, made on first use, under PEERS_DIR if that is set."""
    folder = Path(os.environ.get("PEERS_DIR", HERE / ".peers")).resolve() / peer.lower()
    if not (folder / "installed").exists():
        uv = [sys.executable, "-m", "uv", "--quiet"]  # pip cannot resolve MLServer's pins
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, folder], check=True)
        install = [*uv, "pip", "install", "--python", folder, PEERS[peer][0], *_SHARED]
        subprocess.run(install, check=True)
        (folder / "installed").touch()
    return folder / "bin"


def _tensor(row):
    data = [0 if value != value else float(str(value)) for value in row]
    return {"inputs": [{"name": "x", "shape": [1, len(row)], "datatype": "FP32", "data": data}]}


def _try_post(url, body):
    with contextlib.suppress(httpx.TransportError):
        response = httpx.post(url, json=body, trust_env=False)
        return response.is_success and response.text


def report(task, ours, peers):
    rows = [
        (
            name,
            f"{each.per_second:,.0f}",
            f"{ours.per_second / each.per_second:.1f}x",
            f"{each.p99_ms:.1f}",
            f"{each.median_ms:.2f}",
        )
        for name, each in {"Staffcast": ours, **peers}.items()
    ]
    headings = ("Server", "Requests/s", "Staffcast's lead", "p99 ms, 64 connections")
    print_table(f"One record a request: {task}", (*headings, "Median ms, 1 connection"), rows)
