"""A private PostgreSQL on loopback, where one is installed."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import psycopg
import pytest

from tests.support.server import free_port, wait_until

INSTALLED = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
PASSWORD = "correct-horse"


class Postgres:
    def __init__(self, folder):
        self.folder = folder
        self.data = folder / "data"
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self._numbers = count()
        self.port = free_port()
        (folder / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(folder, self.user)
            shutil.chown(folder / "password", self.user)
        access = ["--username=staffcast", "--auth=password", "--pwfile=password"]
        self._run("initdb", "--no-sync", "--encoding=UTF8", "--locale=C", *access)

    def url(self, database):
        return f"postgresql://staffcast:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """The URL of an empty schema, which is far quicker to make than a database."""
        name = f"log_{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{self.url('postgres')}?options=-csearch_path%3D{name}"

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k ''"
        self._run("pg_ctl", "start", "--wait", "--log=server.log", f"--options={options}")

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        """Connections stay open and nothing answers, as with a paused virtual machine."""
        with psycopg.connect(self.url("postgres")) as connection:
            others = "SELECT pid FROM pg_stat_activity WHERE pid != pg_backend_pid()"
            clients = connection.execute(f"{others} AND usename = 'staffcast'").fetchall()
        postmaster = int((self.data / "postmaster.pid").read_text().split()[0])
        pids = [postmaster, *(pid for (pid,) in clients)]
        _signal(pids, signal.SIGSTOP)
        try:
            yield
        finally:
            _signal(pids, signal.SIGCONT)

    def _run(self, program, *arguments):
        command = [INSTALLED[-1].with_name(program), "-D", self.data, *arguments]
        subprocess.run(command, check=True, capture_output=True, cwd=self.folder, user=self.user)


def _signal(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


@contextmanager
def running_postgres():
    if not INSTALLED:
        pytest.skip("PostgreSQL is not installed")
    # Not under pytest's own folder, which the postgres user may not enter.
    with tempfile.TemporaryDirectory(prefix="staffcast-postgres-") as folder:
        server = Postgres(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop("immediate")


@contextmanager
def running_pgbouncer(server, database):
    """The URL of a pool of two connections, in transaction mode."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        pytest.skip("PgBouncer is not installed")
    port, settings, users = free_port(), server.folder / "pool.ini", server.folder / "users"
    users.write_text(f'"staffcast" "{PASSWORD}"\n')
    settings.write_text(
        f"[databases]\n{database} = host=127.0.0.1 port={server.port}\n[pgbouncer]\n"
        f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = plain\n"
        f"auth_file = {users}\npool_mode = transaction\ndefault_pool_size = 2\n"
        "server_round_robin = 1\n"
    )

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([program, "--quiet", settings], user=server.user) as process:
        try:
            wait_until(is_listening)
            yield server.url(database).replace(f":{server.port}/", f":{port}/")
        finally:
            process.kill()
