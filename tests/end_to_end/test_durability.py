"""No answer leaves unrecorded, whatever happens to the process, the disk or the database."""

import json
import resource
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import httpx
import pytest

from staffcast.ledger.backup import back_up
from staffcast.ledger.database import open_database
from staffcast.ledger.decisions import DecisionLog
from staffcast.ledger.restore import restore
from tests.ledger.postgres import PASSWORD, running_postgres
from tests.ledger.samples import found_in
from tests.support.bundles import EXAMPLES
from tests.support.load import steady_load
from tests.support.server import Server, staffcast, wait_until

PATH = "/predict/attrition"
RECORD = {"employee_id": "Lovelace", **EXAMPLES["attrition"]}


@pytest.fixture(scope="module")
def postgres():
    with running_postgres() as server:
        yield server


def statuses(results):
    return Counter(getattr(each, "status_code", "no answer") for each in list(results))


def wait_for(results, status, more=1):
    wanted = statuses(results)[status] + more
    wait_until(lambda: statuses(results)[status] >= wanted)


def wait_for_readiness(server, status):
    wait_until(lambda: server.client.get("/health/ready").status_code == status)


def assert_all_logged(server, results):
    bodies = [
        each.json() for each in results if isinstance(each, httpx.Response) and each.is_success
    ]
    answered = {each["prediction_id"] for body in bodies for each in body.get("results", [body])}
    with closing(DecisionLog(open_database(server.database_url))) as log:
        logged = list(log.recent_inputs("attrition", 1, 10**6))
    assert answered
    assert answered <= {json.loads(e.answer)["prediction_id"] for e in logged}


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_every_answer_survives_kill_9(store, tmp_path, request, database):
    settings = {}
    if database == "postgres":
        settings["STAFFCAST_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    with (
        Server(tmp_path / "server", store.root, workers=2, **settings) as server,
        steady_load(server.connect, PATH, RECORD, threads=8) as singles,
        steady_load(server.connect, f"{PATH}/batch", {"records": [RECORD] * 50}, 2) as batches,
    ):
        wait_for(singles, 200, 300)
        server.kill()
        wait_for(singles, "no answer")
    assert set(statuses(singles + batches)) == {200, "no answer"}
    assert_all_logged(server, singles + batches)


def test_a_backup_taken_under_load_restores_after_kill_9(store, tmp_path, postgres):
    file = tmp_path / "backup.db"
    with (
        Server(tmp_path / "server", store.root, workers=2) as server,
        steady_load(server.connect, PATH, RECORD) as singles,
        steady_load(server.connect, f"{PATH}/batch", {"records": [RECORD] * 50}, 1) as batches,
    ):
        wait_for(singles, 200, 50)
        before = singles + batches
        assert staffcast("backup", file, STAFFCAST_DATABASE_URL=server.database_url).returncode == 0
        wait_for(singles, 200, 50)
        assert set(statuses(singles + batches)) == {200}
        server.kill()
    with closing(sqlite3.connect(file)) as backup:
        [(backed_up,)] = backup.execute("SELECT count(id) FROM decisions")
    for url in (server.database_url, postgres.new_database()):
        done = staffcast("restore", file, "--replace", STAFFCAST_DATABASE_URL=url)
        assert f"Restored {backed_up:,} decisions" in done.stdout, done.stderr
        is_new = url.startswith("postgresql")
        assert ("may be undone" in done.stdout, "Dropped 0 " in done.stdout) == (is_new, is_new)
        server.database_url = url
        assert_all_logged(server, before)
    with closing(sqlite3.connect(tmp_path / "server" / "log.db")) as restored:
        assert restored.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_restore_under_load_leaves_the_service_serving(store, tmp_path, request, database):
    url, file = f"sqlite:///{tmp_path}/log.db", tmp_path / "backup.db"
    if database == "postgres":
        url = request.getfixturevalue("postgres").new_database()
    with (
        Server(tmp_path, store.root, STAFFCAST_DATABASE_URL=url) as server,
        closing(DecisionLog(open_database(url))) as log,
    ):
        first = server.client.post(PATH, json=RECORD)
        server.client.post(PATH, json=RECORD | {"employee_id": "Hopper"})
        with steady_load(server.connect, PATH, RECORD, threads=2) as results:
            back_up(log.engine, file)
            assert server.client.delete("/employees/Hopper").is_success
            wait_for(results, 200, 10)
            assert restore(url, file, replace=True).dropped_decisions
            wait_for(results, 200, 10)
        assert set(statuses(results)) <= {200, 503}
        assert server.client.get("/employees/Hopper").status_code == 404
        assert_all_logged(server, [first, server.client.post(PATH, json=RECORD)])


