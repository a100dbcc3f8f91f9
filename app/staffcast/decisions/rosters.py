"""A roster's decisions, made a piece at a time to keep memory flat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

from orjson import dumps, loads

from staffcast.decisions.recorder import as_decisions
from staffcast.decisions.rulings import Rulings
from staffcast.inference.listed import Listing, numbered_answers
from staffcast.inference.model import LoadedModel
from staffcast.intake.roster import Roster
from staffcast.ledger.decisions import Decision
from staffcast.schema.encoder import Matrix

PIECE_ROWS = 1000
_SLOW_PIECE_ROWS = 50  # reasons without an explainer take hundreds of runs of the model for a row

# In place of a stored result.
ERASED_RESULT = dumps(
    {"error": "This person has been erased since the first answer.", "errors": []}
)

FindReasons = Callable[[Matrix], list[list[dict[str, Any]]]]


class Piece(NamedTuple):
    """Commit its decisions before showing its results."""

    decisions: list[Decision]  # of those who are scored
    results: list[bytes]  # JSON, one for each row
    ids: list[str | None]  # of each row, as the log holds them
    is_last: bool


@dataclass(frozen=True)
class RosterDecisions:
    model: LoadedModel
    roster: Roster
    key: str
    route: str
    rulings: Rulings
    reasons: FindReasons | None = None

    @cached_property
    def _listing(self) -> Listing[bytes]:
        return Listing(self.roster, dumps, loads)

    def recall(self, start: int, stored: Sequence[bytes | None]) -> None:
        """Results of an earlier try, which later rows of the same people must repeat."""
        self._listing.recall(start, [result or ERASED_RESULT for result in stored])

    def piece(self, start: int) -> Piece:
        model, roster = self.model, self.roster
        is_slow = self.reasons and not model.bundle.explainer
        size = _SLOW_PIECE_ROWS if is_slow else PIECE_ROWS
        rows, people = roster.stretch(start, size)
        records = roster.records(people)
        answers = numbered_answers(model, roster, people, records)
        if self.reasons and records:
            for answer, found in zip(answers, self.reasons(roster.encoded[people]), strict=True):
                answer["reasons"] = found
        keys = repeat(self.key)
        made = as_decisions(model, records, answers, keys, self.route, roster.day, self.rulings)
        results = self._listing.in_place(rows, people, [each.answer for each in made])
        ids = [None if who is None else str(who) for who in roster.ids.at(rows)]
        return Piece(made, results, ids, is_last=start + size >= len(roster))
