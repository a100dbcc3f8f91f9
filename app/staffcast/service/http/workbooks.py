"""Answers as xlsx files, for a caller who asks with the Accept header."""

from contextlib import aclosing, closing

from fastapi import Request, Response

from staffcast.service.http.answers import shown, while_caller_waits
from staffcast.service.http.openapi import Schema
from staffcast.service.running.scoring import Scoring, results_within
from staffcast.service.state import Service

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
XLSX_CONTENT: Schema = {XLSX: {"schema": {"type": "string", "format": "binary"}}}


def wants_workbook(request: Request) -> bool:
    return XLSX in request.headers.get("accept", "")


def workbook_answer(content: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.xlsx"'}
    return Response(content, headers=headers, media_type=XLSX)


async def results_workbook(
    request: Request, scoring: Scoring, service: Service, reasons: int
) -> bytes:
    """Made from the results as they were logged, so a repeated request gives the same file."""
    from staffcast.service.running.result_sheet import ResultSheet  # it needs Polars

    sheet = ResultSheet(reasons)
    held_whole = scoring._replace(answer_bytes=scoring.load.most_bytes)
    with service.jobs.begin() as job, closing(sheet):
        pieces = results_within(job, held_whole, service.recorder)
        async with while_caller_waits(request.receive), aclosing(pieces):
            _heading, *first = shown(await anext(pieces))
            await job.step(sheet.add, first)
            async for piece in pieces:
                await job.step(sheet.add, shown(piece))
            return await job.long_step(sheet.as_workbook)
