"""The results of a request about many people, each piece logged before it is given.

With an idempotency key the results are stored as they are logged, after a heading that says how
many there are. A repeat is given the stored ones, and goes on from where they stop.
"""

from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from typing import Any, NamedTuple

from orjson import dumps

from staffcast.decisions.recorder import Recorder
from staffcast.decisions.rosters import PIECE_ROWS, RosterDecisions
from staffcast.errors import UnavailableError
from staffcast.intake.roster import Roster
from staffcast.ledger.replies import Instalment, KeyedRequest, Part
from staffcast.service import limits
from staffcast.service.running.jobs import Job, Jobs
from staffcast.service.running.kept import Kept
from staffcast.service.running.loads import PARSED_JSON_BYTES, RECORD_VALUE_BYTES, Load
from staffcast.tables.limits import Limits

Results = Sequence[bytes | None]  # JSON, or None for a stored one whose person has been erased

# As measured by benchmarks/memory.py.
_BYTES_A_ROW = 400
_BYTES_A_TABLES_CELL = 16


class Opened(NamedTuple):
    """A request that has been read."""

    decisions: RosterDecisions
    heading: dict[str, Any]  # what its answer says beside the results
    kept: Kept | None = None


class Scoring(NamedTuple):
    load: Load
    body_bytes: int
    open: Callable[[Limits], Opened]
    keyed: KeyedRequest | None
    keeps_columns: bool = False
    answer_bytes: int = limits.BUFFERED_BYTES  # how much of its answer is held at once


async def results_of(
    scoring: Scoring, jobs: Jobs, recorder: Recorder
) -> AsyncGenerator[Results, None]:
    """Pieces of results, in order. The first result is the heading, which has `rows`."""
    with jobs.begin() as job:
        async with aclosing(results_within(job, scoring, recorder)) as pieces:
            async for piece in pieces:
                yield piece


async def results_within(
    job: Job, scoring: Scoring, recorder: Recorder
) -> AsyncGenerator[Results, None]:
    keyed, opened = scoring.keyed, None
    given = known = 0  # how many results have been given, and how many `opened` knows of
    must_look = keyed is not None
    results: Results
    while True:
        if keyed and must_look:
            results, is_last = await job.step(recorder.stored, keyed, given, PIECE_ROWS)
        else:
            opened = opened or await _open(job, scoring)
            while keyed and known < given and opened.decisions.roster.answered_by:
                known += await job.step(_recall, recorder, opened, keyed, known)
            results, is_last = await job.step(_next_piece, recorder, opened, keyed, given)
            known = given + len(results)
        if results and scoring.keeps_columns:  # which are never stored, so a repeat reads too
            opened = opened or await _open(job, scoring)
            results = await job.step(_with_kept, opened, results, given)
        if results:
            given += len(results)
            yield results
        else:
            must_look = not must_look  # nothing more is stored, or another try got there first
        if is_last:
            return


async def _open(job: Job, scoring: Scoring) -> Opened:
    opened = await job.read(scoring.load, scoring.open)
    job.keep(_footprint(opened.decisions.roster, scoring.body_bytes) + scoring.answer_bytes)
    return opened


def _recall(recorder: Recorder, opened: Opened, keyed: KeyedRequest, start: int) -> int:
    stored = recorder.stored(keyed, start, PIECE_ROWS).parts
    if not stored:
        raise UnavailableError("The first answer has just expired. Send the request again.")
    opened.decisions.recall(start - 1, stored)  # the heading comes before the first row
    return len(stored)


def _next_piece(
    recorder: Recorder, opened: Opened, keyed: KeyedRequest | None, given: int
) -> tuple[Results, bool]:
    piece = opened.decisions.piece(start=max(0, given - 1))
    results, ids = piece.results, piece.ids
    if not given:
        heading = dumps({"rows": len(opened.decisions.roster), **opened.heading})
        results, ids = [heading, *results], [None, *ids]
    if keyed is None:
        recorder.commit(piece.decisions)
        return results, piece.is_last
    parts = list(map(Part, ids, results))
    [won] = recorder.commit_once([Instalment(keyed, piece.decisions, parts, given, piece.is_last)])
    return (results, piece.is_last) if won else ([], False)


def _with_kept(opened: Opened, results: Results, given: int) -> Results:
    assert opened.kept
    if given:
        return opened.kept.beside(results, given - 1)
    heading, *rows = results
    return [heading, *opened.kept.beside(rows, 0)]


def _footprint(roster: Roster, body_bytes: int) -> int:
    source = roster.source
    cells = len(roster) * len(source.headers)
    if isinstance(source.original, Sequence):
        held = max(PARSED_JSON_BYTES * body_bytes, RECORD_VALUE_BYTES * cells)
    else:
        held = source.original.frame.estimated_size() + _BYTES_A_TABLES_CELL * cells
    return held + _BYTES_A_ROW * len(roster)
