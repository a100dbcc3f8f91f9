"""A repeat under one Idempotency-Key gets the first answer, and logs nothing."""

import json
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import polars as pl
import pytest

from tests.service.test_access import create_key
from tests.service.test_big_jobs import BATCH, LINES, logged, table
from tests.support.bundles import EXAMPLES, publish
from tests.support.server import Server

RATINGS = EXAMPLES["performance"]


def tensors(record):
    datatypes = {str: "BYTES", int: "INT64"}
    return {
        "inputs": [
            {"name": name, "shape": [1], "datatype": datatypes[type(value)], "data": [value]}
            for name, value in record.items()
        ]
    }


BODIES = {
    "/predict/performance": dict,
    "/predict/performance?version=1": dict,
    "/explain/performance": dict,
    "/what-if/performance": lambda record: {"record": record, "scenarios": [{"memory": 1}]},
    BATCH: lambda record: {"records": [record, {"employee_id": "bad"}]},
    "/v2/models/performance/infer": tensors,
}
each_route = pytest.mark.parametrize("path", BODIES)


@pytest.fixture
def name():
    """Of this test's people, and its key."""
    return f"k{uuid4().hex}"


def send(client, path, name, key=None, **changes):
    body = BODIES[path](RATINGS | {"employee_id": f"{name}-1"} | changes)
    return client.post(path, json=body, headers={"Idempotency-Key": key or name})


@each_route
def test_repeats_at_once_or_later_get_one_answer_and_one_decision(server, path, name):
    with ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(lambda _: send(server.client, path, name), range(6)))
    answers.append(send(server.client, path, name))
    assert {(each.status_code, each.text) for each in answers} == {(200, answers[0].text)}
    assert logged(server, name) == 1
    assert send(server.client, path, name, key=f"{name}-again").text != answers[0].text


@each_route
def test_anything_else_under_the_key_is_refused(server, path, name):
    send(server.client, path, name)
    others = [send(server.client, other, name) for other in BODIES if other != path]
    others += [send(server.client, path, name, memory=memory) for memory in (1, 99)]
    for refusal in others:
        assert refusal.status_code == (400 if "/v2" in refusal.url.path else 422)
        assert "Idempotency-Key was used" in refusal.text
    assert logged(server, name) == 1


@each_route
def test_erasure_reaches_the_stored_answer(server, path, name):
    send(server.client, path, name)
    assert server.client.delete(f"/employees/{name}-1").is_success
    repeat = send(server.client, path, name)
    assert repeat.status_code == (200 if path == BATCH else 410)
    assert "erased" in repeat.text
    assert name not in repeat.text
    assert logged(server, name) == 0


def test_a_refused_request_does_not_use_up_its_key(server, name):
    assert send(server.client, "/predict/performance", name, memory=99).status_code == 422
    assert send(server.client, "/predict/performance", name).status_code == 200
    assert send(server.client, "/predict/performance", name, key="k" * 256).status_code == 422


def test_callers_do_not_share_keys(server, name):
    first = send(server.client, "/predict/performance", name)
    with server.connect(create_key(server, name, "score")) as other:
        assert send(other, "/predict/performance", name).text != first.text
    assert logged(server, name) == 2


def test_a_form_is_the_same_whatever_its_boundary(server, name):
    files, headers = {"file": table(name, 3).write_csv()}, {"Idempotency-Key": name}
    first, second = (server.client.post(BATCH, files=files, headers=headers) for _ in "12")
    assert first.request.headers["content-type"] != second.request.headers["content-type"]
    assert (first.status_code, first.text) == (200, second.text)


def test_answers_outlive_a_kill_and_a_promotion_and_a_cut_batch_goes_on(store, tmp_path, name):
    content, headers = table("cut", 10_000).write_csv(), LINES | {"Idempotency-Key": "cut"}
    with Server(tmp_path, store.root) as server:
        before = [send(server.client, path, name, key=path).text for path in BODIES]
        with server.client.stream("POST", BATCH, content=content, headers=headers) as cut:
            first_line = next(cut.iter_lines())
    store.promote("performance", publish(store, "performance", bias=1))
    with Server(tmp_path, store.root) as server:
        assert [send(server.client, path, name, key=path).text for path in BODIES] == before
        lines = server.client.post(BATCH, content=content, headers=headers).text.splitlines()
        assert logged(server, "cut") == 10_000
    assert lines[0] == first_line
    assert [json.loads(line)["employee_id"] for line in lines] == [
        f"cut-{n}" for n in range(10_000)
    ]


def test_a_batch_that_goes_on_repeats_the_first_answer_on_a_later_raters_row(server, name):
    raters = [table(name, 3000).with_columns(rater=pl.lit(kind)) for kind in ("self", "manager")]
    content, headers = pl.concat(raters).write_csv(), LINES | {"Idempotency-Key": name}
    with server.client.stream("POST", BATCH, content=content, headers=headers):
        pass

    def answer(_):
        return server.client.post(BATCH, content=content, headers=headers).text

    with ThreadPoolExecutor(2) as threads:
        [text] = set(threads.map(answer, range(2)))
    ids = [json.loads(line)["prediction_id"] for line in text.splitlines()]
    assert ids[:3000] == ids[3000:]
    assert logged(server, name) == len(set(ids)) == 3000
