"""Two replicas on one PostgreSQL, behind nginx with deploy/nginx.conf."""

import json
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import psycopg
import pytest

from staffcast.service.limits import BULK_BYTES
from tests.ledger.postgres import PASSWORD, running_postgres
from tests.support.bundles import EXAMPLES
from tests.support.load import steady_load
from tests.support.server import KEY, Server, free_port, wait_until

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
SITE = Path(__file__).parents[2] / "deploy" / "nginx.conf"
PATH = "/predict/performance"
RECORD = {"employee_id": "E-1042", **EXAMPLES["performance"]}
SENDERS = 4

pytestmark = pytest.mark.skipif(
    not (NGINX and shutil.which("openssl")), reason="nginx or openssl is not installed"
)


class Proxy:
    def __init__(self, folder, upstream_ports):
        self.folder, self.port = folder, free_port()
        folder.mkdir()
        request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem"
        subject = "-subj /CN=staffcast -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(f"{request} {subject}".split(), check=True, capture_output=True, cwd=folder)
        site = SITE.read_text()
        for shipped, local in {
            "listen 443": f"listen 127.0.0.1:{self.port}",
            ":8001 ": f":{upstream_ports[0]} ",
            ":8002 ": f":{upstream_ports[1]} ",
            "/etc/ssl/staffcast": str(folder),
            "/var/log/nginx": str(folder),
        }.items():
            assert shipped in site
            site = site.replace(shipped, local)
        # A file in place of the spool folders, so that a request fails if nginx spools any of it.
        (folder / "spool").touch()
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        spools = "".join(f"{kind}_temp_path spool;" for kind in kinds)
        (folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; error_log error.log; events {}\n"
            f"http {{ access_log off; {spools}\n{site} }}"
        )

    @contextmanager
    def running(self):
        process = subprocess.Popen([NGINX, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"])
        try:
            wait_until(lambda: process.poll() is not None or self._is_listening())
            assert process.poll() is None, "nginx refused the configuration"
            yield self
        finally:
            process.terminate()
            process.wait()

    def connect(self):
        return httpx.Client(
            base_url=f"https://127.0.0.1:{self.port}",
            headers={"Authorization": f"Bearer {KEY}"},
            verify=ssl.create_default_context(cafile=self.folder / "certificate.pem"),
            timeout=60,
            trust_env=False,
        )

    def logs(self):
        return "".join(path.read_text() for path in self.folder.glob("*.log"))

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def test_killing_a_replica_loses_no_answered_prediction(store, tmp_path):
    with running_postgres() as postgres:
        url = postgres.new_database()
        # The password is beside the URL, as in the compose override and the manifests.
        log = {"STAFFCAST_DATABASE_URL": url.replace(f":{PASSWORD}", ""), "PGPASSWORD": PASSWORD}
        with (
            Server(tmp_path, store.root, **log) as doomed,
            Server(tmp_path, store.root, **log) as survivor,
            Proxy(tmp_path / "nginx", [doomed.port, survivor.port]).running() as proxy,
            steady_load(proxy.connect, PATH, RECORD, SENDERS) as responses,
        ):
            wait_until(
                lambda: min(r.output.read_text().count(PATH) for r in (doomed, survivor)) > 50
            )
            doomed.kill()
            before = len(responses)
            wait_until(lambda: len(responses) > before + 200)
        with psycopg.connect(url) as database:
            logged = dict(database.execute("SELECT id, answer::json FROM decisions").fetchall())
    answers = [response.json() for response in responses if response.status_code == 200]
    assert [logged.get(answer["prediction_id"]) for answer in answers] == answers
    # Only requests that the dead replica held are refused, and none was scored twice.
    refused = [response.status_code for response in responses if response.status_code != 200]
    assert set(refused) <= {503}
    assert len(refused) <= SENDERS
    assert len(logged) <= len(responses)


def test_the_proxy_streams_big_bodies_and_logs_no_employee_id(server, tmp_path):
    proxy = Proxy(tmp_path / "nginx", [server.port, server.port])
    with proxy.running(), proxy.connect() as client:
        batch = json.dumps({"records": [RECORD] * 2_000}).encode()
        largest = client.post(f"{PATH}/batch", content=batch.ljust(BULK_BYTES))
        too_large = client.post(f"{PATH}/batch", content=batch.ljust(BULK_BYTES + 1))
        person = client.get("/employees/E-7031")
    assert len(largest.json()["results"]) == 2_000
    assert (too_large.status_code, too_large.json()["status"]) == (413, 413)
    lines = [json.loads(line) for line in proxy.logs().splitlines()]
    assert [line["request_id"] for line in lines] == [
        response.headers["X-Request-ID"] for response in (largest, too_large, person)
    ]
    assert "E-7031" not in proxy.logs()


def test_with_no_replica_the_proxy_says_to_retry_and_logs_no_employee_id(tmp_path):
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))  # held, and never listening
        proxy = Proxy(tmp_path / "nginx", [dead.getsockname()[1]] * 2)
        with proxy.running(), proxy.connect() as client:
            response = client.get("/employees/E-7031")
    assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
    assert response.headers["Content-Type"] == "application/problem+json"
    assert response.headers["X-Request-ID"] in proxy.logs()
    assert "E-7031" not in proxy.logs()
