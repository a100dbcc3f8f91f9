"""Columns that give the outcome away: by name, by their blanks or by their values."""

import numpy as np
from numpy.typing import NDArray

from staffcast.intake.vocabulary import employment_status, header_role, speaks_of
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Category, Number
from staffcast_training.columns.column import Codes, Column, Mask
from staffcast_training.columns.infer import Input

# Honest columns reach about 0.9 alone, and those written after the event 0.99.
_TELLING_AUC = 0.98
_BINS = 64
_SAME_THING = 0.97  # a correlation
_EXIT_ROLES = ("exit date", "likely exit date", "exit reason", "left flag", "active flag")


def is_exit_field(column: Column) -> bool:
    """Named for the exit, or holding a value such as Terminated."""
    header = column.header
    if speaks_of("exit field", header) or header_role(header) in _EXIT_ROLES:
        return True
    words = (text for text in column.sample if not text[0].isdigit())
    exits = (text for text in words if employment_status(text) == "left")
    return any(not speaks_of("two meanings", text) for text in exits)


def is_tenure(candidate: Input) -> bool:
    return isinstance(candidate.field, Number) and speaks_of("tenure", candidate.field.header)


def is_duration(candidate: Input) -> bool:
    return isinstance(candidate.field, Number) and speaks_of("time since", candidate.field.header)


def follows(candidate: Input, days: NDArray[np.float64]) -> bool:
    """Whether the column is that count of days in other units."""
    known = ~np.isnan(candidate.values) & ~np.isnan(days)
    pair = np.array([candidate.values[known], days[known]])
    if not isinstance(candidate.field, Number) or not known.any() or not np.ptp(pair, axis=1).all():
        return False
    return bool(abs(np.corrcoef(pair)[0, 1]) >= _SAME_THING)


def gives_away(candidate: Input, outcome: Mask) -> str | None:
    """How the column gives the outcome away, if it does."""
    if outcome.all() or not outcome.any():
        return None
    blank = np.isnan(candidate.values)
    for state, cells in (("blank", blank), ("filled in", ~blank)):
        if blank.any() and (_marks_one_side(cells, outcome) or _marks_one_side(cells, ~outcome)):
            return f"Gives the outcome away: it is {state} for one outcome and hardly the other."
    labels = isinstance(candidate.field, Category)
    auc = _auc_alone(_bins(candidate.values, labels=labels), outcome)
    return f"Gives the outcome away: its AUC alone is {auc:.3f}." if auc >= _TELLING_AUC else None


def _marks_one_side(cells: Mask, side: Mask) -> bool:
    """The cells cover much of one side, and next to none of the other where many were due."""
    share, others = cells[side].mean(), cells[~side]
    due = cells.mean() * len(others)
    return bool(share >= 0.25 and others.mean() <= share / 25 and due >= 7)


def _bins(values: Matrix, *, labels: bool) -> Codes:
    """(rows,) with blanks in a bin of their own, as NaN sorts last."""
    ordered = np.sort(values[~np.isnan(values)])
    edges = np.unique(ordered)
    if not labels and len(edges) > _BINS // 4:
        edges = np.unique(ordered[:: max(5, len(ordered) // _BINS)])
    return np.searchsorted(np.append(edges, np.float32(np.inf)), values, side="right")


def _auc_alone(bins: Codes, outcome: Mask) -> float:
    """The AUC of scoring each row by its bin's rate, (positives - 1) / rows.

    Taking one positive from each bin stops many small bins from looking skilful by chance.
    """
    rows, positives = np.bincount(bins), np.bincount(bins, outcome)
    _, rank = np.unique((positives - 1).clip(0) / rows.clip(1), return_inverse=True)
    hits, misses = np.bincount(rank, positives), np.bincount(rank, rows - positives)
    return float(hits @ (np.cumsum(misses) - misses / 2) / (hits.sum() * misses.sum()))
