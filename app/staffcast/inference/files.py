"""Scoring a file of any length: pieces are read, scored side by side, and written in order."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from staffcast.cpus import available_cpus
from staffcast.errors import InputError
from staffcast.inference.model import LoadedModel
from staffcast.inference.results import Reasons, results
from staffcast.intake.options import IntakeOptions
from staffcast.intake.rules import repeats_an_id, rows_need_comparing, take_roster
from staffcast.intake.table_source import TableSource, WholeFile
from staffcast.tables.reader import read_pieces
from staffcast.tables.table import Table
from staffcast.tables.writer import write_table

PieceResult = TypeVar("PieceResult")

_PIECE_ROWS = 65_536
_EXPLAINED_ROWS = 4096
_MOST_THREADS = 12  # each holds a piece in memory


@dataclass
class RowCounts:
    rows: int = 0
    scored: int = 0
    failed: int = 0
    first_failure: str = ""
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    warnings: tuple[str, ...] = ()

    def counted(self, piece: pl.DataFrame) -> pl.DataFrame:
        errors = piece["error"]
        if errors.count() and not self.failed:
            at = errors.is_not_null().arg_true()[0]
            self.first_failure = f"row {piece['row'][at]}, {errors[at]}"
        self.rows += piece.height
        self.scored += piece["probability"].count()
        self.failed += errors.count()
        self.skipped.update(dict(piece["skipped"].drop_nulls().value_counts(sort=True).rows()))
        return piece


class _RowsNeedComparingError(Exception):
    """The file holds snapshots, or someone twice, so no piece of it can be scored alone."""


@dataclass(frozen=True)
class FileScorer:
    model: LoadedModel
    source: Path
    options: IntakeOptions
    keep: Sequence[str] = ()
    reasons: Reasons | None = None
    _notes: set[str] = field(default_factory=set, init=False)  # the reader's, about the file

    def write(self, out: Path) -> RowCounts:
        refuse_overwriting(out, self.source, self.options)
        if self.model.intake.needs_history(self.options):  # colleagues are compared
            return self._write_all_at_once(out)
        try:
            tally = _write(self._piece_by_piece(), out)
        except _RowsNeedComparingError:
            return self._write_all_at_once(out)
        return replace(tally, warnings=tuple(sorted(self._notes)))

    def _write_all_at_once(self, out: Path) -> RowCounts:
        roster = self.model.intake.file(self.source, replace(self.options, columns=self.keep))
        tally = _write([results(self.model, roster, self.reasons, self.keep)], out)
        return replace(tally, warnings=roster.warnings)

    def _piece_by_piece(self) -> Iterator[pl.DataFrame]:
        """All that this keeps of a piece is a hash of each id, to notice anyone listed twice."""
        manifest, whole = self.model.manifest, WholeFile(self._pieces)
        options = replace(self.options, compare_rows=False)

        def score(piece: Table) -> tuple[pl.DataFrame, NDArray[np.uint64]]:
            self._notes.update(piece.notes)
            source = TableSource(manifest, piece, options.day, whole)
            roster = take_roster(manifest, source, options)
            if rows_need_comparing(manifest, source, hashes := roster.ids.hashes()):
                raise _RowsNeedComparingError
            return results(self.model, roster, self.reasons, self.keep), hashes[hashes != 0]

        seen = bytearray()
        rows = _EXPLAINED_ROWS if self.reasons else _PIECE_ROWS
        pieces = (part for piece in self._pieces() for part in piece.slices(rows))
        for found, hashes in _in_order(score, pieces):
            seen += hashes.data
            yield found
        if repeats_an_id(np.frombuffer(seen, np.uint64)):
            raise _RowsNeedComparingError

    def _pieces(self) -> Iterator[Table]:
        return read_pieces(self.source, **self.model.intake.reading(self.options))


def refuse_overwriting(out: Path, source: Path, options: IntakeOptions) -> None:
    read = [source, *(file for file in options.history if isinstance(file, Path))]
    if out.exists() and any(map(out.samefile, read)):
        raise InputError("--out is the file being scored, or its history. Choose another name.")


def _write(pieces: Iterable[pl.DataFrame], out: Path) -> RowCounts:
    tally = RowCounts()
    write_table(map(tally.counted, pieces), out, formats={"probability": "0.0%"})
    return tally


def _in_order(
    score: Callable[[Table], PieceResult], pieces: Iterable[Table]
) -> Iterator[PieceResult]:
    """Like `Executor.map`, but it reads only as far ahead as keeps the threads busy."""
    threads = min(available_cpus(), _MOST_THREADS)
    pending: deque[Future[PieceResult]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for piece in pieces:
            pending.append(pool.submit(score, piece))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
