"""Whom an audit covers, and what became of them where the table says."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from staffcast.analysis.bias.exits import Exits
from staffcast.bundle.manifest import Manifest
from staffcast.errors import InputError
from staffcast.inference.predictor import Predictor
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
class DateColumns:
    """The options that `train` has for dates. One that is not given is as it was in training."""

    hired: str | None = None
    exited: str | None = None
    snapshot_date: str | None = None
    exit_reason: str | None = None
    resignation: tuple[str, ...] = ()

    @property
    def given(self) -> bool:
        return self != DateColumns()

    def over(self, manifest: Manifest, headers: Sequence[str]) -> Manifest:
        """The manifest of a model that had been trained with these options."""
        names = {name: vars(self)[name] for name in ("hired", "snapshot_date", "exit_reason")}
        changes: dict[str, object] = {
            key: named_header(headers, f"--{key.replace('_', '-')}", name)
            for key, name in names.items()
            if name
        }
        changes["resignation"] = self.resignation or manifest.reading.resignation
        reading = manifest.reading.model_copy(update=changes)
        if bool(reading.exit_reason) != bool(reading.resignation):
            raise InputError("--exit-reason COL and --resignation VALUE go together. Give both.")
        exited = named_header(headers, "--exited", self.exited) if self.exited else None
        update = {"reading": reading, "exit_header": exited or manifest.exit_header}
        return manifest.model_copy(update=update)


def by_target(
    predictor: Predictor, table: Table, options: IntakeOptions, target: str, positive: Sequence[str]
) -> Subjects:
    """Everyone in the table. Its outcomes may say who left, so leavers are needed too."""
    header = named_header(table.frame.columns, "--target", target)
    manifest, cells = predictor.manifest, table.frame[header].to_list()
    outcome = known_outcomes(manifest.task, header, cells, positive, manifest.reading)
    return Subjects(predictor.intake.table(table, replace(options, include_leavers=True)), outcome)


def by_dates(
    predictor: Predictor, table: Table, options: IntakeOptions, columns: DateColumns
) -> Subjects:
    """Those employed on the day, with who then left if the table runs on to the horizon.

    Naming any of the `columns` asks for outcomes, and moves the day back as far as they need.
    """
    months, headers = predictor.months, table.frame.columns
    if months is None:
        if columns.given:
            raise InputError(
                "This model was trained without dates, so it has no horizon within which to "
                "count exits. Give the outcomes with --target COL."
            )
        return Subjects(predictor.intake.table(table, options))

    manifest, day = columns.over(predictor.manifest, headers), options.day
    if columns.resignation:  # a mistyped reason would count nobody as a leaver
        header = named_header(headers, "--exit-reason", manifest.reading.exit_reason or "")
        named_resignations(header, Counter(table.frame[header].drop_nulls()), columns.resignation)
    intake = Intake(manifest, predictor.encoder)
    exits = Exits(manifest, TableSource(manifest, table, day), options)
    if columns.given and not exits.cover(day, months):
        day = _latest_day_with_outcomes(exits, day, months)
    roster = intake.table(table, replace(options, day=day))

    reason = manifest.reading.exit_reason
    if not exits.cover(day, months):
        why = f"the table does not show the {predictor.horizon} after {day}"
        return Subjects(roster, notes=[f"There are no error rates: {why}. See --exited."])
    if reason and not find_header(headers, reason):
        why = f"the model counts resignations, and the table has no column {reason}"
        return Subjects(roster, notes=[f"There are no error rates: {why}. See --exit-reason."])
    did = "resigned" if reason else "left"
    notes = [
        f"The outcome is whether those employed on {day} {did} within {predictor.horizon}. "
        "If the model learnt from that period, its error rates are flattered."
    ]
    return Subjects(roster, exits.outcomes(day, months), notes)


def _latest_day_with_outcomes(exits: Exits, exported: date, months: int) -> date:
    if day := exits.latest_covered_day(exported, months):
        return day
    raise InputError(
        "The table does not say when anyone left. It needs exit dates, named with --exited COL, "
        "or snapshots about one horizon apart, dated with --snapshot-date COL."
    )
