import asyncio
import contextlib
import json
import mmap
import select
import socket
import sys
import threading
from pathlib import Path

import pytest

from staffcast.errors import UnavailableError
from staffcast.service import limits
from staffcast.service.running.lanes import Lane
from staffcast.service.running.uploads import Uploads
from tests.support.bundles import EXAMPLES
from tests.support.server import KEY, wait_until

JSON = {"content-type": "application/json"}
BATCH = "/predict/attrition/batch"


def announce(server, path, size):
    """Send the headers of a request whose body has yet to come."""
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\n"
    connection.sendall(f"{head}Expect: 100-continue\r\nContent-Length: {size}\r\n\r\n".encode())
    return connection


@pytest.mark.parametrize(
    ("path", "limit"),
    [
        ("/predict/attrition", limits.RECORD_BYTES),
        ("/explain/attrition", limits.RECORD_BYTES),
        (BATCH, limits.BULK_BYTES),
        ("/forecast/attrition", limits.BULK_BYTES),
        ("/v2/models/attrition/infer", limits.BULK_BYTES),
    ],
)
def test_an_oversized_body_is_refused_before_it_is_sent(server, path, limit):
    with announce(server, path, limit + 1) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_body_of_undeclared_length_is_cut_off(server):
    chunks = (b" " * 100_000 for _ in range(11))
    assert server.client.post("/predict/attrition", content=chunks).status_code == 413


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"records":' + b"[" * 100_000, "nested"),
        (b'{"records":[' + b"0," * limits.ROWS + b"0]}", "100,000 records"),
        (b'{"records":[[' + b"0," * (limits.JSON_VALUES + 1) + b"0]]}", "values"),
        (b'{"records":[[' + b"{}," * limits.JSON_CONTAINERS + b"0]]}", "objects"),
    ],
    ids=["nesting", "rows", "values", "containers"],
)
def test_json_past_a_limit_is_refused(server, body, cause):
    response = server.client.post(BATCH, content=body, headers=JSON)
    assert response.status_code == 413
    assert cause in response.json()["detail"]


def send_batch(server):
    return server.client.post(BATCH, json={"records": [EXAMPLES["attrition"]] * 1000})


def test_uploads_that_never_start_hold_no_memory(server):
    with contextlib.ExitStack() as held:
        for _ in range(4):
            connection = held.enter_context(announce(server, BATCH, limits.BULK_BYTES))
            assert b"100 Continue" in connection.recv(100)
        assert send_batch(server).status_code == 200


def test_uploads_that_stall_near_their_end_make_way(server):
    with contextlib.ExitStack() as held:
        stalled = [held.enter_context(announce(server, BATCH, limits.BULK_BYTES)) for _ in "ab"]
        for connection in stalled:
            assert b"100 Continue" in connection.recv(100)
            connection.sendall(b" " * (limits.BULK_BYTES - 1))

        def one_is_answered():
            assert send_batch(server).status_code == 200
            return select.select(stalled, [], [], 0)[0]

        assert wait_until(one_is_answered)[0].recv(12) == b"HTTP/1.1 408"


def test_bodies_past_the_memory_budget_are_turned_away_until_some_are_released():
    async def fill():
        uploads = Uploads()
        async with asyncio.timeout(None) as deadline:
            with uploads.receiving(deadline, limits.HELD_BYTES) as arrival:
                await uploads.hold(arrival, limits.HELD_BYTES)
            with pytest.raises(UnavailableError), uploads.receiving(deadline, limits.MIB):
                pass
            uploads.release(arrival.held_bytes)
            with uploads.receiving(deadline, limits.MIB) as arrival:
                await uploads.hold(arrival, limits.MIB)
        return arrival.held_bytes

    assert asyncio.run(fill()) == limits.MIB


def test_a_full_lane_refuses_and_then_recovers():
    async def overfill():
        lane, go = Lane(threads=1, most_waiting=2), threading.Event()
        accepted = [asyncio.create_task(lane.run(go.wait)) for _ in range(2)]
        await asyncio.sleep(0)
        with pytest.raises(UnavailableError):
            await lane.run(go.wait)
        go.set()
        return [*await asyncio.gather(*accepted), await lane.run(go.wait)]

    assert asyncio.run(overfill()) == [True] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("route", ["/predict/attrition", "/explain/attrition", BATCH])
def test_a_refused_body_is_let_go(server, route):
    def megabytes():
        pages = Path(f"/proc/{server.process.pid}/statm").read_text().split()[1]
        return int(pages) * mmap.PAGESIZE / limits.MIB

    bad = {"notes": "x" * 1_000_000}
    body, before = json.dumps({"records": [bad]} if route == BATCH else bad), megabytes()
    for _ in range(80):
        assert "is missing" in server.client.post(route, content=body, headers=JSON).text
    assert megabytes() - before < 40
