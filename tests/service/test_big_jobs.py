"""Big batches: they take turns, show progress, stop when told to, and stay within their memory."""

import io
import json
import socket
import sqlite3
import sys
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import polars as pl
import pytest

from staffcast.bundle.store import demo_store
from staffcast.service import limits
from tests.support.bundles import EXAMPLES
from tests.support.server import KEY, Server, wait_until

BATCH = "/predict/performance/batch"
RATINGS = EXAMPLES["performance"]
LINES = {"Accept": "application/x-ndjson"}


def table(name, rows):
    ids = pl.select(employee_id=pl.format(name + "-{}", pl.int_range(rows)))
    return ids.with_columns(**RATINGS)


def logged(server, name):
    with closing(sqlite3.connect(server.database_url.removeprefix("sqlite:///"))) as log:
        query = "SELECT count(*) FROM decisions WHERE employee_id LIKE ?"
        return log.execute(query, [f"{name}-%"]).fetchone()[0]


@contextmanager
def largest_job_under_way(server, name):
    body = table(name, limits.ROWS).write_csv().encode()
    head = f"POST {BATCH} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\n"
    with socket.create_connection(("127.0.0.1", server.port), timeout=120) as connection:
        connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        wait_until(lambda: logged(server, name))
        yield connection


@pytest.fixture
def hasty_server(tmp_path, store):
    """With next to no time for a body or a shutdown, and pieces so small that a job is slow."""
    (tmp_path / "sitecustomize.py").write_text(
        "from staffcast.service import limits\n"
        "limits.BODY_SECONDS, limits.KEEP_ALIVE_SECONDS, limits.SHUTDOWN_SECONDS = 3, 2, 0\n"
        "from staffcast.decisions import rosters\n"
        "rosters.PIECE_ROWS = 5"
    )
    with Server(tmp_path, store.root, PYTHONPATH=tmp_path) as server:
        yield server


def test_others_are_answered_beside_a_big_job_and_it_stops_when_its_caller_leaves(server):
    def upload(content):
        return len(server.client.post(BATCH, content=content).json()["results"])

    workbook, middling = io.BytesIO(), table("middling", 2500).write_csv()
    table("small", 5).write_excel(workbook)
    with largest_job_under_way(server, "abandoned"):
        assert (upload(workbook.getvalue()), upload(middling)) == (5, 2500)
    upload(middling)  # any piece that was under way ends before this does
    when_it_stopped = logged(server, "abandoned")
    upload(middling)
    assert logged(server, "abandoned") == when_it_stopped < limits.ROWS


def test_a_body_that_never_starts_times_out_and_so_does_work_at_a_shutdown(hasty_server):
    head = f"POST {BATCH} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\n"
    connect = partial(socket.create_connection, ("127.0.0.1", hasty_server.port), timeout=30)
    with connect() as no_body, connect() as half_a_head:
        no_body.sendall(f"{head}Content-Length: 100\r\n\r\n".encode())
        half_a_head.sendall(head.encode())
        assert no_body.recv(12) == b"HTTP/1.1 408"
        assert half_a_head.recv(12) == b""
    with largest_job_under_way(hasty_server, "cut") as connection:
        hasty_server.process.terminate()
        assert connection.recv(12) == b"HTTP/1.1 503"
        assert hasty_server.process.wait(60) == 0
    assert logged(hasty_server, "cut") < limits.ROWS


@pytest.mark.parametrize("rows", [0, 1, 2001])
def test_json_lines_say_how_many_results_come_and_hold_the_same(server, rows):
    def without_ids(results):
        return [result | {"prediction_id": None} for result in results]

    records = table("lines", rows).to_dicts()
    body = {"records": [{} if at % 1000 == 5 else each for at, each in enumerate(records)]}
    streamed = server.client.post(BATCH, json=body, headers=LINES)
    whole = server.client.post(BATCH, json=body).json()["results"]
    assert streamed.headers["content-type"] == "application/x-ndjson"
    assert streamed.headers["staffcast-rows"] == str(rows)
    assert without_ids(map(json.loads, streamed.text.splitlines())) == without_ids(whole)


def test_json_lines_begin_before_the_work_ends_and_end_with_any_failure(server):
    content = table("streamed", limits.ROWS).write_csv()
    assert server.client.post(BATCH, content=b"a,b\n1,2", headers=LINES).status_code == 422
    path = server.database_url.removeprefix("sqlite:///")
    with (
        server.client.stream("POST", BATCH, content=content, headers=LINES) as response,
        closing(sqlite3.connect(path, timeout=60)) as log,
    ):
        log.execute("BEGIN IMMEDIATE")  # the service can log no more
        *results, last = response.iter_lines()
    assert json.loads(last)["problem"]["status"] == 503
    assert 0 < len(results) == logged(server, "streamed") < limits.ROWS
    wait_until(lambda: server.client.get("/health/ready").is_success)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_short_records_with_long_errors_and_unused_tensors_stay_within_the_sizing(tmp_path):
    ids_only = {"records": [{"employee_id": number} for number in range(limits.ROWS)]}
    size = {"binary_data_size": limits.ROWS}
    tensors = [
        {"name": f"x{n}", "shape": [limits.ROWS], "datatype": "INT8", "parameters": size}
        for n in range(300)
    ]
    header = json.dumps({"inputs": tensors}).encode()
    with Server(tmp_path, demo_store().root) as server:
        with server.client.stream("POST", BATCH, json=ids_only) as response:
            assert sum(map(len, response.iter_bytes())) > 100 * limits.MIB
        refusal = server.client.post(
            "/v2/models/performance/infer",
            content=header + b"\3" * (300 * limits.ROWS),
            headers={"Inference-Header-Content-Length": str(len(header))},
        )
        assert "is missing" in refusal.json()["error"]
        status = Path(f"/proc/{server.process.pid}/status").read_text()
    peak_kb = int(status.partition("VmHWM:")[2].split()[0])
    assert peak_kb < 400_000
