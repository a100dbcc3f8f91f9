"""A run's scores, as decisions for the log and as a table for the workbooks."""

import hashlib
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
import polars as pl

from staffcast.analysis.explain.explainer import Explainer
from staffcast.decisions.recorder import as_decisions
from staffcast.decisions.rulings import Ruling, Rulings
from staffcast.inference.listed import numbered_answers
from staffcast.inference.model import LoadedModel
from staffcast.inference.results import results
from staffcast.intake.roster import Roster
from staffcast.ledger.decisions import RUN, Decision
from staffcast.ledger.keys import COMMAND_LINE
from staffcast.ledger.runs import Score

ERASED = "Erased since this run was first logged."

_PIECE_ROWS = 8192
_NO_ID = "They have no id, so neither this score nor their outcome can be traced to them later."


class Scores(NamedTuple):
    decisions: list[Decision]
    table: pl.DataFrame  # a row for each of the roster's, scored or not


def score_roster(model: LoadedModel, roster: Roster, rulings: Rulings, top: int) -> Scores:
    explainer, task = Explainer(model), model.manifest.task
    top = min(top, len(model.manifest.inputs))
    decisions: list[Decision] = []
    texts: list[list[str | None]] = [[] for _ in range(top)]
    for _, people in roster.stretches(_PIECE_ROWS):
        if not len(people):
            continue
        records = roster.records(people)
        answers = numbered_answers(model, roster, people, records)
        found = explainer.reasons(roster.encoded[people], top, roster.day) if top else []
        for answer, reasons in zip(answers, found, strict=False):
            answer["reasons"] = reasons
        for rank, column in enumerate(texts):
            column += [each[rank]["text"] if rank < len(each) else None for each in found]
        keys = repeat(COMMAND_LINE)
        decisions += as_decisions(model, records, answers, keys, RUN, roster.day, rulings)

    ids = [decision.employee_id for decision in decisions]
    overrides = {who: _in_words(ruling) for who, ruling in rulings.for_task(task).items()}
    of_people: dict[str, Sequence[str | None]] = {
        "override": [overrides.get(who or "") for who in ids],
        **{f"reason_{rank}": column for rank, column in enumerate(texts, 1)},
        "prediction_id": [decision.id for decision in decisions],
    }
    blank = pl.repeat(None, len(roster), dtype=pl.String, eager=True)
    table = results(model, roster).with_columns(
        *(
            blank.clone().scatter(roster.people, pl.Series(column, dtype=pl.String)).alias(name)
            for name, column in of_people.items()
        ),
        employee_id=pl.Series(roster.ids.at(np.arange(len(roster)))).cast(pl.String),
    )
    return Scores(decisions, warn(table, pl.col("employee_id").is_null(), _NO_ID))


def warn(table: pl.DataFrame, about: pl.Expr, text: str) -> pl.DataFrame:
    """Add a warning for some of those who are scored."""
    added = pl.concat_str("warnings", pl.lit(text), separator=" ", ignore_nulls=True)
    chosen = about & pl.col("probability").is_not_null()
    return table.with_columns(warnings=pl.when(chosen).then(added).otherwise("warnings"))


def as_first_logged(table: pl.DataFrame, logged: Mapping[str, Score]) -> pl.DataFrame:
    """For a repeat, which logs nothing. Whoever has been erased since is passed over."""
    who = pl.col("employee_id")
    ids = {person: score.prediction_id for person, score in logged.items()}
    first_id = who.replace_strict(ids, default=None, return_dtype=pl.String)
    erased = pl.col("probability").is_not_null() & who.is_not_null() & first_id.is_null()
    why = pl.when(erased).then(pl.lit(ERASED)).otherwise("skipped")
    return table.with_columns(prediction_id=first_id, skipped=why)


def fingerprint(roster: Roster) -> str:
    """Of who is scored and on which inputs, however the files are named, sorted or saved."""
    values = roster.matrix.astype(np.float64).round(6) + 0.0  # no negative zero
    values[np.isnan(values)] = np.inf  # a NaN has many spellings
    rows = zip(roster.ids.at(roster.people), values, strict=True)
    lines = sorted(f"{who}\0".encode() + row.tobytes() for who, row in rows)
    return hashlib.sha256(b"".join(lines)).hexdigest()


def _in_words(ruling: Ruling) -> str:
    parts = []
    if ruling["band"]:
        parts.append(f"band {ruling['band']}")
    if ruling["prediction"] is not None:
        parts.append("prediction yes" if ruling["prediction"] else "prediction no")
    return f"A reviewer overrode an earlier score on {ruling['time'][:10]}: {', '.join(parts)}."
