"""Steady requests from a few threads, for as long as a `with` block lasts."""

import threading
import time
from contextlib import contextmanager

import httpx

_LONGEST_SECONDS = 120


@contextmanager
def steady_load(connect, path, record, threads=4):
    """Yields a growing list of responses, with the exception in place of each that failed."""
    results, stop = [], threading.Event()
    deadline = time.monotonic() + _LONGEST_SECONDS

    def send():
        with connect() as client:
            while not stop.wait(0.005) and time.monotonic() < deadline:
                try:
                    results.append(client.post(path, json=record))
                except httpx.TransportError as error:
                    results.append(error)

    senders = [threading.Thread(target=send) for _ in range(threads)]
    for sender in senders:
        sender.start()
    try:
        yield results
    finally:
        stop.set()
        for sender in senders:
            sender.join()
