"""A roster's results as a list: one for each row, in order, with its row number and its id."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from staffcast.errors import RecordError
from staffcast.inference.model import LoadedModel, Prediction
from staffcast.intake.cells import Positions
from staffcast.intake.roster import Roster
from staffcast.schema.records import Record

Result = TypeVar("Result")


def numbered_answers(
    model: LoadedModel, roster: Roster, people: Positions, records: Sequence[Record]
) -> list[Prediction]:
    answers = model.answer(records)
    for answer, number in zip(answers, roster.source.row_numbers[people].tolist(), strict=True):
        answer["row"] = number
    return answers


def in_place(
    roster: Roster,
    rows: Positions,
    people: Positions,
    answers: list[Result],
    as_result: Callable[[dict[str, Any]], Result],
) -> list[Result]:
    """The answers of the people among these rows, and between them why each other row has none."""
    if len(people) == len(rows):
        return answers
    results = dict(zip(people.tolist(), answers, strict=True))
    others = np.setdiff1d(rows, people)
    numbers = roster.source.row_numbers[others].tolist()
    for at, number, who in zip(others.tolist(), numbers, roster.ids.at(others), strict=True):
        results[at] = as_result({"row": number, "employee_id": who, **_why_not(roster, at)})
    return [results[at] for at in rows.tolist()]


def _why_not(roster: Roster, at: int) -> dict[str, Any]:
    if problems := roster.problems.get(at):
        return {"error": str(RecordError(problems)), "errors": [p._asdict() for p in problems]}
    return {"skipped": roster.explanation(at)}
