"""Work on many rows. Jobs take turns a step at a time, and open only when there is memory."""

import asyncio
import ctypes
import gc
import os
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TypeVar, TypeVarTuple

from staffcast.errors import TooLargeError
from staffcast.service import limits
from staffcast.service.running.lanes import Lane, overloaded
from staffcast.service.running.loads import Load
from staffcast.tables.limits import UPLOAD_LIMITS, Limits

# Polars reads this when first imported. By default its allocator keeps what it has freed.
os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:0,muzzy_decay_ms:0")

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_WORTH_CLEARING_FOR = 64 * limits.MIB  # a lesser job fits in what earlier ones have freed
_SMALL = Limits(
    rows=limits.SMALL_JOB_ROWS,
    columns=UPLOAD_LIMITS.columns,
    cells=limits.SMALL_JOB_CELLS,
    unpacked_bytes=limits.SMALL_JOB_UNPACKED_BYTES,
)


class Room:
    """A limited amount, given out in the order of asking."""

    def __init__(self, size: int, most_waiting: int) -> None:
        self._size = self._free = size
        self._places_in_queue = most_waiting
        self._queue = asyncio.Lock()
        self._freed = asyncio.Event()

    async def take(self, wanted: int) -> int:
        """Returns the amount taken. Whoever wants more than there is gets all of it."""
        amount = min(wanted, self._size)
        if not self._places_in_queue:
            raise overloaded()
        self._places_in_queue -= 1
        try:
            async with self._queue:
                while amount > self._free:
                    self._freed.clear()
                    await self._freed.wait()
                self._free -= amount
        finally:
            self._places_in_queue += 1
        return amount

    def give_back(self, amount: int) -> None:
        self._free += amount
        self._freed.set()


class Jobs:
    def __init__(self, light: Lane) -> None:
        self.light = light
        self.places = Room(limits.OPEN_SMALL_JOBS, limits.WAITING_SMALL_JOBS)
        # One thread: more would only slow down the single records and small jobs beside it.
        self.heavy = Lane(1, limits.WAITING_BIG_JOBS)
        self.slow = Lane(1, limits.WAITING_BIG_JOBS)
        self.memory = Room(limits.OPEN_BIG_JOB_BYTES, limits.WAITING_BIG_JOBS)

    @contextmanager
    def begin(self) -> Iterator["Job"]:
        job = Job(self)
        try:
            yield job
        finally:
            job.keep(0)

    async def run(self, load: Load, work: Callable[[Limits], Result]) -> Result:
        """A job of one step."""
        with self.begin() as job:
            return await job.read(load, work)


class Job:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._lane, self._room, self._taken = jobs.light, jobs.places, 0

    async def read(self, load: Load, work: Callable[[Limits], Result]) -> Result:
        """`work` raises TooLargeError past the limits that it is given, and changes nothing."""
        if load.may_be_small:
            self._taken = await self._room.take(1)
            try:
                return await self.step(work, _SMALL)
            except TooLargeError:
                self.keep(0)
        self._lane, self._room = self._jobs.heavy, self._jobs.memory
        self._taken = await self._room.take(load.most_bytes)
        await self.step(_prepare_for_a_big_job, load)
        return await self.step(work, UPLOAD_LIMITS)

    async def step(self, work: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Each step joins the back of its lane's queue."""
        return await self._lane.run(work, *arguments)

    async def long_step(self, work: Callable[[], Result]) -> Result:
        """One that cannot be split, and so must not hold up the turns of other big jobs."""
        is_big = self._lane is self._jobs.heavy
        return await (self._jobs.slow if is_big else self._lane).run(work)

    def keep(self, most: int) -> None:
        """Give back all that was taken beyond this."""
        spare = max(0, self._taken - most)
        self._room.give_back(spare)
        self._taken -= spare


def _prepare_for_a_big_job(load: Load) -> None:
    # Beside a busy thread this import is slow, and the first small upload would wait for it.
    import_module("staffcast.tables.reader")
    if load.most_bytes < _WORTH_CLEARING_FOR:
        return
    gc.collect()  # an earlier job's cycles, which the worker's high threshold would leave for long
    # glibc keeps what earlier jobs freed, out of reach of Polars' and Python's allocators.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