def test_a_removed_log_gives_503s_until_it_is_restored(store, tmp_path):
    file, log = tmp_path / "backup.db", {"STAFFCAST_DATABASE_URL": f"sqlite:///{tmp_path}/data/db"}
    with Server(tmp_path, store.root, **log) as server:
        first = server.client.post(PATH, json=RECORD)
        assert staffcast("backup", file, **log).returncode == 0
        shutil.rmtree(tmp_path / "data")
        refusal = server.client.post(PATH, json=RECORD)
        assert (refusal.status_code, "staffcast restore" in refusal.text) == (503, True)
        wait_for_readiness(server, 503)
        with steady_load(server.connect, PATH, RECORD) as results:
            assert staffcast("restore", file, **log).returncode == 0
            wait_for(results, 200, 10)
        wait_for_readiness(server, 200)
        assert_all_logged(server, [first, *results])


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_full_disk_gives_503s_until_there_is_room(store, tmp_path):
    with (
        Server(tmp_path / "server", store.root, STAFFCAST_ACCESS_LOG="false") as server,
        steady_load(server.connect, PATH, RECORD) as results,
    ):
        wait_for(results, 200, 10)
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (16_000, usual[1]))
        wait_for(results, 503, 10)
        wait_for_readiness(server, 503)
        refusal = server.client.post(f"{PATH}/batch", json={"records": [RECORD]})
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
        wait_for_readiness(server, 200)
        wait_for(results, 200, 10)
    assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "1")
    assert set(statuses(results)) == {200, 503}
    assert_all_logged(server, results)


@pytest.mark.parametrize("failure", ["stopped", "frozen"])
def test_a_lost_database_gives_503s_until_it_is_back(store, tmp_path, postgres, failure):
    with (
        Server(tmp_path, store.root, STAFFCAST_DATABASE_URL=postgres.new_database()) as server,
        steady_load(server.connect, PATH, RECORD) as results,
    ):
        wait_for(results, 200, 10)
        with getattr(postgres, failure)():
            wait_for(results, 503)
            assert server.client.get("/health/live").status_code == 200
        wait_for(results, 200, 10)
        wait_for_readiness(server, 200)
    assert set(statuses(results)) == {200, 503}
    assert_all_logged(server, results)
    said = server.output.read_text() + "".join(e.text for e in results if not e.is_success)
    assert PASSWORD not in said
    assert "Lovelace" not in said


def test_an_erasure_clears_the_files_while_workers_are_writing(store, tmp_path):
    folder = tmp_path / "server"
    people = [f"person{number:03}x" for number in range(500)]
    everyone = {"records": [RECORD | {"employee_id": who, "department": who} for who in people]}
    with (
        Server(folder, store.root, workers=2) as server,
        steady_load(server.connect, PATH, RECORD) as results,
    ):
        for _ in range(20):
            assert server.client.post(f"{PATH}/batch", json=everyone).is_success
        for who in people[:20]:
            assert server.client.delete(f"/employees/{who}").json()["decisions"] == 20
        command = ("employees", "erase", people[20])
        assert staffcast(*command, STAFFCAST_DATABASE_URL=server.database_url).returncode == 0
        assert found_in(folder, "person[0-9]{3}x") == set(people[21:])
    assert set(statuses(results)) == {200}
    assert_all_logged(server, results)
