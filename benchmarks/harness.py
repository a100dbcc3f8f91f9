"""Servers on one core, load from another, and tables of results."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.support.server import KEY, Server

SERVER_CPU, LOAD_CPU = sorted(os.sched_getaffinity(0))[:2]
ON_SERVER_CPU = ("taskset", "--cpu-list", str(SERVER_CPU))
HERE = Path(__file__).parent


class Load(NamedTuple):
    requests: int
    seconds: float
    median_ms: float
    p99_ms: float
    refused: int
    lost: int

    @property
    def per_second(self):
        return (self.requests - self.refused) / self.seconds


class Usage(NamedTuple):
    seconds: float
    peak_mb: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.peak_mb:,.0f} MB"


@contextlib.contextmanager
def staffcast_on_one_core(models):
    """As shipped: a key, metrics, the access log and a durable SQLite decision log."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), models, prefix=ON_SERVER_CPU) as server,
    ):
        yield server


def load(url, bodies, connections, seconds, *, may_refuse=False):
    """Send the JSON bodies round and round with wrk."""
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(json.dumps(body) + "\n" for body in bodies)
        file.flush()
        command = ["taskset", "--cpu-list", str(LOAD_CPU), "wrk", "--threads=1", "--timeout=30"]
        command += [f"--connections={connections}", f"--duration={seconds}"]
        command += [f"--script={HERE / 'bodies.lua'}", url, "--", file.name, KEY]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    result = Load(**json.loads(output.splitlines()[-1]))
    if not may_refuse and (result.refused or result.lost):
        raise RuntimeError(f"{url} failed some requests: {result}")
    return result


def run(*command, **options):
    """The wall time and peak memory of one command."""
    with tempfile.NamedTemporaryFile("r") as peak:
        # GNU time is small. A child of this process would start with our memory as its peak.
        timed = ["time", "--format=%M", f"--output={peak.name}", *map(str, command)]
        started = time.perf_counter()
        result = subprocess.run(timed, capture_output=True, text=True, **options)
        seconds = time.perf_counter() - started
        if result.returncode:
            raise RuntimeError(result.stderr)
        return Usage(seconds, int(peak.read()) / 1024)


@contextlib.contextmanager
def background(command, **options):
    process = subprocess.Popen(command, start_new_session=True, **options)
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def peak_mb(pid):
    status = dict(line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1024


def print_table(title, headings, rows):
    print(f"\n### {title}\n")
    for row in (headings, ["---"] * len(headings), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
