"""Answers as xlsx files, for a caller who asks with the Accept header."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from fastapi import Request, Response

from staffcast.service.http.answers import shown, while_caller_waits
from staffcast.service.http.openapi import Schema
from staffcast.service.running.jobs import Jobs
from staffcast.service.running.scoring import Results

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
XLSX_CONTENT: Schema = {XLSX: {"schema": {"type": "string", "format": "binary"}}}


def wants_workbook(request: Request) -> bool:
    return XLSX in request.headers.get("accept", "")


def workbook_answer(content: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.xlsx"'}
    return Response(content, headers=headers, media_type=XLSX)


async def results_workbook(
    request: Request, pieces: AsyncGenerator[Results, None], jobs: Jobs, reasons: int
) -> bytes:
    """Made from the results as they were logged, so a repeated request gives the same file."""
    from staffcast.service.running.result_sheet import ResultSheet  # it needs Polars

    sheet = ResultSheet(reasons)
    async with while_caller_waits(request.receive), aclosing(pieces):
        _heading, *first = shown(await anext(pieces))
        await jobs.light.run(sheet.add, first)
        async for piece in pieces:
            await jobs.light.run(sheet.add, shown(piece))
        return await jobs.heavy.run(sheet.as_workbook)
