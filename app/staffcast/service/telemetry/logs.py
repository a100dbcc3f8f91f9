"""Process logs: one JSON object a line. No path, query, body or exception text is written."""

import logging
import os
import sys
import traceback
from collections import deque
from datetime import UTC, datetime
from typing import NamedTuple

import orjson

logger = logging.getLogger("staffcast")

_MOST_UNWRITTEN = 50_000
# A pipe keeps a write of up to 4,096 bytes whole, so workers' lines don't interleave.
_LINES_PER_WRITE = 14


class Exchange(NamedTuple):
    """One answered request."""

    at: float
    request_id: str
    method: str
    route: str  # the template, such as /employees/{employee_id}
    status: int
    seconds: float
    key: str | None


class AccessLog:
    """Requests only append here. A background thread writes, so a stuck pipe stalls nobody."""

    def __init__(self) -> None:
        self._unwritten: deque[Exchange] = deque(maxlen=_MOST_UNWRITTEN)
        self.add = self._unwritten.append

    def flush(self) -> None:
        lines = [_access_line(self._unwritten.popleft()) for _ in range(len(self._unwritten))]
        for start in range(0, len(lines), _LINES_PER_WRITE):
            os.write(sys.stdout.fileno(), b"".join(lines[start : start + _LINES_PER_WRITE]))


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "message": record.getMessage().strip(),
            "request_id": getattr(record, "request_id", None),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's text may quote a record. Its type and place are enough to find it.
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["stack"] = [f"{each.filename}:{each.lineno} {each.name}" for each in frames]
        return orjson.dumps({key: value for key, value in line.items() if value}).decode()


LOG_CONFIG = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": JsonFormatter}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"staffcast": {"level": "INFO"}, "uvicorn": {"level": "WARNING"}},
}


def log_crash(error: Exception, request_id: str | None = None) -> None:
    logger.error("Unexpected failure", exc_info=error, extra={"request_id": request_id})


def _access_line(exchange: Exchange) -> bytes:
    at, request_id, method, route, status, seconds, key = exchange
    line = {
        "time": datetime.fromtimestamp(at, UTC),
        "request_id": request_id,
        "method": method,
        "route": route,
        "status": status,
        "ms": int(seconds * 1e5) / 100,
        "key": key,
    }
    return orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE)
