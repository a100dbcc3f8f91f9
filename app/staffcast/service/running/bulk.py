"""Many people in one request."""

from dataclasses import replace
from functools import partial

from pydantic import BaseModel

from staffcast.decisions.rosters import decide
from staffcast.inference.predictor import Predictor
from staffcast.intake.options import IntakeOptions
from staffcast.service import limits
from staffcast.service.http.bodies import check_rows, parse_body
from staffcast.service.http.openapi import RecordOrBadRow
from staffcast.service.state import Service


class Batch(BaseModel):
    records: list[RecordOrBadRow]


def score_batch(
    service: Service,
    predictor: Predictor,
    body: bytes,
    is_file: bool,
    options: IntakeOptions,
    key: str,
    reasons: int,
) -> bytes:
    """The JSON answer: a result for each row, in order."""
    if is_file:
        roster = predictor.intake.file(body, options)
    else:
        records = parse_body(body, Batch).records
        check_rows(len(records))
        roster = predictor.intake.records(records, replace(options, answer_repeats=True))
    find = None
    if reasons:
        check_rows(len(roster.people), limits.ROWS_WITH_REASONS)
        find = partial(service.explainer(predictor).reasons, top=reasons)
    pieces = decide(service.recorder, predictor, roster, key, "batch", find)
    return b'{"results":[%b]}' % b",".join([b",".join(piece) for piece in pieces])
