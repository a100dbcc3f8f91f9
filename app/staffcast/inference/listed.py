"""A roster's results as a list: one for each row, in order, with its row number and its id."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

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


class Listing(Generic[Result]):
    """Give it a roster's stretches in order: a rater's row may repeat an earlier one's answer."""

    def __init__(
        self,
        roster: Roster,
        as_result: Callable[[dict[str, Any]], Result],
        as_dict: Callable[[Result], dict[str, Any]],
    ) -> None:
        self._roster, self._as_result, self._as_dict = roster, as_result, as_dict
        self._repeated = set(roster.answered_by.values())
        self._kept: dict[int, Result] = {}

    def recall(self, start: int, results: Sequence[Result]) -> None:
        """Take note of a stretch's results that were made elsewhere."""
        self._kept |= {at: each for at, each in enumerate(results, start) if at in self._repeated}

    def in_place(self, rows: Positions, people: Positions, answers: list[Result]) -> list[Result]:
        """The answers of the people among these rows, and between them every other row's result."""
        if len(people) == len(rows) and not self._repeated:
            return answers
        roster = self._roster
        results = dict(zip(people.tolist(), answers, strict=True))
        self._kept |= {at: results[at] for at in results if at in self._repeated}
        others = np.setdiff1d(rows, people)
        numbers = roster.source.row_numbers[others].tolist()
        for at, number, who in zip(others.tolist(), numbers, roster.ids.at(others), strict=True):
            if at in roster.answered_by:
                result = self._as_dict(self._kept[roster.answered_by[at]]) | {"row": number}
            else:
                result = {"row": number, "employee_id": who, **_why_not(roster, at)}
            results[at] = self._as_result(result)
        return [results[at] for at in rows.tolist()]


def _why_not(roster: Roster, at: int) -> dict[str, Any]:
    if problems := roster.problems.get(at):
        return {"error": str(RecordError(problems)), "errors": [p._asdict() for p in problems]}
    return {"skipped": roster.explanation(at)}
