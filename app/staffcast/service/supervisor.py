"""Keeps several workers running on one socket.

uvicorn's own supervisor stops every worker, with status 0, when one fails to start, and leaves
them all running when it is killed. Here each worker holds one end of a pipe. It reports through
the pipe how its start went, and stops when the other end closes.
"""

import logging.config
import multiprocessing
import os
import signal
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path

from staffcast.errors import StaffcastError
from staffcast.service.settings import Settings
from staffcast.service.telemetry.logs import LOG_CONFIG, log_crash, logger
from staffcast.service.telemetry.metrics import SHARED_FOLDER_VARIABLE

_RETRY_SECONDS = 2


class WorkerProcess:
    def __init__(self, settings: Settings, listener: socket.socket, shared: Path) -> None:
        self._arguments = (settings, listener, shared)
        self.start()

    def start(self) -> None:
        spawn = multiprocessing.get_context("spawn")  # sessions and connections don't survive forks
        self.pipe, far_end = spawn.Pipe()
        self.process = spawn.Process(target=_work, args=(*self._arguments, far_end))
        self.process.start()
        far_end.close()

    def await_start(self) -> str:
        """The models that it serves, in words. Raises the reason why it could not start."""
        try:
            report: str | StaffcastError = self.pipe.recv()
        except (EOFError, ConnectionError):
            report = StaffcastError("A worker ended as it started. The process log may say why.")
        if isinstance(report, StaffcastError):
            self.process.join()
            raise report
        return report


def supervise(settings: Settings, listener: socket.socket, announce: Callable[[str], None]) -> None:
    """Runs until a signal raises, or until no worker is left and none will start."""
    logging.config.dictConfig(LOG_CONFIG)
    # Each process on a GPU holds a CUDA context, so `auto` gives it to the first worker alone.
    on_cpu = settings.model_copy(update={"device": "cpu"})
    of_the_rest = on_cpu if settings.device == "auto" else settings
    workers: list[WorkerProcess] = []
    with tempfile.TemporaryDirectory(prefix="staffcast-") as shared:
        os.environ[SHARED_FOLDER_VARIABLE] = shared
        try:
            # The first starts alone: it migrates the log, and settles which models are served.
            workers.append(WorkerProcess(settings, listener, Path(shared)))
            announce(workers[0].await_start())
            for _ in range(settings.worker_count - 1):
                workers.append(WorkerProcess(of_the_rest, listener, Path(shared)))
            _replace_the_dead(workers)
        finally:
            listener.close()
            for worker in workers:
                worker.pipe.close()
            for worker in workers:
                worker.process.join()


def _replace_the_dead(workers: list[WorkerProcess]) -> None:
    starting = workers[1:]
    while True:
        for worker in starting:
            try:
                worker.await_start()
            except StaffcastError as error:
                if not any(each.process.is_alive() for each in workers):
                    raise
                logger.error("A worker could not start, and the others go on. %s", error)
                time.sleep(_RETRY_SECONDS)
        wait([worker.process.sentinel for worker in workers])
        starting = [worker for worker in workers if not worker.process.is_alive()]
        for worker in starting:
            logger.warning("Replacing a worker that ended with status %s", worker.process.exitcode)
            worker.start()


def _work(settings: Settings, listener: socket.socket, shared: Path, pipe: Connection) -> None:
    # Ctrl+C reaches every process. Outside uvicorn's own handling, the supervisor acts on it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.config.dictConfig(LOG_CONFIG)
    from staffcast.service.worker import Worker

    def stop_with_the_supervisor() -> None:
        wait([pipe])  # it sends nothing, so this returns when its end closes
        worker.stop()

    with suppress(ConnectionError):  # the supervisor has gone already
        try:
            worker = Worker(settings, shared=shared)
        except (StaffcastError, OSError) as error:
            pipe.send(StaffcastError(str(error)))
        except Exception as error:
            log_crash(error)
        else:
            pipe.send(worker.describe_models())
            threading.Thread(target=stop_with_the_supervisor, daemon=True).start()
            worker.run(listener)
