"""Answers that take a while: the work stops when its caller leaves, and no answer is held whole."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager

import orjson
from fastapi import Request, Response
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from staffcast.decisions.rosters import ERASED_RESULT
from staffcast.service import limits
from staffcast.service.http.problems import problem_document
from staffcast.service.running.scoring import Results
from staffcast.service.telemetry.logs import logger

JSON_LINES = "application/x-ndjson"
ROWS_HEADER = "Staffcast-Rows"

_JSON_LINES_NAMES = (JSON_LINES, "application/jsonl")

Chunks = AsyncGenerator[bytes, None]


@asynccontextmanager
async def while_caller_waits(receive: Receive) -> AsyncIterator[None]:
    """Cancels its block if the connection closes. The body must have been read."""

    async def watch() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        cancellation.reschedule(0)

    try:
        async with asyncio.timeout(None) as cancellation:
            watching = asyncio.create_task(watch())
            try:
                yield
            finally:
                watching.cancel()
    except TimeoutError:
        raise ClientDisconnect from None


class LongAnswer(Response):
    """JSON that is sent whole if it is short, and otherwise as it is made.

    A failure after the first part can only break off the connection.
    """

    media_type = "application/json"

    def __init__(self, chunks: Chunks, buffered_bytes: int = limits.BUFFERED_BYTES) -> None:
        self._chunks, self._buffered_bytes = chunks, buffered_bytes
        self._has_begun = False
        self.status_code, self.background = 200, None
        self.init_headers()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            async with while_caller_waits(receive), aclosing(self._chunks) as chunks:
                await self._send(chunks, send)
        except Exception as error:
            if not self._has_begun:
                raise
            if not isinstance(error, ClientDisconnect):
                detail = problem_document(Request(scope), error)["detail"]
                logger.error("An answer was broken off. %s", detail)

    async def _send(self, chunks: Chunks, send: Send) -> None:
        beginning, is_whole = await self._buffer(chunks)
        if is_whole:
            self.headers["Content-Length"] = str(len(beginning))
        self._has_begun = True
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        await _send_body(send, beginning, more=not is_whole)
        if not is_whole:
            async for chunk in chunks:
                await _send_body(send, chunk, more=True)
            await _send_body(send, b"", more=False)

    async def _buffer(self, chunks: Chunks) -> tuple[bytes, bool]:
        buffer, size = [], 0
        async for chunk in chunks:
            buffer.append(chunk)
            size += len(chunk)
            if size > self._buffered_bytes:
                return b"".join(buffer), False
        return b"".join(buffer), True


class JsonLinesAnswer(LongAnswer):
    """A result a line, each piece as soon as it is logged. A failure is a last line, `problem`."""

    media_type = JSON_LINES

    def __init__(self, request: Request, pieces: AsyncGenerator[Results, None]) -> None:
        super().__init__(self._lines(request, pieces), buffered_bytes=0)
        self.headers["X-Accel-Buffering"] = "no"  # or nginx would hold the lines back

    async def _lines(self, request: Request, pieces: AsyncGenerator[Results, None]) -> Chunks:
        async with aclosing(pieces):
            heading, *first = shown(await anext(pieces))
            self.headers[ROWS_HEADER] = str(orjson.loads(heading)["rows"])
            yield b"\n".join([*first, b""])
            try:
                async for piece in pieces:
                    yield b"\n".join([*shown(piece), b""])
            except Exception as error:
                yield orjson.dumps({"problem": problem_document(request, error)}) + b"\n"


def batch_answer(request: Request, pieces: AsyncGenerator[Results, None]) -> Response:
    accepted = request.headers.get("accept", "")
    if any(name in accepted for name in _JSON_LINES_NAMES):
        return JsonLinesAnswer(request, pieces)
    return LongAnswer(_as_one_document(pieces))


async def _as_one_document(pieces: AsyncGenerator[Results, None]) -> Chunks:
    async with aclosing(pieces):
        _heading, *first = shown(await anext(pieces))
        yield b'{"results":[' + b",".join(first)
        async for piece in pieces:
            yield b",".join([b"", *shown(piece)])
        yield b"]}"


def shown(results: Results) -> list[bytes]:
    return [result or ERASED_RESULT for result in results]


async def _send_body(send: Send, content: bytes, *, more: bool) -> None:
    async with asyncio.timeout(limits.BODY_SECONDS):  # a caller that reads nothing has left
        await send({"type": "http.response.body", "body": content, "more_body": more})
