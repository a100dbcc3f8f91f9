"""The large bodies that a worker holds. Each counts as it arrives, and not as it was announced."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from staffcast.service import limits
from staffcast.service.running.lanes import overloaded

_POLL_SECONDS = 0.05


class Arrival:
    """A body on its way."""

    def __init__(self, deadline: asyncio.Timeout) -> None:
        self.deadline = deadline
        self.held_bytes = 0
        self.patience = limits.STALL_SECONDS + 1.0  # long enough to see another one stall
        self.note_progress()

    def note_progress(self) -> None:
        self.progressed_at, self.bytes_then = monotonic(), self.held_bytes

    def end_if_stalled(self) -> None:
        is_stalled = monotonic() - self.progressed_at > limits.STALL_SECONDS
        if is_stalled and self.held_bytes and not self.deadline.expired():
            self.deadline.reschedule(0)


class Uploads:
    def __init__(self) -> None:
        self._held_bytes = 0
        self._arriving: set[Arrival] = set()

    @contextmanager
    def receiving(self, deadline: asyncio.Timeout, declared: int) -> Iterator[Arrival]:
        """A body that arrives whole stays counted until `release`."""
        complete = self._held_bytes - sum(each.held_bytes for each in self._arriving)
        if declared > limits.LIGHT_BYTES and complete + declared > limits.HELD_BYTES:
            raise overloaded()
        arrival = Arrival(deadline)
        self._arriving.add(arrival)
        try:
            yield arrival
        except BaseException:
            self.release(arrival.held_bytes)
            raise
        finally:
            self._arriving.remove(arrival)

    async def hold(self, arrival: Arrival, size: int) -> None:
        """Count the body at its new size, once stalled ones have made room for it."""
        if size <= limits.LIGHT_BYTES:
            return
        while self._held_bytes - arrival.held_bytes + size > limits.HELD_BYTES:
            if arrival.patience <= 0:
                raise overloaded()
            arrival.note_progress()  # the wait is not its fault
            for other in self._arriving:
                other.end_if_stalled()
            await asyncio.sleep(_POLL_SECONDS)
            arrival.patience -= _POLL_SECONDS
        self._held_bytes += size - arrival.held_bytes
        arrival.held_bytes = size
        if size - arrival.bytes_then >= limits.LIGHT_BYTES:
            arrival.note_progress()

    def release(self, size: int) -> None:
        self._held_bytes -= size
