"""Whether the people being scored still look like those the model learned from."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date

import numpy as np
import orjson
from pydantic import BaseModel, Field

from staffcast.analysis.drift.allowance import as_they_could_have_been, closest_counts
from staffcast.analysis.drift.shift import ROWS_TO_SEE_DRIFT, DriftStatus, Shift, shift_between
from staffcast.bundle.summary import Distribution
from staffcast.errors import RecordError
from staffcast.inference.predictor import Predictor
from staffcast.intake.employment import EXPLANATIONS, LEAVERS
from staffcast.intake.roster import Roster
from staffcast.ledger.decisions import DecisionLog
from staffcast.schema import fields
from staffcast.schema.encoder import Matrix
from staffcast.values.odds import Floats

RECENT = 5000

_LEAVERS_WARNINGS = [EXPLANATIONS[standing].encode() for standing in LEAVERS]
_FALSE_ALARMS = 0.001  # of reports, shared among the inputs and the score


class Shares(BaseModel):
    training: float
    now: float | None


class InputDrift(Shift):
    field: str
    blank_rate: Shares
    unseen_rate: Shares = Field(description="Unseen categories, or numbers far outside the range.")


class Drift(BaseModel):
    status: DriftStatus
    rows: int
    drifted: list[str] = Field(description="The inputs that drifted, the furthest first.")
    score: Shift
    inputs: list[InputDrift]
    model: dict[str, int | bool]
    warnings: list[str]


def roster_drift(predictor: Predictor, roster: Roster) -> Drift:
    return drift(predictor, roster.matrix, roster.day, roster.skipped().warnings())


def traffic_drift(predictor: Predictor, log: DecisionLog, last: int = RECENT) -> Drift:
    """Someone asked about again with the same values counts once, and a leaver not at all."""
    rows: dict[int, Matrix] = {}  # by a hash, since the values may be long
    traffic = log.recent_inputs(predictor.manifest.task, predictor.bundle.version, last)
    days = set()
    for place, decision in enumerate(traffic):
        days.add(decision.day)
        if any(warning in decision.answer for warning in _LEAVERS_WARNINGS):
            continue
        employee_id, inputs = decision.employee_id, decision.inputs
        with suppress(RecordError):  # another model may once have had this version's number
            record = predictor.intake.record(orjson.loads(inputs), decision.day)
            who = place if employee_id is None else hash((employee_id, inputs))
            rows[who] = np.array(record.row, np.float32)
    matrix = np.array(list(rows.values()), np.float32).reshape(-1, len(predictor.manifest.inputs))
    return drift(predictor, matrix, max(days, default=date.today()))


def drift(predictor: Predictor, matrix: Matrix, day: date, warnings: Sequence[str] = ()) -> Drift:
    manifest, summary = predictor.manifest, predictor.manifest.summary
    level = _FALSE_ALARMS / (len(manifest.inputs) + 1)
    unseen = predictor.encoder.unusual(matrix) & ~np.isnan(matrix)
    bounds = as_they_could_have_been(manifest, matrix, day)
    inputs = [
        _input_drift(field, training, bounds[:, ~odd, at], int(odd.sum()), level)
        for at, (field, training, odd) in enumerate(
            zip(manifest.inputs, summary.inputs, unseen.T, strict=True)
        )
    ]
    moved = [each for each in bounds if not np.array_equal(each, matrix, equal_nan=True)]
    scores = np.array([predictor.probabilities(each) for each in (matrix, *moved)])
    # The training rows' own scores and out-of-fold ones differ, and either is as it should be.
    score = min(
        (
            shift_between(_counts(each), np.append(closest_counts(each, scores), 0), level)
            for each in (summary.scores, summary.unseen_scores)
        ),
        key=lambda each: (each.status == "drifted", each.psi or 0),
    )
    drifted = sorted((e for e in inputs if e.status == "drifted"), key=lambda e: -(e.psi or 0))
    return Drift(
        status="drifted" if drifted else score.status,
        rows=len(matrix),
        drifted=[each.field for each in drifted],
        score=score,
        inputs=inputs,
        model=predictor.model,
        warnings=[*manifest.warnings, *warnings],
    )


def _input_drift(
    field: fields.Field, training: Distribution, usual: Matrix, unseen: int, level: float
) -> InputDrift:
    """`usual` has the two bounds of each value that is not unseen."""
    before, now = _counts(training), np.append(closest_counts(training, usual), unseen)
    names: Sequence[str] = (
        ("no", "yes") if isinstance(field, fields.Flag) and training.edges else ()
    )
    if isinstance(field, fields.Category):
        names = field.categories
        before[[field.unseen, -1]] = 0, before[field.unseen]
    rows = usual.shape[1] + unseen
    blank, odd = (
        Shares(
            training=round(before[at] / before.sum(), 4),
            now=round(now[at] / rows, 4) if rows >= ROWS_TO_SEE_DRIFT else None,
        )
        for at in (-2, -1)
    )
    comparison = dict(shift_between(before, now, level, names))
    return InputDrift(field=field.name, blank_rate=blank, unseen_rate=odd, **comparison)


def _counts(distribution: Distribution) -> Floats:
    """By bin, then the blanks, then the unseen."""
    return np.array([*distribution.counts, 0], np.float64)
