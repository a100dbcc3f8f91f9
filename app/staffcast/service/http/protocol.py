"""uvicorn's HTTP/1.1, with a fault mended, and a packet and a timer saved on each answer."""

import asyncio
from time import monotonic
from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

# A key in a request's scope. Reading such a body cannot wait, so it needs no timer.
BODY_HAS_ARRIVED = "body_has_arrived"


class Http1Protocol(HttpToolsProtocol):
    """Java's client and `curl --http2` offer `Upgrade`, at which httptools drops the body.

    A server may ignore the offer (RFC 9110, 7.8). This one parses the request again without it.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._answered_at = monotonic()
        self._close_when_idle()

    def connection_lost(self, exc: Exception | None) -> None:
        self._idle_timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        while data:
            data = self._parse(data)

    def on_message_complete(self) -> None:
        self.scope[BODY_HAS_ARRIVED] = True  # type: ignore[literal-required]
        super().on_message_complete()

    def on_response_complete(self) -> None:
        self._answered_at = monotonic()
        if self.pipeline:
            super().on_response_complete()
        elif not self.transport.is_closing():
            self.flow.resume_reading()

    def _close_when_idle(self) -> None:
        """One timer for the connection. It also ends one whose request's head never arrives."""
        is_busy = self.cycle is not None and not self.cycle.response_complete
        left = self.timeout_keep_alive - (0 if is_busy else monotonic() - self._answered_at)
        if left > 0:
            self._idle_timer = self.loop.call_later(left, self._close_when_idle)
        else:
            self.transport.close()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        if cycle.scope["method"] != "HEAD":  # which has no body to wait for
            cycle.transport = _HeadWithBody(self.transport)  # type: ignore[assignment]
        super()._start_asgi_task(cycle, app)

    def _parse(self, data: bytes) -> bytes:
        """Returns what has to be parsed again."""
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserError:
            self.send_400_response("Invalid HTTP request received.")
        except httptools.HttpParserUpgrade as upgrade:
            if self.scope["method"] == "CONNECT":  # an upgrade with or without the header
                self.send_400_response("This is not a proxy.")
                return b""
            self.parser = httptools.HttpRequestParser(self)
            self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn does
            return self._head_without_upgrade() + data[upgrade.args[0] :]
        return b""

    def _should_upgrade(self) -> bool:
        """Keeps uvicorn from starting the request at its first parsing."""
        return True

    def _head_without_upgrade(self) -> bytes:
        method, version = self.scope["method"].encode(), self.scope["http_version"].encode()
        headers = [b"%b: %b\r\n" % header for header in self.headers if header[0] != b"upgrade"]
        return b"%b %b HTTP/%b\r\n%b\r\n" % (method, self.url, version, b"".join(headers))


class _HeadWithBody:
    """One answer's transport. uvicorn writes head and body apart, and each write is a packet."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head: bytes | None = None

    def write(self, data: bytes) -> None:
        if self._head is not None:
            self._transport.write(self._head + data)
            self._head = b""
        elif data.startswith(b"HTTP/1.1 100 "):
            self._transport.write(data)
        else:
            self._head = data

    def is_closing(self) -> bool:
        return self._transport.is_closing()

    def close(self) -> None:
        self._transport.close()
