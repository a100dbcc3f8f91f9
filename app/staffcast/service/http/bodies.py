"""Request bodies: read after the key check, and within limits of size and time."""

import asyncio
from io import BytesIO
from typing import Any

from fastapi import Request
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.requests import ClientDisconnect
from starlette.types import Message

from staffcast.errors import InputError, TooLargeError
from staffcast.intake.history_files import Upload
from staffcast.service import limits
from staffcast.service.http.protocol import BODY_HAS_ARRIVED
from staffcast.service.running.people import People
from staffcast.service.running.uploads import Uploads

_MOST_FILES = 13  # the people, and their history

# By default an upload over 1 MB is spooled to a temporary file. Employee data stays in memory.
MultiPartParser.spool_max_size = limits.BULK_BYTES


async def read_body(request: Request, limit: int = limits.RECORD_BYTES) -> bytes:
    """FastAPI's own limit answers in plain text, and knows nothing of other requests' bodies."""
    scope = request.scope
    declared = int(scope["header_map"].get(b"content-length", 0))
    if 0 < declared <= limits.LIGHT_BYTES and BODY_HAS_ARRIVED in scope:  # as nearly all have
        return _content(await request.receive())
    _check_size(declared, limit)
    uploads: Uploads = scope["service"].uploads
    body, more = BytesIO(), True
    try:
        async with asyncio.timeout(limits.BODY_SECONDS) as deadline:
            with uploads.receiving(deadline, declared) as arrival:
                while more:
                    message = await request.receive()
                    body.write(_content(message))
                    more = message["more_body"]
                    _check_size(body.tell(), limit)
                    await uploads.hold(arrival, body.tell())
    except TimeoutError:
        detail = f"The body stalled, or took over {limits.BODY_SECONDS} s to arrive."
        raise HTTPException(408, detail, {"Connection": "close"}) from None
    scope["held_bytes"] = arrival.held_bytes  # the gate releases them after answering
    return body.getvalue()


async def read_records_or_file(request: Request) -> People:
    people = await read_people(request)
    if people.history:
        raise InputError("This route takes no history. Send one file, in a part named `file`.")
    return people


async def read_people(request: Request) -> People:
    """JSON, or a table file: as it is, or in a form with its history tables."""
    body = await read_body(request, limits.BULK_BYTES)
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type == "multipart/form-data":
        file, history = await _files_in_form(request, body)
        return People(file, is_file=True, history=history)
    # curl -d labels everything as a form, so an object's opening brace counts too.
    unlabelled = media_type in ("", "application/x-www-form-urlencoded")
    is_json = media_type == "application/json" or (unlabelled and body.lstrip()[:1] == b"{")
    return People(body, is_file=not is_json)


def _content(message: Message) -> bytes:
    if message["type"] == "http.disconnect":
        raise ClientDisconnect
    content: bytes = message["body"]
    return content


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLargeError(f"This route takes a body of up to {limit // limits.MIB} MiB.")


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
