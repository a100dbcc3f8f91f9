"""`staffcast serve` as a real process on loopback."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time

import httpx

KEY = "a-key-for-tests-only"
STAFFCAST = (sys.executable, "-m", "staffcast")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def environment(**variables):
    """This process's environment without its own Staffcast settings. None unsets a variable."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("STAFFCAST_", "OTEL_"))}
    return {k: str(v) for k, v in (inherited | variables).items() if v is not None}


def staffcast(*arguments, cwd=None, **variables):
    """Run a command to its end."""
    command = [*STAFFCAST, *map(str, arguments)]
    env = environment(**variables)
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=env, timeout=600)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return result


class Server:
    """A context manager. `client` sends the key; keyword arguments are environment variables."""

    def __init__(self, folder, models, *, workers=1, prefix=(), **variables):
        folder.mkdir(parents=True, exist_ok=True)
        self.models = models
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.database_url = variables.get("STAFFCAST_DATABASE_URL", f"sqlite:///{folder}/log.db")
        self.output = folder / f"output-{self.port}.txt"
        self._command = [*prefix, *STAFFCAST, "serve", "--port", str(self.port)]
        self._command += ["--workers", str(workers), "--models", str(models)]
        settings = {"STAFFCAST_API_KEY": KEY, "STAFFCAST_DATABASE_URL": self.database_url}
        self._environment = environment(**settings | variables)

    def __enter__(self):
        with self.output.open("ab") as output:
            self.process = subprocess.Popen(
                self._command,
                stdout=output,
                stderr=output,
                env=self._environment,
                start_new_session=True,
            )
        self.client = self.connect()
        try:
            wait_until(self._is_ready)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.client.close()
        self.kill()

    def connect(self, key=KEY):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.Client(
            base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False
        )

    def example(self, task):
        return self.client.get(f"/models/{task}").json()["example"]

    def kill(self):
        """kill -9 the server and its workers."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def _is_ready(self):
        assert self.process.poll() is None, self.output.read_text()
        with contextlib.suppress(httpx.TransportError):
            return self.client.get("/health/ready").status_code == 200
