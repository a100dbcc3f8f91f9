"""Many records in one request, scored and logged a piece at a time to keep memory flat."""

from collections.abc import Iterator
from datetime import date
from itertools import islice

from orjson import dumps
from pydantic import BaseModel

from staffcast.errors import RecordError
from staffcast.inference.predictor import Predictor
from staffcast.schema.records import Record
from staffcast.service import limits
from staffcast.service.http.bodies import check_rows, parse_body, parse_table
from staffcast.service.http.openapi import RecordOrBadRow
from staffcast.service.state import Service

PIECE_ROWS = 1000

Piece = list[Record | RecordError]


class Batch(BaseModel):
    records: list[RecordOrBadRow]


def json_pieces(predictor: Predictor, body: bytes, most: int = limits.ROWS) -> Iterator[Piece]:
    records = parse_body(body, Batch).records
    check_rows(len(records), most)
    today = date.today()
    for start in range(0, len(records), PIECE_ROWS):
        yield predictor.read_each(records[start : start + PIECE_ROWS], today)


def file_pieces(predictor: Predictor, body: bytes, sheet: str | None, most: int) -> Iterator[Piece]:
    from staffcast.inference.frames import read_records  # Polars loads with the first upload

    table = parse_table(body, sheet, keep_faults=True)
    check_rows(table.frame.height, most)
    records = read_records(predictor, table, date.today())
    while piece := list(islice(records, PIECE_ROWS)):
        yield piece


def score_pieces(
    service: Service, predictor: Predictor, pieces: Iterator[Piece], key: str, reasons: int
) -> bytes:
    """The JSON answer: a result for each record, in order."""
    results = [_score_piece(service, predictor, piece, key, reasons) for piece in pieces]
    return b'{"results":[%b]}' % b",".join(results)


def _score_piece(
    service: Service, predictor: Predictor, piece: Piece, key: str, reasons: int
) -> bytes:
    records = [each for each in piece if isinstance(each, Record)]
    answers = predictor.answer(records)
    if reasons and records:
        matrix = predictor.encoder.stack([record.row for record in records])
        found = service.explainer(predictor).reasons(matrix, reasons)
        answers = [answer | {"reasons": top} for answer, top in zip(answers, found, strict=True)]
    logged = iter(service.recorder.record(predictor, records, answers, key, "batch"))
    return b",".join([next(logged) if isinstance(e, Record) else _bad_row(e) for e in piece])


def _bad_row(error: RecordError) -> bytes:
    return dumps({"error": str(error), "errors": [each._asdict() for each in error.problems]})
