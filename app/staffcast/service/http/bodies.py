"""Request bodies: read after the key check, within limits, and parsed without being echoed."""

import asyncio
from typing import TYPE_CHECKING, Any, TypeVar

from fastapi import Request
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.requests import ClientDisconnect

from staffcast.errors import InputError, Problem, RecordError, TooLargeError
from staffcast.intake.history.files import Upload
from staffcast.service import limits
from staffcast.service.http.problems import record_error
from staffcast.service.running.lanes import overloaded

if TYPE_CHECKING:
    from staffcast.tables.table import Table

Body = TypeVar("Body", bound=BaseModel)

_MOST_FILES = 13  # the people, and their history

# By default an upload over 1 MB is spooled to a temporary file. Employee data stays in memory.
MultiPartParser.spool_max_size = limits.BULK_BYTES


async def read_body(request: Request, limit: int = limits.RECORD_BYTES) -> bytes:
    """FastAPI's own limit answers in plain text, and knows nothing of other requests' bodies."""
    scope = request.scope
    declared = int(scope["header_map"].get(b"content-length", 0))
    chunks: list[bytes] = []
    if declared <= limits.LIGHT_BYTES:
        # Nearly every body arrives whole, with the headers.
        more = _take(await request.receive(), chunks)
        if not more and len(chunks[0]) <= limits.LIGHT_BYTES:
            return chunks[0]
    else:
        more = True
    size = sum(map(len, chunks))
    _hold(request, max(size, declared), limit)
    try:
        async with asyncio.timeout(limits.BODY_SECONDS):
            while more:
                more = _take(await request.receive(), chunks)
                size += len(chunks[-1])
                _hold(request, size, limit)
    except TimeoutError:
        raise HTTPException(408, f"The body took over {limits.BODY_SECONDS} s to arrive.") from None
    return b"".join(chunks)


async def read_records_or_file(request: Request) -> tuple[bytes, bool]:
    """A bulk body, and whether it is a table file (sent as it is, or in a form) and not JSON."""
    body, is_file, history = await read_people(request)
    if history:
        raise InputError("This route takes no history. Send one file, in a part named `file`.")
    return body, is_file


async def read_people(request: Request) -> tuple[bytes, bool, list[Upload]]:
    """The same, and the history tables that came beside a file in a form."""
    body = await read_body(request, limits.BULK_BYTES)
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type == "multipart/form-data":
        file, history = await _files_in_form(request, body)
        return file, True, history
    # curl -d labels everything as a form, so an object's opening brace counts too.
    unlabelled = media_type in ("", "application/x-www-form-urlencoded")
    is_json = media_type == "application/json" or (unlabelled and body.lstrip()[:1] == b"{")
    return body, not is_json, []


def parse_json(body: bytes) -> Any:
    # Parsed JSON is many times its size in memory, so count before parsing.
    if len(body) > limits.JSON_CONTAINERS and (
        body.count(b",") > limits.JSON_VALUES
        or body.count(b"{") + body.count(b"[") > limits.JSON_CONTAINERS
    ):
        raise TooLargeError(
            f"A body may hold {limits.JSON_VALUES:,} values, in {limits.JSON_CONTAINERS:,} "
            "objects and arrays. Send fewer records at a time."
        )
    try:
        return from_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:  # the message gives a line and column, and no content
        if "recursion limit" in str(error):
            raise TooLargeError("The body is nested more than 200 levels deep.") from None
        raise RecordError([Problem("body", f"is not valid UTF-8 JSON ({error})")]) from None


def parse_body(body: bytes, model: type[Body]) -> Body:
    try:
        return model.model_validate(parse_json(body))
    except ValidationError as error:
        raise record_error(error.errors(include_input=False)) from None


def parse_table(body: bytes, sheet: str | None = None, *, keep_faults: bool = False) -> "Table":
    from staffcast.tables.reader import read_table  # Polars loads with the first upload

    return read_table(body, sheet=sheet, keep_faults=keep_faults)


def check_rows(count: int, most: int = limits.ROWS) -> None:
    if count > most:
        raise TooLargeError(f"This request may hold {most:,} records, and it holds {count:,}.")


def _take(message: Any, chunks: list[bytes]) -> bool:
    if message["type"] == "http.disconnect":
        raise ClientDisconnect
    chunks.append(message.get("body", b""))
    return bool(message.get("more_body"))


def _hold(request: Request, size: int, limit: int) -> None:
    """Count a body against the worker's memory budget. The gate releases it after answering."""
    if size > limit:
        raise TooLargeError(f"This route takes a body of up to {limit // limits.MIB} MiB.")
    scope = request.scope
    extra = size - scope.get("held_bytes", 0)
    if size > limits.LIGHT_BYTES and extra > 0:
        if scope["service"].held_bytes + extra > limits.HELD_BYTES:
            raise overloaded()
        scope["service"].held_bytes += extra
        scope["held_bytes"] = size


async def _files_in_form(request: Request, body: bytes) -> tuple[bytes, list[Upload]]:
    async def replay() -> dict[str, Any]:
        return {"type": "http.request", "body": body}

    files, history = [], []
    async with Request(request.scope, replay).form(max_files=_MOST_FILES, max_fields=20) as form:
        for name, part in form.multi_items():
            if isinstance(part, UploadFile) and name == "history":
                history.append(Upload(part.filename or "", await part.read()))
            elif isinstance(part, UploadFile):
                files.append(await part.read())
    if len(files) != 1:
        raise InputError(
            "Send one file of people, in a part named `file`, and each history table in a part "
            "named `history`."
        )
    return files[0], history
