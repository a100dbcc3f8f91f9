"""Scoring a file of any length: pieces are read, scored side by side, and written in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date
from itertools import chain
from pathlib import Path
from threading import Lock

import polars as pl

from staffcast.cpus import available_cpus
from staffcast.errors import InputError
from staffcast.inference.frames import encode_table, find_id
from staffcast.inference.predictor import Predictor
from staffcast.inference.results import Reasons, results
from staffcast.schema.columns import find_header, match_headers
from staffcast.schema.evidence import survey
from staffcast.schema.fields import Context
from staffcast.schema.records import EMPLOYEE_ID
from staffcast.tables.reader import read_pieces
from staffcast.tables.table import Table
from staffcast.tables.writer import write_table

_PIECE_ROWS = 65_536
_EXPLAINED_ROWS = 64  # a row with reasons costs hundreds of model runs
_MOST_THREADS = 12  # each holds a piece in memory


@dataclass
class Tally:
    rows: int = 0
    failed: int = 0
    first_failure: str = ""

    def counted(self, piece: pl.DataFrame) -> pl.DataFrame:
        errors = piece["error"]
        if errors.count() and not self.failed:
            at = errors.is_not_null().arg_true()[0]
            self.first_failure = f"row {piece['row'][at]}, {errors[at]}"
        self.rows += piece.height
        self.failed += errors.count()
        return piece


@dataclass
class FileScorer:
    predictor: Predictor
    source: Path
    today: date
    sheet: str | None = None
    id_column: str | None = None
    keep: Sequence[str] = ()
    reasons: Reasons | None = None
    _contexts: dict[str, Context] = field(default_factory=dict, init=False)
    _surveying: Lock = field(default_factory=Lock, init=False)

    def write(self, out: Path) -> Tally:
        if out.exists() and out.samefile(self.source):
            raise InputError("--out is the file being scored. Choose another name.")
        tally = Tally()
        write_table(map(tally.counted, _in_order(self._score, self._pieces())), out)
        return tally

    def _pieces(self) -> Iterator[Table]:
        for piece in read_pieces(self.source, sheet=self.sheet):
            yield from piece.slices(_EXPLAINED_ROWS if self.reasons else _PIECE_ROWS)

    def _score(self, piece: Table) -> pl.DataFrame:
        frame = piece.frame
        id_column = self._find_id(frame)
        ids = [frame[id_column].alias(EMPLOYEE_ID)] if id_column else []
        kept = frame.select(list(dict.fromkeys(_column(frame, name) for name in self.keep)))
        encoded = encode_table(self.predictor.manifest.inputs, piece, self.today, self._context)
        found = results(self.predictor, encoded, self.reasons)
        taken = {"row", EMPLOYEE_ID, *found.columns}
        copies = [c.alias(f"{c.name} (kept)") if c.name in taken else c for c in kept]
        return pl.DataFrame([piece.row_numbers, *ids, *copies, *found])

    def _find_id(self, frame: pl.DataFrame) -> str | None:
        if self.id_column:
            return _column(frame, self.id_column)
        return find_id(self.predictor, frame.columns)

    def _context(self, header: str) -> Context:
        """A doubtful cell is settled by its whole column, so the first one starts a second pass."""
        with self._surveying:
            if not self._contexts:
                self._contexts = self._survey()
        return self._contexts[header]

    def _survey(self) -> dict[str, Context]:
        fields = self.predictor.manifest.inputs
        frames = (piece.frame for piece in read_pieces(self.source, sheet=self.sheet))
        first = next(frames)
        by_header = dict(zip(match_headers(fields, first.columns), fields, strict=True))
        return survey(by_header, chain([first], frames), self.today)


def _column(frame: pl.DataFrame, name: str) -> str:
    if (header := find_header(frame.columns, name)) is None:
        raise InputError(f"The table has no column {name}. It has: {', '.join(frame.columns)}.")
    return header


def _in_order(
    score: Callable[[Table], pl.DataFrame], pieces: Iterable[Table]
) -> Iterator[pl.DataFrame]:
    """Like `Executor.map`, but it reads only as far ahead as keeps the threads busy."""
    threads = min(available_cpus(), _MOST_THREADS)
    pending: deque[Future[pl.DataFrame]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for piece in pieces:
            pending.append(pool.submit(score, piece))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
