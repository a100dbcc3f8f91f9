"""Whom to score, and what became of them where the table says."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from staffcast.analysis.subjects.exits import Exits
from staffcast.bundle.manifest import Manifest
from staffcast.errors import InputError
from staffcast.inference.predictor import Predictor
from staffcast.intake.definitions import counts_resignations_only
from staffcast.intake.doors import Intake
from staffcast.intake.options import IntakeOptions
from staffcast.intake.outcomes import known_outcomes, named_resignations
from staffcast.intake.roster import Roster
from staffcast.intake.table_source import TableSource
from staffcast.schema.headers import find_header, named_header
from staffcast.tables.table import Table
from staffcast.values.odds import Floats


class Subjects(NamedTuple):
    roster: Roster
    outcome: Floats | None = None  # (rows,) of 1, 0, or NaN where it is not known
    notes: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class OutcomeOptions:
    """Where outcomes are, as `train` is told. A date column that is not named is as in training."""

    target: str | None = None
    positive: tuple[str, ...] = ()
    hired: str | None = None
    exited: str | None = None
    snapshot_date: str | None = None
    exit_reason: str | None = None
    resignation: tuple[str, ...] = ()

    @property
    def names_dates(self) -> bool:
        columns = (self.hired, self.exited, self.snapshot_date, self.exit_reason)
        return any(columns) or bool(self.resignation)


def choose_subjects(
    predictor: Predictor,
    table: Table,
    options: IntakeOptions,
    asked: OutcomeOptions,
    *,
    latest: bool = False,
) -> Subjects:
    """With a target, everyone. Otherwise those employed on the day, and who then left.

    Naming a date column, or `latest`, moves the day back as far as outcomes need.
    """
    if asked.positive and not asked.target:
        raise InputError("--positive needs --target COL, the column that holds the outcome.")
    if asked.target and asked.names_dates:
        raise InputError("Outcomes come from --target or from dates. Give one of the two.")
    if asked.target:
        return _by_target(predictor, table, options, asked.target, asked.positive)
    if predictor.months:
        return _by_dates(predictor, predictor.months, table, options, asked, latest=latest)
    if asked.names_dates:
        raise InputError(
            "This model was trained without dates, so it has no horizon within which to count "
            "exits. Give the outcomes with --target COL."
        )
    return Subjects(predictor.intake.table(table, options))


def _by_target(
    predictor: Predictor, table: Table, options: IntakeOptions, target: str, positive: Sequence[str]
) -> Subjects:
    header = named_header(table.frame.columns, "--target", target)
    manifest, cells = predictor.manifest, table.frame[header].to_list()
    outcome = known_outcomes(manifest.task, header, cells, positive, manifest.reading)
    # The outcomes may say who left, so leavers are needed beside them.
    return Subjects(predictor.intake.table(table, replace(options, include_leavers=True)), outcome)


def _by_dates(
    predictor: Predictor,
    months: int,
    table: Table,
    options: IntakeOptions,
    asked: OutcomeOptions,
    *,
    latest: bool,
) -> Subjects:
    manifest, day = _as_if_trained_with(asked, predictor.manifest, table), options.day
    exits = Exits(manifest, TableSource(manifest, table, day), options)
    if (asked.names_dates or latest) and not exits.window_end(day, months):
        earlier = exits.latest_covered_day(day, months)
        if earlier is None and asked.names_dates:
            raise InputError(
                "The table does not say when anyone left. It needs exit dates, named with --exited "
                "COL, or snapshots about one horizon apart, dated with --snapshot-date COL."
            )
        day = earlier or day
    roster = Intake(manifest, predictor.encoder).table(table, replace(options, day=day))

    reasons, resigns = manifest.reading.exit_reason, counts_resignations_only(manifest)
    end = exits.window_end(day, months)
    if end is None:
        why = f"the table does not show the {predictor.horizon} after {day}. See --exited"
    elif resigns and not (reasons and find_header(table.frame.columns, reasons)):
        why = "the model counts resignations. Give --exit-reason COL and --resignation VALUE"
    else:
        did = "resigned" if resigns else "left"
        note = f"The outcome is whether those employed on {day} {did} within {predictor.horizon}."
        return Subjects(roster, exits.outcomes(day, end), [note])
    return Subjects(roster, notes=[f"There are no outcomes: {why}."])


def _as_if_trained_with(asked: OutcomeOptions, manifest: Manifest, table: Table) -> Manifest:
    def header(option: str, name: str | None, trained: str | None) -> str | None:
        return named_header(table.frame.columns, option, name) if name else trained

    saved = manifest.reading
    reasons = header("--exit-reason", asked.exit_reason, saved.exit_reason)
    resignation = asked.resignation or saved.resignation
    if bool(reasons) != bool(resignation):
        raise InputError("--exit-reason COL and --resignation VALUE go together. Give both.")
    if asked.resignation and (column := header("--exit-reason", reasons, None)):
        # A mistyped reason would count nobody as a leaver.
        named_resignations(column, Counter(table.frame[column].drop_nulls()), resignation)
    changes = {
        "hired": header("--hired", asked.hired, saved.hired),
        "snapshot_date": header("--snapshot-date", asked.snapshot_date, saved.snapshot_date),
        "exit_reason": reasons,
        "resignation": resignation,
    }
    exited = header("--exited", asked.exited, manifest.exit_header)
    reading = saved.model_copy(update=changes)
    return manifest.model_copy(update={"reading": reading, "exit_header": exited})
