"""HTTP/1.1 for callers that offer to switch protocols, as Java's client and `curl --http2` do."""

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

# A key in a request's scope. Reading such a body cannot wait, so it needs no timer.
BODY_HAS_ARRIVED = "body_has_arrived"


class Http1Protocol(HttpToolsProtocol):
    """httptools stops at the headers of a request with `Upgrade`, so uvicorn loses its body.

    A server may ignore the offer (RFC 9110, 7.8). This one parses the request again without it.
    """

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        while data:
            data = self._parse(data)

    def on_message_complete(self) -> None:
        self.scope[BODY_HAS_ARRIVED] = True  # type: ignore[literal-required]
        super().on_message_complete()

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
