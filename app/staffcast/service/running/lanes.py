"""Blocking work runs off the event loop, in lanes with a bounded queue."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from staffcast.errors import UnavailableError

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


def overloaded() -> UnavailableError:
    return UnavailableError("The service has more work than it can queue. Retry shortly.")


class Lane:
    def __init__(self, threads: int, most_waiting: int) -> None:
        self._threads = ThreadPoolExecutor(threads)
        self._room = most_waiting

    async def run(self, work: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        if not self._room:
            raise overloaded()
        self._room -= 1
        try:
            return await asyncio.wrap_future(self._threads.submit(work, *arguments))
        finally:
            self._room += 1
