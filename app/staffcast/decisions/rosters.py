"""A roster, scored and logged a piece at a time to keep memory flat."""

from collections.abc import Callable, Iterator
from typing import Any

from orjson import dumps

from staffcast.decisions.recorder import Recorder
from staffcast.inference.listed import in_place, numbered_answers
from staffcast.inference.model import LoadedModel
from staffcast.intake.roster import Roster
from staffcast.schema.encoder import Matrix

PIECE_ROWS = 1000

FindReasons = Callable[[Matrix], list[list[dict[str, Any]]]]


def decide(
    recorder: Recorder,
    model: LoadedModel,
    roster: Roster,
    key: str,
    route: str,
    reasons: FindReasons | None = None,
) -> Iterator[list[bytes]]:
    """Each piece's results as JSON, one for each row. Only those who are scored are logged."""
    for rows, people in roster.stretches(PIECE_ROWS):
        records = roster.records(people)
        answers = numbered_answers(model, roster, people, records)
        if reasons and records:
            for answer, found in zip(answers, reasons(roster.encoded[people]), strict=True):
                answer["reasons"] = found
        logged = recorder.record(model, records, answers, key, route, roster.day)
        yield in_place(roster, rows, people, logged, dumps)
